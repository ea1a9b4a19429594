//! How much memory is left under each limit, so that work can be refused before a process is killed for it.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::process::Command;
use std::time::Duration;

use bs_diagnostic::{Diagnostic, Result};
use bs_os::{ProcessLimit, Resource, limited_cgroups, machine_name, open_file_limit, process_limits};
use bs_protocol::{Limit, Memory, Room, size_text};
use sysinfo::{MemoryRefreshKind, System};

/// The address space that glibc reserves for the allocations of each thread.
const ARENA: u64 = 64 << 20;
/// Arenas count as used, and still serve small needs.
const LEFT_IN_ARENAS: u64 = 16 << 20;
/// The code and stacks of a worker without a block.
const EMPTY_WORKER: u64 = 48 << 20;

/// For work that this process does alone.
pub fn check_memory(needed: u64) -> Result<()> {
    let Some(short) = own_memory().into_iter().find(|memory| needed > memory.free) else { return Ok(()) };
    let cause = format!(
        "this model needs about {} of memory, and this process has {}",
        size_text(needed),
        short.describe()
    );
    Err(Diagnostic::new(cause, "lower its count, or provide more memory"))
}

/// What this process may still take, under each limit that it has.
pub fn own_memory() -> Vec<Memory> {
    // A thread that has yet to start will want an arena too.
    let left = |limit: ProcessLimit| {
        memory_under(limit.resource, limit.most.saturating_sub(limit.used + ARENA).max(LEFT_IN_ARENAS))
    };
    process_limits().into_iter().map(left).chain(shared_memory()).collect()
}

/// What this machine has for the workers that this process starts, which inherit its limits.
pub fn room_for_workers() -> Room {
    let left = |limit: ProcessLimit| memory_under(limit.resource, limit.most.saturating_sub(EMPTY_WORKER));
    let for_each = process_limits().into_iter().map(left).min_by_key(|memory| memory.free);
    Room { for_all: shared_memory(), for_each, open_files: open_file_limit() }
}

/// Passes the room for workers to `report` once a second, from a thread of its own, while that returns true.
pub fn report_room(mut report: impl FnMut(Room) -> bool + Send + 'static) -> Result<()> {
    let repeat = move || {
        while report(room_for_workers()) {
            std::thread::sleep(Duration::from_secs(1));
        }
    };
    let thread = std::thread::Builder::new().spawn(repeat);
    thread.map(drop).map_err(|error| Diagnostic::failure(format_args!("cannot start a thread: {error}"), ""))
}

/// Under `ulimit -v`, a child would lose much of its address space to arenas. Only glibc takes notice.
pub fn spare_address_space(command: &mut Command) {
    if process_limits().iter().any(|limit| limit.resource == Resource::AddressSpace) {
        command.env("MALLOC_ARENA_MAX", "1");
    }
}

fn memory_under(resource: Resource, free: u64) -> Memory {
    let limit = match resource {
        Resource::AddressSpace => Limit::AddressSpace,
        Resource::DataSegment => Limit::DataSegment,
    };
    Memory { pool: pool(limit), limit, free }
}

/// What the machine has available, or what a cgroup leaves if that is less. None if the system does not say.
fn shared_memory() -> Option<Memory> {
    let mut system = System::new();
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let machine = (system.total_memory() > 0).then(|| (Limit::Machine, system.available_memory()));
    let groups = limited_cgroups();
    let limits = groups.iter().map(|group| (Limit::Cgroup, group.free)).chain(machine);
    let (limit, free) = limits.min_by_key(|&(_, free)| free)?;
    // Of equal limits, the outermost is shared most widely.
    let tightest = groups.iter().rev().min_by_key(|group| group.limit);
    Some(Memory { pool: pool((machine_name(), tightest.map(|group| &group.folder))), limit, free })
}

fn pool(name: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(name)
}
