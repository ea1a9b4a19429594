//! The pictures that look at a run's bodies on its way: `--animate`, `--chart state` and `--chart space-time`.

use std::path::Path;

use bs_diagnostic::Result;
use bs_model::{Model, Schedule};
use bs_physics::Spans;
use bs_plot::{Animation, ChartKind, Sight, SpaceTime, Style};

use super::args::Args;
use crate::run::Run;
use crate::sink::Sink;

enum Picture {
    Film(Animation),
    State(Animation),
    Map(SpaceTime),
}

struct Watcher<'a> {
    picture: Picture,
    path: &'a Path,
    /// The step of its next look, and the steps between two.
    next: u64,
    interval: u64,
}

#[derive(Default)]
pub(super) struct Pictures<'a> {
    watchers: Vec<Watcher<'a>>,
    can_break: bool,
}

impl<'a> Pictures<'a> {
    pub(super) fn new(args: &'a Args, model: &Model) -> Result<Self> {
        let film = args.animate.as_ref().map(|_| Animation::film(model, args.colour).map(Picture::Film));
        let chart = match args.chart {
            Some(ChartKind::State) => Some(Animation::still(model, args.colour).map(Picture::State)),
            Some(ChartKind::SpaceTime) => Some(SpaceTime::new(model, args.colour).map(Picture::Map)),
            _ => None,
        };
        let wanted =
            [film.zip(args.animate.as_deref()), chart.zip(args.plot.as_deref())].into_iter().flatten();
        let watchers =
            wanted.map(|(picture, path)| Ok(Watcher { picture: picture?, path, next: 0, interval: 1 }));
        Ok(Pictures {
            watchers: watchers.collect::<Result<_>>()?,
            can_break: !model.network.springs.breakable().is_empty(),
        })
    }

    /// Spreads the looks over what is left of the run after `step`.
    pub(super) fn plan(&mut self, step: u64, schedule: &Schedule) {
        let first = step.max(schedule.start).min(schedule.steps);
        let interval = |looks: usize| (schedule.steps - first).div_ceil(looks as u64 - 1).max(1);
        for watcher in &mut self.watchers {
            (watcher.next, watcher.interval) = match &watcher.picture {
                Picture::Film(_) => (first, interval(Animation::FRAMES)),
                Picture::Map(map) => (first, interval(map.sights())),
                Picture::State(_) => (schedule.steps, 1),
            };
        }
    }

    pub(super) fn next_step(&self) -> Option<u64> {
        self.watchers.iter().map(|watcher| watcher.next).min()
    }

    /// For each picture that is due. All are, where `stop_when` has ended the run.
    pub(super) fn look(&mut self, model: &Model, run: &mut Run, sink: &mut dyn Sink) -> Result<()> {
        let (step, is_stopped) = (run.step(), run.stopped_at().is_some());
        for watcher in self.watchers.iter_mut().filter(|watcher| watcher.next <= step || is_stopped) {
            let bodies = match &watcher.picture {
                Picture::Film(animation) | Picture::State(animation) => {
                    animation.bodies().map(<[usize]>::to_vec)
                }
                Picture::Map(_) => None,
            };
            let broken = if self.can_break { run.broken_springs(sink)? } else { Spans::default() };
            let sight = Sight { t: run.time(), motion: run.look(bodies, sink)?, broken };
            match &mut watcher.picture {
                Picture::Film(animation) | Picture::State(animation) => animation.push(model, &sight),
                Picture::Map(map) => map.push(model, &sight),
            }
            watcher.next = step + watcher.interval;
        }
        Ok(())
    }

    pub(super) fn write(&self, title: &str, style: &Style) -> Result<()> {
        self.watchers.iter().try_for_each(|Watcher { picture, path, .. }| match picture {
            // A run that ends early has no last state.
            Picture::State(state) if state.is_empty() => Ok(()),
            Picture::Film(animation) | Picture::State(animation) => animation.write(path, title, style),
            Picture::Map(map) => map.write(path, title, style),
        })
    }
}
