//! The unknowns of a solve: each axis of each body that is free to move.

use bs_linalg::Symmetric;
use bs_physics::{Field, GROUND, Network};

use super::link::Coupling;
use super::{Diagnostic, Name, Vector};

/// Past this, the matrices alone take several gigabytes.
const MOST_UNKNOWNS: usize = 12_000_000;

pub(super) struct Freedoms<'a> {
    pub(super) network: &'a Network,
    /// For each body and axis.
    numbers: Vec<[Option<u32>; 3]>,
    /// The body and the axis of each unknown.
    pub(super) owners: Vec<(usize, usize)>,
}

impl<'a> Freedoms<'a> {
    pub(super) fn new(network: &'a Network) -> Result<Self, Diagnostic> {
        Self::except(network, |_, _| false)
    }

    /// Also holds the axes of bodies for which `driven(body, axis)` is true.
    pub(super) fn except(
        network: &'a Network,
        driven: impl Fn(usize, usize) -> bool,
    ) -> Result<Self, Diagnostic> {
        if network.body_count() * network.dimensions > MOST_UNKNOWNS {
            return Err(Diagnostic::new(
                format!(
                    "this model is too large to solve: its bodies times its dimensions pass {MOST_UNKNOWNS}"
                ),
                "use fewer bodies, or `run` the model, which needs no matrix",
            ));
        }
        let (mut numbers, mut owners) = (vec![[None; 3]; network.body_count()], Vec::new());
        for (body, numbers) in numbers.iter_mut().enumerate() {
            for (axis, number) in numbers.iter_mut().enumerate().take(network.dimensions) {
                if network.held_at(body, axis).is_none() && !driven(body, axis) {
                    *number = Some(owners.len() as u32);
                    owners.push((body, axis));
                }
            }
        }
        Ok(Freedoms { network, numbers, owners })
    }

    pub(super) fn count(&self) -> usize {
        self.owners.len()
    }

    /// The axes on which a spring's end is free, each with its unknown.
    pub(super) fn of(&self, end: u32) -> impl Iterator<Item = (usize, usize)> + use<> {
        let numbers = if end == GROUND { [None; 3] } else { self.numbers[end as usize] };
        numbers.into_iter().enumerate().filter_map(|(axis, number)| Some((axis, number? as usize)))
    }

    pub(super) fn masses(&self) -> Vec<f64> {
        self.of_bodies(&self.network.bodies.mass)
    }

    /// A body's value for each of its unknowns.
    pub(super) fn of_bodies(&self, field: &Field) -> Vec<f64> {
        self.owners.iter().map(|&(body, _)| field.get(body)).collect()
    }

    /// The value at `to` less that at `from`, where whatever is held counts as zero.
    pub(super) fn across(&self, [from, to]: [u32; 2], values: &[f64]) -> Vector {
        let mut difference = [0.0; 3];
        self.of(to).for_each(|(axis, unknown)| difference[axis] = values[unknown]);
        self.of(from).for_each(|(axis, unknown)| difference[axis] -= values[unknown]);
        difference
    }

    /// Adds `force` at `from` and its opposite at `to`, as a spring in tension does.
    pub(super) fn pull(&self, [from, to]: [u32; 2], force: Vector, forces: &mut [f64]) {
        self.of(from).for_each(|(axis, unknown)| forces[unknown] += force[axis]);
        self.of(to).for_each(|(axis, unknown)| forces[unknown] -= force[axis]);
    }

    /// Zeros, with room for every spring.
    pub(super) fn empty_matrix(&self) -> Symmetric {
        let pairs =
            |a, b| self.of(a).flat_map(move |(_, row)| self.of(b).map(move |(_, column)| [row, column]));
        let within = (0..self.numbers.len() as u32).flat_map(|body| pairs(body, body));
        let between = self.network.springs.ends.iter().flat_map(|[from, to]| pairs(from, to));
        Symmetric::new(self.count(), &mut within.filter(|[row, column]| row < column).chain(between))
    }

    pub(super) fn stamp(&self, [from, to]: [u32; 2], coupling: Coupling, matrix: &mut Symmetric) {
        for (a, b, sign) in [(from, from, 1.0), (to, to, 1.0), (from, to, -1.0), (to, from, -1.0)] {
            for (row_axis, row) in self.of(a) {
                for (column_axis, column) in self.of(b) {
                    matrix.add(row, column, sign * coupling.entry(row_axis, column_axis));
                }
            }
        }
    }

    /// Writes the unknowns' values over their places in `base`, which has one field an axis.
    pub(super) fn spread(&self, values: &[f64], base: &[Field]) -> Vec<Field> {
        let value = |body: usize, axis: usize| {
            self.numbers[body][axis].map_or_else(|| base[axis].get(body), |unknown| values[unknown as usize])
        };
        (0..base.len()).map(|axis| (0..self.numbers.len()).map(|body| value(body, axis)).collect()).collect()
    }

    /// For a message, such as `body "b2" along y`.
    pub(super) fn describe(&self, unknown: usize, name: Name) -> String {
        let (body, axis) = self.owners[unknown];
        match self.network.dimensions {
            1 => format!("body \"{}\"", name(body)),
            _ => format!("body \"{}\" along {}", name(body), ["x", "y", "z"][axis]),
        }
    }
}
