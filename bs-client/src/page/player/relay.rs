//! The sink of a run that the page steers: rows go to the table and the plots, and notes and glances to the board.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bs_diagnostic::{Diagnostic, Result};
use bs_protocol::Glance;

use crate::page::feed::Feed;
use crate::page::table::Table;
use crate::sink::{Sink, Wish};

/// A run that has made no headway for this long does not hold up the one that is to replace it.
const PATIENCE: Duration = Duration::from_secs(2);

pub(super) struct Relay {
    pub(super) feed: Feed,
    /// None if it could not be made.
    pub(super) table: Option<Arc<Table>>,
    /// Of the run's rows, with `t` and the columns that are only plotted.
    pub(super) width: usize,
    pub(super) is_endless: bool,
    /// Whether the run goes on until there is a command, and is seen only in glances.
    pub(super) is_racing: bool,
    /// When the server last made headway, or was last asked for anything.
    pub(super) heard: Instant,
}

impl Sink for Relay {
    fn note(&mut self, note: Diagnostic) {
        self.feed.board.note(note);
    }

    fn rows(&mut self, rows: &[f64]) -> Result<()> {
        self.feed.board.shelf().curves.add_rows(rows);
        let kept = self.table.as_ref().map_or(Ok(()), |table| table.add(rows, self.width, self.is_endless));
        kept.unwrap_or_else(|warning| self.note(warning));
        Ok(())
    }

    fn progress(&mut self, _: u64) {
        self.heard = Instant::now();
    }

    fn poll(&mut self) -> Result<Wish> {
        let board = &self.feed.board;
        if self.heard.elapsed() > PATIENCE && board.inbox.has_fresh_start() {
            return Err(Diagnostic::failure(
                "the run was given up while it waited for the server",
                "restart it",
            ));
        }
        let is_wanted = board.inbox.is_empty() && (board.has_visitors() || !self.is_endless);
        Ok(if self.is_racing && !is_wanted { Wish::Halt } else { Wish::GoOn })
    }

    fn wants_glance(&mut self) -> Option<Vec<usize>> {
        (self.is_racing && self.feed.is_glance_due()).then(|| self.feed.bodies())
    }

    fn glance(&mut self, glance: Glance) {
        self.feed.show(&glance);
    }

    fn server_closes(&mut self) {
        self.note(Diagnostic::warning("the server is shutting down", "save the table now"));
    }
}
