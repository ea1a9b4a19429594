//! A sweep's table, written as its cases finish.

mod columns;
mod journal;
mod printed;
mod saved;
mod spelling;
mod table;

pub use columns::{CaseFigures, CaseRow, SweepColumns};
pub use journal::{Fingerprint, journal_path};
pub use saved::KeptRow;
pub use table::SweepTable;
