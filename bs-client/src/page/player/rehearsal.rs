//! A quick run before the one that is shown. It tells how far the bodies will go, and at what speed to play.

use std::f64::consts::TAU;
use std::time::{Duration, Instant};

use bs_diagnostic::{Diagnostic, Result};
use bs_physics::Motion;
use bs_plot::Sketch;
use bs_protocol::WorkerCount;

use super::plan::{Plan, round_below, typical_period};
use crate::connection::Server;
use crate::page::scene::interleaved;
use crate::run::{Run, RunOptions};
use crate::sink::{Sink, Wish};

/// It is planned for the first of these, and given up after the second.
const BUDGET_SECONDS: f64 = 0.25;
const DEADLINE: Duration = Duration::from_secs(2);
const MOST_BODIES: usize = 100_000;
const MOST_FRAMES: usize = 160;
const MOST_NUMBERS: usize = 300_000;
/// Of a run with no end.
const MOST_STEPS: u64 = 20_000;

/// On the screen, a swing should take the first of these, and must take the second.
const EASY_SWING_SECONDS: f64 = 1.2;
const QUICKEST_SWING_SECONDS: f64 = 0.25;
/// A run should play for no less than this, and for no more than the first of these that its swings allow.
const SHORTEST_SECONDS: f64 = 6.0;
const LONGEST_SECONDS: [f64; 2] = [60.0, 120.0];

#[derive(Default)]
pub(super) struct Rehearsal {
    frames: Vec<Motion>,
}

struct Deadline(Instant);

impl Sink for Deadline {
    fn note(&mut self, _: Diagnostic) {}

    fn poll(&mut self) -> Result<Wish> {
        if Instant::now() < self.0 { Ok(Wish::GoOn) } else { Err(Diagnostic::interrupted()) }
    }
}

impl Rehearsal {
    /// One that fails keeps the frames that it has. The real run will meet the same failure, and report it.
    pub(super) fn of(plan: &Plan, sketch: &Sketch, server: &Server) -> Rehearsal {
        let mut rehearsal = Rehearsal::default();
        if plan.model.network.body_count() <= MOST_BODIES && rehearsal.run(plan, sketch, server).is_err() {
            // The last frames before a failure may be wild.
            rehearsal.frames.truncate(3 * rehearsal.frames.len() / 4);
        }
        rehearsal
    }

    fn run(&mut self, plan: &Plan, sketch: &Sketch, server: &Server) -> Result<()> {
        let all = if plan.stop().is_some() { plan.schedule.steps } else { MOST_STEPS };
        let steps = all.min((BUDGET_SECONDS / plan.step_seconds) as u64);
        let frames =
            (MOST_NUMBERS / (sketch.bodies.len() * plan.model.network.dimensions)).min(MOST_FRAMES) as u64;
        let sink = &mut Deadline(Instant::now() + DEADLINE);
        let (overrides, workers) = (plan.overrides.clone(), Some(WorkerCount::Exactly(1)));
        let options = RunOptions { overrides, workers, ..RunOptions::default() };
        let mut run = Run::start(&mut plan.file.clone(), server, options, sink)?;
        for frame in 0..=frames {
            run.advance((steps as f64 * frame as f64 / frames as f64) as u64, sink)?;
            self.frames.push(run.look(Some(sketch.bodies.clone()), sink)?);
        }
        Ok(())
    }

    pub(super) fn preview(&self) -> Vec<f32> {
        self.frames.iter().flat_map(|motion| interleaved(&motion.u, 0..motion.u[0].len())).collect()
    }

    /// The model's time in a second: a round number, and real time if that is near.
    pub(super) fn speed(&self, plan: &Plan, sketch: &Sketch) -> f64 {
        let size = sketch.size().filter(|_| plan.model.network.held.is_empty());
        let swing = self.swing_time(size).unwrap_or_else(|| typical_period(&plan.model));
        let mut speed = swing / EASY_SWING_SECONDS;
        if plan.model.network.body_count() > MOST_BODIES {
            // Only long waves can be seen in it, and they are slow: as fast as one core can go, if there is time.
            let fastest = plan.schedule.step / plan.step_seconds;
            speed = plan.stop().map_or(fastest, |stop| fastest.min(stop / SHORTEST_SECONDS));
        } else if let Some(stop) = plan.stop() {
            let mut hurried = LONGEST_SECONDS.into_iter().map(|seconds| stop / seconds);
            let hurried = hurried.find(|&hurried| hurried < swing / QUICKEST_SWING_SECONDS);
            speed = speed.max(hurried.unwrap_or(0.0)).min(stop / SHORTEST_SECONDS);
        }
        if (0.45..1.7).contains(&speed) { 1.0 } else { round_below(1.4 * speed) }
    }

    /// The period of a sine with the same spread of displacements and speeds. A net of that `size` which nothing holds
    /// may wander, and then has the time that a body takes to cross a quarter of it.
    fn swing_time(&self, size: Option<f64>) -> Option<f64> {
        let (first, count) = (self.frames.first()?, self.frames.len() as f64);
        let (mut spread, mut speeds) = (0.0, 0.0);
        for (axis, body) in
            (0..first.u.len()).flat_map(|axis| (0..first.u[0].len()).map(move |body| (axis, body)))
        {
            let places = || self.frames.iter().map(|motion| motion.u[axis].get(body));
            let mean = places().sum::<f64>() / count;
            spread += places().map(|u| (u - mean) * (u - mean)).sum::<f64>();
            speeds += self.frames.iter().map(|motion| motion.v[axis].get(body)).map(|v| v * v).sum::<f64>();
        }
        let typical_speed = (speeds / (count * first.u[0].len() as f64)).sqrt();
        let crossing = size.map_or(f64::INFINITY, |size| 0.25 * size / typical_speed);
        Some((TAU * (spread / speeds).sqrt()).min(crossing)).filter(|time| time.is_normal())
    }
}
