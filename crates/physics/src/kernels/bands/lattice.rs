//! All the bands of a network, and what each chunk of bodies reads from them.

use fearless_simd::Level;

use super::band::{Band, ChainEvaluation, Evaluation, Member, Pass};
use super::bodies::{self, Bodies, MOST_TERMS, Term};
use super::cells::Layout;
use super::chain;
use super::geometry::Measures;
use super::plan::Plan;
use super::table::Rows;
use crate::aligned::Aligned;
use crate::arrays::Arrays;
use crate::program::Registers;

/// Where a chunk's bodies find one of their terms.
struct Source {
    band: usize,
    first_pull: usize,
    sign: f64,
}

/// A chunk that one loop can take: that loop, and the places among its passes of the chain and any on-site springs.
#[derive(Clone, Copy)]
pub(super) struct AsChain {
    run: chain::Loop,
    chain: usize,
    on_site: Option<usize>,
}

#[derive(Default)]
struct Chunk {
    passes: Vec<(usize, Pass)>,
    sources: Vec<Source>,
}

pub(super) struct Lattice {
    pub(super) layout: Layout,
    pub(super) bands: Vec<Band>,
    chunks: Vec<Chunk>,
    measures: Measures,
    registers: Registers,
}

impl Lattice {
    /// For `members` that are alike. So many `rings` of steps can be under way at once.
    pub(super) fn new(plan: Plan, layout: Layout, members: &[Member], rings: usize) -> Lattice {
        let mut bands =
            Vec::from_iter(plan.bands.into_iter().map(|plan| Band::new(plan, layout, members, rings)));
        let mut chunks: Vec<Chunk> = Vec::with_capacity(layout.chunks());
        for n in 0..layout.chunks() {
            let prepare = |(number, band): (usize, &mut Band)| {
                let before = chunks.last().and_then(|before| before.pass_of(number));
                Some((number, band.prepare(n, before, layout, members)?))
            };
            let passes = bands.iter_mut().enumerate().filter_map(prepare).collect();
            chunks.push(Chunk { passes, sources: Vec::new() });
            let source = |&(band, end): &(usize, usize)| {
                let shift = bands[band].shifts[end]?;
                let pass = chunks[n.checked_sub(shift / layout.chunk)?].pass_of(band)?;
                let first_pull =
                    pass.slot.start + layout.cells_of(n).start % layout.chunk - shift % layout.chunk;
                Some(Source { band, first_pull, sign: [1.0, -1.0][end] })
            };
            chunks[n].sources = plan.terms.iter().filter_map(source).collect();
        }
        let row = || Aligned::zeros(if members[0].network.dimensions > 1 { layout.chunk } else { 0 });
        let stretches = if bands.iter().any(Band::can_break) { Aligned::zeros(layout.chunk) } else { row() };
        let measures = Measures { lengths: row(), stretches, rates: row(), tensions: row() };
        Lattice { layout, bands, chunks, measures, registers: Registers::NONE }
    }

    /// The cells that an array of displacements or velocities needs, with the ghosts past its last body.
    pub(super) fn cells(&self) -> usize {
        self.layout.end() + 2 * super::cells::WIDTH
    }

    pub(super) fn reads_rate(&self) -> bool {
        self.bands.iter().any(|band| band.reads_rate)
    }

    /// Finds the pulls at the places of one chunk, after those of every chunk before. Returns whether any is in doubt.
    #[inline]
    pub(super) fn pull(&mut self, chunk: usize, at: &Evaluation) -> bool {
        let mut in_doubt = false;
        for (band, pass) in &self.chunks[chunk].passes {
            in_doubt |= self.bands[*band].run(pass, at, &mut self.measures, &mut self.registers);
        }
        in_doubt
    }

    /// None unless `chain` has a loop for the chunk: a chain without dashpots, and perhaps on-site springs after it.
    pub(super) fn as_chain(&self, chunk: usize, level: Level, effort: u8) -> Option<AsChain> {
        let (Chunk { passes, sources }, cells) = (&self.chunks[chunk], self.layout.cells_of(chunk));
        let pass = |source: &Source| {
            let (place, band) =
                (passes.iter().position(|(band, _)| *band == source.band)?, &self.bands[source.band]);
            let own = &passes[place].1.cells;
            (!band.reads_rate && !band.can_break() && own.start <= cells.start && own.end == cells.end)
                .then_some((place, band.plan.kind))
        };
        let ((chain, kind), on_site) = match &sources[..] {
            [one, other] if one.band == other.band => (pass(one)?, None),
            [one, other, last] if one.band == other.band => (pass(one)?, Some(pass(last)?)),
            _ => return None,
        };
        let is_all = passes.len() == 1 + usize::from(on_site.is_some()) && self.measures.lengths.is_empty();
        if !is_all
            || kind.shifts != [Some(0), Some(1)]
            || on_site.is_some_and(|(_, kind)| kind.shifts != [None, Some(0)])
        {
            return None;
        }
        let run = chain::choose(
            level,
            kind.form,
            on_site.map(|(_, kind)| kind.form),
            effort,
            self.layout.lanes > 1,
        )?;
        Some(AsChain { run, chain, on_site: on_site.map(|(place, _)| place) })
    }

