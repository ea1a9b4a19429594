//! Masses and springs on the coordinator.
//!
//! `client` hides how a client spells its messages, and `application` passes them to a `session` or a `sweep`.
//! A session makes a `job` of the model, and a `plan` runs the job's `split` in rounds. A sweep
//! hands its cases to the workers in `batches`.
//!
//! Internal to bodyspring: these items may change in any release.

mod application;
mod batches;
mod cli;
mod client;
mod faults;
mod footprint;
mod graph;
mod inputs;
mod job;
mod look;
mod pace;
mod partition;
mod plan;
mod private;
mod script;
mod session;
#[cfg(test)]
mod session_tests;
mod split;
mod sweep;
mod text_workers;
mod workers;

pub use bs_worker::os::check_memory;
pub use cli::{INTERRUPTED, main, serve_if_asked};
pub use footprint::limit_solves;
pub use private::PrivateServer;
