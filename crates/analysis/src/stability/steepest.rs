//! How steep springs can become and how fast the network can move, judged from the energy that is there to stretch them.

use std::borrow::Cow;

use bs_physics::{Field, Force, Program, Signal, SpringLaw, norm};

use super::bends::equivalent_slope;
use super::cusp::{has_cusp, lacks_slope, secant};
use super::most_energy::most_energy;
use super::tangents::{Tangents, bound_at_bodies, for_each_spring, modal_bound};
use super::tethers;

/// In a large model, one spring is taken to gather at most this many times the energy of the liveliest place.
const FOCUSING: f64 = 16.0;
const SIGNAL_SAMPLES: usize = 499;

/// A cusp in `rate` is followed down to this share of the highest speed.
const CUSP_SHARE: f64 = 1e-3;
/// A jump in `rate` is followed further, since its chatter makes a stuck body creep.
const JUMP_SHARE: f64 = 3e-5;

/// Energy in the whole model, and at the one body or spring that has most.
#[derive(Clone, Copy, Default)]
struct Energy {
    total: f64,
    local: f64,
}

impl Energy {
    fn add(self, more: f64) -> Energy {
        Energy { total: self.total + more, local: self.local.max(more) }
    }
}

/// Bounds on how fast anything happens in a run, each as one over a time.
pub struct FastestRates {
    pub omega: f64,
    pub dashpots: f64,
    pub friction: f64,
    /// Of a joint whose springs pull it against a dashpot.
    pub creep: f64,
}

/// For a run that ends at `stop`. Fails with a spring whose stiffness has no bound that can be told.
pub fn fastest_rates(mut tangents: Tangents, stop: f64) -> Result<FastestRates, usize> {
    if tangents.stiffens {
        steepen(&mut tangents, stop)?;
    }
    let network = tangents.network;
    let highest = |field: &Field| match field.is_zero() {
        true => 0.0,
        false => bound_at_bodies(network, |spring| field.get(spring).abs()).into_iter().fold(0.0, f64::max),
    };
    let frictions = network.bodies.friction.iter().zip(network.bodies.mass.iter());
    let decays = frictions
        .filter(|&(friction, mass)| friction > 0.0 && mass > 0.0)
        .map(|(friction, mass)| friction / mass);
    Ok(FastestRates {
        omega: highest(&tangents.slope).sqrt(),
        dashpots: highest(&tangents.dashpot) + modal_bound(network),
        friction: decays.fold(0.0, f64::max),
        creep: fastest_creep(&tangents),
    })
}

fn fastest_creep(Tangents { network, slope, dashpot, .. }: &Tangents) -> f64 {
    let joints = network.joints();
    let mut sums = Vec::from_iter(joints.iter().map(|body| [0.0, network.bodies.friction.get(body)]));
    for element in network.elements().take_while(|_| !joints.is_empty()) {
        for (joint, weight) in
            element.weighted_bodies().filter_map(|(body, weight)| Some((joints.rank(body)?, weight)))
        {
            sums[joint][0] += weight * weight * slope.get(element.spring).abs();
            sums[joint][1] += weight * weight * dashpot.get(element.spring);
        }
    }
    sums.into_iter()
        .filter(|&[_, damping]| damping > 0.0)
        .map(|[stiffness, damping]| stiffness / damping)
        .fold(0.0, f64::max)
}

/// Raises the tangents to the most that the run can reach.
fn steepen(tangents: &mut Tangents, stop: f64) -> Result<(), usize> {
    let network = tangents.network;
    let energy = available_energy(tangents, stop, true);
    let speed = 2.0 * (energy / network.bodies.mass.least_positive()).sqrt();
    let bounds = Bounds { energy, in_tether: energy.min(energy_in_tether(tangents, stop)), speed, stop };
    // Most models have one stiffening law, or a few, which are worth exploring only once.
    let mut known: Vec<(SpringLaw, [f64; 2])> = Vec::new();
    let (mut slopes, mut dashpots) = (Field::default(), Field::default());
    for (spring, law) in network.springs.laws.all().enumerate() {
        if network.dimensions > 1 && pulls_without_bound(law, network.springs.length.get(spring)) {
            return Err(spring);
        }
        let mut steepest = [0.0; 2];
        if law.stiffens() {
            let law = law.tether().map_or(law, |(tether, _)| tether.law);
            let found =
                known.iter().rev().take(8).find(|(other, _)| *other == law).map(|(_, steepest)| *steepest);
            steepest = found.unwrap_or_else(|| bounds.steepest(law));
            known.extend(found.is_none().then_some((law, steepest)));
        }
        slopes.push(steepest[0].max(tangents.slope.get(spring).abs()));
        dashpots.push((steepest[1] + network.springs.dashpot.get(spring)).max(tangents.dashpot.get(spring)));
    }
    // No run could take the steps that such a slope would ask for.
    let hopeless = 1e22 * network.bodies.mass.least_positive() / (stop * stop);
    let unbounded = slopes.first_where(|slope| slope > hopeless).or(dashpots.first_where(|c| !c.is_finite()));
    tangents.slope = Cow::Owned(slopes);
    tangents.dashpot = Cow::Owned(dashpots);
    unbounded.map_or(Ok(()), Err)
}

