//! Periods, lattices and the search for neighbours, in numbers only.

mod bonds;
mod lattice;
mod neighbours;
mod periods;
#[cfg(test)]
mod tests;
mod vectors;

pub(crate) use bonds::{Bonds, Bundle};
pub use lattice::Lattice;
pub(crate) use lattice::Way;
pub(crate) use neighbours::Neighbours;
pub use periods::Periods;
pub(crate) use vectors::{along, minus, place_of, spelt};
