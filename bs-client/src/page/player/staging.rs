//! Puts a model on the player's stage, and leaves the last good one there if the new one has a mistake.

use bs_diagnostic::{Diagnostic, Result};

use super::library::Opened;
use super::pace::Pace;
use super::plan::Plan;
use super::rehearsal::Rehearsal;
use super::take::Take;
use super::{Player, plotting, refuse};
use crate::page::feed::Feed;
use crate::page::scene::{Scene, summary_of};
use crate::page::state::Phase;

impl Player {
    pub(super) fn restart(&mut self) -> Result<()> {
        let Some((opened, take)) = &mut self.stage else { return Ok(()) };
        self.failure = None;
        self.slider_mistake = None;
        self.is_frame_stale = true;
        self.board.change(|state| {
            state.take += 1;
            if state.failure.take().is_some() {
                state.phase = Phase::Loading;
            }
            state.notes.clear();
            opened.notes.iter().for_each(|note| state.note(note.clone()));
        });
        take.begin()?;
        self.pace = Pace::new();
        Ok(())
    }

    /// A model that `is_new` gets its own speed and plots. One that is only read again keeps the user's.
    pub(super) fn open(&mut self, example: Option<String>, is_new: bool) -> Result<()> {
        self.board.change(|state| state.phase = Phase::Loading);
        let opened = self.library.open(example.as_deref());
        let planned = opened.and_then(|mut opened| self.library.plan(&mut opened).map(|plan| (opened, plan)));
        self.example = example;
        self.slider_mistake = None;
        self.file_mistake = planned.as_ref().err().cloned();
        let Ok((opened, plan)) = planned else { return Ok(()) };
        let mut scene = self.scene(&opened, &plan);
        let rehearsal = Rehearsal::of(&plan, &scene.sketch, &self.server);
        scene.preview = rehearsal.preview();
        let usual_speed = std::mem::replace(&mut self.usual_speed, rehearsal.speed(&plan, &scene.sketch));
        if is_new || usual_speed != self.usual_speed {
            self.speed = Some(self.usual_speed);
        }
        if is_new {
            self.board.change(|state| state.plotted.clear());
        }
        self.put_on_stage(opened, plan, scene)
    }

    /// Moves one slider, or puts them all back.
    pub(super) fn set_parameter(&mut self, setting: Option<(String, f64)>) -> Result<()> {
        let Some((opened, take)) = &self.stage else { return Ok(()) };
        let (mut opened, earlier) = (opened.clone(), take.relay.feed.scene.clone());
        match setting {
            Some((name, value))
                if opened.parameters.iter().any(|it| it.name == name && it.value.is_some()) =>
            {
                opened.sliders.insert(name, value);
            }
            Some((name, _)) => {
                return refuse(&self.board, Diagnostic::new(format!("there is no slider {name:?}"), ""));
            }
            None => opened.sliders.clear(),
        }
        self.board.change(|state| state.phase = Phase::Loading);
        let planned = self.library.plan(&mut opened);
        self.slider_mistake = planned.as_ref().err().cloned();
        let Ok(plan) = planned else { return Ok(()) };
        let mut scene = self.scene(&opened, &plan);
        scene.opening = earlier.opening;
        // On the same scale, the eye can tell what the slider has changed.
        scene.preview = match scene.sketch.bodies == earlier.sketch.bodies {
            true => earlier.preview.clone(),
            false => Rehearsal::of(&plan, &scene.sketch, &self.server).preview(),
        };
        self.put_on_stage(opened, plan, scene)
    }

    fn scene(&mut self, opened: &Opened, plan: &Plan) -> Scene {
        self.scenes += 1;
        let mut scene = Scene::new(&plan.file, &opened.overrides, &plan.model, &plan.columns);
        scene.id = self.scenes;
        scene.opening = self.scenes;
        scene.summary = summary_of(&opened.text);
        scene.stop = plan.stop();
        scene.parameters.clone_from(&opened.parameters);
        scene
    }

    fn put_on_stage(&mut self, opened: Opened, mut plan: Plan, scene: Scene) -> Result<()> {
        let earlier_columns = self.stage.take().map(|(_, take)| take.plan.columns);
        plotting::carry_over(&self.board, &mut plan, earlier_columns.as_deref());
        self.board.shelf().block_ends.clear();
        self.board.change(|state| state.usual_speed = self.usual_speed);
        let feed = Feed::new(self.board.clone(), scene, &plan.model, plan.clock());
        self.stage = Some((opened, Take::new(plan, feed, self.server.clone(), self.workers)));
        self.restart()
    }
}
