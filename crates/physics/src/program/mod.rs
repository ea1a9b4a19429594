//! The user's expressions: their values, slopes, bounds and poles, and their compiled form for batches of springs.

mod arithmetic;
mod bounds;
mod formula;
mod graph;
mod poles;
mod postfix;
mod slope;

pub(crate) use formula::{Formula, Registers, shapes};
pub use postfix::{Binary, Op, Program, Unary};
