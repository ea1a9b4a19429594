//! All that differs between operating systems, for the worker and on behalf of the server: processes and
//! their groups, signals, limits and memory.
//!
//! Internal to bodyspring: these items may change in any release.

mod cgroup;
mod children;
mod memory;
mod process;
mod signals;
pub(crate) mod watchdog;

pub(crate) use children::WORKER_FLAG;
pub use children::{Children, read_key_and_follow_parent};
pub use memory::{check_memory, own_memory, report_room, room_for_workers, spare_address_space};
pub use process::{
    ask_for_huge_pages, command_named, cores, machine_name, name_process, open_file_limit, own_executable,
    raise_file_limit, report, spawn_detached,
};
pub(crate) use signals::ignore_termination;
pub use signals::{interruption, termination};
pub use watchdog::{key_copy_name, watchdog_command};
