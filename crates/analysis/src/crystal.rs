//! A network as one cell of an endless lattice, and the frequencies of its Bloch waves.
//!
//! In a wave `q`, the image of a body `n` cells on moves as that body does, times `exp(2πi q·n)`. So the stiffness and
//! the mass are Hermitian matrices of the cell's own unknowns.

use std::f64::consts::TAU;

use bs_diagnostic::{Diagnostic, Result};
use bs_linalg::{Complex, Hermitian, hermitian_eigenvectors};
use bs_physics::{Element, Field, Network, Tangent, Vector, dot};

use crate::freedoms::{Freedoms, Name};
use crate::inertia::inerters;
use crate::loaded::LoadedSpring;
use crate::modes::unknown_count;
use crate::unsuited::{refuse_breaks, refuse_position_feedback};
use crate::vibration::overflow;

/// Each wavevector takes a dense solve of this size.
const MOST_UNKNOWNS: usize = 2000;

/// A spring's stiffness or its inertance, between images of its bodies.
struct Coupling<'a> {
    tangent: Tangent<'a>,
    members: Vec<Member>,
    /// How much of the stiffness across it may be rounding.
    doubt: f64,
}

#[derive(Clone, Copy)]
struct Member {
    /// The number that the tangent has for it.
    label: usize,
    body: usize,
    /// How many of each period its image lies away.
    cell: Vector,
}

pub struct Crystal<'a> {
    freedoms: Freedoms<'a>,
    masses: Vec<f64>,
    springs: Vec<Coupling<'a>>,
    inerters: Vec<Coupling<'a>>,
}

/// Some couplings in one wave, each with the phases of its members.
struct Phased<'a> {
    freedoms: &'a Freedoms<'a>,
    couplings: Vec<(&'a Coupling<'a>, Vec<Complex>)>,
}

impl<'a> Crystal<'a> {
    /// Refuses a cell that is too large.
    pub fn check_size(network: &Network) -> Result<()> {
        match unknown_count(network) {
            0 => Err(Diagnostic::new(
                "no body is free to move, so there are no bands",
                "take `fixed` or `motion` off a body",
            )),
            1..=MOST_UNKNOWNS => Ok(()),
            count => Err(Diagnostic::new(
                format!(
                    "`bands` takes the whole model as one cell, and its {count} unknowns pass the limit of {MOST_UNKNOWNS}"
                ),
                "make it a single cell of the lattice, with a count of 1 along each period",
            )),
        }
    }

    /// For small vibrations `about` some displacements. `cells_of` gives the cell of each of a spring's bodies.
    pub fn new(
        network: &'a Network,
        about: &[Field],
        name: Name,
        cells_of: &mut dyn FnMut(&Element) -> Result<Vec<Vector>>,
    ) -> Result<Self> {
        Self::check_size(network)?;
        refuse_position_feedback(network, "bands", name)?;
        refuse_breaks(network, about, "at rest", name)?;
        let (freedoms, mut springs) = (Freedoms::new(network)?, Vec::with_capacity(network.spring_count()));
        for spring in LoadedSpring::vibrating(network, about, name) {
            let spring = spring?;
            let (tangent, element) = (spring.stiffness.apart(), spring.element);
            let members = tangent.bodies().zip(element.bodies()).zip(cells_of(&element)?);
            let members = members.map(|((label, body), cell)| Member { label, body, cell }).collect();
            springs.push(Coupling { tangent, members, doubt: spring.doubt_across(about) });
        }
        let inerter = |(spring, tangent): (usize, Tangent<'a>)| Coupling {
            tangent: tangent.apart(),
            members: springs[spring].members.clone(),
            doubt: 0.0,
        };
        let inerters = network.inerters().iter().zip(inerters(network)).map(inerter).collect();
        Ok(Crystal { masses: freedoms.masses(), freedoms, springs, inerters })
    }

    pub fn unknowns(&self) -> usize {
        self.masses.len()
    }

