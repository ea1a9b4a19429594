//! Writing results: streams of rows, small reports and final states.

mod atomic;
mod csv;
mod report;
mod reread;
mod rows;
mod state;
mod stream;
mod target;

pub use atomic::{write_atomically, write_to};
pub use report::{Cell, Report};
pub use reread::reread_rows;
pub use rows::{Mark, RowWriter};
pub use state::write_state;
pub use stream::{awaiting_reader, is_awaiting_reader};
pub use target::{check_targets, has_extension};
