//! The Python package as a caller: all that a command says goes to standard output, in frames.

use std::cell::RefCell;
use std::io::{self, BufWriter, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use bs_diagnostic::{Diagnostic, Kind, Result};
use bs_formats::output::{Cell, Report};
use bs_model::Names;
use bs_physics::Motion;
use serde::Serialize;
use serde_json::Value;

use super::wire::{self, Column, Columns};
use crate::cli::caller::{Caller, Progress, Receiver};
use crate::connection::Server;
use crate::model::Given;
use crate::reports::state_headings;

const QUIET_START: Duration = Duration::from_secs(1);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);

#[derive(Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
enum Event<'a> {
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

/// Shared with the thread that reads the requests.
#[derive(Default)]
pub(super) struct Interrupt {
    pub(super) is_asked: AtomicBool,
    /// Whether the work in hand has nothing to save, and so can end with the process.
    pub(super) is_fatal: AtomicBool,
}

pub(super) struct Python {
    /// Frames gather here, since standard output would flush at each byte that is a line's end.
    output: RefCell<BufWriter<Box<dyn Write>>>,
    pub(super) interrupt: Arc<Interrupt>,
    /// What came with the latest command.
    pub(super) given: Arc<Given>,
    /// For all runs that ask for no hosts.
    kept: RefCell<Option<Server>>,
}

impl Python {
    pub(super) fn new(output: Box<dyn Write>, interrupt: Arc<Interrupt>) -> Python {
        let output = RefCell::new(BufWriter::with_capacity(1 << 16, output));
        Python { output, interrupt, given: Arc::default(), kept: RefCell::default() }
    }

    /// A write fails only when Python has gone, and then the end of the requests ends this process.
    fn send(&self, event: &Event, bytes: &[u8]) {
        wire::write(&mut *self.output.borrow_mut(), event, bytes).ok();
    }

    fn send_now(&self, event: &Event, bytes: &[u8]) {
        self.send(event, bytes);
        self.output.borrow_mut().flush().ok();
    }

    pub(super) fn conclude(&self, outcome: Result<Vec<f64>>) {
        self.interrupt.is_fatal.store(false, Ordering::SeqCst);
        match outcome.map_err(|error| self.given.with_row(error)) {
            Ok(row) => self.send_now(&Event::Done, &Vec::from_iter(wire::bytes_of(row))),
            Err(error) => {
                let (message, Diagnostic { kind, place, cause, cure }) = (error.to_string(), error);
                let (is_bad_input, place) = (kind == Kind::BadInput, place.map(|place| place.to_string()));
                self.send_now(&Event::Failed { is_bad_input, message, place, cause, cure }, &[]);
            }
        }
    }

    /// An interrupted Python may have lost its place among the frames. It skips all bytes up to this `marker`.
    pub(super) fn acknowledge_interrupt(&self, marker: &str) -> io::Result<()> {
        self.interrupt.is_asked.store(false, Ordering::SeqCst);
        let mut output = self.output.borrow_mut();
        output.write_all(marker.as_bytes())?;
        output.flush()
    }

    fn send_table(&self, name: &str, Columns { listed, bytes }: Columns) {
        self.send(&Event::Table { name, columns: listed }, &bytes);
    }
}

impl Caller for Python {
    fn note(&self, note: Diagnostic) {
        self.send_now(&Event::Note { message: self.given.with_row(note).to_string(), is_warning: true }, &[]);
    }

    fn remark(&self, note: Diagnostic) {
        self.send(&Event::Note { message: note.to_string(), is_warning: false }, &[]);
    }

    fn trace(&self, lines: &[String]) {
        self.send_now(&Event::Trace { lines }, &[]);
    }

    fn progress(&self, first: u64, total: u64, unit: &'static str) -> Progress<'_> {
        let mut due = Instant::now() + QUIET_START;
        Box::new(move |done| {
            if done > first && Instant::now() >= due {
                self.send_now(&Event::Progress { done, total, unit }, &[]);
                due = Instant::now() + PROGRESS_INTERVAL;
            }
        })
    }

    fn defer_interrupts(&self, _loss: String) {
        self.interrupt.is_fatal.store(false, Ordering::SeqCst);
    }

    fn is_interrupted(&self) -> bool {
        self.interrupt.is_asked.load(Ordering::SeqCst)
    }

    fn given(&self) -> Arc<Given> {
        self.given.clone()
    }

    /// A server with options of its own holds a port or an allocation, so it ends with its run.
    fn server(&self, asked: Server) -> Result<Server> {
        if !matches!(&asked, Server::Private { cluster, .. } if *cluster == Box::default()) {
            return Ok(asked);
        }
        let kept = self.kept.take().map_or_else(|| asked.kept(&mut Vec::new()), Ok)?;
        self.kept.replace(Some(kept.clone()));
        Ok(kept)
    }

    fn receiver(&self) -> Option<&dyn Receiver> {
        Some(self)
    }
}

impl Receiver for Python {
    fn header(&self, columns: &[String]) {
        self.send(&Event::Header { columns }, &[]);
    }

    fn rows(&self, rows: &[f64]) {
        self.send(&Event::Rows, &Vec::from_iter(wire::bytes_of(rows.iter().copied())));
    }

    fn table(&self, name: &str, table: &Report) {
        let mut columns = Columns::default();
        for (place, heading) in table.header.iter().enumerate() {
            let cells = table.rows.iter().map(|row| &row[place]);
            // A sweep's `error` is text even when no case has failed.
            let is_error = heading == "error" && cells.clone().all(|cell| cell.number().is_none());
            if is_error || cells.clone().any(|cell| matches!(cell, Cell::Text(_))) {
                columns.add_text(heading, cells.map(Cell::text));
            } else {
                columns.add_numbers(heading, cells.map(|cell| cell.number().unwrap_or(f64::NAN)));
            }
        }
        self.send_table(name, columns);
    }

    fn state(&self, name: &str, names: &Names, motion: &Motion) {
        let (headings, mut columns) = (state_headings(motion), Columns::default());
        columns.add_text(&headings[0], (0..motion.u[0].len()).map(|body| names.body(body)));
        for (heading, field) in headings[1..].iter().zip(motion.u.iter().chain(&motion.v)) {
            columns.add_numbers(heading, field.iter());
        }
        self.send_table(name, columns);
    }

    fn value(&self, name: &str, value: Value) {
        self.send(&Event::Value { name, value }, &[]);
    }
}
