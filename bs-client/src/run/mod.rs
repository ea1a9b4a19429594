//! One run of a model: start it, advance it, look at it, save it.

mod glance;
mod resume;

use std::collections::BTreeMap;
use std::sync::Arc;

use bs_diagnostic::{Diagnostic, Result};
use bs_formats::checkpoint::{Header, SavedFrames, SavedRun, Settings};
use bs_formats::output::{Cell, Report, SummaryFigure};
use bs_model::{Overrides, Setup, find_input};
use bs_physics::{Clock, Motion, Spans, Statistics};
use bs_protocol::{FromServer, Reached, Ready, RunRequest, Snapshot, ToServer, WorkerCount};
use bs_worker::springs::check_statistics;

use crate::connection::{Connection, Server, out_of_turn};
use crate::model::ModelFile;
use crate::sink::{Sink, Wish};

#[derive(Default)]
pub struct RunOptions {
    pub overrides: Overrides,
    /// None leaves it to the size of the model and the kind of server.
    pub workers: Option<WorkerCount>,
    /// Whether to keep the columns' statistics, which `summary` returns and a checkpoint holds.
    pub statistics: bool,
    pub trace: bool,
    pub resume: Option<SavedRun>,
}

/// Between calls it stands still. Dropping it ends the run, and a private server with it.
pub struct Run {
    /// What the server made of the model. Once `stop_when` has held, its schedule ends there.
    pub ready: Ready,
    connection: Connection,
    header: Header,
    step: u64,
    /// The value of each input, and by index those that the server has yet to hear.
    inputs: Vec<f64>,
    unsent_inputs: BTreeMap<usize, f64>,
    /// The answer to the last `advance`; None until it has come.
    reached: Option<Reached>,
    is_halting: bool,
    awaits_snapshot: bool,
    awaits_glance: bool,
    is_finished: bool,
}

impl Run {
    pub fn start(
        file: &mut ModelFile,
        server: &Server,
        options: RunOptions,
        sink: &mut dyn Sink,
    ) -> Result<Run> {
        let RunOptions { mut overrides, workers, statistics, trace, resume } = options;
        file.check_overrides(&overrides)?;
        let source = file.source(&[], sink)?;
        if let Some(saved) = &resume {
            resume::check_model(&saved.header, &source, file.path())?;
            resume::fill_in(&saved.header, &mut overrides)?;
        }
        let frames = resume.as_ref().and_then(|saved| saved.header.frames.clone());
        let mut inputs = resume.as_ref().map_or_else(Vec::new, |saved| saved.next_inputs.clone());
        let (earlier, resume) = resume
            .map(|SavedRun { header, steps, state, statistics, inputs, setup, .. }| {
                (header.settings, (setup, Arc::new(Snapshot { step: steps, state, statistics, inputs })))
            })
            .unzip();
        let step = resume.as_ref().map_or(0, |(_, snapshot)| snapshot.step);
        let mut header = Header {
            fingerprint: resume::hashes(&source.fingerprint()),
            stop: overrides.stop.clone(),
            patterns: overrides.columns.clone(),
            frames,
            ..Header::default()
        };
        let workers = workers.unwrap_or(match server {
            Server::Running { .. } => WorkerCount::PerBodyIfFew,
            Server::Private { .. } | Server::Kept(_) => WorkerCount::Auto,
        });

        let mut connection = Connection::open(server, &file.document, sink)?;
        connection.lost_cure = "start again; a run that was given --checkpoint goes on with --resume";
        let request = RunRequest { source, overrides, workers, watch: statistics, trace, resume };
        connection.send(&ToServer::System(Box::new(request)))?;
        let ready = loop {
            match connection.poll(sink)? {
                Some(FromServer::Ready(ready)) => break *ready,
                Some(_) => return Err(out_of_turn()),
                None if matches!(sink.poll()?, Wish::Halt) => return Err(Diagnostic::interrupted()),
                None => {}
            }
        };
        header.settings = settings(&ready);
        earlier.iter().try_for_each(|earlier| resume::check_settings(earlier, &header.settings))?;
        header.frames.iter().try_for_each(|frames| resume::check_frames(frames.every, &ready.schedule))?;
        let unsent_inputs = inputs.iter().copied().enumerate().collect();
        inputs.resize(ready.inputs.len(), 0.0);
        Ok(Run {
            inputs,
            unsent_inputs,
            ready,
            connection,
            header,
            step,
            reached: None,
            is_halting: false,
            awaits_snapshot: false,
            awaits_glance: false,
            is_finished: false,
        })
    }

