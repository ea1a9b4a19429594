//! What the reports on a model share.

use bs_diagnostic::{Diagnostic, Result};
use bs_model::{Model, Overrides};

use crate::model::ModelFile;
use crate::sink::Sink;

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
        let Model { network, names, setup, .. } = &self.model;
        let slack = bs_analysis::slack_springs(network, &self.model.equilibrium());
        let Some(&first) = slack.first() else { return };
        let others = if slack.len() > 1 { format!(" (and {} more)", slack.len() - 1) } else { String::new() };
        let (place, cure) = match setup.settled {
            Some(_) => ("even with `settle = true`", "add a steady load that engages it"),
            None => ("at zero displacement", "set `settle = true` with a steady load that engages it"),
        };
        let name = names.spring(first, &network.springs.ends);
        sink.note(Diagnostic::note(
            format!("spring {name:?}{others} is slack {place}, so this result leaves out its stiffness"),
            format!("{cure}, or put a linear spring with no gap in its place"),
        ));
    }

    pub(super) fn pass_on_notes(&mut self, sink: &mut dyn Sink) {
        sink.notes(std::mem::take(&mut self.model.notes));
    }
}
