//! `bs-client run`

mod args;
mod frames;
mod monitor;
mod pictures;
mod recorder;
mod summary;

use bs_diagnostic::{Diagnostic, Kind, Result, number_text};
use bs_formats::checkpoint::SavedRun;
use bs_formats::output::{Frame, FrameWriter, has_extension, write_state};
use bs_model::{Model, Overrides};
use bs_physics::Spans;
use bs_protocol::WorkerCount;

pub(super) use self::args::Args;
use self::frames::Frames;
use self::monitor::Monitor;
use self::pictures::Pictures;
use self::recorder::{Earlier, Recorder};
use super::caller::Caller;
use super::interrupt::UNREAD_CURE;
use crate::connection::Server;
use crate::page::{Onlooker, Site};
use crate::run::{Run, RunOptions};
use crate::sink::Sink;

struct Driver<'a> {
    args: &'a Args,
    caller: &'a dyn Caller,
    run: Run,
    monitor: Monitor<'a>,
    /// The expanded model, where an output draws it.
    geometry: Option<Model>,
    pictures: Pictures<'a>,
    /// Whether the checkpoint holds the step at which the run ended.
    is_saved: bool,
}

pub(super) fn run(args: &Args, caller: &dyn Caller) -> Result<()> {
    caller.watch_interrupts();
    let mut driver = Driver::start(args, caller)?;
    let ran = driver.drive();
    // Whatever has happened, the rows so far are kept and drawn.
    let kept = driver.monitor.recorder.finish(&driver.pictures);
    driver.monitor.onlooker.into_iter().for_each(|onlooker| onlooker.conclude(&mut driver.run, &ran));
    match (ran, args.unwritten(driver.is_saved)) {
        // Ctrl-C ends the rest of a pipeline too.
        (Err(Diagnostic { kind: Kind::Interrupted | Kind::ClosedPipe, .. }), loss)
            if caller.is_interrupted() =>
        {
            loss.into_iter().for_each(|loss| caller.note(Diagnostic::note(loss, "")));
            Err(Diagnostic::interrupted())
        }
        (Err(Diagnostic { kind: Kind::ClosedPipe, .. }), Some(loss)) => Err(Diagnostic::failure(
            format!("the output was closed before the run ended, so {loss}"),
            UNREAD_CURE,
        )),
        (ran @ (Err(Diagnostic { kind: Kind::ClosedPipe, .. }) | Ok(())), _) => kept.and(ran),
        (failed, _) => failed,
    }
}

impl<'a> Driver<'a> {
    /// Makes every check, and writes nothing.
    fn start(args: &'a Args, mut caller: &'a dyn Caller) -> Result<Self> {
        let mut file = args.model.open(caller)?;
        // Only once the model's files are read is it known which no output may replace.
        file.source(&[], &mut caller)?;
        args.check_targets(file.input_paths())?;
        let (mut resume, mut earlier) = (None, None);
        if let Some(path) = &args.resume {
            let mut notes = Vec::new();
            let saved = resume.insert(SavedRun::read(path, &mut notes)?);
            caller.notes(notes);
            earlier = Some(Earlier::of(saved, path, args.out.as_deref(), caller)?);
            Frames::check_resume(args.frames.as_deref(), saved, caller)?;
        }
        let overrides = Overrides { frames_every: args.frames_every.clone(), ..args.overrides.overrides() };
        let seed = overrides.seed.or(resume.as_ref().map(|saved| saved.header.settings.seed));
        let needs_geometry = args.draws_bodies()
            || args.last.as_deref().is_some_and(|path| has_extension(path, "vtu"))
            || args.frames.as_deref().is_some_and(FrameWriter::needs_scene);
        let geometry = needs_geometry
            .then(|| file.build(&Overrides { seed, ..overrides.clone() }, &mut caller))
            .transpose()?;
        let pictures =
            geometry.as_ref().map_or_else(|| Ok(Pictures::default()), |model| Pictures::new(args, model))?;

        // A checkpoint holds the statistics, so that any resumed run can be summarised.
        let statistics = args.summary.is_some() || args.checkpoint.is_some() || caller.receiver().is_some();
        let mut server = caller.server(args.server.server()?)?;
        let is_one_of_many = caller.receiver().is_some() && matches!(server, Server::Kept(_));
        let workers = args.workers.or(is_one_of_many.then_some(WorkerCount::Quickest));
        let site = args.view.then(|| open_page(args, &mut server, caller)).transpose()?;
        let shown = Overrides { seed, ..overrides.clone() };
        let options = RunOptions { overrides, workers, statistics, trace: args.trace, resume };
        let run = Run::start(&mut file, &server, options, &mut caller)?;
        caller.notes(Vec::from_iter(unset_inputs(&run)));
        let frames = args
            .frames
            .as_deref()
            .map(|path| Frames::start(path, &run, geometry.as_ref(), caller))
            .transpose()?;
        let loss = args.unwritten(false);
        if loss.is_some()
            || [&args.out, &args.frames, &args.plot, &args.animate].iter().any(|target| target.is_some())
        {
            caller.defer_interrupts(loss.unwrap_or("the rows are incomplete".into()));
        }
        let recorder = Recorder::start(args, caller, file.title(), &run, earlier)?;
        let mut monitor = Monitor::new(args, caller, recorder, frames, &run);
        monitor.onlooker = site.map(|site| Onlooker::new(site, &mut file, &shown, &run)).transpose()?;
        Ok(Driver { args, caller, run, monitor, geometry, pictures, is_saved: false })
    }

