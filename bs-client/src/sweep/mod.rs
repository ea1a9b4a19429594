//! A model run once for each of many cases, whose rows come in order.

mod average;
mod cases;
mod known_files;
mod notes;
mod study;
mod window;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bs_diagnostic::{Diagnostic, Result};
use bs_formats::output::{CaseFigures, CaseRow};
use bs_physics::Clock;
use bs_protocol::text::one_line;
use bs_protocol::{Figures, FromServer, Packer, Results, SweepRequest, ToServer};

pub use self::cases::SweepOptions;
use self::notes::Notes;
pub use self::study::Study;
use self::window::Window;
use crate::connection::{Connection, Server, out_of_turn};
use crate::sink::{Sink, Wish};

/// No case starts while the outcomes that wait for an earlier one have this `weight`.
const MOST_EARLY: usize = 1 << 18;
/// Cases whose files are slow to read do not wait for a message to fill.
const LONGEST_PACKING: Duration = Duration::from_millis(50);
const LOST_CURE: &str = "start again; a sweep that was given --out goes on with --resume";

type Outcome = Result<CaseFigures>;

/// About its size in memory, in columns.
fn weight(outcome: &Outcome) -> usize {
    4 + outcome.as_ref().map_or(0, |case| case.names.len())
}

/// How the cases so far have ended.
#[derive(Default)]
pub struct Tally {
    cases: usize,
    failed: usize,
    first_error: Option<Diagnostic>,
}

impl Tally {
    pub(crate) fn add(&mut self, error: Option<&Diagnostic>) {
        self.cases += 1;
        self.failed += usize::from(error.is_some());
        self.first_error = self.first_error.take().or_else(|| error.cloned());
    }

    pub(crate) fn cases(&self) -> usize {
        self.cases
    }

    pub(crate) fn has_results(&self) -> bool {
        self.failed < self.cases
    }

    /// Says how many cases failed, if any did.
    pub fn failures(&self) -> Option<Diagnostic> {
        let Tally { cases, failed, first_error } = self;
        let first = Diagnostic { cure: String::new(), ..first_error.clone()? };
        let cause =
            format!("{failed} of {cases} cases failed; the column `error` says why. The first: {first}");
        Some(Diagnostic::failure(cause, &first_error.as_ref()?.cure))
    }
}

pub struct Sweep {
    pub(crate) study: Study,
    pub tally: Tally,
    /// None once no case is out or still to be sent.
    connection: Option<Connection>,
    files: Packer,
    window: Window,
    notes: Notes,
    out: usize,
    sent: usize,
    /// Outcomes that have yet to enter the tally, by case.
    early: BTreeMap<usize, Outcome>,
    early_weight: usize,
    /// The first cases, if all failed alike. They get no rows while the model itself may be at fault.
    held: Range<usize>,
    is_holding: bool,
}

impl Sweep {
    /// Runs the cases that follow those in `tally`.
    pub fn start(study: Study, tally: Tally, server: &Server, sink: &mut dyn Sink) -> Result<Sweep> {
        let mut connection = None;
        if let cases @ 1.. = study.case_count() - tally.cases {
            let connection = connection.insert(Connection::open(server, &study.file.document, sink)?);
            connection.lost_cure = LOST_CURE;
            let request = SweepRequest { model: study.model(), workers: study.workers, cases };
            connection.send(&ToServer::Sweep(Box::new(request)))?;
        }
        Ok(Sweep {
            study,
            connection,
            files: Packer::default(),
            window: Window::default(),
            notes: Notes::default(),
            out: 0,
            sent: tally.cases,
            early: BTreeMap::new(),
            early_weight: 0,
            held: 0..0,
            is_holding: tally.cases == 0,
            tally,
        })
    }

    /// Waits for the row of the next case. None after the last.
    pub fn next_row(&mut self, sink: &mut dyn Sink) -> Result<Option<CaseRow>> {
        loop {
            if let Wish::Halt = sink.poll()? {
                return Err(Diagnostic::interrupted());
            }
            let case = self.tally.cases;
            self.tell_notes(case, sink);
            if !self.is_holding && !self.held.is_empty() {
                return Ok(self.held_row());
            } else if self.is_holding
                && let Some(outcome) = self.early.get(&case)
            {
                let is_alike = |error| self.tally.first_error.as_ref().is_none_or(|first| first == error);
                self.is_holding = outcome.as_ref().is_err_and(is_alike);
                if self.is_holding {
                    self.take_row(case);
                    self.held.end += 1;
                }
            } else if let Some(row) = self.take_row(case) {
                return Ok(Some(row));
            } else if case < self.study.case_count() {
                self.exchange(sink)?;
                sink.progress((self.sent - self.out) as u64);
            } else {
                self.connection = None;
                if !std::mem::take(&mut self.is_holding) {
                    return Ok(None);
                }
                self.check_model(sink)?;
            }
        }
    }

