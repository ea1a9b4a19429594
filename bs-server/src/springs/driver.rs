//! Connects a session to its client, its workers and the clock.

use std::sync::Arc;
use std::time::Instant;

use bs_diagnostic::Result;
use bs_protocol::Chain;
use futures_util::StreamExt;
use tokio::task::block_in_place;

use super::client::Client;
use super::session::{Order, Session};
use super::text_workers::TextWorkers;
use crate::coordinator::Event;
use crate::registry::Shared;
use crate::run::Run;

/// Until the client hangs up.
pub(super) async fn serve(shared: &Arc<Shared>, client: &mut Client, text_workers: Option<Arc<TextWorkers>>) {
    let began = Instant::now();
    let mut session = Session::new(client.outbox.clone());
    let mut run: Option<Run> = None;
    loop {
        if let Some(run) = &mut run {
            session.answer(began.elapsed(), run.recoveries());
            session.work(began.elapsed(), |rounds| {
                run.show_step(rounds.plan.step());
                run.act(rounds)
            });
        }
        run.take_if(|_| !session.is_running());
        let has_answers = client.outbox.backlog() > 0;
        let message = tokio::select! {
            biased;
            room = client.answers.reserve(), if has_answers => {
                let (Ok(room), Some(answer)) = (room, client.outbox.take()) else { return };
                room.send(answer);
                continue;
            }
            message = client.messages.next(), if session.is_listening() => message,
            Some((run, event)) = next_event(&mut run) => {
                if matches!(event, Ok(Event::Tick(_))) && client.answers.is_closed() {
                    return;
                }
                session.work(began.elapsed(), |rounds| run.handle(rounds, event?));
                continue;
            }
        };
        let Some(message) = message else { return };
        match message.and_then(|message| session.hear(message)) {
            Ok(None) => {}
            Ok(Some(order)) => {
                drop(run);
                let started = start(shared, client, text_workers.as_ref(), &mut session, order).await;
                run = started.map_err(|error| session.refuse(error)).ok();
            }
            Err(error) => session.refuse(error),
        }
    }
}

async fn next_event(run: &mut Option<Run>) -> Option<(&mut Run, Result<Event>)> {
    let run = run.as_mut()?;
    let event = run.next_event().await;
    Some((run, event))
}

async fn start(
    shared: &Arc<Shared>,
    client: &mut Client,
    text_workers: Option<&Arc<TextWorkers>>,
    session: &mut Session,
    order: Order,
) -> Result<Run> {
    client.wait_for_launch(shared).await?;
    let start_workers = |sizes, outbox, chain: Option<&Chain>| {
        let own_host = text_workers.zip(chain).map(|(workers, chain)| workers.host(shared, chain.clone()));
        Run::start(shared, sizes, outbox, own_host)
    };
    block_in_place(|| session.start(order, shared.slots(), start_workers))
}
