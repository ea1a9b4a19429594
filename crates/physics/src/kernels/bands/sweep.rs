//! Many Verlet steps on the cells, from a `State` to the next.
//!
//! An evaluation of the forces goes through the chunks once: a chunk's pulls, and then its bodies, which close one step
//! and open the next. Where the cells outgrow the cache, several evaluations follow each other a few chunks apart.
//!
//! A sweep only tells that something may be wrong. It then leaves the states as they were, for a `Stepper` to find out.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::band::Evaluation;
use super::baths::Baths;
use super::bodies::{self, Bodies, Effort, MOST_TERMS, Term};
use super::cells::{CHUNK, Layout, Unit, WIDTH};
use super::coefficients::Coefficients;
use super::lattice::Lattice;
use super::loads::{Field, Forces, Moved};
use super::log::Log;
use super::motion::Motion;
use super::plan::Plan;
use crate::aligned::Aligned;
use crate::guard::Poles;
use crate::integrators::{Substep, substeps};
use crate::loads::Interval;
use crate::observe::Observer;
use crate::state::FLUSH_INTERVAL;
use crate::{Block, Program, RowSteps, Scheme, State};

/// The bytes that the evaluations under way may take up, which fit a second-level cache.
const WAVE_BYTES: usize = 640 << 10;
const MOST_UNDER_WAY: usize = 16;

pub(crate) struct Case<'a, 'b> {
    pub(crate) block: &'a Block,
    pub(crate) state: &'a mut State,
    pub(crate) observer: &'a mut Observer<'b>,
}

/// One evaluation of the forces, which closes a step or a substep.
#[derive(Default)]
struct Stage {
    t: f64,
    share: f64,
    commits: bool,
    /// The entry of the log, if it has one.
    entry: Option<usize>,
    field: [Unit; 3],
    forces: Vec<f64>,
    /// What the forces gain once the step is closed.
    changes: Vec<f64>,
    /// The substep that it opens, and the count of the steps before that.
    next: Option<(Substep, u64)>,
}

struct Chunk {
    effort: Effort,
    baths: [Option<Baths>; 3],
    has_baths: bool,
}

pub(crate) struct Sweeper {
    level: Level,
    scheme: Scheme,
    substeps: &'static [Substep],
    axes: usize,
    lattice: Lattice,
    motion: Motion,
    /// One for each axis, or one for all.
    coefficients: Vec<Coefficients>,
    chunks: Vec<Chunk>,
    noise: [Aligned; 3],
    field: Option<Field>,
    forces: Forces,
    moved: Moved,
    reads_time: bool,
    /// For each case. The bands see only where a step ends.
    poles: Vec<Poles>,
    log: Log,
    stages: Vec<Stage>,
    /// The chunks by which an evaluation trails the one before it.
    lag: usize,
}

