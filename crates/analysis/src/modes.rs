//! The undamped normal modes of small vibrations.

use bs_diagnostic::{Diagnostic, Result};
use bs_linalg::Failure;
use bs_physics::{Field, Network, Vector, dot};

use crate::freedoms::{Freedoms, Name};
use crate::numbers::place_of_largest;
use crate::vibration::{Pair, Vibration};

/// The most modes that follow one of the same frequency, as in the six rigid modes of a solid.
const REPEATS: usize = 5;

#[derive(Clone, Debug, PartialEq)]
pub struct NormalMode {
    /// Exactly zero for a rigid mode. An unstable mode has minus its rate of growth.
    pub omega: f64,
    /// Negative for an unstable mode.
    pub omega_squared: f64,
    /// One field an axis, with unit modal mass and a positive largest entry. It is zero wherever a body is held.
    pub shape: Vec<Field>,
    /// A rigid or unstable mode has none.
    pub damping_ratio: Option<f64>,
    /// Whether it seems rigid, but the rounding of its stiffest springs could hide its softest.
    pub is_uncertain: bool,
    /// Along each axis, the sum of mass times shape.
    participation: Vector,
    /// Along each axis, the mass that is free to move.
    free_mass: Vector,
}

impl NormalMode {
    /// The share of the mass that this mode moves when the ground shakes along `direction`.
    /// The shares of all modes add up to one, or to less if an inerter holds some mass to the ground.
    pub fn mass_fraction(&self, direction: [f64; 3]) -> f64 {
        let (moved, total) =
            (dot(&self.participation, &direction), dot(&self.free_mass, &direction.map(|x| x * x)));
        let fraction = moved * moved / total;
        // What is left of an antisymmetric mode's sum is rounding.
        if fraction > 1e-18 { fraction.min(1.0) } else { 0.0 }
    }
}

/// The `(alpha, beta)` that give the damping `ratio` at both angular frequencies.
pub fn rayleigh(omega_a: f64, omega_b: f64, ratio: f64) -> (f64, f64) {
    let beta = 2.0 * ratio / (omega_a + omega_b);
    (beta * omega_a * omega_b, beta)
}

/// How many axes of bodies are free.
pub(crate) fn unknown_count(network: &Network) -> usize {
    network.body_count() * network.dimensions - network.held.len()
}

/// How many modes the network has. If it is too large to tell, joints count too; `modes` then refuses it.
pub fn mode_count(network: &Network) -> usize {
    rank_of_mass(network).unwrap_or(unknown_count(network))
}

fn rank_of_mass(network: &Network) -> Result<usize> {
    let massless = match network.joints().is_empty() {
        true => 0,
        false => Freedoms::new(network)?.massless([])?.anchors.len(),
    };
    Ok(unknown_count(network) - massless)
}

/// The lowest `count` modes about the displacements `about`, or all that there are if that is fewer.
pub fn modes(
    network: &Network,
    about: &[Field],
    count: Option<usize>,
    name: Name,
) -> Result<Vec<NormalMode>> {
    let total = rank_of_mass(network)?;
    let count = count.unwrap_or(usize::MAX).min(total);
    if count == 0 {
        return Ok(Vec::new());
    }
    let vibration = Vibration::new(Freedoms::new(network)?, about, name)?;
    let most = vibration.most_modes();
    if count > most {
        let cause = format!(
            "{count} modes are too many: the limit is {most} in a model with {} unknowns",
            vibration.freedoms.count()
        );
        return Err(Diagnostic::new(cause, format!("ask for the lowest {most} or fewer")));
    }
    let repeats = |a: &Pair, b: &Pair| b.omega_squared - a.omega_squared <= 1e-11 * a.omega_squared.abs();
    // Modes of one frequency can only be aligned together, so look past the last that is wanted.
    let within_reach = |more: usize| (count + more).min(total).min(most);
    let look_past = |more: usize| match vibration.solve(within_reach(more)) {
        Err(Failure::Refused(refusal)) => Err(refusal),
        outcome => Ok(outcome.ok()),
    };
    let mut found = look_past(1)?.map_or_else(|| vibration.solve(count), Ok)?;
    if found.get(count).is_some_and(|next| repeats(&found[count - 1], next))
        && within_reach(REPEATS) > found.len()
    {
        found = look_past(REPEATS)?.unwrap_or(found);
    }
    found.chunk_by_mut(repeats).for_each(|repeated| vibration.align(repeated));
    Ok(found.into_iter().take(count).map(|pair| vibration.describe(pair)).collect())
}

impl Vibration<'_> {
    /// Any mixture of modes of one frequency is a mode too. This picks the mixtures in which
    /// the first takes all the motion along x, the next all that is left along y, and so on.
    fn align(&self, mut repeated: &mut [Pair]) {
        for axis in 0..self.freedoms.network.dimensions {
            let [first, others @ ..] = repeated else { return };
            let noise = 1e-7 * self.masses.iter().sum::<f64>().sqrt();
            let mut gathered = self.sums(|unknown| first.shape[unknown])[axis];
            for other in others.iter_mut() {
                let more = self.sums(|unknown| other.shape[unknown])[axis];
                if more.abs() > noise {
                    let size = libm::hypot(gathered, more);
                    let (cos, sin) = (gathered / size, more / size);
                    for (a, b) in first.shape.iter_mut().zip(&mut other.shape) {
                        (*a, *b) = (cos * *a + sin * *b, cos * *b - sin * *a);
                    }
                    gathered = size;
                }
            }
            repeated = &mut repeated[usize::from(gathered.abs() > noise)..];
        }
    }

    /// Along each axis, the sum of mass times `value(unknown)`.
    fn sums(&self, value: impl Fn(usize) -> f64) -> Vector {
        let mut sums = [0.0; 3];
        for (unknown, &(_, axis)) in self.freedoms.owners.iter().enumerate() {
            sums[axis] += self.masses[unknown] * value(unknown);
        }
        sums
    }

    fn describe(&self, Pair { omega_squared, mut shape, is_uncertain }: Pair) -> NormalMode {
        let network = self.freedoms.network;
        let sign = shape[place_of_largest(&shape)].signum();
        shape.iter_mut().for_each(|entry| *entry *= sign);
        let omega = omega_squared.abs().sqrt().copysign(omega_squared);
        NormalMode {
            omega,
            omega_squared,
            is_uncertain,
            shape: self
                .freedoms
                .spread(&shape, &vec![Field::same(0.0, network.body_count()); network.dimensions]),
            damping_ratio: (omega > 0.0).then(|| self.modal_damping(&shape) / (2.0 * omega)),
            participation: self.sums(|unknown| shape[unknown]),
            free_mass: self.sums(|_| 1.0),
        }
    }
}
