//! Hands out a sweep's cases in batches, with the memory that they need. Its workers expand and run them.

use std::collections::BTreeMap;
use std::sync::Arc;

use bs_diagnostic::{Diagnostic, Result};
use bs_protocol::{
    BATCH_BYTES, BatchDone, CASES_IN_STEP, FromServer, FromWorker, Grant, MOST_IN_A_BATCH, Packer, Parcel,
    Results, SMALL_CASE_BYTES, SweepModel, ToWorker, Unpacker, Variant, Want,
};
use bs_worker::Part;
use bs_worker::os::machine_identity;
use bs_worker::springs::CaseRunner;
use tokio::task::block_in_place;
use tokio_util::sync::CancellationToken;

use super::faults::misfit;
use super::footprint::Footprint;
use super::job::{PROCESS, build};
use crate::capacity::claim_for_task;
use crate::coordinator::{Effect, Work};
use crate::ledger::Claim;
use crate::outbox::Outbox;
use crate::registry::Shared;
use crate::rounds::{payload_of, request};
use crate::run::{LARGE, in_place_if};
use crate::ticket::{Ticket, cancellable};

/// A case that has no outcome yet.
struct Open {
    case: Variant,
    grant: Grant,
    /// Whether it was in a batch that kept ending its worker.
    is_suspect: bool,
    /// Covers the results of its solves, while the server holds them.
    footprint: Footprint,
}

impl Open {
    fn shares_a_batch(&self) -> bool {
        self.grant == Grant::Batch && !self.is_suspect && self.footprint.need.server <= SMALL_CASE_BYTES
    }
}

#[derive(Default)]
struct Worker {
    files: Packer,
    batch: Vec<Open>,
    memory: Claim,
}

pub(super) struct Batches {
    model: SweepModel,
    server: Arc<Shared>,
    outbox: Outbox,
    cancellation: CancellationToken,
    files: Unpacker,
    /// By number, so that those that come back go first.
    waiting: BTreeMap<usize, Open>,
    workers: Vec<Worker>,
    /// The last to finish is the next to start, as it may have prepared the case that it gave back.
    free: Vec<usize>,
    total: usize,
    out: usize,
    done: usize,
    /// As the workers advise.
    batch_size: usize,
    /// Whether the set-up solves are made here, as they are once a worker has asked for any.
    solves: bool,
    /// Whether the next case has no memory until a batch comes back.
    is_full: bool,
}

impl Batches {
    pub(super) fn new(
        model: SweepModel,
        total: usize,
        workers: usize,
        ticket: &Ticket,
        outbox: Outbox,
    ) -> Self {
        Batches {
            model,
            server: ticket.shared.clone(),
            outbox,
            cancellation: ticket.cancellation.clone(),
            files: Unpacker::default(),
            waiting: BTreeMap::new(),
            workers: (0..workers).map(|_| Worker::default()).collect(),
            free: (0..workers).rev().collect(),
            total,
            out: 0,
            done: 0,
            batch_size: CASES_IN_STEP,
            solves: false,
            is_full: false,
        }
    }

    pub(super) fn add(&mut self, parcel: Parcel) {
        for case in self.files.open(parcel) {
            let open = Open { case, grant: Grant::Batch, is_suspect: false, footprint: Footprint::default() };
            self.waiting.insert(open.case.number, open);
        }
    }

    /// Tells the client of `results`, and asks it for enough cases that no worker waits.
    pub(super) fn report(&mut self, results: Results) {
        self.done += results.outcomes.len();
        let window = 2 * self.workers.len() * self.batch_size + 4;
        self.outbox.post(FromServer::Cases { results, window });
    }

    fn fail(&mut self, number: usize, error: Diagnostic) {
        self.report(Results { outcomes: vec![(number, Err(error))], ..Results::default() });
    }

    fn put_back(&mut self, cases: impl IntoIterator<Item = Open>) {
        self.waiting.extend(cases.into_iter().map(|open| (open.case.number, open)));
    }

    /// Few enough that every worker gets some, and that all finish together.
    fn next_size(&self) -> usize {
        let share = |cases: usize| cases.div_ceil(self.workers.len());
        let left = self.total.saturating_sub(self.done + self.out);
        let size = self.batch_size.min(self.waiting.len()).min(share(self.total));
        let size = size.min(share(left).next_multiple_of(CASES_IN_STEP));
        if size > CASES_IN_STEP && size < left { size - size % CASES_IN_STEP } else { size.max(1) }
    }

    /// Takes up to `size` cases for the worker of `part`. Those whose solves fail have their outcome at once.
    fn fill(&mut self, part: usize, size: usize) -> Result<()> {
        while let Some((number, mut open)) = self.waiting.pop_first() {
            if let Err(error) = self.solve(&mut open) {
                if self.cancellation.is_cancelled() {
                    return Err(error);
                }
                self.fail(number, error);
                break;
            }
            let Worker { files, batch, .. } = &mut self.workers[part];
            let shares = open.shares_a_batch();
            if !(batch.is_empty() || (shares && files.has_room_for(&open.case))) {
                self.put_back([open]);
                break;
            }
            files.add(&open.case);
            batch.push(open);
            if !shares || batch.len() >= size {
                break;
            }
        }
        Ok(())
    }

