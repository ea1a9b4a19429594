//! `bs-client check`

use std::path::PathBuf;

use bs_diagnostic::Result;
use bs_formats::output::{Cell, check_targets, write_to};

use super::caller::{Caller, TABLE};
use super::options::ModelArgs;
use super::style::StyleArgs;
use super::targets::title;
use crate::reports::Analysis;

/// Check a model, and show its counts, its stable step, its kernel and its records
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bs-client check building.toml --plot building.png")]
pub(crate) struct Args {
    #[command(flatten)]
    model: ModelArgs,
    /// Draw the model, as it was understood, in this file (.png or .svg)
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    style: StyleArgs,
}

pub(crate) fn run(args: Args, mut caller: &dyn Caller) -> Result<()> {
    let mut analysis = Analysis::new(args.model.open(caller)?, &mut caller)?;
    if let Some(path) = &args.plot {
        check_targets(&[("--plot", path, bs_plot::EXTENSIONS)], &analysis.file.input_paths())?;
    }
    let facts = analysis.check(&mut caller)?;
    if let Some(path) = &args.plot {
        bs_plot::model(path, &analysis.model, &title(&analysis.file, "model"), &args.style.style())?;
    }
    if let Some(receiver) = caller.receiver() {
        receiver.table(TABLE, &facts);
        return Ok(());
    }
    write_to(None, |out| {
        facts.rows.iter().try_for_each(|row| match &row[..] {
            [Cell::Text(fact), Cell::Text(value)] => writeln!(out, "{fact:<13}{value}"),
            _ => Ok(()),
        })
    })
}
