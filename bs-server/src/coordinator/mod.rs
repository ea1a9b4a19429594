//! Keeps every part of a computation on a live worker. It has no sockets and no clock: it takes events
//! and hands out actions, so tests can drive it through any schedule of faults.
//!
//! Each worker process has an epoch of its own, and events from a past epoch are dropped, so a wrong
//! timeout costs time and never correctness. A part's new worker loads the last snapshot and is given
//! the requests since then again; the answers to those are discarded. Other workers are not disturbed.
//!
//! Elastic work is split again at a snapshot. Every part is then new, and starts as a lost one would.

mod balancer;
mod events;
#[cfg(test)]
mod fault_tests;
mod host_losses;
mod hosts;
mod layout;

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use bs_diagnostic::{Diagnostic, Result};

use self::balancer::{Balancer, Timing};
pub(crate) use self::events::{Action, Divisible, Effect, Event, Message, Outlook, Work};
use self::host_losses::HostLosses;
pub(crate) use self::hosts::{Fit, HOST_WAIT, Host, HostId, LOCAL, no_host, waiting_for_a_host};

pub(crate) const WORKER_WAIT: Duration = Duration::from_secs(30);
/// For a host's account of a worker that was stopped for being late.
const REPORT_WAIT: Duration = Duration::from_secs(2);
const MOST_RECOVERIES: usize = 3;
/// Snapshots are this many times their own duration apart, so they cost about 3% of a run.
const SNAPSHOT_SPACING: u32 = 33;
const SHORTEST_SPACING: Duration = Duration::from_millis(250);
/// Past this many bytes of requests kept for replay, a snapshot is due whatever it costs.
const LARGEST_LOG: usize = 128 << 20;

/// Whose program the workers are, which decides what a user calls them and can do about them.
#[derive(Clone, Copy, Default)]
pub(crate) enum WorkerKind {
    /// Part n is worker `first_id + n`, as in `status`.
    Ours { first_id: u64 },
    /// Part n is the user's `--worker-command`, with the ID n + 1.
    #[default]
    Text,
}

struct Worker {
    epoch: u64,
    host: HostId,
    phase: Phase,
}

enum Phase {
    /// It has yet to connect.
    Starting { waited: Duration },
    /// It owes an answer to the load or to a replayed request, and has these still to come.
    CatchingUp(VecDeque<Message>),
    /// It takes new requests.
    Ready,
}

#[derive(Default)]
struct Part {
    worker: Option<Worker>,
    /// The requests that have changed it since the last snapshot.
    log: Vec<Message>,
    unanswered: Option<Message>,
    /// Whether its present worker has been sent that request.
    is_sent: bool,
    /// The hosts of the workers lost since it last got further, but for those that went down with their host.
    losses: Vec<HostId>,
    host_losses: HostLosses,
    has_been_ready: bool,
    /// The host that a new split meant it for.
    home: Option<HostId>,
    asked_at: Duration,
    /// To give its last answer.
    took: Duration,
}

impl Part {
    fn host(&self) -> Option<HostId> {
        self.worker.as_ref().map(|worker| worker.host)
    }

    fn is_ready(&self) -> bool {
        matches!(self.worker, Some(Worker { phase: Phase::Ready, .. }))
    }

    fn forget_losses(&mut self) {
        self.losses.clear();
        self.host_losses = HostLosses::default();
    }
}

#[derive(Default)]
pub(crate) struct Coordinator {
    parts: Vec<Part>,
    pub(crate) kind: WorkerKind,
    by_epoch: HashMap<u64, usize>,
    next_epoch: u64,
    hosts: Vec<Host>,
    /// Parts that are to go elsewhere; without a host, to wherever there is room.
    moves: BTreeMap<usize, Option<HostId>>,
    without_host: Duration,
    snapshots: SnapshotTimer,
    balancer: Balancer,
    actions: VecDeque<Action>,
    pub(crate) recoveries: usize,
    recovering: bool,
    /// Whether requests may be held back, so that a suspect part has its host to itself.
    has_suspects: bool,
    /// How long the run has stood still for snapshots.
    pub(crate) snapshot_time: Duration,
}

#[derive(Default)]
struct SnapshotTimer {
    due: Option<Duration>,
    /// When the latest requests went out, or a worker was last ready for them.
    began: Duration,
    cost: Duration,
    logged: usize,
}

impl SnapshotTimer {
    fn plan_next(&mut self, now: Duration) {
        self.cost = now.saturating_sub(self.began);
        self.due = Some(now + SHORTEST_SPACING.max(self.cost * SNAPSHOT_SPACING));
        self.logged = 0;
    }
}

