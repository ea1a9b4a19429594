//! Shows a run that something else drives. Its sink passes on rows, notes and glances, and nothing here waits.

use std::time::Duration;

use bs_diagnostic::{Diagnostic, Result};
use bs_model::{Model, Overrides, matches};
use bs_physics::Clock;
use bs_protocol::Glance;

use super::command::Command;
use super::feed::{Feed, displacement_names, first_plotted};
use super::parameters::parameters;
use super::scene::Scene;
use super::site::Site;
use super::state::{MOST_PLOTTED, Phase};
use crate::model::ModelFile;
use crate::run::Run;
use crate::sink::Sink;

/// What a glance can tell, for a column that the table lacks.
enum Reading {
    Displacement { body: usize, axis: usize },
    Velocity { body: usize, axis: usize },
    Stretch { spring: usize },
}

pub(crate) struct Onlooker {
    feed: Feed,
    model: Model,
    columns: Vec<String>,
    readings: Vec<(String, Reading)>,
    /// The bodies that the last glance was asked for, after those that are drawn.
    read_bodies: Vec<usize>,
    site: Site,
}

impl Onlooker {
    pub(crate) fn new(
        site: Site,
        file: &mut ModelFile,
        overrides: &Overrides,
        run: &Run,
    ) -> Result<Onlooker> {
        let mut notes = Vec::new();
        let model = file.build(overrides, &mut notes)?;
        let (columns, clock) = (run.ready.columns.clone(), Clock::new(run.ready.schedule.step));
        let mut scene = Scene::new(file, overrides, &model, &columns);
        scene.stop = Some(clock.time(run.ready.schedule.steps));
        scene.parameters = parameters(&file.source(&[], &mut notes)?, overrides.seed, &[])?;
        site.board.shelf().run = Some(run.ready.run);
        site.board.change(|state| {
            state.phase = Phase::Playing;
            model.notes.iter().for_each(|note| state.note(note.clone()));
            state.usual_speed = scene.stop.unwrap_or(1.0) / 100.0;
            first_plotted(&columns).for_each(|name| state.plot(name));
        });
        let feed = Feed::new(site.board.clone(), scene, &model, clock);
        let onlooker = Onlooker { feed, model, columns, readings: Vec::new(), read_bodies: Vec::new(), site };
        onlooker.follow_plotted();
        Ok(onlooker)
    }

    /// Shows how the run has ended. Whatever goes wrong with that is no fault of the run's.
    pub(crate) fn conclude(mut self, run: &mut Run, outcome: &Result<()>) {
        let board = self.feed.board.clone();
        if outcome.is_ok() && board.has_visitors() {
            let bodies = self.bodies_to_see();
            // The snapshot that this takes brings the glance's broken springs up to date.
            if !self.model.network.springs.breakable().is_empty() {
                run.broken_springs(&mut self).ok();
            }
            run.glance(bodies, &mut self).into_iter().for_each(|glance| self.glance(glance));
        }
        board.change(|state| {
            state.phase = if outcome.is_ok() { Phase::Finished } else { Phase::Failed };
            state.failure = outcome.clone().err().map(Into::into);
        });
        self.site.linger();
    }

    /// Takes up any choice of what to plot.
    pub(crate) fn listen(&mut self) {
        if let Some(command) = self.feed.board.inbox.next(Duration::ZERO) {
            self.obey(command).unwrap_or_else(|error| self.feed.board.change(|state| state.refuse(error)));
            self.follow_plotted();
        }
    }

    fn follow_plotted(&self) {
        let plotted = self.feed.board.state.borrow().plotted_names();
        self.feed.board.shelf().curves.follow(&self.columns, &plotted);
    }

