//! All that differs between operating systems: processes, signals, limits, files and sockets.
//!
//! `unix/` serves Linux and macOS, and `windows/` has the same files with the same items. The comments in `unix/`
//! say what an item is for, and those in `windows/` only what differs.
//!
//! Internal to bodyspring: these items may change in any release.
#![doc(hidden)]

mod cgroup;
mod machine;
mod process_limit;
mod spawn;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

pub use cgroup::{Cgroup, limited_cgroups};
pub use machine::{cores, machine_identity};
pub use process_limit::{ProcessLimit, Resource};
pub use spawn::{ask_for_huge_pages, spawn_detached, spawn_tree};
pub use system::files::{is_in_use, is_same_file, is_same_name, is_stream, open_alone, open_stream};
pub use system::limits::{open_file_limit, process_limits, raise_file_limit};
pub use system::process::{
    ProcessTree, await_end, command_named, machine_name, name_process, own_executable, split_command,
    with_large_stack,
};
pub use system::signals::{
    exit_at_once, ignore_termination, interruption, relay_interrupts, termination, watch_interrupts,
};
pub use system::socket::{TimedSocket, allow_quick_restart, is_hang_up};
#[cfg(unix)]
use unix as system;
#[cfg(windows)]
use windows as system;
