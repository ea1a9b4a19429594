//! Which keys a model file may hold.

mod check;
mod export;
pub(crate) mod keys;

pub(crate) use check::{check, unknown};
pub use export::json_schema;