    /// Ends a sweep that was cut short, and gives one more of its finished rows. There may be gaps between them.
    pub(crate) fn leftover_row(&mut self, sink: &mut dyn Sink) -> Option<CaseRow> {
        self.connection = None;
        self.tell_notes(usize::MAX, sink);
        self.held_row().or_else(|| self.take_row(*self.early.keys().next()?))
    }

    fn tell_notes(&mut self, last: usize, sink: &mut dyn Sink) {
        self.notes.tell(last, |case| self.study.case_name(case), sink);
    }

    /// A mistake that every case shares with the model as it stands is bad input, and not a failed case.
    fn check_model(&mut self, sink: &mut dyn Sink) -> Result<()> {
        let shared = self.tally.first_error.as_ref().map(Diagnostic::to_string);
        match self.study.check_model(sink) {
            Err(fault) if Some(fault.to_string()) == shared => {
                self.held = 0..0;
                Err(fault)
            }
            _ => Ok(()),
        }
    }

    fn held_row(&mut self) -> Option<CaseRow> {
        let case = self.held.next()?;
        Some(self.row(case, Err(self.tally.first_error.clone()?)))
    }

    fn take_row(&mut self, case: usize) -> Option<CaseRow> {
        let outcome = self.early.remove(&case)?;
        self.early_weight -= weight(&outcome);
        self.tally.add(outcome.as_ref().err());
        Some(self.row(case, outcome))
    }

    fn row(&self, case: usize, outcome: Outcome) -> CaseRow {
        let outcome = outcome.map_err(|error| one_line(&error.to_string()));
        CaseRow { case, inputs: self.study.inputs(case), outcome }
    }

    /// Sends some cases, or else waits briefly for one answer.
    fn exchange(&mut self, sink: &mut dyn Sink) -> Result<()> {
        let room = self.window.room(self.out, self.tally.cases).min(self.study.case_count() - self.sent);
        if room > 0 && self.early_weight < MOST_EARLY {
            return self.send(room, sink);
        }
        match self.connection()?.poll(sink)? {
            Some(FromServer::SweepReady { workers }) => self.window = Window::new(workers),
            Some(FromServer::Cases { results, window }) => {
                self.window.size = window;
                self.receive(results)?;
            }
            Some(_) => return Err(out_of_turn()),
            None => {}
        }
        Ok(())
    }

    fn connection(&mut self) -> Result<&mut Connection> {
        self.connection.as_mut().ok_or_else(Diagnostic::interrupted)
    }

    /// Up to `count` cases in one message.
    fn send(&mut self, count: usize, sink: &mut dyn Sink) -> Result<()> {
        let began = Instant::now();
        for number in self.sent..self.sent + count {
            self.sent += 1;
            match self.study.variant(number, sink) {
                Ok(case) => {
                    self.files.add(&case);
                    self.out += 1;
                }
                Err(error) => self.finish(number, Err(error)),
            }
            if self.files.is_full() || began.elapsed() > LONGEST_PACKING {
                break;
            }
        }
        let parcel = self.files.finish();
        self.window.add_files(self.sent, parcel.new_bytes());
        self.connection()?.send(&ToServer::Cases(parcel))
    }

    fn receive(&mut self, Results { notes, headers, outcomes }: Results) -> Result<()> {
        for (case, notes) in notes {
            self.check_is_out(case)?;
            self.notes.add(case, notes);
        }
        let headers = Vec::from_iter(headers.into_iter().map(Arc::<[String]>::from));
        for (case, outcome) in outcomes {
            self.check_is_out(case)?;
            self.out -= 1;
            let outcome = match outcome {
                Ok(Figures { header, columns, step, stopped_at }) => {
                    let names = headers.get(header).ok_or_else(out_of_turn)?.clone();
                    let (kept, clock) = (&self.study.layout.kept, &Clock::new(step));
                    let figures =
                        columns.iter().flat_map(|column| kept.iter().map(|it| it.of(column, clock)));
                    Ok(CaseFigures { names, figures: figures.collect(), stopped_at })
                }
                Err(failure) => Err(match self.study.fault_in_values(case) {
                    Some(fault) => fault,
                    None => self.connection()?.explain(failure),
                }),
            };
            self.finish(case, outcome);
        }
        Ok(())
    }

    fn check_is_out(&self, case: usize) -> Result<()> {
        let is_out = (self.tally.cases..self.sent).contains(&case) && !self.early.contains_key(&case);
        if is_out { Ok(()) } else { Err(out_of_turn()) }
    }

    fn finish(&mut self, case: usize, outcome: Outcome) {
        self.early_weight += weight(&outcome);
        self.early.insert(case, outcome);
    }
}
