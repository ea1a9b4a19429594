//! The list of commands.

use bs_diagnostic::Result;
use clap::{CommandFactory, Parser};

use super::caller::Caller;
use super::example::Example;
use super::{
    bands, check, completions, example, hosts, modes, plot, pushover, response, run, schema, settle,
    spectrum, sweep, view,
};

/// Simulate masses and springs
#[derive(Parser)]
#[command(name = "bs-client", version)]
#[command(
    after_help = "Example:\n  bs-client example three-bodies > three.toml\n  bs-client run three.toml --plot three.png"
)]
pub(super) struct Cli {
    #[command(subcommand)]
    pub(super) command: Command,
}

#[derive(clap::Subcommand)]
pub(super) enum Command {
    Run(Box<run::Args>),
    View(Box<view::Args>),
    Check(check::Args),
    Example(example::Args),
    Plot(plot::Args),
    Modes(modes::Args),
    Bands(bands::Args),
    Response(response::Args),
    Spectrum(spectrum::Args),
    Settle(settle::Args),
    Pushover(pushover::Args),
    Sweep(Box<sweep::Args>),
    Status(hosts::StatusArgs),
    Drain(hosts::DrainArgs),
    Move(hosts::MoveArgs),
    Cancel(hosts::CancelArgs),
    Schema(schema::Args),
    Completions(completions::Args),
}

impl Command {
    pub(super) fn run(self, examples: &[Example], caller: &dyn Caller) -> Result<()> {
        match self {
            Command::Run(args) => run::run(&args, caller),
            Command::View(args) => view::run(*args, examples, caller),
            Command::Check(args) => check::run(args, caller),
            Command::Example(args) => example::run(args, examples, caller),
            Command::Plot(args) => plot::run(args, caller),
            Command::Modes(args) => modes::run(args, caller),
            Command::Bands(args) => bands::run(args, caller),
            Command::Response(args) => response::run(args, caller),
            Command::Spectrum(args) => spectrum::run(args, caller),
            Command::Settle(args) => settle::run(args, caller),
            Command::Pushover(args) => pushover::run(args, caller),
            Command::Sweep(args) => sweep::run(*args, caller),
            Command::Status(args) => hosts::status(args, caller),
            Command::Drain(args) => hosts::drain(args),
            Command::Move(args) => hosts::move_worker(args),
            Command::Cancel(args) => hosts::cancel(args),
            Command::Schema(args) => schema::run(args, caller),
            Command::Completions(args) => completions::run(args, Cli::command()),
        }
    }
}
