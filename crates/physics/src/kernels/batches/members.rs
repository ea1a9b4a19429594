//! Which springs a batch holds, and how it reads from and adds to their bodies.

use std::array::from_fn;

use crate::pool::CHUNK;
use crate::state::Axes;
use crate::{GROUND, Network};

/// A shorter run is cheaper to gather than to give a loop of its own.
const SHORTEST_RUN: u32 = 16;

pub(super) enum Members {
    /// Consecutive springs, with consecutive bodies at both ends.
    Straight {
        first: usize,
        len: usize,
        from: usize,
        to: usize,
    },
    Scattered {
        springs: Vec<usize>,
        ends: Vec<[u32; 2]>,
    },
}

impl Members {
    /// The model's springs in their order, in batches.
    pub(super) fn cut(network: &Network) -> Vec<Members> {
        let (mut batches, mut loose) = (Vec::new(), Vec::new());
        for run in network.springs.ends.runs() {
            let springs = run.springs().enumerate().map(|(n, spring)| (spring, run.nth(n)));
            if run.len < SHORTEST_RUN || run.from == GROUND || run.to == GROUND {
                loose.extend(springs);
                continue;
            }
            batches.extend(Members::scattered(&std::mem::take(&mut loose)));
            batches.extend(springs.step_by(CHUNK).map(|(first, [from, to])| Members::Straight {
                first,
                len: CHUNK.min(run.springs().end - first),
                from: from as usize,
                to: to as usize,
            }));
        }
        batches.extend(Members::scattered(&loose));
        batches
    }

    pub(super) fn scattered(springs: &[(usize, [u32; 2])]) -> Vec<Members> {
        let batch = |chunk: &[(usize, [u32; 2])]| {
            let (springs, ends) = chunk.iter().copied().unzip();
            Members::Scattered { springs, ends }
        };
        springs.chunks(CHUNK).map(batch).collect()
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        match self {
            Members::Straight { len, .. } => *len,
            Members::Scattered { springs, .. } => springs.len(),
        }
    }

