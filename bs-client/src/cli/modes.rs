//! `bs-client modes`

use std::path::PathBuf;

use bs_diagnostic::Result;

use super::caller::Caller;
use super::options::{ModelArgs, parse_count, parse_direction};
use super::targets::{TABLES, Targets, title, write_named_rows};
use crate::reports::{Analysis, ModesOptions};

/// List a model's natural frequencies, lowest first
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  bs-client modes building.toml --count 3 --shapes shapes.csv --plot modes.png"
)]
pub(crate) struct Args {
    #[command(flatten)]
    model: ModelArgs,
    /// How many of the lowest modes to find [default: all, or 10 if there are over 3000]
    #[arg(long, value_name = "N", value_parser = parse_count, allow_negative_numbers = true)]
    count: Option<usize>,
    /// Write the shapes, each with unit modal mass, to this file (.csv or .npy)
    #[arg(long, value_name = "FILE")]
    shapes: Option<PathBuf>,
    /// The direction of mass_fraction: x, y, z or a vector such as 1,1 [default: the ground's, or x]
    #[arg(long, allow_hyphen_values = true, value_parser = parse_direction)]
    direction: Option<[f64; 3]>,
    /// List the true poles, for damping that is strong and not proportional (up to 1000 unknowns)
    #[arg(long)]
    damped: bool,
    #[command(flatten)]
    targets: Targets,
}

pub(crate) fn run(args: Args, mut caller: &dyn Caller) -> Result<()> {
    let options = ModesOptions { count: args.count, direction: args.direction, damped: args.damped };
    for (option, file) in [("--shapes", &args.shapes), ("--plot", &args.targets.plot)] {
        if file.is_some() {
            options.refuse_if_damped(option)?;
        }
    }
    let mut analysis = Analysis::new(args.model.open(caller)?, &mut caller)?;
    let shapes = args.shapes.as_deref().map(|path| ("--shapes", path));
    args.targets.check(TABLES, shapes, &analysis.file.input_paths())?;
    let (table, modes) = analysis.modes(&options, &mut caller)?;
    if let Some(path) = &args.targets.plot {
        let title = title(&analysis.file, "modes");
        bs_plot::modes(path, &analysis.model, &modes, &title, &args.targets.style.style())?;
    }
    if let Some(path) = &args.shapes {
        write_named_rows(path, analysis.shape_table(&modes))?;
    }
    if let Some(receiver) = caller.receiver().filter(|_| !args.damped) {
        receiver.table("shapes", &analysis.shape_table(&modes));
    }
    args.targets.write(caller, &table)
}
