//! Finds the springs through which a stable step would still create energy, or give a wrong answer.
//!
//! Each test reads one spring and its bodies, and keeps nothing from step to step. So a run fails at the same step and
//! spring on any split, and after a resume.

use crate::elements::inverse;
use crate::law::may_cross;
use crate::laws::with_law;
use crate::state::vectors;
use crate::{Element, Field, Flaw, Gauge, Method, Network, Program, Scheme, Sides, Spans, SpringLaw, State};

/// Chatter of up to this share of the model's speeds moves its peaks by a few percent.
const TOLERATED_CHATTER: f64 = 0.25;

/// A spring that is under this share of its length may be about to turn inside out.
pub(crate) const SQUEEZED: f64 = 0.5;

/// The springs whose tension may have a pole.
#[derive(Default)]
pub(crate) struct Poles {
    springs: Spans,
    /// For each of them, the stretches between which it has none.
    clear: Vec<[f64; 2]>,
}

impl Poles {
    pub(crate) fn new(network: &Network, owned: &Spans) -> Poles {
        let laws = &network.springs.laws;
        let springs = laws.find_by_program(Program::may_have_poles).intersection(owned);
        let clear = if springs.is_empty() { Vec::new() } else { laws.clear_of_poles() };
        let numbers =
            springs.ranges().flat_map(|range| laws.within(range)).filter_map(SpringLaw::program_number);
        Poles { clear: numbers.map(|number| clear[number]).collect(), springs }
    }

    /// Each with its `[t, d, rate]`, and whether that is clear of poles.
    fn points<'a>(
        &'a self,
        network: &'a Network,
        state: &'a State,
        t: f64,
    ) -> impl Iterator<Item = (usize, [f64; 3], bool)> + 'a {
        let mut clear = self.clear.iter();
        self.springs.ranges().flat_map(|range| network.elements_within(range)).map(move |element| {
            let strain = element.strain(vectors(&state.u));
            let is_clear =
                clear.next().is_some_and(|&[least, most]| (least..=most).contains(&strain.stretch))
                    || network.is_broken(element.spring, &state.history);
            (element.spring, [t, strain.stretch, strain.rate(vectors(&state.v))], is_clear)
        })
    }

    pub(crate) fn are_far(&self, network: &Network, state: &State) -> bool {
        self.points(network, state, 0.0).all(|(.., is_clear)| is_clear)
    }
}

#[derive(Default)]
pub(crate) struct Guard {
    owned: Spans,
    /// The springs whose tension reads `rate`.
    dampers: Spans,
    poles: Poles,
    /// `Poles::points` at the start of the step.
    starts: Vec<(usize, [f64; 3], bool)>,
}

impl Guard {
    pub(crate) fn new(network: &Network, scheme: &Scheme, owned: &Spans) -> Guard {
        if scheme.method == Method::Euler {
            return Guard::default();
        }
        let is_damper = |program: &Program| network.expected.speed > 0.0 && program.uses(Program::RATE);
        let dampers = network.springs.laws.find_by_program(is_damper).intersection(owned);
        Guard { owned: owned.clone(), dampers, poles: Poles::new(network, owned), starts: Vec::new() }
    }

