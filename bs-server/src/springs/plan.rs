//! A run of springs as a plan: it makes the blocks, routes the halos, and assembles rows and snapshots.

use std::sync::Arc;
use std::time::Instant;

use bs_model::{Columns, Model};
use bs_physics::{
    Block, Cause, Clock, Column, ExactSum, Field, Method, Motion, RowSteps, Scheme, Selection, Spans, Start,
    State, Statistics, Tallies, Totals, Watch, step_cost,
};
use bs_protocol::{NewState, Next, Saved, Snapshot};
use bs_worker::springs::SpringBlock;

use super::faults::{diverged, explain, misfit};
use super::split::Split;
use super::workers::Division;
use crate::journal::{Journal, excerpt};
use crate::{Error, Plan};

/// The numbers that a round may return.
const MOST_VALUES: u64 = 1 << 16;
/// In nanoseconds, how long a round should last: this long, or for each body so long that taking a
/// block through the cache once a round costs little.
const ROUND: f64 = 40e6;
const ROUND_PER_BODY: f64 = 120.0;

/// What is to be run, apart from the model.
pub(super) struct Order {
    pub(super) method: Method,
    pub(super) step: f64,
    pub(super) columns: Columns,
    pub(super) rows: RowSteps,
    /// The first step of the statistics, if they are kept.
    pub(super) watch_from: Option<u64>,
    pub(super) division: Division,
    pub(super) resume: Option<Arc<Snapshot>>,
}

pub(super) struct SpringPlan {
    pub(super) model: Model,
    columns: Vec<Column>,
    pub(super) column_names: Vec<String>,
    totals: Totals,
    split: Split,
    scheme: Scheme,
    /// The clock and the springs' limits at the snapshot, where the step has changed since.
    timing_at_snapshot: Option<(Clock, Field)>,
    /// Whether the workers have yet to hear of a change of step.
    is_retimed: bool,
    watch_from: Option<u64>,
    pub(super) snapshot: Option<Arc<Snapshot>>,
    /// The first round takes no step. It finds the forces, fills the exchange, and reads the first row.
    pub(super) needs_opening: bool,
    pub(super) step: u64,
    pub(super) target: u64,
    pub(super) row_steps: RowSteps,
    /// Set while the client is behind.
    pub(super) paused: bool,
    /// The round in hand.
    round: (u64, Instant),
    pace: u64,
    /// Each row is `t` and then the columns.
    pub(super) rows: Vec<f64>,
    pub(super) odd_row: Vec<f64>,
    /// Those of local columns are only up to date at the last step.
    statistics: Vec<Statistics>,
    /// Set when a worker has saved something that does not fit, which leaves no snapshot to recover from.
    is_spoilt: bool,
    journal: Journal,
}

impl SpringPlan {
    pub(super) fn new(model: Model, order: Order, journal: Journal) -> Result<SpringPlan, Error> {
        let Order {
            method,
            step,
            columns: Columns { names, columns, modes },
            rows,
            watch_from,
            division,
            resume,
        } = order;
        let network = &model.network;
        let scheme = Scheme { method, clock: Clock::new(step), tallies: Tallies::for_columns(&columns) };
        if let Some(snapshot) = &resume
            && !(snapshot.statistics.len() == columns.len()
                && snapshot.state.has_layout_of(&whole_state(&model, &scheme)))
        {
            return Err(Error::bad_input(
                "cannot resume: the columns have changed\n  help: leave out --columns, to keep those of the checkpoint",
            ));
        }
        let split = Split::new(network, &scheme, &columns, division);
        let step = resume.as_ref().map_or(0, |snapshot| snapshot.step);
        let mut plan = SpringPlan {
            totals: Totals::for_columns(&columns, modes),
            statistics: resume.as_ref().map_or_else(
                || vec![Statistics::default(); columns.len()],
                |snapshot| snapshot.statistics.clone(),
            ),
            column_names: names,
            columns,
            split,
            scheme,
            timing_at_snapshot: None,
            is_retimed: false,
            watch_from,
            snapshot: resume,
            needs_opening: true,
            step,
            target: step,
            row_steps: rows,
            paused: false,
            is_spoilt: false,
            round: (0, Instant::now()),
            pace: 0,
            rows: Vec::new(),
            odd_row: Vec::new(),
            model,
            journal,
        };
        // A cautious guess, which the first rounds correct.
        plan.pace = (plan.round_nanoseconds() * plan.parts() as f64
            / (4.0 * step_cost(&plan.model.network, method) + 500.0)) as u64;
        Ok(plan)
    }

    pub(super) fn sizes(&self) -> Vec<usize> {
        self.split.pieces.iter().map(|piece| piece.owned.bodies.len()).collect()
    }

    pub(super) fn row_width(&self) -> usize {
        1 + self.columns.len()
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        if self.is_spoilt { Err(misfit()) } else { Ok(()) }
    }

