//! `bs-client sweep`

use std::collections::HashMap;

use bs_physics::Statistics;
use bs_protocol::{FromServer, SweepRequest, ToServer, WorkerCount};

use super::overrides::OverrideArgs;
use super::report::{TABLES, Targets, title};
use crate::connection::{Connection, Venue, explain, out_of_turn};
use crate::input::list;
use crate::input::model::{ModelArgs, ModelFile};
use crate::interrupt::Interrupt;
use crate::progress::Progress;
use bs_diagnostic::{Diagnostic, Result};
use bs_formats::output::{Cell, Report};

const MOST_CASES: usize = 1_000_000;
type Measure = fn(&Statistics) -> f64;
const MEASURES: [(&str, Measure); 3] =
    [("peak", |column| column.peak), ("rms", Statistics::rms), ("last", |column| column.last)];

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
    venue: Venue,
}

/// Every combination of the varied values.
struct Grid {
    names: Vec<String>,
    values: Vec<Vec<String>>,
    cases: usize,
}

impl Grid {
    fn new(Args { vary, overrides, .. }: &Args, file: &ModelFile) -> Result<Grid> {
        let mut grid = Grid { names: Vec::new(), values: Vec::new(), cases: 1 };
        for text in vary {
            let (name, values) = text.split_once('=').ok_or_else(|| {
                Diagnostic::new(format!("--vary {text:?} has no ="), "write NAME=LIST, as in k=1:2:0.5")
            })?;
            let name = name.trim().to_owned();
            file.has_parameter(&name)?;
            if grid.names.contains(&name) {
                return Err(Diagnostic::new(
                    format!("--vary names {name:?} twice"),
                    "give all its values in one list",
                ));
            }
            let values = list::values(values)?;
            overrides.allow_varying(file, &name)?;
            grid.cases = grid.cases.saturating_mul(values.len());
            grid.names.push(name);
            grid.values.push(values);
        }
        if grid.cases > MOST_CASES {
            return Err(Diagnostic::new(
                format!("the sweep has {} cases, past the limit of {MOST_CASES}", grid.cases),
                "use fewer values, or several sweeps",
            ));
        }
        Ok(grid)
    }

    fn settings(&self, mut case: usize) -> Vec<(String, String)> {
        let mut settings = Vec::new();
        for (name, values) in self.names.iter().zip(&self.values).rev() {
            settings.insert(0, (name.clone(), values[case % values.len()].clone()));
            case /= values.len();
        }
        settings
    }
}

/// None for a case that was never finished.
type Outcome = Option<Result<Vec<(String, Statistics)>>>;

pub(crate) fn run(args: Args) -> Result<()> {
    let interrupt = Interrupt::watch();
    let file = ModelFile::open(&args.model)?;
    let grid = Grid::new(&args, &file)?;
    if args.workers == WorkerCount::PerBody {
        return Err(Diagnostic::new(
            "a sweep runs each case whole on one worker",
            "give --workers a number, or auto",
        ));
    }
    args.targets.check(TABLES, None, &file.input_paths())?;
    let mut outcomes: Vec<Outcome> = (0..grid.cases).map(|_| None).collect();
    let ran = run_cases(&args, &file, &grid, &interrupt, &mut outcomes);
    if outcomes.iter().all(Option::is_none) {
        return ran;
    }
    if let Some(error) = fault_of_the_model(&args, &file, &outcomes) {
        return Err(error);
    }
    // By now every record has been read, and none may be overwritten.
    args.targets.check(TABLES, None, &file.input_paths())?;
    let report = report(&grid, &outcomes);
    let written = crate::with_notes(|notes| report.write(args.targets.out.as_deref(), notes));
    let failed = outcomes.iter().flatten().filter(|outcome| outcome.is_err()).count();
    if let Some(path) = args.targets.plot.as_ref().filter(|_| failed < report.rows.len()) {
        bs_plot::sweep(
            path,
            &report,
            &grid.names,
            None,
            &title(&file, "sweep"),
            &args.targets.style.style(),
        )?;
    }
    ran.and(written)?;
    match outcomes.iter().flatten().find_map(|outcome| outcome.as_ref().err()) {
        Some(first) => Err(crate::failed(format!(
            "{failed} of {} cases failed; the column `error` says why. The first: {first}",
            grid.cases
        ))),
        None => Ok(()),
    }
}

