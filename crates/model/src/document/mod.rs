//! The tree of values that a TOML or JSON file holds.

mod json;
mod node;
mod path;

pub use json::parse_json;
pub(crate) use node::{Node, choose};
