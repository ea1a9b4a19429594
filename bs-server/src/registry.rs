//! What one server knows across its runs: the hosts, the runs, and whose each worker is.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use bs_diagnostic::{Diagnostic, Result};
use bs_protocol::{
    FromHost, HostChange, HostEvent, HostStatus, Key, MOST_WORKERS_IN_A_RUN, Room, RunStatus, Status, ToHost,
    WorkerStatus,
};
use tokio::sync::{mpsc, oneshot, watch};
use tokio_util::sync::CancellationToken;

use crate::coordinator::{Event, HOST_WAIT, Host, HostId, LOCAL, Message, no_host};
use crate::ledger::Claim;
use crate::outbox::Detail;

const MOST_HOSTS: usize = 1024;
const MOST_WORKERS: usize = 4096;
const MOST_EVENTS: usize = 32;
/// Well within the time for which a new host waits for the answer to its greeting.
const PONG_WAIT: Duration = Duration::from_secs(4);

/// Passes an order on to a host.
pub(crate) type Orders = Arc<dyn Fn(ToHost) + Send + Sync>;

/// What a run is told, apart from its workers' answers. The sender in `Awaited` is dropped once the run has
/// settled after the event.
pub(crate) enum News {
    Event(Event),
    Connected { epoch: u64, requests: mpsc::Sender<Message> },
    Awaited(Event, oneshot::Sender<()>),
    Failed(Diagnostic),
}

#[derive(Clone)]
pub(crate) struct Mailbox {
    pub(crate) news: mpsc::UnboundedSender<News>,
    /// Bounded, so that no worker can fill the memory.
    pub(crate) answers: mpsc::Sender<Event>,
}

pub(crate) struct RunEntry {
    pub(crate) mailbox: Mailbox,
    pub(crate) first_id: u64,
    /// The bodies of each part.
    pub(crate) sizes: Vec<usize>,
    /// The steps that each takes in a second. Empty until they have been measured.
    pub(crate) speeds: Vec<f64>,
    /// Whether its workers can only run on the server's machine.
    pub(crate) is_pinned: bool,
    /// Its workers are listed only when the status is asked for.
    pub(crate) status: RunStatus,
}

pub(crate) struct TicketEntry {
    pub(crate) cancellation: CancellationToken,
    /// Dropped with the entry, which tells those who wait for that.
    pub(crate) waiters: Vec<oneshot::Sender<()>>,
}

pub(crate) struct WorkerEntry {
    pub(crate) run: u64,
    pub(crate) part: usize,
    pub(crate) host: HostId,
    pub(crate) pid: Option<u32>,
    pub(crate) _memory: Claim,
}

#[derive(Default)]
pub(crate) struct Registry {
    pub(crate) hosts: Vec<(Host, Orders)>,
    /// One for each run, also while it is setting up.
    pub(crate) tickets: BTreeMap<u64, TicketEntry>,
    /// Those that have been set up.
    pub(crate) runs: BTreeMap<u64, RunEntry>,
    /// By epoch.
    pub(crate) workers: HashMap<u64, WorkerEntry>,
    /// The most hosts that any of them says its launcher started.
    pub(crate) launched_hosts: usize,
    /// Whether the server is one program's own.
    pub(crate) is_private: bool,
    /// By number, those that await their `Pong`.
    pings: HashMap<u64, oneshot::Sender<()>>,
    pings_sent: u64,
    events: VecDeque<HostEvent>,
    hosts_seen: u64,
    runs_seen: u64,
    workers_seen: u64,
}

pub(crate) struct Shared {
    pub(crate) program: &'static str,
    pub(crate) key: Option<Key>,
    pub(crate) timeout: Duration,
    /// Where processes on this machine reach the server.
    pub(crate) local_address: String,
    pub(crate) printed: Detail,
    /// None while the launcher's hosts are still joining.
    pub(crate) launched: watch::Sender<Option<Result<()>>>,
    /// What the launchers have printed meanwhile.
    pub(crate) launcher_notes: watch::Sender<Vec<Diagnostic>>,
    pub(crate) registry: Mutex<Registry>,
}

