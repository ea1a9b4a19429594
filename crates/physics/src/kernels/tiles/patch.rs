//! The part of a chain that the tiles leave out, which takes one step at a time beside them.

use std::ops::Range;

use fearless_simd::Level;

use crate::kernels::stepper::Stepper;
use crate::observe::{Observer, Probes};
use crate::{Block, Fault, Scheme, Selection, Spans, State};

pub(super) struct Patch {
    /// What it is responsible for.
    core: Selection,
    /// The core, with the bodies around it that go stale during a sweep.
    window: Selection,
    core_in_window: Selection,
    stepper: Stepper,
    /// The block's columns, where they must be read at more steps than a sweep ends on.
    probes: Option<Probes>,
}

impl Patch {
    pub(super) fn new(
        block: &Block,
        bodies: &Spans,
        depth: usize,
        reads_columns: bool,
        level: Level,
    ) -> Patch {
        let network = &block.network;
        let core = network.owned_selection(bodies.clone());
        let window = network.closed_selection(bodies.widened(depth, network.body_count()));
        let judged = window.combine(Spans::ranks_of, &core.combine(Spans::intersection, &block.owned));
        let columns = block.columns.iter().filter_map(|column| column.inside(&window));
        let ids = block.ids.at_ranks(&window.bodies);
        Patch {
            probes: reads_columns.then(|| Probes(columns.collect())),
            stepper: Stepper::new(network.select(&window), &ids, judged, block.scheme, Some(level)),
            core_in_window: window.combine(Spans::ranks_of, &core),
            core,
            window,
        }
    }

    pub(super) fn reads_columns(&self) -> bool {
        self.probes.is_some()
    }

    pub(super) fn paths(&self) -> Vec<&'static str> {
        if self.core.bodies.is_empty() { Vec::new() } else { self.stepper.spring_paths() }
    }

    /// The state of its window after `steps`.
    pub(super) fn advance(
        &mut self,
        scheme: &Scheme,
        block: &State,
        steps: Range<u64>,
        observer: &mut Observer,
    ) -> Result<State, Fault> {
        let mut state = block.select(&self.window);
        for count in steps.take_while(|_| !self.core.bodies.is_empty()) {
            self.stepper.step(&mut state, count).map_err(|fault| fault.outside(&self.window))?;
            if let Some(probes) = &self.probes {
                observer.read_columns(probes, self.stepper.network(), scheme, &state, count + 1);
            }
        }
        Ok(state)
    }

    pub(super) fn put_back(&self, advanced: &State, block: &mut State) {
        block.unpack(&self.core, &advanced.pack(&self.core_in_window));
    }
}
