//! Requests from outside to stop. Each future catches its signal from the call on, and not from the first `await`.

use std::ffi::c_int;
use std::io::{self, IsTerminal};
use std::sync::Arc;

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use tokio::signal::unix::{SignalKind, signal};

/// Ctrl-C.
pub fn interruption() -> io::Result<impl Future<Output = Option<()>>> {
    signal(SignalKind::interrupt()).map(|mut signals| async move { signals.recv().await })
}

/// SIGTERM.
pub fn termination() -> io::Result<impl Future<Output = Option<()>>> {
    signal(SignalKind::terminate()).map(|mut signals| async move { signals.recv().await })
}

pub(crate) fn stop_signals() -> impl Iterator<Item = c_int> {
    [SIGINT, SIGTERM].into_iter().chain(hears_hangups().then_some(SIGHUP))
}

/// Under `nohup` they are ignored, and must stay so.
fn hears_hangups() -> bool {
    if !cfg!(target_os = "linux") {
        // Only Linux lists the ignored signals, but `nohup` never leaves standard error on a terminal.
        return io::stderr().is_terminal();
    }
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored =
        status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    ignored.is_some_and(|mask| mask & 1 << (SIGHUP - 1) == 0)
}

/// A limit on file sizes then fails the write, like a full disk, and does not kill the process.
pub(crate) fn survive_file_size_limit() {
    signal_hook::flag::register(SIGXFSZ, Arc::default()).ok();
}
