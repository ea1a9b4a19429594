//! Ctrl-C, SIGTERM, and a terminal that closes.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use bs_diagnostic::Diagnostic;
use bs_server::springs::INTERRUPTED;
use bs_worker::os::{exit_at_once, watch_interrupts};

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
        watch_interrupts(&interrupt.asked, &interrupt.at_once, STATUS);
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
    exit_at_once(STATUS);
}
