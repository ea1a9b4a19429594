//! What goes into the coordinator, and what comes out.

use std::sync::Arc;
use std::time::Duration;

use bs_diagnostic::{Diagnostic, Result};

use super::hosts::{Host, HostId};

pub(crate) type Message = Arc<Vec<u8>>;

/// What the coordinator needs of a computation. A part has at most one request unanswered.
pub(crate) trait Work {
    fn parts(&self) -> usize;
    /// Brings a new worker to the last snapshot.
    fn load(&self, part: usize) -> Result<Vec<u8>>;
    fn next_request(&mut self) -> Result<Option<(usize, Vec<u8>)>>;
    fn collect(&mut self, part: usize, answer: Vec<u8>) -> Result<Effect>;
    fn request_snapshot(&mut self) {}
    /// The part's request has ended one worker or host after another. Returns whether the work goes on without its answer.
    fn abandon(&mut self, _part: usize, _reason: &str) -> bool {
        false
    }
    /// Whether no answer is awaited.
    fn is_idle(&self) -> bool;
    /// The rounds or tasks that are done.
    fn completed(&self) -> u64;
}

/// Work that can be split again while it runs.
pub(crate) trait Divisible: Work {
    /// None if it is to keep its split.
    fn outlook(&self) -> Option<Outlook>;
    fn sizes(&self) -> Vec<usize>;
    /// Whether the last snapshot is of the present step.
    fn is_at_snapshot(&self) -> bool;
    /// Into a part for each of `shares`, which add up to one. The work is idle, and at a snapshot.
    fn split(&mut self, shares: &[f64]);
}

#[derive(Clone, Copy)]
pub(crate) struct Outlook {
    pub(crate) step: u64,
    pub(crate) steps_left: u64,
    /// More would not be worth their rounds.
    pub(crate) most_parts: usize,
}

/// What an answered request means for a later replay.
pub(crate) enum Effect {
    Changed,
    Unchanged,
    /// It completed a snapshot, so no earlier request matters any more.
    Snapshot,
}

/// A `Tick` is time that has passed in which the server was able to listen. A `Drain` with `false` is called off.
pub(crate) enum Event {
    Connected { epoch: u64 },
    Answer { epoch: u64, message: Vec<u8> },
    Lost { epoch: u64, reason: String },
    HostJoined(Host),
    HostLost(HostId),
    Drain(HostId, bool),
    Move { part: usize, host: HostId },
    Tick(Duration),
}

/// `Kill` ends a process and reports it as lost. `Stop` ends it and forgets it. After `Split` the parts are new ones.
pub(crate) enum Action {
    Start { part: usize, epoch: u64, host: HostId },
    Kill { epoch: u64 },
    Stop { epoch: u64 },
    Send { epoch: u64, message: Message },
    Split { sizes: Vec<usize> },
    Note(Diagnostic),
}
