//! What a kernel is asked, and what it must do.

use std::ops::Range;

use fearless_simd::Level;

use crate::observe::Observer;
use crate::{Block, Fault, Method, Network, Spans, State, Tallies};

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

type Start = Box<dyn FnOnce(&Block) -> Box<dyn Kernel>>;

pub(crate) struct Offer {
    /// Roughly the nanoseconds that a step takes. No result depends on it.
    pub(crate) cost: f64,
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