impl Coordinator {
    /// Epochs count up from `first_epoch`. Times, here and below, count from this call.
    pub(crate) fn new(parts: usize, hosts: Vec<Host>, kind: WorkerKind, first_epoch: u64) -> Self {
        let parts = (0..parts).map(|_| Part::default()).collect();
        let mut coordinator =
            Coordinator { parts, kind, next_epoch: first_epoch, hosts, ..Default::default() };
        coordinator.place_all();
        coordinator
    }

    /// Call it after any change to `work` too. An error ends the run.
    pub(crate) fn next_action(&mut self, work: &mut impl Work, now: Duration) -> Result<Option<Action>> {
        if self.actions.is_empty() {
            self.start_moves(work);
            self.send_held_requests();
            while let Some((index, request)) = work.next_request()? {
                self.parts[index].unanswered = Some(Arc::new(request));
                self.parts[index].asked_at = now;
                self.send_unanswered(index);
                self.snapshots.began = now;
            }
        }
        Ok(self.actions.pop_front())
    }

    /// Times the round that has ended, and splits the work again if that pays. Call it before `next_action`.
    /// The server has `room` for so many parts of this work.
    pub(crate) fn rebalance(&mut self, work: &mut impl Divisible, room: usize, now: Duration) {
        let Some(outlook) = work.outlook().filter(|_| work.is_idle()) else { return };
        let outlook = Outlook { most_parts: outlook.most_parts.min(room), ..outlook };
        let timing = |(part, size): (&Part, usize)| {
            Some(Timing { host: part.host()?, home: part.home, size, took: part.took })
        };
        let parts: Option<Vec<Timing>> = self.parts.iter().zip(work.sizes()).map(timing).collect();
        let Some(parts) = parts.filter(|_| self.is_settled()) else { return };
        if !self.balancer.review(&parts, &self.hosts, outlook, self.snapshots.cost, now) {
            return;
        }
        if !work.is_at_snapshot() {
            return work.request_snapshot();
        }
        let (homes, shares): (Vec<HostId>, Vec<f64>) = self.balancer.take_layout(now).into_iter().unzip();
        (0..self.parts.len()).for_each(|index| self.retire(index));
        work.split(&shares);
        self.actions.push_back(Action::Split { sizes: work.sizes() });
        // The work has shown that it can start, so from now on a worker that is late is only lost.
        let part = |home| Part { home: Some(home), has_been_ready: true, ..Part::default() };
        self.parts = homes.into_iter().map(part).collect();
        self.place_all();
    }

    /// How long each part took to give its last answer.
    pub(crate) fn answer_times(&self) -> impl ExactSizeIterator<Item = Duration> {
        self.parts.iter().map(|part| part.took)
    }

    /// Whether every part is ready, and where it was asked to be.
    pub(crate) fn is_settled(&self) -> bool {
        self.moves.is_empty() && self.parts.iter().all(Part::is_ready)
    }

    /// An error ends the run.
    pub(crate) fn handle(&mut self, work: &mut impl Work, event: Event, now: Duration) -> Result<()> {
        match event {
            Event::Connected { epoch } => self.connected(work, epoch, now)?,
            Event::Answer { epoch, message } => self.answered(work, epoch, message, now)?,
            Event::Lost { epoch, reason } => {
                self.abandon_fatal_request(work, epoch, &reason);
                self.replace(epoch, &reason)?;
            }
            Event::HostJoined(host) => {
                self.hosts.push(host);
                self.place_all();
            }
            Event::HostLost(host) => self.lose_host(work, host)?,
            Event::Drain(host, draining) => self.drain(host, draining),
            Event::Move { part, host } => {
                if self.parts.get(part).is_some_and(|part| part.host() != Some(host)) {
                    self.moves.insert(part, Some(host));
                }
            }
            Event::Tick(elapsed) => self.tick(elapsed)?,
        }
        Ok(())
    }

    fn connected(&mut self, work: &impl Work, epoch: u64, now: Duration) -> Result<()> {
        let Some(&index) = self.by_epoch.get(&epoch) else { return Ok(()) };
        let part = &mut self.parts[index];
        if let Some(Worker { phase: phase @ Phase::Starting { .. }, host: id, .. }) = &mut part.worker {
            self.hosts.iter_mut().filter(|host| host.id == *id).for_each(|host| host.is_silent = false);
            self.snapshots.began = now;
            *phase = Phase::CatchingUp(part.log.iter().cloned().collect());
            self.actions.push_back(Action::Send { epoch, message: Arc::new(work.load(index)?) });
        }
        Ok(())
    }

