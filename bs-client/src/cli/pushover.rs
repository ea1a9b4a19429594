//! `bs-client pushover`

use bs_diagnostic::Result;

use super::caller::Caller;
use super::list;
use super::options::{ModelArgs, parse_count};
use super::targets::{TABLES, Targets, title};
use crate::reports::{Analysis, PushoverOptions};

/// Scale a model's forces so that one body moves, slowly, to each displacement in turn
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  bs-client pushover building.toml --control f5 --to 0.3 --steps 300 --plot pushover.png"
)]
pub(crate) struct Args {
    #[command(flatten)]
    model: ModelArgs,
    /// The body whose displacement is controlled
    #[arg(long, value_name = "BODY")]
    control: String,
    /// The displacements to which it goes, in turn: a,b,c
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    to: String,
    /// The steps, and so the rows, on the way to each of them
    #[arg(long, value_name = "N", value_parser = parse_count, allow_negative_numbers = true)]
    #[arg(default_value_t = PushoverOptions::DEFAULT_STEPS)]
    steps: usize,
    /// The axis along which it moves: x, y or z [default: that of the largest forces]
    #[arg(long, value_parser = parse_axis)]
    axis: Option<usize>,
    /// The columns after u and factor, separated by commas [default: the model's]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    columns: Option<Vec<String>>,
    #[command(flatten)]
    targets: Targets,
}

fn parse_axis(text: &str) -> Result<usize, &'static str> {
    ["x", "y", "z"].iter().position(|axis| text.trim().eq_ignore_ascii_case(axis)).ok_or("give x, y or z")
}

pub(crate) fn run(
    Args { model, control, to, steps, axis, columns, targets }: Args,
    mut caller: &dyn Caller,
) -> Result<()> {
    let options = PushoverOptions { control, targets: list::numbers(&to)?, steps, axis, columns };
    let mut analysis = Analysis::new(model.open(caller)?, &mut caller)?;
    targets.check(TABLES, None, &analysis.file.input_paths())?;
    let (table, failure) = analysis.pushover(&options, &mut caller)?;
    targets.write(caller, &table)?;
    if let Some(path) = targets.plot.as_ref().filter(|_| !table.rows.is_empty()) {
        let title = title(&analysis.file, "pushover");
        bs_plot::pushover(path, &table, Some(&options.control), &title, &targets.style.style())?;
    }
    failure.map_or(Ok(()), Err)
}
