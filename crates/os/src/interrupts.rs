//! Requests from outside to stop, for a program that polls a flag.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use crate::system::signals::{stop_signals, survive_file_size_limit};

/// Ctrl-C, SIGTERM and a terminal that closes set `asked`. While `at_once` is set, they end the process with `status`.
pub fn watch_interrupts(asked: &Arc<AtomicBool>, at_once: &Arc<AtomicBool>, status: i32) {
    // A second Ctrl-C insists. A second SIGTERM does not, since batch systems repeat theirs.
    flag::register_conditional_shutdown(SIGINT, status, asked.clone()).ok();
    for signal in stop_signals() {
        flag::register_conditional_shutdown(signal, status, at_once.clone()).ok();
        flag::register(signal, asked.clone()).ok();
    }
    survive_file_size_limit();
}

pub fn ignore_termination() {
    flag::register(SIGTERM, Arc::default()).ok();
}

/// It flushes nothing, so a full pipe cannot keep it waiting.
pub fn exit_at_once(status: i32) -> ! {
    signal_hook::low_level::exit(status)
}