    pub(super) fn has_arrived(&self) -> bool {
        !self.needs_opening && self.step >= self.target
    }

    /// Between rounds. An unstable step is refused, and changes nothing.
    pub(super) fn change_step(&mut self, step: f64) -> Result<(), bs_diagnostic::Diagnostic> {
        if step != self.scheme.clock.step() {
            let before = (self.scheme.clock, self.model.network.springs.stiffest.clone());
            self.model.use_step(self.scheme.method, step)?;
            self.timing_at_snapshot.get_or_insert(before);
            (self.scheme.clock, self.is_retimed) = (self.scheme.clock.changed(self.step, step), true);
        }
        Ok(())
    }

    /// Of each column, at the last step. A last row off the interval counts here, but not in a snapshot.
    pub(super) fn final_statistics(&self) -> Vec<Statistics> {
        let mut statistics = self.statistics.clone();
        for ((statistics, column), &value) in
            statistics.iter_mut().zip(&self.columns).zip(self.odd_row.iter().skip(1))
        {
            if !column.is_local() {
                statistics.add(self.step, value);
            }
        }
        statistics
    }

    fn round_nanoseconds(&self) -> f64 {
        ROUND.max(ROUND_PER_BODY * (self.model.network.body_count() / self.parts()) as f64)
    }

    fn add_row(&mut self, step: u64, row: usize, replies: &[NewState]) -> Result<(), Error> {
        let t = self.scheme.clock.time(step);
        let start = self.rows.len();
        self.rows.resize(start + self.row_width(), t);
        let values = &mut self.rows[start + 1..];
        let mut sums = vec![ExactSum::default(); self.totals.len()];
        for (piece, reply) in self.split.pieces.iter().zip(replies) {
            let read = reply
                .values
                .get(row * piece.columns.len()..(row + 1) * piece.columns.len())
                .ok_or_else(misfit)?;
            piece.columns.iter().zip(read).for_each(|(&place, &value)| values[place] = value);
            let shares = reply.shares.get(row * sums.len()..(row + 1) * sums.len()).ok_or_else(misfit)?;
            sums.iter_mut().zip(shares).for_each(|(sum, share)| sum.absorb(share));
        }
        let (sums, on_interval): (Vec<f64>, _) =
            (sums.iter().map(ExactSum::value).collect(), self.row_steps.is_on_interval(step));
        // A resumed run has already given the row that it opens with.
        let is_new = !(self.needs_opening && self.snapshot.is_some());
        for ((value, &column), statistics) in values.iter_mut().zip(&self.columns).zip(&mut self.statistics) {
            if !column.is_local() {
                *value = self.totals.value(column, &sums);
                if on_interval && is_new {
                    statistics.add(step, *value);
                }
            }
        }
        if let Some(place) = values.iter().position(|value| !value.is_finite()) {
            self.rows.truncate(start);
            let name = self.column_names.get(place).map_or("a column", String::as_str);
            return Err(diverged(&self.scheme, step, &format!("{name} is no longer finite")));
        }
        if !on_interval {
            self.odd_row = self.rows.split_off(start);
        } else if !is_new {
            self.rows.truncate(start);
        }
        Ok(())
    }

    fn trace_replies(&self, replies: &[NewState]) {
        for (part, reply) in replies.iter().enumerate().filter(|_| self.journal.is_tracing()) {
            let (step, columns, border) =
                (self.step + self.round.0, excerpt(&reply.values), excerpt(&reply.border));
            self.journal.trace(|| {
                format!(
                    "worker {} -> server: NEWSTATE at step {step}, columns [{columns}], border [{border}]",
                    part + 1
                )
            });
        }
    }
}

fn whole_state(model: &Model, scheme: &Scheme) -> State {
    State::zeros(&model.network, scheme.tallies, &Selection::whole(&model.network))
}

impl Plan for SpringPlan {
    type Part = SpringBlock;

    fn parts(&self) -> usize {
        self.split.pieces.len()
    }

    fn block(&self, part: usize) -> Block {
        let (piece, mut scheme) = (&self.split.pieces[part], self.scheme);
        let (whole, step) = (&piece.whole, self.snapshot.as_ref().map_or(0, |snapshot| snapshot.step));
        self.journal.trace(|| {
            let (owned, all) = (piece.owned.bodies.len(), whole.bodies.len());
            format!(
                "server -> worker {}: LOAD at step {step}, bodies {owned}, halo {}",
                part + 1,
                all - owned
            )
        });
        let mut network = self.model.network.select(whole);
        if let Some((clock, stiffest)) = &self.timing_at_snapshot {
            (scheme.clock, network.springs.stiffest) = (*clock, stiffest.select(&whole.springs));
        }
        let select = |axes: &[Field]| axes.iter().map(|field| field.select(&whole.bodies)).collect();
        let start = match &self.snapshot {
            Some(snapshot) => Start::Resumed { step, state: Box::new(snapshot.state.select(whole)) },
            None => {
                Start::Fresh(Motion { u: select(&self.model.initial.u), v: select(&self.model.initial.v) })
            }
        };
        let saved = |&place: &usize| {
            self.snapshot.as_ref().map_or_else(Statistics::default, |snapshot| snapshot.statistics[place])
        };
        Block {
            network,
            ids: whole.bodies.clone(),
            owned: whole.combine(Spans::ranks_of, &piece.owned),
            border: whole.combine(Spans::ranks_of, &piece.border),
            scheme,
            start,
            columns: piece.columns.iter().filter_map(|&place| self.columns[place].inside(whole)).collect(),
            watch: self.watch_from.map(|first_step| Watch {
                first_step,
                statistics: piece.columns.iter().map(saved).collect(),
            }),
            totals: self.totals.select(&whole.bodies),
            usual_interval: self.row_steps.every,
        }
    }