    fn obey(&mut self, command: Command) -> Result<()> {
        let (board, scene) = (self.feed.board.clone(), self.feed.scene.clone());
        let mut was_plotted = false;
        match command {
            Command::Plot { name } => self.plot(name.trim())?,
            Command::Unplot { name } => board.change(|state| state.plotted.retain(|it| it.name != name)),
            Command::ToggleBody { index } => {
                let Some(name) = scene.sketch.bodies.get(index).map(|&body| scene.names.body(body)) else {
                    return Ok(());
                };
                board.change(|state| was_plotted = state.unplot_all_of(&name));
                let mut quantities =
                    displacement_names(self.model.network.dimensions).iter().filter(|_| !was_plotted);
                quantities.try_for_each(|quantity| self.plot(&format!("{name}.{quantity}")))?;
            }
            Command::ToggleLink { index } => {
                let Some(&Some(spring)) = scene.sketch.springs.get(index) else { return Ok(()) };
                let name = bs_plot::spring_name(&self.model, spring);
                board.change(|state| was_plotted = state.unplot_all_of(&name));
                if !was_plotted && self.plot(&format!("{name}.force")).is_err() {
                    self.plot_reading(format!("{name}.stretch"), Reading::Stretch { spring });
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn plot(&mut self, pattern: &str) -> Result<()> {
        let found =
            Vec::from_iter(self.columns.iter().filter(|name| matches(pattern, name)).take(MOST_PLOTTED));
        if !found.is_empty() {
            self.feed.board.change(|state| found.into_iter().for_each(|name| state.plot(name)));
            return Ok(());
        }
        let reading = self.reading_named(pattern).ok_or_else(|| {
            let cure =
                "plot one of the run's --columns, or a body's displacement or velocity, or click a spring";
            Diagnostic::new(format!("this run has no column {pattern:?}"), cure)
        })?;
        self.plot_reading(pattern.to_owned(), reading);
        Ok(())
    }

    fn reading_named(&self, column: &str) -> Option<Reading> {
        let (body, quantity) = column.rsplit_once('.')?;
        let body = self.model.names.find_body(body).ok()?;
        let (kind, axis) = quantity.split_at_checked(1)?;
        let axis =
            displacement_names(self.model.network.dimensions).iter().position(|name| name[1..] == *axis)?;
        match kind {
            "u" => Some(Reading::Displacement { body, axis }),
            "v" => Some(Reading::Velocity { body, axis }),
            _ => None,
        }
    }

    fn plot_reading(&mut self, name: String, reading: Reading) {
        self.feed.board.change(|state| state.plot(&name));
        let plotted = self.feed.board.state.borrow().plotted_names();
        self.readings.retain(|(known, _)| *known != name && plotted.contains(known));
        self.readings.extend((!self.columns.contains(&name)).then_some((name, reading)));
    }

    fn bodies_read_by(&self, reading: &Reading) -> Vec<usize> {
        match *reading {
            Reading::Displacement { body, .. } | Reading::Velocity { body, .. } => vec![body],
            Reading::Stretch { spring } => self.model.network.element(spring).bodies().collect(),
        }
    }

    fn bodies_to_see(&mut self) -> Vec<usize> {
        self.read_bodies =
            self.readings.iter().flat_map(|(_, reading)| self.bodies_read_by(reading)).collect();
        [&self.feed.scene.sketch.bodies[..], &self.read_bodies].concat()
    }

    /// None if the glance was asked for before the reading was.
    fn read(&self, reading: &Reading, Glance { motion, .. }: &Glance) -> Option<f64> {
        let drawn = self.feed.scene.sketch.bodies.len();
        let place = |body: usize| Some(drawn + self.read_bodies.iter().position(|&read| read == body)?);
        self.bodies_read_by(reading).into_iter().try_for_each(|body| place(body).map(drop))?;
        Some(match *reading {
            Reading::Displacement { body, axis } => motion.u[axis].get(place(body)?),
            Reading::Velocity { body, axis } => motion.v[axis].get(place(body)?),
            Reading::Stretch { spring } => {
                let u = |body, axis: usize| place(body).map_or(0.0, |place| motion.u[axis].get(place));
                self.model.network.element(spring).strain(u).stretch
            }
        })
    }
}

impl Sink for Onlooker {
    fn note(&mut self, note: Diagnostic) {
        self.feed.board.note(note);
    }

    fn rows(&mut self, rows: &[f64]) -> Result<()> {
        self.feed.board.shelf().curves.add_rows(rows);
        Ok(())
    }

    fn wants_glance(&mut self) -> Option<Vec<usize>> {
        self.feed.is_glance_due().then(|| self.bodies_to_see())
    }

    fn glance(&mut self, glance: Glance) {
        let t = self.feed.clock.time(glance.step);
        for (name, reading) in &self.readings {
            let value = self.read(reading, &glance);
            value.into_iter().for_each(|value| self.feed.board.shelf().curves.add_point(name, [t, value]));
        }
        self.feed.show(&glance);
    }
}