/// As gravitation does when two bodies close in, which frees any amount of energy.
fn pulls_without_bound(law: SpringLaw, length: f64) -> bool {
    let apart = |share: f64| law.static_tension((share - 1.0) * length);
    law.program().is_some() && length > 0.0 && apart(1e-6) > 500.0 * apart(1e-3).abs()
}

/// A FENE bond stiffens exponentially with its energy, so the loads need a closer bound than their impulses give.
fn energy_in_tether(tangents @ &Tangents { network, .. }: &Tangents, stop: f64) -> f64 {
    let laws = &network.springs.laws;
    let tethers = laws.tethers();
    let reaches = tethers.ranges().flat_map(|springs| laws.within(springs)).filter_map(SpringLaw::tether);
    let Some(reach) = reaches.map(|(tether, _)| tether.max_length).reduce(f64::max) else {
        return f64::INFINITY;
    };
    let most = most_energy(tangents, stop).unwrap_or(f64::INFINITY);
    let (mass, friction) = (&network.bodies.mass, &network.bodies.friction);
    let steady = |force: &Force| match force.value {
        Signal::Constant(value) => Some(value.abs() * force.bodies.len() as f64),
        _ => None,
    };
    let Some(forces) = network.forces.iter().map(steady).sum::<Option<f64>>() else { return most };
    let is_driven = !network.ground.is_empty()
        || network.held.iter().any(|held| !matches!(held.displacement, Signal::Constant(_)));
    if is_driven || mass.iter().zip(friction.iter()).any(|(mass, friction)| mass > 0.0 && friction == 0.0) {
        return most;
    }
    // Against friction, one bond is taken to gather no more than the work of all steady loads across its whole range.
    let load = forces + norm(&network.gravity) * mass.iter().sum::<f64>();
    most.min(available_energy(tangents, stop, false) + 2.0 * reach * load)
}

fn available_energy(&Tangents { network, initial, .. }: &Tangents, stop: f64, with_loads: bool) -> f64 {
    let bodies = &network.bodies;
    let stored = for_each_spring(network, initial, |spring| work(spring.law, spring.strain.stretch).abs());
    let mut energy = stored.iter().fold(Energy::default(), Energy::add);

    // A load gives a body no more speed than its whole impulse would.
    let shaking = network.ground.iter().map(|ground| impulse(&ground.acceleration, 0.0, stop)).sum::<f64>();
    let moving = network.held.iter().map(|held| speed_changes(&held.displacement, stop)).fold(0.0, f64::max);
    let common_speed = norm(&network.gravity) * stop + shaking + 2.0 * moving;
    let mut impulses = Field::same(0.0, network.body_count());
    for force in &network.forces {
        let impulse = impulse(&force.value, force.start.max(0.0), force.end.min(stop));
        force.bodies.iter().for_each(|body| impulses.set(body, impulses.get(body) + impulse));
    }
    for (body, mass) in bodies.mass.iter().enumerate().filter(|&(_, mass)| mass > 0.0) {
        let own_speed = initial.v.iter().map(|v| v.get(body) * v.get(body)).sum::<f64>().sqrt();
        let driven_speed = if with_loads { common_speed + impulses.get(body) / mass } else { 0.0 };
        // Against friction, a steady force does work at no more than F²/4c.
        let allowed = (mass / (2.0 * bodies.friction.get(body) * stop)).sqrt().min(1.0);
        let speed = own_speed + allowed * driven_speed;
        energy = energy.add(0.5 * mass * speed * speed);
    }
    energy.total.min(FOCUSING * energy.local) + 2.0 * FOCUSING * bodies.temperature.largest()
}

/// The integral of the tension from no stretch to `stretch`, by Simpson's rule. That of a FENE bond is from where it is slack.
fn work(law: SpringLaw, stretch: f64) -> f64 {
    if let Some((tether, length)) = law.tether() {
        return tethers::spare_energy(tether, length + stretch);
    }
    let at = |share: f64| law.static_tension(share * stretch);
    stretch / 12.0 * (at(0.0) + 4.0 * at(0.25) + 2.0 * at(0.5) + 4.0 * at(0.75) + at(1.0))
}

