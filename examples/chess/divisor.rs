//! A range search that stops every worker at the first hit: the smallest divisor of a number.

use std::ops::{ControlFlow, RangeInclusive};

use bs_server::{Cluster, Error};
use bs_worker::Task;
use serde::{Deserialize, Serialize};

const CANDIDATES_IN_A_TASK: usize = 1 << 21;

#[derive(Serialize, Deserialize)]
pub(crate) struct Trial {
    number: u128,
    candidates: RangeInclusive<u128>,
}

impl Task for Trial {
    const NAME: &str = "trial";
    type Output = Option<u128>;

    fn run(mut self) -> Option<u128> {
        self.candidates.find(|&candidate| self.number.is_multiple_of(candidate))
    }
}

/// `None` for a prime.
pub(crate) fn smallest(cluster: &Cluster, workers: usize, number: u128) -> Result<Option<u128>, Error> {
    let last = number.isqrt();
    let trials = (2..=last).step_by(CANDIDATES_IN_A_TASK).map(|first| Trial {
        number,
        candidates: first..=last.min(first + CANDIDATES_IN_A_TASK as u128 - 1),
    });
    let mut divisor = None;
    cluster.map(workers, trials, |hit| {
        divisor = hit;
        Ok(if hit.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    })?;
    Ok(divisor)
}
