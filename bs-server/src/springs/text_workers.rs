//! Workers in any language. For each, a stand-in takes the binary messages and spells them as text.

use std::collections::HashMap;
use std::process::Command;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use bs_physics::{Block, Cause, Fault, Selection, Spans, Start, State};
use bs_protocol::text::{Chain, LONGEST_WORKER_LINE, next_line, parse_new_state, quoted, real_text};
use bs_protocol::{
    FromHost, FromWorker, LinkError, NewState, Next, Saved, Stream, ToHost, ToWorker, decode, decode_start,
    encode, read_line,
};
use bs_worker::os::Children;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt};
use tokio::sync::{mpsc, oneshot};
use tokio::task::AbortHandle;
use tokio::time::{sleep, timeout};

use crate::Error;
use crate::coordinator::{Event, Message, WORKER_WAIT};
use crate::listener::refuse;
use crate::registry::{Mailbox, News, Orders, Shared};

pub(super) struct TextWorkers {
    command: Vec<String>,
    /// A text worker names no run, so only one with each number may be awaited at a time.
    awaited: Mutex<HashMap<usize, oneshot::Sender<Stream>>>,
    /// The last ID that nobody awaited, and when it came. Which process sent it cannot be known.
    stray: Mutex<Option<(usize, Instant)>>,
}

impl TextWorkers {
    pub(super) fn new(command: Vec<String>) -> Arc<Self> {
        Arc::new(TextWorkers { command, awaited: Mutex::default(), stray: Mutex::default() })
    }

    pub(super) async fn arrive(&self, id: usize, stream: Stream) {
        let awaited = self.awaited.lock().unwrap_or_else(PoisonError::into_inner).remove(&id);
        let unwanted = match awaited {
            Some(stand_in) => stand_in.send(stream).err(),
            None => Some(stream),
        };
        if let Some(stream) = unwanted {
            *self.stray.lock().unwrap_or_else(PoisonError::into_inner) = Some((id, Instant::now()));
            refuse(stream, &format!("worker {id} is not awaited; the server starts its workers itself"))
                .await;
        }
    }

    /// A likely cause, to put before the account of a worker that never got going.
    fn stray_since(&self, began: Instant) -> Option<String> {
        let (id, _) =
            self.stray.lock().unwrap_or_else(PoisonError::into_inner).filter(|&(_, came)| came >= began)?;
        Some(format!("a worker sent ID {id}, which is wrong or already taken; "))
    }

