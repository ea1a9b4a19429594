//! How steep each stiffening spring may become before the step can no longer follow it.

use bs_physics::{Field, Sides, SpringLaw};

use super::criterion::Stability;

/// `load` is the share of the stable range that the initial state takes up.
pub fn stiffest(stability: &Stability, step: f64, load: f64) -> Field {
    let springs = &stability.tangents.network.springs;
    if !stability.tangents.stiffens {
        return Field::same(f64::INFINITY, springs.ends.len());
    }
    let highest_omega_squared = (stability.most_omega_step() / step) * (stability.most_omega_step() / step);
    if let Some(common) = common_limit(stability, step, highest_omega_squared) {
        return Field::same(common, springs.ends.len());
    }
    let limits = own_limits(stability, step, highest_omega_squared * (1.0 - load));
    // One value for all keeps a uniform chain on the fast path.
    let least = limits.iter().copied().fold(f64::INFINITY, f64::min);
    if limits.iter().all(|&limit| limit <= 2.01 * least) && least > 4.0 * stability.tangents.slope.largest() {
        return Field::same(least, limits.len());
    }
    limits.into()
}

/// For many springs of one law between bodies that are alike, a limit that needs no look at each.
fn common_limit(stability: &Stability, step: f64, highest_omega_squared: f64) -> Option<f64> {
    let network = stability.tangents.network;
    let lightest = network.bodies.mass.least_positive();
    let one_law = network.springs.laws.are_alike() && network.springs.shapes.is_empty();
    if network.spring_count() < 1000 || !one_law || network.bodies.mass.largest() > 4.0 * lightest {
        return None;
    }
    let limit = highest_omega_squared * (1.0 - step * stability.overall.damping) / stability.compliance;
    let limit = limit.min(impact_limit(has_impacts(network.springs.laws.get(0)), step, 2.0 / lightest));
    (limit > 4.0 * stability.tangents.slope.largest().max(0.0)).then_some(limit)
}

/// The stiffening springs at a body share the `room` that is left for the square of the highest frequency.
fn own_limits(stability: &Stability, step: f64, room: f64) -> Vec<f64> {
    let (network, mass) = (stability.tangents.network, &stability.tangents.network.bodies.mass);
    let stiffening = network.springs.laws.find(|law| law.stiffens());
    let mut sharing = vec![0.0; mass.len()];
    let bodies =
        stiffening.ranges().flat_map(|springs| network.elements_within(springs)).flat_map(|it| it.bodies());
    bodies.for_each(|body| sharing[body] += 1.0);
    let impacting = network.springs.laws.find(has_impacts);
    let mut limits = vec![f64::INFINITY; network.spring_count()];
    stiffening.ranges().flat_map(|springs| network.elements_within(springs)).for_each(|element| {
        let (spring, mut shared, mut alone) = (element.spring, 0.0, 0.0);
        element.weighted_bodies().filter(|&(body, _)| mass.get(body) > 0.0).for_each(|(body, weight)| {
            shared += weight * weight * sharing[body] / mass.get(body);
            alone += weight * weight / mass.get(body);
        });
        if alone != 0.0 {
            limits[spring] = (stability.tangents.slope.get(spring).max(0.0) + room / shared)
                .min(impact_limit(impacting.contains(spring), step, alone));
        }
    });
    limits
}

fn has_impacts(law: SpringLaw) -> bool {
    law.sides() == Sides::Pushes
}

/// An impact must take three steps or more, or it gains or loses energy at random.
fn impact_limit(has_impacts: bool, step: f64, inverse_mass: f64) -> f64 {
    if has_impacts { 1.0 / (step * step * inverse_mass) } else { f64::INFINITY }
}
