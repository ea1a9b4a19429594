//! A job as a plan: it sizes the rounds, routes the halos, and assembles rows and snapshots.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use bs_diagnostic::{Diagnostic, Result};
use bs_physics::{Block, Cause, Clock, Fault, Field, RowSteps, Statistics};
use bs_protocol::{FromServer, MOST_STEPS, NewState, Next, Reached, Rewind, Saved, Snapshot};
use bs_worker::springs::{SpringBlock, explain, has_stopped, total_columns};
use tokio::task::block_in_place;

use super::faults::misfit;
use super::inputs::Inputs;
use super::job::Job;
use super::look::{Look, Sources};
use super::pace::Pace;
use super::split::{Piece, Split};
use super::workers::Division;
use crate::capacity::Demand;
use crate::coordinator::Outlook;
use crate::error::Error;
use crate::outbox::{Outbox, excerpt};
use crate::rounds::{DivisiblePlan, Plan};

/// The numbers that a round may return.
const MOST_VALUES: u64 = 1 << 16;

pub(super) struct SpringPlan {
    job: Job,
    pub(super) inputs: Inputs,
    division: Division,
    split: Split,
    outbox: Outbox,
    snapshot: Option<Arc<Snapshot>>,
    /// The clock and the springs' limits at the snapshot, where the step has changed since.
    timing_at_snapshot: Option<(Clock, Field)>,
    /// Whether the workers have yet to hear of a change of step.
    is_retimed: bool,
    /// The first round takes no step. It finds the forces, fills the exchange, and reads the first row.
    needs_opening: bool,
    is_paused: bool,
    /// Each waits for a round of its own. The first has one out if `is_looking`.
    looks: VecDeque<Look>,
    is_looking: bool,
    sources: Sources,
    /// Set when a worker has saved something that does not fit, which leaves no snapshot to recover from.
    is_spoilt: bool,
    step: u64,
    target: u64,
    pace: Pace,
    /// Each row is `t` and then the columns.
    rows: Vec<f64>,
    odd_row: Vec<f64>,
    /// In an open-ended run, the latest row and its step.
    latest_row: Option<(u64, Vec<f64>)>,
    /// What the round in hand was asked for.
    asked_rows: RowSteps,
    /// Of the written columns. Those that blocks watch are only up to date at the last step.
    statistics: Vec<Statistics>,
    /// The places of the others.
    unwatched: Vec<usize>,
    stop: Stop,
}

/// Where the workers stand to the first row at which `stop_when` holds.
#[derive(Clone, Copy, PartialEq)]
enum Stop {
    Unseen,
    /// Their last round is void, and the next takes them back to that row.
    Passed,
    Reached,
}

impl SpringPlan {
    pub(super) fn new(job: Job, division: Division, resume: Option<Arc<Snapshot>>, outbox: Outbox) -> Self {
        let network = &job.model.network;
        let split = Split::new(network, &job.scheme, &job.columns, division);
        let pace = Pace::new(&job, split.pieces.len());
        let (step, statistics) = match &resume {
            Some(snapshot) => (snapshot.step, snapshot.statistics.clone()),
            None => (0, vec![Statistics::default(); job.layout.width()]),
        };
        SpringPlan {
            inputs: Inputs::new(resume.as_ref().map_or(&network.inputs, |snapshot| &snapshot.inputs).clone()),
            latest_row: None,
            asked_rows: job.rows,
            unwatched: job.layout.unwatched(&job.columns),
            stop: Stop::Unseen,
            job,
            division,
            split,
            outbox,
            snapshot: resume,
            timing_at_snapshot: None,
            is_retimed: false,
            needs_opening: true,
            is_paused: false,
            looks: VecDeque::new(),
            is_looking: false,
            sources: Sources::default(),
            is_spoilt: false,
            step,
            target: step,
            pace,
            rows: Vec::new(),
            odd_row: Vec::new(),
            statistics,
        }
    }

