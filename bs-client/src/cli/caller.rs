//! Whoever gave a command: a user at a terminal, or the Python package. Both get the same work done.

use std::sync::Arc;
use std::time::Duration;

use bs_diagnostic::{Diagnostic, Result};
use bs_formats::output::Report;
use bs_model::Names;
use bs_physics::Motion;
use serde_json::Value;

use crate::connection::Server;
use crate::model::Given;
use crate::sink::{Sink, Wish};

/// Work that ends sooner shows no progress.
pub(crate) const QUIET_START: Duration = Duration::from_secs(1);

/// Call it with how much is done. Dropping it ends the display.
pub(crate) type Progress<'a> = Box<dyn FnMut(u64) + 'a>;

pub(crate) trait Caller {
    fn note(&self, note: Diagnostic);

    fn notes(&self, notes: Vec<Diagnostic>) {
        notes.into_iter().for_each(|note| self.note(note));
    }

    /// See `Sink::remark`.
    fn remark(&self, note: Diagnostic) {
        self.note(note);
    }

    fn trace(&self, lines: &[String]);

    fn progress(&self, done: u64, total: u64, unit: &'static str) -> Progress<'_>;

    /// Until `defer_interrupts`, one ends the process at once.
    fn watch_interrupts(&self) {}

    /// From now on there are results to save first. `loss` says what follows if a reader keeps them waiting.
    fn defer_interrupts(&self, loss: String);

    fn is_interrupted(&self) -> bool;

    fn given(&self) -> Arc<Given> {
        Arc::default()
    }

    /// The server to use, where the options ask for this one.
    fn server(&self, asked: Server) -> Result<Server> {
        Ok(asked)
    }

    /// A program takes every result, whether or not it also goes to a file, and nothing is printed.
    fn receiver(&self) -> Option<&dyn Receiver> {
        None
    }
}

/// Each result has a name. That of the command's own table is `TABLE`.
pub(crate) trait Receiver {
    /// Opens the command's own table, whose `rows` follow.
    fn header(&self, columns: &[String]);

    fn rows(&self, rows: &[f64]);

    fn table(&self, name: &str, table: &Report);

    /// As `state_table` has it.
    fn state(&self, name: &str, names: &Names, motion: &Motion);

    fn value(&self, name: &str, value: Value);
}

pub(crate) const TABLE: &str = "table";

impl Sink for &dyn Caller {
    fn note(&mut self, note: Diagnostic) {
        Caller::note(*self, note);
    }

    fn remark(&mut self, note: Diagnostic) {
        Caller::remark(*self, note);
    }

    fn trace(&mut self, lines: &[String]) {
        Caller::trace(*self, lines);
    }

    fn poll(&mut self) -> Result<Wish> {
        Ok(if self.is_interrupted() { Wish::Halt } else { Wish::GoOn })
    }
}
