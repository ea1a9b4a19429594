//! Checkpoints. docs/checkpoints.md describes their formats, which every later release must read.

mod contents;
mod file;
mod format1;
mod saved_run;
#[cfg(test)]
mod tests;

pub use contents::{Header, SavedFrames, Settings, Spacing};
pub use file::damaged;
pub use saved_run::SavedRun;
