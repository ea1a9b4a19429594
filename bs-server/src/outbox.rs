//! What a session has to tell. Answers wait here for the client. Notes and the trace go to the client, to the
//! server's standard error, or to both.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bs_diagnostic::{Diagnostic, number_text};
use bs_protocol::text::one_line;
use bs_protocol::{FromServer, tell};

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub(crate) enum Detail {
    #[default]
    Nothing,
    Notes,
    Trace,
}

/// Clones share the messages.
#[derive(Clone, Default)]
pub(crate) struct Outbox {
    printed: Detail,
    /// What the client gets, beside its answers.
    pub(crate) sent: Detail,
    messages: Arc<Mutex<VecDeque<FromServer>>>,
}

impl Outbox {
    pub(crate) fn new(printed: Detail, sent: Detail) -> Self {
        Outbox { printed, sent, messages: Arc::default() }
    }

    fn messages(&self) -> MutexGuard<'_, VecDeque<FromServer>> {
        self.messages.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn post(&self, message: FromServer) {
        self.messages().push_back(message);
    }

    pub(crate) fn refuse(&self, error: Diagnostic) {
        self.trace(|| format!("server -> client: ERROR {}", one_line(&error.to_string())));
        self.post(FromServer::Failed(error));
    }

    pub(crate) fn take(&self) -> Option<FromServer> {
        self.messages().pop_front()
    }

    pub(crate) fn backlog(&self) -> usize {
        self.messages().len()
    }

    pub(crate) fn note(&self, note: Diagnostic) {
        self.tell(note, |note| FromServer::Notes(vec![note]));
    }

    pub(crate) fn remark(&self, note: Diagnostic) {
        self.tell(note, FromServer::Remark);
    }

    fn tell(&self, note: Diagnostic, message: fn(Diagnostic) -> FromServer) {
        if self.printed >= Detail::Notes {
            tell(note.labelled());
        }
        if self.sent >= Detail::Notes {
            self.post(message(note));
        }
    }

    pub(crate) fn trace(&self, line: impl FnOnce() -> String) {
        let Some(line) = [self.printed, self.sent].contains(&Detail::Trace).then(line) else { return };
        if self.printed == Detail::Trace {
            tell(&line);
        }
        if self.sent == Detail::Trace {
            let mut messages = self.messages();
            match messages.back_mut() {
                Some(FromServer::Trace(lines)) => lines.push(line),
                _ => messages.push_back(FromServer::Trace(vec![line])),
            }
        }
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
