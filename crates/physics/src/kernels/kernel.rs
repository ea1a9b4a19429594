//! What a kernel is asked, and what it must do.

use std::ops::Range;

use fearless_simd::Level;

use crate::block::Reading;
use crate::observe::Observer;
use crate::{Block, Fault, Gauge, Method, Network, Spans, State, Tallies};

/// What decides whether a kernel serves a block, and at what cost.
pub(crate) struct Job<'a> {
    pub(crate) network: &'a Network,
    pub(crate) method: Method,
    pub(crate) tallies: Tallies,
    /// The bodies that are read at every step, or nearly.
    pub(crate) observed: Spans,
    /// The steps between two looks at the whole block.
    pub(crate) uninterrupted: u64,
    /// None for the scalar reference.
    pub(crate) level: Option<Level>,
}

impl<'a> Job<'a> {
    pub(crate) fn new(
        network: &'a Network,
        method: Method,
        tallies: Tallies,
        reading: Reading,
        level: Option<Level>,
    ) -> Self {
        let often = reading.columns.iter().filter(|_| reading.is_often());
        let observed = often.flat_map(|column| column.bodies(network)).collect();
        let uninterrupted = if reading.stops_at_rows() { reading.interval } else { u64::MAX };
        Job { network, method, tallies, observed, uninterrupted, level }
    }
}

/// What it is about a model that keeps it from a kernel, in words for its user.
pub(crate) type Refusal = &'static str;

/// What keeps a network from every kernel that takes many steps at once.
pub(crate) fn allows_many_steps(network: &Network) -> Result<(), Refusal> {
    if !network
        .springs
        .shapes
        .find(|shape| shape.is_obstacle() || matches!(shape.gauge, Gauge::Angle(_)))
        .is_empty()
    {
        Err("it has angles or obstacles")
    } else if !network.intricate_springs().is_empty() {
        Err("it has a spring with across, direction, shear, states or square brackets")
    } else if network.modal_damping.is_some() {
        Err("modal damping joins every body to every other")
    } else {
        Ok(())
    }
}

type Start = Box<dyn FnOnce(&Block) -> Box<dyn Kernel>>;

pub(crate) struct Offer {
    pub(crate) name: &'static str,
    /// Roughly the nanoseconds that a step takes. No result depends on it.
    pub(crate) cost: f64,
    /// Roughly the bytes that it takes beside the state, if they are more than a `Stepper` takes.
    pub(crate) extra_bytes: usize,
    /// Why another kernel would be cheaper.
    pub(crate) drawback: Refusal,
    pub(crate) start: Start,
}

pub(crate) trait Kernel: Send {
    /// Takes `state` through `steps`, or up to a fault, and shows `observer` each step that it wants.
    fn advance(
        &mut self,
        block: &Block,
        state: &mut State,
        steps: Range<u64>,
        observer: &mut Observer,
    ) -> Result<(), Fault>;

    /// The names of the code paths that it takes.
    fn paths(&self) -> Vec<&'static str>;
}
