//! A run whose time Python drives.

use std::path::PathBuf;

use bs_diagnostic::{Diagnostic, Result, number_text};
use bs_formats::checkpoint::SavedRun;
use bs_model::Overrides;
use bs_protocol::{MOST_STEPS, WorkerCount};
use serde::Deserialize;
use serde_json::json;

use crate::cli::caller::{Caller, Progress, Receiver, TABLE};
use crate::cli::options::{ModelArgs, OverrideArgs, ServerArgs};
use crate::run::{Run, RunOptions};
use crate::sink::{Sink, Wish};

/// The options of `run` that have a meaning here.
#[derive(clap::Parser)]
pub(super) struct Args {
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    overrides: OverrideArgs,
    #[arg(long)]
    workers: Option<WorkerCount>,
    #[arg(long)]
    resume: Option<PathBuf>,
    #[arg(long)]
    trace: bool,
    #[command(flatten)]
    server: ServerArgs,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Action {
    /// Only sets the inputs.
    Nothing,
    /// By a step, if no time comes with it.
    AdvanceBy,
    AdvanceTo,
    Look,
    Checkpoint(PathBuf),
    TakeRows,
    /// Takes the rows too.
    Close,
}

pub(super) struct Simulation {
    run: Run,
    /// They wait here until Python asks, so that a step costs it one small frame.
    rows: Vec<f64>,
}

struct Watcher<'a> {
    caller: &'a dyn Caller,
    rows: &'a mut Vec<f64>,
    progress: Progress<'a>,
}

impl Sink for Watcher<'_> {
    fn note(&mut self, note: Diagnostic) {
        self.caller.note(note);
    }

    fn trace(&mut self, lines: &[String]) {
        self.caller.trace(lines);
    }

    fn rows(&mut self, rows: &[f64]) -> Result<()> {
        self.rows.extend_from_slice(rows);
        Ok(())
    }

    fn progress(&mut self, step: u64) {
        (self.progress)(step);
    }

    fn poll(&mut self) -> Result<Wish> {
        self.caller.poll()
    }
}

impl Simulation {
    pub(super) fn start(args: Args, mut caller: &dyn Caller, receiver: &dyn Receiver) -> Result<Simulation> {
        let (mut file, mut notes) = (args.model.open(caller)?, Vec::new());
        let resume = args.resume.as_deref().map(|path| SavedRun::read(path, &mut notes)).transpose()?;
        caller.notes(notes);
        let overrides = Overrides { is_open_ended: true, ..args.overrides.overrides() };
        // A checkpoint holds the statistics, so that any resumed run can be summarised.
        let options =
            RunOptions { overrides, workers: args.workers, statistics: true, trace: args.trace, resume };
        let run = Run::start(&mut file, &caller.server(args.server.server()?)?, options, &mut caller)?;
        receiver.value("columns", run.row_header().into());
        receiver.value("inputs", json!(Vec::from_iter(run.ready.inputs.iter().zip(run.inputs()))));
        receiver.value("step", run.ready.schedule.step.into());
        receiver.value("title", file.title().into());
        Ok(Simulation { run, rows: Vec::new() })
    }

    pub(super) fn set(&mut self, name: &str, value: f64) -> Result<()> {
        self.run.set(name, value)
    }

    /// Returns the row that an advance has reached.
    pub(super) fn act(
        &mut self,
        action: Action,
        time: Option<f64>,
        mut caller: &dyn Caller,
        receiver: &dyn Receiver,
    ) -> Result<Vec<f64>> {
        let (now, schedule) = (self.run.step(), self.run.ready.schedule);
        match action {
            Action::Nothing => {}
            Action::AdvanceBy => {
                let steps = time.map_or(Ok(1), |time| schedule.steps_in(time))?;
                return self.advance(now.saturating_add(steps), caller, receiver);
            }
            Action::AdvanceTo => {
                let time = time.unwrap_or(f64::NAN);
                if !(0.0..f64::INFINITY).contains(&time) || schedule.step_at(time) < now {
                    let cause =
                        format!("cannot advance to t = {time} from t = {}", number_text(self.run.time()));
                    return Err(Diagnostic::new(cause, "give a later time, or resume from a checkpoint"));
                }
                return self.advance(schedule.step_at(time), caller, receiver);
            }
            Action::Look => {
                let motion = self.run.look(None, &mut caller)?;
                receiver.state(TABLE, &self.run.ready.names, &motion);
            }
            Action::Checkpoint(path) => self.run.checkpoint(&mut caller)?.write(&path)?,
            Action::TakeRows | Action::Close => {
                receiver.header(&self.run.row_header());
                receiver.rows(&std::mem::take(&mut self.rows));
            }
        }
        Ok(Vec::new())
    }

    fn advance(&mut self, until: u64, caller: &dyn Caller, receiver: &dyn Receiver) -> Result<Vec<f64>> {
        let now = self.run.step();
        if let Some(time) = self.run.stopped_at().filter(|_| until > now) {
            let cause = format!("stop_when ended the run at t = {}", number_text(time));
            return Err(Diagnostic::failure(cause, "watch stopped_at, or take stop_when out of the model"));
        }
        if until > MOST_STEPS {
            return Err(Diagnostic::new("that would pass the limit of 2^53 steps", "advance by less"));
        }
        let progress = caller.progress(now, until, "steps");
        self.run.advance(until, &mut Watcher { caller, rows: &mut self.rows, progress })?;
        self.run.stopped_at().into_iter().for_each(|time| receiver.value("stopped_at", time.into()));
        Ok(self.run.row().to_vec())
    }
}
