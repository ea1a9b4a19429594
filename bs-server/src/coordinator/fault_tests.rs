//! The coordinator against a simulated cluster, under seeded schedules of faults.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::ControlFlow;
use std::time::Duration;

use bs_diagnostic::Diagnostic;
use bs_protocol::{FromWorker, ToWorker, decode, decode_start, encode};
use bs_worker::{Part, Task};
use serde::{Deserialize, Serialize};

use super::{Action, Coordinator, Effect, Event, Host, HostId, Message, Outlook, Work, WorkerKind};
use crate::rounds::{DivisiblePlan, Rounds};
use crate::tasks::{InOrder, Tasks};
use crate::{Error, Plan};

#[derive(Clone, Copy)]
struct Schedule {
    hosts: usize,
    /// Makes a fault happen, and may tell the coordinator of it. It is given the number of parts.
    fault: fn(&mut Simulator, usize) -> Option<Event>,
    /// The seed picks one.
    turns_per_fault: [usize; 3],
    turn: Duration,
}

const STORMY: Schedule = Schedule {
    hosts: 2,
    fault: Simulator::any_fault,
    turns_per_fault: [6, 15, 40],
    turn: Duration::from_millis(5),
};
/// With time between the faults to measure the hosts.
const CHANGEABLE: Schedule =
    Schedule { turns_per_fault: [15, 40, 100], turn: Duration::from_millis(100), ..STORMY };
const CUT_LINK: Schedule = Schedule { hosts: 7, fault: Simulator::cut_link, ..CHANGEABLE };

/// Any request that is lost, repeated or out of order changes the result.
fn mix(state: u64, input: u64) -> u64 {
    (state.rotate_left(23) ^ input).wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(1)
}

#[derive(Serialize, Deserialize)]
struct Cell(u64);

/// Each cell hears from the next, and the last from a neighbour.
struct Cells(Vec<u64>);

impl Part for Cells {
    const NAME: &str = "cells";
    type Block = Vec<u64>;
    type Next = u64;
    type Reply = Vec<u64>;
    type Saved = Vec<u64>;

    fn load(block: Vec<u64>) -> Self {
        Cells(block)
    }

    fn advance(&mut self, neighbour: u64) -> Vec<u64> {
        self.0.push(neighbour);
        self.0 = self.0.windows(2).map(|pair| mix(pair[0], pair[1])).collect();
        self.save()
    }

    fn save(&self) -> Vec<u64> {
        self.0.clone()
    }
}

impl Task for Cell {
    const NAME: &str = "task";
    type Output = u64;

    fn run(self) -> u64 {
        mix(0, self.0)
    }
}

struct Ring {
    /// Part n has the cells `bounds[n]..bounds[n + 1]`.
    bounds: Vec<usize>,
    rounds: usize,
    saved: Vec<u64>,
    rows: Vec<Vec<u64>>,
    splits: usize,
}

impl Ring {
    fn new(cells: usize, parts: usize, rounds: usize) -> Ring {
        let saved = Vec::from_iter(0..cells as u64);
        let bounds = (0..=parts).map(|part| cells * part / parts).collect();
        Ring { bounds, rounds, rows: vec![saved.clone()], saved, splits: 0 }
    }

    fn reference(&self) -> Vec<Vec<u64>> {
        let step =
            |row: &Vec<u64>| Some((0..row.len()).map(|n| mix(row[n], row[(n + 1) % row.len()])).collect());
        std::iter::successors(Some(self.rows[0].clone()), step).take(self.rounds + 1).collect()
    }
}

impl Plan for Ring {
    type Part = Cells;

    fn parts(&self) -> usize {
        self.bounds.len() - 1
    }

    fn block(&self, part: usize) -> Vec<u64> {
        self.saved[self.bounds[part]..self.bounds[part + 1]].into()
    }

    fn next(&mut self) -> Option<Vec<u64>> {
        let row = self.rows.last().filter(|_| self.rows.len() <= self.rounds)?;
        Some(self.bounds[1..].iter().map(|end| row[end % row.len()]).collect())
    }

    fn collect(&mut self, replies: Vec<Vec<u64>>) -> Result<(), Error> {
        self.rows.push(replies.concat());
        Ok(())
    }

    fn snapshot(&mut self, saves: Vec<Vec<u64>>) {
        self.saved = saves.concat();
    }
}

impl DivisiblePlan for Ring {
    fn outlook(&self) -> Option<Outlook> {
        let step = self.rows.len() as u64 - 1;
        Some(Outlook { step, steps_left: self.rounds as u64 - step, most_parts: self.saved.len() })
    }

