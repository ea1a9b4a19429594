//! A network linearised for small vibrations, and the solve for its lowest modes.
//!
//! The ordinary solve is accurate only beside the highest frequency. Where that may have spoilt a low mode, as
//! with a dummy mass or a nearly rigid link, the modes are solved again with 32 digits in the matrix.
//! A model with joints or inerters is always solved so.

use bs_diagnostic::{Diagnostic, Result};
use bs_linalg::{Failure, Mass, Precise};
use bs_physics::{Field, Tangent};

use crate::freedoms::{Freedoms, Name};
use crate::loaded::LoadedSpring;
use crate::maxwell::Maxwell;
use crate::numbers::{extremes, largest};
use crate::unsuited::{refuse_breaks, refuse_position_feedback};

pub(crate) struct Pair {
    pub(crate) omega_squared: f64,
    /// With unit modal mass.
    pub(crate) shape: Vec<f64>,
    pub(crate) is_uncertain: bool,
}

struct Spring<'a> {
    stiffness: Tangent<'a>,
    /// Along the spring, and across it.
    dashpots: [f64; 2],
    /// How much of the stiffness across it may be rounding.
    doubt: f64,
}

impl<'a> Spring<'a> {
    fn damping(&self) -> Tangent<'a> {
        self.stiffness.with(self.dashpots[0], self.dashpots[1])
    }

    /// The sizes of those of its stiffnesses that are more than rounding.
    fn stiffnesses(&self) -> impl Iterator<Item = f64> {
        let Tangent { along, across, .. } = self.stiffness;
        [along.abs(), across.abs() - self.doubt].into_iter().filter(|&size| size > 0.0)
    }
}

pub(crate) struct Vibration<'a> {
    pub(crate) freedoms: Freedoms<'a>,
    pub(crate) masses: Vec<f64>,
    /// The whole matrix, if there are joints or inerters.
    mass_matrix: Option<Mass>,
    springs: Vec<Spring<'a>>,
    /// The least stiffness of any spring.
    softest: f64,
    /// The ratio of the greatest stiffness to the least, times that of the masses.
    spread: f64,
}

impl<'a> Vibration<'a> {
    pub(crate) fn new(freedoms: Freedoms<'a>, about: &[Field], name: Name) -> Result<Self> {
        refuse_position_feedback(freedoms.network, "normal modes", name)?;
        refuse_breaks(freedoms.network, about, "at rest", name)?;
        let mut springs = Vec::with_capacity(freedoms.network.spring_count());
        for spring in LoadedSpring::vibrating(freedoms.network, about, name) {
            let spring = spring?;
            let Tangent { along, across, .. } = spring.damping(freedoms.network);
            let doubt = spring.doubt_across(about);
            springs.push(Spring { stiffness: spring.stiffness, dashpots: [along, across], doubt });
        }
        let masses = freedoms.masses();
        let [softest, stiffest] = extremes(springs.iter().flat_map(Spring::stiffnesses));
        let [lightest, heaviest] = extremes(masses.iter().copied());
        let spread = if stiffest > 0.0 { stiffest / softest * (heaviest / lightest) } else { 1.0 };
        Ok(Vibration { mass_matrix: freedoms.mass_matrix(), freedoms, masses, springs, softest, spread })
    }

    /// The largest count that `solve` takes, if there are that many modes.
    pub(crate) fn most_modes(&self) -> usize {
        bs_linalg::most_eigenvectors(self.mass_matrix.as_ref().map_or(self.masses.len(), Mass::column_count))
    }

    /// The lowest `count` modes, in order.
    pub(crate) fn solve(&self, count: usize) -> Result<Vec<Pair>, Failure> {
        if let Some(mass) = &self.mass_matrix {
            return self.solve_with(mass, count);
        }
        let mut matrix = self.freedoms.empty_matrix();
        self.springs.iter().for_each(|spring| self.freedoms.assemble(&spring.stiffness, &mut matrix));
        let weights: Vec<f64> = self.masses.iter().map(|mass| mass.sqrt().recip()).collect();
        matrix = matrix.weighted(&weights);
        let highest = matrix.norm();
        if !highest.is_finite() {
            return Err(overflow());
        }
        let pair = |shape: Vec<f64>| {
            let omega_squared = self.omega_squared(&shape, 1e-19 * highest, |spring| spring.stiffness);
            Pair { omega_squared, shape, is_uncertain: false }
        };
        match bs_linalg::lowest_eigenvectors(matrix, count).map(|found| in_order(found, &weights, pair)) {
            Ok(found) if self.are_resolved(&found, highest) => return Ok(found),
            Err(failure @ (Failure::TooLarge | Failure::Refused(_))) => return Err(failure),
            _ => {}
        }
        let floor = 1e-6 * self.softest / largest(&self.masses) / self.longest_wave();
        let found = bs_linalg::precise_eigenvectors(self.precise_matrix(&weights), count, floor)?;
        Ok(in_order(found, &weights, |shape| self.precise_pair(shape, floor)))
    }