impl Shared {
    pub(crate) fn registry(&self) -> MutexGuard<'_, Registry> {
        self.registry.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) async fn wait_for_launch(&self) -> Result<()> {
        let mut launched = self.launched.subscribe();
        let outcome = launched.wait_for(Option::is_some).await;
        outcome.ok().and_then(|outcome| outcome.clone()).unwrap_or(Ok(()))
    }

    pub(crate) async fn wait_for_a_host(&self) -> Result<()> {
        let joined = async {
            while self.registry().hosts.is_empty() {
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
        };
        tokio::time::timeout(HOST_WAIT, joined).await.map_err(|_| no_host())
    }

    /// Removes the host of this name unless it answers. A machine that restarts leaves its old connection open.
    pub(crate) async fn remove_if_dead(&self, name: &str) {
        let (answer, pong) = oneshot::channel();
        let (id, number) = {
            let mut registry = self.registry();
            let Some(id) = registry.hosts.iter().find(|(host, _)| host.name == name).map(|(host, _)| host.id)
            else {
                return;
            };
            registry.pings_sent += 1;
            let number = registry.pings_sent;
            registry.pings.insert(number, answer);
            registry.order(id, ToHost::Ping { number });
            (id, number)
        };
        if tokio::time::timeout(PONG_WAIT.min(self.timeout), pong).await.is_err() {
            let mut registry = self.registry();
            registry.pings.remove(&number);
            registry.remove_host(id);
        }
    }

    /// With no host yet, a guess of one.
    pub(crate) fn slots(&self) -> usize {
        let slots: usize = self.registry().open_hosts().map(|host| host.slots).sum();
        slots.clamp(1, MOST_WORKERS_IN_A_RUN)
    }
}

impl Registry {
    pub(crate) fn open_hosts(&self) -> impl Iterator<Item = &Host> {
        self.hosts.iter().map(|(host, _)| host).filter(|host| !host.draining)
    }

    /// A program that has come back for a second run is likely to want a third.
    pub(crate) fn is_in_a_loop(&self) -> bool {
        self.is_private && self.runs_seen > 1
    }

    pub(crate) fn add_host(
        &mut self,
        name: String,
        slots: usize,
        room: Room,
        orders: Orders,
    ) -> Result<HostId, String> {
        if self.hosts.iter().any(|(host, _)| host.name == name) {
            return Err(format!("a host named {name:?} has already joined; choose another with --name"));
        }
        if self.hosts.len() >= MOST_HOSTS {
            return Err(format!("the server has reached its limit of {MOST_HOSTS} hosts"));
        }
        self.hosts_seen += 1;
        self.log(name.clone(), HostChange::Joined);
        let host = Host { room, ..Host::new(self.hosts_seen, name, slots) };
        self.tell_runs(|| Event::HostJoined(host.clone()));
        self.hosts.push((host, orders));
        Ok(self.hosts_seen)
    }

    pub(crate) fn remove_host(&mut self, id: HostId) {
        if let Some(place) = self.hosts.iter().position(|(host, _)| host.id == id) {
            let (host, _) = self.hosts.remove(place);
            let is_drained = host.draining && self.workers_on(id) == 0;
            self.log(host.name, if is_drained { HostChange::Drained } else { HostChange::Lost });
        }
        self.tell_runs(|| Event::HostLost(id));
    }

    fn log(&mut self, host: String, change: HostChange) {
        let number = self.events.back().map_or(1, |last| last.number + 1);
        self.events.push_back(HostEvent { number, host, change });
        self.events.drain(..self.events.len().saturating_sub(MOST_EVENTS));
    }

    fn tell_runs(&self, event: impl Fn() -> Event) {
        self.runs.values().for_each(|run| drop(run.mailbox.news.send(News::Event(event()))));
    }

    pub(crate) fn order(&self, id: HostId, order: ToHost) {
        if let Some((_, orders)) = self.hosts.iter().find(|(host, _)| host.id == id) {
            orders(order);
        }
    }

    pub(crate) fn mailbox_of(&self, epoch: u64) -> Option<Mailbox> {
        Some(self.runs.get(&self.workers.get(&epoch)?.run)?.mailbox.clone())
    }

    pub(crate) fn hear_from_host(&mut self, id: HostId, news: FromHost) {
        match news {
            FromHost::Started { epoch, pid } => {
                self.workers.get_mut(&epoch).into_iter().for_each(|worker| worker.pid = Some(pid))
            }
            FromHost::Ended { epoch, report } => self.report_loss(epoch, report),
            FromHost::Room(room) => {
                self.hosts.iter_mut().filter(|(host, _)| host.id == id).for_each(|(host, _)| host.room = room)
            }
            FromHost::Pong { number } => drop(self.pings.remove(&number).map(|answer| answer.send(()))),
        }
    }

    /// One for each host, run and worker.
    pub(crate) fn sockets(&self) -> usize {
        self.hosts.len() + self.runs.values().map(|run| 1 + run.sizes.len()).sum::<usize>()
    }

