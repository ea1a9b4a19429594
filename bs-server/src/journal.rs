//! Where a session's notes and its trace go: the server's standard error, the client's, or both.

use std::sync::{Arc, Mutex, PoisonError};

use bs_diagnostic::number_text;
use bs_protocol::tell;

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub(crate) enum Detail {
    #[default]
    Nothing,
    Notes,
    Trace,
}

#[derive(Clone, Default)]
pub(crate) struct Journal {
    printed: Detail,
    kept: Detail,
    lines: Arc<Mutex<Vec<String>>>,
}

impl Journal {
    /// Lines that are `kept` wait for `take`.
    pub(crate) fn new(printed: Detail, kept: Detail) -> Self {
        Journal { printed, kept, lines: Arc::default() }
    }

    pub(crate) fn note(&self, text: impl std::fmt::Display) {
        self.write(Detail::Notes, || format!("note: {text}"));
    }

    pub(crate) fn trace(&self, line: impl FnOnce() -> String) {
        self.write(Detail::Trace, line);
    }

    pub(crate) fn is_tracing(&self) -> bool {
        self.printed == Detail::Trace || self.kept == Detail::Trace
    }

    fn write(&self, detail: Detail, line: impl FnOnce() -> String) {
        if detail > self.printed && detail > self.kept {
            return;
        }
        let line = line();
        if detail <= self.printed {
            tell(&line);
        }
        if detail <= self.kept {
            self.lines.lock().unwrap_or_else(PoisonError::into_inner).push(line);
        }
    }

    pub(crate) fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.lines.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// The first few of `numbers`, for a trace.
pub(crate) fn excerpt(numbers: &[f64]) -> String {
    const SHOWN: usize = 8;
    let shown: Vec<String> = numbers.iter().take(SHOWN).map(|&number| number_text(number)).collect();
    let rest = numbers.len().checked_sub(SHOWN + 1).map(|more| format!(" and {} more", more + 1));
    shown.join(" ") + &rest.unwrap_or_default()
}
