//! How work in progress reaches its caller.

use bs_diagnostic::{Diagnostic, Result};
use bs_formats::checkpoint::SavedRun;
use bs_protocol::Glance;

/// What a sink would have a run or a sweep do next.
pub enum Wish {
    GoOn,
    /// Send a checkpoint to [`Sink::checkpoint`], without pausing the workers.
    Checkpoint,
    /// Stop short. A run can still be looked at and saved.
    Halt,
}

/// An error from any of its methods ends the call in hand at once.
pub trait Sink {
    fn note(&mut self, note: Diagnostic);

    fn notes(&mut self, notes: Vec<Diagnostic>) {
        notes.into_iter().for_each(|note| self.note(note));
    }

    /// A note that only says what was read, or how the work is done.
    fn remark(&mut self, note: Diagnostic) {
        self.note(note);
    }

    /// The messages of a traced run, in words.
    fn trace(&mut self, _lines: &[String]) {}

    /// One or more rows, each `t` and then the columns.
    fn rows(&mut self, _rows: &[f64]) -> Result<()> {
        Ok(())
    }

    /// How many steps or cases are done.
    fn progress(&mut self, _done: u64) {}

    /// Called several times a second while the server is awaited.
    fn poll(&mut self) -> Result<Wish> {
        Ok(Wish::GoOn)
    }

    /// Asked while a run advances: the bodies that it would like to see now, without stopping the workers.
    fn wants_glance(&mut self) -> Option<Vec<usize>> {
        None
    }

    /// The answer to that, some time later.
    fn glance(&mut self, _glance: Glance) {}

    /// The server is to shut down, and answers for a few seconds more.
    fn server_closes(&mut self) {
        self.note(Diagnostic::warning("the server is shutting down", "take a checkpoint now"));
    }

    /// Comes after the rows up to its step, and before the rest.
    fn checkpoint(&mut self, _run: SavedRun) -> Result<()> {
        Ok(())
    }
}

/// Keeps the notes, and nothing else.
impl Sink for Vec<Diagnostic> {
    fn note(&mut self, note: Diagnostic) {
        self.push(note);
    }
}
