//! The work on one chunk in one evaluation of the forces: its pulls, and then its bodies.
//!
//! Mostly the bodies close one step and open the next in one loop. They pause in between where something needs the
//! closed step.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::band::{ChainEvaluation, Evaluation};
use super::baths::Baths;
use super::bodies::{self, Bodies, FULL, MOST_TERMS, SUBSTEPS, Term, WHOLE_STEPS};
use super::cells::Unit;
use super::chain::Repeats;
use super::coefficients::Coefficients;
use super::lattice::{AsChain, Lattice};
use super::loads::{Forces, Moved};
use super::log::Log;
use super::motion::Motion;
use super::stencil::{Stencil, Use};
use super::table::Rows;
use crate::aligned::Aligned;
use crate::integrators::Substep;
use crate::{Block, Method, Scheme};

/// One evaluation of the forces, which closes a step or a substep.
#[derive(Default)]
pub(super) struct Stage {
    /// See `Evaluation`.
    pub(super) ring: usize,
    pub(super) t: f64,
    pub(super) share: f64,
    pub(super) commits: bool,
    /// Its entry in the log, if it has one.
    pub(super) entry: Option<usize>,
    pub(super) field: Option<[Unit; 3]>,
    pub(super) forces: Vec<f64>,
    /// What the forces gain once the step is closed.
    pub(super) changes: Vec<f64>,
    /// The substep that it opens, and the count of the steps before that.
    pub(super) next: Option<(Substep, u64)>,
}

impl Stage {
    #[inline(always)]
    fn field(&self, axis: usize) -> Option<&Unit> {
        self.field.as_ref().map(|field| &field[axis])
    }
}

struct Chunk {
    cells: Range<usize>,
    effort: u8,
    as_chain: Option<AsChain>,
    baths: [Option<Baths>; 3],
    has_baths: bool,
}

pub(super) struct Chunks {
    level: Level,
    scheme: Scheme,
    axes: usize,
    chunks: Vec<Chunk>,
    /// One for each axis, or one for all.
    coefficients: Vec<Coefficients>,
    noise: [Aligned; 3],
    moved: Moved,
    /// If there is one, the lattice has only on-site springs.
    stencil: Option<Stencil>,
    pub(super) lattice: Lattice,
    pub(super) motion: Motion,
    pub(super) forces: Forces,
    pub(super) log: Log,
}

impl Chunk {
    /// `h` is the whole step. See `Bodies` for the rest.
    #[inline(always)]
    fn bodies<'a>(
        &self,
        rows: Rows<'a>,
        [u, v, predicted]: [&'a mut [f64]; 3],
        noise: &'a Aligned,
        field: Option<&'a Unit>,
        shares: [f64; 2],
        h: f64,
    ) -> Bodies<'a> {
        Bodies {
            effort: self.effort,
            rows,
            u: &mut u[self.cells.clone()],
            v: &mut v[self.cells.clone()],
            predicted: predicted.get_mut(self.cells.clone()).unwrap_or_default(),
            noise: if self.has_baths { noise } else { &[] },
            field,
            shares,
            h: h * shares[1],
        }
    }
}

