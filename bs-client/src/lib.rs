//! Drives runs, sweeps and reports. Only `cli` parses options, prints or handles signals; the rest takes values,
//! returns values, and tells a [`Sink`] what happens meanwhile.
//!
//! Internal to bodyspring: these items may change in any release. The crate `bodyspring` is the public library.
#![doc(hidden)]

pub mod cli;
mod connection;
mod model;
mod page;
pub mod reports;
mod run;
mod sink;
mod sweep;

pub use connection::Server;
pub use model::{Given, ModelFile, method_named};
pub use run::{Run, RunOptions};
pub use sink::{Sink, Wish};
pub use sweep::{Study, Sweep, SweepOptions, Tally};
