//! Takes the page's commands, and plays a model at the speed that the user has chosen.

mod hand;
mod library;
mod pace;
mod plan;
mod plotting;
mod rehearsal;
mod relay;
mod staging;
mod take;
mod watcher;

use std::sync::Arc;
use std::time::Duration;

use bs_diagnostic::{Diagnostic, Result};
use bs_model::{Overrides, find_input};
use bs_protocol::WorkerCount;

use self::hand::Hand;
use self::library::{Library, Opened};
pub(crate) use self::library::{Opening, OwnFile};
use self::pace::{FRAME, Pace};
use self::take::Take;
use self::watcher::Watcher;
use super::board::Board;
use super::command::Command;
use super::message::Message;
use super::site::Site;
use super::state::Phase;
use crate::connection::Server;

/// How often a run that stands still is looked after.
const IDLE: Duration = Duration::from_millis(250);
/// The plots of a run with no end keep so many seconds of play.
const WINDOW_SECONDS: f64 = 30.0;
/// A step goes to the next row, unless that is more than this many seconds of play away.
const LONGEST_STEP_SECONDS: f64 = 0.25;

pub(crate) struct Player {
    board: Arc<Board>,
    server: Server,
    workers: WorkerCount,
    library: Library,
    /// The last good model, and its run.
    stage: Option<(Opened, Take)>,
    /// The example that is open; None for the user's own file.
    example: Option<String>,
    /// One in the file stays until that is mended. One in a parameter goes with the next good value.
    file_mistake: Option<Message>,
    slider_mistake: Option<Message>,
    failure: Option<Message>,
    is_playing: bool,
    /// Nothing plays until a browser has come.
    has_been_seen: bool,
    speed: Option<f64>,
    usual_speed: f64,
    pace: Pace,
    /// Whether the run is past the frame on the board.
    is_frame_stale: bool,
    scenes: u64,
}

impl Player {
    /// The page shows that it is loading until `play` is called.
    pub(crate) fn new(
        site: &Site,
        server: Server,
        opening: Opening,
        overrides: Overrides,
        workers: Option<WorkerCount>,
    ) -> Result<Player> {
        let board = site.board.clone();
        let watcher = Watcher::start(board.clone())
            .map_err(|error| Diagnostic::failure(format!("cannot start a thread: {error}"), ""))?;
        board.change(|state| {
            state.can_steer = true;
            state.usual_speed = 1.0;
            if let Opening::File(OwnFile { path, .. }) = &opening {
                state.file = Some(path.display().to_string());
            }
        });
        Ok(Player {
            library: Library { opening, overrides, examples: board.examples.clone(), watcher },
            board,
            server,
            workers: workers.unwrap_or(WorkerCount::Auto),
            stage: None,
            example: None,
            file_mistake: None,
            slider_mistake: None,
            failure: None,
            is_playing: true,
            has_been_seen: false,
            speed: Some(1.0),
            usual_speed: 1.0,
            pace: Pace::new(),
            is_frame_stale: false,
            scenes: 0,
        })
    }

    /// Until the process ends.
    pub(crate) fn play(mut self) -> ! {
        let mut command = match &self.library.opening {
            Opening::File(_) => Some(Command::Open { example: None }),
            Opening::Example(name, _) => Some(Command::Open { example: Some(name.clone()) }),
            Opening::Nothing => None,
        };
        loop {
            let is_idle = command.is_none();
            let outcome =
                command.map_or(Ok(()), |command| self.obey(command)).and_then(|()| self.go_on(is_idle));
            if let (Err(error), Some((_, take))) = (outcome, &mut self.stage) {
                take.abandon();
                self.failure = Some(error.into());
            }
            self.publish();
            let patience =
                if self.is_moving() { FRAME.saturating_sub(self.pace.began.elapsed()) } else { IDLE };
            command = self.board.inbox.next(patience);
        }
    }

    fn take(&mut self) -> Option<&mut Take> {
        self.stage.as_mut().map(|(_, take)| take)
    }

    /// A run with no end rests while no page is open.
    fn is_moving(&self) -> bool {
        let has_audience =
            |take: &Take| self.board.has_visitors() || self.has_been_seen && !take.relay.is_endless;
        let can_move = |take: &Take| take.has_run() && !take.is_finished && has_audience(take);
        self.is_playing && self.stage.as_ref().is_some_and(|(_, take)| can_move(take))
    }

    fn publish(&self) {
        let take = self.stage.as_ref().map(|(_, take)| take);
        let window = WINDOW_SECONDS * self.speed.unwrap_or(0.0).max(self.usual_speed);
        let window = take.filter(|take| take.relay.is_endless).map(|_| window);
        self.board.shelf().curves.window = window;
        self.board.change(|state| {
            state.phase = match take {
                None if self.file_mistake.is_some() => Phase::Failed,
                None => Phase::Empty,
                Some(take) if !take.has_run() => Phase::Failed,
                Some(take) if take.is_finished => Phase::Finished,
                Some(_) if self.is_playing => Phase::Playing,
                Some(_) => Phase::Paused,
            };
            state.speed = self.speed;
            state.usual_speed = self.usual_speed;
            state.window = window;
            state.is_touched = take.is_some_and(|take| take.is_touched);
            state.inputs = take.map(Take::inputs).unwrap_or_default();
            state.mistake = self.slider_mistake.clone().or(self.file_mistake.clone());
            state.is_slider_at_fault = self.slider_mistake.is_some();
            state.failure.clone_from(&self.failure);
        });
    }

