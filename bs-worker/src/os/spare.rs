//! A worker that is started before it is wanted, since starting one takes a third of a small run's time.
//!
//! It waits for a line with its epoch, and is then like any other.

use std::io::{self, Write};
use std::process::Child;

use bs_os::ProcessTree;

/// What a spare worker has in place of its epoch.
pub(crate) const SPARE: &str = "spare";

pub(super) struct Spare {
    pub(super) child: Child,
    pub(super) tree: ProcessTree,
}

impl Spare {
    /// None if it has died while it waited.
    pub(super) fn employ(mut self, epoch: u64, input: &str) -> Option<Spare> {
        let stdin = self.child.stdin.as_mut()?;
        if stdin.write_all(format!("{epoch}\n{input}").as_bytes()).is_ok() {
            return Some(self);
        }
        self.child.wait().ok();
        None
    }
}

/// The child's side. None if its parent has ended first.
pub(crate) fn await_epoch() -> Option<u64> {
    io::stdin().lines().next()?.ok()?.parse().ok()
}
