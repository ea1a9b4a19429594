//! Refuses a model that would not fit, before the kernel kills a process for it.

use bs_diagnostic::{Diagnostic, Result};

const GIB: f64 = (1u64 << 30) as f64;

/// Where the system does not say how much is free, everything passes.
pub fn check_memory(needed: u64) -> Result<()> {
    match free_memory() {
        Some(free) if needed > free => Err(Diagnostic::new(
            format_args!(
                "this model needs about {:.1} GiB of memory, and {:.1} GiB are free",
                needed as f64 / GIB,
                free as f64 / GIB
            ),
            "lower its count, or use a larger machine",
        )),
        _ => Ok(()),
    }
}

/// In bytes: what the machine has available, or its container's limit if that is less.
fn free_memory() -> Option<u64> {
    let read = |path: &str| std::fs::read_to_string(path).unwrap_or_default();
    let available = read("/proc/meminfo")
        .lines()
        .find_map(|line| line.strip_prefix("MemAvailable:")?.trim().strip_suffix(" kB")?.parse::<u64>().ok());
    let container = read("/sys/fs/cgroup/memory.max").trim().parse().ok();
    available.map(|kibibytes| kibibytes * 1024).into_iter().chain(container).min()
}
