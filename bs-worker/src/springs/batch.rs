//! A worker's share of a sweep: it prepares the cases of a batch, and runs together those that are small and short.
//!
//! It stops at any other case, and says what that one wants. So the server claims the memory before it is taken, and
//! no finished case waits for a long one.

use std::time::Instant;

use bs_diagnostic::{Diagnostic, Result};
use bs_model::{Source, memory_needed, memory_to_list_columns};
use bs_protocol::{
    BATCH_BYTES, BatchDone, CASES_IN_STEP, Figures, Grant, MOST_IN_A_BATCH, Parcel, Results,
    SMALL_CASE_BYTES, SweepModel, Unpacker, Variant, Want,
};

use super::case::{Case, run_together};
use super::prepared::{Label, Prepared, in_model};
use crate::os::machine_name;
use crate::work::Part;

/// In seconds. A batch aims at this time, which dwarfs a round trip and still lets rows flow.
const BATCH_TIME: f64 = 0.05;
/// A case that would take longer than this runs alone.
const LONG_CASE: f64 = 0.25;

pub struct CaseRunner {
    model: SweepModel,
    files: Unpacker,
    has_solves: bool,
    /// The last digits of a solve depend on the processor, so only the server's machine may make one.
    may_solve: bool,
    /// The case that last wanted to run alone. It is likely to come straight back.
    kept: Option<(usize, Measured)>,
}

/// With the most memory that it takes at any time.
struct Measured {
    prepared: Prepared,
    bytes: u64,
}

/// Why a case is not prepared.
enum Stop {
    Failed(Diagnostic),
    Wants(Want),
}

impl From<Diagnostic> for Stop {
    fn from(error: Diagnostic) -> Stop {
        Stop::Failed(in_model(error))
    }
}

impl Part for CaseRunner {
    const NAME: &str = "cases";
    /// With the name of the server's machine, and the files that an earlier worker was sent.
    type Block = (SweepModel, String, Parcel);
    type Next = (Parcel, Grant);
    type Reply = BatchDone;
    type Saved = ();

    fn load((model, server, earlier): Self::Block) -> Self {
        let mut files = Unpacker::default();
        files.open(earlier);
        let has_solves = model.source.may_need_solves(model.overrides.columns.as_deref());
        CaseRunner { model, files, has_solves, may_solve: server == machine_name(), kept: None }
    }

    fn advance(&mut self, (parcel, grant): Self::Next) -> BatchDone {
        let mut batch = Batch::new();
        let mut want = None;
        for case in self.files.open(parcel) {
            let number = case.number;
            let kept = self.kept.take().filter(|(kept, _)| *kept == number);
            match kept.map_or_else(|| self.prepare(case, grant), |(_, measured)| Ok(measured)) {
                Ok(mut measured) => {
                    batch.add_notes(number, std::mem::take(&mut measured.prepared.notes));
                    if measured.may_run_under(grant) {
                        batch.add(number, measured);
                    } else {
                        want = Some(Want::Grant(Grant::Run { bytes: measured.bytes }));
                        self.kept = Some((number, measured));
                    }
                }
                Err(Stop::Failed(error)) => batch.labels.push((number, Err(error))),
                Err(Stop::Wants(wanted)) => want = Some(wanted),
            }
            if want.is_some() || batch.is_full() {
                break;
            }
        }
        let next_size = if want.is_some() || grant != Grant::Batch { 1 } else { batch.good_size() };
        BatchDone { results: batch.run(), want, next_size }
    }

    fn save(&self) {}
}

