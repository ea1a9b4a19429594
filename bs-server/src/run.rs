//! The shell around the coordinator: it turns news into events, and actions into orders and messages.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use bs_diagnostic::Result;
use bs_protocol::ToHost;
use bs_worker::os::room_for_workers;
use tokio::sync::{mpsc, oneshot};
use tokio::task::block_in_place;
use tokio::time::{Interval, MissedTickBehavior};

use crate::capacity::Demand;
use crate::coordinator::{
    Action, Coordinator, Divisible, Event, Host, HostId, LOCAL, Message, Work, WorkerKind,
};
use crate::outbox::Outbox;
use crate::registry::{Mailbox, News, Orders, WorkerEntry};
use crate::speedometer::Speedometer;
use crate::ticket::{Ticket, cancelled};

/// The host of text workers, which the registry does not list.
pub(crate) const TEXT_HOST: HostId = 0;
const TICK: Duration = Duration::from_millis(250);
/// A message this large takes long enough to handle that heartbeats should go on meanwhile.
pub(crate) const LARGE: usize = 1 << 20;

/// The workers of one computation. Dropping it stops them.
pub(crate) struct Run {
    ticket: Ticket,
    first_id: u64,
    coordinator: Coordinator,
    demand: Demand,
    /// Whether it began with no host, so that its demand has yet to be checked.
    awaits_first_host: bool,
    outbox: Outbox,
    news: mpsc::UnboundedReceiver<News>,
    answers: mpsc::Receiver<Event>,
    /// By epoch.
    connections: HashMap<u64, mpsc::Sender<Message>>,
    /// Set for text workers, which run on the server's machine whatever hosts there are.
    own_host: Option<Orders>,
    waiters: Vec<oneshot::Sender<()>>,
    speedometer: Speedometer,
    began: Instant,
    ticks: Interval,
}

impl Run {
    /// `sizes` are the parts' numbers of bodies, for `status`.
    pub(crate) fn start(
        ticket: Ticket,
        sizes: Vec<usize>,
        demand: Demand,
        outbox: Outbox,
        own_host: Option<Orders>,
    ) -> Result<Self> {
        let parts = sizes.len();
        let (news_sender, news) = mpsc::unbounded_channel();
        let (answer_sender, answers) = mpsc::channel(2 * parts.max(1));
        let mailbox = Mailbox { news: news_sender, answers: answer_sender };
        let mut registry = ticket.shared.registry();
        let with_load =
            |(host, _): &(Host, _)| Host { workers: registry.workers_on(host.id), ..host.clone() };
        let mut hosts = match own_host {
            Some(_) => vec![Host { room: room_for_workers(), ..Host::new(TEXT_HOST, LOCAL.into(), 1) }],
            None => registry.hosts.iter().map(with_load).collect(),
        };
        demand.check(&hosts, registry.sockets())?;
        let [first_id, first_epoch] = registry.add_run(ticket.id, sizes, own_host.is_some(), mailbox)?;
        hosts.iter_mut().for_each(|host| host.fit = demand.fit(host, registry.sockets()));
        let kind = if own_host.is_some() { WorkerKind::Text } else { WorkerKind::Ours { first_id } };
        drop(registry);
        let mut ticks = tokio::time::interval_at((Instant::now() + TICK).into(), TICK);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        Ok(Run {
            ticket,
            first_id,
            demand,
            awaits_first_host: hosts.is_empty(),
            coordinator: Coordinator::new(parts, hosts, kind, first_epoch),
            outbox,
            news,
            answers,
            connections: HashMap::new(),
            own_host,
            waiters: Vec::new(),
            speedometer: Speedometer::default(),
            began: Instant::now(),
            ticks,
        })
    }

    pub(crate) fn recoveries(&self) -> usize {
        self.coordinator.recoveries
    }

    pub(crate) fn show_step(&mut self, step: u64) {
        let speeds = self.speedometer.measure(step, self.coordinator.answer_times(), self.began.elapsed());
        if let Some(run) = self.ticket.shared.registry().runs.get_mut(&self.ticket.id) {
            if let Some(speeds) = speeds {
                run.speeds = speeds;
            }
            run.status.step = step;
            run.status.recoveries = self.coordinator.recoveries;
            run.status.snapshot_seconds = self.coordinator.snapshot_time.as_secs_f64();
        }
    }

    /// Splits elastic work again, if that pays. Call it before `act`.
    pub(crate) fn rebalance(&mut self, work: &mut impl Divisible) {
        if work.is_idle() && work.outlook().is_some() {
            let room = self.ticket.shared.registry().room_for(self.ticket.id);
            self.coordinator.rebalance(work, room, self.began.elapsed());
        }
    }

