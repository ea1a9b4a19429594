//! A periodic model as one cell of an endless lattice.

mod images;
mod path;

pub use path::Corner;
