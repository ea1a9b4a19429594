//! The step that resolves an expression in `t`.
//!
//! Samples of the whole expression would miss a narrow pulse. But its parts, such as `t - 5`, change sign where
//! the pulse is. So the times at which any part switches are found first, and the whole is examined around those.

use bs_analysis::extremes;
use bs_physics::Program;

use super::switches::parts;

const SAMPLES: usize = 61;
const MOST_SWITCHES_OF_A_PART: usize = 8;
const MOST_LANDMARKS: usize = 96;

/// Bounds the operations evaluated in the search for landmarks.
const EFFORT: usize = 2_000_000;

/// The largest second difference over a step, as a share of the amplitude. For a sine it is `(omega*step)²`.
const BEND: f64 = 0.01;

/// Steps between two jumps. The impulse between them is uncertain by one step.
const STEPS_BETWEEN_JUMPS: f64 = 200.0;

/// Steps for a straight ramp across the whole range, which has no bend to go by.
const STEPS_ON_A_RAMP: f64 = 16.0;

/// A tension is probed at a stretch and a rate that hide none of its terms.
fn evaluate(program: &Program, t: f64) -> f64 {
    program.evaluate(&[t, 0.37, 0.21])
}

pub(super) fn resolving_step(program: &Program, start: f64, end: f64) -> f64 {
    if start >= end {
        return f64::INFINITY;
    }
    let probe = Probe { program, start, end, instant: 1e-11 * end };
    let landmarks = probe.landmarks();
    let mut stretches = Vec::new();
    for (place, pair) in landmarks.windows(2).enumerate() {
        let between = probe.samples().step_by(4).filter(|t| (pair[0]..pair[1]).contains(t));
        stretches.extend(between.chain([pair[0]]).map(|t| probe.outwards(t, pair[1])));
        stretches.push(probe.outwards(landmarks[place + 1], pair[0]));
    }
    let values = stretches.iter().flatten().map(|&(_, value)| value).filter(|value| value.is_finite());
    let [low, high] = extremes(values);
    let amplitude = 0.5 * (high - low);
    if amplitude <= 1e-9 * high.abs() {
        return f64::INFINITY;
    }
    let smooth = stretches.iter().map(|values| smooth_step(values, BEND * amplitude));
    let ramps = landmarks.windows(2).map(|pair| probe.ramp_step(pair[0], pair[1], high - low));
    smooth.chain(ramps).fold(probe.step_between_jumps(&landmarks, amplitude), f64::min)
}

/// `values` are at distances 0, w, 2w, 4w, ... from one time.
fn smooth_step(values: &[(f64, f64)], allowed: f64) -> f64 {
    let bends =
        values.windows(2).skip(1).map(|pair| (pair[0].0, (values[0].1 - 2.0 * pair[0].1 + pair[1].1).abs()));
    let mut too_long = bends.filter(|&(_, bend)| bend > allowed);
    too_long.next().map_or(f64::INFINITY, |(width, bend)| width * (allowed / bend).sqrt().max(0.5))
}

struct Probe<'a> {
    program: &'a Program,
    start: f64,
    end: f64,
    /// Times closer than this are the same time.
    instant: f64,
}

impl Probe<'_> {
    /// Unevenly spaced, so that no period hides between them.
    fn samples(&self) -> impl Iterator<Item = f64> {
        let share = |n: usize| (n as f64 + (0.618_033_988_75 * (n * n) as f64).fract()) / SAMPLES as f64;
        (1..SAMPLES).map(move |n| self.start + (self.end - self.start) * share(n))
    }

    /// Distances and values from just past `from`, with the distance doubling until it would pass `towards`.
    fn outwards(&self, from: f64, towards: f64) -> Vec<(f64, f64)> {
        let (side, room) = ((towards - from).signum(), (towards - from).abs() - 2.0 * self.instant);
        let distances = std::iter::successors(Some(100.0 * self.instant), |distance| Some(2.0 * distance));
        let distances = [0.0].into_iter().chain(distances.take_while(|&distance| distance < room).take(40));
        distances
            .map(|distance| (distance, evaluate(self.program, from + side * (self.instant + distance))))
            .collect()
    }

    fn ramp_step(&self, from: f64, to: f64, range: f64) -> f64 {
        let rise = evaluate(self.program, to - self.instant) - evaluate(self.program, from + self.instant);
        if rise.is_finite() { (to - from) * range / (rise.abs() * STEPS_ON_A_RAMP) } else { f64::INFINITY }
    }

    fn step_between_jumps(&self, landmarks: &[f64], amplitude: f64) -> f64 {
        let jump = |t: f64| {
            (evaluate(self.program, t + self.instant) - evaluate(self.program, t - self.instant)).abs()
        };
        let is_large = |jump: f64| jump > 0.05 * amplitude;
        let first = is_large(evaluate(self.program, self.start + self.instant).abs()).then_some(self.start);
        let inner = landmarks[1..landmarks.len() - 1].iter().copied().filter(|&t| is_large(jump(t)));
        let jumps = Vec::from_iter(first.into_iter().chain(inner));
        jumps.windows(2).map(|pair| (pair[1] - pair[0]) / STEPS_BETWEEN_JUMPS).fold(f64::INFINITY, f64::min)
    }

    /// In order: the start, the times at which a part of the expression switches, and the end.
    fn landmarks(&self) -> Vec<f64> {
        let (mut found, mut spent) = (Vec::new(), 0);
        for part in parts(self.program, Program::TIME) {
            let beside = found.iter().flat_map(|t| [t - self.instant, t + self.instant]);
            let mut times =
                Vec::from_iter(self.samples().chain(beside).chain([self.start + self.instant, self.end]));
            times.sort_by(f64::total_cmp);
            let states = Vec::from_iter(times.iter().map(|&t| (t, evaluate(&part, t))));
            let switches =
                states.windows(2).filter(|pair| pair[0].1 != pair[1].1 && !(pair[0].1 + pair[1].1).is_nan());
            found.extend(
                switches.take(MOST_SWITCHES_OF_A_PART).map(|pair| self.bisect(&part, pair[0], pair[1].0)),
            );
            found.sort_by(f64::total_cmp);
            found.dedup_by(|later, earlier| *later - *earlier < 4.0 * self.instant);
            spent += part.ops().len() * (times.len() + 40 * MOST_SWITCHES_OF_A_PART);
            if spent > EFFORT || found.len() > MOST_LANDMARKS {
                break;
            }
        }
        found.retain(|&t| t > self.start + 4.0 * self.instant && t < self.end - 4.0 * self.instant);
        [&[self.start][..], &found, &[self.end]].concat()
    }

    fn bisect(&self, part: &Program, (mut before, state): (f64, f64), mut after: f64) -> f64 {
        for _ in 0..40 {
            let middle = 0.5 * (before + after);
            *(if evaluate(part, middle) == state { &mut before } else { &mut after }) = middle;
        }
        after
    }
}