impl CaseRunner {
    fn prepare(&self, case: Variant, grant: Grant) -> Result<Measured, Stop> {
        let source = self.model.source_of(&case)?;
        let (to_prepare, to_run) = self.memory_for(&source)?;
        let is_small = to_prepare <= SMALL_CASE_BYTES;
        // The server also keeps account of the memory of a large solve.
        let solves_here = self.has_solves && case.solved.is_none();
        if solves_here && !(self.may_solve && is_small) {
            return Err(Stop::Wants(Want::Solves));
        } else if grant == Grant::Batch && !is_small {
            return Err(Stop::Wants(Want::Grant(Grant::Prepare { bytes: to_prepare })));
        }
        let (known, notes) = case.solved.map(|solved| *solved).unzip();
        let mut prepared = Prepared::new(&source, &self.model.overrides, known)?;
        prepared.notes.splice(..0, notes.into_iter().flatten());
        Ok(Measured { bytes: to_prepare.max(to_run + prepared.run_bytes), prepared })
    }

    /// The bytes that it takes to prepare a case, and the least that it takes to run.
    fn memory_for(&self, source: &Source) -> Result<(u64, u64)> {
        let need = memory_needed(source)?;
        let listing = memory_to_list_columns(source, self.model.overrides.columns.as_deref())?;
        Ok((need.server + listing, need.workers))
    }
}

impl Measured {
    fn may_run_under(&self, grant: Grant) -> bool {
        match grant {
            Grant::Batch => self.bytes <= SMALL_CASE_BYTES && self.prepared.seconds <= LONG_CASE,
            Grant::Prepare { .. } => false,
            Grant::Run { .. } => true,
        }
    }
}

/// The cases that are to get their outcomes in this round.
struct Batch {
    /// By number. Each that has not failed has its place in `cases`.
    labels: Vec<(usize, Result<Label>)>,
    cases: Vec<Case>,
    notes: Vec<(usize, Vec<Diagnostic>)>,
    bytes: u64,
    began: Instant,
    run_seconds: f64,
}

impl Batch {
    fn new() -> Batch {
        let (labels, cases, notes) = Default::default();
        Batch { labels, cases, notes, bytes: 0, began: Instant::now(), run_seconds: 0.0 }
    }

    fn add_notes(&mut self, number: usize, notes: Vec<Diagnostic>) {
        if !notes.is_empty() && self.notes.last().is_none_or(|(_, last)| *last != notes) {
            self.notes.push((number, notes));
        }
    }

    fn add(&mut self, number: usize, Measured { prepared, bytes }: Measured) {
        self.bytes += bytes;
        self.run_seconds += prepared.seconds;
        self.labels.push((number, Ok(prepared.label)));
        self.cases.push(prepared.case);
    }

    fn seconds(&self) -> f64 {
        self.began.elapsed().as_secs_f64() + self.run_seconds
    }

    fn is_full(&self) -> bool {
        let (seconds, group) = (self.seconds(), CASES_IN_STEP as f64);
        self.bytes + SMALL_CASE_BYTES > BATCH_BYTES
            || seconds > group * LONG_CASE
            || seconds > 2.0 * BATCH_TIME && self.cases.len().is_multiple_of(CASES_IN_STEP)
    }

    fn good_size(&self) -> usize {
        let room = (BATCH_BYTES - SMALL_CASE_BYTES) as f64 / self.bytes as f64;
        let fitting = (self.labels.len() as f64 * room.min(BATCH_TIME / self.seconds())) as usize;
        (fitting - fitting % CASES_IN_STEP).clamp(CASES_IN_STEP, MOST_IN_A_BATCH)
    }

    fn run(self) -> Results {
        let mut results = run_together(self.cases).into_iter();
        let mut headers: Vec<Vec<String>> = Vec::new();
        let mut figures = |label: Label, result| {
            let columns = label.outcome(result)?;
            if headers.last() != Some(&label.columns) {
                headers.push(label.columns);
            }
            Ok(Figures { header: headers.len() - 1, columns })
        };
        let outcome = |(number, label): (usize, Result<Label>)| match label {
            Ok(label) => Some((number, figures(label, results.next()?))),
            Err(error) => Some((number, Err(error))),
        };
        let outcomes = self.labels.into_iter().map_while(outcome).collect();
        Results { notes: self.notes, headers, outcomes }
    }
}
