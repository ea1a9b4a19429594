//! TIME and STATE: what a client and the server say in a session.

use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use bs_diagnostic::Diagnostic;
use bs_model::{Names, Overrides, Schedule, Setup, Source};
use bs_physics::{Motion, Setting, Spans, State, Statistics};
use serde::{Deserialize, Serialize};

use crate::cases::{Results, SweepModel};
use crate::parcel::Parcel;

/// The name of our own program in a greeting.
pub const SPRINGS: &str = "springs";
pub const MOST_WORKERS_IN_A_RUN: usize = 1024;
/// Past this, a count of steps would not be exact as a float.
pub const MOST_STEPS: u64 = 1 << 53;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum WorkerCount {
    PerBody,
    /// One per body for a small model, and otherwise as `Auto`.
    PerBodyIfFew,
    Auto,
    Exactly(usize),
    /// A block for each slot, split again as the hosts change.
    Elastic,
    /// As `Auto`, but never one per body: a caller who loops would notice their start.
    Quickest,
}

impl FromStr for WorkerCount {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match (text, text.parse()) {
            ("per-body", _) => Ok(WorkerCount::PerBody),
            ("auto", _) => Ok(WorkerCount::Auto),
            ("elastic", _) => Ok(WorkerCount::Elastic),
            (_, Ok(count @ 1..=MOST_WORKERS_IN_A_RUN)) => Ok(WorkerCount::Exactly(count)),
            _ => Err(format!("give per-body, auto, elastic, or a number from 1 to {MOST_WORKERS_IN_A_RUN}")),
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
    /// As the last step had them.
    pub inputs: Vec<Setting>,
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
    pub model: SweepModel,
    pub workers: WorkerCount,
    pub cases: usize,
}

/// A chain as the original program has it.
#[derive(Clone, Debug, PartialEq)]
pub struct Chain {
    pub masses: Vec<f64>,
    /// One more than the masses; None is `FREE`.
    pub springs: Vec<Option<f64>>,
}

impl Chain {
    pub const FRICTION: f64 = 0.1;
}

/// A run is either scheduled by its model, with `System` and `Time`, or stepped by its client, with the messages
/// from `Chain` to `Advance`. Those are spelt only in text, whose reader checks their numbers.
#[derive(Serialize, Deserialize)]
pub enum ToServer {
    /// Answered by `Ready`.
    System(Box<RunRequest>),
    /// Answered by any number of `State`s, and then `Reached`. `inputs` are new values, by index.
    Time { until: u64, inputs: Vec<(usize, f64)> },
    /// Cuts short the `Time` in hand, if there is one.
    Halt,
    /// Answered by `Snapshot`, after the rows up to its step and before the rest.
    Save,
    /// Answered by `Motion`: of these bodies, or of all.
    Look { bodies: Option<Vec<usize>> },
    /// Answered by `Broken`. It shares its snapshot with a `Look` at all bodies.
    WhichBroken,
    /// Answered by `Glance` after the round in hand. It may come during a `Time`, and never costs a snapshot.
    Glance { bodies: Vec<usize> },
    /// Answered by `SweepReady`.
    Sweep(Box<SweepRequest>),
    /// Answered by any number of `Cases`, in any order.
    Cases(Parcel),
    /// `SYSTEM s m s ...`
    #[serde(skip)]
    Chain(Chain),
    /// `SYSTEM {json}`
    #[serde(skip)]
    Json(String),
    /// `TIMESTEP dt`
    #[serde(skip)]
    Timestep(f64),
    /// `INIT x1 x2 ...`: start again from these displacements.
    #[serde(skip)]
    Init(Vec<f64>),
    /// `SET name value`
    #[serde(skip)]
    Set(String, f64),
    /// `TIME steps every`. Answered as `Time` is, before the next message is read.
    #[serde(skip)]
    Advance { steps: u64, every: u64 },
}

#[derive(Serialize, Deserialize)]
pub struct Ready {
    /// Its id in the server's `Status`.
    pub run: u64,
    pub names: Names,
    pub columns: Vec<String>,
    pub inputs: Vec<String>,
    pub schedule: Schedule,
    pub seed: u64,
    pub dimensions: usize,
    pub bodies: usize,
    pub springs: usize,
    pub workers: usize,
    pub has_stop_when: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Reached {
    pub step: u64,
    /// The last row, where it falls off the interval; else empty. A resumed run would not have it.
    pub odd_row: Vec<f64>,
    /// In an open-ended run, the row of this step, unless the run was halted; else empty.
    pub row: Vec<f64>,
    /// Of each column, once a watched run has reached its last step.
    pub statistics: Vec<Statistics>,
    pub recoveries: usize,
    /// Whether `stop_when` holds here, which makes this the last step.
    pub is_stopped: bool,
}

/// Some bodies of a run, at whichever step it had reached.
#[derive(Serialize, Deserialize)]
pub struct Glance {
    pub step: u64,
    pub motion: Motion,
    /// The block that each of them is in.
    pub blocks: Vec<u32>,
    /// The first and the last body of each block of the run.
    pub block_ends: Vec<[usize; 2]>,
    /// The springs that had broken by the last snapshot.
    pub broken: Spans,
    /// How long the workers stood still for it.
    pub took: Duration,
}

#[derive(Serialize, Deserialize)]
pub enum FromServer {
    /// For the user to read. The work goes on.
    Notes(Vec<Diagnostic>),
    /// A note that only says how the work is done.
    Remark(Diagnostic),
    /// The messages so far in words, one a line, if the request asked for them.
    Trace(Vec<String>),
    /// A message was refused, or the run has ended. It has a place only if the model is at fault.
    Failed(Diagnostic),
    /// A `System` has started a run.
    Ready(Box<Ready>),
    /// An `Advance` has started a run, whose rows have this many columns after `t`.
    Started { columns: usize },
    /// The step that has been reached, and the new rows, each `t` and then the columns.
    State { step: u64, rows: Vec<f64> },
    /// The run has stopped, and every row has been sent.
    Reached(Reached),
    /// All that a checkpoint needs from the server.
    Snapshot(Box<Setup>, Arc<Snapshot>),
    /// Displacements and velocities.
    Motion(Motion),
    /// The springs that have broken.
    Broken(Spans),
    /// In no fixed order with the other answers.
    Glance(Glance),
    /// Cases may follow.
    SweepReady { workers: usize },
    /// With how many cases the client should have out from now on.
    Cases { results: Results, window: usize },
    /// The server is to shut down, and waits a little for this run's last checkpoint.
    Closing,
}