impl Sweeper {
    /// For `blocks` that are alike, and whose method is made of Verlet steps.
    pub(super) fn new(plan: Plan, blocks: &[&Block], level: Level) -> Sweeper {
        let Block { network, scheme, .. } = blocks[0];
        let (axes, layout) = (network.dimensions, Layout::new(network.body_count(), blocks.len()));
        let reaches = plan.bands.iter().map(|band| (band.kind.reach() * layout.lanes).div_ceil(CHUNK));
        let lag = reaches.clone().max().unwrap_or(0).max(1);
        let chunk_bytes = axes * CHUNK * size_of::<f64>();
        let under_way = match 2 * layout.chunks() * chunk_bytes > WAVE_BYTES {
            true => {
                (WAVE_BYTES / ((2 * lag + reaches.sum::<usize>() + 1) * chunk_bytes)).clamp(1, MOST_UNDER_WAY)
            }
            false => 1,
        };
        let cases = Vec::from_iter(blocks.iter().map(|block| (&block.network, &block.owned.springs)));
        let (lattice, field) = (Lattice::new(plan, &cases, under_way), Field::new(blocks));
        let substeps = substeps(scheme.method).expect("the kernel was offered");
        let chunks = Vec::from_iter((0..layout.chunks()).map(|chunk| {
            let baths = [0, 1, 2]
                .map(|axis| (axis < axes).then(|| Baths::new(blocks, layout, chunk, axis, level)).flatten());
            let has_baths = baths.iter().any(Option::is_some);
            let brakes =
                |block: &&Block| block.network.bodies.friction.common(layout.bodies_of(chunk)) != Some(0.0);
            let effort =
                match has_baths || field.is_some() || lattice.reads_rate() || blocks.iter().any(brakes) {
                    true => Effort::Full,
                    false if substeps.len() > 1 => Effort::Substeps,
                    false => Effort::Plain,
                };
            Chunk { effort, baths, has_baths }
        }));
        let networks = || blocks.iter().map(|block| &block.network);
        let axes_differ = networks().any(|it| it.held.iter().any(|held| it.bodies.mass.get(held.body) > 0.0));
        let is_full = chunks.iter().any(|chunk| chunk.effort == Effort::Full);
        let coefficients = (0..if axes_differ { axes } else { 1 })
            .map(|axis| Coefficients::new(blocks, layout, axis, is_full));
        let field_at_start =
            |stage: &mut Stage| field.iter().for_each(|field| field.at(0.0, &mut stage.field));
        let mut stages = Vec::from_iter((0..under_way).map(|_| Stage::default()));
        stages.iter_mut().for_each(field_at_start);
        Sweeper {
            level,
            scheme: *scheme,
            substeps,
            axes,
            motion: Motion::new(axes, lattice.cells(), lattice.reads_rate(), scheme.tallies.heat),
            coefficients: coefficients.collect(),
            noise: Aligned::for_axes(axes, CHUNK * usize::from(chunks.iter().any(|chunk| chunk.has_baths))),
            chunks,
            reads_time: networks()
                .any(|it| it.springs.laws.programs.iter().any(|program| program.uses(Program::TIME))),
            poles: blocks.iter().map(|block| Poles::new(&block.network, &block.owned.springs)).collect(),
            field,
            forces: Forces::new(blocks, layout),
            moved: Moved::new(blocks, layout),
            log: Log::new(blocks[0], &lattice),
            lattice,
            stages,
            lag,
        }
    }

    /// The first of `steps` that one sweep takes. It ends where the whole state is needed.
    pub(crate) fn reach(&self, block: &Block, rows: RowSteps, steps: &Range<u64>) -> Range<u64> {
        let next_row = if block.stops_at_rows() { rows.from(steps.start + 1) } else { u64::MAX };
        let next_flush = (steps.start + 1).next_multiple_of(FLUSH_INTERVAL);
        steps.start..steps.end.min(next_row).min(next_flush).min(steps.start + self.log.most_steps())
    }

    /// Takes the `cases` through `steps`, which are within its `reach`. Returns false if there may be a fault.
    pub(crate) fn sweep(&mut self, cases: &mut [Case], steps: Range<u64>) -> bool {
        let layout = self.lattice.layout;
        for (n, Case { state, .. }) in cases.iter_mut().enumerate() {
            self.motion.pair(layout, n, state, |theirs, ours| *ours = *theirs);
            self.lattice.pair_history(n, &mut state.history, |theirs, ours| *ours = *theirs);
        }
        let Case { block, observer, .. } = &cases[0];
        self.log.open(observer.wanted(steps.start + 1..steps.end).take_while(|_| block.is_read_often()));
        self.forces.update(&self.scheme, steps.clone());
        let starts_clear =
            cases.iter().zip(&self.poles).all(|(case, poles)| poles.are_far(&case.block.network, case.state));
        if !(starts_clear
            && self.advance(steps.clone())
            && dispatch!(self.level, _simd => self.motion.is_finite()))
        {
            // Ghosts are never loaded, and may be no longer finite.
            self.motion.clear();
            return false;
        }
        for (n, Case { block, state, observer }) in cases.iter_mut().enumerate() {
            self.log.replay(n, block, state, observer, &self.lattice);
            self.motion.pair(layout, n, state, |theirs, ours| *theirs = *ours);
            self.lattice.pair_history(n, &mut state.history, |theirs, ours| *theirs = *ours);
            if steps.end.is_multiple_of(FLUSH_INTERVAL) {
                dispatch!(self.level, _simd => state.flush());
            }
            observer.observe(block, state, steps.end);
        }
        true
    }

