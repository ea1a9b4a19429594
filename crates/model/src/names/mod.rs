//! The names of bodies and springs. A chain or a grid costs a few bytes, however long it is.

mod bodies;
mod lattice;
mod spelling;
mod springs;

pub use bodies::Names;
pub(crate) use bodies::duplicate;
pub(crate) use spelling::is_mode;
pub use spelling::matches;
