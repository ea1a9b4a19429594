//! Where generated bodies lie in a model of one dimension, which has no other places.

use std::sync::Arc;

use bs_physics::Field;

use super::lattice::Lattice;
use super::mesh::Mesh;

#[derive(Clone, Debug)]
pub struct PlacedMesh {
    /// The body of its first vertex.
    pub first: usize,
    pub mesh: Arc<Mesh>,
}

/// On three axes.
pub(crate) fn sites(lattices: &[Lattice], meshes: &[PlacedMesh]) -> Vec<Field> {
    let mut places = vec![Field::default(); 3];
    for more in lattices.iter().map(Lattice::sites).chain(meshes.iter().map(|it| it.mesh.places(1))) {
        places.iter_mut().zip(more).for_each(|(all, more)| all.append(more));
    }
    places
}
