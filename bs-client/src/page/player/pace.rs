//! How many steps to take for each frame, so that the model's time keeps up with the clock on the wall.

use std::time::{Duration, Instant};

pub(super) const FRAME: Duration = Duration::from_micros(16_667);
/// A model that cannot keep up plays slower, with a frame about this often.
const LONGEST_FRAME: Duration = Duration::from_millis(40);

pub(super) struct Pace {
    /// When the last frame began.
    pub(super) began: Instant,
    /// The part of a step that the frames so far have left over.
    owed: f64,
    most_steps: f64,
}

impl Pace {
    pub(super) fn new() -> Pace {
        Pace { began: Instant::now(), owed: 0.0, most_steps: 8.0 }
    }

    /// Begins a frame, and returns its steps.
    pub(super) fn steps(&mut self, steps_a_second: f64) -> u64 {
        let elapsed = std::mem::replace(&mut self.began, Instant::now()).elapsed().min(2 * LONGEST_FRAME);
        let due = (self.owed + elapsed.as_secs_f64() * steps_a_second).min(self.most_steps);
        self.owed = due.fract();
        due as u64
    }

    /// Call it when the frame's `steps` have been taken.
    pub(super) fn learn(&mut self, steps: u64) {
        let fitting = steps as f64 * LONGEST_FRAME.div_duration_f64(self.began.elapsed());
        self.most_steps = fitting.clamp(self.most_steps / 2.0, 2.0 * self.most_steps).max(1.0);
    }
}
