//! The three programs together: real processes, sockets and signals.

#[path = "../common/mod.rs"]
mod common;

mod cancel;
mod checkpoints;
mod command_line;
mod elastic;
mod hosts;
mod inputs;
mod keys;
mod limits;
mod recovery;
mod sweeps;
mod text;