    fn sizes(&self) -> Vec<usize> {
        self.bounds.windows(2).map(|pair| pair[1] - pair[0]).collect()
    }

    fn split(&mut self, shares: &[f64]) {
        let spare = (self.saved.len() - shares.len()) as f64;
        let bound = |part: usize| part + (spare * shares[..part].iter().sum::<f64>()).round() as usize;
        self.bounds = (0..=shares.len()).map(bound).collect();
        self.splits += 1;
    }
}

#[derive(Default)]
struct Process {
    host: HostId,
    connected: bool,
    /// It answers nothing, and has not been missed yet.
    dead: bool,
    stopped: bool,
    /// None in a worker for tasks.
    cell: Option<Cells>,
    inbox: VecDeque<Message>,
    outbox: VecDeque<Vec<u8>>,
}

impl Process {
    fn answer(&mut self, request: &[u8]) -> Vec<u8> {
        match (decode_start(request).unwrap(), &mut self.cell) {
            ((ToWorker::Load { .. }, block), cell) => {
                *cell = decode(block).ok().map(Cells::load);
                encode(&FromWorker::Loaded)
            }
            ((ToWorker::Next, next), Some(cell)) => {
                encode(&(FromWorker::NewState, cell.advance(decode(next).unwrap())))
            }
            ((ToWorker::Next, task), None) => {
                encode(&(FromWorker::NewState, decode::<Cell>(task).unwrap().run()))
            }
            ((ToWorker::Save, _), cell) => encode(&(FromWorker::Saved, cell.as_ref().unwrap().save())),
        }
    }
}

#[derive(Default)]
struct Simulator {
    random: u64,
    now: Duration,
    processes: BTreeMap<u64, Process>,
    open: Vec<HostId>,
    drained: Vec<HostId>,
    hosts_seen: HostId,
    has_lost_a_host: bool,
    /// The hosts behind a link that has been cut.
    cut_off: Vec<HostId>,
    /// Every answer that was ever delivered.
    heard: Vec<(u64, Vec<u8>)>,
}

impl Simulator {
    fn below(&mut self, count: usize) -> usize {
        self.random = mix(self.random, 1);
        (self.random >> 33) as usize % count.max(1)
    }

    fn new_host(&mut self) -> Host {
        self.hosts_seen += 1;
        self.open.push(self.hosts_seen);
        Host::new(self.hosts_seen, self.hosts_seen.to_string(), 1 + self.below(3))
    }

    fn obey(&mut self, action: Action) {
        match action {
            Action::Start { epoch, host, .. } => {
                assert!(self.open.contains(&host) || self.drained.contains(&host), "this host is lost");
                let earlier = self.processes.insert(epoch, Process { host, ..Process::default() });
                assert!(earlier.is_none(), "an epoch was used twice");
            }
            Action::Kill { epoch } => self.processes.get_mut(&epoch).unwrap().dead = true,
            Action::Stop { epoch } => self.processes.get_mut(&epoch).unwrap().stopped = true,
            Action::Send { epoch, message } => {
                self.processes.get_mut(&epoch).unwrap().inbox.push_back(message)
            }
            Action::Split { .. } | Action::Note(_) => {}
        }
    }

    /// One process gets a little further, which delays all the others. One that was stopped may not know yet.
    fn progress(&mut self) -> Option<Event> {
        let busy =
            |process: &Process| !process.stopped || !process.inbox.is_empty() || !process.outbox.is_empty();
        let epochs: Vec<u64> =
            self.processes.iter().filter(|(_, process)| busy(process)).map(|(&epoch, _)| epoch).collect();
        let epoch = *epochs.get(self.below(epochs.len()))?;
        let process = self.processes.get_mut(&epoch)?;
        if let Some(message) = process.outbox.pop_front() {
            self.heard.push((epoch, message.clone()));
            return Some(Event::Answer { epoch, message });
        }
        if self.cut_off.contains(&process.host) && !process.connected {
            return None;
        }
        if process.dead {
            process.inbox.clear();
            return Some(Event::Lost { epoch, reason: "killed".into() });
        }
        if !std::mem::replace(&mut process.connected, true) {
            return Some(Event::Connected { epoch });
        }
        let request = process.inbox.pop_front()?;
        let answer = process.answer(&request);
        process.outbox.push_back(answer);
        None
    }

