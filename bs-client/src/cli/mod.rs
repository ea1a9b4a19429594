//! The command line: one module a command. All parsing of options, printing and handling of signals is here.

mod bands;
mod check;
mod completions;
mod console;
mod example;
mod hosts;
mod interrupt;
mod list;
mod modes;
mod options;
mod plot;
mod pushover;
mod response;
mod run;
mod schema;
mod settle;
mod spectrum;
mod style;
mod sweep;
mod targets;

use std::process::ExitCode;

use bs_diagnostic::{Diagnostic, Kind, Result};
use clap::{CommandFactory, Parser};

use self::console::Console;
pub use self::example::Example;
use crate::sink::Sink;

/// Simulate masses and springs
#[derive(Parser)]
#[command(name = "bs-client", version)]
#[command(
    after_help = "Example:\n  bs-client example three-bodies > three.toml\n  bs-client run three.toml --plot three.png"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Run(Box<run::Args>),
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
    fn run(self, examples: &[Example]) -> Result<()> {
        match self {
            Command::Run(args) => run::run(&args),
            Command::Check(args) => check::run(args),
            Command::Example(args) => example::run(args, examples),
            Command::Plot(args) => plot::run(args),
            Command::Modes(args) => modes::run(args),
            Command::Bands(args) => bands::run(args),
            Command::Response(args) => response::run(args),
            Command::Spectrum(args) => spectrum::run(args),
            Command::Settle(args) => settle::run(args),
            Command::Pushover(args) => pushover::run(args),
            Command::Sweep(args) => sweep::run(*args),
            Command::Status(args) => hosts::status(args),
            Command::Drain(args) => hosts::drain(args),
            Command::Move(args) => hosts::move_worker(args),
            Command::Cancel(args) => hosts::cancel(args),
            Command::Schema(args) => schema::run(args),
            Command::Completions(args) => completions::run(args, Cli::command()),
        }
    }
}

pub fn main(examples: &[Example]) -> ExitCode {
    bs_server::springs::serve_if_asked();
    match Cli::parse().command.run(examples) {
        Ok(()) | Err(Diagnostic { kind: Kind::ClosedPipe, .. }) => ExitCode::SUCCESS,
        Err(error) => {
            let status = match error.kind {
                Kind::BadInput => 2,
                Kind::Interrupted => bs_server::springs::INTERRUPTED,
                _ => 1,
            };
            Console.note(error);
            ExitCode::from(status)
        }
    }
}