    fn solve(&self, open: &mut Open) -> Result<()> {
        if self.solves && open.case.solved.is_none() {
            let mut source = self.model.source.clone();
            self.model.apply(&open.case, &mut source)?;
            let solve = || build(&source, &self.model.overrides, None);
            let (model, _, footprint) = block_in_place(|| cancellable(&self.cancellation, solve))?;
            open.case.solved = Some(Box::new((model.setup, model.notes)));
            open.footprint = footprint;
        }
        Ok(())
    }

    fn take_back(&mut self, part: usize) -> Vec<Open> {
        let worker = &mut self.workers[part];
        worker.memory = Claim::default();
        self.out -= worker.batch.len();
        self.is_full = false;
        self.free.push(part);
        std::mem::take(&mut worker.batch)
    }
}

impl Work for Batches {
    fn parts(&self) -> usize {
        self.workers.len()
    }

    fn load(&self, part: usize) -> Result<Vec<u8>> {
        let block: <CaseRunner as Part>::Block =
            (self.model.clone(), machine_identity(), self.workers[part].files.confirmed_files());
        request(ToWorker::Load { kind: CaseRunner::NAME.into() }, &block)
    }

    fn next_request(&mut self) -> Result<Option<(usize, Vec<u8>)>> {
        while let (Some(&part), Some((&number, first)), false) =
            (self.free.last(), self.waiting.first_key_value(), self.is_full)
        {
            let (grant, size) = (first.grant, self.next_size());
            let bytes = match grant {
                Grant::Batch => BATCH_BYTES.min(size as u64 * SMALL_CASE_BYTES),
                Grant::Prepare { bytes } | Grant::Run { bytes } => bytes,
            };
            let claimed = claim_for_task(PROCESS.saturating_add(bytes), self.server.registry().open_hosts());
            match claimed {
                Ok(memory) => {
                    self.fill(part, size)?;
                    let worker = &mut self.workers[part];
                    if !worker.batch.is_empty() {
                        worker.memory = memory;
                        self.out += worker.batch.len();
                        self.free.pop();
                        let next: <CaseRunner as Part>::Next = (worker.files.finish(), grant);
                        let is_heavy = grant != Grant::Batch || next.0.new_bytes() > LARGE;
                        return Ok(Some((part, in_place_if(is_heavy, || request(ToWorker::Next, &next))?)));
                    }
                }
                Err(_) if self.out > 0 => self.is_full = true,
                Err(refusal) => {
                    self.waiting.pop_first();
                    self.fail(number, refusal);
                }
            }
        }
        Ok(None)
    }

    fn collect(&mut self, part: usize, answer: Vec<u8>) -> Result<Effect> {
        let BatchDone { results, want, next_size } = payload_of(&answer, &FromWorker::NewState)?;
        self.workers[part].files.confirm();
        let mut batch = self.take_back(part).into_iter();
        let is_next = |(number, _): &(usize, _)| batch.next().is_some_and(|open| open.case.number == *number);
        if !results.outcomes.iter().all(is_next) {
            return Err(misfit());
        }
        let mut rest = Vec::from_iter(batch);
        // Each answer must bring some case further, or the sweep would never end.
        match (want, rest.first_mut()) {
            (Some(Want::Grant(grant)), Some(open)) if grant > open.grant => open.grant = grant,
            (Some(Want::Solves), Some(open)) if open.case.solved.is_none() => self.solves = true,
            (None, _) if !results.outcomes.is_empty() => {}
            _ => return Err(misfit()),
        }
        self.put_back(rest);
        self.batch_size = next_size.clamp(1, MOST_IN_A_BATCH);
        self.report(results);
        Ok(Effect::Unchanged)
    }

    /// `reason` is how the batch's last worker ended, and then that worker's error output.
    fn abandon(&mut self, part: usize, reason: &str) -> bool {
        let batch = self.take_back(part);
        self.workers[part].files = Packer::default();
        match &batch[..] {
            [only] => self.fail(only.case.number, lost(reason)),
            _ => self.put_back(batch.into_iter().map(|open| Open { is_suspect: true, ..open })),
        }
        true
    }

    fn is_idle(&self) -> bool {
        self.out == 0
    }

    fn completed(&self) -> u64 {
        self.done as u64
    }
}

fn lost(reason: &str) -> Diagnostic {
    if reason.contains("memory") {
        let cause = "this case needs more memory than its host gives a worker";
        return Diagnostic::failure(cause, "make the model smaller, or join a host with more memory");
    }
    let cause = format!("each worker that tried this case was lost: {reason}");
    Diagnostic::failure(cause, "see that its host has enough memory and time for it")
}
