//! Many Verlet steps on the cells, from one `State` to the next.
//!
//! An evaluation of the forces goes through the chunks once. Where the cells outgrow the cache, several evaluations
//! follow each other a few chunks apart (wavefront tiling).
//!
//! A sweep only tells that something may be wrong. It then leaves the states as they were, for a `Stepper` to find out.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::band::Member;
use super::cells::Layout;
use super::chunks::{Chunks, Stage};
use super::lattice::Lattice;
use super::loads::Field;
use super::plan::Plan;
use super::stencil::Stencil;
use crate::guard::Poles;
use crate::integrators::{Substep, substeps};
use crate::loads::Interval;
use crate::observe::Observer;
use crate::state::FLUSH_INTERVAL;
use crate::{Block, Program, RowSteps, Scheme, State};

/// Cells that take up more bytes than this are worth a wave, whose evaluations must then fit a share of the last cache.
const FEWEST_BYTES: usize = 2 << 20;
const WAVE_BYTES: usize = 8 << 20;
const MOST_UNDER_WAY: usize = 16;
/// The numbers of `u` that each takes in its turn: enough for the processor to foresee what it will read.
const STRIDE: usize = 16 << 10;

pub(crate) struct Case<'a, 'b> {
    pub(crate) block: &'a Block,
    pub(crate) state: &'a mut State,
    pub(crate) observer: &'a mut Observer<'b>,
}

pub(crate) struct Sweeper {
    level: Level,
    scheme: Scheme,
    substeps: &'static [Substep],
    axes: usize,
    chunks: Chunks,
    /// Only if it changes.
    field: Option<Field>,
    reads_time: bool,
    /// For each case. The bands see only where a step ends.
    poles: Vec<Poles>,
    /// As many as can be under way together.
    stages: Vec<Stage>,
    /// The chunks by which an evaluation trails the one before it.
    lag: usize,
    /// `STRIDE`, in chunks.
    stride: usize,
}

/// How many evaluations to have under way, and their lag.
fn wave(plan: &Plan, layout: Layout, axes: usize) -> (usize, usize) {
    let reaches = plan.bands.iter().map(|band| (band.kind.reach() * layout.lanes).div_ceil(layout.chunk));
    let (lag, chunk_bytes) = (reaches.clone().fold(1, usize::max), axes * layout.chunk * size_of::<f64>());
    // Each has its own stretch of u and v, and its own rings.
    let fitting = WAVE_BYTES / ((2 * lag + reaches.sum::<usize>() + 1) * chunk_bytes);
    let is_large = 2 * layout.chunks() * chunk_bytes > FEWEST_BYTES && layout.chunks() > 4 * lag;
    (if is_large { fitting.clamp(1, MOST_UNDER_WAY) } else { 1 }, lag)
}

impl Sweeper {
    /// For `blocks` that are alike, and whose method is made of Verlet steps.
    pub(super) fn new(mut plan: Plan, blocks: &[&Block], level: Level) -> Sweeper {
        let (Block { network, scheme, .. }, field) = (blocks[0], Field::new(blocks));
        let layout = plan.layout(network, blocks.len());
        let (under_way, lag) = wave(&plan, layout, network.dimensions);
        let members = Vec::from_iter(blocks.iter().map(|Block { network, owned, .. }| Member {
            network,
            owned: &owned.springs,
            clear_of_poles: network.springs.laws.clear_of_poles(),
        }));
        let stencil = (blocks.len() == 1 && Stencil::suits(&plan, network))
            .then(|| Stencil::take(&mut plan, layout, network));
        let stage =
            |ring| Stage { ring, field: field.as_ref().map(|field| field.gravity), ..Stage::default() };
        let mut programs = members.iter().flat_map(|member| &member.network.springs.laws.tables.programs);
        Sweeper {
            level,
            scheme: *scheme,
            substeps: substeps(scheme.method).expect("the kernel was offered"),
            axes: network.dimensions,
            chunks: Chunks::new(
                Lattice::new(plan, layout, &members, under_way),
                stencil,
                blocks,
                field.is_some(),
                level,
            ),
            stages: (0..under_way).map(stage).collect(),
            field: field.filter(Field::changes),
            reads_time: programs.any(|program| program.uses(Program::TIME))
                || network.springs.laws.first(|law| law.relaxes()).is_some(),
            poles: members.iter().map(|member| Poles::new(member.network, member.owned)).collect(),
            lag,
            stride: STRIDE.div_ceil(network.dimensions * layout.chunk),
        }
    }

