//! The server's side of a computation on the bodyspring coordinator.
//!
//! Start a [`Cluster`], and give it a [`Plan`] for lock-step rounds, a [`Supervisor`] for tasks that
//! depend on each other's results, or an iterator of tasks. It starts the workers, replaces those that
//! are lost, and moves them between hosts. The worker's side is in `bs_worker`.

mod admin;
#[cfg(test)]
mod api_tests;
mod capacity;
mod cluster;
mod coordinator;
mod error;
mod inbox;
mod launch;
mod launch_commands;
mod ledger;
mod listener;
mod options;
mod outbox;
mod registry;
mod rounds;
mod run;
mod speedometer;
#[doc(hidden)]
pub mod springs;
mod tasks;
mod ticket;

pub use cluster::Cluster;
pub use error::{Error, report};
pub use options::ClusterOptions;
pub use rounds::Plan;
pub use tasks::Supervisor;
