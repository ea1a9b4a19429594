//! TIME and STATE: what a client and the server say in a session.

use std::str::FromStr;
use std::sync::Arc;

use bs_diagnostic::Diagnostic;
use bs_model::{Names, Overrides, Schedule, Setup, Source};
use bs_physics::{Motion, State, Statistics};
use serde::{Deserialize, Serialize};

/// The name of our own program in a greeting.
pub const SPRINGS: &str = "springs";
pub const MOST_WORKERS_IN_A_RUN: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum WorkerCount {
    PerBody,
    /// One per body for a small model, and otherwise as `Auto`.
    PerBodyIfFew,
    Auto,
    Exactly(usize),
}

impl FromStr for WorkerCount {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match (text, text.parse()) {
            ("per-body", _) => Ok(WorkerCount::PerBody),
            ("auto", _) => Ok(WorkerCount::Auto),
            (_, Ok(count @ 1..=MOST_WORKERS_IN_A_RUN)) => Ok(WorkerCount::Exactly(count)),
            _ => Err(format!("give per-body, auto, or a number from 1 to {MOST_WORKERS_IN_A_RUN}")),
        }
    }
}

/// A whole run at one step, however it was split.
#[derive(Clone, Serialize, Deserialize)]
pub struct Snapshot {
    pub step: u64,
    pub state: State,
    /// One for each column.
    pub statistics: Vec<Statistics>,
}

#[derive(Serialize, Deserialize)]
pub struct RunRequest {
    pub source: Source,
    pub overrides: Overrides,
    pub workers: WorkerCount,
    /// Whether to keep statistics of every step.
    pub watch: bool,
    pub trace: bool,
    pub resume: Option<(Setup, Arc<Snapshot>)>,
}

#[derive(Serialize, Deserialize)]
pub struct SweepRequest {
    pub overrides: Overrides,
    pub workers: WorkerCount,
    pub cases: usize,
}

#[derive(Serialize, Deserialize)]
pub enum ToServer {
    /// Answered by `Ready`.
    System(Box<RunRequest>),
    /// Answered by any number of `State`s, and then `Reached`.
    Time { until: u64 },
    /// Cuts short the `Time` in hand, if there is one.
    Halt,
    /// Answered by `Snapshot`, after the rows up to its step and before the rest.
    Save,
    /// Answered by `Motion`: of these bodies, or of all.
    Look { bodies: Option<Vec<usize>> },
    /// Answered by `SweepReady`.
    Sweep(SweepRequest),
    /// Answered by `CaseDone`, in any order.
    Case { number: usize, source: Source },
}

#[derive(Serialize, Deserialize)]
pub struct Ready {
    pub names: Names,
    pub columns: Vec<String>,
    pub schedule: Schedule,
    pub seed: u64,
    pub bodies: usize,
    pub springs: usize,
    pub workers: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Reached {
    pub step: u64,
    /// The last row, where it falls off the interval; else empty. A resumed run would not have it.
    pub odd_row: Vec<f64>,
    /// Of each column, once a watched run has reached its last step.
    pub statistics: Vec<Statistics>,
    pub recoveries: usize,
}

#[derive(Serialize, Deserialize)]
pub enum FromServer {
    Notes(Vec<Diagnostic>),
    /// The messages so far in words, one a line, if the request asked for them.
    Trace(Vec<String>),
    /// The session's last message. It has a place if, and only if, the model is at fault.
    Failed(Diagnostic),
    Ready(Box<Ready>),
    /// The step that has been reached, and the new rows, each `t` and then the columns.
    State {
        step: u64,
        rows: Vec<f64>,
    },
    Reached(Reached),
    Snapshot(Box<Setup>, Arc<Snapshot>),
    Motion(Motion),
    SweepReady {
        workers: usize,
    },
    CaseDone {
        number: usize,
        /// The case's column names, with their statistics.
        outcome: Result<Vec<(String, Statistics)>, Diagnostic>,
    },
}
