//! A model file, the files that it names, and errors that point into them.

mod files;
mod json;
mod toml;

use std::path::{Path, PathBuf};

use bs_diagnostic::{Place, Segment};
use bs_model::{Model, Overrides, Source};

use self::files::Files;
pub(crate) use self::files::KnownRecord;
use bs_diagnostic::{Diagnostic, Result};
use bs_formats::output::has_extension;
use bs_formats::text;

#[derive(Clone, clap::Args)]
pub(crate) struct ModelArgs {
    /// The model file, in TOML or JSON
    pub(crate) model: PathBuf,
    /// Give one of the model's parameters another value; may be repeated
    #[arg(long, value_name = "NAME=VALUE")]
    pub(crate) set: Vec<String>,
}

pub(crate) struct ModelFile {
    document: Document,
    settings: Vec<(String, String)>,
    /// Without the settings and the files.
    written: Source,
    files: Files,
}

struct Document {
    path: PathBuf,
    text: String,
    is_json: bool,
}

impl ModelFile {
    pub(crate) fn open(args: &ModelArgs) -> Result<ModelFile> {
        let settings: Vec<_> =
            args.set.iter().map(|setting| name_and_value(setting)).collect::<Result<_>>()?;
        let text = text::read(&args.model).map_err(|error| pointing_to_examples(&args.model, error))?;
        let is_json = has_extension(&args.model, "json") || text.trim_start().starts_with('{');
        let document = Document { path: args.model.clone(), text, is_json };
        let parsed = if is_json { bs_model::parse_json(&document.text) } else { toml::parse(&document.text) };
        let written = parsed.and_then(Source::new).map_err(|error| document.explain(error))?;
        let file = ModelFile { files: Files::beside(&args.model), document, settings, written };
        file.settings.iter().try_for_each(|(name, _)| file.has_parameter(name))?;
        Ok(file)
    }

    /// The model's own, or else the file's name.
    pub(crate) fn title(&self) -> String {
        let stem = || self.document.path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        self.written.title().map_or_else(stem, str::to_owned)
    }

    pub(crate) fn source(&self) -> Result<Source> {
        self.source_with(&[])
    }

    /// With more values for parameters, as one case of a sweep has. Files are read only once.
    pub(crate) fn source_with(&self, more: &[(String, String)]) -> Result<Source> {
        let (mut source, settings) = (self.written.clone(), [&self.settings[..], more].concat());
        let wanted = source.set(&settings).and_then(|()| source.wanted_files());
        let (tables, records) = wanted.map_err(|error| self.explain_with(error, &settings))?;
        for request in &tables {
            source.attach_table(
                request,
                self.files.table(request).map_err(|error| self.named_at(&request.place, error))?,
            );
        }
        for request in &records {
            let record = self.files.record(request).map_err(|error| self.named_at(&request.place, error))?;
            source.attach_record(request, record);
        }
        Ok(source)
    }

    /// Whether `--set` names it.
    pub(crate) fn is_set(&self, name: &str) -> bool {
        self.settings.iter().any(|(set, _)| set == name)
    }

    pub(crate) fn has_parameter(&self, name: &str) -> Result<()> {
        self.written.can_set(name).map_err(|error| self.document.explain(error))
    }

    /// Adds the file and the line.
    pub(crate) fn explain(&self, error: Diagnostic) -> Diagnostic {
        self.explain_with(error, &self.settings)
    }

    fn explain_with(&self, error: bs_diagnostic::Diagnostic, settings: &[(String, String)]) -> Diagnostic {
        let is_at_fault = |name| error.place.as_ref().is_some_and(|place| Source::is_set_by(place, name));
        match settings.iter().rfind(|(name, _)| is_at_fault(name)) {
            Some((name, value)) => {
                Diagnostic::new(format!("{name}={}: {}", value.escape_debug(), error.cause), error.cure)
            }
            None => self.document.explain(error),
        }
    }

    /// Adds, to an error in another file, the line of the model that names it.
    fn named_at(&self, place: &Place, error: Diagnostic) -> Diagnostic {
        let text = error.to_string();
        let (cause, cure) = text.rsplit_once("\n  help: ").unwrap_or((&text, "check that file"));
        Diagnostic::new(format!("{cause}\n  named in {}", self.document.locate(Some(place))), cure)
    }

    pub(crate) fn build(&self, overrides: &Overrides) -> Result<Model> {
        let source = self.source()?;
        let bytes = bs_model::memory_needed(&source).map_err(|error| self.explain(error))?;
        bs_server::springs::check_memory(bytes)
            .map_err(|why| crate::bad_input(format!("{}: {why}", self.document.locate(None))))?;
        Model::build(&source, overrides, None).map_err(|error| self.explain(error))
    }

    /// The model file, and every file that has been read for it.
    pub(crate) fn input_paths(&self) -> Vec<PathBuf> {
        [self.document.path.clone()].into_iter().chain(self.files.paths()).collect()
    }

    /// Each record that has been read.
    pub(crate) fn records(&self) -> Vec<KnownRecord> {
        self.files.records()
    }
}

/// A bare name that is no file's may be that of a built-in model.
fn pointing_to_examples(path: &Path, error: Diagnostic) -> Diagnostic {
    let is_bare = |name: &&str| name.chars().all(|character| character.is_alphanumeric() || character == '-');
    let Some(name) = path.to_str().filter(is_bare).filter(|_| !path.exists()) else { return error };
    Diagnostic::new(
        format!("cannot read {name}: there is no such file"),
        format!(
            "check its name and its folder; to use a built-in model, save it first: bs-client example {name} > {name}.toml"
        ),
    )
}

fn name_and_value(setting: &str) -> Result<(String, String)> {
    let pair = setting.split_once('=').map(|(name, value)| (name.trim().to_owned(), value.trim().to_owned()));
    pair.filter(|(name, value)| !name.is_empty() && !value.is_empty()).ok_or_else(|| {
        Diagnostic::new(
            format!("--set {setting:?} does not give a name and a value"),
            "write --set NAME=VALUE, as in --set k=2.5",
        )
    })
}

impl Document {
    fn explain(&self, error: Diagnostic) -> Diagnostic {
        Diagnostic::new(format!("{}: {}", self.locate(error.place.as_ref()), error.cause), error.cure)
    }

    /// `file:line`, or the file alone.
    fn locate(&self, place: Option<&Place>) -> String {
        let line = match place {
            Some(row @ Place::File { .. }) => return row.to_string(),
            Some(Place::Line(line)) => Some(*line),
            Some(Place::Key(path)) => self.line_of(path),
            None => None,
        };
        format!("{}{}", self.path.display(), line.map_or(String::new(), |line| format!(":{line}")))
    }

    /// The line of a key or, if it is missing, of the table that should hold it.
    fn line_of(&self, path: &[Segment]) -> Option<usize> {
        let find = if self.is_json { json::line_of } else { toml::line_of };
        (1..=path.len()).rev().find_map(|depth| find(&self.text, &path[..depth]))
    }
}