    pub(super) fn job(&self) -> &Job {
        &self.job
    }

    pub(super) fn demand(&self) -> Demand {
        Demand(self.split.pieces.iter().map(|piece| self.job.worker_bytes(piece)).collect())
    }

    pub(super) fn step(&self) -> u64 {
        self.step
    }

    pub(super) fn has_arrived(&self) -> bool {
        !self.needs_opening && !self.is_rewinding() && !self.lacks_row() && self.step >= self.target
    }

    pub(super) fn check(&self) -> Result<()> {
        if self.is_spoilt { Err(misfit()) } else { Ok(()) }
    }

    /// While it is paused, no round of steps begins.
    pub(super) fn set_time(&mut self, now: Duration, is_paused: bool) {
        self.pace.now = now;
        self.is_paused = is_paused;
    }

    /// No further than the job's last step, unless that is open.
    pub(super) fn advance_to(&mut self, step: u64) {
        if self.job.is_open_ended && self.stop == Stop::Unseen {
            self.job.rows.last = step.clamp(self.step, MOST_STEPS.max(self.step));
            if self.job.rows.last > self.step {
                self.odd_row.clear();
            }
        }
        self.target = step.min(self.job.rows.last);
    }

    /// A round in hand is finished in any case.
    pub(super) fn halt(&mut self) {
        self.target = self.step;
    }

    fn present_row(&self) -> Option<&Vec<f64>> {
        self.latest_row.as_ref().filter(|(step, _)| *step == self.step).map(|(_, row)| row)
    }

    /// An open-ended run that is asked to stay where it is, off the interval, takes a round of no steps for its row.
    fn lacks_row(&self) -> bool {
        self.job.is_open_ended && self.step == self.job.rows.last && self.present_row().is_none()
    }

    /// Between rounds. Extends the job by `steps`, with a row after `every` so many and after the last.
    pub(super) fn advance_by(&mut self, steps: u64, every: u64) -> Result<()> {
        if self.step + steps > MOST_STEPS {
            return Err(Diagnostic::new("that would pass the limit of 2^53 steps", ""));
        }
        self.target = self.step + steps;
        self.job.rows = RowSteps::evenly(self.step + every, every, self.target);
        self.odd_row.clear();
        // With no step to take, a round of none reads the state, as a last row off the interval.
        self.needs_opening |= steps == 0;
        Ok(())
    }

    /// Between rounds. An unstable step is refused, and changes nothing.
    pub(super) fn change_step(&mut self, step: f64) -> Result<()> {
        let Job { model, scheme, .. } = &mut self.job;
        if step != scheme.clock.step() {
            let before = (scheme.clock, model.network.springs.stiffest.clone());
            model.use_step(scheme.method, step)?;
            scheme.clock = scheme.clock.changed(self.step, step);
            self.timing_at_snapshot.get_or_insert(before);
            self.is_retimed = true;
        }
        Ok(())
    }

    /// Their motion is posted to the outbox as soon as the workers have given it.
    pub(super) fn look_at(&mut self, bodies: Vec<usize>, is_glance: bool) {
        self.looks.push_back(Look::new(bodies, self.job.model.network.body_count(), is_glance));
    }

    pub(super) fn unsent_values(&self) -> usize {
        self.rows.len()
    }

    pub(super) fn take_rows(&mut self) -> Vec<f64> {
        std::mem::take(&mut self.rows)
    }

    /// The last snapshot, if no step has been taken since.
    pub(super) fn present_snapshot(&self) -> Option<Arc<Snapshot>> {
        self.snapshot.clone().filter(|snapshot| snapshot.step == self.step)
    }

