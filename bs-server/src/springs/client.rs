//! A client as a stream of messages and a channel for answers, whichever spelling it uses.

use std::sync::Arc;
use std::time::Duration;

use bs_diagnostic::{Diagnostic, Result};
use bs_protocol::text::{ClientLine, LONGEST_CLIENT_LINE, SessionCodec, quoted};
use bs_protocol::{FromServer, LinkError, Stream, ToServer, decode, encode};
use futures_util::stream::{self, BoxStream};
use futures_util::{SinkExt, StreamExt};
use tokio::io::{AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::sync::{mpsc, oneshot};
use tokio::time::{MissedTickBehavior, interval, timeout};
use tokio_util::codec::{FramedParts, FramedRead, FramedWrite};
use tokio_util::sync::CancellationToken;

use crate::coordinator::Message;
use crate::inbox::Received;
use crate::outbox::Outbox;
use crate::registry::Shared;
use crate::run::{LARGE, in_place_if};
use crate::ticket::Ticket;

/// A STATE and the end of its TIME fit together, and so leave in one write.
const WINDOW: usize = 2;
/// A text client that has only stopped sending looks like one that has gone, until something is written to it.
const PROBE_AFTER: Duration = Duration::from_secs(2);

pub(super) struct Client {
    /// An error is a message that could not be read.
    pub(super) messages: BoxStream<'static, Result<ToServer>>,
    /// Closed when the client has gone.
    pub(super) answers: mpsc::Sender<FromServer>,
    /// What has yet to go into `answers`.
    pub(super) outbox: Outbox,
    has_gone: CancellationToken,
}

impl Client {
    pub(super) fn binary(
        mut incoming: mpsc::Receiver<Result<Received>>,
        outgoing: mpsc::Sender<Message>,
        outbox: Outbox,
    ) -> Client {
        let (answers, mut unsent) = mpsc::channel(WINDOW);
        let has_gone = CancellationToken::new();
        let connected = has_gone.clone().drop_guard();
        tokio::spawn(async move {
            let _connected = connected;
            loop {
                let answer = tokio::select! {
                    answer = unsent.recv() => answer,
                    () = outgoing.closed() => None,
                };
                let Some(answer) = answer else { break };
                let is_large = matches!(answer, FromServer::Snapshot(..) | FromServer::Motion(_));
                let message = in_place_if(is_large, move || encode(&answer));
                let Ok(()) = outgoing.send(Arc::new(message)).await else { break };
            }
        });
        let read = |received: Result<Received>| {
            let Received { bytes, _claim } = received?;
            Ok(in_place_if(bytes.len() > LARGE, move || decode(&bytes))?)
        };
        let messages = stream::poll_fn(move |context| incoming.poll_recv(context)).map(read).boxed();
        Client { messages, answers, outbox, has_gone }
    }

    pub(super) fn text(stream: Stream, outbox: Outbox) -> Client {
        outbox.trace(|| "client -> server: ID client".into());
        let FramedParts { io, read_buf: already_read, .. } = stream.into_parts();
        let (reader, writer) = tokio::io::split(io);
        // Reading runs far ahead of the session, so that it meets the end of the input even during a long TIME.
        let (mut ahead, lines) = tokio::io::duplex(2 * LONGEST_CLIENT_LINE);
        let (is_sending, end_of_input) = oneshot::channel();
        let read = async move {
            let mut input = already_read.chain(reader);
            tokio::io::copy(&mut input, &mut ahead).await.ok();
            drop((ahead, is_sending));
            // Closing with bytes unread would reset the connection, and lose the answer.
            tokio::io::copy(&mut input, &mut tokio::io::sink()).await.ok();
        };
        let (answers, unsent) = mpsc::channel(WINDOW);
        let reading = tokio::spawn(read);
        let has_gone = CancellationToken::new();
        let connected = has_gone.clone().drop_guard();
        tokio::spawn(async move {
            write_lines(writer, unsent, end_of_input).await.ok();
            drop(connected);
            // The client gets a moment to read the last answer.
            tokio::time::sleep(Duration::from_secs(1)).await;
            reading.abort();
        });
        let tracer = outbox.clone();
        let lines = FramedRead::new(lines, SessionCodec::default());
        let messages = lines.filter_map(move |line| std::future::ready(message_of(line, &tracer)));
        Client { messages: messages.boxed(), answers, outbox, has_gone }
    }

    /// For a new run, which is cancelled if the client goes.
    pub(super) fn ticket(&self, shared: &Arc<Shared>) -> Ticket {
        Ticket::new(shared, self.has_gone.child_token())
    }

    /// A client that has gone is noticed where it is listened to.
    pub(super) async fn flush(&mut self) {
        while let Some(answer) = self.outbox.take() {
            self.answers.send(answer).await.ok();
        }
    }

    /// If it takes long, tells the client so, and passes on what the launcher prints.
    pub(super) async fn wait_for_launch(&mut self, shared: &Shared) -> Result<()> {
        if let Ok(launched) = timeout(Duration::from_secs(3), shared.wait_for_launch()).await {
            return launched;
        }
        self.outbox.note(Diagnostic::note("waiting for the launcher's hosts to join", ""));
        let mut notes = shared.launcher_notes.subscribe();
        let mut passed = 0;
        loop {
            let new = notes.borrow_and_update()[passed..].to_vec();
            passed += new.len();
            self.outbox.post(FromServer::Notes(new));
            self.flush().await;
            tokio::select! {
                launched = shared.wait_for_launch() => return launched,
                _ = notes.changed() => {}
            }
        }
    }
}

/// None at the end of the input.
fn message_of(line: Result<ClientLine, LinkError>, outbox: &Outbox) -> Option<Result<ToServer>> {
    let message = match line {
        Ok((line, message)) => {
            let shown = || if line.len() < 200 { line.replace(char::is_control, " ") } else { quoted(&line) };
            outbox.trace(|| format!("client -> server: {}", shown()));
            message
        }
        Err(LinkError::Garbled(_)) => Err("a line is longer than the limit of 16 MiB".into()),
        Err(_) => return None,
    };
    Some(message.map_err(|reason| Diagnostic::new(reason, "")))
}

async fn write_lines(
    writer: impl AsyncWrite + Unpin,
    mut answers: mpsc::Receiver<FromServer>,
    mut end_of_input: oneshot::Receiver<()>,
) -> Result<(), LinkError> {
    let mut output = FramedWrite::new(writer, SessionCodec::default());
    let mut probes = interval(PROBE_AFTER);
    probes.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        tokio::select! {
            biased;
            answer = answers.recv() => {
                let Some(answer) = answer else { return output.close().await };
                output.feed(answer).await?;
                if !answers.is_empty() || output.write_buffer().is_empty() {
                    continue;
                }
                output.flush().await?;
            }
            _ = &mut end_of_input, if !end_of_input.is_terminated() => {}
            _ = probes.tick(), if end_of_input.is_terminated() => output.get_mut().write_all(b" ").await?,
        }
        probes.reset();
    }
}
