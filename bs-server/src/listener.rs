//! Accepts connections, learns who is calling, and serves hosts, workers and `status`.

use std::sync::Arc;
use std::time::Duration;

use bs_diagnostic::Result;
use bs_protocol::{
    Caller, FrameCodec, GREETING_DEADLINE, Greeting, LinkError, Request, Role, Room, Stream, accept, decode,
    encode, pump, refuse,
};
use futures_util::StreamExt;
use futures_util::future::BoxFuture;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use tokio::time::{sleep, timeout};

use crate::admin;
use crate::coordinator::{Event, LOCAL, Message};
use crate::inbox::{Inbox, Received};
use crate::registry::{News, Shared};

const MOST_UNGREETED: usize = 256;
/// How long a host gets to say how a worker ended, before its closed connection is all there is to tell.
const REPORT_WAIT: Duration = Duration::from_millis(200);
/// The messages that may wait for a slow client.
const WINDOW: usize = 4;
/// Room for all the cases that a sweep sends ahead, so that its client is never kept from writing.
/// Their bytes are bounded by the `Inbox`.
const MOST_UNREAD: usize = 4096;

/// A caller that only a particular program understands.
pub(crate) enum Connection {
    BinaryClient(mpsc::Receiver<Result<Received>>, mpsc::Sender<Message>),
    TextClient(Stream),
    TextWorker(usize, Stream),
}

pub(crate) type Application = Arc<dyn Fn(Arc<Shared>, Connection) -> BoxFuture<'static, ()> + Send + Sync>;

pub(crate) async fn listen(listener: TcpListener, shared: Arc<Shared>, application: Option<Application>) {
    let ungreeted = Arc::new(Semaphore::new(MOST_UNGREETED));
    // Past the limit, callers wait in the kernel's queue, so that a burst of honest workers is not turned away.
    while let Ok(permit) = ungreeted.clone().acquire_owned().await {
        match listener.accept().await {
            Ok((socket, _)) => drop(tokio::spawn(serve(socket, permit, shared.clone(), application.clone()))),
            // Out of descriptors, most likely; some will be closed soon.
            Err(_) => sleep(Duration::from_millis(50)).await,
        }
    }
}

async fn serve(
    socket: TcpStream,
    permit: OwnedSemaphorePermit,
    shared: Arc<Shared>,
    application: Option<Application>,
) {
    let opening = async {
        let mut stream = accept(socket, shared.key.as_ref()).await.ok()?;
        Some((Caller::parse(&stream.next().await?.ok()?)?, stream))
    };
    let Ok(Some((caller, stream))) = timeout(GREETING_DEADLINE, opening).await else { return };
    drop(permit);
    match (caller, application.as_ref().filter(|_| shared.key.is_none())) {
        (Err(reason), _) => refuse(stream, reason).await,
        (Ok(Caller::Binary(Greeting { role, program, .. })), _) => match role {
            Role::Client => serve_client(stream, shared, application).await,
            _ if program != shared.program => {
                let cure = "join it with that program's executable";
                refuse(stream, format!("this server runs {}, not {program}; {cure}", shared.program)).await;
            }
            Role::Worker { epoch } => serve_worker(stream, epoch, &shared).await,
            Role::Host { name, slots, launched, room } => {
                serve_host(stream, name, slots, launched, room, &shared).await
            }
        },
        (Ok(_), None) => refuse(stream, "this server takes no text connections").await,
        (Ok(Caller::TextClient), Some(serve)) => serve(shared, Connection::TextClient(stream)).await,
        (Ok(Caller::TextWorker(id)), Some(serve)) => serve(shared, Connection::TextWorker(id, stream)).await,
    }
}

async fn serve_worker(stream: Stream, epoch: u64, shared: &Shared) {
    let Some(mailbox) = shared.registry().mailbox_of(epoch) else {
        return refuse(stream, "this worker is no longer wanted").await;
    };
    let (requests, outgoing) = mpsc::channel(2);
    mailbox.news.send(News::Connected { epoch, requests }).ok();
    let answer = |message| Event::Answer { epoch, message };
    let ended =
        pump(stream, shared.timeout, true, outgoing, mailbox.answers, FrameCodec::default(), answer).await;
    if !matches!(ended, LinkError::Silent(_)) {
        sleep(REPORT_WAIT).await;
    }
    shared.registry().report_loss(epoch, ended.to_string());
}

async fn serve_host(
    stream: Stream,
    name: String,
    slots: usize,
    launched: usize,
    room: Room,
    shared: &Shared,
) {
    // The server's own machine cannot have restarted.
    if name != LOCAL {
        shared.remove_if_dead(&name).await;
    }
    // Room for an order to start and one to stop each worker that a server can have, twice over.
    let (orders, outgoing) = mpsc::channel(1 << 14);
    let orders = Arc::new(move |order| drop(orders.try_send(Arc::new(encode(&order)))));
    let added = {
        let mut registry = shared.registry();
        registry.launched_hosts = registry.launched_hosts.max(launched);
        registry.add_host(name, slots, room, orders)
    };
    let id = match added {
        Ok(id) => id,
        Err(reason) => return refuse(stream, reason).await,
    };
    let (heard, mut reports) = mpsc::channel(64);
    let listen = async {
        while let Some(Ok(news)) = reports.recv().await {
            shared.registry().hear_from_host(id, news);
        }
    };
    tokio::select! {
        _ = pump(stream, shared.timeout, true, outgoing, heard, FrameCodec::default(), |message| decode(&message)) => {}
        () = listen => {}
    }
    shared.registry().remove_host(id);
}

async fn serve_client(stream: Stream, shared: Arc<Shared>, application: Option<Application>) {
    let (outgoing, to_send) = mpsc::channel(WINDOW);
    let (received, mut incoming) = mpsc::channel(MOST_UNREAD);
    // In a task of its own, so that heartbeats go on while the session computes.
    tokio::spawn(pump(stream, shared.timeout, false, to_send, received, Inbox::default(), |message| message));
    let Ok(Some(Ok(request))) = timeout(GREETING_DEADLINE, incoming.recv()).await else { return };
    let answer = match (decode(&request.bytes), application) {
        (Ok(Request::Status), _) => encode(&shared.registry().status()),
        (Ok(Request::Drain { host }), _) => encode(&admin::drain(&shared, &host).await),
        (Ok(Request::Move { worker, host }), _) => encode(&admin::move_worker(&shared, worker, &host).await),
        (Ok(Request::Cancel { run }), _) => encode(&admin::cancel(&shared, run).await),
        (Ok(Request::Session), Some(serve)) => {
            return serve(shared, Connection::BinaryClient(incoming, outgoing)).await;
        }
        (Ok(Request::Session), None) | (Err(_), _) => return,
    };
    outgoing.send(Arc::new(answer)).await.ok();
}
