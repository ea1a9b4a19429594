//! Finds the plain chains in a network, and the odd bodies that interrupt them.

use std::ops::Range;

use crate::kernels::kernel::{Job, Refusal};
use crate::laws::Form;
use crate::work::Work;
use crate::{GROUND, Laws, Network, Run, Spans};

/// A shorter chain does not fill the vector lanes.
const SHORTEST: u32 = 64;

/// Consecutive bodies, each joined to the next by consecutive springs.
#[derive(Clone)]
pub(super) struct Strand {
    pub(super) bodies: Range<usize>,
    first_spring: usize,
    /// The springs from the ground to the first body, and from the last body to the ground.
    pub(super) walls: [Option<usize>; 2],
    /// The law that most of its springs have, and their group in `Laws`.
    pub(super) form: Form,
    group: u32,
}

impl Strand {
    /// The springs between the bodies of `window`.
    #[inline(always)]
    pub(super) fn springs_within(&self, window: &Range<usize>) -> Range<usize> {
        let after = |body| self.first_spring + body - self.bodies.start;
        after(window.start)..after(window.end - 1)
    }

    /// Whether `window` reaches the strand's start (side 0) or end (side 1).
    #[inline(always)]
    pub(super) fn ends_at(&self, side: usize, window: &Range<usize>) -> bool {
        [window.start == self.bodies.start, window.end == self.bodies.end][side]
    }

    /// None if the commonest law among a sample of the run's springs is not plain.
    fn along(run: &Run, laws: &Laws) -> Option<Strand> {
        let samples =
            Vec::from_iter(run.springs().step_by(run.len as usize / 8).map(|spring| laws.run_of(spring)));
        let commonest = samples
            .iter()
            .max_by_key(|one| samples.iter().filter(|other| other.group == one.group).count())?;
        let form = Some(laws.group(commonest).form).filter(|form| form.is_plain())?;
        let bodies = run.from as usize..(run.to + run.len) as usize;
        Some(Strand {
            bodies,
            first_spring: run.first as usize,
            walls: [None; 2],
            form,
            group: commonest.group,
        })
    }
}

/// In the order of their bodies, which they do not share.
pub(super) fn strands(network: &Network) -> Result<Vec<Strand>, Refusal> {
    let (runs, laws) = (network.springs.ends.runs(), &network.springs.laws);
    let chains = runs
        .iter()
        .filter(|run| run.len >= SHORTEST && run.to != GROUND && run.from.checked_add(1) == Some(run.to));
    chains.clone().next().ok_or("it has no chain of more than 64 bodies")?;
    let mut strands = Vec::from_iter(chains.filter_map(|run| Strand::along(run, laws)));
    strands.first().ok_or(
        "its law has a history, is an expression or a curve, or is a contact with an exponent other than 1.5",
    )?;
    strands.sort_by_key(|strand| strand.bodies.start);
    strands.dedup_by(|next, kept| next.bodies.start < kept.bodies.end);
    for run in runs.iter().filter(|run| run.len == 1 && (run.from == GROUND || run.to == GROUND)) {
        let (side, body) = (usize::from(run.to == GROUND), run.from.min(run.to) as usize);
        let place = strands.partition_point(|strand| strand.bodies.end <= body);
        if let Some(strand) = strands.get_mut(place)
            && strand.ends_at(side, &(body..body + 1))
            && laws.get(run.first as usize).form == strand.form
        {
            strand.walls[side].get_or_insert(run.first as usize);
        }
    }
    Ok(strands)
}

/// The bodies that a tile cannot advance, by their cause.
pub(super) fn odd_bodies(
    &Job { network, tallies, ref observed, .. }: &Job,
    strands: &[Strand],
) -> [(Spans, Refusal); 7] {
    let plain_springs = strands.iter().flat_map(|strand| {
        let inner = network.springs.laws.runs_within(strand.springs_within(&strand.bodies));
        let walls = strand.walls.into_iter().flatten().map(|wall| wall..wall + 1);
        inner.filter(|run| run.group == strand.group).map(|run| run.springs()).chain(walls)
    });
    let work = Work::new(network, tallies, false);
    let at = |springs: &Spans| -> Spans {
        springs
            .ranges()
            .flat_map(|range| network.springs.ends.runs_within(range))
            .flat_map(|run| run.bodies())
            .collect()
    };
    let odd_springs = Spans::all(network.spring_count()).without(&plain_springs.collect());
    let outside = Spans::all(network.body_count())
        .without(&strands.iter().map(|strand| strand.bodies.clone()).collect());
    let held = network.held.iter().map(|held| held.body..held.body + 1);
    [
        (outside, "some of its bodies are not in a long chain"),
        (at(&odd_springs), "it has other springs than those of a chain of one law"),
        (at(&network.springs.breakable()), "its springs can break"),
        (network.baths(), "it has baths"),
        (
            network.forces.iter().flat_map(|force| force.bodies.ranges()).chain(held).collect(),
            "it has forces, or fixed or moved bodies",
        ),
        (
            at(&work.lossy).union(&work.shaken).union(&work.with_friction),
            "energy.input or energy.dissipated is summed at every step",
        ),
        (
            observed.clone(),
            "its columns are read often: choose fewer, or rows that are 256 steps or more apart",
        ),
    ]
}
