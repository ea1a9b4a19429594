//! Requests from outside to stop. Each future catches its signal from the call on, and not from the first `await`.

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::flag;
use signal_hook::iterator::Signals;
use tokio::signal::unix::{SignalKind, signal};

/// Ctrl-C.
pub fn interruption() -> io::Result<impl Future<Output = Option<()>>> {
    signal(SignalKind::interrupt()).map(|mut signals| async move { signals.recv().await })
}

/// SIGTERM.
pub fn termination() -> io::Result<impl Future<Output = Option<()>>> {
    signal(SignalKind::terminate()).map(|mut signals| async move { signals.recv().await })
}

pub fn ignore_termination() {
    flag::register(SIGTERM, Arc::default()).ok();
}

/// Ctrl-C, SIGTERM and a terminal that closes set `asked`. While `at_once` is set, they end the process with `status`.
pub fn watch_interrupts(asked: &Arc<AtomicBool>, at_once: &Arc<AtomicBool>, status: i32) {
    // A second Ctrl-C insists. A second SIGTERM does not, since batch systems repeat theirs.
    flag::register_conditional_shutdown(SIGINT, status, asked.clone()).ok();
    for signal in [SIGINT, SIGTERM].into_iter().chain(hears_hangups().then_some(SIGHUP)) {
        flag::register_conditional_shutdown(signal, status, at_once.clone()).ok();
        flag::register(signal, asked.clone()).ok();
    }
    // A limit on file sizes then fails the write, like a full disk, and does not kill the process.
    flag::register(SIGXFSZ, Arc::default()).ok();
}

/// For a child that shares its parent's terminal. From a thread, it calls `on_ctrl_c`, and `on_termination` for
/// SIGTERM or a terminal that closes.
pub fn relay_interrupts(
    on_ctrl_c: impl Fn() + Send + 'static,
    on_termination: impl Fn() + Send + 'static,
) -> io::Result<()> {
    flag::register(SIGXFSZ, Arc::default())?;
    let mut signals = Signals::new([SIGINT, SIGTERM].into_iter().chain(hears_hangups().then_some(SIGHUP)))?;
    let relay = move || {
        signals.forever().for_each(|signal| if signal == SIGINT { on_ctrl_c() } else { on_termination() })
    };
    std::thread::Builder::new().spawn(relay).map(drop)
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

/// Ends the process even if a full pipe is keeping its output waiting.
pub fn exit_at_once(status: i32) -> ! {
    signal_hook::low_level::exit(status)
}
