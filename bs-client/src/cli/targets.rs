//! Where the table and the picture of a report or a sweep go.

use std::path::{Path, PathBuf};

use bs_diagnostic::Result;
use bs_formats::output::{Report, check_targets, has_extension};

use super::caller::{Caller, TABLE};
use super::style::StyleArgs;
use crate::model::ModelFile;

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

    /// A program's table goes to no standard output.
    pub(super) fn is_written(&self, caller: &dyn Caller) -> bool {
        self.out.is_some() || caller.receiver().is_none()
    }

    pub(super) fn write(&self, caller: &dyn Caller, table: &Report) -> Result<()> {
        caller.receiver().into_iter().for_each(|receiver| receiver.table(TABLE, table));
        if !self.is_written(caller) {
            return Ok(());
        }
        let mut notes = Vec::new();
        let written = table.write(self.out.as_deref(), &mut notes);
        caller.notes(notes);
        written
    }
}

/// Writes a table whose only text is its first column, of names. An `.npy` file does without them.
pub(super) fn write_named_rows(path: &Path, mut table: Report) -> Result<()> {
    if has_extension(path, "npy") {
        table.header.remove(0);
        table.rows.iter_mut().for_each(|row| drop(row.remove(0)));
    }
    table.write(Some(path), &mut Vec::new())
}

/// Such as `Shear building: modes`.
pub(super) fn title(file: &ModelFile, subject: &str) -> String {
    format!("{}: {subject}", file.title())
}
