//! `bs-client sweep`

use bs_diagnostic::{Diagnostic, Result};
use bs_protocol::WorkerCount;

use super::console::{Console, Progress};
use super::interrupt::Interrupt;
use super::list;
use super::options::{ModelArgs, OverrideArgs, ServerArgs};
use super::targets::{TABLES, Targets, title};
use crate::sink::{Sink, Wish};
use crate::sweep::{Sweep, SweepOptions};

/// Run a model once for each combination of values, and list each column's peak, rms and last value
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  bs-client sweep building.toml --vary scale=0.5:2:0.5 --vary record=a.at2,b.at2 --plot sweep.png"
)]
pub(crate) struct Args {
    #[command(flatten)]
    model: ModelArgs,
    /// A parameter, or seed, with its values: a,b,c or FROM:TO:STEP. The last one given changes fastest
    #[arg(long, value_name = "NAME=LIST", required = true)]
    vary: Vec<String>,
    #[command(flatten)]
    overrides: OverrideArgs,
    /// How many cases run at once: a number, or auto for one on each core of the hosts
    #[arg(long, value_name = "HOW MANY", default_value = "auto")]
    workers: WorkerCount,
    #[command(flatten)]
    targets: Targets,
    #[command(flatten)]
    server: ServerArgs,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let interrupt = Interrupt::watch();
    let mut file = args.model.open()?;
    let vary: Vec<_> = args.vary.iter().map(|text| name_and_values(text)).collect::<Result<_>>()?;
    let names = Vec::from_iter(vary.iter().map(|(name, _)| name.clone()));
    args.targets.check(TABLES, None, &file.input_paths())?;
    let options = SweepOptions { vary, overrides: args.overrides.overrides(), workers: args.workers };
    let sweep = Sweep::start(&mut file, &args.server.server()?, options, &mut Console)?;
    interrupt.defer("the table is incomplete".into());
    let progress = Progress::new(0, sweep.cases() as u64, "cases");
    let swept = sweep.finish(&mut Monitor { interrupt, progress })?;
    // By now every record has been read, and none may be overwritten.
    args.targets.check(TABLES, None, &file.input_paths())?;
    let written = args.targets.write(&swept.table);
    if let Some(path) = args.targets.plot.as_ref().filter(|_| swept.has_results) {
        bs_plot::sweep(
            path,
            &swept.table,
            &names,
            None,
            &title(&file, "sweep"),
            &args.targets.style.style(),
        )?;
    }
    swept.cut_short.or(written.err()).or(swept.failures).map_or(Ok(()), Err)
}

fn name_and_values(text: &str) -> Result<(String, Vec<String>)> {
    let (name, values) = text.split_once('=').ok_or_else(|| {
        Diagnostic::new(format!("--vary {text:?} has no ="), "write NAME=LIST, as in k=1:2:0.5")
    })?;
    Ok((name.trim().to_owned(), list::values(values)?))
}

struct Monitor {
    interrupt: Interrupt,
    progress: Progress,
}

impl Sink for Monitor {
    fn note(&mut self, note: Diagnostic) {
        Console.note(note);
    }

    fn progress(&mut self, done: u64) {
        self.progress.show(done);
    }

    fn poll(&mut self) -> Result<Wish> {
        Ok(if self.interrupt.is_asked() { Wish::Halt } else { Wish::GoOn })
    }
}
