//! An index of names by each three bytes in a row (trigrams), which narrows the search for a pattern.

use std::collections::HashMap;

use super::candidates::SCANS_BEFORE_INDEXING;

#[derive(Default)]
pub(super) struct Trigrams {
    /// The members whose name has each trigram, in rising order.
    members: HashMap<[u8; 3], Vec<u32>>,
    /// All members below this one are in the index.
    next: usize,
    searches: usize,
}

impl Trigrams {
    /// Comes before each search. `names_from` gives the members from some number on, rising, with their names.
    pub(super) fn catch_up<'n, I: Iterator<Item = (usize, &'n String)>>(
        &mut self,
        names_from: impl FnOnce(usize) -> I,
    ) {
        self.searches += 1;
        if self.searches <= SCANS_BEFORE_INDEXING {
            return;
        }
        for (member, name) in names_from(self.next) {
            for trigram in trigrams(name) {
                let members = self.members.entry(trigram).or_default();
                members.extend((members.last() != Some(&(member as u32))).then_some(member as u32));
            }
            self.next = member + 1;
        }
    }

    /// The members that have the rarest trigram of `pattern`, or none if the index cannot narrow the search.
    pub(super) fn narrow(&self, pattern: &str) -> Option<&[u32]> {
        let plain = trigrams(pattern).filter(|trigram| !trigram.contains(&b'*'));
        let having = plain.map(|trigram| self.members.get(&trigram).map_or(&[][..], Vec::as_slice));
        having.min_by_key(|members| members.len()).filter(|_| self.searches > SCANS_BEFORE_INDEXING)
    }
}

/// A zero byte marks the start and the end of the text.
fn trigrams(text: &str) -> impl Iterator<Item = [u8; 3]> {
    let slide = |window: &mut [u8; 3], byte| {
        *window = [window[1], window[2], byte];
        Some(*window)
    };
    text.bytes().chain([0]).scan([0; 3], slide).skip(1)
}
