//! How steep a FENE bond can become. Its law is one of the distance, and has its least energy away from no stretch.

use bs_physics::Tether;

/// Nearer than this share to its limit, a bond is some 100,000 times as stiff as when it is slack.
const NEAREST: f64 = 1e-3;

/// The highest of the distances from `low` to `high` that pass `test`, if they all lie below those that do not.
fn last_where(mut low: f64, mut high: f64, test: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..40 {
        let middle = 0.5 * (low + high);
        *if test(middle) { &mut low } else { &mut high } = middle;
    }
    low
}

/// The distance at which it carries nothing.
fn slack_distance(Tether { law, max_length }: Tether) -> f64 {
    last_where(0.0, max_length, |distance| law.static_tension(distance) < 0.0)
}

/// The energy that it could give up from this `distance`.
pub(super) fn spare_energy(tether: Tether, distance: f64) -> f64 {
    (tether.law.static_energy(distance) - tether.law.static_energy(slack_distance(tether))).max(0.0)
}

/// The steepest slope that this much spare `energy` can give it. It is infinite if that takes it almost to its limit.
pub(super) fn steepest_slope(tether @ Tether { law, max_length }: Tether, energy: f64) -> f64 {
    let slack = slack_distance(tether);
    let most = law.static_energy(slack) + energy;
    let shortest = last_where(0.0, slack, |distance| law.static_energy(distance) > most);
    let longest = last_where(slack, max_length, |distance| law.static_energy(distance) <= most);
    if longest > (1.0 - NEAREST) * max_length {
        return f64::INFINITY;
    }
    law.static_slope(shortest).max(law.static_slope(longest))
}
