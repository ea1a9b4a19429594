//! One playing of a model from t = 0.
//!
//! To the server it may be many runs. To hold a body, to go on past the stop or to plot another column, it is
//! resumed from a checkpoint with other overrides, or repeated from the start. Neither changes a bit of its table.

use std::sync::Arc;
use std::time::Instant;

use bs_diagnostic::{Diagnostic, Result, number_text};
use bs_formats::checkpoint::SavedRun;
use bs_model::{HAND, Overrides};
use bs_physics::{Array, RowSteps, Selection, Setting, State, Statistics, Tallies};
use bs_protocol::WorkerCount;

use super::hand::Hand;
use super::plan::Plan;
use super::relay::Relay;
use crate::connection::Server;
use crate::page::curves::Curves;
use crate::page::feed::Feed;
use crate::page::table::Table;
use crate::run::{Run, RunOptions};
use crate::sink::Sink;

/// A new curve gets its past if that takes less than this to compute again.
const LONGEST_REPEAT_SECONDS: f64 = 1.0;
/// Between two frames, a hand makes up to so many moves, and before it lets go, so many.
const MOVES_A_FRAME: u64 = 16;
const MOST_LAST_MOVES: usize = 2000;
/// So few springs are asked in every frame whether they have broken. That takes a snapshot.
const FEW_SPRINGS: usize = 50_000;

pub(super) struct Take {
    pub(super) plan: Plan,
    pub(super) relay: Relay,
    server: Server,
    workers: WorkerCount,
    /// None before it has begun, and after a failure.
    run: Option<Run>,
    /// The last step that it is known to have reached.
    step: u64,
    pub(super) hand: Option<Hand>,
    pub(super) is_touched: bool,
    pub(super) is_finished: bool,
    can_break: bool,
}

fn no_run() -> Diagnostic {
    Diagnostic::new("the run has failed", "restart it first")
}

impl Take {
    pub(super) fn new(plan: Plan, feed: Feed, server: Server, workers: WorkerCount) -> Take {
        Take {
            can_break: !plan.model.network.springs.breakable().is_empty(),
            plan,
            relay: Relay {
                feed,
                table: None,
                width: 1,
                is_endless: false,
                is_racing: false,
                heard: Instant::now(),
            },
            server,
            workers,
            run: None,
            step: 0,
            hand: None,
            is_touched: false,
            is_finished: false,
        }
    }

    /// From t = 0, with an empty table.
    pub(super) fn begin(&mut self) -> Result<()> {
        self.abandon();
        self.step = 0;
        self.is_touched = false;
        self.relay.is_endless = self.plan.stop().is_none();
        let first_row = self.plan.clock().time(self.plan.schedule.start);
        let table = Table::new(&self.plan.columns, first_row).map_err(|warning| self.relay.note(warning));
        self.relay.table = table.ok().map(Arc::new);
        {
            let mut shelf = self.relay.feed.board.shelf();
            shelf.table.clone_from(&self.relay.table);
            shelf.curves = Curves::default();
        }
        self.start(None)
    }

    pub(super) fn abandon(&mut self) {
        self.step = self.run.take().map_or(self.step, |run| run.step());
        self.hand = None;
        self.is_finished = false;
    }

    pub(super) fn has_run(&self) -> bool {
        self.run.is_some()
    }

    pub(super) fn inputs(&self) -> Vec<f64> {
        self.run.iter().flat_map(Run::inputs).copied().take(self.plan.model.inputs.len()).collect()
    }

    /// With the sink, which is about to wait for the server.
    fn run(&mut self) -> Result<(&mut Run, &mut Relay)> {
        self.relay.heard = Instant::now();
        Ok((self.run.as_mut().ok_or_else(no_run)?, &mut self.relay))
    }

    fn overrides(&self) -> Overrides {
        let mut more_columns = self.relay.feed.board.state.borrow().plotted_names();
        more_columns.retain(|name| !self.plan.columns.contains(name));
        Overrides {
            more_columns,
            is_open_ended: self.relay.is_endless,
            held_body: self.hand.as_ref().filter(|hand| hand.at.is_some()).map(|hand| hand.body),
            ..self.plan.overrides.clone()
        }
    }

