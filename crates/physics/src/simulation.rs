//! A block in motion: the rounds that a worker computes.

use std::collections::BTreeSet;
use std::ops::Range;

use fearless_simd::Level;

use crate::input::Controls;
use crate::integrators::newmark;
use crate::kernels::{self, Case, Job, Kernel};
use crate::loads::Interval;
use crate::observe::{Observer, Probes};
use crate::reference::Trial;
use crate::{
    Block, Cause, Clock, Expected, Fault, Field, Flaw, Motion, Readings, RowSteps, Selection, Setting, Spans,
    Start, State, Statistics, Watch,
};

pub struct Simulation {
    block: Block,
    level: Option<Level>,
    /// A case of an ensemble may never need one.
    kernel: Option<Box<dyn Kernel>>,
    controls: Controls,
    probes: Probes,
    watch: Option<Watch>,
    halo: Selection,
    state: State,
    step: u64,
    is_fresh: bool,
    /// Why it has no state to start from.
    false_start: Option<Cause>,
}

/// A moment to which a simulation can go back.
pub struct Bookmark {
    watch: Option<Watch>,
    state: State,
    step: u64,
    is_fresh: bool,
}

impl Simulation {
    pub fn new(block: Block) -> Self {
        let mut simulation = Simulation::with_level(block, Some(Level::new()));
        simulation.kernel = Some(start_kernel(&simulation.block, simulation.level));
        simulation
    }

    /// Without a level it is the scalar reference.
    pub(crate) fn with_level(mut block: Block, level: Option<Level>) -> Self {
        let controls = Controls::connect(&mut block.network);
        let (whole, is_fresh) = (Selection::whole(&block.network), matches!(block.start, Start::Fresh(_)));
        let (step, (state, false_start)) =
            match std::mem::replace(&mut block.start, Start::Fresh(Motion::default())) {
                Start::Fresh(motion) => (0, initial_state(&block, motion, &whole)),
                Start::Resumed { step, state } => (step, (*state, None)),
            };
        Simulation {
            kernel: None,
            controls,
            probes: Probes(block.columns.clone()),
            watch: block.watch.clone(),
            halo: whole.combine(Spans::without, &block.owned),
            block,
            level,
            state,
            step,
            is_fresh,
            false_start,
        }
    }

    /// The names of the code paths that compute this block. A lost fast path changes no bit, but shows here.
    pub fn paths(&self) -> BTreeSet<&'static str> {
        self.kernel.iter().flat_map(|kernel| kernel.paths()).collect()
    }

    pub(crate) fn block(&self) -> &Block {
        &self.block
    }

    /// Takes the packed state of all that the block does not own.
    pub fn set_halo(&mut self, halo: &[f64]) {
        self.state.unpack(&self.halo, halo);
    }

    /// Changes the step. `stiffest` holds the springs' limits under the new one.
    pub fn retime(&mut self, clock: Clock, stiffest: Field) {
        let Block { network, scheme, .. } = &mut self.block;
        network.retime_loads(&mut self.state.f, scheme, &clock, self.step);
        scheme.clock = clock;
        network.springs.stiffest = stiffest;
        self.kernel = None;
    }

    /// Gives inputs, by their index, the settings with which the next step begins.
    pub fn set_inputs(&mut self, changes: &[(usize, Setting)]) {
        let Simulation { block: Block { network, scheme, .. }, controls, state, step, .. } = self;
        let mut jump = scheme
            .method
            .properties()
            .is_implicit
            .then(|| newmark::Jump::before(network, scheme, state, *step));
        let old = controls.loads(network, scheme, *step);
        controls.set(changes);
        controls.add_jump(network, [old, controls.loads(network, scheme, *step)], &mut state.f);
        jump.iter_mut().for_each(|jump| jump.take(network, scheme, state));
    }

    pub fn bookmark(&self) -> Bookmark {
        Bookmark {
            watch: self.watch.clone(),
            state: self.state.clone(),
            step: self.step,
            is_fresh: self.is_fresh,
        }
    }

    pub fn go_back(&mut self, bookmark: Bookmark) {
        Bookmark { watch: self.watch, state: self.state, step: self.step, is_fresh: self.is_fresh } =
            bookmark;
        // A kernel counts on time going forward.
        self.kernel = None;
    }

    /// With no steps, it gives the row of the present step, if that has one.
    pub fn advance(&mut self, steps: u64, rows: RowSteps) -> Readings {
        // Only the very first look at a state counts towards the statistics.
        let is_new = std::mem::take(&mut self.is_fresh) || steps > 0;
        let watch = self.watch.as_mut().filter(|_| is_new);
        let mut observer = Observer::new(&self.probes, watch, rows, self.level);
        let fault = if let Some(cause) = self.false_start {
            Some(Fault { step: 0, cause })
        } else if steps == 0 {
            observer.observe(&self.block, &self.state, self.step);
            Fault::not_finite(&self.state, &self.block.owned.bodies, self.step)
        } else {
            let steps = self.step..self.step + steps;
            let kernel = self.kernel.get_or_insert_with(|| start_kernel(&self.block, self.level));
            advance_guarded(&mut **kernel, &self.block, &mut self.state, steps, &mut observer).err()
        };
        self.step += steps;
        Readings { fault, ..observer.readings }
    }

    /// Has `sweep` take all the cases to the step `end`, unless it returns false.
    /// No look at the energy may be due before `end`.
    pub(crate) fn advance_together(
        cases: &mut [(&mut Simulation, &mut Readings)],
        end: u64,
        rows: RowSteps,
        sweep: impl FnOnce(&mut [Case]) -> bool,
    ) -> bool {
        let mut parts = Vec::from_iter(cases.iter_mut().map(|(case, _)| {
            (&case.block, &mut case.state, Observer::new(&case.probes, case.watch.as_mut(), rows, case.level))
        }));
        if !sweep(&mut Vec::from_iter(parts.iter_mut().map(|(block, state, observer)| Case {
            block,
            state,
            observer,
        }))) {
            return false;
        }
        let found = parts.into_iter().map(|(block, state, observer)| Readings {
            fault: too_hot(block, state, end),
            ..observer.readings
        });
        for (found, (case, readings)) in Vec::from_iter(found).into_iter().zip(cases) {
            (case.step, case.is_fresh) = (end, false);
            readings.append(found);
        }
        true
    }

    /// The packed state of what other blocks keep copies of.
    pub fn border(&self) -> Vec<f64> {
        self.state.pack(&self.block.border)
    }

    /// The packed state of what the block owns.
    pub fn owned(&self) -> Vec<f64> {
        self.state.pack(&self.block.owned)
    }

    /// The displacements and then the velocities, axis by axis, of the owned bodies that have these `ranks`.
    pub fn motion_of(&self, ranks: &Spans) -> Vec<f64> {
        let (bodies, axes) = (self.block.owned.bodies.at_ranks(ranks), self.block.network.dimensions);
        let motion = self.state.u[..axes].iter().chain(&self.state.v[..axes]);
        motion.flat_map(|values| bodies.gather(values)).collect()
    }

    pub fn statistics(&self) -> Vec<Statistics> {
        self.watch.iter().flat_map(|watch| watch.statistics.clone()).collect()
    }
}

