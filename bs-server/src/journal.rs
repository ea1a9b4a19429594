//! Where a session's notes and its trace go: to the server's standard error, to the client, or to both.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bs_diagnostic::{Diagnostic, number_text};
use bs_protocol::{FromServer, tell};

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub(crate) enum Detail {
    #[default]
    Nothing,
    Notes,
    Trace,
}

/// Clones write to the same journal.
#[derive(Clone, Default)]
pub(crate) struct Journal {
    printed: Detail,
    kept: Detail,
    messages: Arc<Mutex<Vec<FromServer>>>,
}

impl Journal {
    /// What is `kept` for the client waits for `take`.
    pub(crate) fn new(printed: Detail, kept: Detail) -> Self {
        Journal { printed, kept, messages: Arc::default() }
    }

    pub(crate) fn note(&self, note: Diagnostic) {
        if self.printed >= Detail::Notes {
            tell(note.labelled());
        }
        if self.kept >= Detail::Notes {
            self.messages().push(FromServer::Notes(vec![note]));
        }
    }

    pub(crate) fn trace(&self, line: impl FnOnce() -> String) {
        let Some(line) = self.is_tracing().then(line) else { return };
        if self.printed == Detail::Trace {
            tell(&line);
        }
        if self.kept == Detail::Trace {
            let mut messages = self.messages();
            match messages.last_mut() {
                Some(FromServer::Trace(lines)) => lines.push(line),
                _ => messages.push(FromServer::Trace(vec![line])),
            }
        }
    }

    pub(crate) fn is_tracing(&self) -> bool {
        self.printed == Detail::Trace || self.kept == Detail::Trace
    }

    pub(crate) fn take(&self) -> Vec<FromServer> {
        std::mem::take(&mut self.messages())
    }

    fn messages(&self) -> MutexGuard<'_, Vec<FromServer>> {
        self.messages.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The first few of `numbers`, for a trace.
pub(crate) fn excerpt(numbers: &[f64]) -> String {
    const SHOWN: usize = 8;
    let shown: Vec<String> = numbers.iter().take(SHOWN).map(|&number| number_text(number)).collect();
    match numbers.len() - shown.len() {
        0 => shown.join(" "),
        more => format!("{} and {more} more", shown.join(" ")),
    }
}
