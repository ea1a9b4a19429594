//! Turning the values of a document into numbers, with the model's parameters and seed.

mod common_errors;
mod parameters;
mod rule;
mod values;

pub(crate) use common_errors::state_in;
pub(crate) use parameters::used_first;
pub(crate) use rule::check;
pub(crate) use values::{IN_SIGNAL, IN_TENSION, Scope, braces, in_braces};
