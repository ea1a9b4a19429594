//! A model, as it was written.

use std::fmt::{self, Display};
use std::path::Path;

use bs_client::ModelFile;

use crate::diagnostic::{Diagnostic, Result};

/// A model in TOML or JSON. Its keys are checked at once; its values, and the tables and records that it names, by
/// each run, sweep or report.
#[derive(Clone)]
pub struct Model(pub(crate) ModelFile);

impl Model {
    /// Reads a model file.
    pub fn open(path: impl AsRef<Path>) -> Result<Model> {
        ModelFile::open(path.as_ref()).map(Model).map_err(Diagnostic)
    }

    /// Reads a model from text. Messages call it `model`, and the files that it names lie in the working folder.
    pub fn parse(text: &str) -> Result<Model> {
        ModelFile::parse(Path::new("model"), text).map(Model).map_err(Diagnostic)
    }

    /// Gives a parameter, or `seed`, another value: a number, an expression or a text.
    pub fn set(&mut self, name: &str, value: impl Display) -> Result<()> {
        self.0.set(name, &value.to_string()).map_err(Diagnostic)
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("Model").field(&self.0.path()).finish()
    }
}
