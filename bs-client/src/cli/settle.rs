//! `bs-client settle`

use std::path::PathBuf;

use bs_diagnostic::Result;
use bs_formats::output::write_state;
use bs_physics::Spans;

use super::caller::{Caller, TABLE};
use super::options::ModelArgs;
use super::targets::{Targets, title, write_named_rows};
use crate::reports::Analysis;

/// Find where a model comes to rest under its loads at t = 0
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  bs-client settle rope.toml --springs forces.csv --plot rope.png",
    mut_arg("out", |out| out.help("Write the state to this file (.csv, .npy or .vtu) instead of standard output"))
)]
pub(crate) struct Args {
    #[command(flatten)]
    model: ModelArgs,
    /// Write each spring's stretch and force, with tension positive, to this file (.csv or .npy)
    #[arg(long, value_name = "FILE")]
    springs: Option<PathBuf>,
    #[command(flatten)]
    targets: Targets,
}

pub(crate) fn run(args: Args, mut caller: &dyn Caller) -> Result<()> {
    let mut analysis = Analysis::new(args.model.open(caller)?, &mut caller)?;
    let springs = args.springs.as_deref().map(|path| ("--springs", path));
    args.targets.check(&["csv", "npy", "vtu"], springs, &analysis.file.input_paths())?;
    let rest = analysis.settle(&mut caller)?;
    let Analysis { file, model } = &analysis;
    if let Some(path) = &args.targets.plot {
        bs_plot::shape(path, model, &rest.u, &title(file, "equilibrium"), &args.targets.style.style())?;
    }
    if let Some(path) = &args.springs {
        write_named_rows(path, analysis.spring_table(&rest))?;
    }
    if let Some(receiver) = caller.receiver() {
        receiver.state(TABLE, &model.names, &rest);
        receiver.table("springs", &analysis.spring_table(&rest));
    }
    if !args.targets.is_written(caller) {
        return Ok(());
    }
    write_state(args.targets.out.as_deref(), &model.names, &rest, Some(model), &Spans::default())
}
