//! Masses and springs on the coordinator: the topology and its split, and the sessions that drive it.

mod cli;
mod faults;
mod graph;
mod partition;
mod plan;
mod private;
mod session;
mod split;
mod sweep;
mod text_session;
mod text_workers;
mod workers;

use std::sync::Arc;
use std::time::Duration;

use bs_diagnostic::Diagnostic;
use bs_model::{Columns, Model, Overrides, Schedule, Setup, Source};
use bs_protocol::{FromServer, Key, SPRINGS, ToServer, decode};
use bs_worker::os::own_executable;
use tokio::sync::Semaphore;

use self::text_workers::TextWorkers;
use crate::journal::{Detail, Journal};
use crate::listener::{Application, Caller, Client, refuse};
use crate::registry::Shared;
use crate::{Cluster, ClusterOptions, Error};

pub use bs_worker::os::check_memory;
pub use cli::{INTERRUPTED, main, serve_if_asked};
pub use private::PrivateServer;

const MOST_SESSIONS: usize = 64;

fn open_cluster(
    options: &ClusterOptions,
    default_address: &str,
    key: Option<Key>,
    printed: Detail,
    worker_command: Option<Vec<String>>,
) -> Result<Cluster, Error> {
    let mut options = options.clone();
    // Where no `bs-worker` was built beside it, this executable joins in its place.
    let beside = own_executable().with_file_name("bs-worker");
    if options.is_remote() && beside.exists() {
        options.remote_worker.get_or_insert_with(|| beside.display().to_string());
    }
    Cluster::open(SPRINGS, &options, default_address, key, printed, Some(application(worker_command)))
}

/// `worker_command` runs the bodies of text chains, where it is given.
fn application(worker_command: Option<Vec<String>>) -> Application {
    let (sessions, text_workers) =
        (Arc::new(Semaphore::new(MOST_SESSIONS)), worker_command.map(TextWorkers::new));
    Arc::new(move |shared, caller| {
        let (sessions, text_workers) = (sessions.clone(), text_workers.clone());
        Box::pin(async move {
            let full = || {
                Diagnostic::failure(
                    format_args!("the server has reached its limit of {MOST_SESSIONS} sessions"),
                    "try again when one has ended",
                )
            };
            match (caller, text_workers) {
                (Caller::TextWorker(id, stream), Some(text_workers)) => text_workers.arrive(id, stream).await,
                (Caller::TextWorker(_, stream), None) => {
                    refuse(stream, "this server has no --worker-command, so it awaits no text worker").await
                }
                (Caller::TextClient(stream), text_workers) => match sessions.try_acquire() {
                    Ok(_seat) => text_session::serve(shared, stream, text_workers).await,
                    Err(_) => refuse(stream, &full().to_string()).await,
                },
                (Caller::Client(client), _) => match sessions.try_acquire() {
                    Ok(_seat) => serve_client(shared, client).await,
                    Err(_) => client.send(&FromServer::Failed(full())).await,
                },
            }
        })
    })
}

async fn serve_client(shared: Arc<Shared>, mut client: Client) {
    let Some(opening) = client.incoming.recv().await else { return };
    let journal = |trace| Journal::new(shared.printed, if trace { Detail::Trace } else { Detail::Notes });
    let ended = match tokio::task::block_in_place(move || decode(&opening)) {
        Ok(ToServer::System(request)) => {
            session::serve(&shared, &mut client, journal(request.trace), *request).await
        }
        Ok(ToServer::Sweep(request)) => sweep::serve(&shared, &mut client, journal(false), request).await,
        Ok(_) => Err(Error::failed("a session starts with a model").into()),
        Err(error) => Err(Error::failed(error).into()),
    };
    if let Err(failure) = ended {
        client.send(&FromServer::Failed(failure)).await;
    }
}

/// Expands a model, if there is memory for it.
fn build(source: &Source, overrides: &Overrides, known: Option<Setup>) -> Result<Model, Diagnostic> {
    check_memory(bs_model::memory_needed(source).map_err(in_model)?)?;
    Model::build(source, overrides, known).map_err(in_model)
}

/// An error with no place of its own lies in the model as a whole.
fn in_model(error: Diagnostic) -> Diagnostic {
    error.at(bs_diagnostic::Place::of(&[]))
}

type Scheduled = (Model, Columns, Schedule);

fn schedule(source: &Source, overrides: &Overrides, known: Option<Setup>) -> Result<Scheduled, Diagnostic> {
    let mut model = build(source, overrides, known)?;
    let (columns, schedule) =
        (model.columns(overrides).map_err(in_model)?, model.schedule(overrides).map_err(in_model)?);
    Ok((model, columns, schedule))
}

/// Tells the client if it takes long.
async fn await_launch(shared: &Shared, client: &Client) -> Result<(), Error> {
    if tokio::time::timeout(Duration::from_secs(3), shared.wait_for_launch()).await.is_err() {
        client
            .send(&FromServer::Notes(vec![Diagnostic::note("waiting for the launcher's hosts to join", "")]))
            .await;
    }
    shared.wait_for_launch().await
}
