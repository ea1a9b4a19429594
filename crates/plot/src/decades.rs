//! Tells rows by decade from their times, since a saved table has nothing else to go by.

/// How many times as long as the shortest the last interval must be.
const LEAST_GROWTH: f64 = 5.0;

/// Whether each time is one factor later than the one before, to within rounding to whole steps.
/// A run's first row at t = 0 and its last row may fall anywhere.
pub fn is_by_decade(times: impl Iterator<Item = f64>) -> bool {
    let mut times = Vec::from_iter(times.skip_while(|&time| time == 0.0));
    times.pop();
    let [_, .., before, last] = times[..] else { return false };
    // No step is longer than this.
    let shortest = times.windows(2).map(|pair| pair[1] - pair[0]).fold(times[0], f64::min);
    let factor = last / before;
    let fits = |pair: &[f64]| (pair[1] - factor * pair[0]).abs() <= (1.0 + factor) * shortest;
    let first_interval = times[1] - times[0];
    shortest > 0.0 && last - before >= LEAST_GROWTH * first_interval && times.windows(2).all(fits)
}

#[cfg(test)]
mod tests {
    use bs_physics::{Every, RowSteps};

    use super::*;

    #[test]
    fn only_times_that_grow_by_one_factor_are_by_decade() {
        for (count, first) in [(1, 0), (3, 0), (10, 0), (10, 50), (200, 0)] {
            let rows = RowSteps { first, every: Every::PerDecade { count, step: 0.07 }, last: 123_456 };
            assert!(is_by_decade(rows.of_round(0, rows.last).map(|step| 0.07 * step as f64)), "{rows:?}");
        }
        let fine_then_coarse = (0..100).chain((100..5000).step_by(20)).map(f64::from);
        assert!(!is_by_decade(fine_then_coarse));
        assert!(!is_by_decade((0..50).map(f64::from)));
        assert!(!is_by_decade((0..50).map(|n| f64::from(1000 + 100 * n))));
        assert!(!is_by_decade([1.0, 10.0, f64::NAN, 1e3, 1e4, 1e5].into_iter()));
    }
}
