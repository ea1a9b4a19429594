//! Which loop over springs a `Stepper` gets.

use fearless_simd::Level;

use super::bands::{BandLoop, Plan};
use super::batches::Batches;
use super::partly::{Partly, angles_and_contacts};
use super::scalar::Scalar;
use crate::forces::SpringLoop;
use crate::{Network, Selection, Spans};

/// Up to this many springs, setting up vector loops costs more than it saves.
const FEW_SPRINGS: usize = 4;
/// In nanoseconds: one axis of a spring in a batch, and a batch however small.
const IN_ROWS: f64 = 0.5;
const GATHERED: f64 = 1.9;
const BATCH: f64 = 30.0;
/// In nanoseconds: a spring from the first intricate one on.
const ONE_BY_ONE: f64 = 20.0;
/// In nanoseconds: an angle, and a body that is clear of an obstacle.
const ANGLE: f64 = 8.0;
const CONTACT: f64 = 2.0;

enum Way {
    Scalar,
    Batches,
    Bands(Plan),
    /// The bodies, with the springs before the first intricate one; and the name of the whole.
    Partly(Box<Network>, &'static str),
}

pub(super) struct SpringLoops {
    way: Way,
    /// Roughly the nanoseconds of one evaluation.
    pub(super) cost: f64,
}

impl SpringLoops {
    pub(super) fn cheapest(network: &Network) -> SpringLoops {
        let springs = network.spring_count();
        if let Some(first) = network.intricate_springs().iter().next() {
            let [angles, contacts] = angles_and_contacts(network);
            let one_by_one = springs - first - angles - contacts;
            let cost = ONE_BY_ONE * one_by_one as f64 + ANGLE * angles as f64 + CONTACT * contacts as f64;
            if springs - one_by_one <= FEW_SPRINGS {
                return SpringLoops { way: Way::Scalar, cost };
            }
            let head = network.select(&Selection { springs: Spans::all(first), ..Selection::whole(network) });
            return SpringLoops {
                cost: cost + SpringLoops::cheapest(&head).cost,
                way: Way::Partly(
                    Box::new(head),
                    if one_by_one == 0 { "batches" } else { "vector loops, then scalar" },
                ),
            };
        }
        let each = if 16 * network.springs.ends.runs().len() < springs { IN_ROWS } else { GATHERED };
        let cost = BATCH + each * (springs * network.dimensions) as f64;
        if springs <= FEW_SPRINGS {
            return SpringLoops { way: Way::Scalar, cost };
        }
        match BandLoop::plan(network) {
            Some((plan, in_bands)) if in_bands < cost => {
                SpringLoops { way: Way::Bands(plan), cost: in_bands }
            }
            _ => SpringLoops { way: Way::Batches, cost },
        }
    }

    pub(super) fn name(&self) -> &'static str {
        match self.way {
            Way::Scalar => "scalar",
            Way::Batches => "batches",
            Way::Bands(_) => BandLoop::NAME,
            Way::Partly(_, name) => name,
        }
    }

    /// Only the `owned` springs are watched. Without a vector level, it is the scalar reference.
    pub(super) fn start(network: &Network, owned: &Spans, level: Option<Level>) -> Box<dyn SpringLoop> {
        match level.map(|level| (SpringLoops::cheapest(network).way, level)) {
            Some((Way::Batches, level)) => Box::new(Batches::new(network, level)),
            Some((Way::Bands(plan), level)) => Box::new(BandLoop::new(plan, network, owned, level)),
            Some((Way::Partly(head, _), level)) => {
                let in_vectors = SpringLoops::start(&head, owned, Some(level));
                Box::new(Partly::new(network, *head, in_vectors, level))
            }
            _ => Box::new(Scalar::new(network)),
        }
    }
}
