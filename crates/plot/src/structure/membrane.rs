//! A one-dimensional model that is a sheet or a block, whose displacement is then a field over its sites.

use std::ops::Range;

use bs_model::{Lattice, Model};

use super::faces::has_faces;
use super::layout::MOST_WHOLE;

/// A ladder of two chains is better drawn as those.
pub(super) fn is_membrane(model: &Model) -> bool {
    let is_wide = |lattice: &Lattice| {
        lattice.counts.iter().filter(|&&count| count * lattice.basis.len() > 2 && count > 1).count() > 1
    };
    model.network.dimensions == 1
        && model.network.body_count() > MOST_WHOLE
        && (model.lattices.iter().any(is_wide) || !model.meshes.is_empty())
}

/// The bodies of each chain, grid, lattice and mesh, and whether it has faces.
pub(super) fn entries(model: &Model) -> impl Iterator<Item = (Range<usize>, bool)> {
    let meshes = model.meshes.iter();
    (model.lattices.iter().map(|lattice| (lattice.bodies(), has_faces(lattice))))
        .chain(meshes.map(|it| (it.bodies(), !it.mesh.triangles.is_empty())))
}