    async fn await_turn(&self, id: usize) -> oneshot::Receiver<Stream> {
        loop {
            {
                let mut awaited = self.awaited.lock().unwrap_or_else(PoisonError::into_inner);
                if awaited.get(&id).is_none_or(oneshot::Sender::is_closed) {
                    let (sender, arrival) = oneshot::channel();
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
        let stand_ins: Mutex<HashMap<u64, AbortHandle>> = Mutex::default();
        Arc::new(move |order| {
            let mut stand_ins = stand_ins.lock().unwrap_or_else(PoisonError::into_inner);
            match order {
                ToHost::Start { epoch } => {
                    let task = tokio::spawn(stand_in(workers.clone(), shared.clone(), chain.clone(), epoch));
                    stand_ins.insert(epoch, task.abort_handle());
                }
                ToHost::Stop { epoch } => stand_ins.remove(&epoch).iter().for_each(AbortHandle::abort),
                ToHost::Leave => {}
            }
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

enum Trouble {
    NeverCame,
    /// Its earlier answers may be out of step too, so a replacement would go on from wrong numbers.
    Unasked(String),
    Lost(String),
}

impl<E: std::fmt::Display> From<E> for Trouble {
    fn from(error: E) -> Self {
        Trouble::Lost(error.to_string())
    }
}

async fn stand_in(workers: Arc<TextWorkers>, shared: Arc<Shared>, chain: Arc<Chain>, epoch: u64) {
    let Some(mailbox) = shared.registry().mailbox_of(epoch) else { return };
    let (outbox, mut requests) = mpsc::channel(2);
    mailbox.news.send(News::Connected { epoch, outbox }).ok();
    let Some(Ok(block)) = requests.recv().await.map(|load| decode::<(ToWorker, Block)>(&load)) else {
        return;
    };
    let mut body = Body::new(block.1);

    let ((ended, mut end), server) = (mpsc::unbounded_channel(), shared.clone());
    let children = Children::new(move |news| match news {
        FromHost::Started { .. } => server.registry().hear_from_host(news),
        FromHost::Ended { report, .. } => drop(ended.send(report)),
    });
    let (arrival, process) = (workers.await_turn(body.id).await, Process { children, epoch });
    let mut command = Command::new(&workers.command[0]);
    command.args(&workers.command[1..]).args(body.arguments(&chain)).env("BS_SERVER", &shared.local_address);
    let (began, first_step) = (Instant::now(), body.step);
    process.children.start(epoch, command, "");

    let (trouble, report) = tokio::select! {
        Err(trouble) = body.serve(arrival, &mut requests, &mailbox, epoch, shared.timeout) => (Some(trouble), None),
        Some(report) = end.recv() => (None, Some(report)),
    };
    let id = body.id;
    let fail = |message| drop(mailbox.news.send(News::Failed(Error::failed(message))));
    if let Some(Trouble::Unasked(line)) = trouble {
        return fail(format!(
            "worker ID {id} sent {line} unasked, so its answers may be out of step\n  help: it must send exactly one line for each NEXT"
        ));
    }
    let report = match report {
        Some(report) => report,
        None => process.end(&mut end).await,
    };
    let stray = workers.stray_since(began).filter(|_| body.step == first_step).unwrap_or_default();
    match trouble {
        Some(Trouble::NeverCame) => fail(format!(
            "worker ID {id} did not connect within {} s, and was stopped: {stray}{report}\n  help: it must dial BS_SERVER and send ID {id}",
            WORKER_WAIT.as_secs()
        )),
        Some(Trouble::Lost(reason)) => {
            shared.registry().report_loss(epoch, format!("{stray}{reason}; {report}"))
        }
        _ => shared.registry().report_loss(epoch, stray + &report),
    }
}

/// Whatever comes from a worker that owes no answer.
async fn interruption(stream: &mut Stream) -> Trouble {
    match stream.fill_buf().await {
        Ok([]) => LinkError::Closed.into(),
        Ok(bytes) => {
            Trouble::Unasked(quoted(String::from_utf8_lossy(bytes).lines().next().unwrap_or_default()))
        }
        Err(error) => LinkError::from(error).into(),
    }
}

/// Counted in short waits, so that time which the server spent stopped is not blamed on the worker.
async fn within<T>(patience: Duration, future: impl Future<Output = T>) -> Option<T> {
    const WAITS: u32 = 10;
    let mut future = std::pin::pin!(future);
    for _ in 0..WAITS {
        if let Ok(output) = timeout(patience / WAITS, &mut future).await {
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
        let (whole, place) = (Selection::whole(&block.network), block.owned.bodies.nth(0));
        let (step, state) = match &block.start {
            Start::Resumed { step, state } => (*step, (**state).clone()),
            Start::Fresh(motion) => {
                let mut state = State::zeros(&block.network, block.scheme.tallies, &whole);
                state.u[0][place] = motion.u[0].get(place);
                (0, state)
            }
        };
        Body {
            id: block.ids.nth(place) + 1,
            place,
            halo: whole.combine(Spans::without, &block.owned),
            state,
            step,
            block,
        }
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
        patience: Duration,
    ) -> Result<(), Trouble> {
        let mut stream = within(WORKER_WAIT, arrival).await.ok_or(Trouble::NeverCame)??;
        let mut message = encode(&FromWorker::Loaded);
        loop {
            if !stream.buffer().is_empty() {
                return Err(interruption(&mut stream).await);
            }
            mailbox.answers.send(Event::Answer { epoch, message }).await?;
            let request = tokio::select! {
                biased;
                trouble = interruption(&mut stream) => return Err(trouble),
                request = requests.recv() => request.ok_or("it is no longer wanted")?,
            };
            message = match decode_start(&request)? {
                (ToWorker::Next, payload) => {
                    let reply = within(patience, self.advance(decode(payload)?, &mut stream)).await;
                    encode(&(
                        FromWorker::NewState,
                        reply.ok_or_else(|| {
                            format!("it left NEXT unanswered for {} s", patience.as_secs_f64())
                        })??,
                    ))
                }
                _ => encode(&(
                    FromWorker::Saved,
                    Saved { owned: self.state.pack(&self.block.owned), statistics: Vec::new() },
                )),
            };
        }
    }

    async fn advance(&mut self, next: Next, stream: &mut Stream) -> Result<NewState, Trouble> {
        if let Some(retime) = next.retime {
            self.block.scheme.clock = retime.0;
        }
        let mut fault = None;
        if next.steps > 0 {
            self.state.unpack(&self.halo, &next.halo);
            let [left, right] = [self.place.wrapping_sub(1), self.place + 1]
                .map(|place| self.state.u[0].get(place).copied().unwrap_or(0.0));
            stream.write_all(next_line([self.block.scheme.clock.step(), left, right]).as_bytes()).await?;
            let [u, v] = parse_new_state(&read_line(stream, LONGEST_WORKER_LINE).await?, self.id)?;
            (self.state.u[0][self.place], self.state.v[0][self.place], self.step) = (u, v, self.step + 1);
            fault = (!u.is_finite() || !v.is_finite())
                .then_some(Fault { step: self.step, cause: Cause::NotFinite { body: self.place } });
        }
        let values =
            Vec::from_iter((next.rows.from(self.step) == self.step).then(|| self.state.u[0][self.place]));
        Ok(NewState { border: self.state.pack(&self.block.border), values, fault, ..NewState::default() })
    }
}
