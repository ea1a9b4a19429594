//! The shell around the coordinator: it turns news into events, and actions into orders and messages.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bs_protocol::ToHost;
use tokio::sync::{mpsc, oneshot};
use tokio::task::block_in_place;
use tokio::time::{Interval, MissedTickBehavior};

use crate::Error;
use crate::coordinator::{Action, Coordinator, Crew, Event, Host, Message, Work};
use crate::journal::Journal;
use crate::registry::{Mailbox, News, Orders, Shared, WorkerEntry};

const TICK: Duration = Duration::from_millis(250);
/// A message this large takes long enough to handle that heartbeats should go on meanwhile.
const LARGE: usize = 1 << 20;

/// Dropping it stops its workers.
pub(crate) struct Run<W: Work> {
    shared: Arc<Shared>,
    id: u64,
    first_id: u64,
    coordinator: Coordinator<W>,
    journal: Journal,
    news: mpsc::UnboundedReceiver<News>,
    answers: mpsc::Receiver<Event>,
    outboxes: HashMap<u64, mpsc::Sender<Message>>,
    /// Set where workers run on the server's machine whatever hosts there are.
    own_host: Option<Orders>,
    waiters: Vec<oneshot::Sender<()>>,
    began: Instant,
    ticks: Interval,
}

impl<W: Work> Run<W> {
    /// `sizes` are the parts' numbers of bodies, for `status`.
    pub(crate) fn start(
        shared: &Arc<Shared>,
        work: W,
        sizes: Vec<usize>,
        journal: Journal,
        own_host: Option<Orders>,
    ) -> Result<Self, Error> {
        let ((news_sender, news), (answer_sender, answers)) =
            (mpsc::unbounded_channel(), mpsc::channel(2 * sizes.len().max(1)));
        let mut registry = shared.registry();
        let (id, first_id, first_epoch) = registry.add_run(
            sizes,
            own_host.is_some(),
            Mailbox { news: news_sender, answers: answer_sender },
        )?;
        let hosts = match own_host {
            Some(_) => {
                vec![Host { id: 0, name: crate::launch::LOCAL.into(), slots: 1, workers: 0, draining: false }]
            }
            None => registry
                .hosts
                .iter()
                .map(|(host, _)| Host { workers: registry.workers_on(host.id), ..host.clone() })
                .collect(),
        };
        drop(registry);
        let crew = if own_host.is_some() { Crew::Foreign } else { Crew::Ours { first_id } };
        let mut ticks = tokio::time::interval_at((Instant::now() + TICK).into(), TICK);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        Ok(Run {
            shared: shared.clone(),
            id,
            first_id,
            coordinator: Coordinator::new(work, hosts, crew, first_epoch),
            journal,
            news,
            answers,
            outboxes: HashMap::new(),
            own_host,
            waiters: Vec::new(),
            began: Instant::now(),
            ticks,
        })
    }

    /// After a change, call `act`.
    pub(crate) fn work(&mut self) -> &mut W {
        &mut self.coordinator.work
    }

    pub(crate) fn recoveries(&self) -> usize {
        self.coordinator.recoveries
    }

    pub(crate) fn show_step(&self, step: u64) {
        if let Some(run) = self.shared.registry().runs.get_mut(&self.id) {
            (run.step, run.recoveries) = (step, self.coordinator.recoveries);
            run.snapshot_time = self.coordinator.snapshot_time;
        }
    }

    /// Carries out all that can be done now.
    pub(crate) fn act(&mut self) -> Result<(), Error> {
        let now = self.began.elapsed();
        while let Some(action) = self.coordinator.next_action(now)? {
            match action {
                Action::Send { epoch, message } => {
                    drop(self.outboxes.get(&epoch).map(|outbox| outbox.try_send(message)))
                }
                Action::Start { part, epoch, host } => {
                    self.journal.trace(|| format!("server: start worker {}", self.first_id + part as u64));
                    self.shared
                        .registry()
                        .workers
                        .insert(epoch, WorkerEntry { run: self.id, part, host, pid: None });
                    self.order(epoch, ToHost::Start { epoch });
                }
                Action::Halt { epoch } => self.order(epoch, ToHost::Stop { epoch }),
                Action::Stop { epoch } => self.stop(epoch),
                Action::Note(text) => self.journal.note(bs_diagnostic::Diagnostic::note(text, "")),
            }
        }
        if !self.waiters.is_empty() && self.coordinator.is_settled() {
            self.waiters.clear();
        }
        Ok(())
    }

    fn order(&self, epoch: u64, order: ToHost) {
        let registry = self.shared.registry();
        match (&self.own_host, registry.workers.get(&epoch)) {
            (Some(orders), _) => orders(order),
            (None, Some(worker)) => registry.order(worker.host, order),
            (None, None) => {}
        }
    }

    fn stop(&mut self, epoch: u64) {
        self.order(epoch, ToHost::Stop { epoch });
        self.outboxes.remove(&epoch);
        self.shared.registry().workers.remove(&epoch);
    }

    /// Waits for one piece of news and takes it in; call `act` next. Cancelling it loses nothing.
    pub(crate) async fn listen(&mut self) -> Result<(), Error> {
        let news = tokio::select! {
            biased;
            Some(news) = self.news.recv() => news,
            Some(answer) = self.answers.recv() => News::Event(answer),
            _ = self.ticks.tick() => News::Event(Event::Tick(TICK)),
        };
        let event = match news {
            News::Event(Event::HostJoined(_)) if self.own_host.is_some() => return Ok(()),
            News::Event(event) => event,
            News::Failed(error) => return Err(error),
            News::Connected { epoch, outbox } => {
                // A stale or second connection is closed, by dropping its outbox.
                if self.shared.registry().workers.contains_key(&epoch) {
                    self.outboxes.entry(epoch).or_insert(outbox);
                }
                Event::Connected { epoch }
            }
            News::Awaited(event, waiter) => {
                self.waiters.push(waiter);
                event
            }
        };
        let is_heavy = matches!(&event, Event::Connected { .. })
            || matches!(&event, Event::Answer { message, .. } if message.len() > LARGE);
        let handle = || self.coordinator.handle(event, self.began.elapsed());
        if is_heavy { block_in_place(handle) } else { handle() }
    }
}

impl<W: Work> Drop for Run<W> {
    fn drop(&mut self) {
        let epochs: Vec<u64> = self
            .shared
            .registry()
            .workers
            .iter()
            .filter(|(_, worker)| worker.run == self.id)
            .map(|(&epoch, _)| epoch)
            .collect();
        epochs.into_iter().for_each(|epoch| self.stop(epoch));
        self.shared.registry().runs.remove(&self.id);
    }
}