    fn next(&mut self) -> Option<Vec<Next>> {
        if self.has_arrived() || (self.paused && !self.needs_opening) {
            return None;
        }
        let most_rows =
            (MOST_VALUES / (self.row_width() + 16 * self.totals.len() * self.parts()) as u64).max(1);
        let most_steps = self
            .pace
            .max(1)
            .min(self.split.steps_per_round)
            .min(most_rows.saturating_mul(self.row_steps.every));
        let steps = if self.needs_opening { 0 } else { most_steps.min(self.target - self.step) };
        self.round = (steps, Instant::now());
        let is_retimed = std::mem::take(&mut self.is_retimed);
        let next = |part: usize| {
            let halo = if self.needs_opening { Vec::new() } else { self.split.halo(part) };
            self.journal.trace(|| {
                format!("server -> worker {}: NEXT steps {steps}, halo [{}]", part + 1, excerpt(&halo))
            });
            let limits =
                || self.model.network.springs.stiffest.select(&self.split.pieces[part].whole.springs);
            let retime = is_retimed.then(|| Box::new((self.scheme.clock, limits())));
            Next {
                steps,
                rows: self.row_steps,
                halo,
                retime,
                wants_statistics: self.step + steps == self.row_steps.last,
            }
        };
        Some((0..self.parts()).map(next).collect())
    }

    fn collect(&mut self, replies: Vec<NewState>) -> Result<(), Error> {
        self.check()?;
        self.trace_replies(&replies);
        let (steps, began) = self.round;
        let mut faults = Vec::new();
        for (piece, fault) in
            self.split.pieces.iter().zip(&replies).filter_map(|(piece, reply)| Some((piece, reply.fault?)))
        {
            let fits = match fault.cause {
                Cause::NotFinite { body } => body < piece.whole.bodies.len(),
                Cause::TooStiff { spring } => spring < piece.whole.springs.len(),
            };
            faults.push(fits.then(|| fault.outside(&piece.whole)).ok_or_else(misfit)?);
        }
        let fault = faults.into_iter().min();
        for (row, step) in self
            .row_steps
            .of_round(self.step, steps)
            .take_while(|&step| fault.is_none_or(|fault| step < fault.step))
            .enumerate()
        {
            self.add_row(step, row, &replies)?;
        }
        if let Some(fault) = fault {
            return Err(explain(fault, &self.model.names, &self.model.network.springs.ends, &self.scheme));
        }
        for (part, reply) in replies.into_iter().enumerate() {
            self.split.take_border(part, &reply.border).then_some(()).ok_or_else(misfit)?;
            self.split.pieces[part]
                .columns
                .iter()
                .zip(reply.statistics)
                .for_each(|(&place, watched)| self.statistics[place] = watched);
        }
        if steps >= self.pace {
            let fitting = steps as f64 * self.round_nanoseconds() / began.elapsed().as_nanos() as f64;
            self.pace = (fitting as u64).clamp(steps / 2, 8 * steps);
        }
        (self.step, self.needs_opening) = (self.step + steps, false);
        Ok(())
    }

    fn snapshot(&mut self, saves: Vec<Saved>) {
        self.journal.trace(|| format!("server: SNAPSHOT of every worker at step {}", self.step));
        let mut state = self
            .snapshot
            .take()
            .map_or_else(|| whole_state(&self.model, &self.scheme), |old| Arc::unwrap_or_clone(old).state);
        let mut statistics = self.statistics.clone();
        for (piece, saved) in self.split.pieces.iter().zip(saves) {
            if saved.owned.len() != state.packed_len(&piece.owned) {
                self.is_spoilt = true;
                return;
            }
            state.unpack(&piece.owned, &saved.owned);
            piece
                .columns
                .iter()
                .zip(saved.statistics)
                .for_each(|(&place, watched)| statistics[place] = watched);
        }
        self.snapshot = Some(Arc::new(Snapshot { step: self.step, state, statistics }));
        // The workers saved before they heard of a change that is still to be sent.
        self.timing_at_snapshot.take_if(|_| !self.is_retimed);
    }
}