/// Stops the kernel for each look at the energy.
fn advance_guarded(
    kernel: &mut dyn Kernel,
    block: &Block,
    state: &mut State,
    mut steps: Range<u64>,
    observer: &mut Observer,
) -> Result<(), Fault> {
    let Expected { energy, energy_interval, .. } = block.network.expected;
    while let Some(step) = (steps.start + 1)
        .checked_next_multiple_of(energy_interval)
        .filter(|&step| energy > 0.0 && step <= steps.end)
    {
        kernel.advance(block, state, steps.start..step, observer)?;
        too_hot(block, state, step).map_or(Ok(()), Err)?;
        steps.start = step;
    }
    kernel.advance(block, state, steps, observer)
}

/// Looks at the energy, if that is due at `step`.
fn too_hot(Block { network, owned, .. }: &Block, state: &State, step: u64) -> Option<Fault> {
    let is_due = network.expected.energy > 0.0 && step.is_multiple_of(network.expected.energy_interval);
    let spring = is_due.then(|| network.first_too_hot(&owned.springs, state)).flatten()?;
    Some(Fault { step, cause: Cause::Spring { flaw: Flaw::GainsEnergy, spring } })
}

fn initial_state(
    Block { network, scheme, .. }: &Block,
    motion: Motion,
    whole: &Selection,
) -> (State, Option<Cause>) {
    let mut state = State::zeros(network, scheme.method, scheme.tallies, whole);
    for (axis, (u, v)) in motion.u.into_iter().zip(motion.v).enumerate() {
        state.u[axis] = u.into_vec();
        state.v[axis] = v.into_vec();
    }
    network.hold(scheme, 0.0, &mut state.u, &mut state.v);
    if scheme.method.properties().is_implicit {
        let false_start = newmark::open(network, scheme, &mut state).err();
        return (state, false_start);
    }
    network.add_all_forces(&mut Trial::last(&mut state, 0.0), Interval::stored_at(scheme, 0));
    (state, None)
}

fn start_kernel(block: &Block, level: Option<Level>) -> Box<dyn Kernel> {
    let mut job = Job::new(&block.network, block.scheme.method, block.scheme.tallies, block.reading(), level);
    // A round has no more steps than the halo has bodies.
    if let halo @ 1.. = block.network.body_count() - block.owned.bodies.len() {
        job.uninterrupted = job.uninterrupted.min(halo as u64);
    }
    (kernels::cheapest(&job).start)(block)
}