    /// All hosts but one fall silent together. They and their workers are then missed in any order, and however late.
    fn cut_link(&mut self, _: usize) -> Option<Event> {
        if self.cut_off.is_empty() {
            let healthy = self.below(self.open.len());
            self.cut_off = self.open.clone();
            self.cut_off.remove(healthy);
            for process in self.processes.values_mut().filter(|process| self.cut_off.contains(&process.host))
            {
                process.dead = true;
                process.outbox.clear();
            }
        }
        let place = self.below(self.open.len());
        if self.below(3) == 0 && self.cut_off.contains(&self.open[place]) {
            self.has_lost_a_host = true;
            return Some(Event::HostLost(self.open.swap_remove(place)));
        }
        // The healthy host starts its workers in good time.
        let can_wait =
            |process: &Process| process.connected || process.stopped || self.cut_off.contains(&process.host);
        self.processes.values().all(can_wait).then_some(Event::Tick(Duration::from_secs(11)))
    }

    fn any_fault(&mut self, parts: usize) -> Option<Event> {
        let epoch = 1 + self.below(self.processes.len()) as u64;
        let place = self.below(self.open.len());
        match self.below(9) {
            0 => self.processes.get_mut(&epoch).map(|process| process.dead = true).and(None),
            1 => Some(Event::Lost { epoch, reason: "a timeout, though it lives".into() }),
            2 => {
                let place = self.below(self.heard.len());
                let (epoch, message) = self.heard.get(place).cloned()?;
                self.processes[&epoch].stopped.then_some(Event::Answer { epoch, message })
            }
            3 => Some(Event::Connected { epoch })
                .filter(|_| self.processes.get(&epoch).is_some_and(|process| process.connected)),
            4 => Some(Event::HostJoined(self.new_host())),
            5 if self.open.len() > 1 => {
                self.drained.push(self.open.swap_remove(place));
                self.drained.last().map(|&host| Event::Drain(host, true))
            }
            6 if !self.open.is_empty() => {
                self.has_lost_a_host = true;
                Some(Event::HostLost(self.open.swap_remove(place)))
            }
            7 => Some(Event::Move { host: *self.open.get(place)?, part: self.below(parts) }),
            _ => {
                let pause = Duration::from_secs(self.below(12) as u64);
                self.now += pause;
                Some(Event::Tick(pause))
            }
        }
    }
}

/// Returns the number of recoveries.
fn simulate<W: Work>(
    seed: u64,
    schedule: Schedule,
    work: &mut W,
    rebalance: fn(&mut Coordinator, &mut W, Duration),
) -> Result<usize, Diagnostic> {
    let turns_per_fault = schedule.turns_per_fault[(seed % 3) as usize];
    let mut world = Simulator { random: seed, ..Simulator::default() };
    let hosts = (0..schedule.hosts).map(|_| world.new_host()).collect();
    let mut coordinator = Coordinator::new(work.parts(), hosts, WorkerKind::Ours { first_id: 1 }, 1);
    for _ in 0..200_000 {
        rebalance(&mut coordinator, work, world.now);
        let parts = work.parts();
        while let Some(action) = coordinator.next_action(work, world.now)? {
            world.obey(action);
        }
        let living: Vec<HostId> =
            world.processes.values().filter(|process| !process.stopped).map(|process| process.host).collect();
        assert!(living.len() <= parts, "seed {seed}: a worker was left behind");
        // Only after a loss may work stay on a draining host.
        let must_have_left =
            coordinator.is_settled() && coordinator.recoveries == 0 && !world.has_lost_a_host;
        assert!(
            !must_have_left || living.iter().all(|host| !world.drained.contains(host)),
            "seed {seed}: a drain was left undone"
        );
        if work.is_idle() {
            return Ok(coordinator.recoveries);
        }
        world.now += schedule.turn;
        let event = if world.below(turns_per_fault) == 0 {
            (schedule.fault)(&mut world, parts)
        } else {
            world.progress()
        };
        event.map_or(Ok(()), |event| coordinator.handle(work, event, world.now))?;
    }
    panic!("seed {seed} neither ends nor fails");
}

const CAUSES: [&str; 3] = ["got no further", "no host joined", "did not connect"];

fn assert_clean(failure: &str) {
    assert!(CAUSES.iter().any(|cause| failure.contains(cause)), "{failure}");
}

