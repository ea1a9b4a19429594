//! `[[grid]]`: bodies in a sheet or a block. The first index changes fastest.

use std::ops::Range;

use bs_diagnostic::{Diagnostic, Result};
use bs_physics::{Ends, Rule, Spans};

use super::cells::periodic_counts;
use super::chain::shift;
use super::draft::Draft;
use super::slots::{AT, Origin, POTENTIAL, TENSION, Values, or, spring_slots};
use super::{census, laws};
use crate::document::Node;
use crate::expression::Space;
use crate::geometry::{Lattice, Way, along};

/// The ways from a body to its higher-numbered neighbours: three edges, then two diagonals of each face.
const WAYS: [[isize; 3]; 9] =
    [[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [-1, 1, 0], [1, 0, 1], [-1, 0, 1], [0, 1, 1], [0, -1, 1]];
const EDGES: usize = 3;

impl Draft<'_> {
    pub(super) fn add_grid(&mut self, grid: &Node) -> Result<()> {
        let (counts, first) = (census::grid_counts(grid, self.reader.scope)?, self.bodies.len());
        let shape = [counts[0], counts[1], counts.get(2).copied().unwrap_or(1)];
        if self.reader.dimensions == 2 && counts.len() == 3 {
            let cure = "set dimensions = 3, or give two counts";
            return Err(Diagnostic::new("a grid with three counts does not fit in two dimensions", cure)
                .at(grid.place_of("count")));
        }
        let mut bodies = self.lattice_bodies(grid, &counts, &Space::GridBodies { shape })?;
        let mut cell = Vec::from_iter((0..counts.len()).map(|axis| along(axis, 1.0)));
        let mut offset = 0.0;
        if self.reader.dimensions > 1 {
            for (axis, spacing) in self.spacings(grid, counts.len())?.into_iter().enumerate() {
                cell[axis] = along(axis, spacing);
                offset += or(bodies.get(AT.on(axis)).get(0), 0.0).abs();
                let stride: usize = shape[..axis].iter().product();
                shift(bodies.get_mut(AT.on(axis)), |body| (body / stride % shape[axis]) as f64 * spacing);
            }
        }
        self.append_bodies(bodies, Origin::Entry(grid.place()));
        let periodic = periodic_counts(grid, self.reader.scope, counts.len())?;
        let lattice = Lattice::simple(first, cell, counts, periodic);
        self.add_layout(grid, lattice.clone())?;

        let own_keys = grid.get("diagonals").filter(|diagonals| diagonals.value.is_object());
        let ways = if own_keys.is_some() || self.reader.scope.flag(grid, "diagonals")? {
            &WAYS[..]
        } else {
            &WAYS[..EDGES]
        };
        if lattice.periodic.contains(&true) {
            let (edges, diagonals) = ways.split_at(if own_keys.is_some() { EDGES } else { ways.len() });
            self.add_periodic_springs(grid, None, &lattice, edges, offset)?;
            return self.add_periodic_springs(grid, own_keys.as_ref(), &lattice, diagonals, offset);
        }
        let springs = match own_keys {
            None => self.grid_springs(grid, None, shape, ways)?,
            Some(diagonals) => self.mixed_springs(grid, &diagonals, shape)?,
        };
        for (_, from, to) in runs(shape, ways) {
            self.ends.push((first + from.start) as u32, (first + to) as u32, from.len());
        }
        self.laid_out.push(self.springs.len()..self.ends.len());
        self.append_springs(springs, Origin::Entry(grid.place()));
        Ok(())
    }

    /// A periodic grid's springs lie as a lattice's do.
    fn add_periodic_springs(
        &mut self,
        grid: &Node,
        own_keys: Option<&Node>,
        lattice: &Lattice,
        shifts: &[[isize; 3]],
        offset: f64,
    ) -> Result<()> {
        let bonds =
            lattice.bonds(&Vec::from_iter(shifts.iter().map(|&shift| Way { from: 0, to: 0, shift })), offset);
        self.check_own_images(grid, &bonds)?;
        let space =
            Space::Bonds { bonds: &bonds, places: &[], first: lattice.first, shape: Some(lattice.shape()) };
        let springs = self.springs_with(grid, own_keys, &space)?;
        self.append_bonds(grid, &bonds, &Spans::all(space.len()), &springs);
        Ok(())
    }

    /// The diagonals take from the grid whatever keys they do not give themselves.
    fn springs_with(&mut self, grid: &Node, own_keys: Option<&Node>, space: &Space) -> Result<Values> {
        let slots = spring_slots(self.reader.dimensions);
        let mut springs = self.reader.values(grid, slots, space)?;
        if let Some(own_keys) = own_keys {
            for (slot, field) in self.reader.values(own_keys, slots, space)?.0 {
                if own_keys.get(slot.key).is_some()
                    || (slot == TENSION && own_keys.get(POTENTIAL.key).is_some())
                {
                    *springs.get_mut(slot) = field;
                }
            }
        }
        laws::check_new(own_keys.unwrap_or(grid), &springs)?;
        Ok(springs)
    }

    fn spacings(&self, grid: &Node, counts: usize) -> Result<Vec<f64>> {
        let node = grid.require("spacing", "1")?;
        let spacings = match node.value.as_array() {
            None => vec![node.clone(); counts],
            Some(items) if items.len() == counts => node.items().collect(),
            Some(_) => {
                return Err(node.mismatch(&format!("one number or {counts}"), "give one for each count"));
            }
        };
        spacings.iter().map(|spacing| self.reader.scope.checked(spacing, Rule::Positive)).collect()
    }

    fn grid_springs(
        &mut self,
        grid: &Node,
        own_keys: Option<&Node>,
        shape: [usize; 3],
        ways: &[[isize; 3]],
    ) -> Result<Values> {
        let mut ends = Ends::default();
        runs(shape, ways).for_each(|(_, from, to)| ends.push(from.start as u32, to as u32, from.len()));
        self.springs_with(grid, own_keys, &Space::GridSprings { shape, ends: &ends })
    }

    fn mixed_springs(&mut self, grid: &Node, own_keys: &Node, shape: [usize; 3]) -> Result<Values> {
        let edges = self.grid_springs(grid, None, shape, &WAYS[..EDGES])?;
        let diagonals = self.grid_springs(grid, Some(own_keys), shape, &WAYS[EDGES..])?;

        let (mut springs, mut unused) =
            (Values::empty(spring_slots(self.reader.dimensions)), [(edges, 0), (diagonals, 0)]);
        for (way, from, _) in runs(shape, &WAYS) {
            let (values, taken) = &mut unused[usize::from(way >= EDGES)];
            springs.append_some(values, &(*taken..*taken + from.len()).into());
            *taken += from.len();
        }
        Ok(springs)
    }
}

/// Row by row, each way's springs: the way's index, the bodies that they leave, and the first that they reach.
/// The kernels are fast because each of these is one long run.
fn runs(shape: [usize; 3], ways: &[[isize; 3]]) -> impl Iterator<Item = (usize, Range<usize>, usize)> + '_ {
    let [nx, ny, nz] = shape;
    (0..ny * nz).flat_map(move |row| {
        ways.iter().enumerate().filter_map(move |(way, &[dx, dy, dz])| {
            let y = (row % ny).checked_add_signed(dy).filter(|&y| y < ny)?;
            let z = (row / ny).checked_add_signed(dz).filter(|&z| z < nz)?;
            let (from, len) = (row * nx + usize::from(dx < 0), nx - dx.unsigned_abs());
            (len > 0).then_some((way, from..from + len, (z * ny + y) * nx + usize::from(dx > 0)))
        })
    })
}
