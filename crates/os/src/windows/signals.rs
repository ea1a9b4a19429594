//! Requests from the console to stop. Ctrl-Break takes the place of SIGTERM.

use std::ffi::c_int;
use std::io;

use signal_hook::consts::{SIGBREAK, SIGINT};
use tokio::signal::windows::{ctrl_break, ctrl_c};

pub fn interruption() -> io::Result<impl Future<Output = Option<()>>> {
    ctrl_c().map(|mut signals| async move { signals.recv().await })
}

pub fn termination() -> io::Result<impl Future<Output = Option<()>>> {
    ctrl_break().map(|mut signals| async move { signals.recv().await })
}

pub(crate) fn stop_signals() -> impl Iterator<Item = c_int> {
    [SIGINT, SIGBREAK].into_iter()
}

/// There is no such limit.
pub(crate) fn survive_file_size_limit() {}
