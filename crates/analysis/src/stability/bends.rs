//! Bends and jumps in a tension. A body with much energy can cross them in a step, however gentle their slopes.

use bs_physics::Program;

use crate::numbers::extremes;

const EVEN_SAMPLES: usize = 64;
/// The gaps between samples that are searched for a jump.
const SUSPECTS: usize = 4;
/// A jump at rest counts as a ramp over this share of the reach, because a body can rattle on it.
const RATTLE_SHARE: f64 = 1e-5;

#[derive(Clone, Copy)]
struct Sample {
    d: f64,
    tension: f64,
    slope: f64,
}

/// The change of tension that the slopes do not account for.
fn unexplained([a, b]: [Sample; 2]) -> f64 {
    (b.tension - a.tension - 0.5 * (a.slope + b.slope) * (b.d - a.d)).abs()
}

/// The slope of a linear spring whose automatic step would follow them, among the `stretches` that `energy` reaches.
pub(super) fn equivalent_slope(program: &Program, t: f64, stretches: &[f64], energy: f64) -> f64 {
    let sample = |d: f64| {
        let point = [t, d, 0.0];
        Sample { d, tension: program.evaluate(&point), slope: program.greater_slope(point, Program::STRETCH) }
    };
    let [low, high] = extremes(stretches.iter().copied());
    let even = (0..EVEN_SAMPLES).map(|n| low + (high - low) * (n as f64 + 0.382) / EVEN_SAMPLES as f64);
    let mut samples = Vec::from_iter(even.chain(stretches.iter().copied()).map(sample));
    samples.retain(|sample| (sample.tension + sample.slope).is_finite());
    samples.sort_by(|a, b| a.d.total_cmp(&b.d));
    let [least, most] = extremes(samples.iter().map(|sample| sample.tension));
    if most - least <= 1e-9 * most.abs() {
        return 0.0;
    }
    let [_, steepest] = extremes(samples.iter().map(|sample| sample.slope.abs()));
    let width = ((most - least) / steepest).max(1e-6 * (high - low));

    let mut gaps = Vec::from_iter(samples.windows(2).map(|pair| [pair[0], pair[1]]));
    gaps.sort_by(|a, b| unexplained(*b).total_cmp(&unexplained(*a)));
    let narrow = |[a, b]: [Sample; 2], _| {
        let middle = sample(0.5 * (a.d + b.d));
        if unexplained([a, middle]) > unexplained([middle, b]) { [a, middle] } else { [middle, b] }
    };
    let [_, jump] = extremes(gaps.iter().take(SUSPECTS).map(|&gap| unexplained((0..30).fold(gap, narrow))));
    let ramp = RATTLE_SHARE * (high - low);
    let rattle = match program.has_slope([t, 0.0, 0.0], Program::STRETCH) {
        true => 0.0,
        false => (sample(ramp).tension - sample(-ramp).tension) / (2.0 * ramp),
    };
    // Some three steps across a bend, and no more than 0.3% of the energy gained or lost at a jump.
    let slopes = [0.25 * energy / (width * width), 2000.0 * jump * jump / energy, rattle];
    slopes.into_iter().filter(|slope| slope.is_finite()).fold(0.0, f64::max)
}