pub(super) fn samples(signal: &Signal, start: f64, end: f64) -> (Vec<f64>, f64) {
    let count = match signal {
        Signal::Constant(_) | Signal::Input(_) => 1,
        Signal::Expression(_) | Signal::Integrated(_) => SIGNAL_SAMPLES,
        Signal::Record { record, .. } => record.times.len().max(SIGNAL_SAMPLES),
    };
    let interval = (end - start).max(0.0) / count as f64;
    let values = (0..count).map(|n| signal.at(start + (n as f64 + 0.5) * interval));
    (values.filter(|value| value.is_finite()).collect(), interval)
}

fn impulse(signal: &Signal, start: f64, end: f64) -> f64 {
    let (values, interval) = samples(signal, start, end);
    values.iter().map(|value| value.abs() * interval).sum()
}

/// All the changes of speed in a prescribed motion that begins at rest.
fn speed_changes(motion: &Signal, stop: f64) -> f64 {
    let (places, interval) = samples(motion, 0.0, stop);
    let speeds =
        Vec::from_iter([0.0].into_iter().chain(places.windows(2).map(|pair| (pair[1] - pair[0]) / interval)));
    speeds.windows(2).map(|pair| (pair[1] - pair[0]).abs()).sum()
}

struct Bounds {
    energy: f64,
    in_tether: f64,
    /// Of one end of a spring against the other.
    speed: f64,
    stop: f64,
}

impl Bounds {
    /// The steepest slopes of the tension, in the stretch and in its rate.
    fn steepest(&self, law: SpringLaw) -> [f64; 2] {
        if let Some((tether, _)) = law.tether() {
            return [tethers::steepest_slope(tether, self.in_tether), 0.0];
        }
        let stretches = [self.stretches(law, -1.0), self.stretches(law, 1.0)].concat();
        let without_states = law.system().map(|system| system.tension.with_three_variables());
        let Some(program) = law.program().or(without_states.as_ref()) else {
            return [stretches.iter().map(|&d| law.static_slope(d)).fold(0.0, f64::max), 0.0];
        };
        let shares = |variable, all: &'static [f64]| if program.uses(variable) { all } else { &all[..1] };
        let mut steepest = [0.0f64; 2];
        for t in shares(Program::TIME, &[0.0, 0.137, 0.291, 0.463, 0.618, 0.809, 1.0])
            .iter()
            .map(|share| share * self.stop)
        {
            steepest[0] = steepest[0].max(equivalent_slope(program, t, &stretches, self.energy));
            for rate in shares(Program::RATE, &[0.0, 0.1, -0.1, 0.4, -0.4, 1.0, -1.0])
                .iter()
                .map(|share| share * self.speed)
            {
                for point in stretches.iter().map(|&d| [t, d, rate]) {
                    steepest[0] = steepest[0].max(program.greater_slope(point, Program::STRETCH));
                    steepest[1] = steepest[1].max(self.damping(program, point));
                }
            }
        }
        steepest
    }

    fn damping(&self, program: &Program, point @ [t, d, rate]: [f64; 3]) -> f64 {
        let tension = |rate| program.evaluate(&[t, d, rate]);
        if !program.uses(Program::RATE) {
            0.0
        } else if rate != 0.0 || !lacks_slope(tension) {
            program.greater_slope(point, Program::RATE)
        } else {
            secant(tension, self.speed * if has_cusp(tension) { CUSP_SHARE } else { JUMP_SHARE })
        }
    }

    /// Stretches from zero outwards, until the spring has taken up all the energy or there is no time to go further.
    fn stretches(&self, law: SpringLaw, side: f64) -> Vec<f64> {
        let farthest = (self.speed * self.stop).min(f64::MAX);
        let tension = |distance: f64| side * law.static_tension(side * distance);
        let (mut stretches, mut distance, mut stride) = (vec![0.0], 0.0, 1e-6 * farthest);
        // Work counts from the lowest point so far, as a spring may have two wells.
        let mut stored = 0.0;
        while distance < farthest
            && stored < 0.98 * self.energy
            && stride > 1e-9 * distance
            && stretches.len() < 200
        {
            let ends = tension(distance) + tension(distance + stride);
            let more = stride / 6.0 * (ends + 4.0 * tension(distance + 0.5 * stride));
            if stored + more <= self.energy {
                distance += stride;
                stored = (stored + more).max(0.0);
                stride *= 2.0;
                stretches.push(side * distance);
            } else {
                stride *= 0.25;
            }
        }
        stretches
    }
}
