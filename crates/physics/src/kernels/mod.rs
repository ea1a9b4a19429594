//! The ways to advance a block. All give the same bits, so the cheapest that serves a block gets it.

mod angles;
mod bands;
mod batches;
mod contacts;
mod kernel;
mod partly;
mod scalar;
mod spring_loops;
mod stepper;
mod stepwise;
mod tiles;

use std::fmt;

pub(crate) use bands::{Case, Sweeper, WARY, WIDTH};
use fearless_simd::Level;
pub(crate) use kernel::{Job, Kernel};
use kernel::{Offer, Refusal};

use crate::block::Reading;
use crate::integrators::newmark;
use crate::law::Law;
use crate::laws::{Form, with_law};
use crate::work::Work;
use crate::{Column, Method, Network, Scheme, Tallies};

type Offering = fn(&Job) -> Result<Offer, Refusal>;

/// From the one that serves every block to the fastest.
const KERNELS: [Offering; 3] = [stepwise::offer, bands::offer, tiles::offer];

/// The cheapest offer, and what speaks against the kernel that is next in `KERNELS`.
fn choose(job: &Job) -> (Offer, Option<Refusal>) {
    let offers = KERNELS.map(|offer| offer(job));
    let costs =
        offers.iter().enumerate().filter_map(|(place, offer)| Some((place, offer.as_ref().ok()?.cost)));
    let place = costs.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(place, _)| place);
    let mut rest = offers.into_iter().skip(place);
    let chosen = rest.next().and_then(Result::ok).expect("the stepwise kernel serves every block");
    (chosen, rest.next().map(|next| next.map_or_else(|refusal| refusal, |offer| offer.drawback)))
}

pub(crate) fn cheapest(job: &Job) -> Offer {
    choose(job).0
}

/// The kernel of a whole network that nobody reads.
fn unread(network: &Network, scheme: &Scheme) -> Offer {
    cheapest(&Job::new(network, scheme.method, scheme.tallies, Reading::NONE, Some(Level::new())))
}

/// Roughly what its kernel takes beyond the least that any does.
pub fn extra_kernel_bytes(network: &Network, scheme: &Scheme) -> u64 {
    const FEW_BODIES: usize = 1000;
    let modal = network.modal_damping.as_ref().map_or(0, |damping| damping.entries.len() as u64);
    if network.body_count() <= FEW_BODIES {
        (if scheme.method.properties().is_implicit { 100 } else { 32 }) * modal
    } else if scheme.method.properties().is_implicit {
        newmark::bytes_needed(network) + 32 * modal
    } else {
        unread(network, scheme).extra_bytes as u64 + 32 * modal
    }
}

/// Roughly the nanoseconds that one step of the whole network takes on one core.
pub fn step_cost(network: &Network, scheme @ &Scheme { method, tallies, .. }: &Scheme) -> f64 {
    // What a costly law, a bath's axis and a running sum add under any kernel.
    const LAW: f64 = 0.5;
    const ONE_BY_ONE: f64 = 20.0;
    const BATH: f64 = 7.0;
    const SUM: f64 = 5.0;
    let of_law = |(form, springs): (Form, usize)| {
        with_law!(form, L => springs as f64 * match form {
            _ if L::IS_CHEAP => 0.0,
            Form::Expression => 4.0 * LAW,
            _ => if L::VECTORISES { LAW } else { ONE_BY_ONE },
        })
    };
    let laws = network.springs.laws.counts().map(of_law).sum::<f64>()
        * method.properties().reach.rings().max(1) as f64;
    let work = Work::new(network, tallies, false);
    let sums = work.shaken.len() + work.with_friction.len() + work.lossy.len();
    unread(network, scheme).cost
        + laws
        + BATH * (network.baths().len() * network.dimensions) as f64
        + SUM * sums as f64
}

/// The kernel that a whole model gets, and what keeps it from a faster one.
pub struct Choice {
    kernel: &'static str,
    hindrance: Option<Refusal>,
}

impl Choice {
    /// For a row of `columns` in each `interval` of steps.
    pub fn new(network: &Network, method: Method, columns: &[Column], interval: u64) -> Choice {
        let (local, totals): (Vec<_>, Vec<_>) = columns.iter().partition(|column| column.is_local());
        let reading =
            Reading { columns: &local, has_totals: !totals.is_empty(), is_watched: false, interval };
        let (offer, hindrance) =
            choose(&Job::new(network, method, Tallies::for_columns(columns), reading, Some(Level::new())));
        Choice { kernel: offer.name, hindrance }
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.hindrance {
            Some(hindrance) => write!(out, "{}; not a faster one, because {hindrance}", self.kernel),
            None => write!(out, "{}, the fastest", self.kernel),
        }
    }
}
