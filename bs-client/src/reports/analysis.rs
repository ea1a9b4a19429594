//! What the reports on a model share.

use bs_diagnostic::{Diagnostic, Result};
use bs_model::{Model, Overrides};
use bs_physics::SpringLaw;

use crate::model::ModelFile;
use crate::sink::Sink;

/// In the table of one report.
const MOST_CELLS: usize = 50_000_000;

/// A model expanded in this process. Each report is one of its methods.
pub struct Analysis {
    pub(crate) file: ModelFile,
    pub model: Model,
}

impl Analysis {
    pub fn new(mut file: ModelFile, sink: &mut dyn Sink) -> Result<Analysis> {
        Ok(Analysis { model: file.build(&Overrides::default(), sink)?, file })
    }

    pub(super) fn explain(&self, error: Diagnostic) -> Diagnostic {
        self.file.document.explain(error)
    }

    /// For a report that linearises the model: the notes so far, and those on what that loses.
    pub(super) fn note_linearisation(&mut self, sink: &mut dyn Sink) {
        self.model.note_missing_slope();
        self.pass_on_notes(sink);
        let slack = bs_analysis::slack_springs(&self.model.network, &self.model.equilibrium());
        // Most bodies are clear of an obstacle, as the user expects.
        let stated = slack.into_iter().filter(|&spring| spring < self.model.stated_springs());
        let Some(springs) = self.first_of(stated) else { return };
        let (place, cure) = match self.model.setup.settled {
            Some(_) => ("even with `settle = true`", "add a steady load that engages it"),
            None => ("at zero displacement", "set `settle = true` with a steady load that engages it"),
        };
        sink.note(Diagnostic::note(
            format!("{springs} is slack {place}, so this result leaves out its stiffness"),
            format!("{cure}, or put a linear spring with no gap in its place"),
        ));
    }

    /// Says that the springs whose law passes `test` are so, if there are any.
    pub(super) fn note_springs(
        &self,
        test: impl Fn(SpringLaw) -> bool,
        is_so: &str,
        cure: &str,
        sink: &mut dyn Sink,
    ) {
        if let Some(springs) = self.first_of(self.model.network.springs.laws.find(test).iter()) {
            sink.note(Diagnostic::note(format!("{springs} {is_so}"), cure));
        }
    }

    /// Such as `spring "s" (and 2 more)`.
    fn first_of(&self, mut springs: impl Iterator<Item = usize>) -> Option<String> {
        let name = self.model.names.spring(springs.next()?, &self.model.network.springs.ends);
        Some(match springs.count() {
            0 => format!("spring {name:?}"),
            more => format!("spring {name:?} (and {more} more)"),
        })
    }

    /// The body that an `option` names.
    pub(super) fn find_body(&self, option: &str, name: &str) -> Result<usize> {
        let found = self.model.names.find_body(name);
        found.map_err(|error| Diagnostic::new(format!("{option}: {}", error.cause), error.cure))
    }

    pub(super) fn pass_on_notes(&mut self, sink: &mut dyn Sink) {
        sink.notes(std::mem::take(&mut self.model.notes));
    }
}

/// `options` are those that make the table smaller.
pub(super) fn check_table_size(rows: usize, columns: usize, options: &str) -> Result<()> {
    if rows.saturating_mul(columns) > MOST_CELLS {
        let cause = format!("the table would have more than {MOST_CELLS} cells");
        return Err(Diagnostic::new(cause, format!("give fewer {options}")));
    }
    Ok(())
}