    /// Replaces the run on the server, and brings the new one to the present step.
    fn start(&mut self, resume: Option<SavedRun>) -> Result<()> {
        self.run = None;
        self.relay.heard = Instant::now();
        // A resumed run would only repeat the notes.
        let (is_resumed, mut unread) = (resume.is_some(), Vec::new());
        let options = RunOptions {
            overrides: self.overrides(),
            workers: Some(self.workers),
            resume,
            ..RunOptions::default()
        };
        let sink: &mut dyn Sink = if is_resumed { &mut unread } else { &mut self.relay };
        let mut run = Run::start(&mut self.plan.file, &self.server, options, sink)?;
        run.set_lost_cure("restart the run");
        self.relay.width = 1 + run.ready.columns.len();
        let plotted = self.relay.feed.board.state.borrow().plotted_names();
        {
            let mut shelf = self.relay.feed.board.shelf();
            shelf.run = Some(run.ready.run);
            shelf.curves.follow(&run.ready.columns, &plotted);
        }
        self.run = Some(run);
        self.advance_to(self.step)
    }

    /// Goes on from a checkpoint, which is made to fit the present overrides.
    fn resume(&mut self) -> Result<()> {
        let (run, relay) = self.run()?;
        let mut saved = run.checkpoint(relay)?;
        let overrides = self.overrides();
        let model = &mut self.plan.model;
        let columns = model.columns(&overrides)?;
        saved.header.settings.columns = columns.header();
        saved.statistics = vec![Statistics::default(); columns.layout.width()];
        saved.setup.modes.extend(model.setup.modes.clone());
        // A running sum that a new column needs counts from now.
        let (tallies, whole) = (Tallies::for_columns(&columns.columns), Selection::whole(&model.network));
        let layout = State::zeros(&model.network, self.plan.schedule.method, tallies, &whole);
        if !saved.state.has_layout_of(&layout) {
            let fill = |(name, per, zeros): (&str, _, &[f64])| {
                let known = saved.state.named().find(|(known, ..)| *known == name);
                Array { name: name.into(), per, values: known.map_or(zeros, |(.., values)| values).to_vec() }
            };
            saved.state = layout.named().map(fill).collect();
        }
        saved.inputs.truncate(model.inputs.len());
        saved.next_inputs.truncate(model.inputs.len());
        for &value in self.hand.iter().flat_map(|hand| &hand.at).flatten() {
            saved.inputs.push(Setting { value, ..Setting::default() });
            saved.next_inputs.push(value);
        }
        self.start(Some(saved))
    }

    fn advance_to(&mut self, step: u64) -> Result<()> {
        let (run, relay) = self.run()?;
        run.advance(step, relay)?;
        let is_finished = run.step() >= run.ready.schedule.steps;
        if is_finished {
            run.finish(relay)?;
        }
        if let Some(t) = run.stopped_at() {
            relay.note(Diagnostic::note(format!("stop_when ended the run at t = {}", number_text(t)), ""));
        }
        // A run with no end also tells of the steps between its rows.
        relay.feed.board.shelf().curves.add_rows(run.row());
        self.step = run.step();
        self.is_finished = is_finished;
        Ok(())
    }

    /// A hand moves its body meanwhile.
    pub(super) fn advance(&mut self, steps: u64) -> Result<()> {
        self.grip()?;
        let end = self.step.saturating_add(steps);
        for moves in (1..=steps.min(MOVES_A_FRAME)).rev() {
            if !self.move_hand(moves)? {
                break;
            }
            self.advance_to(self.step + (end - self.step) / moves)?;
        }
        if self.step < end && !self.is_finished { self.advance_to(end) } else { Ok(()) }
    }

    /// As fast as it goes, until the end or a command.
    pub(super) fn race(&mut self) -> Result<()> {
        self.relay.is_racing = true;
        let raced = self.advance_to(bs_protocol::MOST_STEPS);
        self.relay.is_racing = false;
        raced
    }

