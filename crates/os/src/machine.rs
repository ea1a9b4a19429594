//! The machine that this process runs on.

use std::env::consts::{ARCH, OS};

use crate::system::process::machine_name;

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// The same for two processes only if their solves give the same bits. The name alone is not enough: an emulator
/// has its machine's name, and another kind of processor.
pub fn machine_identity() -> String {
    format!("{} {OS} {ARCH}", machine_name())
}
