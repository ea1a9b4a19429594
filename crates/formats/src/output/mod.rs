//! Writing results: streams of rows and frames, sweeps, small reports and final states.

mod atomic;
mod csv;
mod frames;
mod growing;
mod report;
mod reread;
mod rows;
mod state;
mod statistic;
mod stream;
mod sweep;
mod target;

pub use atomic::{write_atomically, write_to};
pub use csv::{push_header, push_numbers};
pub use frames::{Frame, FrameWriter, FramesMark, Room};
pub use growing::Mark;
pub use report::{Cell, Report};
pub use reread::reread_rows;
pub use rows::RowWriter;
pub use state::write_state;
pub use statistic::Statistic;
pub use stream::{awaiting_reader, is_awaiting_reader};
pub use sweep::{
    Average, CaseFigures, CaseRow, Fingerprint, Group, KeptRow, SummaryFigure, SweepColumns, SweepLayout,
    SweepReports, SweepTable, journal_path,
};
pub use target::{check_targets, has_extension, is_stream};