    pub(super) fn springs(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.len()).map(move |n| match self {
            Members::Straight { first, .. } => first + n,
            Members::Scattered { springs, .. } => springs[n],
        })
    }

    #[inline(always)]
    pub(super) fn differences(&self, values: &[f64], out: &mut [f64]) {
        match self {
            Members::Straight { from, to, .. } => {
                let ends = values[*from..][..out.len()].iter().zip(&values[*to..][..out.len()]);
                out.iter_mut().zip(ends).for_each(|(out, (from, to))| *out = to - from);
            }
            Members::Scattered { ends, .. } => {
                out.iter_mut().zip(ends).for_each(|(out, &ends)| *out = difference(values, ends))
            }
        }
    }

    #[inline(always)]
    pub(super) fn scatter(
        &self,
        forces: &mut [f64],
        pulls: impl ExactSizeIterator<Item = f64> + DoubleEndedIterator + Clone,
    ) {
        let (from, to) = match *self {
            Members::Straight { from, to, .. } => (from..from + pulls.len(), to..to + pulls.len()),
            Members::Scattered { ref ends, .. } => {
                return ends.iter().zip(pulls).for_each(|(&ends, pull)| add_pull(forces, ends, pull));
            }
        };
        if let Ok([at_from, at_to]) = forces.get_disjoint_mut([from.clone(), to.clone()]) {
            return at_from
                .iter_mut()
                .zip(at_to)
                .zip(pulls)
                .for_each(|((from, to), pull)| (*from, *to) = (*from + pull, *to - pull));
        }
        if to.start == from.start + 1 {
            return scatter_along_row(&mut forces[from.start..to.end], pulls);
        }
        // A body at both ends of the batch meets the earlier spring at the end with the higher number.
        for (bodies, sign) in
            if to.start > from.start { [(to, -1.0), (from, 1.0)] } else { [(from, 1.0), (to, -1.0)] }
        {
            forces[bodies].iter_mut().zip(pulls.clone()).for_each(|(force, pull)| *force += sign * pull);
        }
    }

    /// For each axis, two slices whose differences are those of `values`. Gathered ones are put in `spare`.
    #[inline(always)]
    pub(super) fn sides<'a, const DIMENSIONS: usize>(
        &self,
        values: &'a Axes,
        spare: &'a mut [[f64; CHUNK]; 3],
    ) -> [[&'a [f64]; 2]; DIMENSIONS] {
        match *self {
            Members::Straight { from, to, len, .. } => {
                from_fn(|axis| [&values[axis][from..][..len], &values[axis][to..][..len]])
            }
            Members::Scattered { ref ends, .. } => {
                // All axes together and one spring at a time, which beats the vector units' own gathers.
                let values: [&[f64]; DIMENSIONS] = from_fn(|axis| &values[axis][..values[0].len()]);
                for (n, &[from, to]) in (0..CHUNK).zip(ends) {
                    for axis in 0..DIMENSIONS {
                        spare[axis][n] = values[axis][to as usize] - values[axis][from as usize];
                    }
                }
                from_fn(|axis| [&[0.0; CHUNK][..], &spare[axis][..]])
            }
        }
    }

    /// Whether the two ends are rows of bodies that do not overlap.
    #[inline(always)]
    pub(super) fn has_separate_ends(&self) -> bool {
        matches!(*self, Members::Straight { from, to, len, .. } if from.abs_diff(to) >= len)
    }

    /// For each axis, the forces at the two ends, if those are separate.
    #[inline(always)]
    pub(super) fn separate_ends<'a, const DIMENSIONS: usize>(
        &self,
        forces: &'a mut Axes,
    ) -> Option<[[&'a mut [f64]; 2]; DIMENSIONS]> {
        let Members::Straight { from, to, len, .. } = *self else { return None };
        let mut axes = forces.iter_mut().map(|f| f.get_disjoint_mut([from..from + len, to..to + len]).ok());
        self.has_separate_ends().then(|| from_fn(|_| axes.next().flatten().unwrap_or_default()))
    }

    /// Adds each spring's span, times its factor, to its `from`, and takes it from its `to`.
    #[inline(always)]
    pub(super) fn scatter_spans<const DIMENSIONS: usize>(
        &self,
        forces: &mut Axes,
        factors: &[f64],
        spans: &[[f64; CHUNK]; 3],
    ) {
        let Members::Scattered { ends, .. } = self else {
            for (forces, spans) in forces.iter_mut().zip(spans).take(DIMENSIONS) {
                self.scatter(forces, factors.iter().zip(spans).map(|(factor, span)| factor * span));
            }
            return;
        };
        let forces = forces.each_mut().map(|forces| &mut forces[..]);
        for ((n, &[from, to]), factor) in (0..CHUNK).zip(ends).zip(factors) {
            for axis in 0..DIMENSIONS {
                let pull = factor * spans[axis][n];
                forces[axis][from as usize] += pull;
                forces[axis][to as usize] -= pull;
            }
        }
    }
}

/// The ground's index is out of range, and the ground never moves.
#[inline(always)]
fn difference(values: &[f64], [from, to]: [u32; 2]) -> f64 {
    let at = |end: u32| values.get(end as usize).copied().unwrap_or(0.0);
    at(to) - at(from)
}

#[inline(always)]
fn add_pull(forces: &mut [f64], [from, to]: [u32; 2], pull: f64) {
    if let Some(force) = forces.get_mut(from as usize) {
        *force += pull;
    }
    if let Some(force) = forces.get_mut(to as usize) {
        *force -= pull;
    }
}

/// For springs that each join a body to the next, in one pass.
#[inline(always)]
fn scatter_along_row(
    forces: &mut [f64],
    pulls: impl ExactSizeIterator<Item = f64> + DoubleEndedIterator + Clone,
) {
    let ([first, inner @ .., last], mut ends) = (forces, pulls.clone()) else { return };
    *first += ends.next().unwrap_or(0.0);
    *last -= pulls.clone().next_back().unwrap_or(0.0);
    for (force, (before, after)) in inner.iter_mut().zip(pulls.zip(ends)) {
        *force = (*force - before) + after;
    }
}
