//! Periods, lattices, meshes and the search for neighbours, in numbers only.

mod bonds;
mod lattice;
mod mesh;
mod neighbours;
mod periods;
mod sites;
#[cfg(test)]
mod tests;
mod vectors;
mod zone;

pub(crate) use bonds::{Bonds, Bundle};
pub use lattice::Lattice;
pub(crate) use lattice::Way;
pub use mesh::Mesh;
pub(crate) use neighbours::Neighbours;
pub use periods::Periods;
pub use sites::PlacedMesh;
pub(crate) use sites::{side_by_side, sites};
pub use vectors::place_of;
pub(crate) use vectors::{along, minus, plus, spelt};
pub(crate) use zone::Zone;