    /// A last row off the interval counts in these statistics, but not in a snapshot's.
    pub(super) fn reached(&self, recoveries: usize) -> Reached {
        let mut statistics = if self.job.watch_from.is_some() { self.statistics.clone() } else { Vec::new() };
        if !statistics.is_empty() && !self.odd_row.is_empty() {
            self.unwatched
                .iter()
                .for_each(|&place| statistics[place].add(self.step, self.odd_row[1 + place]));
        }
        let is_stopped = self.stop == Stop::Reached;
        let row = self.present_row().cloned().unwrap_or_default();
        Reached { step: self.step, odd_row: self.odd_row.clone(), row, statistics, recoveries, is_stopped }
    }

    /// The first `count` rows of the replies, with all the measured columns.
    fn measured(&self, count: usize, replies: &[NewState]) -> Result<Vec<f64>> {
        let Job { columns, totals, .. } = &self.job;
        let blocks = || self.split.pieces.iter().zip(replies);
        let is_short = |(piece, reply): (&Piece, &NewState)| {
            reply.values.len() < count * piece.columns.len() || reply.shares.len() < count * totals.len()
        };
        if blocks().any(is_short) {
            return Err(misfit());
        }
        let mut measured = vec![0.0; count * columns.len()];
        for (row, values) in measured.chunks_mut(columns.len().max(1)).enumerate() {
            let range = |width: usize| row * width..(row + 1) * width;
            for (piece, reply) in blocks() {
                scatter(
                    reply.values[range(piece.columns.len())].iter().copied(),
                    piece.columns.iter().copied(),
                    values,
                );
            }
            let shares = replies.iter().map(|reply| &reply.shares[range(totals.len())]);
            total_columns(columns, totals, shares).for_each(|(place, value)| values[place] = value);
        }
        Ok(measured)
    }

    /// Takes the rows at these `steps` from the replies. If `stop_when` is first seen to hold at one, it takes none,
    /// and has the round taken again up to there.
    fn add_rows(&mut self, steps: &[u64], replies: &[NewState]) -> Result<()> {
        let Job { scheme, layout, column_names, .. } = &self.job;
        let times = Vec::from_iter(steps.iter().map(|&step| scheme.clock.time(step)));
        let mut rows = Vec::new();
        let ending = layout.write(&times, &self.measured(steps.len(), replies)?, &mut rows);
        let rows = rows.chunks_exact(1 + layout.width());
        let has_stopped = has_stopped(ending, column_names, scheme, steps.get(rows.len()));
        if has_stopped == Ok(true) && self.stop == Stop::Unseen {
            self.stop = Stop::Passed;
            self.job.rows.last = steps[rows.len() - 1];
            self.target = self.job.rows.last;
            return Ok(());
        }
        // A resumed run has already given the row that it opens with.
        let is_new = !(self.needs_opening && self.snapshot.is_some());
        if self.job.is_open_ended
            && let Some((row, &step)) = rows.clone().zip(steps).next_back()
        {
            self.latest_row = Some((step, row.to_vec()));
        }
        for (row, &step) in rows.zip(steps) {
            if !self.job.rows.is_on_interval(step) {
                self.odd_row = row.to_vec();
            } else if is_new {
                self.unwatched.iter().for_each(|&place| self.statistics[place].add(step, row[1 + place]));
                self.rows.extend_from_slice(row);
            }
        }
        has_stopped.map(drop)
    }

    /// The earliest fault in any block, numbered as in the whole model.
    fn first_fault(&self, replies: &[NewState]) -> Result<Option<Fault>> {
        let mut faults = Vec::new();
        for (Piece { whole, .. }, reply) in self.split.pieces.iter().zip(replies) {
            let Some(fault) = reply.fault else { continue };
            let fits = match fault.cause {
                Cause::NotFinite { body } | Cause::Unbalanced { body } => body < whole.bodies.len(),
                Cause::NoMemory => true,
                Cause::Spring { spring, .. } => spring < whole.springs.len(),
            };
            faults.push(fits.then(|| fault.outside(whole)).ok_or_else(misfit)?);
        }
        Ok(faults.into_iter().min())
    }
}

