//! A model with its cases and options: all that can be known of a sweep without running it.

use bs_diagnostic::{Diagnostic, Result};
use bs_formats::output::{Cell, Fingerprint, SummaryFigure, SweepLayout};
use bs_model::{Likeness, Overrides, Source};
use bs_physics::NUMERICS_VERSION;
use bs_protocol::{SweepModel, Variant, WorkerCount};
use ring::digest::{Context, SHA256};

use super::average::average;
use super::cases::{Cases, SweepOptions};
use super::known_files::KnownFiles;
use crate::model::ModelFile;
use crate::sink::Sink;

const EXACT_INTEGERS: f64 = (1u64 << 53) as f64;

pub struct Study {
    pub(crate) file: ModelFile,
    pub(super) cases: Cases,
    pub layout: SweepLayout,
    overrides: Overrides,
    pub(super) workers: WorkerCount,
    /// None if the settings are at fault.
    likeness: Option<Likeness>,
    known_files: KnownFiles,
}

impl Study {
    pub fn new(file: ModelFile, options: SweepOptions, sink: &mut dyn Sink) -> Result<Study> {
        file.check_overrides(&options.overrides)?;
        let cases = Cases::new(&options, &file, sink)?;
        if matches!(options.workers, WorkerCount::PerBody | WorkerCount::Elastic) {
            let cause = "a sweep runs each case whole on one worker";
            return Err(Diagnostic::new(cause, "give --workers a number, or auto"));
        }
        let layout = SweepLayout {
            inputs: cases.names.clone(),
            kept: options.keep.as_deref().map_or(Ok(SummaryFigure::USUAL.into()), SummaryFigure::list)?,
            may_stop: file.written.has_stop_when(),
            average: average(&options, &cases, sink)?,
        };
        let overrides = Overrides { without_rows: true, ..options.overrides };
        // A setting may make one parameter depend on another.
        let mut set = file.written.clone();
        let likeness = set.set(file.settings()).ok().map(|()| set.likeness_in_files(&cases.names));
        Ok(Study {
            file,
            cases,
            layout,
            overrides,
            workers: options.workers,
            likeness,
            known_files: KnownFiles::default(),
        })
    }

    /// Of the varied values.
    fn names(&self) -> &[String] {
        &self.cases.names
    }

    pub(crate) fn case_count(&self) -> usize {
        self.cases.count
    }

    /// The varied values, as the table shows them.
    pub(crate) fn inputs(&self, case: usize) -> Vec<Cell> {
        // A label such as 090, or a long seed, would not be the same as a float.
        let loses_digits = |text: &str, number: f64| {
            text.bytes().all(|it| it.is_ascii_digit())
                && (text.len() > 1 && text.starts_with('0') || number >= EXACT_INTEGERS)
        };
        let cell = |value: String| match value.parse::<f64>() {
            Ok(number) if number.is_finite() && !loses_digits(&value, number) => Cell::Number(number),
            _ => Cell::Text(value),
        };
        self.cases.values(case).into_iter().map(cell).collect()
    }

    /// A case in words. They count from 1, as the rows of a plain sweep do.
    pub(super) fn case_name(&self, case: usize) -> String {
        let values = self.names().iter().zip(self.cases.values(case));
        let values = Vec::from_iter(values.map(|(name, value)| format!("{name}={}", value.escape_debug())));
        format!("case {} ({})", case + 1, values.join(", "))
    }

    pub(super) fn model(&self) -> SweepModel {
        SweepModel {
            source: self.file.written.clone(),
            settings: self.file.settings().to_vec(),
            varied: self.names().to_vec(),
            overrides: self.overrides.clone(),
        }
    }

    /// Where an earlier case had the same files, it leaves the values for a worker to check. See `fault_in_values`.
    pub(super) fn variant(&mut self, case: usize, sink: &mut dyn Sink) -> Result<Variant> {
        self.cases.check(case)?;
        let values = self.cases.values(case);
        let key = self.likeness.as_ref().and_then(|likeness| likeness.key(&values));
        let files = match key.as_ref().and_then(|key| self.known_files.get(key)) {
            Some(files) => files.clone(),
            None => {
                let files = self.source(case, sink)?.attachments();
                key.into_iter().for_each(|key| self.known_files.add(key, files.clone()));
                files
            }
        };
        Ok(Variant { number: case, values, files, solved: None })
    }

