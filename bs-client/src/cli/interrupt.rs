//! Ctrl-C, SIGTERM, and a terminal that closes.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use bs_diagnostic::Diagnostic;
use bs_server::springs::INTERRUPTED;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::flag;

pub(crate) const UNREAD_CURE: &str = "send the rows to a file with --out";
const STATUS: i32 = INTERRUPTED as i32;
const TICK: Duration = Duration::from_millis(100);
/// How long, in all, an interrupted command waits for the readers of its output.
const READER_TICKS: usize = 100;

pub(crate) struct Interrupt {
    asked: Arc<AtomicBool>,
    at_once: Arc<AtomicBool>,
}

impl Interrupt {
    /// Until `defer`, a signal ends the process at once. Its server then ends too.
    pub(crate) fn watch() -> Interrupt {
        let interrupt = Interrupt { asked: Arc::default(), at_once: Arc::new(AtomicBool::new(true)) };
        // A second Ctrl-C insists. A second SIGTERM does not, since batch systems repeat theirs.
        flag::register_conditional_shutdown(SIGINT, STATUS, interrupt.asked.clone()).ok();
        for signal in [SIGINT, SIGTERM].into_iter().chain(hears_hangups().then_some(SIGHUP)) {
            flag::register_conditional_shutdown(signal, STATUS, interrupt.at_once.clone()).ok();
            flag::register(signal, interrupt.asked.clone()).ok();
        }
        // A limit on file sizes then fails the write, like a full disk, and does not kill the process.
        flag::register(SIGXFSZ, Arc::default()).ok();
        interrupt
    }

    /// From now on there are results to save first. `loss` says what follows if a reader keeps them waiting.
    pub(crate) fn defer(&self, loss: String) {
        let asked = self.asked.clone();
        if thread::Builder::new().spawn(move || end_if_unread(&asked, loss)).is_ok() {
            self.at_once.store(false, Ordering::SeqCst);
        }
    }

    pub(crate) fn is_asked(&self) -> bool {
        self.asked.load(Ordering::SeqCst)
    }
}

/// A signal does not break a blocked write, so this thread ends the process in its stead.
fn end_if_unread(asked: &AtomicBool, loss: String) {
    let ticks = std::iter::repeat_with(|| thread::sleep(TICK));
    ticks
        .filter(|()| asked.load(Ordering::SeqCst) && bs_formats::output::is_awaiting_reader())
        .nth(READER_TICKS);
    let cause = format!("interrupted while the output was not being read, so {loss}");
    let message = Diagnostic::failure(cause, UNREAD_CURE).labelled();
    // Standard error may be the pipe that is full.
    thread::Builder::new().spawn(|| bs_protocol::tell(message)).ok();
    thread::sleep(10 * TICK);
    signal_hook::low_level::exit(STATUS);
}

/// Under `nohup` they are ignored, and must stay so.
fn hears_hangups() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored =
        status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    ignored.is_some_and(|mask| mask & 1 << (SIGHUP - 1) == 0)
}
