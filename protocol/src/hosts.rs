//! What the server and its hosts say, and the requests with which a client manages them.

use serde::{Deserialize, Serialize};

use crate::room::Room;

/// An epoch names one worker process: whatever replaces it gets a new one. `Leave` comes from a server that is
/// ending, and `Drained` from one that goes on without this host. `Ping` is answered by `Pong`.
#[derive(Debug, Serialize, Deserialize)]
pub enum ToHost {
    Start { epoch: u64 },
    Stop { epoch: u64 },
    Leave,
    Drained,
    Ping { number: u64 },
}

/// A report says how the process ended, and quotes the tail of its error output.
#[derive(Debug, Serialize, Deserialize)]
pub enum FromHost {
    Started { epoch: u64, pid: u32 },
    Ended { epoch: u64, report: String },
    Pong { number: u64 },
    Room(Room),
}

/// A client's first message.
#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    /// Answered by a `Status`.
    Status,
    /// Answered by a `Result<(), Diagnostic>` when it is done.
    Drain { host: String },
    /// Answered as `Drain` is.
    Move { worker: u64, host: String },
    /// The rest of the conversation is the application's.
    Session,
    /// Answered as `Drain` is.
    Cancel { run: u64 },
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Status {
    pub hosts: Vec<HostStatus>,
    pub runs: Vec<RunStatus>,
    /// The latest, oldest first.
    pub events: Vec<HostEvent>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HostEvent {
    /// They count from 1.
    pub number: u64,
    pub host: String,
    pub change: HostChange,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum HostChange {
    Joined,
    Drained,
    Lost,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct HostStatus {
    pub name: String,
    pub slots: usize,
    pub workers: usize,
    pub draining: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct RunStatus {
    pub id: u64,
    /// It has no workers yet: its model is being expanded and solved, or it waits for a launcher.
    pub setting_up: bool,
    /// For tasks, how many are done.
    pub step: u64,
    pub recoveries: usize,
    /// How long it has stood still for snapshots, in all.
    pub snapshot_seconds: f64,
    pub workers: Vec<WorkerStatus>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct WorkerStatus {
    pub id: u64,
    pub host: String,
    pub pid: u32,
    pub bodies: usize,
    /// Its place among the run's workers, from 0.
    pub block: usize,
    /// The steps that it takes in a second of its own work; 0 until that has been measured.
    pub speed: f64,
}
