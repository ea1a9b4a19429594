//! A block in motion: the rounds that a worker computes.

use fearless_simd::Level;

use crate::chain::{Chains, widened};
use crate::observe::Probes;
use crate::spring::{add_pull, difference};
use crate::stepper::{Stepper, hold};
use crate::{
    Block, Clock, ExactSum, Fault, Field, GROUND, Motion, Network, RowSteps, Selection, Spans, Start, State,
};

/// With rows closer than this, stopping every tile for each costs more than keeping their bodies out of the tiles.
const DENSE_ROWS: u64 = 256;

/// The part of the block that the general stepper advances, beside the tiles.
struct Patch {
    /// It reaches past what it is responsible for by the depth of a sweep.
    window: Selection,
    core: Selection,
    core_in_window: Selection,
    stepper: Stepper,
    /// The block's columns, where they must be read at more steps than a sweep ends on.
    probes: Option<Probes>,
}

enum Engine {
    General(Box<Stepper>),
    Tiled(Chains, Box<Patch>),
}

/// What some steps have given. After a fault, the rows stop short.
#[derive(Default)]
pub struct Readings {
    /// Row after row of the block's columns.
    pub values: Vec<f64>,
    /// Row after row of its shares of the totals.
    pub shares: Vec<ExactSum>,
    pub fault: Option<Fault>,
}

pub struct Simulation {
    block: Block,
    level: Option<Level>,
    engine: Engine,
    probes: Probes,
    halo: Selection,
    state: State,
    step: u64,
    is_fresh: bool,
}

impl Simulation {
    pub fn new(block: Block) -> Self {
        Simulation::with_level(block, Some(Level::new()))
    }

    /// Without a level it is the scalar reference.
    pub(crate) fn with_level(mut block: Block, level: Option<Level>) -> Self {
        let (whole, is_fresh) = (Selection::whole(&block.network), matches!(block.start, Start::Fresh(_)));
        let (step, state) = match std::mem::replace(&mut block.start, Start::Fresh(Motion::default())) {
            Start::Fresh(motion) => (0, initial_state(&block, motion, &whole, level)),
            Start::Resumed { step, state } => (step, *state),
        };
        let (engine, probes) =
            (Engine::new(&block, level), Probes::new(&block.network, block.columns.iter().copied()));
        Simulation {
            halo: whole.combine(Spans::without, &block.owned),
            block,
            level,
            engine,
            probes,
            state,
            step,
            is_fresh,
        }
    }

    /// Takes the packed state of all that the block does not own.
    pub fn set_halo(&mut self, halo: &[f64]) {
        self.state.unpack(&self.halo, halo);
    }

    /// Changes the step. `stiffest` holds the springs' limits under the new one.
    pub fn retime(&mut self, clock: Clock, stiffest: Field) {
        let Block { network, scheme, .. } = &mut self.block;
        network.retime_loads(&mut self.state.f, scheme.method, [&scheme.clock, &clock], self.step);
        scheme.clock = clock;
        network.springs.stiffest = stiffest;
        self.engine = Engine::new(&self.block, self.level);
    }

    /// With no steps, it gives the row of the present step, if that has one.
    pub fn advance(&mut self, steps: u64, rows: RowSteps) -> Readings {
        let mut reply = Readings::default();
        let end = self.step + steps;
        if steps == 0 {
            reply.fault = Fault::not_finite(&self.state, &self.block.owned.bodies, self.step);
            // Only the very first look at a state counts towards the statistics.
            let seen = self.block.watch.take_if(|_| !self.is_fresh);
            self.observe(&rows, &mut reply);
            self.block.watch = self.block.watch.take().or(seen);
            self.is_fresh = false;
        }
        while self.step < end && reply.fault.is_none() {
            self.advance_towards(end, &rows, &mut reply);
        }
        reply
    }

    /// The packed state of what other blocks keep copies of.
    pub fn border(&self) -> Vec<f64> {
        self.state.pack(&self.block.border)
    }

    /// The packed state of what the block owns.
    pub fn owned(&self) -> Vec<f64> {
        self.state.pack(&self.block.owned)
    }

    pub fn statistics(&self) -> Vec<crate::Statistics> {
        self.block.watch.iter().flat_map(|watch| watch.statistics.clone()).collect()
    }

    fn observe(&mut self, rows: &RowSteps, reply: &mut Readings) {
        let Block { network, scheme, watch, .. } = &mut self.block;
        read(self.probes.read(network, scheme, &self.state, self.step), watch, self.step, rows, reply);
        self.add_shares(rows, reply);
    }

    fn add_shares(&self, rows: &RowSteps, reply: &mut Readings) {
        let Block { network, owned, totals, .. } = &self.block;
        if !totals.is_empty() && rows.from(self.step) == self.step {
            reply.shares.extend(totals.shares(network, &self.state, owned));
        }
    }