    pub(crate) fn report_loss(&self, epoch: u64, reason: String) {
        if let Some(mailbox) = self.mailbox_of(epoch) {
            mailbox.news.send(News::Event(Event::Lost { epoch, reason })).ok();
        }
    }

    /// Returns the run's id.
    pub(crate) fn add_ticket(&mut self, cancellation: CancellationToken) -> u64 {
        self.runs_seen += 1;
        self.tickets.insert(self.runs_seen, TicketEntry { cancellation, waiters: Vec::new() });
        self.runs_seen
    }

    /// Returns its first worker's id, and its first epoch.
    pub(crate) fn add_run(
        &mut self,
        id: u64,
        sizes: Vec<usize>,
        pinned: bool,
        mailbox: Mailbox,
    ) -> Result<[u64; 2]> {
        check_worker_count(sizes.len())?;
        let count = sizes.len();
        let busy = self.busy_workers();
        if busy + count > MOST_WORKERS {
            let limit = format!("its limit of {MOST_WORKERS}");
            let cause = format!("the server has {busy} workers, and {count} more would pass {limit}");
            return Err(Diagnostic::new(cause, "ask for fewer with --workers N"));
        }
        let first_id = self.workers_seen + 1;
        self.workers_seen += count as u64;
        let status = RunStatus { id, ..RunStatus::default() };
        self.runs
            .insert(id, RunEntry { mailbox, first_id, sizes, speeds: Vec::new(), is_pinned: pinned, status });
        // The time keeps a late worker of an earlier server on this port from passing for one of ours.
        let millis = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_millis() as u64);
        Ok([first_id, (id % (1 << 23)) << 40 | (millis % (1 << 36))])
    }

    fn busy_workers(&self) -> usize {
        self.runs.values().map(|run| run.sizes.len()).sum()
    }

    /// The most workers that this run may have.
    pub(crate) fn room_for(&self, run: u64) -> usize {
        let own = self.runs.get(&run).map_or(0, |run| run.sizes.len());
        (own + MOST_WORKERS.saturating_sub(self.busy_workers())).clamp(1, MOST_WORKERS_IN_A_RUN)
    }

    /// Gives a run new workers, and returns the first one's id.
    pub(crate) fn split_run(&mut self, run: u64, sizes: Vec<usize>) -> u64 {
        let first_id = self.workers_seen + 1;
        self.workers_seen += sizes.len() as u64;
        if let Some(run) = self.runs.get_mut(&run) {
            run.first_id = first_id;
            run.sizes = sizes;
            run.speeds.clear();
        }
        first_id
    }

    pub(crate) fn workers_on(&self, host: HostId) -> usize {
        self.workers.values().filter(|worker| worker.host == host).count()
    }

    pub(crate) fn status(&self) -> Status {
        let describe = |run: &RunEntry| {
            let own = self.workers.values().filter(|worker| worker.run == run.status.id);
            let mut workers: Vec<WorkerStatus> = own
                .filter_map(|worker| {
                    let host = self.hosts.iter().map(|(host, _)| host).find(|host| host.id == worker.host);
                    let host = if run.is_pinned { LOCAL.to_owned() } else { host?.name.clone() };
                    let (id, block) = (run.first_id + worker.part as u64, worker.part);
                    let speed = run.speeds.get(block).copied().unwrap_or(0.0);
                    Some(WorkerStatus { id, host, pid: worker.pid?, bodies: run.sizes[block], block, speed })
                })
                .collect();
            workers.sort_by_key(|worker| worker.id);
            RunStatus { workers, ..run.status }
        };
        let hosts = self.hosts.iter().map(|(host, _)| HostStatus {
            name: host.name.clone(),
            slots: host.slots,
            workers: self.workers_on(host.id),
            draining: host.draining,
        });
        let setting_up = |id| RunStatus { id, setting_up: true, ..RunStatus::default() };
        let runs = self.tickets.keys().map(|&id| self.runs.get(&id).map_or_else(|| setting_up(id), describe));
        Status { hosts: hosts.collect(), runs: runs.collect(), events: self.events.clone().into() }
    }
}

pub(crate) fn check_worker_count(count: usize) -> Result<()> {
    match count {
        1..=MOST_WORKERS_IN_A_RUN => Ok(()),
        _ => Err(Diagnostic::new(
            format!("a run takes 1 to {MOST_WORKERS_IN_A_RUN} workers, not {count}"),
            "choose a number with --workers N",
        )),
    }
}
