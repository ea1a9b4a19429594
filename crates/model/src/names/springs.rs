//! A spring goes by its name, or by its ends as `FROM-TO`.

use bs_diagnostic::{Diagnostic, Result};
use bs_physics::{Ends, GROUND};

use super::bodies::Names;
use crate::words::quoted;

impl Names {
    pub fn spring(&self, spring: usize, ends: &Ends) -> String {
        if let Some((_, words)) = self.unnamed.range(..=spring).next_back() {
            let [from, to] = ends.get(spring);
            return format!("{words} {}", self.body(if from == GROUND { to } else { from } as usize));
        }
        self.springs.get(&spring).cloned().unwrap_or_else(|| self.joining(ends.get(spring)))
    }

    /// The springs from `first` on are angles or contacts, which messages call by these `words` and a body.
    pub(crate) fn begin_unnamed(&mut self, first: usize, words: String) {
        self.unnamed.insert(first, words);
    }

    /// How many springs come before those.
    pub(crate) fn stated_springs(&self, ends: &Ends) -> usize {
        self.unnamed.keys().next().copied().unwrap_or(ends.len())
    }

    pub(crate) fn joining(&self, ends: [u32; 2]) -> String {
        ends.map(|end| if end == GROUND { "ground".into() } else { self.body(end as usize) }).join("-")
    }

    pub(crate) fn add_spring(&mut self, name: &str, spring: usize) -> Result<()> {
        self.check_unused(name)?;
        self.springs_by_name.insert(name.into(), spring);
        self.springs.insert(spring, name.into());
        Ok(())
    }

    /// The body or the ground that an end of a spring names.
    pub(crate) fn find_end(&self, name: &str) -> Result<u32> {
        if name.contains('*') {
            return Err(Diagnostic::new(
                format!(
                    "the wildcard in {} is not allowed, as each end of a spring is one body",
                    quoted(name)
                ),
                "name one body; for a spring to each of many, use a [[spring]] with count, and {i} in the name, \
                 or one whose other end is \"ground\"",
            ));
        }
        self.end_named(name).ok_or_else(|| self.no_body(name))
    }

    pub(super) fn end_named(&self, name: &str) -> Option<u32> {
        if name == "ground" { Some(GROUND) } else { self.body_named(name).map(|body| body as u32) }
    }
}
