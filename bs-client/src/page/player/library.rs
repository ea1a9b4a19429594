//! The models that the page can open, and the one that it has open with its sliders.

use std::collections::BTreeMap;
use std::path::PathBuf;

use bs_diagnostic::{Diagnostic, Result, number_text};
use bs_model::Overrides;

use super::plan::Plan;
use super::watcher::Watcher;
use crate::model::ModelFile;
use crate::page::message::Message;
use crate::page::parameters::{Parameter, parameters};

/// A model file, with the values that the command line gives its parameters.
pub(crate) struct OwnFile {
    pub(crate) path: PathBuf,
    pub(crate) settings: Vec<(String, String)>,
}

/// What the command line names.
pub(crate) enum Opening {
    File(OwnFile),
    /// With its settings.
    Example(String, Vec<(String, String)>),
    Nothing,
}

pub(super) struct Library {
    pub(super) opening: Opening,
    /// They apply to that model alone.
    pub(super) overrides: Overrides,
    pub(super) examples: Vec<(&'static str, &'static str)>,
    pub(super) watcher: Watcher,
}

/// A model as its text has it.
#[derive(Clone)]
pub(super) struct Opened {
    file: ModelFile,
    pub(super) text: String,
    pub(super) overrides: Overrides,
    /// Whether its files are watched.
    is_own: bool,
    /// The values of the sliders that have been moved.
    pub(super) sliders: BTreeMap<String, f64>,
    /// Empty until it has been built.
    pub(super) parameters: Vec<Parameter>,
    /// On its tables and records, which are read only once.
    pub(super) notes: Vec<Diagnostic>,
}

impl Library {
    /// An example by its name, or else the user's own file.
    pub(super) fn open(&self, example: Option<&str>) -> Result<Opened, Message> {
        self.watcher.forget_all();
        let missing = || Diagnostic::new("there is no such model", "choose one of the examples");
        let (path, text, settings) = match (example, &self.opening) {
            (None, Opening::File(OwnFile { path, settings })) => {
                self.watcher.watch(path.clone());
                (path.clone(), bs_formats::text::read(path)?, Some(settings))
            }
            (_, opening) => {
                let found =
                    self.examples.iter().find(|(name, _)| Some(*name) == example).ok_or_else(missing)?;
                let settings = match opening {
                    Opening::Example(name, settings) if name == found.0 => Some(settings),
                    _ => None,
                };
                (format!("{}.toml", found.0).into(), found.1.to_owned(), settings)
            }
        };
        let quote = |error| Message::quoting(error, &path, &text);
        let mut file = ModelFile::parse(&path, &text).map_err(quote)?;
        settings.into_iter().flatten().try_for_each(|(name, value)| file.set(name, value)).map_err(quote)?;
        let applies = settings.is_some() || matches!(self.opening, Opening::Nothing);
        Ok(Opened {
            file,
            text,
            overrides: if applies { self.overrides.clone() } else { Overrides::default() },
            is_own: example.is_none(),
            sliders: BTreeMap::new(),
            parameters: Vec::new(),
            notes: Vec::new(),
        })
    }

    /// Expands and checks the model with its sliders' values.
    pub(super) fn plan(&self, opened: &mut Opened) -> Result<Plan, Message> {
        let mut file = opened.file.clone();
        let mut plan = || {
            opened.sliders.iter().try_for_each(|(name, &value)| file.set(name, &number_text(value)))?;
            let plan = Plan::new(&mut file, &opened.overrides, &mut opened.notes)?;
            let source = file.source(&[], &mut opened.notes)?;
            opened.parameters = parameters(&source, opened.overrides.seed, &opened.parameters)?;
            Ok(plan)
        };
        let plan = plan().map_err(|error| Message::quoting(error, opened.file.path(), &opened.text));
        file.input_paths().into_iter().filter(|_| opened.is_own).for_each(|path| self.watcher.watch(path));
        opened.file.files = file.files;
        opened.file.files.forget_unused();
        plan
    }
}
