//! The unknowns of a solve: each axis of each body that is free to move.

use bs_diagnostic::{Diagnostic, Reservation, Result, reserve};
use bs_linalg::Symmetric;
use bs_physics::{Field, Network, Tangent, Vectors};

/// Gives the name of the body that has an index.
pub type Name<'a> = &'a dyn Fn(usize) -> String;

/// Past this, the matrices alone take several gigabytes.
const MOST_UNKNOWNS: usize = 12_000_000;

pub(crate) struct Freedoms<'a> {
    pub(crate) network: &'a Network,
    /// For each body and axis.
    numbers: Vec<[Option<u32>; 3]>,
    /// The body and the axis of each unknown.
    pub(crate) owners: Vec<(usize, usize)>,
    _memory: Reservation,
}

/// What a solve holds beside its factors and eigenvectors, which `bs_linalg` reserves. The figures are measured
/// peaks of chains and grids, rounded up.
fn bytes_to_assemble(network: &Network) -> usize {
    let (bodies, springs, axes) = (network.body_count(), network.spring_count(), network.dimensions);
    let entries = (bodies + 2 * springs + 4 * network.springs.shapes.angles.springs().len()) * axes * axes;
    480 * springs + 48 * entries + 100 * bodies * axes
}

impl<'a> Freedoms<'a> {
    pub(crate) fn new(network: &'a Network) -> Result<Self> {
        Self::except(network, |_, _| false)
    }

    /// Also holds the axes of bodies for which `driven(body, axis)` is true.
    pub(crate) fn except(network: &'a Network, driven: impl Fn(usize, usize) -> bool) -> Result<Self> {
        if network.body_count() * network.dimensions > MOST_UNKNOWNS {
            return Err(Diagnostic::new(
                format!(
                    "this model is too large to solve: its bodies times its dimensions pass {MOST_UNKNOWNS}"
                ),
                "use fewer bodies, or `run` the model, which needs no matrix",
            ));
        }
        let _memory = reserve(bytes_to_assemble(network), "its matrices")?;
        let (mut numbers, mut owners) = (vec![[None; 3]; network.body_count()], Vec::new());
        for (body, numbers) in numbers.iter_mut().enumerate() {
            for (axis, number) in numbers.iter_mut().enumerate().take(network.dimensions) {
                if network.held_at(body, axis).is_none() && !driven(body, axis) {
                    *number = Some(owners.len() as u32);
                    owners.push((body, axis));
                }
            }
        }
        Ok(Freedoms { network, numbers, owners, _memory })
    }

    pub(crate) fn count(&self) -> usize {
        self.owners.len()
    }

    /// None where the body is held on that axis.
    pub(crate) fn unknown(&self, body: usize, axis: usize) -> Option<usize> {
        self.numbers[body][axis].map(|unknown| unknown as usize)
    }

    /// The axes on which a body is free, each with its unknown.
    pub(crate) fn of(&self, body: usize) -> impl Iterator<Item = (usize, usize)> + use<> {
        let numbers = self.numbers[body].into_iter().enumerate();
        numbers.filter_map(|(axis, number)| Some((axis, number? as usize)))
    }

    pub(crate) fn masses(&self) -> Vec<f64> {
        self.of_bodies(&self.network.bodies.mass)
    }

    /// A body's value for each of its unknowns.
    pub(crate) fn of_bodies(&self, field: &Field) -> Vec<f64> {
        self.owners.iter().map(|&(body, _)| field.get(body)).collect()
    }

    /// The unknowns' `values` as a vector at each body. Whatever is held counts as zero.
    pub(crate) fn vectors(&self, values: &[f64]) -> impl Vectors {
        |body, axis| self.unknown(body, axis).map_or(0.0, |unknown| values[unknown])
    }

    /// Adds the forces of a spring that has this `tension` to the unknowns' `forces`.
    pub(crate) fn pull(&self, spring: &Tangent, tension: f64, forces: &mut [f64]) {
        spring.gradient(-tension, |body, axis, force| {
            self.unknown(body, axis).into_iter().for_each(|unknown| forces[unknown] += force);
        });
    }

