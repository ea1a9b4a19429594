//! The notes of a sweep's cases. These mostly repeat each other, so each kind is told once, for its first case.

use std::collections::{BTreeMap, HashSet};

use bs_diagnostic::Diagnostic;

use crate::sink::Sink;

const MOST_KINDS: usize = 50;

#[derive(Default)]
pub(super) struct Notes {
    told: HashSet<String>,
    /// By case, until every case before it has ended. So the order in which they arrive does not matter.
    waiting: BTreeMap<usize, Vec<Diagnostic>>,
}

impl Notes {
    pub(super) fn add(&mut self, case: usize, mut notes: Vec<Diagnostic>) {
        notes.retain(|note| self.told.len() <= MOST_KINDS && !self.told.contains(&kind(note)));
        if !notes.is_empty() {
            self.waiting.entry(case).or_insert(notes);
        }
    }

    /// Tells those of the cases up to `last`. `name` gives a case in words.
    pub(super) fn tell(&mut self, last: usize, name: impl Fn(usize) -> String, sink: &mut dyn Sink) {
        while let Some(first) = self.waiting.first_entry().filter(|first| *first.key() <= last) {
            let (case, notes) = first.remove_entry();
            for note in notes {
                if self.told.len() > MOST_KINDS || !self.told.insert(kind(&note)) {
                    continue;
                }
                sink.note(if self.told.len() > MOST_KINDS {
                    let cause = format!("from {} on, further kinds of note are left out", name(case));
                    Diagnostic::note(cause, "bs-client check with --set gives all those of one case")
                } else {
                    Diagnostic { cause: format!("in {}, {}", name(case), note.cause), ..note }
                });
            }
        }
    }
}

/// Its cause without the names in quotes, and without the words that hold a digit.
fn kind(note: &Diagnostic) -> String {
    let (mut is_quoted, mut is_escaped) = (false, false);
    let mut unquoted = note.cause.clone();
    unquoted.retain(|letter| {
        is_quoted ^= letter == '"' && !is_escaped;
        is_escaped = letter == '\\' && !is_escaped;
        !is_quoted
    });
    unquoted.split(' ').filter(|word| !word.contains(|letter: char| letter.is_ascii_digit())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn told(notes: &mut Notes, last: usize) -> Vec<String> {
        let mut sink = Vec::new();
        notes.tell(last, |case| format!("case {case}"), &mut sink);
        sink.into_iter().map(|note| note.cause).collect()
    }

    #[test]
    fn names_and_numbers_make_no_new_kind() {
        let mut notes = Notes::default();
        notes
            .add(7, vec![Diagnostic::note(r#"body "a \" b" needs 1e-7"#, ""), Diagnostic::note("other", "")]);
        assert!(told(&mut notes, 3).is_empty());
        notes.add(3, vec![Diagnostic::note(r#"body "c" needs -0.5"#, "")]);
        assert_eq!(told(&mut notes, 7), [r#"in case 3, body "c" needs -0.5"#, "in case 7, other"]);
    }

    #[test]
    fn kinds_without_end_are_cut_off() {
        let mut notes = Notes::default();
        (0..999).for_each(|case| notes.add(case, vec![Diagnostic::note("x".repeat(case), "")]));
        let told = told(&mut notes, 999);
        assert_eq!(told[MOST_KINDS..], ["from case 50 on, further kinds of note are left out"]);
    }
}