    fn answered(&mut self, work: &mut impl Work, epoch: u64, message: Vec<u8>, now: Duration) -> Result<()> {
        let Some(&index) = self.by_epoch.get(&epoch) else { return Ok(()) };
        let part = &mut self.parts[index];
        let Some(Worker { phase, .. }) = &mut part.worker else { return Ok(()) };
        if let Phase::CatchingUp(backlog) = phase {
            match backlog.pop_front() {
                Some(message) => self.actions.push_back(Action::Send { epoch, message }),
                None => {
                    *phase = Phase::Ready;
                    part.has_been_ready = true;
                    self.recovering = self.recovering && !self.is_settled();
                    if self.snapshots.due.is_none() {
                        // Loading is the only guide to what the first snapshot will cost.
                        self.snapshots.plan_next(now);
                    }
                    self.snapshots.began = now;
                    self.send_unanswered(index);
                }
            }
            return Ok(());
        }
        let Some(request) = part.unanswered.take_if(|_| part.is_sent) else {
            return self.replace(epoch, "it answered when nothing was asked");
        };
        part.is_sent = false;
        part.took = now.saturating_sub(part.asked_at);
        match work.collect(index, message)? {
            Effect::Unchanged => {}
            Effect::Changed => {
                self.snapshots.logged += request.capacity();
                part.log.push(request);
                if self.snapshots.due.is_some_and(|due| now >= due) || self.snapshots.logged > LARGEST_LOG {
                    work.request_snapshot();
                }
            }
            Effect::Snapshot => {
                self.parts.iter_mut().for_each(|part| part.log.clear());
                self.snapshot_time += now.saturating_sub(self.snapshots.began);
                self.snapshots.plan_next(now);
            }
        }
        self.parts[index].forget_losses();
        Ok(())
    }

    fn send_unanswered(&mut self, index: usize) {
        if self.parts[index].is_sent || self.must_hold_request(index) {
            return;
        }
        let Part { worker, unanswered, is_sent, .. } = &mut self.parts[index];
        if let (Some(Worker { epoch, phase: Phase::Ready, .. }), Some(request)) = (worker, unanswered) {
            *is_sent = true;
            self.actions.push_back(Action::Send { epoch: *epoch, message: request.clone() });
        }
    }

    /// A request that has used up its recoveries is dropped, if the work can do without it.
    fn abandon_fatal_request(&mut self, work: &mut impl Work, epoch: u64, reason: &str) {
        let Some(&index) = self.by_epoch.get(&epoch) else { return };
        let part = &mut self.parts[index];
        let is_fatal = part.losses.len() >= MOST_RECOVERIES && part.is_ready() && part.unanswered.is_some();
        if is_fatal && work.abandon(index, reason) {
            part.unanswered = None;
            part.forget_losses();
            self.retire(index);
            self.place_all();
        }
    }

    fn replace(&mut self, epoch: u64, reason: &str) -> Result<()> {
        self.by_epoch.get(&epoch).copied().map_or(Ok(()), |index| self.lose(index, reason))?;
        self.place_all();
        Ok(())
    }

    /// What a user calls this part's worker, and can do if it keeps failing.
    fn name_and_cure(&self, index: usize) -> (String, &'static str) {
        let part = &self.parts[index];
        match self.kind {
            WorkerKind::Ours { first_id } => {
                let host = self.hosts.iter().find(|host| Some(host.id) == part.host());
                let host = host.map_or("", |host| &host.name);
                let name = format!("worker {} on host {host:?}", first_id + index as u64);
                (name, "see that the worker can run on that host, and has enough memory")
            }
            WorkerKind::Text => (
                format!("worker ID {}", index + 1),
                "the --worker-command must send its ID, and then one NEWSTATE for each NEXT",
            ),
        }
    }

    /// The loss may be the part's own fault, so too many end the run.
    fn lose(&mut self, index: usize, reason: &str) -> Result<()> {
        let (name, cure) = self.name_and_cure(index);
        let part = &mut self.parts[index];
        if !part.has_been_ready
            && matches!(part.worker, Some(Worker { phase: Phase::Starting { waited }, .. }) if waited > WORKER_WAIT)
        {
            let seconds = WORKER_WAIT.as_secs();
            let cause = format!("{name} did not connect within {seconds} s, and was stopped: {reason}");
            return Err(Diagnostic::failure(cause, "see that it can reach the server's address"));
        }
        part.losses.extend(part.host());
        if part.losses.len() > MOST_RECOVERIES {
            let cause = format!("{name} is lost, and {MOST_RECOVERIES} recoveries got no further: {reason}");
            return Err(Diagnostic::failure(cause, cure));
        }
        self.recover(index, reason);
        Ok(())
    }

