//! A private numbering for a network whose own is shuffled, so that its springs work within the cache.
//!
//! Bodies are numbered breadth first. Springs follow them as closely as they can while each body
//! still meets its own in the model's order, which is all that the bits depend on.

use crate::reference::Trial;
use crate::state::Axes;
use crate::{GROUND, Network};

/// With fewer separate runs of springs than this, a network fits the cache in any order.
const FEW_RUNS: usize = 4096;

pub(super) struct Renumbered {
    /// The model's number of each body.
    bodies: Vec<u32>,
    u: Axes,
    v: Axes,
    f: Axes,
}

/// Each spring's number in the model, and its renumbered ends.
type Springs = Vec<(usize, [u32; 2])>;

impl Renumbered {
    /// None for a network that is small, or mostly in long runs.
    pub(super) fn new(network: &Network) -> Option<(Renumbered, Springs)> {
        let runs = network.springs.ends.runs().len();
        if runs < FEW_RUNS || network.spring_count() > 4 * runs {
            return None;
        }
        let ends: Vec<[u32; 2]> = network.springs.ends.iter().collect();
        let mut springs_at = vec![Vec::new(); network.body_count()];
        for (spring, ends) in ends.iter().enumerate() {
            for &body in ends.iter().filter(|&&end| end != GROUND) {
                springs_at[body as usize].push(spring);
            }
        }
        let (bodies, new_number) = breadth_first(&springs_at, &ends);
        let renumber = |end: u32| new_number.get(end as usize).copied().unwrap_or(GROUND);
        let springs = in_step_with(&bodies, &springs_at, &ends)
            .into_iter()
            .map(|spring| (spring, ends[spring].map(renumber)))
            .collect();
        Some((Renumbered { bodies, u: Axes::default(), v: Axes::default(), f: Axes::default() }, springs))
    }

    /// Lets `add_forces` work on a renumbered copy of `trial`, whose forces must still be zero.
    pub(super) fn around<T>(
        &mut self,
        trial: &mut Trial,
        with_velocity: bool,
        add_forces: impl FnOnce(&mut Trial) -> T,
    ) -> T {
        for axis in (0..3).filter(|&axis| !trial.u[axis].is_empty()) {
            let renumber = |copy: &mut Vec<f64>, values: &[f64]| {
                copy.clear();
                copy.extend(self.bodies.iter().map(|&body| values[body as usize]));
            };
            renumber(&mut self.u[axis], &trial.u[axis]);
            if with_velocity {
                renumber(&mut self.v[axis], &trial.v[axis]);
            }
            self.f[axis].clear();
            self.f[axis].resize(self.bodies.len(), 0.0);
        }
        let result = add_forces(&mut Trial {
            u: &self.u,
            v: &self.v,
            f: &mut self.f,
            history: trial.history,
            ..*trial
        });
        for (forces, copy) in trial.f.iter_mut().zip(&self.f) {
            self.bodies.iter().zip(copy).for_each(|(&body, &force)| forces[body as usize] = force);
        }
        result
    }
}

/// The bodies in their new order, and the new number of each.
fn breadth_first(springs_at: &[Vec<usize>], ends: &[[u32; 2]]) -> (Vec<u32>, Vec<u32>) {
    const UNSEEN: u32 = u32::MAX;
    let (mut bodies, mut numbers) = (Vec::new(), vec![UNSEEN; springs_at.len()]);
    let mut reach = |body: u32, bodies: &mut Vec<u32>| {
        if let Some(number @ &mut UNSEEN) = numbers.get_mut(body as usize) {
            *number = bodies.len() as u32;
            bodies.push(body);
        }
    };
    let mut next = 0;
    for seed in 0..springs_at.len() as u32 {
        reach(seed, &mut bodies);
        while let Some(&body) = bodies.get(next) {
            springs_at[body as usize]
                .iter()
                .flat_map(|&spring| ends[spring])
                .for_each(|end| reach(end, &mut bodies));
            next += 1;
        }
    }
    (bodies, numbers)
}

/// The springs of each body in turn, each after the earlier springs at both its ends.
fn in_step_with(bodies: &[u32], springs_at: &[Vec<usize>], ends: &[[u32; 2]]) -> Vec<usize> {
    let mut waiting: Vec<&[usize]> = springs_at.iter().map(Vec::as_slice).collect();
    let (mut ordered, mut wanted) = (Vec::with_capacity(ends.len()), Vec::<usize>::new());
    for &body in bodies {
        wanted.extend(waiting[body as usize].last());
        while let Some(&spring) = wanted.last() {
            let firsts =
                ends[spring].into_iter().filter_map(|end| waiting.get(end as usize)?.first().copied());
            match firsts.min().filter(|&first| first < spring) {
                Some(earlier) => wanted.push(earlier),
                None => {
                    ordered.extend(wanted.pop());
                    for end in ends[spring].into_iter().filter(|&end| end != GROUND) {
                        waiting[end as usize].split_off_first();
                    }
                }
            }
        }
    }
    ordered
}
