//! Requests from outside to stop. Each is caught from the call on, and not from the first `await`.

use std::io;
use std::sync::Arc;

use tokio::signal::unix::{SignalKind, signal};

/// Ctrl-C.
pub fn interruption() -> io::Result<impl Future<Output = Option<()>>> {
    signal(SignalKind::interrupt()).map(|mut signals| async move { signals.recv().await })
}

/// SIGTERM.
pub fn termination() -> io::Result<impl Future<Output = Option<()>>> {
    signal(SignalKind::terminate()).map(|mut signals| async move { signals.recv().await })
}

pub(crate) fn ignore_termination() {
    signal_hook::flag::register(signal_hook::consts::SIGTERM, Arc::default()).ok();
}