    fn recover(&mut self, index: usize, reason: &str) {
        let (name, _) = self.name_and_cure(index);
        self.parts[index].note_lost_worker();
        self.retire(index);
        self.recoveries += usize::from(!self.recovering);
        self.recovering = true;
        let note = Diagnostic::note(format!("{name} is lost, and is being replaced: {reason}"), "");
        self.actions.push_back(Action::Note(note));
    }

    fn tick(&mut self, elapsed: Duration) -> Result<()> {
        let waiting = self.parts.iter().any(|part| part.worker.is_none());
        if waiting && self.without_host.is_zero() {
            self.actions.push_back(Action::Note(waiting_for_a_host()));
        }
        self.without_host = if waiting { self.without_host + elapsed } else { Duration::ZERO };
        if self.without_host > HOST_WAIT {
            return Err(no_host());
        }
        for part in self.parts.iter_mut().filter(|part| part.unanswered.is_none() && part.is_ready()) {
            // It has got as far as it was asked to.
            part.forget_losses();
        }
        for index in 0..self.parts.len() {
            let Some(Worker { epoch, phase: Phase::Starting { waited }, .. }) = &mut self.parts[index].worker
            else {
                continue;
            };
            let epoch = *epoch;
            let before = std::mem::replace(waited, *waited + elapsed);
            if before > WORKER_WAIT + REPORT_WAIT {
                self.give_up_on_host(index)?;
            } else if before <= WORKER_WAIT && before + elapsed > WORKER_WAIT {
                // The report of its loss brings its error output.
                self.actions.push_back(Action::Kill { epoch });
            }
        }
        Ok(())
    }

    fn parts_on(&self, host: HostId) -> Vec<usize> {
        (0..self.parts.len()).filter(|&index| self.parts[index].host() == Some(host)).collect()
    }

    fn place_all(&mut self) {
        for index in 0..self.parts.len() {
            if self.parts[index].worker.is_none() {
                self.place(index);
            }
        }
    }

    fn place(&mut self, index: usize) {
        let losses = self.parts[index].losses.len();
        let asked = self.moves.remove(&index).flatten().or(self.parts[index].home.filter(|_| losses < 2));
        let Some(host) = hosts::choose(&mut self.hosts, asked, losses) else { return };
        host.workers += 1;
        let epoch = self.next_epoch;
        self.next_epoch += 1;
        self.by_epoch.insert(epoch, index);
        let phase = Phase::Starting { waited: Duration::ZERO };
        self.parts[index].worker = Some(Worker { epoch, host: host.id, phase });
        self.actions.push_back(Action::Start { part: index, epoch, host: host.id });
    }

    fn retire(&mut self, index: usize) {
        let Some(Worker { epoch, host: id, .. }) = self.parts[index].worker.take() else { return };
        self.parts[index].is_sent = false;
        self.by_epoch.remove(&epoch);
        self.balancer.restart();
        self.hosts.iter_mut().filter(|host| host.id == id).for_each(|host| host.workers -= 1);
        self.actions.push_back(Action::Stop { epoch });
    }

    fn lose_host(&mut self, work: &mut impl Work, id: HostId) -> Result<()> {
        self.parts_on(id).into_iter().for_each(|index| self.recover(index, "its host is lost"));
        // A host's workers may be missed before it is.
        self.parts.iter_mut().for_each(|part| part.losses.retain(|&host| host != id));
        self.count_host_loss(work, id)?;
        self.hosts.retain(|host| host.id != id);
        self.place_all();
        Ok(())
    }

    /// The host has neither started this part's worker nor said why. That counts against the part only when no
    /// host answers, so that nothing waits for ever.
    fn give_up_on_host(&mut self, index: usize) -> Result<()> {
        const REASON: &str = "its host does not answer";
        let id = self.parts[index].host();
        self.hosts.iter_mut().filter(|host| Some(host.id) == id).for_each(|host| host.is_silent = true);
        if self.hosts.iter().all(|host| host.is_silent) {
            self.lose(index, REASON)?;
        } else {
            self.recover(index, REASON);
        }
        self.place_all();
        Ok(())
    }

    fn drain(&mut self, id: HostId, draining: bool) {
        self.hosts.iter_mut().filter(|host| host.id == id).for_each(|host| host.draining = draining);
        for index in self.parts_on(id).into_iter().filter(|_| draining) {
            self.moves.entry(index).or_insert(None);
        }
    }

    /// A part moves right after a snapshot, when it has nothing to replay. What it is busy with starts
    /// again there, since a task may take hours.
    fn start_moves(&mut self, work: &mut impl Work) {
        for index in Vec::from_iter(self.moves.keys().copied()) {
            if self.parts[index].is_ready() && !self.parts[index].log.is_empty() {
                work.request_snapshot();
            } else {
                self.retire(index);
                self.place(index);
            }
        }
    }
}
