//! Workers in any language. For each, a proxy takes the binary messages and spells them as text.

use std::collections::HashMap;
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use bs_diagnostic::Diagnostic;
use bs_physics::{Block, Cause, Fault, Selection, Spans, Start, State};
use bs_protocol::text::{BodyLine, LONGEST_WORKER_LINE, LineCodec, quoted, real_text};
use bs_protocol::{
    Chain, FromHost, FromWorker, LinkError, NewState, Next, Saved, Stream, ToHost, ToWorker, decode,
    decode_start, encode, refuse,
};
use bs_worker::os::Children;
use futures_util::{SinkExt, StreamExt};
use tokio::io::AsyncReadExt;
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};

use crate::coordinator::{Event, Message, WORKER_WAIT};
use crate::registry::{Mailbox, News, Orders, Shared};
use crate::run::TEXT_HOST;

type BodyStream = Stream<LineCodec<BodyLine>>;

pub(super) struct TextWorkers {
    command: Vec<String>,
    /// A text worker names no run, so only one with each number may be awaited at a time.
    awaited: Mutex<HashMap<usize, oneshot::Sender<Stream>>>,
    /// The last ID that nobody awaited, and when it came. Which process sent it cannot be known.
    stray: Mutex<Option<(usize, Instant)>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl TextWorkers {
    pub(super) fn new(command: Vec<String>) -> Arc<Self> {
        Arc::new(TextWorkers { command, awaited: Mutex::default(), stray: Mutex::default() })
    }

    pub(super) async fn arrive(&self, id: usize, stream: Stream) {
        let unwanted = match lock(&self.awaited).remove(&id) {
            Some(proxy) => proxy.send(stream).err(),
            None => Some(stream),
        };
        if let Some(stream) = unwanted {
            *lock(&self.stray) = Some((id, Instant::now()));
            refuse(stream, format!("worker {id} is not awaited; the server starts its workers itself")).await;
        }
    }

    /// A likely cause, to put before the account of a worker that never got going.
    fn stray_since(&self, began: Instant) -> Option<String> {
        let (id, _) = lock(&self.stray).filter(|&(_, came)| came >= began)?;
        Some(format!("a worker sent ID {id}, which is wrong or already taken; "))
    }

    async fn await_turn(&self, id: usize) -> oneshot::Receiver<Stream> {
        let (sender, arrival) = oneshot::channel();
        loop {
            {
                let mut awaited = lock(&self.awaited);
                if awaited.get(&id).is_none_or(oneshot::Sender::is_closed) {
                    awaited.insert(id, sender);
                    return arrival;
                }
            }
            sleep(Duration::from_millis(5)).await;
        }
    }

    /// A host for the workers of one chain.
    pub(super) fn host(self: &Arc<Self>, shared: &Arc<Shared>, chain: Chain) -> Orders {
        let (workers, shared, chain) = (self.clone(), shared.clone(), Arc::new(chain));
        let proxies = Mutex::new(HashMap::new());
        Arc::new(move |order| match order {
            ToHost::Start { epoch } => {
                let task = tokio::spawn(proxy(workers.clone(), shared.clone(), chain.clone(), epoch));
                lock(&proxies).insert(epoch, task);
            }
            ToHost::Stop { epoch } => lock(&proxies).remove(&epoch).iter().for_each(JoinHandle::abort),
            ToHost::Leave | ToHost::Drained | ToHost::Ping { .. } => {}
        })
    }
}

/// Dropping it kills the process.
struct Process {
    children: Children,
    epoch: u64,
}

impl Process {
    /// Returns how it ended.
    async fn end(self, reports: &mut mpsc::UnboundedReceiver<String>) -> String {
        // One that has closed its connection may still be writing why.
        if let Ok(Some(report)) = timeout(Duration::from_millis(200), reports.recv()).await {
            return report;
        }
        drop(self);
        timeout(Duration::from_secs(2), reports.recv()).await.ok().flatten().unwrap_or_default()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.children.stop(self.epoch);
    }
}

enum WorkerError {
    NeverConnected,
    /// Its earlier answers may be out of step too, so a replacement would go on from wrong numbers.
    Unasked(String),
    Lost(String),
}

impl<E: std::fmt::Display> From<E> for WorkerError {
    fn from(error: E) -> Self {
        WorkerError::Lost(error.to_string())
    }
}

async fn proxy(workers: Arc<TextWorkers>, shared: Arc<Shared>, chain: Arc<Chain>, epoch: u64) {
    let Some(mailbox) = shared.registry().mailbox_of(epoch) else { return };
    let (sender, mut requests) = mpsc::channel(2);
    mailbox.news.send(News::Connected { epoch, requests: sender }).ok();
    let load = requests.recv().await.map(|load| decode::<(ToWorker, Block)>(&load));
    let Some(Ok((_, block))) = load else { return };
    let mut body = Body::new(block);
    let Body { id, step: first_step, .. } = body;

    let (ended, mut reports) = mpsc::unbounded_channel();
    let server = shared.clone();
    let children = Children::new(move |news| match news {
        FromHost::Ended { report, .. } => drop(ended.send(report)),
        _ => server.registry().hear_from_host(TEXT_HOST, news),
    });
    let arrival = workers.await_turn(id).await;
    let mut command = Command::new(&workers.command[0]);
    command.args(&workers.command[1..]).args(body.arguments(&chain)).env("BS_SERVER", &shared.local_address);
    let began = Instant::now();
    children.start(epoch, command, "");
    let process = Process { children, epoch };

    let fail = |cause, cure: &str| drop(mailbox.news.send(News::Failed(Diagnostic::failure(cause, cure))));
    let (error, report) = tokio::select! {
        Err(error) = body.serve(arrival, &mut requests, &mailbox, epoch, shared.timeout) => {
            if let WorkerError::Unasked(line) = error {
                let cause = format!("worker ID {id} sent {line} unasked, so its answers may be out of step");
                return fail(cause, "it must send exactly one line for each NEXT");
            }
            (Some(error), process.end(&mut reports).await)
        }
        Some(report) = reports.recv() => (None, report),
    };
    let stray = workers.stray_since(began).filter(|_| body.step == first_step).unwrap_or_default();
    match error {
        Some(WorkerError::NeverConnected) => {
            let seconds = WORKER_WAIT.as_secs();
            let cause = format!(
                "worker ID {id} did not connect within {seconds} s, and was stopped: {stray}{report}"
            );
            fail(cause, &format!("it must dial BS_SERVER and send ID {id}"));
        }
        Some(WorkerError::Lost(reason)) => {
            shared.registry().report_loss(epoch, format!("{stray}{reason}; {report}"))
        }
        _ => shared.registry().report_loss(epoch, stray + &report),
    }
}

/// Whatever comes from a worker that owes no answer, even part of a line.
async fn unasked(stream: &mut BodyStream) -> WorkerError {
    let mut bytes = stream.read_buffer().to_vec();
    if bytes.is_empty() {
        let mut buffer = [0; 200];
        match stream.get_mut().read(&mut buffer).await {
            Ok(0) => return LinkError::Closed.into(),
            Ok(len) => bytes.extend(&buffer[..len]),
            Err(error) => return LinkError::from(error).into(),
        }
    }
    WorkerError::Unasked(quoted(String::from_utf8_lossy(&bytes).lines().next().unwrap_or_default()))
}

/// Counted in short waits, so that time which the server spent stopped is not blamed on the worker.
async fn within<T>(limit: Duration, future: impl Future<Output = T>) -> Option<T> {
    const WAITS: u32 = 10;
    let mut future = std::pin::pin!(future);
    for _ in 0..WAITS {
        if let Ok(output) = timeout(limit / WAITS, &mut future).await {
            return Some(output);
        }
    }
    None
}

/// A block of one body, whose steps another program takes.
struct Body {
    id: usize,
    block: Block,
    /// Its place in the block, between its neighbours.
    place: usize,
    halo: Selection,
    state: State,
    step: u64,
}

impl Body {
    fn new(block: Block) -> Body {
        let whole = Selection::whole(&block.network);
        let place = block.owned.bodies.nth(0);
        let (step, state) = match &block.start {
            Start::Resumed { step, state } => (*step, (**state).clone()),
            Start::Fresh(motion) => {
                let mut state =
                    State::zeros(&block.network, block.scheme.method, block.scheme.tallies, &whole);
                state.u[0][place] = motion.u[0].get(place);
                (0, state)
            }
        };
        let halo = whole.combine(Spans::without, &block.owned);
        Body { id: block.ids.nth(place) + 1, place, halo, state, step, block }
    }

