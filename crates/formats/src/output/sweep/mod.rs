//! A sweep's table, written as its cases finish.

mod average;
mod columns;
mod figure;
mod journal;
mod printed;
mod saved;
mod spelling;
mod table;

pub use average::{Average, Group, SweepLayout};
pub use columns::{CaseFigures, CaseRow, SweepColumns, SweepReports};
pub use figure::SummaryFigure;
pub use journal::{Fingerprint, journal_path};
pub use saved::KeptRow;
pub use table::SweepTable;
