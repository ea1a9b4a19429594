//! The kernel for regular networks of any law, in which springs and bodies lie side by side in vector lanes.
//!
//! `plan` sorts the springs into bands. Each band has one loop for its tensions, and one more loop adds those up and
//! moves the bodies. The same loops serve the cases of a sweep, which then fill the lanes.

mod band;
mod baths;
mod bodies;
mod breaks;
mod cells;
mod chain;
mod chunks;
mod coefficients;
mod derived;
mod expressions;
mod geometry;
mod lattice;
mod loads;
mod log;
mod motion;
mod plan;
mod spring_loop;
mod spring_row;
mod stencil;
mod sweep;
mod table;
mod tensions;

use std::ops::Range;

use fearless_simd::Level;

use self::cells::LONG_CHUNK;
pub(crate) use self::cells::WIDTH;
pub(super) use self::plan::Plan;
pub(super) use self::spring_loop::BandLoop;
pub(crate) use self::sweep::{Case, Sweeper};
use super::kernel::{Job, Kernel, Offer, Refusal, allows_many_steps};
use super::stepper::Stepper;
use crate::integrators::substeps;
use crate::observe::Observer;
use crate::state::FLUSH_INTERVAL;
use crate::{Block, Fault, Field, Method, Network, Program, State, Tallies};

/// In nanoseconds: a loop however short; a cell of a band in 1D, and on each axis otherwise; one axis of a body; and
/// its copy into the cells and back.
const LOOP: f64 = 10.0;
const SPRING: f64 = 0.13;
const SPRING_IN_SPACE: f64 = 0.45;
const BODY: f64 = 0.15;
const COPY: f64 = 1.2;

/// After a false alarm, so many stretches of steps go to the `Stepper` at once.
pub(crate) const WARY: u32 = 8;

const IRREGULAR: Refusal = "its springs do not lie along a few diagonals, as those of chains and grids do";

struct Banded {
    sweeper: Sweeper,
    level: Level,
    stepper: Option<Stepper>,
    wary: u32,
}

fn serves(network: &Network, method: Method, tallies: Tallies) -> Result<(), Refusal> {
    if substeps(method).is_none() {
        Err("its method is neither verlet nor yoshida4")
    } else if tallies.input || tallies.dissipated {
        Err("energy.input and energy.dissipated are summed at every step")
    } else if network.springs.laws.tables.programs.iter().any(|program| program.uses(Program::RATE)) {
        Err("a tension that reads rate is watched at every step")
    } else if network.ground.len() > 1 {
        Err("the ground has a signal for each axis")
    } else {
        allows_many_steps(network)
    }
}

/// The nanoseconds that the bands take for one evaluation of the forces.
fn cost(plan: &Plan, axes: usize) -> f64 {
    let each = if axes == 1 { SPRING } else { SPRING_IN_SPACE * axes as f64 };
    let of_band = |places: usize, pieces: usize, springs: usize| {
        let cells = places.min(springs + pieces * LONG_CHUNK / 4).next_multiple_of(WIDTH);
        cells as f64 * each + cells.div_ceil(LONG_CHUNK) as f64 * LOOP
    };
    let springs = |band: &plan::BandPlan| band.pieces.iter().map(|piece| piece.len).sum();
    plan.bands.iter().map(|band| of_band(band.places.len(), band.pieces.len(), springs(band))).sum()
}

/// The cells, the noise, and the tables of whatever varies, which hold whole rows and grow by doubling.
fn extra_bytes(network @ Network { bodies, springs, dimensions: axes, .. }: &Network) -> usize {
    let varies = |fields: &[&Field]| fields.iter().any(|field| matches!(field, Field::Each(_)));
    let of_body = 40 * axes + 64 * usize::from(varies(&[&bodies.mass, &bodies.friction]));
    let of_spring = 48 * usize::from(springs.laws.vary() || varies(&[&springs.dashpot, &springs.stiffest]));
    let of_spring =
        of_spring + usize::from(springs.keep_breaks()) * if varies(&[&springs.breaks_at]) { 32 } else { 16 };
    of_body * network.body_count() + of_spring * network.spring_count() + 48 * axes * network.baths().len()
}

pub(super) fn offer(
    &Job { network, method, tallies, level, uninterrupted, .. }: &Job,
) -> Result<Offer, Refusal> {
    let level = level.ok_or("it is the scalar reference")?;
    serves(network, method, tallies)?;
    let plan = Plan::new(network).ok_or(IRREGULAR)?;
    let values = (network.body_count() * network.dimensions) as f64;
    let evaluation = cost(&plan, network.dimensions) + LOOP + BODY * values;
    let copies = (25.0 * LOOP + COPY * values) / uninterrupted.min(FLUSH_INTERVAL) as f64;
    let start = move |block: &Block| -> Box<dyn Kernel> {
        Box::new(Banded { sweeper: Sweeper::new(plan, &[block], level), level, stepper: None, wary: 0 })
    };
    let cost = evaluation * method.properties().reach.rings() as f64 + copies;
    let drawback = if uninterrupted < 4 { "the energies are read at nearly every step" } else { IRREGULAR };
    Ok(Offer { name: "bands", cost, extra_bytes: extra_bytes(network), drawback, start: Box::new(start) })
}

impl BandLoop {
    /// With the nanoseconds of one evaluation. None if the bands do not serve the network.
    pub(super) fn plan(network: &Network) -> Option<(Plan, f64)> {
        let plan = (network.dimensions == 1).then(|| Plan::new(network)).flatten()?;
        let cost = cost(&plan, 1) + 2.0 * BODY * network.body_count() as f64;
        Some((plan, cost))
    }
}

impl Sweeper {
    /// For up to `WIDTH` blocks that are alike. None if the bands do not serve them.
    pub(crate) fn for_cases(blocks: &[&Block], level: Level) -> Option<Sweeper> {
        let is_served =
            |Block { network, scheme, .. }: &&Block| serves(network, scheme.method, scheme.tallies).is_ok();
        let plan = blocks.iter().all(is_served).then(|| Plan::new(&blocks[0].network)).flatten()?;
        Some(Sweeper::new(plan, blocks, level))
    }
}

impl Kernel for Banded {
    fn advance(
        &mut self,
        block: &Block,
        state: &mut State,
        mut steps: Range<u64>,
        observer: &mut Observer,
    ) -> Result<(), Fault> {
        let mut has_swept = false;
        while !steps.is_empty() {
            let these = self.sweeper.reach(block, observer.rows, &steps);
            steps.start = these.end;
            has_swept = self.wary == 0
                && self.sweeper.sweep(&mut [Case { block, state, observer }], these.clone(), has_swept);
            if has_swept {
                continue;
            }
            self.wary = self.wary.checked_sub(1).unwrap_or(WARY);
            let stepper = self.stepper.get_or_insert_with(|| Stepper::of_block(block, Some(self.level)));
            stepper.advance(block, state, these, observer)?;
        }
        Ok(())
    }

    fn paths(&self) -> Vec<&'static str> {
        self.sweeper.paths().into_iter().chain(self.stepper.iter().flat_map(Stepper::spring_paths)).collect()
    }
}
