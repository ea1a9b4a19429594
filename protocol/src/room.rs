//! What a machine's limits leave for more work.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Hash, PartialEq, Serialize, Deserialize)]
pub enum Limit {
    Machine,
    Cgroup,
    AddressSpace,
    DataSegment,
}

/// The memory that is left under one limit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Memory {
    /// The same for all who draw on this memory, as the tasks of a Slurm job on one node do.
    pub pool: u64,
    pub limit: Limit,
    /// In bytes.
    pub free: u64,
}

/// What a host has for workers. None is no limit that it knows of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Room {
    pub for_all: Option<Memory>,
    /// Each process has a limit of its own.
    pub for_each: Option<Memory>,
    pub open_files: Option<u64>,
}

impl Memory {
    /// As in "the server has ...".
    pub fn describe(&self) -> String {
        let under = match self.limit {
            Limit::Machine => "on its machine",
            Limit::Cgroup => "in its cgroup (the limit of a container, a Slurm job or a systemd unit)",
            Limit::AddressSpace => "under `ulimit -v`",
            Limit::DataSegment => "under `ulimit -d`",
        };
        format!("{} left {under}", size_text(self.free))
    }
}

pub fn size_text(bytes: u64) -> String {
    match bytes.div_ceil(1 << 20) {
        mebibytes @ ..1024 => format!("{mebibytes} MiB"),
        mebibytes => format!("{:.1} GiB", mebibytes as f64 / 1024.0),
    }
}