impl Chunks {
    pub(super) fn new(
        lattice: Lattice,
        stencil: Option<Stencil>,
        blocks: &[&Block],
        has_field: bool,
        level: Level,
    ) -> Chunks {
        let (layout, scheme, axes) = (lattice.layout, blocks[0].scheme, blocks[0].network.dimensions);
        let networks = || blocks.iter().map(|block| &block.network);
        let chunks = Vec::from_iter((0..layout.chunks()).map(|chunk| {
            let baths = [0, 1, 2]
                .map(|axis| (axis < axes).then(|| Baths::new(blocks, layout, chunk, axis, level)).flatten());
            let has_baths = baths.iter().any(Option::is_some);
            let brakes = networks().any(|it| it.bodies.friction.common(layout.bodies_of(chunk)) != Some(0.0));
            let is_full = has_baths || has_field || brakes || lattice.reads_rate();
            let effort = if is_full {
                FULL
            } else if scheme.method == Method::Verlet {
                WHOLE_STEPS
            } else {
                SUBSTEPS
            };
            let as_chain = lattice.as_chain(chunk, level, effort);
            Chunk { cells: layout.cells_of(chunk), effort, as_chain, baths, has_baths }
        }));
        let axes_differ = networks().any(|it| it.held.iter().any(|held| it.bodies.mass.get(held.body) > 0.0));
        let is_full = chunks.iter().any(|chunk| chunk.effort == FULL);
        let coefficients = (0..if axes_differ { axes } else { 1 })
            .map(|axis| Coefficients::new(blocks, layout, axis, is_full));
        let mut motion = Motion::new(axes, lattice.cells(), lattice.reads_rate(), scheme.tallies.heat);
        stencil.iter().for_each(|stencil| motion.double(stencil.margin()));
        Chunks {
            level,
            scheme,
            axes,
            coefficients: coefficients.collect(),
            noise: Aligned::for_axes(
                axes,
                layout.chunk * usize::from(chunks.iter().any(|chunk| chunk.has_baths)),
            ),
            chunks,
            moved: Moved::new(blocks, layout),
            stencil,
            motion,
            forces: Forces::new(blocks, layout),
            log: Log::new(blocks, &lattice),
            lattice,
        }
    }

    #[inline]
    pub(super) fn count(&self) -> usize {
        self.chunks.len()
    }

