//! A run that the caller drives.

use std::fmt::{self, Display};
use std::mem::take;
use std::path::Path;

use bs_client::reports::state_table;
use bs_client::{Sink, method_named};
use bs_formats::checkpoint::SavedRun;
use bs_formats::output::{Cell, Report};
use bs_model::Overrides;
use bs_protocol::WorkerCount;

use crate::diagnostic::{Diagnostic, Result};
use crate::model::Model;
use crate::server::Server;
use crate::table::Table;

/// What takes the place of a model's own settings. They are checked when a run or a sweep starts.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct RunOptions {
    overrides: Overrides,
    method: Option<String>,
    workers: Option<String>,
}

impl RunOptions {
    /// Leaves everything to the model.
    pub fn new() -> Self {
        Self::default()
    }

    /// The time step: a number, an expression, or `"auto"`.
    pub fn step(mut self, step: impl Display) -> Self {
        self.overrides.step = Some(step.to_string());
        self
    }

    /// The time to stop at: a number or an expression.
    pub fn stop(mut self, time: impl Display) -> Self {
        self.overrides.stop = Some(time.to_string());
        self
    }

    /// The time between rows: a number or an expression, that makes a whole number of steps.
    pub fn every(mut self, time: impl Display) -> Self {
        self.overrides.every = Some(time.to_string());
        self
    }

    /// The integration method, such as `"verlet"`.
    pub fn method(mut self, name: &str) -> Self {
        self.method = Some(name.into());
        self
    }

    /// The columns, such as `["b1.u", "*.v", "energy.total"]`.
    pub fn columns(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.overrides.columns = Some(names.into_iter().map(Into::into).collect());
        self
    }

    /// The seed of `rand()`, `randn()` and the baths.
    pub fn seed(mut self, seed: u64) -> Self {
        self.overrides.seed = Some(seed);
        self
    }

    /// A number, `"auto"`, `"per-body"`, or `"elastic"`, which follows the hosts as they come and go. For a sweep,
    /// how many workers run the cases. It never changes a result.
    pub fn workers(mut self, count: impl Display) -> Self {
        self.workers = Some(count.to_string());
        self
    }

    pub(crate) fn checked(&self) -> Result<(Overrides, Option<WorkerCount>)> {
        let method = self.method.as_deref().map(method_named).transpose().map_err(Diagnostic)?;
        let parse = |count: &String| {
            count
                .parse()
                .map_err(|cure: String| Diagnostic::bad_input(format!("--workers is {count:?}"), cure))
        };
        Ok((Overrides { method, ..self.overrides.clone() }, self.workers.as_ref().map(parse).transpose()?))
    }
}

/// A simulation, which stands still between calls. Dropping it ends it, and a private server with it.
///
/// Rows and notes gather in memory until [`Run::take_rows`], so a long run advances in stages. After an error of
/// kind [`Failure`](crate::Kind::Failure) from the simulation it cannot go on, but the rows before that can be taken.
pub struct Run {
    run: bs_client::Run,
    gathered: Gathered,
}

#[derive(Default)]
struct Gathered {
    rows: Vec<f64>,
    notes: Vec<bs_diagnostic::Diagnostic>,
}

impl Sink for Gathered {
    fn note(&mut self, note: bs_diagnostic::Diagnostic) {
        self.notes.push(note);
    }

    fn rows(&mut self, rows: &[f64]) -> bs_diagnostic::Result<()> {
        self.rows.extend_from_slice(rows);
        Ok(())
    }
}

impl Run {
    /// Checks the model and the options, and sets the run up at t = 0.
    pub fn start(model: &Model, server: &Server, options: &RunOptions) -> Result<Run> {
        Run::open(model, server, options, None)
    }

    /// Goes on from a checkpoint of this library or of `bs-client`, with the rows that follow it. The model must be
    /// the same. Options that are left out are the checkpoint's, and only `stop` and `workers` may differ.
    pub fn resume(
        model: &Model,
        server: &Server,
        options: &RunOptions,
        checkpoint: impl AsRef<Path>,
    ) -> Result<Run> {
        Run::open(model, server, options, Some(checkpoint.as_ref()))
    }

    fn open(model: &Model, server: &Server, options: &RunOptions, checkpoint: Option<&Path>) -> Result<Run> {
        let (overrides, workers) = options.checked()?;
        let mut gathered = Gathered::default();
        let resume = checkpoint
            .map(|path| SavedRun::read(path, &mut gathered.notes))
            .transpose()
            .map_err(Diagnostic)?;
        let options = bs_client::RunOptions { overrides, workers, statistics: true, trace: false, resume };
        let run = bs_client::Run::start(&mut model.0.clone(), &server.0, options, &mut gathered);
        Ok(Run { run: run.map_err(Diagnostic)?, gathered })
    }

    /// The time that the run has reached.
    pub fn time(&self) -> f64 {
        self.run.time()
    }

    /// The time of the row at which the model's `stop_when` held, once the run has got there. It goes no further.
    pub fn stopped_at(&self) -> Option<f64> {
        self.run.stopped_at()
    }

    /// Gives an input of the model, `{ input = "name" }`, the value that it has from now on.
    pub fn set(&mut self, name: &str, value: f64) -> Result<()> {
        self.run.set(name, value).map_err(Diagnostic)
    }

    /// Each input's name and its value.
    pub fn inputs(&self) -> impl Iterator<Item = (&str, f64)> {
        self.run.ready.inputs.iter().map(String::as_str).zip(self.run.inputs().iter().copied())
    }

    /// Goes on to the first step at or after `time`, but not past the stop. A time that has passed changes nothing.
    pub fn advance_to(&mut self, time: f64) -> Result<()> {
        if time.is_nan() {
            return Err(Diagnostic::bad_input("the time to advance to is NaN", "give a number"));
        }
        self.run.advance(self.run.ready.schedule.step_at(time), &mut self.gathered).map_err(Diagnostic)
    }

    /// Goes on to the stop, and adds its row if it falls between two of the interval. Returns a row for each
    /// `column`, with its `peak`, `peak_t`, `rms`, `last`, `min`, `max` and `mean`, as in `--summary`.
    pub fn finish(&mut self) -> Result<Table> {
        Table::of(|_| self.run.finish(&mut self.gathered).and_then(|()| self.run.summary()))
    }

    /// The rows and the notes since this was last called. The first column is `t`.
    pub fn take_rows(&mut self) -> Table {
        let Gathered { rows, notes } = take(&mut self.gathered);
        let header = self.run.row_header();
        let rows = rows.chunks_exact(header.len()).map(|row| row.iter().copied().map(Cell::Number).collect());
        Table::new(Report { rows: rows.collect(), header }, notes)
    }

    /// A row for each `body`, with its displacement and velocity now, as in `--final`.
    pub fn look(&mut self) -> Result<Table> {
        Table::of(|_| {
            let motion = self.run.look(None, &mut self.gathered)?;
            Ok(state_table(&self.run.ready.names, &motion))
        })
    }

    /// Saves the run as it is now, without its rows. If that fails, an older file stays whole.
    pub fn checkpoint(&mut self, path: impl AsRef<Path>) -> Result<()> {
        self.run
            .checkpoint(&mut self.gathered)
            .and_then(|saved| saved.write(path.as_ref()))
            .map_err(Diagnostic)
    }
}

impl fmt::Debug for Run {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Run").field("time", &self.time()).finish_non_exhaustive()
    }
}
