//! Notices when a model's files are saved. It polls, which also works on network disks and for files that are missing.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};
use std::{fs, io, thread};

use crate::page::board::Board;
use crate::page::command::Command;

const INTERVAL: Duration = Duration::from_millis(150);

/// A file's time and length; None if it is missing.
type Stamp = Option<(Option<SystemTime>, u64)>;

struct Watched {
    /// When it was last read.
    read: Stamp,
    /// At the last poll.
    seen: Stamp,
}

#[derive(Clone, Default)]
pub(super) struct Watcher(Arc<Mutex<BTreeMap<PathBuf, Watched>>>);

fn stamp(path: &Path) -> Stamp {
    fs::metadata(path).ok().map(|facts| (facts.modified().ok(), facts.len()))
}

impl Watcher {
    /// It posts `Reload`.
    pub(super) fn start(board: Arc<Board>) -> io::Result<Watcher> {
        let watcher = Watcher::default();
        let own = watcher.clone();
        let poll = move || {
            while !*board.is_closed.borrow() {
                thread::sleep(INTERVAL);
                if own.has_settled_change() {
                    board.inbox.post(Command::Reload);
                }
            }
        };
        thread::Builder::new().spawn(poll).map(|_| watcher)
    }

    fn files(&self) -> MutexGuard<'_, BTreeMap<PathBuf, Watched>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn forget_all(&self) {
        self.files().clear();
    }

    /// A file that is already watched keeps any change that has yet to be reported.
    pub(super) fn watch(&self, path: PathBuf) {
        let now = stamp(&path);
        self.files().entry(path).or_insert(Watched { read: now, seen: now });
    }

    /// An editor may save in several writes or by renaming, so a change counts once a poll finds no further one.
    fn has_settled_change(&self) -> bool {
        let (mut files, mut is_still) = (self.files(), true);
        for (path, file) in files.iter_mut() {
            is_still &= std::mem::replace(&mut file.seen, stamp(path)) == file.seen;
        }
        let has_changed = is_still && files.values().any(|file| file.read != file.seen);
        files.values_mut().filter(|_| has_changed).for_each(|file| file.read = file.seen);
        has_changed
    }
}
