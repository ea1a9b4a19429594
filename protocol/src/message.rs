//! The binary messages. Each is one of these headers, followed by a payload that only its ends understand.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::LinkError;

#[derive(Debug, Serialize, Deserialize)]
pub enum ToWorker {
    /// With a block of the part that `kind` names.
    Load {
        kind: String,
    },
    Next,
    Save,
}

/// One for each `ToWorker`, in order.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum FromWorker {
    Loaded,
    NewState,
    Saved,
}

/// An epoch names one worker process: whatever replaces it gets a new one.
#[derive(Debug, Serialize, Deserialize)]
pub enum ToHost {
    Start { epoch: u64 },
    Stop { epoch: u64 },
    Leave,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum FromHost {
    Started {
        epoch: u64,
        pid: u32,
    },
    /// How it ended, and the tail of its error output.
    Ended {
        epoch: u64,
        report: String,
    },
}

/// A client's first message.
#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    /// Answered by a `Status`.
    Status,
    /// Each answered by a `Result<(), Diagnostic>` when it is done.
    Drain {
        host: String,
    },
    Move {
        worker: u64,
        host: String,
    },
    /// The rest of the conversation is the application's.
    Session,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Status {
    pub hosts: Vec<HostStatus>,
    pub runs: Vec<RunStatus>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct HostStatus {
    pub name: String,
    pub slots: usize,
    pub workers: usize,
    pub draining: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct RunStatus {
    pub id: u64,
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
}

/// A tuple gives a header and its payload.
pub fn try_encode(message: &impl Serialize) -> Result<Vec<u8>, LinkError> {
    postcard::to_extend(message, Vec::with_capacity(128)).map_err(LinkError::Unsendable)
}

/// Only for our own types. Whatever holds an application's value takes `try_encode`.
pub fn encode(message: &impl Serialize) -> Vec<u8> {
    try_encode(message).expect("our own types are plain")
}

/// Returns the rest too, which is a header's payload.
pub fn decode_start<T: DeserializeOwned>(bytes: &[u8]) -> Result<(T, &[u8]), LinkError> {
    postcard::take_from_bytes(bytes)
        .map_err(|error| LinkError::Garbled(format!("a message that cannot be read ({error})")))
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, LinkError> {
    match decode_start(bytes)? {
        (message, []) => Ok(message),
        _ => Err(LinkError::Garbled("a message with bytes to spare".into())),
    }
}