fn run_cases(
    args: &Args,
    file: &ModelFile,
    grid: &Grid,
    interrupt: &Interrupt,
    outcomes: &mut [Outcome],
) -> Result<()> {
    let mut connection = Connection::open(&args.venue, file)?;
    connection.send(&ToServer::Sweep(SweepRequest {
        overrides: args.overrides.to_overrides(file)?,
        workers: args.workers,
        cases: grid.cases,
    }))?;
    interrupt.defer("the table is incomplete".into());
    let mut progress = Progress::new(0, grid.cases as u64, "cases");
    let (mut window, mut sent, mut done) = (0, 0, 0);
    while done < grid.cases {
        if interrupt.is_asked() {
            return Err(Diagnostic::interrupted());
        }
        if sent < grid.cases && sent - done < window {
            match file.source_with(&grid.settings(sent)) {
                Ok(source) => connection.send(&ToServer::Case { number: sent, source })?,
                Err(error) => (outcomes[sent], done) = (Some(Err(error)), done + 1),
            }
            sent += 1;
            continue;
        }
        match connection.poll(file)? {
            // Enough ahead that no worker waits for the client.
            Some(FromServer::SweepReady { workers }) => window = 2 * workers + 4,
            Some(FromServer::CaseDone { number, outcome }) if number < sent && outcomes[number].is_none() => {
                (outcomes[number], done) =
                    (Some(outcome.map_err(|failure| explain(failure, file))), done + 1);
            }
            Some(_) => return Err(out_of_turn()),
            None => {}
        }
        progress.show(done as u64);
    }
    Ok(())
}

/// A mistake that every case shares with the model as it stands is bad input, and not a failed case.
fn fault_of_the_model(args: &Args, file: &ModelFile, outcomes: &[Outcome]) -> Option<Diagnostic> {
    let messages: Vec<String> = outcomes
        .iter()
        .flatten()
        .map(|outcome| Some(outcome.as_ref().err()?.to_string()))
        .collect::<Option<_>>()?;
    let overrides = args.overrides.to_overrides(file).ok()?;
    let checked = file.build(&overrides).and_then(|mut model| {
        model
            .columns(&overrides)
            .and_then(|_| model.schedule(&overrides))
            .map_err(|error| file.explain(error))
    });
    checked.err().filter(|error| messages.iter().all(|message| *message == error.to_string()))
}

fn report(grid: &Grid, outcomes: &[Outcome]) -> Report {
    // A parameter may change which columns there are.
    let (mut header, mut places) = (grid.names.clone(), HashMap::new());
    for (name, _) in outcomes.iter().flatten().flatten().flatten() {
        places.entry(name).or_insert_with(|| {
            header.extend(MEASURES.map(|(measure, _)| format!("{name}.{measure}")));
            header.len() - MEASURES.len()
        });
    }
    header.push("error".into());
    let row = |(case, outcome): (usize, &Outcome)| {
        let number_or_text = |(_, value): (String, String)| {
            value
                .parse()
                .ok()
                .filter(|number: &f64| number.is_finite())
                .map_or(Cell::Text(value), Cell::Number)
        };
        let mut cells: Vec<Cell> = grid.settings(case).into_iter().map(number_or_text).collect();
        cells.resize(header.len(), Cell::Empty);
        match outcome.as_ref()? {
            Ok(columns) => {
                for (name, statistics) in columns {
                    cells[places[name]..]
                        .iter_mut()
                        .zip(MEASURES)
                        .for_each(|(cell, (_, measure))| *cell = Cell::Number(measure(statistics)));
                }
            }
            Err(error) => {
                cells[header.len() - 1] = Cell::Text(bs_protocol::text::one_line(&error.to_string()))
            }
        }
        Some(cells)
    };
    Report { rows: outcomes.iter().enumerate().filter_map(row).collect(), header }
}
