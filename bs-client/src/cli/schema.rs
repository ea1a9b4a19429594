//! `bs-client schema`

use std::path::PathBuf;

use bs_diagnostic::Result;
use bs_formats::output::{check_targets, write_to};

use super::caller::Caller;

/// Print a JSON Schema of the model file, for an editor's completion and checks
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bs-client schema --out bodyspring.schema.json")]
pub(crate) struct Args {
    /// Write it to this file (.json) instead of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub(crate) fn run(args: Args, caller: &dyn Caller) -> Result<()> {
    if let Some(path) = &args.out {
        check_targets(&[("--out", path, &["json"])], &[])?;
    }
    if let Some(receiver) = caller.receiver() {
        receiver.value("schema", bs_model::json_schema());
        if args.out.is_none() {
            return Ok(());
        }
    }
    write_to(args.out.as_deref(), |out| writeln!(out, "{:#}", bs_model::json_schema()))
}