    pub(crate) fn open_step(&mut self, network: &Network, scheme: &Scheme, state: &State, count: u64) {
        if !self.poles.springs.is_empty() {
            self.starts.clear();
            self.poles
                .points(network, state, scheme.clock.time(count))
                .for_each(|point| self.starts.push(point));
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
        // In its first steps, a spring may be leaving a start at which its ends coincide.
        let crosses = |&spring: &usize| {
            step > 2 && self.owned.contains(spring) && ends_have_crossed(network, spring, scheme, state)
        };
        (self.first_past_a_pole(network, scheme, state, step).map(|spring| (Flaw::PassedPole, spring)))
            .or_else(|| {
                self.first_to_chatter(network, scheme, state, step).map(|spring| (Flaw::Chatters, spring))
            })
            .or_else(|| {
                squeezed.iter().copied().filter(crosses).min().map(|spring| (Flaw::InsideOut, spring))
            })
    }

    fn first_past_a_pole(
        &self,
        network: &Network,
        scheme: &Scheme,
        state: &State,
        step: u64,
    ) -> Option<usize> {
        let mut starts = Some(self.starts.iter()).filter(|starts| starts.len() > 0)?;
        self.poles.points(network, state, scheme.clock.time(step)).find_map(|(spring, end, ends_clear)| {
            let &(_, start, _) =
                starts.next().filter(|&&(.., starts_clear)| !(starts_clear && ends_clear))?;
            let tension = network.springs.laws.get(spring).program()?;
            (!network.is_broken(spring, &state.history) && tension.has_pole_between([start, end]))
                .then_some(spring)
        })
    }

    fn first_to_chatter(
        &self,
        network: &Network,
        scheme: &Scheme,
        state: &State,
        step: u64,
    ) -> Option<usize> {
        // One quick look at all the bodies mostly spares many dampers theirs.
        if self.dampers.is_empty()
            || (16 * self.dampers.len() > network.body_count() && is_calm(network, scheme, state))
        {
            return None;
        }
        let mut dampers = self.dampers.ranges().flat_map(|range| network.elements_within(range));
        dampers.find(|element| chatters(network, element, scheme, state, step)).map(|element| element.spring)
    }
}

/// Whether every body gains so little speed in a step that `chatters` would stop at its first test.
fn is_calm(network: &Network, scheme: &Scheme, state: &State) -> bool {
    let most = TOLERATED_CHATTER * network.expected.speed / (7.0 * scheme.clock.step());
    let is_calm = |all: bool, (f, mass): (&f64, f64)| all & ((f.abs() < most * mass) | (mass == 0.0));
    state.f.iter().all(|f| match &network.bodies.mass {
        Field::Same { value, .. } => f.iter().map(|f| (f, *value)).fold(true, is_calm),
        Field::Each(masses) => f.iter().zip(masses.iter().copied()).fold(true, is_calm),
    })
}

/// Whether the tension is too steep in `rate` for the step. The slope is the mean over the tolerated chatter, since
/// that of dry friction or of a power law has no bound at rest.
fn chatters(network: &Network, element: &Element, scheme: &Scheme, state: &State, step: u64) -> bool {
    let (spring, h) = (element.spring, scheme.clock.step());
    let inverse_mass = |body| inverse(network.bodies.mass.get(body));
    let strain = element.strain(vectors(&state.u));
    let rate = strain.rate(vectors(&state.v));
    let width = TOLERATED_CHATTER * network.expected.speed.max(rate.abs());
    let acceleration = strain.rate(|body: usize, axis: usize| state.f[axis][body] * inverse_mass(body));
    if h * acceleration.abs() < 0.5 * width || network.is_broken(spring, &state.history) {
        return false;
    }
    let Some(program) = network.springs.laws.get(spring).program() else { return false };
    let tension = |rate| program.evaluate(&[scheme.clock.time(step), strain.stretch, rate]);
    let slope = |middle: f64| (tension(middle + width) - tension(middle - width)) / (2.0 * width);
    // Verlet gives a damper the velocity that it predicts, which swings by half a step's change about `rate`.
    let swing = 0.5 * h * acceleration;
    let steepest = slope(rate).max(slope(rate - swing)).max(slope(rate + swing));
    let limit = scheme.method.properties().stable.and_then(|region| region.damped).map_or(1.0, |it| it.decay);
    steepest * h * element.mobility(&network.bodies.mass) > limit
}

fn ends_have_crossed(network: &Network, spring: usize, scheme: &Scheme, state: &State) -> bool {
    let (strain, length) =
        (network.element(spring).strain(vectors(&state.u)), network.springs.length.get(spring));
    // Half a step more, since the velocity has changed since. Ends that miss each other only swing the spring round.
    let way_back = |body: usize, axis: usize| -1.5 * scheme.clock.step() * state.v[axis][body];
    is_squeezed(strain.distance.unwrap_or(f64::INFINITY), length)
        && strain.least_distance(way_back) < 1e-9 * length
        && !with_law!(network.springs.laws.get(spring).form, L => may_cross::<L>())
        && !network.is_broken(spring, &state.history)
        && *network.element(spring).gauge() != Gauge::Sphere
}

#[inline(always)]
pub(crate) fn is_squeezed(distance: f64, length: f64) -> bool {
    distance < SQUEEZED * length
}

impl Network {
    /// The springs whose impacts, corners or turns can heat a run that is stable.
    pub fn springs_that_can_heat(&self) -> Spans {
        let turns = self.dimensions > 1;
        let may_be_slack = |law: SpringLaw| law.sides() != Sides::Both || law.slack(0.0).is_some();
        self.springs.laws.find(|law| turns || may_be_slack(law) || law.program().is_some() || law.is_tether())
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
            let stored = stored - self.springs.laws.offset_of_potential(element.spring);
            if first.is_none() && stored + element.bodies().map(kinetic).sum::<f64>() > self.expected.energy {
                first = Some(element.spring);
            }
        });
        first
    }
}
