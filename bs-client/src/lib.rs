//! The commands, files, tables and pictures of bodyspring.
//!
//! Internal to bodyspring: these items may change in any release.
#![doc(hidden)]

mod commands;
mod connection;
mod input;
mod interrupt;
mod progress;
mod run;

use std::process::ExitCode;

use clap::Parser;

use bs_diagnostic::{Diagnostic, Kind};

/// A built-in model: its name and its text.
pub type Example = (&'static str, &'static str);

/// Prints a line on standard error.
fn tell(line: impl std::fmt::Display) {
    bs_formats::output::awaiting_reader(|| bs_protocol::tell(line));
}

fn with_notes<T>(work: impl FnOnce(&mut Vec<Diagnostic>) -> T) -> T {
    let mut notes = Vec::new();
    let result = work(&mut notes);
    notes.iter().for_each(|note| progress::above(|| tell(note.labelled())));
    result
}

fn bad_input(message: String) -> Diagnostic {
    Diagnostic::new(message, "")
}

fn failed(message: String) -> Diagnostic {
    Diagnostic::failure(message, "")
}

pub fn main(examples: &[Example]) -> ExitCode {
    bs_server::springs::serve_if_asked();
    match commands::Cli::parse().command.run(examples) {
        Ok(()) | Err(Diagnostic { kind: Kind::ClosedPipe, .. }) => ExitCode::SUCCESS,
        Err(error) => {
            tell(error.labelled());
            ExitCode::from(match error.kind {
                Kind::BadInput => 2,
                Kind::Interrupted => bs_server::springs::INTERRUPTED,
                _ => 1,
            })
        }
    }
}
