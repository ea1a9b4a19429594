//! When `--frames` is due, whether it fits the disk, and what a checkpoint keeps of it.

use std::path::Path;

use bs_diagnostic::{Diagnostic, Result, number_text};
use bs_formats::Scene;
use bs_formats::checkpoint::{SavedFrames, SavedRun};
use bs_formats::output::{Frame, FrameWriter, Room};
use bs_model::Model;
use bs_physics::{Clock, RowSteps};
use bs_protocol::{Ready, size_text};

use crate::cli::caller::Caller;
use crate::run::Run;

pub(super) struct Frames {
    pub(super) writer: FrameWriter,
    /// They have no last step: a frame off the interval would keep a longer run from continuing them.
    steps: RowSteps,
    /// The step of the next frame.
    pub(super) next: u64,
}

impl Frames {
    /// Checks what can be checked before a run is resumed with these frames, or with none.
    pub(super) fn check_resume(path: Option<&Path>, saved: &SavedRun, caller: &dyn Caller) -> Result<()> {
        match (path, &saved.header.frames) {
            (Some(path), None) if path.is_file() => Err(Diagnostic::new(
                format!(
                    "cannot continue {}: the run that made the checkpoint had no --frames",
                    path.display()
                ),
                "name a new file, which gets the later frames",
            )),
            (None, Some(_)) => {
                let cause = "the run that made the checkpoint wrote frames, and this one writes none";
                caller.note(Diagnostic::warning(cause, "repeat --frames to continue them"));
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// Makes every check, and writes nothing.
    pub(super) fn start(
        path: &Path,
        run: &Run,
        geometry: Option<&Model>,
        caller: &dyn Caller,
    ) -> Result<Frames> {
        let Ready { schedule, bodies, dimensions, .. } = run.ready;
        let scene = geometry.filter(|_| FrameWriter::needs_scene(path)).map(Scene::of);
        let mut writer = FrameWriter::new(path, bodies, dimensions, scene);
        let steps = RowSteps { first: 0, every: schedule.frames_every, last: u64::MAX };
        // A checkpoint may come just before the frame of its own step, or just after it.
        let wanted = run.earlier_frames().map_or(0, |earlier| earlier.next);
        let next = steps.from(wanted.max(run.step()));
        run.earlier_frames().map_or(Ok(()), |earlier| writer.resume(&earlier.written))?;
        let frames = Frames { writer, steps, next };
        frames.check_room(path, &run.ready, caller)?;
        if wanted < next {
            let [from, to] = [wanted, next].map(|step| number_text(Clock::new(schedule.step).time(step)));
            caller.note(Diagnostic::warning(
                format!("{} lacks the frames from t = {from} until before t = {to}", path.display()),
                "that part of the run had no --frames",
            ));
        }
        Ok(frames)
    }

    fn check_room(&self, path: &Path, ready: &Ready, caller: &dyn Caller) -> Result<()> {
        let Some(Room { free, per_frame }) = self.writer.room() else { return Ok(()) };
        let (count, fitting) = (self.steps.count(self.next..=ready.schedule.steps), free / per_frame.max(1));
        if count <= fitting {
            return Ok(());
        }
        let cause = format!(
            "--frames {}: {count} frames would take about {}, and the disk has space for {fitting} ({} free)",
            path.display(),
            size_text(count.saturating_mul(per_frame)),
            size_text(free)
        );
        let cure = "give a longer --frames-every, stop sooner, or write to another disk";
        if !ready.has_stop_when {
            return Err(Diagnostic::new(cause, cure));
        }
        caller.note(Diagnostic::warning(cause, format!("unless stop_when ends the run in time, {cure}")));
        Ok(())
    }

    /// The frame of step `next`.
    pub(super) fn add(&mut self, frame: &Frame) -> Result<()> {
        self.writer.add(frame)?;
        self.next = self.steps.from(self.next + 1);
        Ok(())
    }

    /// Puts the frames so far on the disk, and adds to the checkpoint what it needs to go on with them.
    pub(super) fn secure(&mut self, saved: &mut SavedRun) -> Result<()> {
        let (every, next) = (self.steps.every.into(), self.next);
        saved.header.frames = Some(SavedFrames { every, next, written: self.writer.sync()? });
        Ok(())
    }
}
