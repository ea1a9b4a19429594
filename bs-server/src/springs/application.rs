//! Admits clients and text workers.

use std::sync::Arc;

use bs_diagnostic::Diagnostic;
use bs_protocol::{FromServer, ToServer, refuse};
use futures_util::{StreamExt, stream};
use tokio::sync::Semaphore;

use super::client::Client;
use super::text_workers::TextWorkers;
use super::{driver, sweep};
use crate::listener::{Application, Connection};
use crate::outbox::{Detail, Outbox};
use crate::registry::Shared;

const MOST_SESSIONS: usize = 64;

/// `worker_command` runs the bodies of text chains, where it is given.
pub(super) fn application(worker_command: Option<Vec<String>>) -> Application {
    let seats = Arc::new(Semaphore::new(MOST_SESSIONS));
    let text_workers = worker_command.map(TextWorkers::new);
    Arc::new(move |shared, connection| {
        Box::pin(admit(shared, connection, seats.clone(), text_workers.clone()))
    })
}

async fn admit(
    shared: Arc<Shared>,
    connection: Connection,
    seats: Arc<Semaphore>,
    text_workers: Option<Arc<TextWorkers>>,
) {
    let outbox = Outbox::new(shared.printed, Detail::Notes);
    let mut client = match (connection, &text_workers) {
        (Connection::BinaryClient(incoming, outgoing), _) => Client::binary(incoming, outgoing, outbox),
        (Connection::TextClient(stream), _) => Client::text(stream, outbox),
        (Connection::TextWorker(id, stream), Some(workers)) => return workers.arrive(id, stream).await,
        (Connection::TextWorker(_, stream), None) => {
            return refuse(stream, "this server has no --worker-command, so it awaits no text worker").await;
        }
    };
    let Ok(_seat) = seats.try_acquire() else {
        let cause = format!("the server has reached its limit of {MOST_SESSIONS} sessions");
        client.outbox.post(FromServer::Failed(Diagnostic::failure(cause, "try again when one has ended")));
        return client.flush().await;
    };
    match client.messages.next().await {
        Some(Ok(ToServer::Sweep(request))) => {
            if let Err(error) = sweep::serve(&shared, &mut client, request).await {
                client.outbox.post(FromServer::Failed(error));
            }
        }
        Some(first) => {
            client.messages = stream::iter([first]).chain(client.messages).boxed();
            driver::serve(&shared, &mut client, text_workers).await;
        }
        None => {}
    }
    client.flush().await;
}
