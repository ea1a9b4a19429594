//! The command line: one module a command. All parsing of options, printing and handling of signals is here.

mod bands;
mod caller;
mod check;
mod commands;
mod completions;
mod console;
mod engine;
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
mod view;

use std::process::ExitCode;

use bs_diagnostic::{Diagnostic, Kind};
use clap::Parser;

use self::commands::Cli;
use self::console::{Console, Terminal};
pub use self::example::Example;
use crate::sink::Sink;

pub fn main(examples: &[Example]) -> ExitCode {
    bs_server::springs::serve_if_asked();
    if engine::is_asked() {
        return engine::serve(examples);
    }
    match Cli::parse().command.run(examples, &Terminal::default()) {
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