    /// An error is the run's failure. A command that cannot be met is only refused.
    fn obey(&mut self, command: Command) -> Result<()> {
        let has_ended = self.take().is_some_and(|take| take.is_finished || !take.has_run());
        match command {
            Command::Play => {
                self.is_playing = true;
                self.pace = Pace::new();
                if has_ended { self.restart() } else { Ok(()) }
            }
            Command::Pause => {
                self.is_playing = false;
                Ok(())
            }
            Command::Step if has_ended => Ok(()),
            Command::Step => self.step(),
            Command::Restart => self.restart(),
            Command::Speed { value } => {
                self.speed = value.map(|value| value.clamp(1e-3 * self.usual_speed, 1e3 * self.usual_speed));
                Ok(())
            }
            Command::Open { example } => {
                self.is_playing = true;
                self.open(example, true)
            }
            Command::Reload if self.example.is_none() => self.open(None, self.stage.is_none()),
            Command::Reload => Ok(()),
            Command::Parameter { name, value } => self.set_parameter(Some((name, value))),
            Command::Reset => self.set_parameter(None),
            Command::Input { name, value } => self.set_input(&name, value),
            Command::Pull { body, to } => self.pull(body, to),
            Command::Release => {
                self.is_frame_stale = true;
                let Some((_, take)) = &mut self.stage else { return Ok(()) };
                take.check_touch().map_or_else(|error| refuse(&self.board, error), |()| take.release())
            }
            plot => self.take().map_or(Ok(()), |take| plotting::obey(take, plot)),
        }
    }

    /// Takes the steps that are due, and pins a frame if one is wanted.
    fn go_on(&mut self, is_idle: bool) -> Result<()> {
        self.has_been_seen |= self.board.has_visitors();
        let is_moving = self.is_moving();
        if is_moving && self.speed.is_none() {
            // A race lasts until the next command, so the page must hear first of the last.
            self.publish();
        }
        let Some((_, take)) = self.stage.as_mut().filter(|(_, take)| take.has_run()) else { return Ok(()) };
        if take.hand.as_ref().is_some_and(Hand::is_abandoned) {
            take.release()?;
            self.is_frame_stale = true;
        }
        if self.is_playing && take.is_finished && take.hand.is_some() {
            take.grip()?;
        }
        if is_moving && self.speed.is_none() && take.hand.is_none() {
            take.race()?;
            self.is_frame_stale = true;
        } else if is_moving && self.pace.began.elapsed() >= FRAME {
            let steps = self.pace.steps(self.speed.unwrap_or(self.usual_speed) / take.plan.schedule.step);
            if steps > 0 {
                take.advance(steps)?;
                self.pace.learn(steps);
                self.is_frame_stale = true;
            }
        }
        let stays = !is_moving || take.is_finished;
        if self.is_frame_stale && (stays || self.board.is_frame_wanted()) {
            self.is_frame_stale = false;
            take.show(stays)
        } else if is_idle && !is_moving && self.board.has_visitors() {
            take.keep_in_touch()
        } else {
            Ok(())
        }
    }

    fn step(&mut self) -> Result<()> {
        self.is_playing = false;
        self.is_frame_stale = true;
        let Some((_, take)) = &mut self.stage else { return Ok(()) };
        let most = LONGEST_STEP_SECONDS * self.usual_speed / take.plan.schedule.step;
        take.advance(take.steps_to_next_row(most as u64))
    }

    fn set_input(&mut self, name: &str, value: f64) -> Result<()> {
        let Some((_, take)) = &mut self.stage else { return Ok(()) };
        match take.check_touch().and_then(|()| find_input(&take.plan.model.inputs, name, value)) {
            Ok(_) => take.set_input(name, value),
            Err(error) => refuse(&self.board, error),
        }
    }

    /// While the run is paused, the body is moved only when it is let go.
    fn pull(&mut self, drawn: usize, to: Vec<f64>) -> Result<()> {
        let Some((_, take)) = self.stage.as_mut().filter(|(_, take)| take.check_touch().is_ok()) else {
            return Ok(());
        };
        let body = take.relay.feed.scene.sketch.bodies.get(drawn).copied();
        let Some(body) = body.filter(|_| to.len() == take.plan.model.network.dimensions) else {
            return Ok(());
        };
        // Another tab may have a hand on another body.
        if take.hand.as_ref().is_some_and(|hand| hand.body != body) {
            return refuse(&self.board, Diagnostic::new("another body is being held", "let that go first"));
        }
        if let Err(error) = take.plan.model.check_can_hold(body) {
            return refuse(&self.board, error);
        }
        take.hand.get_or_insert_with(|| Hand::new(&take.plan.model, body)).aim(to);
        Ok(())
    }
}

fn refuse(board: &Board, error: Diagnostic) -> Result<()> {
    board.change(|state| state.refuse(error));
    Ok(())
}
