//! The steady response to a small harmonic input.

use std::f64::consts::TAU;

use bs_diagnostic::{Diagnostic, Reservation, Result, reserve};
use bs_linalg::{Complex, ComplexSolver, Symmetric};
use bs_physics::{Column, Field, Network, Quantity, Tangent, Vector};

use crate::freedoms::{Freedoms, Name};
use crate::loaded::LoadedSpring;
use crate::maxwell::Maxwell;
use crate::unsuited::{refuse_breaks, refuse_inexact_damping};

/// In the pattern, the two matrices, and their copies for one frequency.
const BYTES_FOR_AN_ENTRY: usize = 64;

/// What has an amplitude of one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Drive {
    /// A force on this body.
    Force(usize),
    /// The displacement of this body.
    Motion(usize),
    /// The acceleration of the ground, to which motion is then relative.
    Ground,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Phasor {
    pub amplitude: f64,
    /// In degrees, from -180 up to 180, and negative for a lag.
    pub phase: f64,
}

impl From<Complex> for Phasor {
    fn from(value: Complex) -> Self {
        let amplitude = libm::hypot(value.re, value.im);
        let phase = match value.im.abs() <= 1e-15 * amplitude {
            true if value.re < 0.0 => -180.0,
            true => 0.0,
            false => libm::atan2(value.im, value.re).to_degrees(),
        };
        Phasor { amplitude, phase }
    }
}

/// Each entry of the matrix of `damping.modal`, with its row and its column as a body and an axis.
fn modal_entries(network: &Network) -> impl Iterator<Item = ((usize, usize), (usize, usize), f64)> {
    network.modal_damping.iter().flat_map(|damping| {
        damping.rows().flat_map(|(row, entries)| {
            damping.unknowns.iter().zip(entries).map(move |(&column, &entry)| (row, column, entry))
        })
    })
}

/// A network, linearised and ready for any number of frequencies.
pub struct Response<'a> {
    freedoms: Freedoms<'a>,
    drive: Drive,
    direction: Vector,
    springs: Vec<LoadedSpring<'a>>,
    /// The inerters and the `maxwell` dampers, which are in neither matrix.
    dynamic: Vec<usize>,
    masses: Vec<f64>,
    stiffness: Symmetric,
    damping: Symmetric,
    solver: ComplexSolver,
    _modal_memory: Reservation,
}

impl<'a> Response<'a> {
    /// Linearises at the displacements `about`. The input acts along the unit vector `direction`.
    pub fn new(
        network: &'a Network,
        about: &[Field],
        drive: Drive,
        direction: [f64; 3],
        name: Name,
    ) -> Result<Self> {
        refuse_inexact_damping(network, "`response`", name)?;
        let freedoms =
            Freedoms::except(network, |body, axis| drive == Drive::Motion(body) && direction[axis] != 0.0)?;
        if let Drive::Force(body) = drive
            && freedoms.of(body).all(|(axis, _)| direction[axis] == 0.0)
        {
            return Err(Diagnostic::new(
                format!("body \"{}\" is held, so this force on it moves nothing", name(body)),
                "choose a body that is free in the force's direction, or shake this one with --motion",
            ));
        }
        refuse_breaks(network, about, "at rest", name)?;
        let mut springs = Vec::with_capacity(network.spring_count());
        for spring in LoadedSpring::vibrating(network, about, name) {
            springs.push(spring?);
        }
        let modal_count = network.modal_damping.as_ref().map_or(0, |damping| damping.entries.len());
        let _modal_memory = reserve(BYTES_FOR_AN_ENTRY * modal_count, "its matrices")?;
        let modal = || {
            let unknown = |(body, axis)| freedoms.unknown(body, axis);
            modal_entries(network)
                .filter_map(move |(row, column, entry)| Some(([unknown(row)?, unknown(column)?], entry)))
        };
        let mut stiffness = freedoms.matrix_with_room(modal().map(|(place, _)| place));
        let mut damping = stiffness.clone();
        for spring in &springs {
            freedoms.assemble(&spring.stiffness, &mut stiffness);
            freedoms.assemble(&spring.damping(network), &mut damping);
        }
        for (unknown, friction) in freedoms.of_bodies(&network.bodies.friction).into_iter().enumerate() {
            damping.add(unknown, unknown, friction);
        }
        modal().for_each(|([row, column], entry)| damping.add(row, column, entry));
        let solver = ComplexSolver::new(&stiffness)?;
        Ok(Response {
            masses: freedoms.masses(),
            freedoms,
            drive,
            direction,
            springs,
            dynamic: network
                .inerters()
                .union(&network.springs.laws.find(|law| law.relaxes()))
                .iter()
                .collect(),
            stiffness,
            damping,
            solver,
            _modal_memory,
        })
    }

