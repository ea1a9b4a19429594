//! All that differs between operating systems, for the worker and on behalf of the server.
//!
//! Internal to bodyspring: these items may change in any release.

mod memory;
pub(crate) mod system;

pub use crate::children::{Children, ask_for_huge_pages, key_line, worker_command};
pub use crate::keeper::{keeper_command, key_copy_name};
pub use memory::check_memory;
pub use system::{machine_name, name_process, own_executable, raise_file_limit, report};
