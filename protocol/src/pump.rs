//! The server's end of a binary connection, once the caller has been admitted.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use tokio::io::AsyncReadExt;
use tokio::sync::{Notify, mpsc};
use tokio::time::{MissedTickBehavior, interval};
use tokio_util::codec::{Decoder, FramedParts, FramedRead, FramedWrite};
use tokio_util::io::InspectReader;

use crate::accept::Stream;
use crate::binary::frames::{FrameCodec, HEARTBEAT, READ_SIZE, frames};
use crate::error::LinkError;
use crate::greeting::HEARTBEATS_PER_TIMEOUT;

/// Answers the greeting, and then carries messages both ways, with heartbeats, until the connection ends or
/// `outgoing` is closed and sent. Silence ends it only if `expects_heartbeats`.
pub async fn pump<D: Decoder<Error = LinkError>, T>(
    mut stream: Stream,
    timeout: Duration,
    expects_heartbeats: bool,
    mut outgoing: mpsc::Receiver<Arc<Vec<u8>>>,
    incoming: mpsc::Sender<T>,
    decoder: D,
    wrap: impl Fn(D::Item) -> T,
) -> LinkError {
    if let Err(error) = stream.send(format!("OK {}", timeout.as_millis())).await {
        return error;
    }
    let FramedParts { io, read_buf: already_read, .. } = stream.into_parts();
    let (reader, writer) = tokio::io::split(io);
    let has_heard = AtomicBool::new(true);
    let heartbeat_due = Notify::new();
    let read = async {
        let reader = InspectReader::new(already_read.chain(reader), |_| has_heard.store(true, Relaxed));
        let mut messages = FramedRead::with_capacity(reader, decoder, READ_SIZE);
        while let Some(message) = messages.next().await {
            // Reading goes on when nobody listens any more, so that what is still being sent arrives.
            incoming.send(wrap(message?)).await.ok();
        }
        Ok(())
    };
    let write = async {
        let mut output = FramedWrite::new(writer, FrameCodec::default());
        loop {
            tokio::select! {
                biased;
                message = outgoing.recv() => {
                    let Some(message) = message else { break };
                    for frame in frames(&message) {
                        output.feed(frame).await?;
                    }
                }
                () = heartbeat_due.notified() => output.feed(HEARTBEAT).await?,
            }
            // A STATE and the end of its TIME then leave in one write.
            if outgoing.is_empty() {
                output.flush().await?;
            }
        }
        output.close().await?;
        // The peer closes in turn, which ends the reading.
        tokio::time::sleep(timeout).await;
        Ok(())
    };
    // Silence is counted in ticks, so that time which this process spent stopped is not blamed on the peer.
    let watch = async {
        let mut ticks = interval(timeout / HEARTBEATS_PER_TIMEOUT);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut silent_ticks = 0;
        while silent_ticks < HEARTBEATS_PER_TIMEOUT {
            ticks.tick().await;
            heartbeat_due.notify_one();
            let is_alive = has_heard.swap(false, Relaxed) || !expects_heartbeats;
            silent_ticks = if is_alive { 0 } else { silent_ticks + 1 };
        }
        Err(LinkError::Silent(timeout))
    };
    let ended: Result<(), LinkError> = tokio::select! {
        biased;
        ended = write => ended,
        ended = read => ended,
        ended = watch => ended,
    };
    ended.err().unwrap_or(LinkError::Closed)
}
