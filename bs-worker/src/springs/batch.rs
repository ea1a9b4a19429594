//! A worker's share of a sweep: it prepares the cases of a batch, and runs together those that are small and short.
//!
//! It stops at any other case, and says what that one wants. So the server claims the memory before it is taken, and
//! no finished case waits for a long one.

use std::rc::Rc;
use std::time::Instant;

use bs_diagnostic::Diagnostic;
use bs_protocol::{
    BATCH_BYTES, BatchDone, CASES_IN_STEP, Figures, Grant, MOST_IN_A_BATCH, Parcel, Results,
    SMALL_CASE_BYTES, SweepModel, Unpacker, Want,
};

use super::case::{Case, run_together};
use super::label::Label;
use super::outcome::Outcome;
use super::prepared::Prepared;
use super::preparer::{Preparer, Stop};
use crate::os::machine_identity;
use crate::work::Part;

/// In seconds. A batch aims at this time, which dwarfs a round trip and still lets rows flow.
const BATCH_TIME: f64 = 0.05;
/// A case that would take longer than this runs alone.
const LONG_CASE: f64 = 0.25;

pub struct CaseRunner {
    preparer: Preparer,
    files: Unpacker,
    /// The case that last wanted to run alone. It is likely to come straight back.
    kept: Option<(usize, Prepared)>,
}

impl Part for CaseRunner {
    const NAME: &str = "cases";
    /// With the identity of the server's machine, and the files that an earlier worker was sent.
    type Block = (SweepModel, String, Parcel);
    type Next = (Parcel, Grant);
    type Reply = BatchDone;
    type Saved = ();

    fn load((model, server, earlier): Self::Block) -> Self {
        let mut files = Unpacker::default();
        files.open(earlier);
        CaseRunner { preparer: Preparer::new(model, server == machine_identity()), files, kept: None }
    }

    fn advance(&mut self, (parcel, grant): Self::Next) -> BatchDone {
        let mut batch = Batch::new();
        let mut want = None;
        for case in self.files.open(parcel) {
            let number = case.number;
            let kept = self.kept.take().filter(|(kept, _)| *kept == number);
            match kept.map_or_else(|| self.preparer.prepare(case, grant), |(_, prepared)| Ok(prepared)) {
                Ok(mut prepared) => {
                    batch.add_notes(number, std::mem::take(&mut prepared.notes));
                    if may_run(&prepared, grant) {
                        batch.add(number, prepared);
                    } else {
                        want = Some(Want::Grant(Grant::Run { bytes: prepared.bytes }));
                        self.kept = Some((number, prepared));
                    }
                }
                Err(Stop::Failed(error)) => batch.numbers.push((number, Some(error))),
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

fn may_run(case: &Prepared, grant: Grant) -> bool {
    match grant {
        Grant::Batch => case.bytes <= SMALL_CASE_BYTES && case.seconds <= LONG_CASE,
        Grant::Prepare { .. } => false,
        Grant::Run { .. } => true,
    }
}

/// The cases that are to get their outcomes in this round.
struct Batch {
    /// Each with the error that has refused it, or else with its place in `cases`.
    numbers: Vec<(usize, Option<Diagnostic>)>,
    cases: Vec<Case>,
    notes: Vec<(usize, Vec<Diagnostic>)>,
    bytes: u64,
    began: Instant,
    run_seconds: f64,
}

impl Batch {
    fn new() -> Batch {
        let (numbers, cases, notes) = Default::default();
        Batch { numbers, cases, notes, bytes: 0, began: Instant::now(), run_seconds: 0.0 }
    }

    fn add_notes(&mut self, number: usize, notes: Vec<Diagnostic>) {
        if !notes.is_empty() && self.notes.last().is_none_or(|(_, last)| *last != notes) {
            self.notes.push((number, notes));
        }
    }

    fn add(&mut self, number: usize, prepared: Prepared) {
        self.bytes += prepared.bytes;
        self.run_seconds += prepared.seconds;
        self.numbers.push((number, None));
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
        let fitting = (self.numbers.len() as f64 * room.min(BATCH_TIME / self.seconds())) as usize;
        (fitting - fitting % CASES_IN_STEP).clamp(CASES_IN_STEP, MOST_IN_A_BATCH)
    }

    fn run(self) -> Results {
        let mut outcomes = run_together(self.cases).into_iter();
        let mut headers: Vec<Vec<String>> = Vec::new();
        let mut last: Option<Rc<Label>> = None;
        let mut figures = |outcome: Outcome| {
            let (stopped_at, step, label) = (outcome.stopped_at(), outcome.step(), outcome.label);
            if last.as_ref().is_none_or(|last| !Rc::ptr_eq(last, &label) && last.header != label.header) {
                headers.push(label.header.clone());
            }
            last = Some(label);
            Figures { header: headers.len() - 1, columns: outcome.statistics, step, stopped_at }
        };
        let outcome = |(number, refusal)| match refusal {
            None => Some((number, outcomes.next()?.map(&mut figures))),
            Some(error) => Some((number, Err(error))),
        };
        let outcomes = self.numbers.into_iter().map_while(outcome).collect();
        Results { notes: self.notes, headers, outcomes }
    }
}