    fn advance(&mut self, steps: Range<u64>) -> bool {
        let (mut next, mut entry, mut is_sound) = (Some((0, steps.start)), 0, true);
        for chunk in 0..self.chunks.len() {
            self.draw_noise(chunk, steps.start);
            self.open(chunk, self.substeps[0]);
            is_sound &= self.finish(chunk, self.substeps[0], steps.start);
        }
        let mut stages = std::mem::take(&mut self.stages);
        while next.is_some() && is_sound {
            let mut under_way = 0;
            while let (Some(stage), Some((substep, count))) = (stages.get_mut(under_way), next) {
                next = Some(if substep + 1 < self.substeps.len() {
                    (substep + 1, count)
                } else {
                    (0, count + 1)
                })
                .filter(|&(_, count)| count < steps.end);
                self.prepare(stage, self.substeps[substep], count);
                stage.next = next.map(|(substep, count)| (self.substeps[substep], count));
                stage.entry = (stage.commits && self.log.has(entry, count + 1)).then_some(entry);
                (entry, under_way) = (entry + usize::from(stage.entry.is_some()), under_way + 1);
            }
            for front in 0..self.chunks.len() + self.lag * (under_way - 1) {
                for (ring, stage) in stages[..under_way].iter().enumerate() {
                    let chunk = front.wrapping_sub(ring * self.lag);
                    is_sound &= chunk >= self.chunks.len() || self.visit(chunk, ring, stage);
                }
            }
        }
        self.stages = stages;
        is_sound
    }

    /// Works out all that depends on the time, for a `substep` of the step after `count`.
    #[inline]
    fn prepare(&self, stage: &mut Stage, substep: Substep, count: u64) {
        let (scheme, changing) = (&self.scheme, self.field.as_ref().filter(|field| field.changes()));
        (stage.share, stage.commits) = (substep.share, substep.is_last());
        if self.reads_time || changing.is_some() || self.forces.any_act() {
            stage.t = substep.time(&scheme.clock, count);
        }
        changing.inspect(|field| field.at(stage.t, &mut stage.field[..self.axes]));
        stage.changes.clear();
        if self.forces.any_act() {
            let centres_loads = scheme.method.properties().centres_loads;
            let interval = Interval::stored_at(scheme, count + u64::from(centres_loads));
            self.forces.values(stage.t, interval, &mut stage.forces);
            if stage.commits && !centres_loads {
                self.forces.changes(scheme, count, &mut stage.changes);
            }
        }
    }

    /// Takes one chunk through one evaluation. Returns false if there may be a fault.
    #[inline]
    fn visit(&mut self, chunk: usize, ring: usize, stage: &Stage) -> bool {
        stage.next.inspect(|&(_, count)| self.draw_noise(chunk, count));
        let (u, v) = (&self.motion.u, &self.motion.predicted);
        let at = Evaluation { level: self.level, u, v, t: stage.t, commits: stage.commits, ring };
        let in_doubt = self.lattice.pull(chunk, &at);
        let pauses = (stage.entry.is_some() && self.log.needs_closed_step(chunk))
            || (self.scheme.tallies.heat && self.chunks[chunk].has_baths)
            || !stage.changes.is_empty();
        match stage.next {
            Some((next, _)) if !pauses => {
                stage.entry.inspect(|&entry| self.log.note(entry, chunk, &self.motion, &self.lattice));
                self.leap(chunk, ring, stage, next);
            }
            _ => {
                self.close(chunk, ring, stage);
                stage.entry.inspect(|&entry| self.log.note(entry, chunk, &self.motion, &self.lattice));
                stage.next.inspect(|&(next, _)| self.open(chunk, next));
            }
        }
        !in_doubt & stage.next.is_none_or(|(next, count)| self.finish(chunk, next, count))
    }

    #[inline]
    fn draw_noise(&mut self, chunk: usize, count: u64) {
        if self.chunks[chunk].has_baths {
            for (baths, noise) in self.chunks[chunk].baths.iter_mut().zip(&mut self.noise) {
                baths.iter_mut().for_each(|baths| baths.draw(count, noise));
            }
        }
    }

    /// Puts the forces of the springs and of the loads, but no weights, in `f`.
    fn sum(&mut self, chunk: usize, [ring, axis]: [usize; 2], stage: &Stage) {
        let f = &mut self.motion.f[axis];
        self.lattice.sum(self.level, chunk, [ring, axis], &mut f[self.lattice.layout.cells_of(chunk)]);
        self.forces.add(chunk, axis, &stage.forces, f);
    }