    fn arguments(&self, chain: &Chain) -> Vec<String> {
        let numbers = [chain.masses[self.id - 1], self.state.u[0][self.place], self.state.v[0][self.place]]
            .map(real_text);
        let springs =
            chain.springs[self.id - 1..=self.id].iter().map(|k| k.map(real_text).unwrap_or_default());
        [self.id.to_string()].into_iter().chain(numbers).chain(springs).collect()
    }

    async fn serve(
        &mut self,
        arrival: oneshot::Receiver<Stream>,
        requests: &mut mpsc::Receiver<Message>,
        mailbox: &Mailbox,
        epoch: u64,
        limit: Duration,
    ) -> Result<(), WorkerError> {
        let stream = within(WORKER_WAIT, arrival).await.ok_or(WorkerError::NeverConnected)??;
        let mut stream = stream.map_codec(|_| LineCodec::new(LONGEST_WORKER_LINE));
        let unanswered = || format!("it left NEXT unanswered for {} s", limit.as_secs_f64());
        let mut message = encode(&FromWorker::Loaded);
        while stream.read_buffer().is_empty() {
            mailbox.answers.send(Event::Answer { epoch, message }).await?;
            let request = tokio::select! {
                biased;
                error = unasked(&mut stream) => return Err(error),
                request = requests.recv() => request.ok_or("it is no longer wanted")?,
            };
            message = if let (ToWorker::Next, payload) = decode_start(&request)? {
                let reply = within(limit, self.advance(decode(payload)?, &mut stream)).await;
                encode(&(FromWorker::NewState, reply.ok_or_else(unanswered)??))
            } else {
                let owned = self.state.pack(&self.block.owned);
                encode(&(FromWorker::Saved, Saved { owned, statistics: Vec::new() }))
            };
        }
        Err(unasked(&mut stream).await)
    }

