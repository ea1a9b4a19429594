//! Finds the springs through which a stable step would still create energy, or give a wrong answer.
//!
//! Each test reads one spring and its bodies, and keeps nothing from step to step. So a run fails at the same step and
//! spring on any split, and after a resume.

use crate::elements::inverse;
use crate::reference::vectors;
use crate::{Flaw, Network, Program, Scheme, Sides, Spans, SpringLaw, State};

/// Chatter of up to this share of the model's speeds moves its peaks by a few percent.
const TOLERATED_CHATTER: f64 = 0.25;

#[derive(Default)]
pub(crate) struct Guard {
    owned: Spans,
    /// The springs whose tension reads `rate`.
    dampers: Spans,
    /// The springs whose tension may have a pole, each with its `[t, d, rate]` at the start of the step.
    singular: Vec<(usize, [f64; 3])>,
}

impl Guard {
    pub(crate) fn new(network: &Network, scheme: &Scheme, owned: &Spans) -> Guard {
        if scheme.method.properties().stable.is_none() {
            return Guard::default();
        }
        let laws = &network.springs.laws;
        let dampers =
            laws.find_by_program(|program| network.expected.speed > 0.0 && program.uses(Program::RATE));
        let singular = laws.find_by_program(Program::may_have_poles).intersection(owned);
        Guard {
            owned: owned.clone(),
            dampers: dampers.intersection(owned),
            singular: singular.iter().map(|spring| (spring, [0.0; 3])).collect(),
        }
    }

    pub(crate) fn open_step(&mut self, network: &Network, scheme: &Scheme, state: &State, count: u64) {
        for (spring, start) in &mut self.singular {
            *start = point(network, *spring, state, scheme.clock.time(count));
        }
    }

    /// After `step`. `squeezed` holds every spring that is under half its length, and perhaps others.
    pub(crate) fn close_step(
        &self,
        network: &Network,
        scheme: &Scheme,
        state: &State,
        step: u64,
        squeezed: &[usize],
    ) -> Option<(Flaw, usize)> {
        let passes_pole = |&&(spring, start): &&(usize, [f64; 3])| {
            let way = [start, point(network, spring, state, scheme.clock.time(step))];
            network.springs.laws.get(spring).program().is_some_and(|program| program.has_pole_between(way))
        };
        let chatters = |&spring: &usize| chatters(network, spring, scheme, state, step);
        // In its first steps, a spring may be leaving a start at which its ends coincide.
        let crosses = |&spring: &usize| {
            step > 2 && self.owned.contains(spring) && ends_have_crossed(network, spring, scheme, state)
        };
        (self.singular.iter().find(passes_pole).map(|&(spring, _)| (Flaw::PassedPole, spring)))
            .or_else(|| self.dampers.iter().find(chatters).map(|spring| (Flaw::Chatters, spring)))
            .or_else(|| {
                squeezed.iter().copied().filter(crosses).min().map(|spring| (Flaw::InsideOut, spring))
            })
    }
}

fn point(network: &Network, spring: usize, state: &State, t: f64) -> [f64; 3] {
    let strain = network.element(spring).strain(vectors(&state.u));
    [t, strain.stretch, strain.rate(vectors(&state.v))]
}

/// Whether the tension is too steep in `rate` for the step. The slope is the mean over the tolerated chatter, since
/// that of dry friction or of a power law has no bound at rest.
fn chatters(network: &Network, spring: usize, scheme: &Scheme, state: &State, step: u64) -> bool {
    let (element, h) = (network.element(spring), scheme.clock.step());
    let inverse_mass = |body| inverse(network.bodies.mass.get(body));
    let strain = element.strain(vectors(&state.u));
    let rate = strain.rate(vectors(&state.v));
    let width = TOLERATED_CHATTER * network.expected.speed.max(rate.abs());
    let acceleration = strain.rate(|body: usize, axis: usize| state.f[axis][body] * inverse_mass(body));
    if h * acceleration.abs() < 0.5 * width {
        return false;
    }
    let Some(program) = network.springs.laws.get(spring).program() else { return false };
    let tension = |rate| program.evaluate(&[scheme.clock.time(step), strain.stretch, rate]);
    let slope = |middle: f64| (tension(middle + width) - tension(middle - width)) / (2.0 * width);
    // Verlet gives a damper the velocity that it predicts, which swings by half a step's change about `rate`.
    let swing = 0.5 * h * acceleration;
    let steepest = slope(rate).max(slope(rate - swing)).max(slope(rate + swing));
    let limit = scheme.method.properties().stable.and_then(|region| region.damped).map_or(1.0, |it| it.decay);
    steepest * h * element.bodies().map(inverse_mass).sum::<f64>() > limit
}

fn ends_have_crossed(network: &Network, spring: usize, scheme: &Scheme, state: &State) -> bool {
    let (strain, length) =
        (network.element(spring).strain(vectors(&state.u)), network.springs.length.get(spring));
    // Half a step more, since the velocity has changed since. Ends that miss each other only swing the spring round.
    let way_back = |body: usize, axis: usize| -1.5 * scheme.clock.step() * state.v[axis][body];
    is_squeezed(strain.distance.unwrap_or(f64::INFINITY), length)
        && strain.least_distance(way_back) < 1e-9 * length
        && network.springs.laws.get(spring).sides() != Sides::Pulls
}

#[inline(always)]
pub(crate) fn is_squeezed(distance: f64, length: f64) -> bool {
    distance < 0.5 * length
}

impl Network {
    /// The springs whose impacts, corners or turns can heat a run that is stable.
    pub fn springs_that_can_heat(&self) -> Spans {
        let turns = self.dimensions > 1;
        let may_be_slack = |law: SpringLaw| law.sides() != Sides::Both || law.slack(0.0).is_some();
        self.springs.laws.find(|law| turns || may_be_slack(law) || law.program().is_some())
    }

    /// The first of them that holds, with its bodies, more energy than the whole run can.
    pub(crate) fn first_too_hot(&self, owned: &Spans, state: &State) -> Option<usize> {
        let kinetic = |body: usize| {
            let speeds = state.v[..self.dimensions].iter().map(|v| v[body]);
            0.5 * self.bodies.mass.get(body) * speeds.map(|speed| speed * speed).sum::<f64>()
        };
        let springs = self.springs_that_can_heat().intersection(owned);
        let mut first = None;
        self.stored_energies(springs.ranges(), state, |element, stored| {
            if first.is_none() && stored + element.bodies().map(kinetic).sum::<f64>() > self.expected.energy {
                first = Some(element.spring);
            }
        });
        first
    }
}
