//! The child process of the Python package. It reads calls on standard input, has the commands do the work, and
//! answers on standard output. It takes one call at a time, and ends when its input does.

mod arrays;
mod data;
mod keywords;
mod line;
mod python;
mod simulation;
mod wire;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Arc, mpsc};
use std::time::Duration;
use std::{io, thread};

use bs_diagnostic::{Diagnostic, Result};
use bs_server::springs::INTERRUPTED;
use bs_worker::os::{exit_at_once, relay_interrupts};
use clap::CommandFactory;
use serde::Deserialize;
use serde_json::{Map, Value};

use self::line::{Line, Work};
use self::python::Python;
use self::simulation::{Action, Simulation};
use self::wire::{Column, Frame};
use super::commands::Cli;
use super::example::Example;
use crate::model::Given;

const FLAG: &str = "--bodyspring-engine";
const SIMULATION: &str = "Simulation";
const LAST_SAVE_WAIT: Duration = Duration::from_secs(30);

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Request {
    Call(Call),
    /// Of the simulation. The frame's bytes are a value for each of `set`, and then any time for the action.
    Act {
        set: Vec<String>,
        action: Action,
    },
    Interrupt {
        marker: String,
    },
}

#[derive(Deserialize)]
struct Call {
    /// A command, or `SIMULATION`.
    function: String,
    /// By the names that they have in Python.
    arguments: Map<String, Value>,
    /// In place of the arguments, a result to draw.
    result: Option<Vec<Column>>,
    keywords: Map<String, Value>,
    folder: PathBuf,
}

pub(super) fn is_asked() -> bool {
    std::env::args_os().nth(1).is_some_and(|first| first == FLAG)
}

pub(super) fn serve(examples: &[Example]) -> ExitCode {
    let (line, (sender, requests)) = (Arc::new(Line::new()), mpsc::channel());
    let [for_requests, for_ctrl_c, for_termination] = [(); 3].map(|()| line.clone());
    let started =
        relay_interrupts(move || for_ctrl_c.report_ctrl_c(), move || for_termination.interrupt(false))
            .and_then(|()| thread::Builder::new().spawn(move || listen(&for_requests, sender)));
    if started.is_err() {
        return ExitCode::FAILURE;
    }
    let mut engine = Engine { python: Python::new(line.clone()), simulation: None, examples };
    for (request, bytes) in requests {
        let outcome = match request {
            Ok(Request::Call(call)) => engine.call(call, &bytes).map(|()| Vec::new()),
            Ok(Request::Act { set, action }) => engine.act(&set, action, &bytes),
            Ok(Request::Interrupt { marker }) => {
                line.acknowledge_interrupt(&marker);
                continue;
            }
            Err(error) => Err(error),
        };
        engine.python.conclude(outcome);
    }
    ExitCode::SUCCESS
}

/// On a thread of its own, so that no work outlives Python or keeps an interrupt waiting.
fn listen(line: &Line, requests: mpsc::Sender<(Result<Request>, Vec<u8>)>) {
    let mut input = io::stdin().lock();
    while let Ok(Frame { header, bytes }) = wire::read(&mut input) {
        let request = serde_json::from_slice(&header).map_err(|error| {
            let cure = "check that no list or dict is nested a hundred deep, and that all text is Unicode";
            Diagnostic::new(format!("the arguments cannot be read: {error}"), cure)
        });
        match request {
            Ok(Request::Interrupt { .. }) => line.interrupt(true),
            Ok(Request::Act { .. }) => line.begin(Work::Valuable),
            _ => line.begin(Work::Disposable),
        }
        requests.send((request, bytes)).ok();
    }
    // Python has gone. A run may still write its checkpoint, and then finds no more requests.
    line.interrupt(false);
    drop(requests);
    thread::sleep(LAST_SAVE_WAIT);
    exit_at_once(INTERRUPTED.into());
}

struct Engine<'a> {
    python: Python,
    simulation: Option<Simulation>,
    examples: &'a [Example],
}

impl Engine<'_> {
    fn call(&mut self, mut call: Call, bytes: &[u8]) -> Result<()> {
        std::env::set_current_dir(&call.folder).map_err(|error| {
            Diagnostic::new(
                format!("cannot work in {}: {error}", call.folder.display()),
                "change to another folder",
            )
        })?;
        let mut given = self.python.given.next();
        let arguments = call.take_data(&mut given, bytes)?;
        self.python.given = Arc::new(given);
        let Call { function, keywords, .. } = call;
        if function == SIMULATION {
            let options = keywords::options(&function, &simulation::Args::command(), &keywords)?;
            let args = keywords::parse([function], options, arguments)?;
            self.simulation = Some(Simulation::start(args, &self.python, &self.python)?);
            return Ok(());
        }
        let commands = Cli::command();
        let command = commands.find_subcommand(&function).ok_or_else(|| {
            Diagnostic::failure(format!("bs-client has no command {function:?}"), "install bodyspring again")
        })?;
        let options = keywords::options(&function, command, &keywords)?;
        let cli: Cli = keywords::parse([commands.get_name().into(), function], options, arguments)?;
        cli.command.run(self.examples, &self.python)
    }

    fn act(&mut self, set: &[String], action: Action, bytes: &[u8]) -> Result<Vec<f64>> {
        let closed = || Diagnostic::failure("the simulation is closed", "start another");
        let simulation = self.simulation.as_mut().ok_or_else(closed)?;
        let mut numbers = bytes.as_chunks().0.iter().map(|&number| f64::from_le_bytes(number));
        set.iter().zip(&mut numbers).try_for_each(|(name, value)| simulation.set(name, value))?;
        let closes = matches!(action, Action::Close);
        let row = simulation.act(action, numbers.next(), &self.python, &self.python);
        self.simulation.take_if(|_| closes);
        row
    }
}

impl Call {
    /// Moves all that takes the place of a file into `given`, and returns the words of the arguments.
    fn take_data(&mut self, given: &mut Given, bytes: &[u8]) -> Result<Vec<String>> {
        for (name, value) in self.arguments.iter_mut().chain(&mut self.keywords) {
            arrays::fill_in(name, value, bytes)?;
        }
        if let Some(cases) = self.keywords.get_mut("cases").filter(|cases| data::is_table(cases)) {
            *cases = given.add_table("cases".into(), cases)?.into();
        }
        let mut words = Vec::from_iter(self.result.take().map(|it| given.add_result(it, bytes)).transpose()?);
        for (name, value) in std::mem::take(&mut self.arguments) {
            match (name.as_str(), value) {
                (Given::MODEL, model @ Value::Object(_)) => words.push(given.add_model(model)?),
                (Given::MODEL, Value::String(path)) => words.push(path),
                (Given::MODEL, _) => {
                    return Err(Diagnostic::new(
                        "the model is neither a path nor a dict",
                        "give one of the two",
                    ));
                }
                ("records", records) => words.extend(given.add_records(&name, records)?),
                (_, value) => words.push(
                    keywords::spelt(&value, &[])
                        .map_err(|(cause, cure)| arrays::refusal(&name, &[], cause, cure))?,
                ),
            }
        }
        Ok(words)
    }
}
