//! How fast each part of a run is computed, from the time that its worker takes to answer.

use std::time::Duration;

/// A figure is the mean over about this much of the run.
const PERIOD: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(crate) struct Speedometer {
    /// None until the first round, which may be that of a resumed run.
    step: Option<u64>,
    steps: u64,
    busy: Vec<Duration>,
    due: Duration,
}

impl Speedometer {
    /// Call it whenever a round may have ended. Now and then it returns each part's steps in a second.
    pub(crate) fn measure(
        &mut self,
        step: u64,
        answer_times: impl ExactSizeIterator<Item = Duration>,
        now: Duration,
    ) -> Option<Vec<f64>> {
        self.steps += step.checked_sub(self.step.replace(step)?).filter(|&steps| steps > 0)?;
        self.busy.resize(answer_times.len(), Duration::ZERO);
        self.busy.iter_mut().zip(answer_times).for_each(|(busy, took)| *busy += took);
        if now < self.due {
            return None;
        }
        self.due = now + PERIOD;
        let steps = std::mem::take(&mut self.steps) as f64;
        Some(self.busy.drain(..).map(|busy| steps / busy.as_secs_f64().max(1e-9)).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_rounds_that_take_steps_are_timed() {
        let mut meter = Speedometer::default();
        let mut round = |step, milliseconds: [u64; 2], now| {
            meter.measure(
                step,
                milliseconds.map(Duration::from_millis).into_iter(),
                Duration::from_millis(now),
            )
        };
        assert_eq!(round(500, [9, 9], 0), None);
        assert_eq!(round(600, [250, 500], 500), Some(vec![400.0, 200.0]));
        assert_eq!(round(700, [125, 250], 800), None);
        assert_eq!(round(700, [999, 999], 1600), None);
        assert_eq!(round(800, [125, 250], 1900), Some(vec![800.0, 400.0]));
    }
}