    /// For a case that has failed: the error that `variant` did not look for, which names the value at fault.
    pub(super) fn fault_in_values(&mut self, case: usize) -> Option<Diagnostic> {
        self.source(case, &mut Vec::new()).err()
    }

    fn source(&mut self, case: usize, sink: &mut dyn Sink) -> Result<Source> {
        let source = self.file.source(&self.cases.settings(case)?, sink);
        self.file.files.forget_unused();
        source
    }

    /// Adds the files of every case to the model's `input_paths`, without reading them.
    pub(crate) fn list_files(&mut self) {
        for case in 0..self.cases.count {
            let named = self.cases.settings(case).and_then(|settings| self.file.list_files(&settings));
            // If one case names no file, none does.
            if named == Ok(0) {
                break;
            }
        }
    }

    /// Whether every case is sure to have the same columns.
    pub(crate) fn has_fixed_columns(&mut self, sink: &mut dyn Sink) -> bool {
        let first = self.source(0, sink);
        let patterns = self.overrides.columns.as_deref();
        first.is_ok_and(|source| !source.columns_may_depend_on(self.names(), patterns))
    }

    /// All that decides the rows, but for what the cases' files hold.
    pub(crate) fn fingerprint(&self) -> Fingerprint {
        let Overrides { step, stop, method, every, columns, seed, .. } = &self.overrides;
        let sections =
            self.file.written.fingerprint().into_iter().map(|(name, part)| (name, digest([part.text])));
        let mut settings = self.file.settings().to_vec();
        settings.sort_by(|a, b| a.0.cmp(&b.0));
        let lists = self.cases.vary.iter().map(|(name, values)| format!("{name}={}", digest(values)));
        let rows = self.cases.table.iter().flat_map(|table| {
            table.names.iter().cloned().chain((0..table.row_count()).flat_map(|row| table.values(row)))
        });
        let others = [
            ("time.stop", digest(self.file.written.written_stop())),
            ("--set", digest(settings.iter().flat_map(|(name, value)| [name, value]))),
            ("--vary", digest(lists)),
            ("--cases", digest(rows)),
            ("--step", digest(step)),
            ("--stop", digest(stop)),
            ("--method", digest(method.map(|method| method.name()))),
            ("--every", digest(every)),
            ("--columns", digest(columns.iter().flatten())),
            ("--seed", digest(seed.map(|seed| seed.to_string()))),
            ("the numerics of bodyspring", NUMERICS_VERSION.to_string()),
        ];
        let options = others.into_iter().chain(self.layout_digests());
        sections.chain(options.map(|(name, digest)| (name.to_owned(), digest))).collect()
    }

    /// An option that is left alone has none, as in the journals of earlier releases.
    fn layout_digests(&self) -> Vec<(&'static str, String)> {
        let SweepLayout { inputs, kept, average, .. } = &self.layout;
        let mut digests = Vec::new();
        if *kept != SummaryFigure::USUAL {
            digests.push(("--keep", digest(kept.iter().map(|figure| figure.name()))));
        }
        if let Some(average) = average {
            digests.push(("--average", digest(average.inputs.iter().map(|&place| &inputs[place]))));
            digests.push(("--statistics", digest(average.statistics.iter().map(ToString::to_string))));
        }
        digests
    }

    /// A digest of what the case's tables and records hold. It is empty if there are none, or if the case is refused
    /// before they are read.
    pub(crate) fn files_digest(&mut self, case: usize, has_failed: bool, sink: &mut dyn Sink) -> String {
        if !self.file.has_files() || has_failed && self.fault_in_values(case).is_some() {
            return String::new();
        }
        let Ok(Variant { files, .. }) = self.variant(case, sink) else { return String::new() };
        digest(files.iter().map(|(_, file)| self.file.files.fingerprint(file)))
    }

    /// Expands the model as it stands, with no varied value.
    pub(super) fn check_model(&mut self, sink: &mut dyn Sink) -> Result<()> {
        let mut model = self.file.build(&self.overrides, sink)?;
        let schedule = model.columns(&self.overrides).and_then(|_| model.schedule(&self.overrides));
        schedule.map(drop).map_err(|error| self.file.document.explain(error))
    }
}

fn digest(texts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut hash = Context::new(&SHA256);
    for text in texts {
        hash.update(text.as_ref().as_bytes());
        hash.update(&[0]);
    }
    hex::encode(&hash.finish().as_ref()[..8])
}
