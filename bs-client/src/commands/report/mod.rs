//! What `modes`, `response`, `settle` and `spectrum` share.

mod direction;

use std::path::{Path, PathBuf};

use bs_model::Model;

pub(super) use self::direction::Direction;
use crate::commands::style::StyleArgs;
use crate::input::model::{ModelArgs, ModelFile};
use bs_diagnostic::{Diagnostic, Result};
use bs_formats::output::check_targets;

/// The extensions of a table.
pub(super) const TABLES: &[&str] = &["csv", "npy"];

#[derive(clap::Args)]
pub(super) struct Targets {
    /// Write the table to this file (.csv or .npy) instead of standard output
    #[arg(long, value_name = "FILE")]
    pub(super) out: Option<PathBuf>,
    /// Draw the result in this file (.png or .svg)
    #[arg(long, value_name = "FILE")]
    pub(super) plot: Option<PathBuf>,
    #[command(flatten)]
    pub(super) style: StyleArgs,
}

impl Targets {
    /// `formats` are the extensions of `--out`, and `table` is the option and the file of one more table.
    pub(super) fn check(
        &self,
        formats: &[&str],
        table: Option<(&str, &Path)>,
        inputs: &[PathBuf],
    ) -> Result<()> {
        let targets = [
            self.out.as_deref().map(|path| ("--out", path, formats)),
            self.plot.as_deref().map(|path| ("--plot", path, bs_plot::EXTENSIONS)),
            table.map(|(option, path)| (option, path, TABLES)),
        ];
        check_targets(&Vec::from_iter(targets.into_iter().flatten()), inputs)
    }
}

pub(super) fn refusal(args: &ModelArgs, problem: Diagnostic) -> Diagnostic {
    Diagnostic::new(format!("{}: {}", args.model.display(), problem.cause), problem.cure)
}

pub(super) fn tell_notes(model: &Model) {
    model.notes.iter().for_each(|note| crate::tell(format_args!("note: {note}")));
}

/// Such as `Shear building: modes`.
pub(super) fn title(file: &ModelFile, subject: &str) -> String {
    format!("{}: {subject}", file.title())
}

pub(super) fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