    pub(super) fn paths(&self) -> Vec<&'static str> {
        self.chunks.paths()
    }

    /// The first of `steps` that one sweep takes. It ends where the whole state is needed.
    pub(crate) fn reach(&self, block: &Block, rows: RowSteps, steps: &Range<u64>) -> Range<u64> {
        let next_row = if block.stops_at_rows() { rows.from(steps.start + 1) } else { u64::MAX };
        let next_flush = (steps.start + 1).next_multiple_of(FLUSH_INTERVAL);
        steps.start..steps.end.min(next_row).min(next_flush).min(steps.start + self.chunks.log.most_steps())
    }

    /// Takes the `cases` through `steps`, which are within its `reach`. Returns false if there may be a fault.
    /// It `follows` if nothing has touched the states since its last sweep.
    pub(crate) fn sweep(&mut self, cases: &mut [Case], steps: Range<u64>, follows: bool) -> bool {
        let is_loaded = follows && !steps.start.is_multiple_of(FLUSH_INTERVAL);
        for (n, Case { state, .. }) in cases.iter_mut().enumerate().filter(|_| !is_loaded) {
            self.pair(n, state, |theirs, ours| *ours = *theirs);
        }
        let Case { block, observer, .. } = &cases[0];
        self.chunks.log.open(
            observer.wanted(steps.start + 1..if block.is_read_often() { steps.end } else { steps.start + 1 }),
        );
        if let Some(field) = &mut self.field {
            let times = |count| self.substeps.iter().map(move |substep| (substep, count));
            field.read_ahead(
                steps.clone().flat_map(times).map(|(substep, count)| substep.time(&self.scheme.clock, count)),
            );
        }
        self.chunks.forces.update(&self.scheme, steps.clone());
        let is_sound =
            cases.iter().zip(&self.poles).all(|(case, poles)| poles.are_far(&case.block.network, case.state))
                && self.advance(steps.clone())
                && dispatch!(self.level, _simd => self.chunks.motion.is_finite());
        if !is_sound {
            // Ghosts are never loaded, and may be no longer finite.
            self.chunks.motion.clear();
            return false;
        }
        self.chunks.log.derive(cases.iter().map(|case| &case.block.network));
        self.chunks.log.keep_statistics(
            self.level,
            cases.iter_mut().filter_map(|case| case.observer.watch.as_deref_mut()),
        );
        for (n, Case { block, state, observer }) in cases.iter_mut().enumerate() {
            self.chunks.log.replay(n, block, state, observer, &self.chunks.lattice);
            self.pair(n, state, |theirs, ours| *theirs = *ours);
            if steps.end.is_multiple_of(FLUSH_INTERVAL) {
                dispatch!(self.level, _simd => state.flush());
            }
            observer.observe(block, state, steps.end);
        }
        true
    }

    /// Gives `visit` each number of one case, as `state` has it and as its cell has it.
    fn pair(&mut self, case: usize, state: &mut State, visit: impl Fn(&mut f64, &mut f64) + Copy) {
        let Chunks { motion, lattice, .. } = &mut self.chunks;
        motion.pair(lattice.layout, case, state, visit);
        lattice.pair_history(case, &mut state.history, visit);
    }

    fn advance(&mut self, steps: Range<u64>) -> bool {
        let (mut substep, mut count, mut entry, mut is_sound) = (0, steps.start, 0, true);
        let (chunks, mut stages) = (self.chunks.count(), std::mem::take(&mut self.stages));
        (0..chunks).for_each(|chunk| is_sound &= self.chunks.begin(chunk, self.substeps[0], count));
        if self.substeps.len() == 1 && self.field.is_none() {
            self.prepare(&mut stages[0], Substep::WHOLE, count);
            if let Some(were_sound) = self.chunks.repeat(&stages[0], steps.end - 1 - count) {
                (is_sound, count) = (is_sound & were_sound, steps.end - 1);
            }
        }
        while count < steps.end && is_sound {
            let mut under_way = 0;
            while under_way < stages.len() && count < steps.end {
                let stage = &mut stages[under_way];
                self.prepare(stage, self.substeps[substep], count);
                (substep, count) = if stage.commits { (0, count + 1) } else { (substep + 1, count) };
                stage.next = (count < steps.end).then_some((self.substeps[substep], count));
                stage.entry = (stage.commits && self.chunks.log.has(entry, count)).then_some(entry);
                (entry, under_way) = (entry + usize::from(stage.entry.is_some()), under_way + 1);
            }
            let mut front = 0;
            while front < chunks + self.lag * (under_way - 1) {
                for stage in &stages[..under_way] {
                    let behind = stage.ring * self.lag;
                    for chunk in
                        front.saturating_sub(behind)..chunks.min((front + self.stride).saturating_sub(behind))
                    {
                        is_sound &= self.chunks.visit(chunk, stage);
                    }
                }
                front += self.stride;
            }
            self.chunks.end_wave(&stages[..under_way]);
        }
        self.stages = stages;
        is_sound
    }

    /// Works out all that depends on the time, for a `substep` of the step after `count`.
    #[inline(always)]
    fn prepare(&mut self, stage: &mut Stage, substep: Substep, count: u64) {
        let (scheme, forces) = (&self.scheme, &self.chunks.forces);
        (stage.share, stage.commits) = (substep.share, substep.is_last());
        stage.changes.clear();
        if self.reads_time || forces.any_act() {
            stage.t = substep.time(&scheme.clock, count);
        }
        if let (Some(field), Some(values)) = (&mut self.field, &mut stage.field) {
            dispatch!(self.level, _simd => field.next(&mut values[..self.axes]));
        }
        if forces.any_act() {
            let centres_loads = scheme.method.properties().centres_loads;
            forces.values(
                stage.t,
                Interval::stored_at(scheme, count + u64::from(centres_loads)),
                &mut stage.forces,
            );
            if stage.commits && !centres_loads {
                forces.changes(scheme, count, &mut stage.changes);
            }
        }
    }
}
