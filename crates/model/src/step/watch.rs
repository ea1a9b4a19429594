//! How steep each stiffening spring may become before the step can no longer follow it.

use bs_physics::{Field, GROUND, Law};

use super::stability::Stability;
use super::tangent::{largest, lightest, sum_at_bodies};

/// `load` is the share of the stable range that the initial state takes up.
pub(super) fn stiffest(stability: &Stability, step: f64, load: f64) -> Field {
    let springs = &stability.model.network.springs;
    if !stability.tangents.stiffens {
        return Field::same(f64::INFINITY, springs.ends.len());
    }
    let highest_omega_squared = (stability.reach() / step) * (stability.reach() / step);
    if let Some(common) = common_limit(stability, step, highest_omega_squared) {
        return Field::same(common, springs.ends.len());
    }
    let limits = own_limits(stability, step, highest_omega_squared * (1.0 - load));
    // One value for all keeps a uniform chain on the fast path.
    let least = limits.iter().copied().fold(f64::INFINITY, f64::min);
    if limits.iter().all(|&limit| limit <= 2.01 * least) && least > 4.0 * largest(&stability.tangents.slope) {
        return Field::same(least, limits.len());
    }
    limits.into()
}

/// For many springs of one law between bodies that are alike, a limit that needs no look at each.
fn common_limit(stability: &Stability, step: f64, highest_omega_squared: f64) -> Option<f64> {
    let network = &stability.model.network;
    let lightest = lightest(&network.bodies.mass);
    let one_law = network.springs.laws.are_alike();
    if network.spring_count() < 1000 || !one_law || largest(&network.bodies.mass) > 4.0 * lightest {
        return None;
    }
    let limit = highest_omega_squared * (1.0 - step * stability.overall.damping) / stability.compliance;
    let limit = limit.min(impact_limit(network.springs.laws.get(0), step, 2.0 / lightest));
    (limit > 4.0 * largest(&stability.tangents.slope).max(0.0)).then_some(limit)
}

/// The stiffening springs at a body share the `room` that is left for the square of the highest frequency.
fn own_limits(stability: &Stability, step: f64, room: f64) -> Vec<f64> {
    let (springs, mass) = (&stability.model.network.springs, &stability.model.network.bodies.mass);
    let sharing =
        sum_at_bodies(stability.model, |spring| f64::from(springs.laws.get(spring).stiffens()), |_| 1.0);
    let limit = |(spring, ends): (usize, [u32; 2])| {
        let law = springs.laws.get(spring);
        let moving = ends
            .into_iter()
            .filter(|&end| end != GROUND)
            .map(|end| end as usize)
            .filter(|&end| mass.get(end) > 0.0);
        let (shared, alone) = moving.fold((0.0, 0.0), |sums, end| {
            (sums.0 + sharing[end] / mass.get(end), sums.1 + 1.0 / mass.get(end))
        });
        if !law.stiffens() || alone == 0.0 {
            return f64::INFINITY;
        }
        (stability.tangents.slope.get(spring).max(0.0) + room / shared).min(impact_limit(law, step, alone))
    };
    springs.ends.iter().enumerate().map(limit).collect()
}

/// An impact must take three steps or more, or it gains or loses energy at random.
fn impact_limit(law: Law, step: f64, inverse_mass: f64) -> f64 {
    if matches!(law, Law::Contact { .. }) { 1.0 / (step * step * inverse_mass) } else { f64::INFINITY }
}
