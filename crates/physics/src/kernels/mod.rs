//! The ways to advance a block. All give the same bits, so the cheapest that serves a block gets it.

mod batches;
mod kernel;
mod scalar;
mod stepper;
mod stepwise;
mod tiles;

use fearless_simd::Level;
use kernel::Offer;
pub(crate) use kernel::{Job, Kernel};

use crate::{Method, Network, Spans, Tallies};

const KERNELS: [fn(&Job) -> Option<Offer>; 2] = [stepwise::offer, tiles::offer];

pub(crate) fn cheapest(job: &Job) -> Offer {
    let offers = KERNELS.iter().filter_map(|offer| offer(job));
    offers.min_by(|a, b| a.cost.total_cmp(&b.cost)).expect("the stepwise kernel serves every block")
}

/// Roughly the nanoseconds that one step of the whole network takes on one core.
pub fn step_cost(network: &Network, method: Method) -> f64 {
    let (tallies, level) = (Tallies::default(), Some(Level::new()));
    cheapest(&Job { network, method, tallies, observed: Spans::default(), uninterrupted: u64::MAX, level })
        .cost
}