/// Most schedules must end well, most of those after a recovery, and each clean failure must occur.
fn assert_varied(outcomes: impl Iterator<Item = Result<usize, Diagnostic>>) {
    let (ended, failed): (Vec<_>, Vec<_>) = outcomes.partition(Result::is_ok);
    let recovered = ended.iter().flatten().filter(|&&recoveries| recoveries > 0).count();
    let messages: Vec<String> = failed.into_iter().filter_map(|outcome| Some(outcome.err()?.cause)).collect();
    let counts = format!("{} ended, {recovered} recovered, {} failed", ended.len(), messages.len());
    assert!(ended.len() > 3 * messages.len() && 3 * recovered > ended.len(), "{counts}");
    messages.iter().for_each(|message| assert_clean(message));
    assert!(CAUSES[..2].iter().all(|cause| messages.iter().any(|message| message.contains(cause))));
}

#[test]
fn rounds_give_the_reference_or_fail_cleanly() {
    assert_varied((0..10_000).map(|seed| {
        let parts = 1 + seed as usize / 3 % 5;
        let mut rounds = Rounds::new(Ring::new(parts, parts, 12));
        let recoveries = simulate(seed, STORMY, &mut rounds, |_, _, _| ())?;
        assert_eq!(rounds.plan.rows, rounds.plan.reference(), "seed {seed}");
        Ok(recoveries)
    }));
}

/// Returns the numbers of recoveries and of splits.
fn simulate_elastic(seed: u64, schedule: Schedule) -> Result<(usize, usize), Diagnostic> {
    let mut rounds = Rounds::new(Ring::new(12, 1 + seed as usize / 3 % 5, 40));
    let recoveries =
        simulate(seed, schedule, &mut rounds, |coordinator, work, now| coordinator.rebalance(work, 6, now))?;
    assert_eq!(rounds.plan.rows, rounds.plan.reference(), "seed {seed}");
    Ok((recoveries, rounds.plan.splits))
}

#[test]
fn rounds_that_are_split_again_give_the_reference_or_fail_cleanly() {
    let outcomes = Vec::from_iter((0..600).map(|seed| simulate_elastic(seed, CHANGEABLE)));
    let both =
        outcomes.iter().flatten().filter(|&&(recoveries, splits)| recoveries > 0 && splits > 0).count();
    assert!(both > 200, "only {both} schedules had both a recovery and a split");
    outcomes.into_iter().filter_map(Result::err).for_each(|error| assert_clean(&error.cause));
}

#[test]
fn a_cut_link_never_fails_a_run_that_has_a_host_left() {
    let mut recovered = 0;
    for seed in 0..240 {
        let mut rounds = Rounds::new(Ring::new(8, 1 + seed as usize / 3 % 8, 12));
        let recoveries = simulate(seed, CUT_LINK, &mut rounds, |_, _, _| ());
        recovered += usize::from(recoveries.unwrap_or_else(|error| panic!("seed {seed}: {error}")) > 0);
        assert_eq!(rounds.plan.rows, rounds.plan.reference(), "seed {seed}");
        simulate_elastic(seed, CUT_LINK).unwrap_or_else(|error| panic!("seed {seed}, elastic: {error}"));
    }
    assert!(recovered > 120, "only {recovered} schedules lost a worker");
}

#[test]
fn tasks_come_back_once_and_in_order_or_fail_cleanly() {
    assert_varied((0..4_000).map(|seed| {
        let mut outputs = Vec::new();
        let keep = |output| {
            outputs.push(output);
            Ok(ControlFlow::Continue(()))
        };
        let workers = 1 + seed as usize / 3 % 5;
        let tasks = InOrder::new((0..30).map(Cell), keep);
        let recoveries = simulate(seed, STORMY, &mut Tasks::new(tasks, workers), |_, _, _| ())?;
        assert_eq!(outputs, Vec::from_iter((0..30).map(|n| mix(0, n))), "seed {seed}");
        Ok(recoveries)
    }));
}

