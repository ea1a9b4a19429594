//! A model run once for each of many cases, whose rows come in order.

mod cases;
mod study;

use std::collections::BTreeMap;
use std::ops::Range;

use bs_diagnostic::{Diagnostic, Result};
use bs_formats::output::CaseRow;
use bs_physics::Statistics;
use bs_protocol::text::one_line;
use bs_protocol::{FromServer, SweepRequest, ToServer};

pub use self::cases::SweepOptions;
pub use self::study::Study;
use crate::connection::{Connection, Server, out_of_turn};
use crate::sink::{Sink, Wish};

/// No case starts while the outcomes that wait for an earlier one have this `weight`.
const MOST_EARLY: usize = 1 << 18;
const LOST_CURE: &str = "start again; a sweep that was given --out goes on with --resume";

/// A case's columns, with their statistics.
type Outcome = Result<Vec<(String, Statistics)>>;

/// About its size in memory, in columns.
fn weight(outcome: &Outcome) -> usize {
    4 + outcome.as_ref().map_or(0, Vec::len)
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
    /// How many cases may be out.
    window: usize,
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
            let request = SweepRequest { overrides: study.overrides.clone(), workers: study.workers, cases };
            connection.send(&ToServer::Sweep(request))?;
        }
        Ok(Sweep {
            study,
            connection,
            window: 0,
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
    pub(crate) fn leftover_row(&mut self) -> Option<CaseRow> {
        self.connection = None;
        self.held_row().or_else(|| self.take_row(*self.early.keys().next()?))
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
        let figures = |(name, column): (String, Statistics)| (name, [column.peak, column.rms(), column.last]);
        let outcome = outcome.map(|columns| columns.into_iter().map(figures).collect());
        let outcome = outcome.map_err(|error| one_line(&error.to_string()));
        CaseRow { case, inputs: self.study.inputs(case), outcome }
    }

    /// Sends one case, or else waits briefly for one answer.
    fn exchange(&mut self, sink: &mut dyn Sink) -> Result<()> {
        let connection = self.connection.as_mut().ok_or_else(Diagnostic::interrupted)?;
        let has_room = self.out < self.window && self.early_weight < MOST_EARLY;
        let (case, outcome) = if has_room && self.sent < self.study.case_count() {
            let number = self.sent;
            self.sent += 1;
            match self.study.source(number, sink) {
                Ok(source) => {
                    self.out += 1;
                    return connection.send(&ToServer::Case { number, source });
                }
                Err(error) => (number, Err(error)),
            }
        } else {
            let is_out =
                |case| (self.tally.cases..self.sent).contains(&case) && !self.early.contains_key(&case);
            match connection.poll(sink)? {
                Some(FromServer::CaseDone { number, outcome }) if is_out(number) => {
                    self.out -= 1;
                    (number, outcome.map_err(|failure| connection.explain(failure)))
                }
                Some(FromServer::SweepReady { workers }) => {
                    // Enough ahead that no worker waits for the client.
                    self.window = 2 * workers + 4;
                    return Ok(());
                }
                Some(_) => return Err(out_of_turn()),
                None => return Ok(()),
            }
        };
        self.early_weight += weight(&outcome);
        self.early.insert(case, outcome);
        Ok(())
    }
}