    /// `pull`, in one loop with the chunk's `bodies`.
    #[inline]
    pub(super) fn pull_chain(
        &mut self,
        chunk: usize,
        how: AsChain,
        at: ChainEvaluation,
        bodies: &mut Bodies,
    ) -> bool {
        let passes = &self.chunks[chunk].passes;
        let (chain, pass) = &passes[how.chain];
        let Some((site, site_pass)) = how.on_site.map(|place| &passes[place]) else {
            return self.bands[*chain].run_chain(pass, how.run, Rows::BLANK, at, bodies);
        };
        let [chain, site] = self.bands.get_disjoint_mut([*chain, *site]).expect("two bands");
        chain.run_chain(pass, how.run, site.rows(site_pass), at, bodies)
    }

    /// Whether one loop can add up the terms of a chunk's bodies.
    #[inline]
    pub(super) fn has_few_terms(&self, chunk: usize) -> bool {
        (1..=MOST_TERMS).contains(&self.chunks[chunk].sources.len())
    }

    /// Those few, put in `terms`.
    #[inline]
    pub(super) fn terms<'a, 'b>(
        &'a self,
        chunk: usize,
        ring_and_axis: [usize; 2],
        terms: &'b mut [Term<'a>],
    ) -> &'b [Term<'a>] {
        self.read(&self.chunks[chunk].sources, ring_and_axis, terms)
    }

    /// The term of a 1D chunk that has one at most.
    #[inline]
    pub(super) fn only_term(&self, chunk: usize, ring: usize) -> Option<Term<'_>> {
        self.terms(chunk, [ring, 0], &mut [Term::default()]).first().copied()
    }

    #[inline(always)]
    fn read<'a, 'b>(
        &'a self,
        sources: &[Source],
        [ring, axis]: [usize; 2],
        terms: &'b mut [Term<'a>],
    ) -> &'b [Term<'a>] {
        for (term, &Source { band, first_pull, sign }) in terms.iter_mut().zip(sources) {
            let Band { pulls, ring_len, .. } = &self.bands[band];
            *term = Term { values: &pulls[axis][ring * ring_len + first_pull..], sign };
        }
        &terms[..sources.len()]
    }

    /// Makes `f` the force of the springs on each body of a chunk.
    pub(super) fn sum(&self, level: Level, chunk: usize, [ring, axis]: [usize; 2], f: &mut [f64]) {
        let (sources, mut terms) = (&self.chunks[chunk].sources, [Term::default(); MOST_TERMS]);
        if sources.is_empty() {
            f.fill(0.0);
        }
        for (n, sources) in sources.chunks(MOST_TERMS).enumerate() {
            bodies::sum(level, self.read(sources, [ring, axis], &mut terms), f, n > 0);
        }
    }

    /// Gives `visit` each number of one case's history, as the state has it and as its band has it.
    #[inline]
    pub(super) fn pair_history(
        &mut self,
        case: usize,
        history: &mut Arrays,
        visit: impl Fn(&mut f64, &mut f64),
    ) {
        for Band { plan, history: arrays, history_names, first_cell, .. } in &mut self.bands {
            for (name, ours) in history_names.iter().zip(arrays) {
                let theirs = history.get_mut(name);
                for piece in &plan.pieces {
                    let ours = &mut ours[self.layout.start_of(piece.place) + case - *first_cell..];
                    self.layout.pair(&mut theirs[piece.spring..][..piece.len], ours, &visit);
                }
            }
        }
    }

    /// The first spring, the band and the first place of each piece that keeps a history, in the order of the springs.
    pub(super) fn pieces_with_history(&self) -> Vec<[usize; 3]> {
        let bands = self.bands.iter().enumerate().filter(|(_, band)| !band.history.is_empty());
        let mut pieces =
            Vec::from_iter(bands.flat_map(|(n, band)| {
                band.plan.pieces.iter().map(move |piece| [piece.spring, n, piece.place])
            }));
        pieces.sort_unstable();
        pieces
    }
}

impl Chunk {
    fn pass_of(&self, band: usize) -> Option<&Pass> {
        self.passes.iter().find(|(owner, _)| *owner == band).map(|(_, pass)| pass)
    }
}
