//! The command line: one module a command.

mod check;
mod completions;
mod example;
mod hosts;
mod modes;
mod overrides;
mod plot;
mod report;
mod response;
pub(crate) mod run;
mod schema;
mod settle;
mod spectrum;
mod style;
mod sweep;

use crate::Example;
use bs_diagnostic::Result;

/// Simulate masses and springs
#[derive(clap::Parser)]
#[command(name = "bs-client", version)]
#[command(
    after_help = "Example:\n  bs-client example three-bodies > three.toml\n  bs-client run three.toml --plot three.png"
)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Run(Box<run::Args>),
    Check(check::Args),
    Example(example::Args),
    Plot(plot::Args),
    Modes(modes::Args),
    Response(response::Args),
    Spectrum(spectrum::Args),
    Settle(settle::Args),
    Sweep(Box<sweep::Args>),
    Status(hosts::StatusArgs),
    Drain(hosts::DrainArgs),
    Move(hosts::MoveArgs),
    Schema(schema::Args),
    Completions(completions::Args),
}

impl Command {
    pub(crate) fn run(self, examples: &[Example]) -> Result<()> {
        match self {
            Command::Run(args) => run::run(*args),
            Command::Check(args) => check::run(args),
            Command::Example(args) => example::run(args, examples),
            Command::Plot(args) => plot::run(args),
            Command::Modes(args) => modes::run(args),
            Command::Response(args) => response::run(args),
            Command::Spectrum(args) => spectrum::run(args),
            Command::Settle(args) => settle::run(args),
            Command::Sweep(args) => sweep::run(*args),
            Command::Status(args) => hosts::status(args),
            Command::Drain(args) => hosts::drain(args),
            Command::Move(args) => hosts::move_worker(args),
            Command::Schema(args) => schema::run(args),
            Command::Completions(args) => completions::run(args),
        }
    }
}
