//! Choosing a step that people would have chosen.

use crate::words::{rounded, rounded_down};

/// How many of the longest steps that divide the interval are considered, beside the round ones.
const CANDIDATES: usize = 64;

pub(super) fn divides(step: f64, interval: f64) -> bool {
    let steps = interval / step;
    steps >= 0.5 && (steps - steps.round()).abs() <= 1e-9 * steps
}

/// 5, 2 or 1 times a power of ten, at most `limit`.
pub(super) fn below(limit: f64) -> f64 {
    round_steps(limit, &[5.0, 2.0, 1.0]).next().unwrap_or(rounded_down(limit, 1))
}

pub(super) fn power_of_ten_below(limit: f64) -> f64 {
    round_steps(limit, &[1.0]).next().unwrap_or(limit)
}

/// Longest first, over two decades.
fn round_steps(limit: f64, digits: &[f64]) -> impl Iterator<Item = f64> {
    let decade = libm::exp10(libm::log10(limit).floor());
    let steps = [decade, decade / 10.0]
        .into_iter()
        .flat_map(move |decade| digits.iter().map(move |digit| rounded(digit * decade, 3)));
    steps.filter(move |&step| step <= limit * (1.0 + 1e-9))
}

/// A step between half of `limit` and `limit` that divides `every`. It divides as many of `also` as it can,
/// the earlier ones first, and then has as few digits as it can.
pub(super) fn choose(limit: f64, every: f64, also: &[f64]) -> f64 {
    let dividing = |interval: f64| {
        let fewest = (interval / limit * (1.0 - 1e-9)).ceil().max(1.0);
        (0..CANDIDATES)
            .map(move |more| fewest + more as f64)
            .take_while(move |&steps| steps <= 2.0 * fewest)
            .map(move |steps| interval / steps)
    };
    let longest = dividing(every).next().unwrap_or(limit);
    let round = round_steps(longest, &[5.0, 4.0, 2.5, 2.0, 1.0]);
    let candidates = dividing(every).chain(also.iter().flat_map(|&interval| dividing(interval))).chain(round);
    let fitting = candidates.filter(|&step| step >= 0.499 * longest && divides(step, every));
    let mut fitting = Vec::from_iter(fitting);
    for &interval in also {
        keep_if_any(&mut fitting, |step| divides(step, interval));
    }
    let has_digits = |digits: usize, step: f64| (rounded(step, digits) / step - 1.0).abs() < 1e-13;
    let decimal = keep_if_any(&mut fitting, |step| has_digits(9, step));
    for digits in [6, 2] {
        keep_if_any(&mut fitting, |step| has_digits(digits, step));
    }
    let best = fitting.into_iter().max_by(f64::total_cmp);
    best.map_or(longest, |step| if decimal { rounded(step, 9) } else { step })
}

/// Keeps only the steps that pass `test`, if any does, and says whether one did.
fn keep_if_any(steps: &mut Vec<f64>, test: impl Fn(f64) -> bool) -> bool {
    let passing = Vec::from_iter(steps.iter().copied().filter(|&step| test(step)));
    let any = !passing.is_empty();
    if any {
        *steps = passing;
    }
    any
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_step_divides_the_interval_and_is_round_where_it_can_be() {
        assert_eq!(choose(0.00796, 0.02, &[]), 0.005);
        assert_eq!(choose(0.1, 0.02, &[]), 0.02);
        assert_eq!(choose(0.1, 0.3, &[]), 0.1);
        assert_eq!(choose(0.02, 0.03118, &[0.02]), 0.01559);
        assert_eq!(choose(0.02, 0.03, &[0.02]), 0.01);
        assert_eq!(choose(0.1, 1.0 / 3.0, &[]), 1.0 / 12.0);
    }
}
