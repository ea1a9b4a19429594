//! Child processes and memory, for the worker and on behalf of the server. What differs between operating
//! systems is in `bs_os`, whose items are here too.
//!
//! Internal to bodyspring: these items may change in any release.

mod children;
mod exit;
mod memory;
pub(crate) mod spare;
pub(crate) mod watchdog;

pub use bs_os::*;
pub(crate) use children::WORKER_FLAG;
pub use children::{Children, read_key_and_follow_parent};
pub use exit::report;
pub use memory::{check_memory, own_memory, report_room, room_for_workers, spare_address_space};
pub use watchdog::{key_copy_name, watchdog_command};
