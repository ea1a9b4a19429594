//! The options of `bs-client run`.

use std::path::PathBuf;

use bs_diagnostic::{Diagnostic, Result};
use bs_formats::output::{FrameWriter, check_targets, is_stream};
use bs_plot::{ChartKind, Quantity};
use bs_protocol::WorkerCount;

use crate::cli::options::{ModelArgs, OverrideArgs, ServerArgs};
use crate::cli::style::{StyleArgs, chart_among, quantity};
use crate::cli::view::PageArgs;

/// Simulate a model; its rows go to standard output unless --out
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  bs-client example three-bodies > three.toml\n  bs-client run three.toml --out three.csv --plot three.png"
)]
pub(crate) struct Args {
    #[command(flatten)]
    pub(super) model: ModelArgs,
    #[command(flatten)]
    pub(super) overrides: OverrideArgs,
    /// per-body, auto, elastic (follows the hosts as they come and go), or a number [default: auto; with --server, per-body up to 64 bodies]
    #[arg(long, value_name = "HOW MANY")]
    pub(super) workers: Option<WorkerCount>,
    /// Write the rows to this file (.csv or .npy)
    #[arg(long, value_name = "FILE")]
    pub(super) out: Option<PathBuf>,
    /// Write every body's last state to this file (.csv, .npy or .vtu)
    #[arg(long = "final", value_name = "FILE")]
    pub(super) last: Option<PathBuf>,
    /// Write every body's motion over time to this file (.npy, .pvd for ParaView, or .xyz for OVITO)
    #[arg(long, value_name = "FILE")]
    pub(super) frames: Option<PathBuf>,
    /// The time between frames: a number or an expression, that makes a whole number of steps [default: as the rows]
    #[arg(long, value_name = "TIME", requires = "frames", allow_negative_numbers = true)]
    pub(super) frames_every: Option<String>,
    /// Write each column's peak, rms and last value to this file, as JSON
    #[arg(long, value_name = "FILE")]
    pub(super) summary: Option<PathBuf>,
    /// Draw the columns over time in this file (.png or .svg)
    #[arg(long, value_name = "FILE")]
    pub(super) plot: Option<PathBuf>,
    /// What --plot draws, in place of the columns over time
    #[arg(long, value_name = "KIND", requires = "plot", value_parser = chart_among(&[ChartKind::Hysteresis, ChartKind::Profile, ChartKind::State, ChartKind::SpaceTime]))]
    pub(super) chart: Option<ChartKind>,
    /// Draw the motion in this file (.gif)
    #[arg(long, value_name = "FILE")]
    pub(super) animate: Option<PathBuf>,
    /// What the colours show in --animate, and in --chart state and space-time
    #[arg(long, alias = "color", value_name = "QUANTITY", value_parser = quantity())]
    pub(super) colour: Option<Quantity>,
    /// Save the run in this file now and then, on Ctrl-C or SIGTERM, and at the end
    #[arg(long, value_name = "FILE")]
    pub(super) checkpoint: Option<PathBuf>,
    /// The wall-clock time between checkpoints
    #[arg(long, value_name = "SECONDS", default_value = "60", requires = "checkpoint", value_parser = parse_seconds)]
    pub(super) checkpoint_every: f64,
    /// Go on from this checkpoint; only --stop and the workers may differ
    #[arg(long, value_name = "FILE")]
    pub(super) resume: Option<PathBuf>,
    /// Print each message, in words, on standard error
    #[arg(long)]
    pub(super) trace: bool,
    /// Show the run and its hosts in a browser, which cannot steer it
    #[arg(long)]
    pub(super) view: bool,
    #[command(flatten)]
    pub(super) page: PageArgs,
    #[command(flatten)]
    pub(super) style: StyleArgs,
    #[command(flatten)]
    pub(super) server: ServerArgs,
}

fn parse_seconds(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|seconds: &f64| *seconds > 0.0)
        .ok_or_else(|| "give a number of seconds above 0".into())
}

impl Args {
    /// The file of `--plot`, if it shows the columns.
    pub(super) fn plot_of_columns(&self) -> Option<&PathBuf> {
        self.plot.as_ref().filter(|_| !self.chart.is_some_and(ChartKind::draws_bodies))
    }

    /// Whether the rows, or any other output, may go to standard output.
    pub(super) fn prints(&self) -> bool {
        let mut targets = [&self.out, &self.last, &self.summary, &self.frames].into_iter().flatten();
        self.out.is_none() || targets.any(|path| is_stream(path))
    }

    /// Whether any picture shows the bodies.
    pub(super) fn draws_bodies(&self) -> bool {
        self.animate.is_some() || self.chart.is_some_and(ChartKind::draws_bodies)
    }

    pub(super) fn check_targets(&self, mut inputs: Vec<PathBuf>) -> Result<()> {
        if self.colour.is_some() && !self.draws_bodies() {
            let cure = "add --animate FILE.gif, or --plot FILE with --chart state or --chart space-time";
            return Err(Diagnostic::new("--colour has no picture of the bodies to colour", cure));
        }
        if self.page.are_given() && !self.view {
            return Err(Diagnostic::new("--port and --no-open are options of the page", "add --view"));
        }
        inputs.extend(self.server.key_file());
        let targets: [(&str, &Option<PathBuf>, &[&str]); 7] = [
            ("--out", &self.out, &["csv", "npy"]),
            ("--final", &self.last, &["csv", "npy", "vtu"]),
            ("--frames", &self.frames, FrameWriter::EXTENSIONS),
            ("--summary", &self.summary, &[]),
            ("--plot", &self.plot, bs_plot::EXTENSIONS),
            ("--animate", &self.animate, &["gif"]),
            ("--checkpoint", &self.checkpoint, &[]),
        ];
        let targets: Vec<_> = targets
            .iter()
            .filter_map(|&(option, path, kinds)| Some((option, path.as_deref()?, kinds)))
            .collect();
        check_targets(&targets, &inputs)?;
        inputs.extend(targets.iter().map(|(_, path, _)| path.to_path_buf()).chain(self.resume.clone()));
        self.frames.iter().try_for_each(|path| FrameWriter::check(path, &inputs))?;
        // Only the next checkpoint may take the place of the one that is resumed.
        let others: Vec<_> = targets.into_iter().filter(|(option, ..)| *option != "--checkpoint").collect();
        self.resume.iter().try_for_each(|resumed| check_targets(&others, std::slice::from_ref(resumed)))
    }

    /// In words, what a run that ends early has not written, if anything.
    pub(super) fn unwritten(&self, is_saved: bool) -> Option<String> {
        let files = [
            ("--summary", self.summary.is_some()),
            ("--final", self.last.is_some()),
            ("--plot", self.chart == Some(ChartKind::State)),
            ("a last checkpoint", self.checkpoint.is_some() && !is_saved),
        ];
        match &Vec::from_iter(files.into_iter().filter_map(|(name, is_lost)| is_lost.then_some(name)))[..] {
            [] => None,
            [only] => Some(format!("{only} was not written")),
            [others @ .., last] => Some(format!("{} and {last} were not written", others.join(", "))),
        }
    }
}
