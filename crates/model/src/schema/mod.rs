//! Which keys a model file may hold.

mod check;
mod export;
pub(crate) mod keys;

pub(crate) use check::{check, resembles_a_key, unknown};
pub use export::json_schema;
