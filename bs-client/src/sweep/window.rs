//! How many cases may be out: enough that no worker waits, and few enough that their files fit the server's memory.

use std::collections::VecDeque;

/// A message of so many cases is usually too small for the server to look at its free memory.
const MOST_IN_A_MESSAGE: usize = 64;
const MOST_FILE_BYTES: usize = 32 << 20;

#[derive(Default)]
pub(super) struct Window {
    /// What the server asks for.
    pub(super) size: usize,
    /// So many may be out whatever their files.
    least: usize,
    /// The bytes of the files that went with each message, and the case that follows that message.
    files: VecDeque<(usize, usize)>,
    file_bytes: usize,
}

impl Window {
    pub(super) fn new(workers: usize) -> Window {
        Window { least: 2 * workers + 4, ..Window::default() }
    }

    pub(super) fn add_files(&mut self, next_case: usize, bytes: usize) {
        if bytes > 0 {
            self.files.push_back((bytes, next_case));
            self.file_bytes += bytes;
        }
    }

    /// For the next message, when `out` cases are out and all before `first_open` have ended.
    pub(super) fn room(&mut self, out: usize, first_open: usize) -> usize {
        while let Some(&(bytes, _)) = self.files.front().filter(|(_, next_case)| *next_case <= first_open) {
            self.files.pop_front();
            self.file_bytes -= bytes;
        }
        let size = if self.file_bytes > MOST_FILE_BYTES { self.least } else { self.size };
        size.saturating_sub(out).min(MOST_IN_A_MESSAGE)
    }
}
