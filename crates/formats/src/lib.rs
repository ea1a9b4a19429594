//! The files that bodyspring reads and writes. Nothing here prints.
//!
//! Internal to bodyspring: these items may change in any release.
#![doc(hidden)]

pub mod output;
pub mod records;
mod sheet;
pub mod table;
pub mod text;

pub use sheet::read_sheet;