    /// Closes a step and opens the `next`, in one loop.
    #[inline]
    fn leap(&mut self, chunk: usize, ring: usize, stage: &Stage, next: Substep) {
        for axis in 0..self.axes {
            let is_direct = !self.forces.act_on(chunk) && self.lattice.has_few_terms(chunk);
            if !is_direct {
                self.sum(chunk, [ring, axis], stage);
            }
            self.move_bodies(
                chunk,
                axis,
                is_direct.then_some(ring),
                &stage.field[axis],
                [stage.share, next.share],
            );
        }
    }

    fn close(&mut self, chunk: usize, ring: usize, stage: &Stage) {
        for axis in 0..self.axes {
            self.sum(chunk, [ring, axis], stage);
            let (cells, field) =
                (self.lattice.layout.cells_of(chunk), self.field.as_ref().map(|_| &stage.field[axis]));
            let rows = self.coefficients[axis.min(self.coefficients.len() - 1)].rows(chunk);
            let (f, v) = (&mut self.motion.f[axis], &mut self.motion.v[axis][cells.clone()]);
            dispatch!(self.level, simd => bodies::close(simd, rows, &mut f[cells], v, field, stage.share));
            if !stage.changes.is_empty() {
                self.forces.add(chunk, axis, &stage.changes, f);
            }
        }
    }

    fn open(&mut self, chunk: usize, substep: Substep) {
        let first = self.lattice.layout.cells_of(chunk).start;
        for axis in 0..self.axes {
            let Motion { v, f, .. } = &self.motion;
            self.chunks[chunk].baths[axis]
                .iter_mut()
                .for_each(|baths| baths.before_drift(&v[axis][first..], &f[axis][first..]));
            self.move_bodies(chunk, axis, None, &[0.0; WIDTH], [0.0, substep.share]);
            if let (Some(baths), Some(heat)) =
                (&self.chunks[chunk].baths[axis], self.motion.heat.get_mut(first..))
            {
                baths.add_heat(&self.motion.v[axis][first..], heat);
            }
        }
    }

    /// Under the pulls in a `ring`, or else under `f`.
    #[inline(always)]
    fn move_bodies(
        &mut self,
        chunk: usize,
        axis: usize,
        ring: Option<usize>,
        field: &Unit,
        shares: [f64; 2],
    ) {
        let (cells, Chunk { effort, has_baths, .. }) =
            (self.lattice.layout.cells_of(chunk), &self.chunks[chunk]);
        let Motion { u, v, f, predicted, .. } = &mut self.motion;
        let mut terms = [Term::default(); MOST_TERMS];
        let terms = match ring {
            Some(ring) => self.lattice.terms(chunk, [ring, axis], &mut terms),
            None => &[Term { values: &f[axis][cells.clone()], sign: 1.0 }],
        };
        let effort = if *effort == Effort::Plain && shares[0] != 1.0 { Effort::Substeps } else { *effort };
        let mut bodies = Bodies {
            rows: self.coefficients[axis.min(self.coefficients.len() - 1)].rows(chunk),
            u: &mut u[axis][cells.clone()],
            v: &mut v[axis][cells.clone()],
            predicted: predicted[axis].get_mut(cells).unwrap_or_default(),
            noise: if *has_baths { &self.noise[axis] } else { &[] },
            field,
            shares,
            h: self.scheme.clock.step() * shares[1],
        };
        bodies::leap(self.level, effort, terms, &mut bodies);
    }

    /// After a chunk has opened a `substep` of the step after `count`. Returns false if there may be a fault.
    #[inline]
    fn finish(&mut self, chunk: usize, substep: Substep, count: u64) -> bool {
        if self.chunks[chunk].has_baths {
            for (baths, noise) in self.chunks[chunk].baths.iter().zip(&mut self.noise) {
                baths.iter().for_each(|baths| baths.clear(noise));
            }
        }
        let Motion { u, v, predicted, .. } = &mut self.motion;
        !self.moved.is_in(chunk)
            || self.moved.hold(
                chunk,
                &self.scheme,
                substep.time(&self.scheme.clock, count),
                [u, v, predicted],
            )
    }
}
