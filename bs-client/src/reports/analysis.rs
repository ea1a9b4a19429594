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

    pub(super) fn pass_on_notes(&mut self, sink: &mut dyn Sink) {
        sink.notes(std::mem::take(&mut self.model.notes));
    }
}
