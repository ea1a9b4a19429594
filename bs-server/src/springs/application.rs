//! Admits callers, and connects each session to its client, its workers and the clock.

use std::sync::Arc;
use std::time::Instant;

use bs_diagnostic::{Diagnostic, Result};
use bs_protocol::{Chain, FromServer, ToServer, refuse};
use futures_util::{StreamExt, stream};
use tokio::sync::{Semaphore, watch};
use tokio::task::block_in_place;

use super::client::Client;
use super::session::Session;
use super::sweep;
use super::text_workers::TextWorkers;
use crate::coordinator::Event;
use crate::listener::{Application, Connection};
use crate::outbox::{Detail, Outbox};
use crate::registry::Shared;
use crate::run::Run;
use crate::ticket::cancellable;

const MOST_SESSIONS: usize = 64;

/// Becomes true when the server is to shut down. Each run that could be saved holds a receiver until it has ended.
pub(super) type Closing = watch::Sender<bool>;

struct Server {
    shared: Arc<Shared>,
    seats: Arc<Semaphore>,
    text_workers: Option<Arc<TextWorkers>>,
    closing: Closing,
}

/// `worker_command` runs the bodies of text chains, where it is given.
pub(super) fn application(worker_command: Option<Vec<String>>, closing: Closing) -> Application {
    let seats = Arc::new(Semaphore::new(MOST_SESSIONS));
    let text_workers = worker_command.map(TextWorkers::new);
    Arc::new(move |shared, connection| {
        Box::pin(
            Server {
                shared,
                seats: seats.clone(),
                text_workers: text_workers.clone(),
                closing: closing.clone(),
            }
            .admit(connection),
        )
    })
}

impl Server {
    async fn admit(self, connection: Connection) {
        let outbox = Outbox::new(self.shared.printed, Detail::Notes);
        let mut client = match (connection, &self.text_workers) {
            (Connection::BinaryClient(incoming, outgoing), _) => Client::binary(incoming, outgoing, outbox),
            (Connection::TextClient(stream), _) => Client::text(stream, outbox),
            (Connection::TextWorker(id, stream), Some(workers)) => return workers.arrive(id, stream).await,
            (Connection::TextWorker(_, stream), None) => {
                return refuse(stream, "this server has no --worker-command, so it awaits no text worker")
                    .await;
            }
        };
        let Ok(_seat) = self.seats.try_acquire() else {
            let cause = format!("the server has reached its limit of {MOST_SESSIONS} sessions");
            client.outbox.refuse(Diagnostic::failure(cause, "try again when one has ended"));
            return client.flush().await;
        };
        let first = client.messages.next().await;
        if let Some(Ok(ToServer::Sweep(request))) = first {
            let ended = sweep::serve(&self.shared, &mut client, *request).await;
            ended.unwrap_or_else(|error| client.outbox.refuse(error));
        } else {
            let closing = matches!(first, Some(Ok(ToServer::System(_)))).then(|| self.closing.subscribe());
            client.messages = stream::iter(first).chain(client.messages).boxed();
            self.drive_session(&mut client, closing).await;
        }
        client.flush().await;
    }

    /// Until the client hangs up.
    async fn drive_session(&self, client: &mut Client, mut closing: Option<watch::Receiver<bool>>) {
        let mut knows_of_closing = false;
        let began = Instant::now();
        let mut session = Session::new(client.outbox.clone());
        let mut run: Option<Run> = None;
        loop {
            if let Some(run) = &mut run {
                session.answer(began.elapsed(), run.recoveries());
                session.work(began.elapsed(), |rounds| {
                    run.show_step(rounds.plan.step());
                    run.rebalance(rounds);
                    run.act(rounds)
                });
            }
            run.take_if(|_| !session.is_running());
            let message = tokio::select! {
                biased;
                room = client.answers.reserve(), if client.outbox.backlog() > 0 => {
                    let (Ok(room), Some(answer)) = (room, client.outbox.take()) else { return };
                    room.send(answer);
                    continue;
                }
                Some(()) = async { closing.as_mut()?.wait_for(|&is_closing| is_closing).await.ok().map(drop) },
                    if run.is_some() && !knows_of_closing =>
                {
                    client.outbox.post(FromServer::Closing);
                    knows_of_closing = true;
                    continue;
                }
                message = client.messages.next(), if session.is_listening() => message,
                Some(event) = async { Some(run.as_mut()?.next_event().await) } => {
                    let has_gone = matches!(event, Ok(Event::Tick(_))) && client.answers.is_closed();
                    let Some(run) = run.as_mut().filter(|_| !has_gone) else { return };
                    session.work(began.elapsed(), |rounds| run.handle(rounds, event?));
                    continue;
                }
            };
            let Some(message) = message else { return };
            let outcome = match message {
                Ok(message) if session.takes_setting_up(&message) => {
                    let started = self.set_up(client, &mut session, message).await;
                    started.map(|new| run = new.or(run.take()))
                }
                message => message.and_then(|message| session.hear(message)).map(drop),
            };
            outcome.unwrap_or_else(|error| client.outbox.refuse(error));
        }
    }

    /// Returns the run, if the message starts one.
    async fn set_up(
        &self,
        client: &mut Client,
        session: &mut Session,
        message: ToServer,
    ) -> Result<Option<Run>> {
        let ticket = client.ticket(&self.shared);
        let Some(order) = cancellable(&ticket.cancellation, || session.hear(message))? else {
            return Ok(None);
        };
        ticket.unless_cancelled(client.wait_for_launch(&self.shared)).await?;
        let run = ticket.id;
        let start_workers = |sizes, demand, outbox, chain: Option<Chain>| {
            let host = |(workers, chain): (&Arc<TextWorkers>, _)| workers.host(&self.shared, chain);
            Run::start(ticket, sizes, demand, outbox, self.text_workers.as_ref().zip(chain).map(host))
        };
        block_in_place(|| session.start(run, order, self.shared.slots(), start_workers)).map(Some)
    }
}
