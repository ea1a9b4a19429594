//! A model's text, which turns the place of an error into a file and a line.

use std::path::PathBuf;
use std::sync::Arc;

use bs_diagnostic::{Diagnostic, Place, Result};
use bs_formats::output::has_extension;
use bs_model::Source;

use super::given::Given;
use super::{json, toml};

#[derive(Clone)]
pub(crate) struct Document {
    pub(super) path: PathBuf,
    /// None for a model that a program gave as a value.
    pub(super) text: Option<Arc<str>>,
    /// Parameters, with the values that take the place of those in the text.
    pub(super) settings: Vec<(String, String)>,
}

impl Document {
    fn is_json(&self, text: &str) -> bool {
        has_extension(&self.path, "json") || text.trim_start().starts_with('{')
    }

    /// Without the settings and the files.
    pub(super) fn parse(&self, text: &str) -> Result<Source> {
        let parse = if self.is_json(text) { bs_model::parse_json } else { toml::parse };
        parse(text).and_then(Source::new).map_err(|error| self.explain(error))
    }

    /// A fault of the model, as bad input at its line, or in the setting that caused it.
    pub(crate) fn explain(&self, error: Diagnostic) -> Diagnostic {
        let is_at_fault = |name| error.place.as_ref().is_some_and(|place| Source::is_set_by(place, name));
        match self.settings.iter().rfind(|(name, _)| is_at_fault(name)) {
            Some((name, value)) => {
                Diagnostic::new(format!("{name}={}: {}", value.escape_debug(), error.cause), error.cure)
            }
            None => Diagnostic::new(error.cause, error.cure).at(self.locate(error.place.as_ref())),
        }
    }

    /// Adds, to an error in another file, the line of the model that names that file.
    pub(super) fn named_at(&self, place: &Place, mut error: Diagnostic) -> Diagnostic {
        let place = self.locate(Some(place));
        // What a program gave has its place in the model for a name.
        if matches!((&error.place, &place), (Some(Place::File { file, .. }), Place::File { file: key, .. }) if file == key)
        {
            return error;
        }
        if error.cure.is_empty() {
            error.cure = "check that file".into();
        }
        error.detail(format_args!("named in {place}"))
    }

    fn locate(&self, place: Option<&Place>) -> Place {
        let Some(text) = &self.text else {
            return match place {
                Some(Place::Key(path)) => Place::in_file(Given::key(Given::MODEL, path), None),
                Some(place) => place.clone(),
                None => Place::in_file(Given::MODEL, None),
            };
        };
        let line_of = if self.is_json(text) { json::line_of } else { toml::line_of };
        let line = match place {
            Some(row @ Place::File { .. }) => return row.clone(),
            Some(Place::Line(line)) => Some(*line),
            // A key that is missing gets the line of the table that should hold it.
            Some(Place::Key(path)) => (1..=path.len()).rev().find_map(|depth| line_of(text, &path[..depth])),
            None => None,
        };
        Place::in_file(&self.path, line)
    }
}
