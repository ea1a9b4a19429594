//! What the page asks of whoever has the run, and the queue in which that waits.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde::Deserialize;

const MOST_WAITING: usize = 256;

/// Bodies and links are numbered as in the scene's sketch. No command holds a path or a text for the model, so
/// the page cannot make it read another file.
#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "kebab-case")]
pub(super) enum Command {
    Play,
    Pause,
    Step,
    Restart,
    /// The model's time in a second; None for as fast as it goes.
    Speed {
        value: Option<f64>,
    },
    /// None for the user's own file.
    Open {
        example: Option<String>,
    },
    Parameter {
        name: String,
        value: f64,
    },
    /// Gives all parameters their first values.
    Reset,
    Input {
        name: String,
        value: f64,
    },
    Pull {
        body: usize,
        to: Vec<f64>,
    },
    Release,
    Plot {
        name: String,
    },
    Unplot {
        name: String,
    },
    ToggleBody {
        index: usize,
    },
    ToggleLink {
        index: usize,
    },
    /// One of the model's files has been saved.
    #[serde(skip)]
    Reload,
}

impl Command {
    /// The others only choose what is plotted.
    pub(super) fn steers(&self) -> bool {
        use Command::{Plot, ToggleBody, ToggleLink, Unplot};
        !matches!(self, Plot { .. } | Unplot { .. } | ToggleBody { .. } | ToggleLink { .. })
    }

    fn starts_afresh(&self) -> bool {
        use Command::{Open, Parameter, Reload, Reset, Restart};
        matches!(self, Restart | Open { .. } | Parameter { .. } | Reset | Reload)
    }

    fn outdates(&self, earlier: &Command) -> bool {
        match (self, earlier) {
            (Command::Parameter { name, .. }, Command::Parameter { name: other, .. })
            | (Command::Input { name, .. }, Command::Input { name: other, .. }) => name == other,
            (Command::Pull { body, .. }, Command::Pull { body: other, .. }) => body == other,
            (Command::Reload, Command::Reload) => true,
            _ => false,
        }
    }
}

#[derive(Default)]
pub(super) struct Inbox {
    waiting: Mutex<VecDeque<Command>>,
    arrival: Condvar,
}

impl Inbox {
    fn waiting(&self) -> MutexGuard<'_, VecDeque<Command>> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns false if it is full. Of a slider's moves, only the last waits.
    pub(super) fn post(&self, command: Command) -> bool {
        let mut waiting = self.waiting();
        if waiting.back().is_some_and(|last| command.outdates(last)) {
            waiting.pop_back();
        }
        let has_room = waiting.len() < MOST_WAITING;
        waiting.extend(has_room.then_some(command));
        self.arrival.notify_one();
        has_room
    }

    pub(super) fn next(&self, patience: Duration) -> Option<Command> {
        let waited = self.arrival.wait_timeout_while(self.waiting(), patience, |waiting| waiting.is_empty());
        waited.unwrap_or_else(PoisonError::into_inner).0.pop_front()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.waiting().is_empty()
    }

    /// Whether the run in hand is about to be thrown away.
    pub(super) fn has_fresh_start(&self) -> bool {
        self.waiting().iter().any(Command::starts_afresh)
    }
}
