//! The largest eigenvalue of a network's `a K + b C`, scaled by its masses, with bounded effort.

use bs_diagnostic::is_cancelled;
use bs_physics::{Network, Tangent, dot};

use super::tangents::{Tangents, at_start};

/// Roughly how many bodies and springs may be visited for one estimate.
const EFFORT: usize = 30_000_000;
const FEWEST_ITERATIONS: usize = 20;
const MOST_ITERATIONS: usize = 300;

/// The weights of stiffness, dashpots and friction in the operator.
#[derive(Clone, Copy)]
pub(super) struct Weights {
    pub(super) stiffness: f64,
    pub(super) dashpot: f64,
    pub(super) friction: f64,
}

/// The eigenvalue is at least `low`, and is all but certain to be at most `high`.
pub(super) struct Estimate {
    pub(super) low: f64,
    pub(super) high: f64,
}

pub(super) struct Operator<'a> {
    network: &'a Network,
    tangents: &'a Tangents<'a>,
    /// For each axis of each body, `1/sqrt(mass)`, or zero where it is held.
    scales: Vec<f64>,
    /// Empty in one dimension, where a spring's slope says all.
    stiffnesses: Vec<Tangent<'a>>,
}

impl<'a> Operator<'a> {
    pub(super) fn new(tangents: &'a Tangents) -> Self {
        let network = tangents.network;
        let masses =
            network.bodies.mass.iter().flat_map(|mass| std::iter::repeat_n(mass, network.dimensions));
        let mut scales: Vec<f64> = masses.map(|mass| 1.0 / mass.sqrt()).collect();
        network.held.iter().for_each(|held| scales[held.body * network.dimensions + held.axis] = 0.0);
        let turning = if network.dimensions > 1 { 0..network.spring_count() } else { 0..0 };
        let stiffnesses = at_start(network, tangents.initial, turning).map(|spring| {
            let tension = spring.law.static_tension(spring.strain.stretch);
            let tangent = spring.strain.tangent(spring.slope(), tension.max(0.0));
            if spring.element.is_bearing() { tangent.isotropic(tangent.along) } else { tangent }
        });
        Operator { network, tangents, scales, stiffnesses: stiffnesses.collect() }
    }

    fn size(&self) -> usize {
        let modal = self.network.modal_damping.as_ref().map_or(0, |damping| damping.entries.len() / 8);
        self.scales.len() + self.network.spring_count() * self.network.dimensions + modal
    }

    fn iterations(&self) -> usize {
        (EFFORT / self.size()).clamp(FEWEST_ITERATIONS, MOST_ITERATIONS).min(2 * self.scales.len())
    }

    /// How many estimates can be afforded for a message.
    pub(super) fn affordable_estimates(&self) -> usize {
        EFFORT / (self.size() * self.iterations())
    }

    /// Adds the operator's product with `x` to `sum`.
    fn apply(&self, weights: Weights, x: &[f64], sum: &mut [f64]) {
        let (network, axes) = (self.network, self.network.dimensions);
        let movement = |body: usize, axis: usize| self.scales[body * axes + axis] * x[body * axes + axis];
        let mut add = |body: usize, axis: usize, force: f64| {
            sum[body * axes + axis] += self.scales[body * axes + axis] * force
        };
        network.elements().for_each(|element| {
            let in_line = || element.strain(|_, _| 0.0).tangent(self.tangents.slope.get(element.spring), 0.0);
            let stiffness = self.stiffnesses.get(element.spring).copied().unwrap_or_else(in_line);
            let along = weights.stiffness * stiffness.along
                + weights.dashpot * self.tangents.dashpot.get(element.spring);
            let across = if element.is_bearing() { along } else { weights.stiffness * stiffness.across };
            stiffness.with(along, across).product(movement, &mut add);
        });
        if let Some(damping) = &network.modal_damping {
            damping.product(movement, |body, axis, force| add(body, axis, weights.dashpot * force));
        }
        if weights.friction != 0.0 {
            for (place, scale) in self.scales.iter().enumerate() {
                sum[place] +=
                    weights.friction * network.bodies.friction.get(place / axes) * scale * scale * x[place];
            }
        }
    }

    /// `emphasis` is largest at the bodies where the highest mode is likely to lie.
    pub(super) fn largest(&self, weights: Weights, emphasis: impl Fn(usize) -> f64) -> Estimate {
        let axes = self.network.dimensions;
        // Neighbours move against each other in the highest mode. The noise reaches every other mode.
        let start = |(place, &scale): (usize, &f64)| {
            let noise = (place as u64 + 1)
                .wrapping_mul(0x9e37_79b9_7f4a_7c15)
                .swap_bytes()
                .wrapping_mul(0x2545_f491_4f6c_dd1d);
            let sign = if (place / axes).is_multiple_of(2) { 1.0 } else { -1.0 };
            if scale == 0.0 {
                0.0
            } else {
                (sign + 2.0 * noise as i64 as f64 / i64::MAX as f64) * emphasis(place / axes)
            }
        };
        let mut newer: Vec<f64> = self.scales.iter().enumerate().map(start).collect();
        let mut older = vec![0.0; newer.len()];
        let (mut rows, mut beta, mut coupling) = (Vec::new(), dot(&newer, &newer).sqrt(), 0.0);
        let mut exact = self.iterations() >= self.scales.len();
        while rows.len() < self.iterations() {
            newer.iter_mut().for_each(|x| *x /= beta);
            older.iter_mut().for_each(|x| *x *= -coupling);
            self.apply(weights, &newer, &mut older);
            let alpha = dot(&newer, &older);
            older.iter_mut().zip(&newer).for_each(|(x, along)| *x -= alpha * along);
            rows.push((alpha, coupling));
            beta = dot(&older, &older).sqrt();
            if beta <= 1e-12 * (alpha.abs() + coupling) || beta.is_nan() {
                exact = true;
                break;
            }
            if is_cancelled() {
                break;
            }
            coupling = beta;
            std::mem::swap(&mut older, &mut newer);
        }
        let low = largest_of_tridiagonal(&rows);
        // The error of Lanczos's estimate falls with the square of its iterations.
        Estimate {
            low,
            high: if exact { low } else { low * (1.0 + 10.0 / (rows.len() * rows.len()) as f64) },
        }
    }
}

/// By bisection on the signs of the pivots. Each row is its diagonal and its coupling to the row before.
/// A negative eigenvalue is given as zero.
fn largest_of_tridiagonal(rows: &[(f64, f64)]) -> f64 {
    let is_above_all = |x: f64| {
        let next = |pivot: f64, &(alpha, beta): &(f64, f64)| {
            Some(x - alpha - beta * beta / pivot).filter(|&next| next > 0.0)
        };
        rows.iter().try_fold(1.0, next).is_some()
    };
    if rows.iter().any(|(alpha, beta)| !(alpha + beta).is_finite()) {
        return f64::INFINITY;
    }
    let (mut low, mut high) =
        (0.0, 3.0 * rows.iter().map(|(alpha, beta)| alpha.abs() + beta).fold(0.0, f64::max));
    for _ in 0..56 {
        let middle = 0.5 * (low + high);
        *(if is_above_all(middle) { &mut high } else { &mut low }) = middle;
    }
    high
}