/// Puts what a block gives for its own columns in their places among all the columns.
fn scatter<T>(given: impl IntoIterator<Item = T>, places: impl Iterator<Item = usize>, all: &mut [T]) {
    places.zip(given).for_each(|(place, value)| all[place] = value);
}

impl DivisiblePlan for SpringPlan {
    fn outlook(&self) -> Option<Outlook> {
        let Division::Elastic { most, .. } = self.division else { return None };
        let last = if self.job.is_open_ended { MOST_STEPS } else { self.job.rows.last };
        let outlook = Outlook { step: self.step, steps_left: last - self.step, most_parts: most };
        (!self.is_spoilt).then_some(outlook)
    }

    fn sizes(&self) -> Vec<usize> {
        self.split.pieces.iter().map(|piece| piece.owned.bodies.len()).collect()
    }

    /// The run goes on as one that is resumed from its snapshot.
    fn split(&mut self, shares: &[f64]) {
        let Job { model, scheme, columns, .. } = &self.job;
        self.split =
            block_in_place(|| Split::by_shares(&model.network, scheme, columns, self.division, shares));
        self.sources = Sources::default();
        self.pace = Pace { now: self.pace.now, ..Pace::new(&self.job, shares.len()) };
        self.needs_opening = true;
    }
}

impl Plan for SpringPlan {
    type Part = SpringBlock;

    fn parts(&self) -> usize {
        self.split.pieces.len()
    }

    fn block(&self, part: usize) -> Block {
        let piece = &self.split.pieces[part];
        self.outbox.trace(|| {
            let step = self.snapshot.as_ref().map_or(0, |snapshot| snapshot.step);
            let owned = piece.owned.bodies.len();
            let halo = piece.whole.bodies.len() - owned;
            format!("server -> worker {}: LOAD at step {step}, bodies {owned}, halo {halo}", part + 1)
        });
        let mut block = self.job.block(piece, self.snapshot.as_deref());
        if let Some((clock, stiffest)) = &self.timing_at_snapshot {
            block.scheme.clock = *clock;
            block.network.springs.stiffest = stiffest.select(&piece.whole.springs);
        }
        block
    }

    fn next(&mut self) -> Option<Vec<Next>> {
        let is_rewinding = self.is_rewinding();
        if let Some(look) = self.looks.front().filter(|_| !self.needs_opening && !is_rewinding) {
            self.is_looking = true;
            self.pace.began = self.pace.now;
            return Some(self.sources.requests(look, &self.split.pieces, self.job.rows));
        }
        if self.has_arrived() || (self.is_paused && !self.needs_opening && !is_rewinding) {
            return None;
        }
        self.needs_opening |= self.lacks_row();
        let Job { model, scheme, columns, layout, totals, rows, .. } = &self.job;
        self.asked_rows = *rows;
        let width = 1 + columns.len().max(layout.width());
        let most_rows = (MOST_VALUES / (width + 16 * totals.len() * self.parts()) as u64).max(1);
        let limit = self.split.steps_per_round.min(most_rows.saturating_mul(rows.every.shortest(self.step)));
        let remaining = if self.needs_opening { 0 } else { self.target - self.step };
        let (steps, rewind) = match self.stop {
            Stop::Passed => (rows.last - self.step, Rewind::Now),
            _ => {
                let steps = self.pace.most_steps.clamp(1, limit).min(remaining);
                (steps, if layout.has_stop() { Rewind::Later } else { Rewind::Never })
            }
        };
        self.pace.steps = steps;
        self.pace.began = self.pace.now;
        let is_retimed = std::mem::take(&mut self.is_retimed);
        let takes_inputs = steps > 0 && !is_rewinding;
        let inputs =
            if takes_inputs { self.inputs.take_changes(&scheme.clock, self.step) } else { Vec::new() };
        let next = |(part, piece): (usize, &Piece)| {
            let halo = if self.needs_opening || is_rewinding { Vec::new() } else { self.split.halo(part) };
            self.outbox.trace(|| {
                format!("server -> worker {}: NEXT steps {steps}, halo [{}]", part + 1, excerpt(&halo))
            });
            let limits = || model.network.springs.stiffest.select(&piece.whole.springs);
            let retime = is_retimed.then(|| Box::new((scheme.clock, limits())));
            Next {
                steps,
                rows: *rows,
                halo,
                retime,
                inputs: inputs.clone(),
                wants_statistics: self.step + steps == rows.last,
                rewind,
                look: None,
            }
        };
        Some(self.split.pieces.iter().enumerate().map(next).collect())
    }

