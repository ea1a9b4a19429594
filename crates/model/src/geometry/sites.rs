//! Where generated bodies lie in a model of one dimension, which has no other places.

use std::ops::Range;
use std::sync::Arc;

use bs_physics::{Field, norm};

use super::lattice::Lattice;
use super::mesh::Mesh;

#[derive(Clone, Debug)]
pub struct PlacedMesh {
    /// The body of its first vertex.
    pub first: usize,
    pub mesh: Arc<Mesh>,
}

impl PlacedMesh {
    pub fn bodies(&self) -> Range<usize> {
        self.first..self.first + self.mesh.vertices.len()
    }
}

/// On three axes.
pub(crate) fn sites(lattices: &[Lattice], meshes: &[PlacedMesh]) -> Vec<Field> {
    let mut places = vec![Field::default(); 3];
    for more in lattices.iter().map(Lattice::sites).chain(meshes.iter().map(|it| it.mesh.places(1))) {
        places.iter_mut().zip(more).for_each(|(all, more)| all.append(more));
    }
    places
}

/// The same, with each entry moved along x past the one before: by one cell, or by a tenth of a mesh's width.
pub(crate) fn side_by_side(lattices: &[Lattice], meshes: &[PlacedMesh]) -> Vec<Field> {
    let mut places = sites(lattices, meshes);
    let (mut x, mut free_from) = (std::mem::take(&mut places[0]).into_vec(), None);
    // A periodic one has the images of its first bodies beside it.
    let gap = |lattice: &Lattice| norm(&lattice.cell[0]) * if lattice.periodic[0] { 2.0 } else { 1.0 };
    let cells = lattices.iter().map(|lattice| (lattice.bodies(), Some(gap(lattice))));
    for (bodies, cell) in cells.chain(meshes.iter().map(|mesh| (mesh.bodies(), None))) {
        let x = &mut x[bodies];
        let [low, high] = [f64::min, f64::max].map(|pick| x.iter().copied().reduce(pick).unwrap_or(0.0));
        let shift = free_from.map_or(0.0, |free: f64| free - low);
        x.iter_mut().for_each(|x| *x += shift);
        free_from = Some(high + shift + cell.unwrap_or(0.1 * (high - low)));
    }
    places[0] = x.into_iter().collect();
    places
}
