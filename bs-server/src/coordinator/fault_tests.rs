//! The coordinator against a simulated cluster, under seeded schedules of faults.

use std::collections::{BTreeMap, VecDeque};
use std::ops::ControlFlow;
use std::time::Duration;

use bs_diagnostic::Diagnostic;
use bs_protocol::{FromWorker, ToWorker, decode, decode_start, encode};
use bs_worker::{Part, Task};
use serde::{Deserialize, Serialize};

use super::{Action, Coordinator, Event, Host, HostId, Message, Work, WorkerKind};
use crate::rounds::Rounds;
use crate::tasks::{InOrder, Tasks};
use crate::{Error, Plan};

const ROUNDS: usize = 12;

/// Any request that is lost, repeated or out of order changes the result.
fn mix(state: u64, input: u64) -> u64 {
    (state.rotate_left(23) ^ input).wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(1)
}

#[derive(Serialize, Deserialize)]
struct Cell(u64);

impl Part for Cell {
    const NAME: &str = "cell";
    type Block = u64;
    type Next = u64;
    type Reply = u64;
    type Saved = u64;

    fn load(block: u64) -> Self {
        Cell(block)
    }

    fn advance(&mut self, neighbour: u64) -> u64 {
        self.0 = mix(self.0, neighbour);
        self.0
    }

    fn save(&self) -> u64 {
        self.0
    }
}

impl Task for Cell {
    const NAME: &str = "task";
    type Output = u64;

    fn run(self) -> u64 {
        mix(0, self.0)
    }
}

/// Each cell of a ring hears from the next.
struct Ring {
    saved: Vec<u64>,
    rows: Vec<Vec<u64>>,
}

impl Ring {
    fn new(parts: u64) -> Ring {
        Ring { saved: (0..parts).collect(), rows: vec![(0..parts).collect()] }
    }

    fn reference(parts: u64) -> Vec<Vec<u64>> {
        let step =
            |row: &Vec<u64>| Some((0..row.len()).map(|n| mix(row[n], row[(n + 1) % row.len()])).collect());
        std::iter::successors(Some((0..parts).collect()), step).take(ROUNDS + 1).collect()
    }
}

impl Plan for Ring {
    type Part = Cell;

    fn parts(&self) -> usize {
        self.saved.len()
    }

    fn block(&self, part: usize) -> u64 {
        self.saved[part]
    }

    fn next(&mut self) -> Option<Vec<u64>> {
        let mut row = self.rows.last().filter(|_| self.rows.len() <= ROUNDS)?.clone();
        row.rotate_left(1);
        Some(row)
    }

    fn collect(&mut self, replies: Vec<u64>) -> Result<(), Error> {
        self.rows.push(replies);
        Ok(())
    }

    fn snapshot(&mut self, saves: Vec<u64>) {
        self.saved = saves;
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
    cell: Option<Cell>,
    inbox: VecDeque<Message>,
    outbox: VecDeque<Vec<u8>>,
}

impl Process {
    fn answer(&mut self, request: &[u8]) -> Vec<u8> {
        match (decode_start(request).unwrap(), &mut self.cell) {
            ((ToWorker::Load { .. }, block), cell) => {
                *cell = decode(block).ok().map(Cell::load);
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
            Action::Note(_) => {}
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

    fn fault(&mut self, parts: usize) -> Option<Event> {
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
fn simulate(seed: u64, work: &mut impl Work) -> Result<usize, Diagnostic> {
    let parts = work.parts();
    let turns_per_fault = [6, 15, 40][(seed % 3) as usize];
    let mut world = Simulator { random: seed, ..Simulator::default() };
    let hosts = vec![world.new_host(), world.new_host()];
    let mut coordinator = Coordinator::new(parts, hosts, WorkerKind::Ours { first_id: 1 }, 1);
    for _ in 0..200_000 {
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
        world.now += Duration::from_millis(5);
        let event = if world.below(turns_per_fault) == 0 { world.fault(parts) } else { world.progress() };
        event.map_or(Ok(()), |event| coordinator.handle(work, event, world.now))?;
    }
    panic!("seed {seed} neither ends nor fails");
}

/// Most schedules must end well, most of those after a recovery, and each clean failure must occur.
fn assert_varied(outcomes: impl Iterator<Item = Result<usize, Diagnostic>>) {
    let (ended, failed): (Vec<_>, Vec<_>) = outcomes.partition(Result::is_ok);
    let recovered = ended.iter().flatten().filter(|&&recoveries| recoveries > 0).count();
    let messages: Vec<String> = failed.into_iter().filter_map(|outcome| Some(outcome.err()?.cause)).collect();
    let counts = format!("{} ended, {recovered} recovered, {} failed", ended.len(), messages.len());
    assert!(ended.len() > 3 * messages.len() && 3 * recovered > ended.len(), "{counts}");
    let causes = ["got no further", "no host joined", "did not connect"];
    assert!(messages.iter().all(|message| causes.iter().any(|cause| message.contains(cause))));
    assert!(causes[..2].iter().all(|cause| messages.iter().any(|message| message.contains(cause))));
}

#[test]
fn rounds_give_the_reference_or_fail_cleanly() {
    assert_varied((0..10_000).map(|seed| {
        let parts = 1 + seed / 3 % 5;
        let mut rounds = Rounds::new(Ring::new(parts));
        let recoveries = simulate(seed, &mut rounds)?;
        assert_eq!(rounds.plan.rows, Ring::reference(parts), "seed {seed}");
        Ok(recoveries)
    }));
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
        let recoveries = simulate(seed, &mut Tasks::new(InOrder::new((0..30).map(Cell), keep), workers))?;
        assert_eq!(outputs, Vec::from_iter((0..30).map(|n| mix(0, n))), "seed {seed}");
        Ok(recoveries)
    }));
}