    /// One step, or one sweep of the tiles.
    fn advance_towards(&mut self, end: u64, rows: &RowSteps, reply: &mut Readings) {
        let (chains, patch) = match &mut self.engine {
            Engine::Tiled(chains, patch) => (chains, patch),
            Engine::General(stepper) => {
                reply.fault = stepper.step(&mut self.state, self.step).err();
                self.step += 1;
                return self.observe(rows, reply);
            }
        };
        let Block { network, scheme, owned, watch, totals, columns, .. } = &mut self.block;
        let reads_block = !totals.is_empty() || (patch.probes.is_none() && !columns.is_empty());
        let end = end.min(self.step + chains.depth as u64).min(if reads_block {
            rows.from(self.step + 1)
        } else {
            end
        });

        let mut local = self.state.select(&patch.window);
        let mut patch_fault = None;
        for count in (self.step..end).take_while(|_| !patch.window.bodies.is_empty()) {
            if let Err(fault) = patch.stepper.step(&mut local, count) {
                patch_fault = Some(fault.outside(&patch.window));
                break;
            }
            if let Some(probes) = &patch.probes {
                read(
                    probes.read(patch.stepper.network(), scheme, &local, count + 1),
                    watch,
                    count + 1,
                    rows,
                    reply,
                );
            }
        }
        let tile_fault = chains.sweep(network, scheme, owned, &mut self.state, self.step, end - self.step);
        self.state.unpack(&patch.core, &local.pack(&patch.core_in_window));
        (self.step, reply.fault) = (end, patch_fault.into_iter().chain(tile_fault).min());
        if patch.probes.is_some() { self.add_shares(rows, reply) } else { self.observe(rows, reply) }
    }
}

/// Gives the columns' `values` at `step` to the statistics and the rows that want them.
#[inline]
fn read(
    values: impl Iterator<Item = f64>,
    watch: &mut Option<crate::Watch>,
    step: u64,
    rows: &RowSteps,
    reply: &mut Readings,
) {
    let is_row = rows.from(step) == step;
    match watch.as_mut().filter(|watch| step >= watch.first_step) {
        Some(watch) => {
            for (statistics, value) in watch.statistics.iter_mut().zip(values) {
                statistics.add(step, value);
                if is_row {
                    reply.values.push(value);
                }
            }
        }
        None if is_row => reply.values.extend(values),
        None => {}
    }
}

fn initial_state(
    Block { network, scheme, .. }: &Block,
    motion: Motion,
    whole: &Selection,
    level: Option<Level>,
) -> State {
    let mut state = State::zeros(network, scheme.tallies, whole);
    for (axis, (u, v)) in motion.u.into_iter().zip(motion.v).enumerate() {
        (state.u[axis], state.v[axis]) = (u.into_vec(), v.into_vec());
    }
    hold(network, scheme, 0.0, &mut state.u, &mut state.v);
    let (springs, [kind, k, gap, _]) = (&network.springs, &network.springs.laws.0);
    // The longest chains are linear, and the general way would take a good part of their start.
    if level.is_some()
        && network.dimensions == 1
        && [kind, gap, &springs.dashpot].into_iter().all(Field::is_zero)
    {
        for (spring, ends) in springs.ends.iter().enumerate() {
            add_pull(&mut state.f[0], ends, k.get(spring) * difference(&state.u[0], ends));
        }
    } else {
        network.add_spring_forces(&mut state.trial(0.0));
    }
    network.add_loads(&mut state.f, 0.0, scheme.stored_interval(0));
    state
}

impl Engine {
    fn new(block: &Block, level: Option<Level>) -> Engine {
        let Block { network, scheme, .. } = block;
        let reads_often =
            !block.columns.is_empty() && (block.watch.is_some() || block.usual_interval < DENSE_ROWS);
        let read_bodies = block
            .columns
            .iter()
            .filter(|_| reads_often)
            .filter_map(|column| column.bodies(network))
            .flatten();
        let observed: Spans = read_bodies.filter(|&body| body != GROUND).map(|body| body as usize).collect();
        let stops_at_rows = !block.totals.is_empty() || !(reads_often || block.columns.is_empty());
        let longest = if stops_at_rows { block.usual_interval } else { u64::MAX };
        match level.and_then(|level| Chains::find(network, scheme, &observed, longest, level)) {
            Some(chains) => {
                let patch = Patch::new(block, &chains, reads_often, level);
                Engine::Tiled(chains, Box::new(patch))
            }
            None => Engine::General(Box::new(Stepper::new(
                network.clone(),
                &block.ids,
                block.owned.clone(),
                *scheme,
                level,
            ))),
        }
    }
}

impl Patch {
    fn new(block: &Block, chains: &Chains, reads_often: bool, level: Option<Level>) -> Patch {
        let whole: &Network = &block.network;
        let window = whole.closed_selection(widened(&chains.rest, chains.depth, whole.body_count()));
        let core = whole.owned_selection(chains.rest.clone());
        let judged = window.combine(Spans::ranks_of, &core.combine(Spans::intersection, &block.owned));
        let network = whole.select(&window);
        let probes = reads_often
            .then(|| Probes::new(&network, block.columns.iter().filter_map(|column| column.inside(&window))));
        let stepper = Stepper::new(network, &block.ids.at_ranks(&window.bodies), judged, block.scheme, level);
        Patch { core_in_window: window.combine(Spans::ranks_of, &core), window, core, stepper, probes }
    }
}

/// Nanoseconds for one step of the whole network on one core.
pub fn step_cost(network: &Network, method: crate::Method) -> f64 {
    let (bodies, springs) = (network.body_count() as f64, network.spring_count() as f64);
    let in_long_runs = network.springs.ends.runs().len() as f64 * 16.0 < springs;
    if network.dimensions == 1 && method == crate::Method::Verlet && in_long_runs && springs < 1.1 * bodies {
        return 0.12 * bodies;
    }
    (bodies + springs)
        * (network.dimensions * method.evaluations()) as f64
        * if in_long_runs { 0.4 } else { 1.2 }
}