    /// What its errors advise if the server is lost.
    pub(crate) fn set_lost_cure(&mut self, cure: &'static str) {
        self.connection.lost_cure = cure;
    }

    /// `t`, and then the columns.
    pub fn row_header(&self) -> Vec<String> {
        ["t".to_owned()].into_iter().chain(self.ready.columns.iter().cloned()).collect()
    }

    /// What the checkpoint that was resumed knew of its frames. Later ones keep that, unless the caller has more.
    pub(crate) fn earlier_frames(&self) -> Option<&SavedFrames> {
        self.header.frames.as_ref()
    }

    /// How many steps have been taken.
    pub fn step(&self) -> u64 {
        self.step
    }

    pub fn time(&self) -> f64 {
        Clock::new(self.ready.schedule.step).time(self.step)
    }

    /// How often lost workers have been replaced.
    pub fn recoveries(&self) -> usize {
        self.reached.as_ref().map_or(0, |reached| reached.recoveries)
    }

    /// The time at which `stop_when` held, once the run has got there.
    pub fn stopped_at(&self) -> Option<f64> {
        self.reached.as_ref().is_some_and(|reached| reached.is_stopped).then(|| self.time())
    }

    /// The value of each of `ready.inputs`.
    pub fn inputs(&self) -> &[f64] {
        &self.inputs
    }

    /// The input has this value from now on.
    pub fn set(&mut self, name: &str, value: f64) -> Result<()> {
        let index = find_input(&self.ready.inputs, name, value)?;
        self.inputs[index] = value;
        self.unsent_inputs.insert(index, value);
        Ok(())
    }

    /// In an open-ended run, the row of the step that `advance` has reached. It may be empty after a halt.
    pub fn row(&self) -> &[f64] {
        self.reached.as_ref().map_or(&[], |reached| &reached.row)
    }

    /// To step `until`, or to the last if that comes first. It stops short if the sink halts it.
    pub fn advance(&mut self, until: u64, sink: &mut dyn Sink) -> Result<()> {
        let inputs = std::mem::take(&mut self.unsent_inputs).into_iter().collect();
        self.connection.send(&ToServer::Time { until, inputs })?;
        self.reached = None;
        self.is_halting = false;
        let FromServer::Reached(reached) = self.answer(sink)? else { return Err(out_of_turn()) };
        self.step = reached.step;
        if reached.is_stopped {
            self.ready.schedule.steps = reached.step;
        }
        self.reached = Some(reached);
        Ok(())
    }

    /// The displacements and velocities of these bodies, or of all.
    pub fn look(&mut self, bodies: Option<Vec<usize>>, sink: &mut dyn Sink) -> Result<Motion> {
        self.connection.send(&ToServer::Look { bodies })?;
        let FromServer::Motion(motion) = self.answer(sink)? else { return Err(out_of_turn()) };
        Ok(motion)
    }

    /// The springs that have broken so far. It costs a snapshot, as a look at all bodies does.
    pub fn broken_springs(&mut self, sink: &mut dyn Sink) -> Result<Spans> {
        self.connection.send(&ToServer::WhichBroken)?;
        let FromServer::Broken(springs) = self.answer(sink)? else { return Err(out_of_turn()) };
        Ok(springs)
    }

    /// The caller adds what it has written of the rows.
    pub fn checkpoint(&mut self, sink: &mut dyn Sink) -> Result<SavedRun> {
        self.ask_for_snapshot()?;
        let FromServer::Snapshot(setup, snapshot) = self.receive(sink)? else { return Err(out_of_turn()) };
        Ok(self.saved(*setup, snapshot))
    }

