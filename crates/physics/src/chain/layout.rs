//! Finds the plain chains in a network, and the odd bodies that interrupt them.

use std::ops::Range;

use crate::formula::{Kind, formula_of};
use crate::stepper::Work;
use crate::{GROUND, Network, Run, Spans, Tallies};

/// A shorter chain does not fill the vector lanes.
const SHORTEST: u32 = 64;

/// Consecutive bodies, each joined to the next by consecutive springs.
#[derive(Clone)]
pub(super) struct Strand {
    pub(super) bodies: Range<usize>,
    first_spring: usize,
    /// The springs from the ground to the first body, and from the last body to the ground.
    pub(super) walls: [Option<usize>; 2],
    pub(super) kind: Kind,
}

impl Strand {
    #[inline(always)]
    pub(super) fn spring_after(&self, body: usize) -> usize {
        self.first_spring + body - self.bodies.start
    }

    /// Whether `window` reaches the strand's start (side 0) or end (side 1).
    #[inline(always)]
    pub(super) fn ends_at(&self, side: usize, window: &Range<usize>) -> bool {
        [window.start == self.bodies.start, window.end == self.bodies.end][side]
    }
}

fn kind_of(network: &Network, spring: usize) -> Option<Kind> {
    formula_of(network.springs.laws.get(spring), network.springs.dashpot.get(spring)).map(|(kind, _)| kind)
}

/// In the order of their bodies, which they do not share.
pub(super) fn strands(network: &Network) -> Vec<Strand> {
    let runs = network.springs.ends.runs();
    let chains = runs
        .iter()
        .filter(|run| run.len >= SHORTEST && run.to != GROUND && run.from.checked_add(1) == Some(run.to));
    let mut strands: Vec<Strand> = chains
        .filter_map(|run| {
            let kind = commonest_kind(network, run)?;
            let bodies = run.from as usize..(run.to + run.len) as usize;
            Some(Strand { bodies, first_spring: run.first as usize, walls: [None; 2], kind })
        })
        .collect();
    strands.sort_by_key(|strand| strand.bodies.start);
    strands.dedup_by(|next, kept| next.bodies.start < kept.bodies.end);
    for run in runs.iter().filter(|run| run.len == 1 && (run.from == GROUND || run.to == GROUND)) {
        let (side, body) = (usize::from(run.to == GROUND), run.from.min(run.to) as usize);
        let place = strands.partition_point(|strand| strand.bodies.end <= body);
        if let Some(strand) = strands.get_mut(place)
            && strand.ends_at(side, &(body..body + 1))
            && kind_of(network, run.first as usize) == Some(strand.kind)
        {
            strand.walls[side].get_or_insert(run.first as usize);
        }
    }
    strands
}

fn commonest_kind(network: &Network, run: &Run) -> Option<Kind> {
    let samples: Vec<_> =
        run.springs().step_by(run.len as usize / 8).map(|spring| kind_of(network, spring)).collect();
    samples.iter().copied().max_by_key(|kind| samples.iter().filter(|&other| other == kind).count())?
}

/// The bodies that the tile kernel cannot advance.
pub(super) fn odd_bodies(network: &Network, strands: &[Strand], tallies: Tallies) -> Spans {
    let mut plain_springs = Vec::new();
    for strand in strands {
        let inner = strand.first_spring..strand.spring_after(strand.bodies.end - 1);
        let springs = &network.springs;
        // The kind of a linear spring does not depend on its k or its dashpot, which spares most chains the walk.
        let deciding = if strand.kind == Kind::Linear {
            vec![&springs.laws.0[0], &springs.laws.0[2]]
        } else {
            springs.laws.0.iter().chain([&springs.dashpot]).collect()
        };
        if deciding.iter().all(|field| field.common(inner.clone()).is_some()) {
            plain_springs.push(inner);
        } else {
            plain_springs.extend(
                Spans::from_iter(inner.filter(|&spring| kind_of(network, spring) == Some(strand.kind)))
                    .ranges(),
            );
        }
        plain_springs.extend(strand.walls.iter().flatten().map(|&wall| wall..wall + 1));
    }
    let work = Work::new(network, tallies);
    let odd_springs =
        Spans::all(network.spring_count()).without(&plain_springs.into_iter().collect()).union(&work.lossy);
    let odd_runs = odd_springs.ranges().flat_map(|range| network.springs.ends.runs_within(range));
    let at_odd_springs = odd_runs.flat_map(|run| {
        [run.from, run.to]
            .into_iter()
            .filter(|&end| end != GROUND)
            .map(move |end| end as usize..(end + run.len) as usize)
    });
    let outside = Spans::all(network.body_count())
        .without(&strands.iter().map(|strand| strand.bodies.clone()).collect());
    let baths = network.baths();
    let sets = [&outside, &baths, &work.driven, &work.rubbing]
        .into_iter()
        .chain(network.forces.iter().map(|force| &force.bodies));
    let held = network.held.iter().map(|held| held.body..held.body + 1);
    sets.flat_map(Spans::ranges).chain(at_odd_springs).chain(held).collect()
}
