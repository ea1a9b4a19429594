//! The time loop of `bs-client run`.

mod checkpoint;
mod recorder;
mod summary;

use std::sync::Arc;
use std::time::{Duration, Instant};

use bs_diagnostic::number_text;
use bs_model::{Model, Setup, Source};
use bs_physics::{Clock, Motion};
use bs_protocol::{FromServer, Reached, Ready, RunRequest, Snapshot, ToServer, WorkerCount};

use self::checkpoint::{Checkpoint, Identity};
use self::recorder::Recorder;
use crate::commands::run::Args;
use crate::connection::{Connection, out_of_turn};
use crate::input::model::ModelFile;
use crate::interrupt::Interrupt;
use crate::progress::{Progress, note};
use bs_diagnostic::{Diagnostic, Kind, Result};
use bs_formats::output::{has_extension, write_state};
use bs_plot::Animation;

/// How long an interrupted run waits for its snapshot, if its workers are gone.
const LAST_SNAPSHOT_WAIT: Duration = Duration::from_secs(25);
/// The server holds rows back for a moment, so an interrupted run may have begun without the client's knowing.
const FIRST_ROWS_WAIT: Duration = Duration::from_secs(3);

struct Driver<'a> {
    args: &'a Args,
    file: &'a ModelFile,
    connection: Connection,
    interrupt: Interrupt,
    /// When the interrupt was passed on, or the server last made headway after that.
    halted: Option<Instant>,
    /// Whether any worker's answer has reached the client.
    under_way: bool,
    ready: Ready,
    identity: Identity,
    recorder: Recorder<'a>,
    progress: Progress,
    /// None while a snapshot is on its way.
    last_checkpoint: Option<Instant>,
    /// Whether the checkpoint holds the step at which the run ended.
    is_saved: bool,
}

pub(crate) fn simulate(args: &Args, file: &ModelFile, source: Source) -> Result<()> {
    let interrupt = Interrupt::watch();
    let mut overrides = args.overrides.to_overrides(file)?;
    let mut identity = Identity::new(&source, &overrides);
    let mut resumed = args.resume.as_deref().map(Checkpoint::read).transpose()?;
    if let Some(checkpoint) = &mut resumed {
        checkpoint.adopt(&mut identity, &mut overrides, args)?;
    }
    let needs_geometry =
        args.animate.is_some() || args.last.as_deref().is_some_and(|path| has_extension(path, "vtu"));
    let geometry = needs_geometry.then(|| file.build(&overrides)).transpose()?;

    let mut connection = Connection::open(&args.venue, file)?;
    let (resume, earlier) =
        resumed.map(|checkpoint| ((checkpoint.setup, checkpoint.snapshot), checkpoint.output)).unzip();
    let first_step = resume.as_ref().map_or(0, |(_, snapshot)| snapshot.step);
    let workers = args.workers.unwrap_or(if args.venue.server.is_some() {
        WorkerCount::PerBodyIfFew
    } else {
        WorkerCount::Auto
    });
    // A checkpoint holds the statistics, so that any resumed run can be summarised.
    let watch = args.summary.is_some() || args.checkpoint.is_some();
    connection.send(&ToServer::System(Box::new(RunRequest {
        source,
        overrides,
        workers,
        watch,
        trace: args.trace,
        resume,
    })))?;
    let ready = loop {
        match connection.poll(file)? {
            Some(FromServer::Ready(ready)) => break *ready,
            Some(_) => return Err(out_of_turn()),
            None => {}
        }
    };
    identity.settle(&ready)?;

    let loss = unwritten(args, false);
    if loss.is_some() || [&args.out, &args.plot, &args.animate].iter().any(|target| target.is_some()) {
        interrupt.defer(loss.unwrap_or("the rows are incomplete".into()));
    }
    let (recorder, progress) = (
        Recorder::start(args, file.title(), &ready, earlier)?,
        Progress::new(first_step, ready.schedule.steps, "steps"),
    );
    let last_checkpoint = Some(Instant::now());
    let mut driver = Driver {
        args,
        file,
        connection,
        interrupt,
        halted: None,
        under_way: false,
        ready,
        identity,
        recorder,
        progress,
        last_checkpoint,
        is_saved: false,
    };
    let mut animation = geometry.as_ref().filter(|_| args.animate.is_some()).map(Animation::new);
    let ran = driver.run(first_step, animation.as_mut(), geometry.as_ref());
    // Whatever has happened, the rows so far are kept and drawn.
    let kept = driver.recorder.finish(animation.as_ref());
    match (ran, unwritten(args, driver.is_saved)) {
        // Ctrl-C ends the rest of a pipeline too.
        (Err(Diagnostic { kind: Kind::Interrupted | Kind::ClosedPipe, .. }), loss)
            if driver.interrupt.is_asked() =>
        {
            loss.into_iter().for_each(note);
            Err(Diagnostic::interrupted())
        }
        (Err(Diagnostic { kind: Kind::ClosedPipe, .. }), Some(loss)) => Err(crate::failed(format!(
            "the output was closed before the run ended, so {loss}\n  help: send the rows to a file with --out"
        ))),
        (ran @ (Err(Diagnostic { kind: Kind::ClosedPipe, .. }) | Ok(())), _) => kept.and(ran),
        (failed, _) => failed,
    }
}