    /// Adds the product of a spring's matrix with the unknowns' `movement` to their `forces`.
    pub(crate) fn add_product(&self, spring: &Tangent, movement: &[f64], forces: &mut [f64]) {
        spring.product(self.vectors(movement), |body, axis, force| {
            self.unknown(body, axis).into_iter().for_each(|unknown| forces[unknown] += force);
        });
    }

    /// Each unknown that stretches a spring, with how much.
    pub(crate) fn gradient(&self, spring: &Tangent) -> Vec<(usize, f64)> {
        let mut gradient = Vec::new();
        spring.gradient(1.0, |body, axis, part| {
            gradient.extend(self.unknown(body, axis).map(|unknown| (unknown, part)));
        });
        gradient
    }

    /// The unknowns' values in `fields`, which has one an axis.
    pub(crate) fn gather(&self, fields: &[Field]) -> Vec<f64> {
        self.owners.iter().map(|&(body, axis)| fields[axis].get(body)).collect()
    }

    /// The matrix in which every spring has a unit stiffness in all directions.
    pub(crate) fn braces(&self) -> Symmetric {
        let mut braces = self.empty_matrix();
        for element in self.network.elements() {
            self.assemble(&element.strain(|_, _| 0.0).tangent(0.0, 0.0).isotropic(1.0), &mut braces);
        }
        braces
    }

    /// Zeros, with room for every spring.
    pub(crate) fn empty_matrix(&self) -> Symmetric {
        self.matrix_with_room(std::iter::empty())
    }

    /// Zeros, with room for every spring and at `more` places.
    pub(crate) fn matrix_with_room(&self, more: impl Iterator<Item = [usize; 2]>) -> Symmetric {
        let pairs =
            |a, b| self.of(a).flat_map(move |(_, row)| self.of(b).map(move |(_, column)| [row, column]));
        let within = (0..self.numbers.len()).flat_map(|body| pairs(body, body));
        let between = self.network.elements().flat_map(|element| {
            let later = move |(n, a)| element.bodies().skip(n + 1).flat_map(move |b| pairs(a, b));
            element.bodies().enumerate().flat_map(later)
        });
        Symmetric::new(
            self.count(),
            &mut within.chain(more).filter(|[row, column]| row < column).chain(between),
        )
    }

    pub(crate) fn assemble(&self, tangent: &Tangent, matrix: &mut Symmetric) {
        self.entries(tangent, |row, column, entry| matrix.add(row, column, entry));
    }

    /// Gives `add` each entry of a spring's matrix that joins two unknowns.
    pub(crate) fn entries(&self, tangent: &Tangent, mut add: impl FnMut(usize, usize, f64)) {
        tangent.entries(|[row_body, row_axis], [column_body, column_axis], entry| {
            if let Some((row, column)) =
                self.unknown(row_body, row_axis).zip(self.unknown(column_body, column_axis))
            {
                add(row, column, entry);
            }
        });
    }

    /// Writes the unknowns' values over their places in `base`, which has one field an axis.
    pub(crate) fn spread(&self, values: &[f64], base: &[Field]) -> Vec<Field> {
        let value = |body: usize, axis: usize| {
            self.numbers[body][axis].map_or_else(|| base[axis].get(body), |unknown| values[unknown as usize])
        };
        (0..base.len()).map(|axis| (0..self.numbers.len()).map(|body| value(body, axis)).collect()).collect()
    }

    /// For a message, such as `body "b2" along y`.
    pub(crate) fn describe(&self, unknown: usize, name: Name) -> String {
        let (body, axis) = self.owners[unknown];
        match self.network.dimensions {
            1 => format!("body \"{}\"", name(body)),
            _ => format!("body \"{}\" along {}", name(body), ["x", "y", "z"][axis]),
        }
    }
}