    fn solve_with(&self, mass: &Mass, count: usize) -> Result<Vec<Pair>, Failure> {
        let weights = vec![1.0; self.masses.len()];
        let (mut matrix, softest) =
            (self.precise_matrix(&weights), if self.softest.is_finite() { self.softest } else { 1.0 });
        // A joint that only dashpots hold could be anywhere. Holding it still changes no mode.
        let felt = self.springs.iter().map(|&Spring { stiffness, doubt, .. }| {
            stiffness.with(stiffness.along, (stiffness.across.abs() - doubt).max(0.0))
        });
        for anchor in self.freedoms.massless(felt)?.anchors {
            matrix.add(anchor, anchor, &[softest]);
        }
        let floor = 1e-6 * softest / largest(&mass.diagonal()) / self.longest_wave();
        if !floor.is_normal() {
            return Err(overflow());
        }
        let found = bs_linalg::generalised_eigenvectors(&matrix, mass, count, floor)?;
        Ok(in_order(found, &weights, |shape| self.precise_pair(shape, floor)))
    }

    /// About the most by which size alone sets the square of the lowest frequency below that of the highest.
    fn longest_wave(&self) -> f64 {
        self.masses.len() as f64 * self.masses.len() as f64
    }

    /// Whether the ordinary solve can be trusted with these modes.
    fn are_resolved(&self, found: &[Pair], highest: f64) -> bool {
        // The solve starts below the most unstable mode, and from there much slower ones look alike.
        let least = -1e-4 * found[0].omega_squared;
        found.iter().map(|pair| pair.omega_squared.abs()).all(|size| match size {
            _ if size < least => false,
            // No mode that has stiffness could be low enough to pass for a rigid one.
            0.0 => self.spread * self.longest_wave() < 1e16,
            _ => size > 1e-13 * highest * self.spread.min(1e3),
        })
    }

    fn precise_matrix(&self, weights: &[f64]) -> Precise {
        let mut matrix = Precise::new(self.freedoms.empty_matrix());
        for Spring { stiffness, .. } in &self.springs {
            // The gradient's outer product is formed with all its digits, or the spring would resist turning.
            let rest = stiffness.outer_products(|factor, vector| {
                let free = vector
                    .iter()
                    .filter_map(|&([body, axis], part)| Some((self.freedoms.unknown(body, axis)?, part)));
                for (row, a) in free.clone() {
                    for (column, b) in free.clone() {
                        matrix.add(row, column, &[factor, a, b, weights[row], weights[column]]);
                    }
                }
            });
            self.freedoms.entries(&rest, |row, column, entry| {
                matrix.add(row, column, &[entry, weights[row], weights[column]]);
            });
        }
        matrix
    }

    /// Only the rounding of the springs that a mode itself carries along can make it pass for a rigid one.
    fn precise_pair(&self, shape: Vec<f64>, floor: f64) -> Pair {
        let movement = self.freedoms.vectors(&shape);
        let square_of_travel = |spring: &Spring| {
            let mut sum = 0.0;
            spring
                .stiffness
                .gradient(1.0, |body, axis, _| sum += movement(body, axis) * movement(body, axis));
            sum
        };
        let mut rounding = 1e-12 * floor;
        for spring @ Spring { stiffness, .. } in &self.springs {
            let size = stiffness.along.abs() + stiffness.across.abs();
            rounding += 10.0 * Precise::ROUNDING * size * square_of_travel(spring);
            // The rounding of its direction.
            rounding += stiffness.with(0.0, 1e-24 * size).gross_square(movement);
        }
        // A link whose stretch is lost in the rounding of the shape stores no energy to speak of.
        let omega_squared = self.omega_squared(&shape, rounding, |spring @ Spring { stiffness, .. }| {
            let is_rigid = stiffness.stretch(movement).abs() <= 1e-14 * square_of_travel(spring).sqrt();
            if is_rigid { stiffness.with(0.0, stiffness.across) } else { *stiffness }
        });
        let is_uncertain = omega_squared == 0.0 && rounding > 0.1 * self.least_energy(&shape);
        Pair { omega_squared, shape: shape.clone(), is_uncertain }
    }

    /// About the least that a shape of this size stores if it stretches any spring: the softest, all in series.
    fn least_energy(&self, shape: &[f64]) -> f64 {
        let slopes = self.springs.iter().map(|spring| spring.stiffness.along.abs());
        let [softest, _] = extremes(slopes.filter(|&slope| slope > 0.0));
        softest * largest(shape) * largest(shape) / shape.len() as f64
    }

