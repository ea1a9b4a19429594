//! The Python package as a caller: all that a command says goes to standard output, in frames.

use std::cell::RefCell;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bs_diagnostic::{Diagnostic, Kind, Result};
use bs_formats::output::{Cell, Report};
use bs_model::Names;
use bs_physics::Motion;
use serde_json::Value;

use super::line::{Event, Line, Work};
use super::wire::{self, Columns};
use crate::cli::caller::{Caller, Progress, QUIET_START, Receiver};
use crate::connection::Server;
use crate::model::Given;
use crate::reports::state_headings;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);

pub(super) struct Python {
    line: Arc<Line>,
    /// What came with the latest command.
    pub(super) given: Arc<Given>,
    /// For all runs that ask for no hosts.
    kept: RefCell<Option<Server>>,
}

impl Python {
    pub(super) fn new(line: Arc<Line>) -> Python {
        Python { line, given: Arc::default(), kept: RefCell::default() }
    }

    pub(super) fn conclude(&self, outcome: Result<Vec<f64>>) {
        self.line.set_work(Work::None);
        match outcome.map_err(|error| self.given.with_row(error)) {
            Ok(row) => self.line.send_now(&Event::Done, &Vec::from_iter(wire::bytes_of(row))),
            Err(error) => {
                let (message, Diagnostic { kind, place, cause, cure }) = (error.to_string(), error);
                let (is_bad_input, place) = (kind == Kind::BadInput, place.map(|place| place.to_string()));
                self.line.send_now(&Event::Failed { is_bad_input, message, place, cause, cure }, &[]);
            }
        }
    }

    fn send_table(&self, name: &str, Columns { listed, bytes }: Columns) {
        self.line.send(&Event::Table { name, columns: listed }, &bytes);
    }
}

impl Caller for Python {
    fn note(&self, note: Diagnostic) {
        self.line
            .send_now(&Event::Note { message: self.given.with_row(note).to_string(), is_warning: true }, &[]);
    }

    fn remark(&self, note: Diagnostic) {
        self.line.send(&Event::Note { message: note.to_string(), is_warning: false }, &[]);
    }

    fn trace(&self, lines: &[String]) {
        self.line.send_now(&Event::Trace { lines }, &[]);
    }

    fn progress(&self, first: u64, total: u64, unit: &'static str) -> Progress<'_> {
        let mut due = Instant::now() + QUIET_START;
        Box::new(move |done| {
            if done > first && Instant::now() >= due {
                self.line.send_now(&Event::Progress { done, total, unit }, &[]);
                due = Instant::now() + PROGRESS_INTERVAL;
            }
        })
    }

    fn defer_interrupts(&self, _loss: String) {
        self.line.set_work(Work::Valuable);
    }

    fn is_interrupted(&self) -> bool {
        self.line.is_interrupted()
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
        self.line.send(&Event::Header { columns }, &[]);
    }

    fn rows(&self, rows: &[f64]) {
        self.line.send(&Event::Rows, &Vec::from_iter(wire::bytes_of(rows.iter().copied())));
    }

    fn table(&self, name: &str, table: &Report) {
        let mut columns = Columns::default();
        for (place, heading) in table.header.iter().enumerate() {
            let cells = table.rows.iter().map(|row| &row[place]);
            // A sweep's `error` is text even when no case has failed.
            let is_error = heading == "error" && cells.clone().all(|cell| cell.number().is_none());
            if is_error || cells.clone().any(|cell| matches!(cell, Cell::Text(text) if !text.is_empty())) {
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
        self.line.send(&Event::Value { name, value }, &[]);
    }
}