    fn collect(&mut self, replies: Vec<NewState>) -> Result<(), Error> {
        if std::mem::take(&mut self.is_looking)
            && let Some(look) = self.looks.pop_front()
        {
            let motion = self.sources.motion(&replies, self.job.model.network.dimensions)?;
            let broken =
                || self.snapshot.as_ref().map(|saved| saved.state.broken_springs()).unwrap_or_default();
            let took = self.pace.now - self.pace.began;
            self.outbox.post(match look.is_glance {
                true => FromServer::Glance(self.sources.glance(
                    &self.split.pieces,
                    self.step,
                    motion,
                    broken(),
                    took,
                )),
                false => FromServer::Motion(motion),
            });
            return Ok(());
        }
        let reached = self.step + self.pace.steps;
        for (worker, reply) in (1..).zip(&replies) {
            self.outbox.trace(|| {
                let [columns, border] = [&reply.values, &reply.border].map(|numbers| excerpt(numbers));
                format!("worker {worker} -> server: NEWSTATE at step {reached}, columns [{columns}], border [{border}]")
            });
        }
        let fault = self.first_fault(&replies)?;
        let steps = self.asked_rows.of_round(self.step, self.pace.steps);
        let steps = Vec::from_iter(steps.take_while(|&step| fault.is_none_or(|fault| step < fault.step)));
        if self.is_rewinding() {
            self.stop = Stop::Reached;
        }
        self.add_rows(&steps, &replies)?;
        if self.is_rewinding() {
            return Ok(());
        }
        if let Some(fault) = fault {
            let Job { model, scheme, .. } = &self.job;
            return Err(explain(fault, &model.names, &model.network.springs.ends, scheme).into());
        }
        for (part, reply) in replies.into_iter().enumerate() {
            self.split.take_border(part, &reply.border).then_some(()).ok_or_else(misfit)?;
            scatter(reply.statistics, self.job.watched_by(&self.split.pieces[part]), &mut self.statistics);
        }
        self.pace.end_round();
        self.step = reached;
        self.needs_opening = false;
        Ok(())
    }

    fn is_rewinding(&self) -> bool {
        self.stop == Stop::Passed
    }

    fn snapshot(&mut self, saves: Vec<Saved>) {
        self.outbox.trace(|| format!("server: SNAPSHOT of every worker at step {}", self.step));
        let old = self.snapshot.take();
        let mut state = old.map_or_else(|| self.job.zero_state(), |old| Arc::unwrap_or_clone(old).state);
        let mut statistics = self.statistics.clone();
        for (piece, saved) in self.split.pieces.iter().zip(saves) {
            if saved.owned.len() != state.packed_len(&piece.owned) {
                self.is_spoilt = true;
                return;
            }
            state.unpack(&piece.owned, &saved.owned);
            scatter(saved.statistics, self.job.watched_by(piece), &mut statistics);
        }
        let inputs = self.inputs.settings.clone();
        self.snapshot = Some(Arc::new(Snapshot { step: self.step, state, statistics, inputs }));
        // The workers saved before they heard of a change that is still to be sent.
        self.timing_at_snapshot.take_if(|_| !self.is_retimed);
    }
}