    /// The steps to the next row, if no more than `most`.
    pub(super) fn steps_to_next_row(&self, most: u64) -> u64 {
        let rows = RowSteps { first: 0, every: self.plan.schedule.every, last: u64::MAX };
        (rows.from(self.step + 1) - self.step).min(most.max(1))
    }

    /// Pins a frame of the present step. One that `stays` on the screen is worth a snapshot.
    pub(super) fn show(&mut self, stays: bool) -> Result<()> {
        let needs_snapshot = self.can_break && (stays || self.plan.model.stated_springs() <= FEW_SPRINGS);
        let (run, relay) = self.run()?;
        if needs_snapshot {
            run.broken_springs(relay)?;
        }
        let glance = run.glance(relay.feed.bodies(), relay)?;
        relay.feed.show(&glance);
        Ok(())
    }

    /// Learns of a lost server or worker while the run stands still.
    pub(super) fn keep_in_touch(&mut self) -> Result<()> {
        let (run, relay) = self.run()?;
        run.glance(Vec::new(), relay).map(drop)
    }

    /// Has the run measure every column that is plotted.
    pub(super) fn feed_curves(&mut self) -> Result<()> {
        let board = self.relay.feed.board.clone();
        let plotted = board.state.borrow().plotted_names();
        if plotted.iter().all(|name| board.shelf().curves.is_fed(name)) {
            return Ok(());
        }
        let can_repeat =
            !self.is_touched && self.step as f64 * self.plan.step_seconds < LONGEST_REPEAT_SECONDS;
        match (self.has_run(), can_repeat) {
            (true, true) => self.start(None),
            (true, false) if !self.is_finished => self.resume(),
            (false, true) => self.start(None).map(|()| self.abandon()),
            _ => {
                let cure = "restart the run to see it";
                board.change(|state| {
                    state.refuse(Diagnostic::new("the run has ended without that column", cure))
                });
                Ok(())
            }
        }
    }

    /// Whether the user may change its course now.
    pub(super) fn check_touch(&self) -> Result<()> {
        match self.run.as_ref().ok_or_else(no_run)?.stopped_at() {
            Some(_) => Err(Diagnostic::new("the run has ended, as its stop_when holds", "restart it first")),
            None => Ok(()),
        }
    }

    /// From now on it has no end, and no guard counts on a bound for its energy. Returns whether that is new.
    fn touch(&mut self) -> bool {
        self.is_touched = true;
        !std::mem::replace(&mut self.relay.is_endless, true)
    }

    pub(super) fn set_input(&mut self, name: &str, value: f64) -> Result<()> {
        if self.touch() {
            self.resume()?;
        }
        self.run()?.0.set(name, value)
    }

    /// Has the run hold the hand's body where it is, unless it does already.
    pub(super) fn grip(&mut self) -> Result<()> {
        let Some(body) = self.hand.as_ref().filter(|hand| hand.at.is_none()).map(|hand| hand.body) else {
            return Ok(());
        };
        let (run, relay) = self.run()?;
        let motion = run.glance(vec![body], relay)?.motion;
        self.hand
            .iter_mut()
            .for_each(|hand| hand.at = Some(motion.u.iter().map(|axis| axis.get(0)).collect()));
        self.touch();
        self.resume()
    }

    /// Returns whether it has moved.
    fn move_hand(&mut self, moves: u64) -> Result<bool> {
        let (Some(run), Some(at)) = (&mut self.run, self.hand.as_mut().and_then(|hand| hand.go_on(moves)))
        else {
            return Ok(false);
        };
        HAND.iter().zip(at).try_for_each(|(input, &value)| run.set(input, value)).map(|()| true)
    }

    /// The hand first gets to its aim and comes to rest, which takes at least two steps.
    pub(super) fn release(&mut self) -> Result<()> {
        if self.hand.is_none() {
            return Ok(());
        }
        self.grip()?;
        for _ in 0..MOST_LAST_MOVES {
            if self.hand.as_ref().is_none_or(Hand::has_arrived) || self.is_finished {
                break;
            }
            self.advance(1)?;
        }
        self.advance_to(self.step + 1)?;
        self.hand = None;
        if self.is_finished { Ok(()) } else { self.resume() }
    }
}
