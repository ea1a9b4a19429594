//! The worker's side of a computation on the bodyspring coordinator.
//!
//! Implement [`Part`] for work that goes in lock-step rounds, or [`Task`] for independent pieces, and
//! call [`Program::serve_if_asked`] first thing in `main`. The server's side is in `bs_server`.

mod cli;
mod host;
mod launched;
#[doc(hidden)]
pub mod os;
mod program;
#[doc(hidden)]
pub mod springs;
mod work;
mod worker;

pub use program::Program;
pub use work::{Part, Task, Wire};