    /// Carries out all that can be done now. Call it after `handle`, and after any change to `work`.
    pub(crate) fn act(&mut self, work: &mut impl Work) -> Result<()> {
        let now = self.began.elapsed();
        while let Some(action) = self.coordinator.next_action(work, now)? {
            match action {
                Action::Send { epoch, message } => {
                    self.connections.get(&epoch).map(|requests| requests.try_send(message));
                }
                Action::Start { part, epoch, host } => {
                    self.outbox.trace(|| format!("server: start worker {}", self.first_id + part as u64));
                    self.register(part, epoch, host);
                    self.order(epoch, ToHost::Start { epoch });
                }
                Action::Kill { epoch } => self.order(epoch, ToHost::Stop { epoch }),
                Action::Stop { epoch } => self.stop(epoch),
                Action::Split { sizes } => {
                    self.outbox.trace(|| format!("server: SPLIT into blocks of {sizes:?} bodies"));
                    self.demand.divide(&sizes);
                    self.speedometer = Speedometer::default();
                    self.first_id = self.ticket.shared.registry().split_run(self.ticket.id, sizes);
                    self.coordinator.kind = WorkerKind::Ours { first_id: self.first_id };
                }
                Action::Note(note) => self.outbox.note(note),
            }
        }
        if !self.waiters.is_empty() && self.coordinator.is_settled() {
            self.waiters.clear();
        }
        Ok(())
    }

    fn register(&self, part: usize, epoch: u64, host: HostId) {
        let mut registry = self.ticket.shared.registry();
        let known = registry.hosts.iter().find(|(known, _)| known.id == host);
        let _memory = known.map(|(known, _)| self.demand.claim(part, known)).unwrap_or_default();
        registry.workers.insert(epoch, WorkerEntry { run: self.ticket.id, part, host, pid: None, _memory });
    }

    fn order(&self, epoch: u64, order: ToHost) {
        let registry = self.ticket.shared.registry();
        match (&self.own_host, registry.workers.get(&epoch)) {
            (Some(orders), _) => orders(order),
            (None, Some(worker)) => registry.order(worker.host, order),
            (None, None) => {}
        }
    }

    fn stop(&mut self, epoch: u64) {
        self.order(epoch, ToHost::Stop { epoch });
        self.connections.remove(&epoch);
        self.ticket.shared.registry().workers.remove(&epoch);
    }

    /// Pass the event to `handle`. Cancelling the wait loses nothing.
    pub(crate) async fn next_event(&mut self) -> Result<Event> {
        let news = tokio::select! {
            biased;
            () = self.ticket.cancellation.cancelled() => News::Failed(cancelled()),
            Some(news) = self.news.recv() => news,
            Some(answer) = self.answers.recv() => News::Event(answer),
            _ = self.ticks.tick() => News::Event(Event::Tick(TICK)),
        };
        match news {
            News::Event(Event::HostJoined(host)) => self.measure(host).map(Event::HostJoined),
            News::Event(event) => Ok(event),
            News::Failed(error) => Err(error),
            News::Connected { epoch, requests } => {
                // A stale or second connection is closed, by dropping its sender.
                if self.ticket.shared.registry().workers.contains_key(&epoch) {
                    self.connections.entry(epoch).or_insert(requests);
                }
                Ok(Event::Connected { epoch })
            }
            News::Awaited(event, waiter) => {
                self.waiters.push(waiter);
                Ok(event)
            }
        }
    }

    /// Finds how much of this run a new host can hold. The first host must hold it all.
    fn measure(&mut self, host: Host) -> Result<Host> {
        let sockets = self.ticket.shared.registry().sockets();
        if std::mem::take(&mut self.awaits_first_host) {
            self.demand.check(std::slice::from_ref(&host), sockets.saturating_sub(self.demand.0.len()))?;
        }
        Ok(Host { fit: self.demand.fit(&host, sockets), ..host })
    }

    pub(crate) fn handle(&mut self, work: &mut impl Work, event: Event) -> Result<()> {
        let is_heavy = match &event {
            Event::HostJoined(_) if self.own_host.is_some() => return Ok(()),
            Event::Answer { message, .. } => message.len() > LARGE,
            event => matches!(event, Event::Connected { .. }),
        };
        in_place_if(is_heavy, || self.coordinator.handle(work, event, self.began.elapsed()))
    }
}

/// Heavy work moves the server's other tasks to another thread, which is too dear for light work.
pub(crate) fn in_place_if<T>(is_heavy: bool, work: impl FnOnce() -> T) -> T {
    if is_heavy { block_in_place(work) } else { work() }
}

impl Drop for Run {
    fn drop(&mut self) {
        let own = |(&epoch, worker): (&u64, &WorkerEntry)| (worker.run == self.ticket.id).then_some(epoch);
        let epochs: Vec<u64> = self.ticket.shared.registry().workers.iter().filter_map(own).collect();
        epochs.into_iter().for_each(|epoch| self.stop(epoch));
    }
}
