//! Masses and springs as a worker sees them: a block of a run, whole cases of a sweep, or one body of a text chain.
//!
//! Internal to bodyspring: these items may change in any release.

mod batch;
mod block;
mod case;
mod faults;
mod label;
mod outcome;
mod prepared;
mod preparer;
mod text_worker;
mod totals;

use std::process::ExitCode;

use bs_protocol::SPRINGS;
use clap::Parser;

pub use self::batch::CaseRunner;
pub use self::block::SpringBlock;
pub use self::faults::{check_statistics, explain, has_stopped};
pub use self::preparer::in_model;
pub use self::totals::total_columns;
use crate::cli::Cli;
use crate::os::report;
use crate::program::Program;

pub fn program() -> Program {
    Program::new(SPRINGS).part::<SpringBlock>().part::<CaseRunner>()
}

/// The `main` of `bs-worker`.
pub fn main() -> ExitCode {
    program().serve_if_asked();
    let cli = Cli::parse();
    ExitCode::from(report(cli.join(SPRINGS).unwrap_or_else(|| text_worker::run(&cli.body))))
}