    /// Whether a column swings in proportion to the input, as energies and heat do not.
    pub fn covers(column: Column) -> bool {
        column.is_local()
            && !matches!(
                column,
                Column::Heat { .. }
                    | Column::Broken { .. }
                    | Column::Kinetic { .. }
                    | Column::Stored { .. }
                    | Column::Flux { .. }
            )
    }

    /// The columns at a frequency in hertz, or nothing at a resonance that no damping bounds.
    pub fn at(&mut self, frequency: f64, columns: &[Column]) -> Result<Option<Vec<Phasor>>> {
        let omega = TAU * frequency;
        let Some(u) = self.displacements(omega)? else { return Ok(None) };
        let is_reaction =
            |column: &Column| matches!(column, Column::Body { quantity: Quantity::Reaction, .. });
        let resisted = if columns.iter().any(is_reaction) { self.resisted(omega, &u) } else { Vec::new() };
        Ok(Some(columns.iter().map(|&column| self.measure(column, omega, &u, &resisted).into()).collect()))
    }

    fn displacements(&mut self, omega: f64) -> Result<Option<Vec<Complex>>> {
        let mut real = self.stiffness.clone();
        let mut imaginary = self.damping.clone();
        imaginary.scale(omega);
        let mut sizes = Vec::with_capacity(self.masses.len());
        for (unknown, mass) in self.masses.iter().enumerate() {
            let size = real.diagonal(unknown).abs() + omega * omega * mass;
            real.add(unknown, unknown, -omega * omega * mass);
            // A trace of damping, far below rounding, lets a loose part that nothing drives stay still.
            imaginary.add(unknown, unknown, if size > 0.0 { 1e-30 * size } else { f64::MIN_POSITIVE.sqrt() });
            sizes.push(if size > 0.0 { size } else { f64::MIN_POSITIVE.sqrt().sqrt() });
        }
        for spring in self.dynamic.iter().map(|&spring| &self.springs[spring]) {
            let factor = self.dynamic_stiffness(spring, omega);
            self.freedoms.entries(&spring.stiffness.with(1.0, 0.0), |row, column, entry| {
                real.add(row, column, factor.re * entry);
                imaginary.add(row, column, factor.im * entry);
                sizes[row] += if row == column { factor.re.abs() * entry } else { 0.0 };
            });
        }
        let mut u = self.load(omega);
        let norm = |vector: &[Complex]| vector.iter().map(Complex::norm_sqr).sum::<f64>().sqrt();
        let load = norm(&u);
        self.solver.solve(&real, &imaginary, &mut u)?;
        // At a resonance only the rounding of the matrix holds the load back.
        let rounding =
            8.0 * f64::EPSILON * u.iter().zip(sizes).map(|(u, size)| size * u.norm_sqr()).sum::<f64>();
        Ok((rounding.is_finite() && rounding <= load * norm(&u)).then_some(u))
    }

    fn load(&self, omega: f64) -> Vec<Complex> {
        let mut load = vec![Complex::ZERO; self.freedoms.count()];
        match self.drive {
            Drive::Force(body) => {
                self.freedoms.of(body).for_each(|(axis, unknown)| load[unknown].re = self.direction[axis]);
            }
            Drive::Ground => {
                for (unknown, &(_, axis)) in self.freedoms.owners.iter().enumerate() {
                    load[unknown].re = -self.masses[unknown] * self.direction[axis];
                }
            }
            Drive::Motion(body) => {
                let attached =
                    self.springs.iter().filter(|spring| spring.element.bodies().any(|other| other == body));
                attached.for_each(|spring| self.add_drag(spring, body, omega, &mut load));
                for (row, (_, axis), entry) in
                    modal_entries(self.freedoms.network).filter(|it| it.1.0 == body)
                {
                    if let Some(unknown) = self.freedoms.unknown(row.0, row.1) {
                        load[unknown].im -= omega * entry * self.direction[axis];
                    }
                }
            }
        }
        load
    }

    /// Adds the forces on a spring's free axes when only the driven `body` moves.
    fn add_drag(&self, spring: &LoadedSpring, driven: usize, omega: f64, load: &mut [Complex]) {
        let movement = |body, axis: usize| if body == driven { self.direction[axis] } else { 0.0 };
        for (tangent, factor) in self.terms(spring, omega) {
            tangent.product(movement, |body, axis, force| {
                self.freedoms
                    .unknown(body, axis)
                    .into_iter()
                    .for_each(|unknown| load[unknown] -= factor * force);
            });
        }
    }

    /// What its inertance and its `maxwell` damper add to the force of a unit stretch.
    fn dynamic_stiffness(&self, spring: &LoadedSpring, omega: f64) -> Complex {
        let inertance = self.freedoms.network.springs.inertance_of(spring.element.spring);
        Maxwell::of(spring.law).map_or(Complex::ZERO, |damper| damper.stiffness(omega))
            - omega * omega * inertance
    }

