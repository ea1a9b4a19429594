//! `bs-client run`

use std::path::PathBuf;

use bs_protocol::WorkerCount;

use super::overrides::OverrideArgs;
use crate::commands::style::StyleArgs;
use crate::connection::Venue;
use crate::input::model::{ModelArgs, ModelFile};
use bs_diagnostic::Result;
use bs_formats::output::check_targets;

/// Simulate a model; its rows go to standard output unless --out
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  bs-client example three-bodies > three.toml\n  bs-client run three.toml --out three.csv --plot three.png"
)]
pub(crate) struct Args {
    #[command(flatten)]
    pub(crate) model: ModelArgs,
    #[command(flatten)]
    pub(crate) overrides: OverrideArgs,
    /// per-body, auto, or a number [default: auto; with --server, per-body up to 64 bodies]
    #[arg(long, value_name = "HOW MANY")]
    pub(crate) workers: Option<WorkerCount>,
    /// Write the rows to this file (.csv or .npy)
    #[arg(long, value_name = "FILE")]
    pub(crate) out: Option<PathBuf>,
    /// Write every body's last state to this file (.csv, .npy or .vtu)
    #[arg(long = "final", value_name = "FILE")]
    pub(crate) last: Option<PathBuf>,
    /// Write each column's peak, rms and last value to this file, as JSON
    #[arg(long, value_name = "FILE")]
    pub(crate) summary: Option<PathBuf>,
    /// Draw the columns over time in this file (.png or .svg)
    #[arg(long, value_name = "FILE")]
    pub(crate) plot: Option<PathBuf>,
    /// Draw the motion in this file (.gif)
    #[arg(long, value_name = "FILE")]
    pub(crate) animate: Option<PathBuf>,
    /// Save the run in this file now and then, on Ctrl-C or SIGTERM, and at the end
    #[arg(long, value_name = "FILE")]
    pub(crate) checkpoint: Option<PathBuf>,
    /// The wall-clock time between checkpoints
    #[arg(long, value_name = "SECONDS", default_value = "60", requires = "checkpoint", value_parser = parse_seconds)]
    pub(crate) checkpoint_every: f64,
    /// Go on from this checkpoint; only --stop and the workers may differ
    #[arg(long, value_name = "FILE")]
    pub(crate) resume: Option<PathBuf>,
    /// Print each message, in words, on standard error
    #[arg(long)]
    pub(crate) trace: bool,
    #[command(flatten)]
    pub(crate) style: StyleArgs,
    #[command(flatten)]
    pub(crate) venue: Venue,
}

fn parse_seconds(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|seconds: &f64| *seconds > 0.0)
        .ok_or_else(|| "give a number of seconds above 0".into())
}

pub(crate) fn run(args: Args) -> Result<()> {
    let file = ModelFile::open(&args.model)?;
    let source = file.source()?;
    let targets: [(&str, &Option<PathBuf>, &[&str]); 6] = [
        ("--out", &args.out, &["csv", "npy"]),
        ("--final", &args.last, &["csv", "npy", "vtu"]),
        ("--summary", &args.summary, &[]),
        ("--plot", &args.plot, bs_plot::EXTENSIONS),
        ("--animate", &args.animate, &["gif"]),
        ("--checkpoint", &args.checkpoint, &[]),
    ];
    let targets: Vec<_> =
        targets.iter().filter_map(|&(option, path, kinds)| Some((option, path.as_deref()?, kinds))).collect();
    check_targets(&targets, &[file.input_paths(), Vec::from_iter(args.venue.key_file())].concat())?;
    // Only the next checkpoint may take the place of the one that is resumed.
    let others: Vec<_> = targets.into_iter().filter(|(option, ..)| *option != "--checkpoint").collect();
    args.resume.iter().try_for_each(|resumed| check_targets(&others, std::slice::from_ref(resumed)))?;
    crate::run::simulate(&args, &file, source)
}
