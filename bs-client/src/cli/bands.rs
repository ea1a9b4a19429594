//! `bs-client bands`

use bs_diagnostic::Result;

use super::caller::Caller;
use super::options::{ModelArgs, parse_count};
use super::targets::{TABLES, Targets, title};
use crate::reports::{Analysis, BandsOptions};

/// List a periodic model's frequencies along a path of wavevectors
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  bs-client bands honeycomb.toml --path \"0,0;1/2,0;2/3,1/3;0,0\" --plot bands.png"
)]
pub(crate) struct Args {
    #[command(flatten)]
    model: ModelArgs,
    /// The corners, between semicolons: wavevectors in units of the reciprocal vectors, or names such as G;M;K
    /// [default: the usual path for the lattice]
    #[arg(long, value_name = "CORNERS", allow_hyphen_values = true)]
    path: Option<String>,
    /// The intervals between each two corners
    #[arg(long, value_name = "N", value_parser = parse_count, allow_negative_numbers = true)]
    #[arg(default_value_t = BandsOptions::DEFAULT_POINTS)]
    points: usize,
    /// How many of the lowest bands to list [default: all]
    #[arg(long, value_name = "N", value_parser = parse_count, allow_negative_numbers = true)]
    count: Option<usize>,
    #[command(flatten)]
    targets: Targets,
}

pub(crate) fn run(args: Args, mut caller: &dyn Caller) -> Result<()> {
    let mut analysis = Analysis::of_cell(args.model.open(caller)?, &mut caller)?;
    args.targets.check(TABLES, None, &analysis.file.input_paths())?;
    let options = BandsOptions { path: args.path, points: args.points, count: args.count };
    let (table, corners) = analysis.bands(&options, &mut caller)?;
    if let Some(path) = &args.targets.plot {
        let corners =
            Vec::from_iter((0..).step_by(options.points).zip(corners.into_iter().map(|it| it.name)));
        bs_plot::bands(path, &table, &corners, &title(&analysis.file, "bands"), &args.targets.style.style())?;
    }
    args.targets.write(caller, &table)
}