    pub(super) fn paths(&self) -> Vec<&'static str> {
        let path = |chunk: &Chunk| match (&self.stencil, chunk.as_chain) {
            (Some(_), _) => "bands as a stencil",
            (_, Some(_)) => "bands as a chain",
            _ => "bands",
        };
        self.chunks.iter().map(path).collect()
    }

    /// Opens the first `substep` of the step after `count`. Like `visit`, it returns false if there may be a fault.
    pub(super) fn begin(&mut self, chunk: usize, substep: Substep, count: u64) -> bool {
        self.draw_noise(chunk, count);
        self.open(chunk, substep);
        self.finish(chunk, substep, count)
    }

    /// Takes so many `steps` that are all like `stage`, if the network is a short chain that needs nothing between them.
    pub(super) fn repeat(&mut self, stage: &Stage, steps: u64) -> Option<bool> {
        let [Chunk { as_chain: Some(how), has_baths: false, .. }] = self.chunks[..] else { return None };
        (!self.moved.is_in(0) && !self.forces.any_act())
            .then(|| self.leap_chain(0, how, stage, Substep::WHOLE, Some(steps)))?
    }

    /// Takes one chunk through one evaluation. Returns false if there may be a fault.
    #[inline(always)]
    pub(super) fn visit(&mut self, chunk: usize, stage: &Stage) -> bool {
        // Under a stencil, every other evaluation finds its displacements in the second array, and each moves them over.
        let is_odd = stage.ring % 2 == 1;
        self.swap_u_if(is_odd);
        let is_sound = self.evaluate(chunk, stage);
        self.swap_u_if(is_odd != stage.next.is_some());
        is_sound
    }

    /// After these `stages` have visited every chunk.
    #[inline(always)]
    pub(super) fn end_wave(&mut self, stages: &[Stage]) {
        self.swap_u_if(stages.iter().filter(|stage| stage.next.is_some()).count() % 2 == 1);
    }

    #[inline(always)]
    fn swap_u_if(&mut self, is_due: bool) {
        if self.stencil.is_some() && is_due {
            self.motion.swap_u();
        }
    }

    /// Under a stencil, copies a chunk's displacements to the array in which they are about to move.
    #[inline(always)]
    fn copy_u_and_swap(&mut self, chunk: usize) {
        if self.stencil.is_some() {
            let (cells, Motion { u, other_u, .. }) = (self.chunks[chunk].cells.clone(), &mut self.motion);
            other_u[cells.clone()].copy_from_slice(&u[0][cells]);
            self.motion.swap_u();
        }
    }

    #[inline(always)]
    fn evaluate(&mut self, chunk: usize, stage: &Stage) -> bool {
        let Some((next, count)) = stage.next else { return self.close(chunk, stage) };
        let pauses = (stage.entry.is_some() && self.log.needs_closed_step(chunk))
            || (self.scheme.tallies.heat && self.chunks[chunk].has_baths)
            || !stage.changes.is_empty();
        self.draw_noise(chunk, count);
        let is_sound = if pauses {
            let is_sound = self.close(chunk, stage);
            self.copy_u_and_swap(chunk);
            self.open(chunk, next);
            is_sound
        } else {
            self.note(chunk, stage);
            match self.chunks[chunk].as_chain {
                Some(how) if !self.forces.act_on(chunk) => {
                    self.leap_chain(chunk, how, stage, next, None) == Some(true)
                }
                None if self.stencil.is_some() => self.leap_stencil(chunk, stage, next),
                _ => self.leap(chunk, stage, next),
            }
        };
        is_sound & self.finish(chunk, next, count)
    }

    #[inline(always)]
    fn draw_noise(&mut self, chunk: usize, count: u64) {
        if self.chunks[chunk].has_baths {
            for (baths, noise) in self.chunks[chunk].baths.iter_mut().zip(&mut self.noise) {
                baths.iter_mut().for_each(|baths| baths.draw(count, noise));
            }
        }
    }

    #[inline(always)]
    fn note(&mut self, chunk: usize, stage: &Stage) {
        if let Some(entry) = stage.entry {
            self.log.note(entry, chunk, &self.motion, &self.lattice);
        }
    }

    /// Returns whether no spring is in doubt.
    #[inline(always)]
    fn pull(&mut self, chunk: usize, &Stage { ring, t, commits, .. }: &Stage) -> bool {
        let (u, v) = (&self.motion.u, &self.motion.predicted);
        !self.lattice.pull(chunk, &Evaluation { level: self.level, u, v, t, commits, ring })
    }

    /// Puts the forces of the springs and of the loads, but no weights, in `f`.
    fn sum(&mut self, chunk: usize, axis: usize, stage: &Stage) {
        let f = &mut self.motion.f[axis];
        let cells = self.chunks[chunk].cells.clone();
        match &self.stencil {
            Some(stencil) => {
                let on_site = self.lattice.only_term(chunk, stage.ring);
                stencil.run(
                    self.level,
                    [chunk, cells.start],
                    &self.motion.u[0],
                    on_site,
                    Use::Store(&mut f[cells]),
                );
            }
            None => self.lattice.sum(self.level, chunk, [stage.ring, axis], &mut f[cells]),
        }
        self.forces.add(chunk, axis, &stage.forces, f);
    }

    /// Closes a step and opens the `next`, in one loop.
    #[inline(never)]
    fn leap(&mut self, chunk: usize, stage: &Stage, next: Substep) -> bool {
        let is_sound = self.pull(chunk, stage);
        let is_direct = !self.forces.act_on(chunk) && self.lattice.has_few_terms(chunk);
        for axis in 0..self.axes {
            if !is_direct {
                self.sum(chunk, axis, stage);
            }
            self.move_bodies(
                chunk,
                axis,
                is_direct.then_some(stage.ring),
                stage.field(axis),
                [stage.share, next.share],
            );
        }
        is_sound
    }

    /// The same, with the springs in that loop too. None if the log keeps it from taking several `steps` in one go.
    #[inline(always)]
    fn leap_chain(
        &mut self,
        number: usize,
        how: AsChain,
        stage: &Stage,
        next: Substep,
        steps: Option<u64>,
    ) -> Option<bool> {
        let repeats = steps.map_or(Some(Repeats::once()), |steps| self.log.for_repeats(steps))?;
        let (chunk, h, shares) = (&self.chunks[number], self.scheme.clock.step(), [stage.share, next.share]);
        let (Motion { u, v, predicted, .. }, rows) = (&mut self.motion, self.coefficients[0].rows(number));
        let (u, beyond) = u[0].split_at_mut(chunk.cells.end);
        let mut bodies =
            chunk.bodies(rows, [u, &mut v[0], &mut predicted[0]], &self.noise[0], stage.field(0), shares, h);
        let at =
            ChainEvaluation { level: self.level, beyond, commits: stage.commits, ring: stage.ring, repeats };
        Some(!self.lattice.pull_chain(number, how, at, &mut bodies))
    }

    /// `leap`, under a stencil.
    #[inline(never)]
    fn leap_stencil(&mut self, number: usize, stage: &Stage, next: Substep) -> bool {
        let (is_sound, shares) = (self.pull(number, stage), [stage.share, next.share]);
        let Some(stencil) = self.stencil.as_ref().filter(|_| !self.forces.act_on(number)) else {
            self.sum(number, 0, stage);
            self.copy_u_and_swap(number);
            self.move_bodies(number, 0, None, stage.field(0), shares);
            return is_sound;
        };
        let (chunk, Motion { u, v, other_u, .. }) = (&self.chunks[number], &mut self.motion);
        let (rows, h) = (self.coefficients[0].rows(number), self.scheme.clock.step());
        let mut bodies =
            chunk.bodies(rows, [other_u, &mut v[0], &mut []], &self.noise[0], stage.field(0), shares, h);
        let on_site = self.lattice.only_term(number, stage.ring);
        stencil.run(self.level, [number, chunk.cells.start], &u[0], on_site, Use::Move(&mut bodies));
        self.motion.swap_u();
        is_sound
    }

    #[inline(never)]
    fn close(&mut self, chunk: usize, stage: &Stage) -> bool {
        let is_sound = self.pull(chunk, stage);
        for axis in 0..self.axes {
            self.sum(chunk, axis, stage);
            let (cells, field) = (self.chunks[chunk].cells.clone(), stage.field(axis));
            let rows = self.coefficients[axis.min(self.coefficients.len() - 1)].rows(chunk);
            let (f, v) = (&mut self.motion.f[axis], &mut self.motion.v[axis][cells.clone()]);
            dispatch!(self.level, simd => bodies::close(simd, rows, &mut f[cells], v, field, stage.share));
            if !stage.changes.is_empty() {
                self.forces.add(chunk, axis, &stage.changes, f);
            }
        }
        self.note(chunk, stage);
        is_sound
    }

    #[inline(never)]
    fn open(&mut self, chunk: usize, substep: Substep) {
        let first = self.chunks[chunk].cells.start;
        for axis in 0..self.axes {
            if let Some(baths) = &mut self.chunks[chunk].baths[axis] {
                baths.before_drift(&self.motion.v[axis][first..], &self.motion.f[axis][first..]);
            }
            self.move_bodies(chunk, axis, None, None, [0.0, substep.share]);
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
        number: usize,
        axis: usize,
        ring: Option<usize>,
        field: Option<&Unit>,
        shares: [f64; 2],
    ) {
        let (chunk, Motion { u, v, f, predicted, .. }) = (&self.chunks[number], &mut self.motion);
        let mut terms = [Term::default(); MOST_TERMS];
        let terms = match ring {
            Some(ring) => self.lattice.terms(number, [ring, axis], &mut terms),
            None => &[Term { values: &f[axis][chunk.cells.clone()], sign: 1.0 }],
        };
        let (rows, h) =
            (self.coefficients[axis.min(self.coefficients.len() - 1)].rows(number), self.scheme.clock.step());
        let motion = [&mut u[axis][..], &mut v[axis], &mut predicted[axis]];
        bodies::leap(self.level, terms, &mut chunk.bodies(rows, motion, &self.noise[axis], field, shares, h));
    }

    /// After a chunk has opened a `substep` of the step after `count`. Returns false if there may be a fault.
    #[inline(always)]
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
