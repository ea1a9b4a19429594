//! The steady response to a small harmonic input.

use std::f64::consts::TAU;

use bs_linalg::{Complex, ComplexSolver, Symmetric};
use bs_physics::{Column, Field, Network, Quantity};

use super::freedoms::Freedoms;
use super::link::{Coupling, Link};
use super::{Diagnostic, Name, Vector};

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

/// A network, linearised and ready for any number of frequencies.
pub struct Response<'a> {
    freedoms: Freedoms<'a>,
    drive: Drive,
    direction: Vector,
    links: Vec<Link>,
    masses: Vec<f64>,
    stiffness: Symmetric,
    damping: Symmetric,
    solver: ComplexSolver,
}

impl<'a> Response<'a> {
    /// Linearises at the displacements `about`. The input acts along the unit vector `direction`.
    pub fn new(
        network: &'a Network,
        about: &[Field],
        drive: Drive,
        direction: [f64; 3],
        name: Name,
    ) -> Result<Self, Diagnostic> {
        let freedoms =
            Freedoms::except(network, |body, axis| drive == Drive::Motion(body) && direction[axis] != 0.0)?;
        if let Drive::Force(body) = drive
            && freedoms.of(body as u32).all(|(axis, _)| direction[axis] == 0.0)
        {
            return Err(Diagnostic::new(
                format!("body \"{}\" is held, so this force on it moves nothing", name(body)),
                "choose a body that is free in the force's direction, or shake this one with --motion",
            ));
        }
        let links = Link::vibrating(network, about, name)?;
        let mut stiffness = freedoms.empty_matrix();
        let mut damping = stiffness.clone();
        for (spring, link) in links.iter().enumerate() {
            freedoms.stamp(link.ends, link.stiffness, &mut stiffness);
            freedoms.stamp(link.ends, link.damping(network, spring), &mut damping);
        }
        for (unknown, friction) in freedoms.of_bodies(&network.bodies.friction).into_iter().enumerate() {
            damping.add(unknown, unknown, friction);
        }
        let solver = ComplexSolver::new(&stiffness)?;
        Ok(Response {
            masses: freedoms.masses(),
            freedoms,
            drive,
            direction,
            links,
            stiffness,
            damping,
            solver,
        })
    }

    /// Whether a column swings in proportion to the input, as energies and heat do not.
    pub fn covers(column: Column) -> bool {
        !matches!(column, Column::Heat { .. } | Column::ModeEnergy { .. } | Column::Energy(_))
    }

    /// The columns at a frequency in hertz, or nothing at a resonance that no damping bounds.
    pub fn at(&mut self, frequency: f64, columns: &[Column]) -> Result<Option<Vec<Phasor>>, Diagnostic> {
        let omega = TAU * frequency;
        let Some(u) = self.displacements(omega)? else { return Ok(None) };
        Ok(Some(columns.iter().map(|&column| self.measure(column, omega, &u).into()).collect()))
    }

    fn displacements(&mut self, omega: f64) -> Result<Option<Vec<Complex>>, Diagnostic> {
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
                self.freedoms
                    .of(body as u32)
                    .for_each(|(axis, unknown)| load[unknown].re = self.direction[axis]);
            }
            Drive::Ground => {
                for (unknown, &(_, axis)) in self.freedoms.owners.iter().enumerate() {
                    load[unknown].re = -self.masses[unknown] * self.direction[axis];
                }
            }
            Drive::Motion(body) => {
                for spring in
                    (0..self.links.len()).filter(|&spring| self.links[spring].ends.contains(&(body as u32)))
                {
                    self.add_drag(spring, body, omega, &mut load);
                }
            }
        }
        load
    }

    /// Adds the forces on a spring's free axes when only the driven `body` moves.
    fn add_drag(&self, spring: usize, body: usize, omega: f64, load: &mut [Complex]) {
        let link = &self.links[spring];
        let damping = link.damping(self.freedoms.network, spring);
        for end in link.ends {
            let sign = if end as usize == body { -1.0 } else { 1.0 };
            for (row, unknown) in self.freedoms.of(end) {
                let force =
                    |by: Coupling| (0..3).map(|axis| by.entry(row, axis) * self.direction[axis]).sum::<f64>();
                load[unknown] += sign * Complex::new(force(link.stiffness), omega * force(damping));
            }
        }
    }

    fn measure(&self, column: Column, omega: f64, u: &[Complex]) -> Complex {
        let ground = f64::from(self.drive == Drive::Ground);
        let stretch = |link: &Link| -> Complex {
            let apart =
                |axis| self.displacement(link.ends[1], axis, u) - self.displacement(link.ends[0], axis, u);
            (0..3).map(|axis| link.stiffness.axis[axis] * apart(axis)).sum()
        };
        match column {
            Column::Body { body, axis, quantity } => {
                let u = self.displacement(body as u32, axis, u);
                match quantity {
                    Quantity::Displacement => u,
                    Quantity::Velocity => Complex::new(0.0, omega) * u,
                    Quantity::Acceleration => -omega * omega * u,
                    Quantity::AbsoluteAcceleration => ground * self.direction[axis] - omega * omega * u,
                }
            }
            Column::Stretch { spring } => stretch(&self.links[spring]),
            Column::Force { spring } => {
                let link = &self.links[spring];
                let damping = link.damping(self.freedoms.network, spring);
                Complex::new(link.stiffness.along, omega * damping.along) * stretch(link)
            }
            Column::GroundAcceleration => ground.into(),
            Column::Heat { .. } | Column::ModeEnergy { .. } | Column::Energy(_) => Complex::ZERO,
        }
    }

    fn displacement(&self, end: u32, axis: usize, u: &[Complex]) -> Complex {
        match self.freedoms.of(end).find(|&(free, _)| free == axis) {
            Some((_, unknown)) => u[unknown],
            None if self.drive == Drive::Motion(end as usize) => self.direction[axis].into(),
            None => Complex::ZERO,
        }
    }
}