    /// The matrices, each with its factor, that add up to a spring's force for a unit movement.
    fn terms<'s>(&self, spring: &LoadedSpring<'s>, omega: f64) -> [(Tangent<'s>, Complex); 3] {
        [
            (spring.stiffness, Complex::ONE),
            (spring.damping(self.freedoms.network), Complex::new(0.0, omega)),
            (spring.stiffness.with(1.0, 0.0), self.dynamic_stiffness(spring, omega)),
        ]
    }

    /// Gives `add` each body and axis, with the force that it takes there to move a spring so.
    fn resist(
        &self,
        spring: &LoadedSpring,
        omega: f64,
        u: &[Complex],
        mut add: impl FnMut(usize, usize, Complex),
    ) {
        for (tangent, factor) in self.terms(spring, omega) {
            let moved = |body, axis| self.displacement(body, axis, u);
            tangent.product(
                |body, axis| moved(body, axis).re,
                |body, axis, force| add(body, axis, factor * force),
            );
            let factor = factor * Complex::I;
            tangent.product(
                |body, axis| moved(body, axis).im,
                |body, axis, force| add(body, axis, factor * force),
            );
        }
    }

    /// Those forces of all springs, by body and axis.
    fn resisted(&self, omega: f64, u: &[Complex]) -> Vec<[Complex; 3]> {
        let mut forces = vec![[Complex::ZERO; 3]; self.freedoms.network.body_count()];
        for spring in &self.springs {
            self.resist(spring, omega, u, |body, axis, force| forces[body][axis] += force);
        }
        forces
    }

    fn measure(&self, column: Column, omega: f64, u: &[Complex], resisted: &[[Complex; 3]]) -> Complex {
        let ground = f64::from(self.drive == Drive::Ground);
        let stretch = |spring: &LoadedSpring| {
            let part = |of: fn(Complex) -> f64| {
                let moved = |body, axis| of(self.displacement(body, axis, u));
                if !spring.ends_coincide {
                    return spring.stiffness.stretch(moved);
                }
                // It has no direction of its own, and is measured along the input's.
                let axes = if spring.element.is_bearing() { 2 } else { 3 };
                let along_input =
                    |body, _| (0..axes).map(|axis| self.direction[axis] * moved(body, axis)).sum();
                spring.stiffness.isotropic(1.0).stretch(along_input)
            };
            Complex::new(part(|u| u.re), part(|u| u.im))
        };
        match column {
            Column::Body { body, axis, quantity } => {
                let u = self.displacement(body, axis, u);
                match quantity {
                    Quantity::Displacement => u,
                    Quantity::Velocity => Complex::new(0.0, omega) * u,
                    Quantity::Acceleration => -omega * omega * u,
                    Quantity::AbsoluteAcceleration => ground * self.direction[axis] - omega * omega * u,
                    Quantity::Reaction => {
                        let bodies = &self.freedoms.network.bodies;
                        let inertia =
                            bodies.mass.get(body) * (ground * self.direction[axis] - omega * omega * u);
                        let drag = Complex::new(0.0, omega * bodies.friction.get(body)) * u;
                        let pushed = f64::from(self.drive == Drive::Force(body)) * self.direction[axis];
                        resisted[body][axis] + inertia + drag - pushed
                    }
                }
            }
            Column::Stretch { spring } => stretch(&self.springs[spring]),
            Column::Force { spring } => {
                let spring = &self.springs[spring];
                let terms = self.terms(spring, omega).map(|(tangent, factor)| factor * tangent.along);
                terms.into_iter().sum::<Complex>() * stretch(spring)
            }
            Column::ForceAlong { spring, axis } => {
                let (spring, mut force) = (&self.springs[spring], Complex::ZERO);
                let Some((end, weight)) = spring.element.weighted_bodies().next() else { return force };
                self.resist(spring, omega, u, |body, along, part| {
                    force += part * f64::from((body, along) == (end, axis)) / weight;
                });
                force
            }
            Column::GroundAcceleration => ground.into(),
            Column::GroundAlong { axis } => (ground * self.direction[axis]).into(),
            // A model with states is refused, and the rest are not covered.
            Column::SpringState { .. }
            | Column::Broken { .. }
            | Column::BrokenCount
            | Column::Heat { .. }
            | Column::Kinetic { .. }
            | Column::Stored { .. }
            | Column::Flux { .. }
            | Column::ModeEnergy { .. }
            | Column::Energy(_) => Complex::ZERO,
        }
    }

    fn displacement(&self, body: usize, axis: usize, u: &[Complex]) -> Complex {
        match self.freedoms.unknown(body, axis) {
            Some(unknown) => u[unknown],
            None if self.drive == Drive::Motion(body) => self.direction[axis].into(),
            None => Complex::ZERO,
        }
    }
}
