//! The names of bodies and springs. A chain or a grid costs a few bytes, however long it is.

mod bodies;
mod candidates;
mod lattice;
mod run_index;
mod search;
mod spelling;
mod springs;
#[cfg(test)]
mod tests;
mod trigrams;

pub use bodies::Names;
pub(crate) use bodies::duplicate;
pub(crate) use search::Search;
pub(crate) use spelling::is_mode;
pub use spelling::matches;
