//! What `ulimit` allows this process.

use rustix::process::Resource::{As, Data, Nofile};
use rustix::process::{Rlimit, getrlimit, setrlimit};

use crate::process_limit::{ProcessLimit, Resource};

const MOST_OPEN_FILES: u64 = 65_536;
/// macOS may refuse more than this, its `OPEN_MAX`, even where the hard limit is infinite.
const MOST_OPEN_FILES_ON_MACOS: u64 = 10_240;

/// A worker costs its parent three descriptors, and the usual soft limit is 1,024, or 256 on macOS.
pub fn raise_file_limit() {
    let limit = getrlimit(Nofile);
    let raise = |most: u64| {
        let wanted = limit.maximum.unwrap_or(u64::MAX).min(most);
        limit.current.is_none_or(|current| current >= wanted)
            || setrlimit(Nofile, Rlimit { current: Some(wanted), ..limit }).is_ok()
    };
    if !raise(MOST_OPEN_FILES) {
        raise(MOST_OPEN_FILES_ON_MACOS);
    }
}

pub fn open_file_limit() -> Option<u64> {
    getrlimit(Nofile).current
}

/// Only Linux says how much of each is used.
pub fn process_limits() -> Vec<ProcessLimit> {
    if !cfg!(target_os = "linux") {
        return Vec::new();
    }
    let read = |(resource, limit, line)| {
        Some(ProcessLimit {
            resource,
            most: getrlimit(limit).current?,
            used: status_bytes(line).unwrap_or(0),
        })
    };
    let kinds = [(Resource::AddressSpace, As, "VmSize:"), (Resource::DataSegment, Data, "VmData:")];
    kinds.into_iter().filter_map(read).collect()
}

fn status_bytes(line: &str) -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.lines().find_map(|text| text.strip_prefix(line)?.trim().strip_suffix(" kB"))?;
    Some(kibibytes.parse::<u64>().ok()? * 1024)
}