/// One host, which comes back whenever a request that `is_fatal` brings it down. Its workers take turns, and a
/// request to compute is answered only when nothing else is left to do. Returns how often the host went down.
fn on_a_host_that_stays(
    work: &mut impl Work,
    are_workers_missed_first: bool,
    mut is_fatal: impl FnMut(&[u8]) -> bool,
) -> Result<u64, Diagnostic> {
    let host = |id| Host::new(id, "lab".into(), 4);
    let mut coordinator = Coordinator::new(work.parts(), vec![host(0)], WorkerKind::Ours { first_id: 1 }, 1);
    let (mut processes, mut losses) = (BTreeMap::new(), 0);
    let (mut quick, mut slow) = (VecDeque::new(), VecDeque::new());
    while losses < 1000 {
        match coordinator.next_action(work, Duration::ZERO)? {
            Some(Action::Start { epoch, host, .. }) if host == losses => {
                processes.insert(epoch, Process::default());
                quick.push_back(Event::Connected { epoch });
            }
            Some(Action::Send { epoch, message }) if processes.contains_key(&epoch) && is_fatal(&message) => {
                let missed = std::mem::take(&mut processes).into_keys().filter(|_| are_workers_missed_first);
                quick = missed.map(|epoch| Event::Lost { epoch, reason: "silent".into() }).collect();
                quick.extend([Event::HostLost(losses), Event::HostJoined(host(losses + 1))]);
                slow.clear();
                losses += 1;
            }
            Some(Action::Send { epoch, message }) => {
                let Some(process) = processes.get_mut(&epoch) else { continue };
                let queue = if is_load(&message) { &mut quick } else { &mut slow };
                queue.push_back(Event::Answer { epoch, message: process.answer(&message) });
            }
            Some(_) => {}
            None if work.is_idle() => return Ok(losses),
            None => {
                let event = quick.pop_front().or_else(|| slow.pop_front()).expect("it waits for ever");
                coordinator.handle(work, event, Duration::ZERO)?;
            }
        }
    }
    panic!("it is tried for ever");
}

fn is_load(request: &[u8]) -> bool {
    matches!(decode_start(request).unwrap(), (ToWorker::Load { .. }, _))
}

/// The cells 0 to 11 as tasks for four workers. Like a sweep, it can do without some.
#[derive(Default)]
struct Dozen {
    out: [Option<u64>; 4],
    issued: u64,
    abandoned: Vec<u64>,
    done: u64,
}

impl Work for Dozen {
    fn parts(&self) -> usize {
        self.out.len()
    }

    fn load(&self, _: usize) -> Result<Vec<u8>, Diagnostic> {
        Ok(encode(&ToWorker::Load { kind: Cell::NAME.into() }))
    }

    fn next_request(&mut self) -> Result<Option<(usize, Vec<u8>)>, Diagnostic> {
        let Some(part) = self.out.iter().position(Option::is_none).filter(|_| self.issued < 12) else {
            return Ok(None);
        };
        let cell = *self.out[part].insert(self.issued);
        self.issued += 1;
        Ok(Some((part, encode(&(ToWorker::Next, Cell(cell))))))
    }

    fn collect(&mut self, part: usize, answer: Vec<u8>) -> Result<Effect, Diagnostic> {
        assert_eq!(answer, encode(&(FromWorker::NewState, mix(0, self.out[part].take().unwrap()))));
        self.done += 1;
        Ok(Effect::Unchanged)
    }

    fn abandon(&mut self, part: usize, _: &str) -> bool {
        self.abandoned.extend(self.out[part].take());
        true
    }

    fn is_idle(&self) -> bool {
        self.out.iter().all(Option::is_none)
    }

    fn completed(&self) -> u64 {
        self.done
    }
}

#[test]
fn only_the_tasks_that_bring_down_their_host_are_dropped() {
    for fatal in [vec![0], vec![3], vec![1, 2, 9]] {
        for are_workers_missed_first in [false, true] {
            let mut tasks = Dozen::default();
            let requests = Vec::from_iter(fatal.iter().map(|&n| encode(&(ToWorker::Next, Cell(n)))));
            let is_fatal = |request: &[u8]| requests.iter().any(|fatal| fatal == request);
            let losses = on_a_host_that_stays(&mut tasks, are_workers_missed_first, is_fatal).unwrap();
            tasks.abandoned.sort_unstable();
            assert_eq!((&tasks.abandoned, tasks.done), (&fatal, 12 - fatal.len() as u64));
            assert!(losses <= 5 * fatal.len() as u64, "{losses}");
        }
    }
}

#[test]
fn a_run_that_brings_down_its_host_fails() {
    for is_in_loading in [false, true] {
        let mut rounds = Rounds::new(Ring::new(3, 3, 12));
        let error = on_a_host_that_stays(&mut rounds, false, |request| is_load(request) == is_in_loading);
        assert!(error.unwrap_err().cause.contains("its host went down 5 times; the last was \"lab\""));
    }
}

#[test]
fn a_run_that_gets_further_outlasts_any_number_of_hosts() {
    let mut rounds = Rounds::new(Ring::new(3, 3, 12));
    let mut seen = BTreeSet::new();
    let is_new = |request: &[u8]| !is_load(request) && seen.insert(request.to_vec());
    assert!(on_a_host_that_stays(&mut rounds, false, is_new).unwrap() >= 12);
    assert_eq!(rounds.plan.rows, rounds.plan.reference());
}
