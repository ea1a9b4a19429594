//! The files of the latest cases, so that a case like one of those need not be looked into.

use std::collections::HashMap;

use bs_model::Attachments;

/// Past this many bytes of files, it starts afresh.
const MOST_BYTES: usize = 16 << 20;

/// By the key of `Source::likeness_in_files`.
#[derive(Default)]
pub(super) struct KnownFiles {
    files: HashMap<Vec<String>, Attachments>,
    bytes: usize,
}

impl KnownFiles {
    pub(super) fn get(&self, key: &[String]) -> Option<&Attachments> {
        self.files.get(key)
    }

    pub(super) fn add(&mut self, key: Vec<String>, files: Attachments) {
        if self.bytes > MOST_BYTES {
            *self = KnownFiles::default();
        }
        self.bytes += files.iter().map(|(_, file)| file.bytes()).sum::<usize>();
        self.files.insert(key, files);
    }
}