/// In words, what a run that ends early has not written, if anything.
fn unwritten(args: &Args, is_saved: bool) -> Option<String> {
    let files = [
        ("--summary", args.summary.is_some()),
        ("--final", args.last.is_some()),
        ("a last checkpoint", args.checkpoint.is_some() && !is_saved),
    ];
    match &Vec::from_iter(files.into_iter().filter_map(|(name, is_lost)| is_lost.then_some(name)))[..] {
        [] => None,
        [only] => Some(format!("{only} was not written")),
        [others @ .., last] => Some(format!("{} and {last} were not written", others.join(", "))),
    }
}

impl Driver<'_> {
    fn run(
        &mut self,
        first_step: u64,
        mut animation: Option<&mut Animation>,
        geometry: Option<&Model>,
    ) -> Result<()> {
        let (last_step, clock) = (self.ready.schedule.steps, Clock::new(self.ready.schedule.step));
        if let Some(animation) = &mut animation {
            let first_frame = first_step.max(self.ready.schedule.start).min(last_step);
            let interval = (last_step - first_frame).div_ceil(Animation::FRAMES as u64 - 1).max(1);
            for frame in (first_frame..=last_step).step_by(interval as usize) {
                if self.advance(frame)?.step < frame || self.halted.is_some() {
                    break;
                }
                let u = self.look(Some(animation.bodies().to_vec()))?.u;
                let by_body: Vec<f64> = (0..animation.bodies().len())
                    .flat_map(|body| u.iter().map(move |axis| axis.get(body)))
                    .collect();
                animation.push_frame(clock.time(frame), &by_body);
            }
        }
        let reached = self.advance(if self.halted.is_some() { 0 } else { last_step })?;
        let last = self
            .args
            .checkpoint
            .as_deref()
            .map(|path| self.checkpoint_at(reached.step).map(|last| (path, last)))
            .transpose()?;
        let concluded = if reached.step < last_step {
            Err(Diagnostic::interrupted())
        } else {
            self.conclude(&reached, geometry)
        };
        if let Some((path, mut checkpoint)) = last {
            if concluded.is_ok() {
                checkpoint.identity.mark_finished();
            }
            checkpoint.write(path)?;
            self.is_saved = true;
            if concluded.is_err() {
                let t = number_text(clock.time(reached.step));
                note(format_args!("stopped at t = {t}; go on with --resume {}", path.display()));
            }
        }
        concluded
    }

    /// Writes what only a finished run has.
    fn conclude(&mut self, reached: &Reached, geometry: Option<&Model>) -> Result<()> {
        self.recorder.add(&reached.odd_row)?;
        self.recorder.flush()?;
        if let Some(path) = &self.args.last {
            let motion = self.look(None)?;
            write_state(Some(path), &self.ready.names, &motion, geometry)?;
        }
        self.args.summary.iter().try_for_each(|path| summary::write(path, &self.ready, reached))
    }

    /// Stops short if the user interrupts.
    fn advance(&mut self, until: u64) -> Result<Reached> {
        self.connection.send(&ToServer::Time { until })?;
        loop {
            if self.args.checkpoint.is_some()
                && self.under_way
                && self
                    .last_checkpoint
                    .take_if(|last| last.elapsed().as_secs_f64() >= self.args.checkpoint_every)
                    .is_some()
            {
                self.connection.send(&ToServer::Save)?;
            }
            match self.receive()? {
                Some(FromServer::Reached(reached)) => return Ok(reached),
                Some(FromServer::Snapshot(setup, snapshot)) => self.store(*setup, snapshot)?,
                Some(_) => return Err(out_of_turn()),
                None => {}
            }
        }
    }

    fn look(&mut self, bodies: Option<Vec<usize>>) -> Result<Motion> {
        self.connection.send(&ToServer::Look { bodies })?;
        loop {
            match self.receive()? {
                Some(FromServer::Motion(motion)) => return Ok(motion),
                Some(FromServer::Snapshot(setup, snapshot)) => self.store(*setup, snapshot)?,
                Some(_) => return Err(out_of_turn()),
                None => {}
            }
        }
    }

    /// The run stands still at `step`.
    fn checkpoint_at(&mut self, step: u64) -> Result<Checkpoint> {
        loop {
            if self.last_checkpoint.take().is_some() {
                self.connection.send(&ToServer::Save)?;
            }
            match self.receive()? {
                Some(FromServer::Snapshot(setup, snapshot)) if snapshot.step == step => {
                    return self.checkpoint_of(*setup, snapshot);
                }
                Some(FromServer::Snapshot(setup, snapshot)) => self.store(*setup, snapshot)?,
                Some(_) => return Err(out_of_turn()),
                None => {}
            }
        }
    }

    fn checkpoint_of(&mut self, setup: Setup, snapshot: Arc<Snapshot>) -> Result<Checkpoint> {
        Ok(Checkpoint { identity: self.identity.clone(), output: self.recorder.secure()?, setup, snapshot })
    }

    fn store(&mut self, setup: Setup, snapshot: Arc<Snapshot>) -> Result<()> {
        if let Some(path) = &self.args.checkpoint {
            self.checkpoint_of(setup, snapshot)?.write(path)?;
        }
        self.last_checkpoint = Some(Instant::now());
        Ok(())
    }

    /// Takes in rows, passes on an interrupt, and returns any other message.
    fn receive(&mut self) -> Result<Option<FromServer>> {
        if self.interrupt.is_asked() && self.halted.is_none() {
            self.args.checkpoint.as_ref().ok_or_else(Diagnostic::interrupted)?;
            self.connection.send(&ToServer::Halt)?;
            self.halted = Some(Instant::now());
        }
        let patience = match self.under_way {
            // A large model's snapshot may take a microsecond a body.
            true => LAST_SNAPSHOT_WAIT + Duration::from_micros(self.ready.bodies as u64),
            false => FIRST_ROWS_WAIT,
        };
        if self.halted.is_some_and(|since| since.elapsed() > patience) {
            note("the workers did not answer");
            return Err(Diagnostic::interrupted());
        }
        let message = self.connection.poll(self.file)?;
        self.under_way |= matches!(message, Some(FromServer::State { .. } | FromServer::Reached(_)));
        if let Some(FromServer::State { step, rows }) = &message {
            self.recorder.add(rows)?;
            self.progress.show(*step);
            self.halted = self.halted.map(|_| Instant::now());
        }
        self.recorder.keep_fresh()?;
        Ok(message.filter(|message| !matches!(message, FromServer::State { .. })))
    }
}
