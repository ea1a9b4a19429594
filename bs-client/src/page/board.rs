//! What the threads of the page share. It holds only the latest of everything, so a slow browser misses frames
//! and holds nobody up.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::body::Bytes;
use bs_diagnostic::Diagnostic;
use tokio::sync::watch;

use super::command::Inbox;
use super::curves::Curves;
use super::packet::Packet;
use super::scene::Scene;
use super::state::State;
use super::table::Table;
use crate::connection::Server;

pub(super) struct Board {
    /// Each open page holds a receiver.
    pub(super) state: watch::Sender<State>,
    /// In JSON; empty until the server has been asked.
    pub(super) hosts: watch::Sender<String>,
    pub(super) frame: watch::Sender<Bytes>,
    pub(super) is_closed: watch::Sender<bool>,
    pub(super) inbox: Inbox,
    /// Names and texts.
    pub(super) examples: Vec<(&'static str, &'static str)>,
    shelf: Mutex<Shelf>,
    /// Whether a browser has fetched the latest frame.
    wants_frame: AtomicBool,
    /// Whether one has fetched the curves since then.
    has_caught_up: AtomicBool,
}

/// What browsers fetch when they need it.
#[derive(Default)]
pub(super) struct Shelf {
    /// None once the page is closed, so that a private server can end.
    pub(super) server: Option<Server>,
    pub(super) scene: Option<Arc<Scene>>,
    pub(super) curves: Curves,
    pub(super) table: Option<Arc<Table>>,
    /// Of the latest frame.
    pub(super) time: f64,
    /// The run's id on the server, and the first and last body of each of its blocks.
    pub(super) run: Option<u64>,
    pub(super) block_ends: Vec<[usize; 2]>,
}

impl Board {
    pub(super) fn new(server: Server, examples: Vec<(&'static str, &'static str)>) -> Board {
        Board {
            state: watch::Sender::default(),
            hosts: watch::Sender::default(),
            frame: watch::Sender::new(Packet::new(&()).finish()),
            is_closed: watch::Sender::default(),
            inbox: Inbox::default(),
            examples,
            shelf: Mutex::new(Shelf { server: Some(server), ..Shelf::default() }),
            wants_frame: AtomicBool::new(false),
            has_caught_up: AtomicBool::new(false),
        }
    }

    pub(super) fn shelf(&self) -> MutexGuard<'_, Shelf> {
        self.shelf.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Browsers hear of it only if it changes anything.
    pub(super) fn change(&self, change: impl FnOnce(&mut State)) {
        self.state.send_if_modified(|state| {
            let before = state.clone();
            change(state);
            *state != before
        });
    }

    pub(super) fn note(&self, note: Diagnostic) {
        self.change(|state| state.note(note));
    }

    pub(super) fn has_visitors(&self) -> bool {
        self.state.receiver_count() > 0
    }

    pub(super) fn is_frame_wanted(&self) -> bool {
        self.wants_frame.load(Ordering::SeqCst)
    }

    pub(super) fn pin_frame(&self, frame: Bytes) {
        self.frame.send_modify(|latest| {
            *latest = frame;
            self.wants_frame.store(false, Ordering::SeqCst);
            self.has_caught_up.store(false, Ordering::SeqCst);
        });
    }

    pub(super) fn fetch_frame(&self) -> Bytes {
        let frame = self.frame.borrow();
        self.wants_frame.store(true, Ordering::SeqCst);
        frame.clone()
    }

    pub(super) fn note_curves_fetched(&self) {
        self.has_caught_up.store(self.is_frame_wanted(), Ordering::SeqCst);
    }

    pub(super) fn has_caught_up(&self) -> bool {
        self.has_caught_up.load(Ordering::SeqCst)
    }

    pub(super) fn close(&self) {
        self.is_closed.send_replace(true);
        let server = self.shelf().server.take();
        drop(server);
    }
}
