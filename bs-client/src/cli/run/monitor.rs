//! The sink of `bs-client run`: it records rows, shows progress, writes checkpoints when due, and passes on Ctrl-C.

use std::time::{Duration, Instant};

use bs_diagnostic::{Diagnostic, Result};
use bs_formats::checkpoint::SavedRun;
use bs_protocol::Glance;

use super::args::Args;
use super::frames::Frames;
use super::recorder::Recorder;
use crate::cli::caller::{Caller, Progress};
use crate::page::Onlooker;
use crate::run::Run;
use crate::sink::{Sink, Wish};

/// How long an interrupted run waits for its snapshot, if its workers are gone.
const LAST_SNAPSHOT_WAIT: Duration = Duration::from_secs(25);
/// The server holds rows back for a moment, so an interrupted run may have begun without the client's knowing.
const FIRST_ROWS_WAIT: Duration = Duration::from_secs(3);

pub(super) struct Monitor<'a> {
    args: &'a Args,
    caller: &'a dyn Caller,
    pub(super) recorder: Recorder<'a>,
    pub(super) frames: Option<Frames>,
    /// The page of `--view`.
    pub(super) onlooker: Option<Onlooker>,
    progress: Progress<'a>,
    /// When the interrupt was passed on, or the server last made headway after that.
    pub(super) halted: Option<Instant>,
    is_server_closing: bool,
    snapshot_wait: Duration,
    /// Whether any worker's answer has reached the client.
    under_way: bool,
    last_checkpoint: Instant,
}

impl<'a> Monitor<'a> {
    pub(super) fn new(
        args: &'a Args,
        caller: &'a dyn Caller,
        recorder: Recorder<'a>,
        frames: Option<Frames>,
        run: &Run,
    ) -> Self {
        Monitor {
            args,
            caller,
            recorder,
            frames,
            onlooker: None,
            progress: caller.progress(run.step(), run.ready.schedule.steps, "steps"),
            halted: None,
            is_server_closing: false,
            // A large model's snapshot may take a microsecond a body.
            snapshot_wait: LAST_SNAPSHOT_WAIT + Duration::from_micros(run.ready.bodies as u64),
            under_way: false,
            last_checkpoint: Instant::now(),
        }
    }

    /// Puts the output so far on the disk, and tells the checkpoint how far it has got.
    pub(super) fn secure(&mut self, saved: &mut SavedRun) -> Result<()> {
        self.recorder.secure(saved)?;
        self.frames.iter_mut().try_for_each(|frames| frames.secure(saved))
    }

    /// Why the run stops short.
    pub(super) fn halt_cause(&self) -> Diagnostic {
        let cure = match self.args.checkpoint {
            _ if self.caller.is_interrupted() => return Diagnostic::interrupted(),
            Some(_) => "resume the run when a server is back",
            None => "start again; with --checkpoint, a run is saved when that happens",
        };
        Diagnostic::failure("the server was shut down", cure)
    }
}

impl Sink for Monitor<'_> {
    fn note(&mut self, note: Diagnostic) {
        self.onlooker.iter_mut().for_each(|onlooker| onlooker.note(note.clone()));
        self.caller.note(note);
    }

    fn trace(&mut self, lines: &[String]) {
        self.caller.trace(lines);
    }

    fn rows(&mut self, rows: &[f64]) -> Result<()> {
        self.onlooker.iter_mut().try_for_each(|onlooker| onlooker.rows(rows))?;
        self.recorder.add(rows)
    }

    fn wants_glance(&mut self) -> Option<Vec<usize>> {
        self.onlooker.as_mut()?.wants_glance()
    }

    fn glance(&mut self, glance: Glance) {
        if let Some(onlooker) = &mut self.onlooker {
            onlooker.glance(glance);
        }
    }

    fn progress(&mut self, step: u64) {
        self.under_way = true;
        self.halted = self.halted.map(|_| Instant::now());
        (self.progress)(step);
    }

    fn poll(&mut self) -> Result<Wish> {
        self.recorder.keep_fresh()?;
        self.onlooker.iter_mut().for_each(Onlooker::listen);
        match (self.caller.is_interrupted() || self.is_server_closing, self.args.checkpoint.is_some()) {
            (true, false) => Err(self.halt_cause()),
            (true, true) => {
                let patience = if self.under_way { self.snapshot_wait } else { FIRST_ROWS_WAIT };
                if self.halted.get_or_insert_with(Instant::now).elapsed() > patience {
                    self.note(Diagnostic::note("the workers did not answer", ""));
                    return Err(self.halt_cause());
                }
                Ok(Wish::Halt)
            }
            (false, true)
                if self.under_way
                    && self.last_checkpoint.elapsed().as_secs_f64() >= self.args.checkpoint_every =>
            {
                Ok(Wish::Checkpoint)
            }
            (false, _) => Ok(Wish::GoOn),
        }
    }

    fn server_closes(&mut self) {
        self.is_server_closing = true;
    }

    fn checkpoint(&mut self, mut saved: SavedRun) -> Result<()> {
        self.secure(&mut saved)?;
        self.args.checkpoint.iter().try_for_each(|path| saved.write(path))?;
        self.last_checkpoint = Instant::now();
        Ok(())
    }
}