    /// Rayleigh's quotient, or zero if that is within `rounding` and the rounding of the springs. Summed spring by
    /// spring, it keeps the digits of a low mode that the matrix would lose.
    fn omega_squared(
        &self,
        shape: &[f64],
        mut rounding: f64,
        stiffness: impl Fn(&Spring<'a>) -> Tangent<'a>,
    ) -> f64 {
        let (mut energy, movement) = (0.0, self.freedoms.vectors(shape));
        for (stiffness, doubt) in self.springs.iter().map(|spring| (stiffness(spring), spring.doubt)) {
            energy += stiffness.square(movement);
            let [along, across] = [stiffness.along, stiffness.across].map(|part| 1e-13 * part.abs());
            rounding += stiffness.with(along, across + doubt).gross_square(movement);
        }
        let mass: f64 = match &self.mass_matrix {
            Some(matrix) => matrix.square(shape),
            None => shape.iter().zip(&self.masses).map(|(x, mass)| mass * x * x).sum(),
        };
        if energy.abs() <= rounding { 0.0 } else { energy / mass }
    }

    /// `φᵀCφ`.
    pub(crate) fn modal_damping(&self, shape: &[f64]) -> f64 {
        let network = self.freedoms.network;
        let friction = |(&(body, _), x): (&(usize, usize), &f64)| network.bodies.friction.get(body) * x * x;
        let dashpot = |spring: &Spring| spring.damping().square(self.freedoms.vectors(shape));
        let frictions = self.freedoms.owners.iter().zip(shape).map(friction);
        let mut sum = frictions.chain(self.springs.iter().map(dashpot)).sum();
        self.modal_forces(shape, |unknown, force| sum += shape[unknown] * force);
        sum
    }

    /// `Cφ`.
    pub(crate) fn damping_forces(&self, shape: &[f64]) -> Vec<f64> {
        let mut forces = self.freedoms.of_bodies(&self.freedoms.network.bodies.friction);
        forces.iter_mut().zip(shape).for_each(|(force, x)| *force *= x);
        for spring in self.springs.iter().filter(|spring| spring.dashpots != [0.0; 2]) {
            self.freedoms.add_product(&spring.damping(), shape, &mut forces);
        }
        self.modal_forces(shape, |unknown, force| forces[unknown] += force);
        forces
    }

    /// Gives `add` each unknown, with the share of `damping.modal` in `Cφ`.
    fn modal_forces(&self, shape: &[f64], mut add: impl FnMut(usize, f64)) {
        let Some(damping) = &self.freedoms.network.modal_damping else { return };
        damping.product(self.freedoms.vectors(shape), |body, axis, force| {
            self.freedoms.unknown(body, axis).into_iter().for_each(|unknown| add(unknown, force));
        });
    }

    /// `Kφ`.
    pub(crate) fn elastic_forces(&self, shape: &[f64]) -> Vec<f64> {
        let mut forces = vec![0.0; shape.len()];
        self.springs
            .iter()
            .for_each(|spring| self.freedoms.add_product(&spring.stiffness, shape, &mut forces));
        forces
    }

    /// The diagonals of `K` and of `C`, with the dashpots of the `dampers`, and with every term taken as positive.
    pub(crate) fn gross_diagonals(&self, dampers: &[(usize, Maxwell)]) -> [Vec<f64>; 2] {
        let (freedoms, network) = (&self.freedoms, self.freedoms.network);
        let add = |tangent: Tangent, sums: &mut [f64]| {
            freedoms
                .entries(&tangent, |row, column, entry| sums[row] += f64::from(row == column) * entry.abs());
        };
        let (mut stiffness, mut damping) =
            (vec![0.0; freedoms.count()], freedoms.of_bodies(&network.bodies.friction));
        for spring in &self.springs {
            add(spring.stiffness, &mut stiffness);
            add(spring.damping(), &mut damping);
        }
        for &(spring, damper) in dampers {
            add(self.springs[spring].stiffness.with(damper.viscosity, 0.0), &mut damping);
        }
        for (row, ((body, axis), entries)) in
            network.modal_damping.iter().flat_map(|it| it.rows()).enumerate()
        {
            freedoms.unknown(body, axis).into_iter().for_each(|unknown| damping[unknown] += entries[row]);
        }
        [stiffness, damping]
    }

    /// How much `shape` stretches a spring.
    pub(crate) fn stretch(&self, spring: usize, shape: &[f64]) -> f64 {
        self.springs[spring].stiffness.stretch(self.freedoms.vectors(shape))
    }
}

pub(crate) fn overflow() -> Failure {
    Diagnostic::new("a stiffness divided by a mass overflows", "choose units nearer to one").into()
}

/// Turns the eigenvectors of the weighted matrix into modes.
fn in_order(vectors: Vec<Vec<f64>>, weights: &[f64], pair: impl Fn(Vec<f64>) -> Pair) -> Vec<Pair> {
    let weigh = |mut shape: Vec<f64>| {
        shape.iter_mut().zip(weights).for_each(|(entry, weight)| *entry *= weight);
        shape
    };
    let mut found = Vec::from_iter(vectors.into_iter().map(weigh).map(pair));
    found.sort_by(|a, b| a.omega_squared.total_cmp(&b.omega_squared));
    found
}
