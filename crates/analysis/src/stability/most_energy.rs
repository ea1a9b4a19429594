//! A true bound on the energy, kinetic and stored, that a run can ever hold.

use bs_physics::{Force, Network, Program, Signal, SpringLaw, norm};

use super::supports::Supports;
use super::tangents::{Tangents, at_start};
use crate::record_memo::once_for_record;

/// The pieces in which an expression is bounded.
const PIECES: u32 = 64;
/// More tensions than this would take too long to sample.
const MOST_PROGRAMS: usize = 1000;
/// One degree of freedom in a bath holds more than this many kT about once in 10^11 looks.
const MOST_KT: f64 = 25.0;

/// None if it has no bound, or no spring that could heat it.
///
/// A load's impulse I on a mass m raises the root of the energy by at most I/sqrt(2m). A steady load also does no
/// more work than its supports let it, which is far less in a long run.
pub(super) fn most_energy(
    tangents @ &Tangents { network, initial, .. }: &Tangents,
    stop: f64,
) -> Option<f64> {
    if network.springs_that_can_heat().is_empty() || !is_passive(network) || !network.inerters().is_empty() {
        return None;
    }
    let mass = &network.bodies.mass;
    let springs = at_start(network, initial, 0..network.spring_count());
    let stored: f64 = springs.map(|spring| most_stored(spring.law, spring.strain.stretch)).sum();
    let kinetic =
        initial.v.iter().flat_map(|v| v.iter().zip(mass.iter())).map(|(v, mass)| 0.5 * mass * v * v);
    let thermal = MOST_KT * network.bodies.temperature.largest() * (network.dimensions * mass.len()) as f64;
    let start = stored + kinetic.sum::<f64>() + thermal;

    let on_all = (0.5 * mass.iter().sum::<f64>()).sqrt();
    let rise = |force: &&Force| {
        let inverse_masses: f64 = force.bodies.iter().map(|body| 0.5 / mass.get(body)).sum();
        most_impulse(&force.value, force.start.max(0.0), force.end.min(stop)) * inverse_masses.sqrt()
    };
    let is_steady = |force: &&Force| {
        matches!(force.value, Signal::Constant(_)) && force.start <= 0.0 && force.end >= stop
    };
    let (steady, changing): (Vec<_>, Vec<_>) = network.forces.iter().partition(is_steady);
    let shaking =
        network.ground.iter().map(|ground| most_impulse(&ground.acceleration, 0.0, stop)).sum::<f64>();
    let driven = shaking * on_all + changing.iter().map(rise).sum::<f64>();
    let pressed = norm(&network.gravity) * stop * on_all + steady.iter().map(rise).sum::<f64>();

    let mut root = start.sqrt() + driven + pressed;
    if let Some(supports) = (pressed > 0.0).then(|| Supports::new(tangents, &steady)).flatten() {
        // Less energy stretches the supports less, so each round gives a closer bound.
        for _ in 0..6 {
            root = root.min(driven + (driven * driven + start + supports.most_work(root * root)).sqrt());
        }
    }
    Some(root * root).filter(|energy| energy.is_finite())
}

/// Whether only its loads and baths can give it energy.
fn is_passive(network: &Network) -> bool {
    let laws = &network.springs.laws;
    laws.first(|law| law.program().is_none() && !law.restores()).is_none()
        && laws.stiffness().first_where(|k| k < 0.0).is_none()
        && laws.tables.programs.len() <= MOST_PROGRAMS
        && laws.tables.programs.iter().all(restores)
        && network.held.iter().all(|held| matches!(held.displacement, Signal::Constant(_)))
}

/// Whether a tension depends on the stretch alone, and has its sign wherever it is sampled.
fn restores(program: &Program) -> bool {
    let sizes = std::iter::successors(Some(1e-12), |size| Some(size * 1.2)).take_while(|&size| size < 1e6);
    !(program.uses(Program::TIME) || program.uses(Program::RATE))
        && sizes.flat_map(|d| [d, -d]).all(|d| program.evaluate(&[0.0, d, 0.0]) * d >= 0.0)
}

fn most_stored(law: SpringLaw, stretch: f64) -> f64 {
    match law.program() {
        Some(_) if stretch == 0.0 => 0.0,
        Some(program) => most_area(program, stretch.min(0.0), stretch.max(0.0), 4),
        None => law.static_energy(stretch),
    }
}

/// Under a program in one variable.
fn most_area(program: &Program, start: f64, end: f64, pieces: u32) -> f64 {
    let width = (end - start) / f64::from(pieces);
    let edge = |n: u32| start + f64::from(n) * width;
    (0..pieces).map(|n| width * program.greatest_size([[edge(n), edge(n + 1)]; 3])).sum()
}

fn most_impulse(signal: &Signal, start: f64, end: f64) -> f64 {
    match signal {
        _ if end <= start => 0.0,
        Signal::Constant(value) => value.abs() * (end - start),
        Signal::Integrated(_) | Signal::Input(_) => f64::INFINITY,
        Signal::Expression(program) => most_area(program, start, end, PIECES),
        Signal::Record { record, scale } => {
            let area = once_for_record(record, [0.0; 2], |record, _| {
                let pieces = record.times.windows(2).zip(record.values.windows(2));
                Some([pieces.map(|(t, y)| (t[1] - t[0]) * y[0].abs().max(y[1].abs())).sum(); 2])
            });
            area.map_or(f64::INFINITY, |[area, _]| scale.abs() * area)
        }
    }
}
