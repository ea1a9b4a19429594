//! The speeds and the energy that a run's start and loads can explain. Its guards compare with these.

use bs_physics::{Expected, Program, Signal, norm};

use super::most_energy::most_energy;
use super::steepest::samples;
use super::tangents::{Tangents, at_start};

/// For a run that ends at `stop`. `load` is the share of the stable range that its step takes up.
pub fn expected(tangents: &Tangents, stop: f64, load: f64) -> Expected {
    let network = tangents.network;
    let any_program =
        |variable| network.springs.laws.tables.programs.iter().any(|program| program.uses(variable));
    // A tension in `t` may drive the model to any speed.
    let has_speed = any_program(Program::RATE) && !any_program(Program::TIME);
    // Near the limit of stability, the energy of a sound run swings by the factor 1/(1 - load).
    let energy = most_energy(tangents, stop).map_or(0.0, |energy| 4.0 * energy / (1.0 - load).max(0.0));
    Expected {
        speed: if has_speed { usual_speed(tangents, stop) } else { 0.0 },
        energy,
        // A look costs as much as many steps of a long chain, but only as one of a small model.
        energy_interval: if network.spring_count() <= 32 { 256 } else { 4096 },
    }
}

/// The highest speed that any one cause gives on its own.
fn usual_speed(&Tangents { network, initial, .. }: &Tangents, stop: f64) -> f64 {
    let mass = &network.bodies.mass;
    let started = initial.v.iter().flat_map(|v| v.iter()).map(f64::abs);
    let springs = at_start(network, initial, 0..network.spring_count()).zip(network.elements());
    let released = springs.map(|(spring, element)| {
        let (d, heaviest) =
            (spring.strain.stretch, element.bodies().map(|body| mass.get(body)).fold(0.0, f64::max));
        // A preload moves a body that starts with no stretch, as a force does.
        let preload = spring.law.static_tension(0.0).abs() * stop / heaviest;
        ((spring.law.static_tension(d) * d).abs() / heaviest).sqrt().max(preload)
    });
    let pushed = network.forces.iter().map(|force| {
        let impulse = peak_integral(&force.value, force.start.max(0.0), force.end.min(stop));
        force.bodies.iter().map(|body| impulse / mass.get(body)).fold(0.0, f64::max)
    });
    let moved = network.held.iter().map(|held| {
        let (places, interval) = samples(&held.displacement, 0.0, stop);
        places.windows(2).map(|pair| (pair[1] - pair[0]).abs() / interval).fold(0.0, f64::max)
    });
    let shaken = network.ground.iter().map(|ground| peak_integral(&ground.acceleration, 0.0, stop));
    let warmed = (network.bodies.temperature.largest() / mass.least_positive()).sqrt();
    let speeds = started.chain(released).chain(pushed).chain(moved).chain(shaken);
    speeds
        .chain([warmed, norm(&network.gravity) * stop])
        .filter(|speed| speed.is_finite())
        .fold(0.0, f64::max)
}

fn peak_integral(signal: &Signal, start: f64, end: f64) -> f64 {
    let (values, interval) = samples(signal, start, end);
    let (mut integral, mut peak) = (0.0, 0.0f64);
    for value in values {
        integral += value * interval;
        peak = peak.max(integral.abs());
    }
    peak
}
