//! A model as the user gave it: its text, its settings, and the files read for it so far.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bs_diagnostic::{Diagnostic, Result};
use bs_model::{Model, Overrides, Source};
use bs_physics::Method;

use super::document::Document;
use super::files::Files;
use super::given::Given;
use crate::sink::Sink;

#[derive(Clone)]
pub struct ModelFile {
    pub(crate) document: Document,
    pub(crate) written: Source,
    pub(crate) files: Files,
}

impl ModelFile {
    pub fn open(path: &Path) -> Result<ModelFile> {
        ModelFile::parse(path, &bs_formats::text::read(path)?)
    }

    /// `path` names it in messages, and its files lie beside that.
    pub fn parse(path: &Path, text: &str) -> Result<ModelFile> {
        let document = Document { path: path.to_owned(), text: Some(text.into()), settings: Vec::new() };
        Ok(ModelFile { written: document.parse(text)?, document, files: Files::beside(path) })
    }

    /// The model that a program gave, or else the one at `path`. Either may name the tables and records that it gave.
    pub(crate) fn among(given: Arc<Given>, path: &Path) -> Result<ModelFile> {
        let mut file = match &given.model {
            Some(model) => {
                let document = Document { path: path.to_owned(), text: None, settings: Vec::new() };
                let written = Source::new(model.clone()).map_err(|error| document.explain(error))?;
                ModelFile { written, document, files: Files::default() }
            }
            None => ModelFile::open(path)?,
        };
        file.files.given = given;
        Ok(file)
    }

    /// Gives a parameter, or `seed`, another value.
    pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
        self.check_parameter(name)?;
        self.document.settings.push((name.to_owned(), value.to_owned()));
        Ok(())
    }

    pub(crate) fn settings(&self) -> &[(String, String)] {
        &self.document.settings
    }

    pub(crate) fn is_set(&self, name: &str) -> bool {
        self.document.settings.iter().any(|(set, _)| set == name)
    }

    pub(crate) fn check_parameter(&self, name: &str) -> Result<()> {
        self.written.can_set(name).map_err(|error| self.document.explain(error))
    }

    pub(crate) fn check_overrides(&self, overrides: &Overrides) -> Result<()> {
        match overrides.seed.is_some() && self.is_set("seed") {
            true => Err(clash("seed", "--seed", "--set")),
            false => Ok(()),
        }
    }

    /// The model's own, or else the file's name.
    pub(crate) fn title(&self) -> String {
        let stem = || self.document.path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        self.written.title().map_or_else(stem, str::to_owned)
    }

    /// With its files, which are read only once. `case` has more settings, as one case of a sweep does.
    pub(crate) fn source(&mut self, case: &[(String, String)], sink: &mut dyn Sink) -> Result<Source> {
        let (mut source, mut document) = (self.written.clone(), self.document.clone());
        document.settings.extend_from_slice(case);
        let wanted = source.set(&document.settings).and_then(|()| source.wanted_files());
        let (tables, records) = wanted.map_err(|error| document.explain(error))?;
        for request in &tables {
            let table = self.files.table(request, sink);
            source.attach_table(request, table.map_err(|error| document.named_at(&request.place, error))?);
        }
        for request in &records {
            let record = self.files.record(request, sink);
            source.attach_record(request, record.map_err(|error| document.named_at(&request.place, error))?);
        }
        for request in &source.wanted_meshes().map_err(|error| document.explain(error))? {
            let mesh = self.files.mesh(request, sink);
            source.attach_mesh(request, mesh.map_err(|error| document.named_at(&request.place, error))?);
        }
        Ok(source)
    }

    /// Adds the files of a sweep's case to `input_paths`, without reading them. Returns how many it names.
    pub(crate) fn list_files(&mut self, case: &[(String, String)]) -> Result<usize> {
        let mut source = self.written.clone();
        source.set(&[self.settings(), case].concat())?;
        let (tables, records) = source.wanted_files()?;
        let meshes = source.wanted_meshes()?;
        let names = tables.iter().map(|table| &table.file).chain(records.iter().map(|record| &record.file));
        names.chain(meshes.iter().map(|mesh| &mesh.file)).for_each(|name| drop(self.files.path(name)));
        Ok(tables.len() + records.len() + meshes.len())
    }

    /// Whether any file has been read or listed for it.
    pub(crate) fn has_files(&self) -> bool {
        !self.files.paths.is_empty()
    }

    /// Expands the model in this process, if there is memory for it.
    pub(crate) fn build(&mut self, overrides: &Overrides, sink: &mut dyn Sink) -> Result<Model> {
        self.build_with(|source| Model::build(source, overrides, None), sink)
    }

    pub(crate) fn build_with(
        &mut self,
        build: impl FnOnce(&Source) -> Result<Model>,
        sink: &mut dyn Sink,
    ) -> Result<Model> {
        let source = self.source(&[], sink)?;
        bs_server::springs::limit_solves();
        bs_model::memory_needed(&source)
            .and_then(|need| bs_server::springs::check_memory(need.server))
            .and_then(|()| build(&source))
            .map_err(|error| self.document.explain(error))
    }

    pub fn path(&self) -> &Path {
        &self.document.path
    }

    /// The model file, and every file that has been read for it.
    pub(crate) fn input_paths(&self) -> Vec<PathBuf> {
        [&self.document.path].into_iter().chain(&self.files.paths).cloned().collect()
    }
}

/// Two options give `name` a value, and one of them would be ignored.
pub(crate) fn clash(name: &str, first: &str, second: &str) -> Diagnostic {
    Diagnostic::new(format!("{first} and {second} both give {name} a value"), "leave one of them out")
}

pub fn method_named(name: &str) -> Result<Method> {
    Method::ALL.into_iter().find(|method| method.name() == name).ok_or_else(|| {
        let known = Method::ALL.map(Method::name).join(", ");
        Diagnostic::new(format!("there is no method {name:?}"), format!("choose one of {known}"))
    })
}
