//! How many steps a round takes.

use std::time::Duration;

use bs_physics::step_cost;

use super::job::Job;

/// In nanoseconds, how long a round should last: this long, or for each body so long that taking a
/// block through the cache once a round costs little.
const ROUND: f64 = 40e6;
const ROUND_PER_BODY: f64 = 120.0;

/// Fits the steps of a round to the time that a round should take.
#[derive(Default)]
pub(super) struct Pace {
    pub(super) wanted_nanoseconds: f64,
    pub(super) most_steps: u64,
    pub(super) now: Duration,
    /// Of the round in hand.
    pub(super) steps: u64,
    pub(super) began: Duration,
}

impl Pace {
    pub(super) fn new(job: &Job, parts: usize) -> Pace {
        let network = &job.model.network;
        let wanted_nanoseconds = ROUND.max(ROUND_PER_BODY * (network.body_count() / parts) as f64);
        // A cautious guess, which the first rounds correct.
        let guess = wanted_nanoseconds * parts as f64 / (4.0 * step_cost(network, &job.scheme) + 500.0);
        Pace { wanted_nanoseconds, most_steps: guess as u64, ..Pace::default() }
    }

    pub(super) fn end_round(&mut self) {
        if self.steps >= self.most_steps {
            let fitting =
                self.steps as f64 * self.wanted_nanoseconds / (self.now - self.began).as_nanos() as f64;
            self.most_steps = (fitting as u64).clamp(self.steps / 2, 8 * self.steps);
        }
    }
}