    /// The lowest `count` angular frequencies at `q`, in units of the reciprocal vectors. An unstable wave has minus its
    /// rate of growth. Joints add none, unless an inerter resists them in this wave.
    pub fn omegas(&self, q: Vector, count: usize) -> Result<Vec<f64>> {
        let [springs, inerters] =
            [&self.springs, &self.inerters].map(|it| Phased::new(&self.freedoms, it, q));
        let (stiffness, mut mass) = (springs.matrix(), inerters.matrix());
        self.masses.iter().enumerate().for_each(|(unknown, &own)| mass.add(unknown, unknown, own.into()));
        if !(stiffness.is_finite() && mass.is_finite()) {
            return Err(overflow().into());
        }
        let omega = |shape: &Vec<Complex>| {
            let own: f64 = shape.iter().zip(&self.masses).map(|(part, mass)| mass * part.norm_sqr()).sum();
            let [energy, rounding] = springs.square(shape);
            let square = if energy.abs() <= rounding && rounding.is_finite() {
                0.0
            } else {
                energy / (own + inerters.square(shape)[0])
            };
            square.abs().sqrt().copysign(square)
        };
        let mut omegas =
            Vec::from_iter(hermitian_eigenvectors(stiffness, mass)?.iter().take(count).map(omega));
        omegas.sort_by(f64::total_cmp);
        if omegas.iter().all(|omega| omega.is_finite()) { Ok(omegas) } else { Err(overflow().into()) }
    }
}

impl Coupling<'_> {
    fn place_of(&self, label: usize) -> usize {
        self.members
            .iter()
            .position(|member| member.label == label)
            .expect("a tangent has only its own bodies")
    }
}

impl<'a> Phased<'a> {
    fn new(freedoms: &'a Freedoms<'a>, couplings: &'a [Coupling<'a>], q: Vector) -> Self {
        let phase = |member: &Member| {
            let turns = dot(&q, &member.cell);
            let (sin, cos) = libm::sincos(TAU * (turns - turns.round()));
            Complex::new(cos, sin)
        };
        let couplings = couplings.iter().map(|it| (it, it.members.iter().map(phase).collect())).collect();
        Phased { freedoms, couplings }
    }

    fn matrix(&self) -> Hermitian {
        let mut matrix = Hermitian::zeros(self.freedoms.count());
        for (coupling, phases) in &self.couplings {
            let find = |[label, axis]: [usize; 2]| {
                let place = coupling.place_of(label);
                Some((self.freedoms.unknown(coupling.members[place].body, axis)?, phases[place]))
            };
            coupling.tangent.entries(|row, column, entry| {
                if let Some(((row, behind), (column, ahead))) = find(row).zip(find(column)) {
                    matrix.add(row, column, behind.conj() * ahead * entry);
                }
            });
        }
        matrix
    }

    /// `shape† matrix shape`, and how much of it may be rounding. Summed spring by spring, it keeps the digits of a
    /// long wave that the matrix would lose.
    fn square(&self, shape: &[Complex]) -> [f64; 2] {
        let (mut sum, mut rounding) = (0.0, 0.0);
        for (coupling @ Coupling { tangent, members, doubt }, phases) in &self.couplings {
            let movement = |label: usize, axis: usize| {
                let place = coupling.place_of(label);
                let unknown = self.freedoms.unknown(members[place].body, axis);
                unknown.map_or(Complex::ZERO, |unknown| shape[unknown] * phases[place])
            };
            let [along, across] = [tangent.along, tangent.across].map(|part| 1e-13 * part.abs());
            for part in [|it: Complex| it.re, |it: Complex| it.im] {
                let movement = |label, axis| part(movement(label, axis));
                sum += tangent.square(movement);
                rounding += tangent.with(along, across + doubt).gross_square(movement);
            }
            // The rounding of the shape itself.
            let unknowns = members.iter().flat_map(|member| self.freedoms.of(member.body));
            rounding += 1e-11 * (along + across) * unknowns.map(|(_, it)| shape[it].norm_sqr()).sum::<f64>();
        }
        [sum, rounding]
    }
}