    async fn advance(&mut self, next: Next, stream: &mut BodyStream) -> Result<NewState, WorkerError> {
        if let Some(retime) = next.retime {
            self.block.scheme.clock = retime.0;
        }
        let mut fault = None;
        if next.steps > 0 {
            self.state.unpack(&self.halo, &next.halo);
            let [left, right] = [self.place.wrapping_sub(1), self.place + 1]
                .map(|place| self.state.u[0].get(place).copied().unwrap_or(0.0));
            stream.send(BodyLine::Next { dt: self.block.scheme.clock.step(), left, right }).await?;
            let (u, v) = match stream.next().await.ok_or(LinkError::Closed)?? {
                BodyLine::NewState { id, position, velocity } if id == self.id => (position, velocity),
                other => {
                    let line = quoted(&other.to_string());
                    return Err(format!("expected NEWSTATE {} position velocity, not {line}", self.id).into());
                }
            };
            self.state.u[0][self.place] = u;
            self.state.v[0][self.place] = v;
            self.step += 1;
            fault = (!u.is_finite() || !v.is_finite())
                .then_some(Fault { step: self.step, cause: Cause::NotFinite { body: self.place } });
        }
        let has_row = next.rows.from(self.step) == self.step;
        let values = Vec::from_iter(has_row.then(|| self.state.u[0][self.place]));
        Ok(NewState { border: self.state.pack(&self.block.border), values, fault, ..NewState::default() })
    }
}
