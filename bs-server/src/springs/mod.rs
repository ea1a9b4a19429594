//! Masses and springs on the coordinator.
//!
//! `application` admits a caller, `client` hides how it spells its messages, and `driver` passes them to a
//! `session`, or `sweep` takes them as cases. A session makes a `job` of the model, and a `plan` runs its `split`.
//!
//! Internal to bodyspring: these items may change in any release.

mod application;
mod cli;
mod client;
mod driver;
mod faults;
mod graph;
mod job;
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
pub use private::PrivateServer;
