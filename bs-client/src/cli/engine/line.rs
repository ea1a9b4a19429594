//! The way back to Python, and what an interrupt does. The threads for work, requests and signals share it.

use std::io::{self, BufWriter, Stdout, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use bs_server::springs::INTERRUPTED;
use bs_worker::os::exit_at_once;
use serde::Serialize;
use serde_json::Value;

use super::wire::{self, Column};

#[derive(Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub(super) enum Event<'a> {
    Note {
        message: String,
        is_warning: bool,
    },
    Trace {
        lines: &'a [String],
    },
    Progress {
        done: u64,
        total: u64,
        unit: &'a str,
    },
    Header {
        columns: &'a [String],
    },
    Rows,
    Table {
        name: &'a str,
        columns: Vec<Column>,
    },
    Value {
        name: &'a str,
        value: Value,
    },
    /// The terminal sent Ctrl-C, which Python itself shows only to its main thread.
    CtrlC,
    /// One of these two ends each answer. The bytes of `Done` are a simulation's present row.
    Done,
    Failed {
        is_bad_input: bool,
        message: String,
        place: Option<String>,
        cause: String,
        cure: String,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Work {
    None,
    /// It has nothing to save, and so can end with the process.
    Disposable,
    /// It must be asked to stop.
    Valuable,
}

pub(super) struct Line {
    /// Frames gather here, since standard output would flush at each byte that is a line's end.
    output: Mutex<BufWriter<Stdout>>,
    work: Mutex<Work>,
    is_interrupted: AtomicBool,
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Line {
    pub(super) fn new() -> Line {
        let output = Mutex::new(BufWriter::with_capacity(1 << 16, io::stdout()));
        Line { output, work: Mutex::new(Work::None), is_interrupted: AtomicBool::new(false) }
    }

    /// A write fails only when Python has gone, and then the end of the requests ends this process.
    pub(super) fn send(&self, event: &Event, bytes: &[u8]) {
        wire::write(&mut *lock(&self.output), event, bytes).ok();
    }

    pub(super) fn send_now(&self, event: &Event, bytes: &[u8]) {
        self.send(event, bytes);
        lock(&self.output).flush().ok();
    }

    pub(super) fn begin(&self, work: Work) {
        self.is_interrupted.store(false, Ordering::SeqCst);
        self.set_work(work);
    }

    pub(super) fn set_work(&self, work: Work) {
        *lock(&self.work) = work;
    }

    pub(super) fn is_interrupted(&self) -> bool {
        self.is_interrupted.load(Ordering::SeqCst)
    }

    /// Asks valuable work to stop. Any other ends with the process, and so does none at all unless it `stays_if_idle`.
    pub(super) fn interrupt(&self, stays_if_idle: bool) {
        match *lock(&self.work) {
            Work::Valuable => self.is_interrupted.store(true, Ordering::SeqCst),
            Work::None if stays_if_idle => {}
            _ => exit_at_once(INTERRUPTED.into()),
        }
    }

    /// Python decides what follows.
    pub(super) fn report_ctrl_c(&self) {
        // While this is locked, the answer in hand cannot end.
        let mut output = lock(&self.output);
        if *lock(&self.work) != Work::None {
            wire::write(&mut *output, &Event::CtrlC, &[]).and_then(|()| output.flush()).ok();
        }
    }

    /// An interrupted Python may have lost its place among the frames. It skips all bytes up to this `marker`.
    pub(super) fn acknowledge_interrupt(&self, marker: &str) {
        let mut output = lock(&self.output);
        output.write_all(marker.as_bytes()).and_then(|()| output.flush()).ok();
    }
}
