//! The user's expressions: their values, slopes, bounds and poles, and their compiled form for batches of springs.

mod arithmetic;
mod bounds;
mod derivative;
mod formula;
mod graph;
mod machine;
mod poles;
mod postfix;
mod slope;

pub(crate) use formula::{Formula, shapes};
pub(crate) use machine::Registers;
pub use postfix::{Binary, Op, Program, Unary};