    /// Advances to the last step, and gives the sink the last row if that falls off the interval. A run that is
    /// resumed from here lacks that row, as one that had gone straight on would.
    pub fn finish(&mut self, sink: &mut dyn Sink) -> Result<()> {
        if self.reached.is_none() || self.step < self.ready.schedule.steps {
            self.advance(self.ready.schedule.steps, sink)?;
        }
        let reached = self.reached.as_ref().filter(|reached| reached.step == self.ready.schedule.steps);
        let reached = reached.ok_or_else(Diagnostic::interrupted)?;
        if !self.is_finished && !reached.odd_row.is_empty() {
            sink.rows(&reached.odd_row)?;
        }
        self.is_finished = true;
        if !reached.is_stopped {
            self.header.mark_finished();
        }
        Ok(())
    }

    /// The statistics of a finished run, with a row for each column. A figure that is not known is empty.
    pub fn summary(&self) -> Result<Report> {
        let statistics = self.reached.as_ref().map_or(&[][..], |reached| &reached.statistics);
        check_statistics(statistics, &self.ready.columns)?;
        let cell = |figure: f64| if figure.is_nan() { Cell::Empty } else { Cell::Number(figure) };
        let clock = Clock::new(self.ready.schedule.step);
        let row = |(name, column): (&String, &Statistics)| {
            let figures = SummaryFigure::ALL.map(|figure| cell(figure.of(column, &clock)));
            [Cell::Text(name.clone())].into_iter().chain(figures).collect()
        };
        Ok(Report {
            header: ["column"]
                .into_iter()
                .chain(SummaryFigure::ALL.map(SummaryFigure::name))
                .map(String::from)
                .collect(),
            rows: self.ready.columns.iter().zip(statistics).map(row).collect(),
        })
    }

    fn ask_for_snapshot(&mut self) -> Result<()> {
        let was_asked = std::mem::replace(&mut self.awaits_snapshot, true);
        if was_asked { Ok(()) } else { self.connection.send(&ToServer::Save) }
    }

    fn saved(&mut self, setup: Setup, snapshot: Arc<Snapshot>) -> SavedRun {
        self.awaits_snapshot = false;
        let Snapshot { step, state, statistics, inputs } = Arc::unwrap_or_clone(snapshot);
        let (header, next_inputs) = (self.header.clone(), self.inputs.clone());
        SavedRun { header, steps: step, state, statistics, inputs, next_inputs, setup, ..SavedRun::default() }
    }

    /// The answer to `Time` or `Look`. The checkpoints that come before it go to the sink.
    fn answer(&mut self, sink: &mut dyn Sink) -> Result<FromServer> {
        loop {
            match self.receive(sink)? {
                FromServer::Snapshot(setup, snapshot) => sink.checkpoint(self.saved(*setup, snapshot))?,
                answer => return Ok(answer),
            }
        }
    }

    /// The next message other than rows. Meanwhile the sink gets those, and the server its wishes.
    fn receive(&mut self, sink: &mut dyn Sink) -> Result<FromServer> {
        loop {
            match sink.poll()? {
                _ if self.reached.is_some() => {}
                Wish::Checkpoint => self.ask_for_snapshot()?,
                Wish::Halt if !self.is_halting => {
                    self.connection.send(&ToServer::Halt)?;
                    self.is_halting = true;
                }
                Wish::Halt | Wish::GoOn => {}
            }
            self.offer_glance(sink)?;
            match self.connection.poll(sink)? {
                Some(FromServer::Glance(glance)) => {
                    self.awaits_glance = false;
                    sink.glance(glance);
                }
                Some(FromServer::State { step, rows }) => {
                    self.step = step;
                    if !rows.is_empty() {
                        sink.rows(&rows)?;
                    }
                    sink.progress(step);
                }
                Some(message) => return Ok(message),
                None => {}
            }
        }
    }
}

fn settings(Ready { schedule, seed, columns, .. }: &Ready) -> Settings {
    Settings {
        method: schedule.method.name().into(),
        step: schedule.step,
        every: schedule.every.into(),
        start: schedule.start,
        seed: *seed,
        columns: columns.clone(),
    }
}