    fn drive(&mut self) -> Result<()> {
        self.take_pictures()?;
        if self.monitor.halted.is_none() {
            self.advance(self.run.ready.schedule.steps)?;
        }
        let last_step = self.run.ready.schedule.steps;
        let Some(path) = &self.args.checkpoint else { return self.conclude() };
        // It is taken before the last row off the interval, and written once it is known how the run ended.
        let mut saved = self.run.checkpoint(&mut self.monitor)?;
        self.monitor.secure(&mut saved)?;
        let concluded =
            if self.run.step() < last_step { Err(self.monitor.halt_cause()) } else { self.conclude() };
        // A run that `stop_when` has ended keeps its `--stop`, which may lie past the model's.
        if concluded.is_ok() && self.run.stopped_at().is_none() {
            saved.header.mark_finished();
        }
        saved.write(path)?;
        self.is_saved = true;
        concluded.inspect_err(|_| {
            let cause = format!("stopped at t = {}", number_text(self.run.time()));
            self.caller.note(Diagnostic::note(cause, format!("go on with --resume {}", path.display())));
        })
    }

    /// Stops on the way for each frame of `--frames`.
    fn advance(&mut self, until: u64) -> Result<()> {
        loop {
            let due = self.monitor.frames.as_ref().map_or(u64::MAX, |frames| frames.next);
            self.run.advance(until.min(due), &mut self.monitor)?;
            if self.run.step() == due {
                self.write_frame()?;
            }
            if self.run.step() >= until.min(self.run.ready.schedule.steps) || self.monitor.halted.is_some() {
                break;
            }
        }
        // A resumed run that is already there has sent no progress.
        self.monitor.progress(self.run.step());
        Ok(())
    }

    fn write_frame(&mut self) -> Result<()> {
        let motion = self.run.look(None, &mut self.monitor)?;
        let broken = self.broken_springs(
            self.monitor.frames.as_ref().is_some_and(|frames| frames.writer.shows_breaks()),
        )?;
        let frame = Frame { time: self.run.time(), motion, broken };
        self.monitor.frames.iter_mut().try_for_each(|frames| frames.add(&frame))
    }

    fn broken_springs(&mut self, are_wanted: bool) -> Result<Spans> {
        if are_wanted { self.run.broken_springs(&mut self.monitor) } else { Ok(Spans::default()) }
    }

    fn take_pictures(&mut self) -> Result<()> {
        self.pictures.plan(self.run.step(), &self.run.ready.schedule);
        while let Some(step) = self.pictures.next_step().filter(|&step| step <= self.run.ready.schedule.steps)
        {
            self.advance(step)?;
            let Some(model) = self.geometry.as_ref().filter(|_| self.monitor.halted.is_none()) else { break };
            self.pictures.look(model, &mut self.run, &mut self.monitor)?;
        }
        Ok(())
    }

    /// Writes what only a finished run has.
    fn conclude(&mut self) -> Result<()> {
        self.run.finish(&mut self.monitor)?;
        self.monitor.recorder.flush()?;
        // A resumed run may have had no new frame, and must still drop those past its checkpoint.
        self.monitor.frames.iter_mut().try_for_each(|frames| frames.writer.begin())?;
        if let Some(path) = &self.args.last {
            let motion = self.run.look(None, &mut self.monitor)?;
            let broken = self.broken_springs(has_extension(path, "vtu"))?;
            write_state(Some(path), &self.run.ready.names, &motion, self.geometry.as_ref(), &broken)?;
        }
        if let Some(receiver) = self.caller.receiver() {
            let motion = self.run.look(None, &mut self.monitor)?;
            receiver.state("final", &self.run.ready.names, &motion);
            receiver.value("summary", summary::of(&self.run)?);
        }
        self.args.summary.iter().try_for_each(|path| summary::write(path, &self.run))
    }
}

/// The page asks the run's server about its hosts, so a private one is started here.
fn open_page(args: &Args, server: &mut Server, caller: &dyn Caller) -> Result<Site> {
    let (port, mut notes) = (args.page.take_port()?, Vec::new());
    *server = server.kept(&mut notes)?;
    let site = Site::open(port, server, &[])?;
    args.page.announce(&site, !args.prints() && caller.receiver().is_none(), caller)?;
    caller.notes(notes);
    Ok(site)
}

fn unset_inputs(run: &Run) -> Option<Diagnostic> {
    let (name, value) = run.ready.inputs.first().zip(run.inputs().first())?;
    Some(Diagnostic::note(
        format!("nothing sets the inputs in this run, so {name:?} stays {}", number_text(*value)),
        "set them from a Simulation in Python, the Rust library, the text protocol or the page",
    ))
}
