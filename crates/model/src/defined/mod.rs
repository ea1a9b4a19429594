//! `[output.define]` and `time.stop_when`: expressions in the columns of one row.

mod compiler;
mod definitions;
mod formula;
mod row_layout;

pub(crate) use compiler::Matches;
pub(crate) use definitions::Definitions;
pub use row_layout::{Ending, RowLayout};
