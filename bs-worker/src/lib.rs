//! The worker's side of a computation on the bodyspring coordinator.
//!
//! Implement [`Part`] for work that goes in lock-step rounds, or [`Task`] for independent pieces, and
//! call [`Program::serve_if_asked`] first thing in `main`. The server's side is in `bs_server`.

mod children;
mod cli;
mod host;
mod keeper;
#[doc(hidden)]
pub mod os;
mod program;
#[doc(hidden)]
pub mod springs;
mod text_worker;
mod worker;

pub use program::{Part, Program, Task, Wire};
