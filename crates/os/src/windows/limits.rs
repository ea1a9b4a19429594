//! There is no `ulimit`, and a process may hold millions of handles.

use crate::process_limit::ProcessLimit;

pub fn raise_file_limit() {}

pub fn open_file_limit() -> Option<u64> {
    None
}

pub fn process_limits() -> Vec<ProcessLimit> {
    Vec::new()
}
