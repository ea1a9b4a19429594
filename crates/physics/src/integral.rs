//! The displacement and the velocity that an acceleration gives, from rest.
//!
//! Time is cut into octaves, from each power of two to the next. Each gets a table of knots when it is first needed,
//! so the motion at one time depends on nothing else about the run.

use std::sync::{Arc, OnceLock};

/// The first octave starts at zero and ends at `2^-EARLIEST`.
const EARLIEST: i32 = 40;
const OCTAVES: usize = 128;
/// An octave starts with so many pieces. Each is halved until it is integrated to rounding, or is at the limits.
const PIECES: u32 = 64;
const MOST_HALVINGS: u32 = 40;
const MOST_KNOTS: usize = 1 << 18;

/// What is integrated.
pub(crate) trait Acceleration {
    fn at(&self, t: f64) -> f64;
    /// The times between `from` and `to` at which it has a corner, if it is linear between those.
    fn corners(&self, from: f64, to: f64) -> Option<&[f64]>;
    /// No value between two times is larger in size.
    fn greatest_size(&self, from: f64, to: f64) -> f64;
}

#[derive(Clone, Copy, Debug, Default)]
struct Knot {
    t: f64,
    u: f64,
    v: f64,
}

/// For each octave, from its start to its end. Clones share them.
#[derive(Clone, Debug)]
pub(crate) struct Knots(Arc<[OnceLock<Vec<Knot>>; OCTAVES]>);

impl Default for Knots {
    fn default() -> Self {
        Knots(Arc::new(std::array::from_fn(|_| OnceLock::new())))
    }
}

/// They only repeat what the acceleration says.
impl PartialEq for Knots {
    fn eq(&self, _: &Knots) -> bool {
        true
    }
}

impl Knots {
    /// `[u, v]` at time `t`.
    pub(crate) fn motion_at(&self, acceleration: &impl Acceleration, t: f64) -> [f64; 2] {
        if t <= 0.0 {
            return [0.0; 2];
        }
        let octave = (libm::ilogb(t).saturating_add(EARLIEST + 1)).clamp(0, OCTAVES as i32 - 1);
        let knots = self.of_octave(acceleration, octave as usize);
        let before = knots[knots[1..].partition_point(|knot| knot.t <= t)];
        let (Knot { u, v, .. }, _) = before.moved_to(acceleration, t);
        [u, v]
    }

    fn of_octave(&self, acceleration: &impl Acceleration, octave: usize) -> &[Knot] {
        self.0[octave].get_or_init(|| {
            let earlier =
                octave.checked_sub(1).and_then(|before| self.of_octave(acceleration, before).last());
            let mut knots = vec![earlier.copied().unwrap_or_default()];
            let (start, end) = (knots[0].t, libm::scalbn(1.0, octave as i32 - EARLIEST));
            match acceleration.corners(start, end) {
                Some(corners) => {
                    corners.iter().chain([&end]).for_each(|&t| extend(&mut knots, acceleration, t, 0))
                }
                None => (1..=PIECES).for_each(|piece| {
                    let t = start + (end - start) * f64::from(piece) / f64::from(PIECES);
                    extend(&mut knots, acceleration, t, MOST_HALVINGS);
                }),
            }
            knots
        })
    }
}

/// Adds the knots up to time `t`.
fn extend(knots: &mut Vec<Knot>, acceleration: &impl Acceleration, t: f64, halvings: u32) {
    let start = knots[knots.len() - 1];
    let ((whole, seen), middle) = (start.moved_to(acceleration, t), 0.5 * (start.t + t));
    let is_doubtful = || {
        let from_rest =
            |from: f64, to: f64| Knot { t: from, ..Knot::default() }.moved_to(acceleration, to).0.v;
        let miss = from_rest(start.t, t) - from_rest(start.t, middle) - from_rest(middle, t);
        // A pulse or a jump may lie between the samples, so those at the ends count too, and the bounds of the formula.
        let [first, centre, last] = [start.t, middle, t].map(|t| acceleration.at(t));
        let by_simpson = from_rest(start.t, t) - (t - start.t) * (first + 4.0 * centre + last) / 6.0;
        let size = (seen + first.abs() + last.abs()) * (t - start.t);
        miss.abs() > 1e-12 * size + 1e-16 * start.v.abs()
            || by_simpson.abs() > 1e-3 * size + 1e-16 * start.v.abs()
            || (halvings > MOST_HALVINGS / 2 && acceleration.greatest_size(start.t, t) > 8.0 * seen)
    };
    if halvings > 0 && knots.len() < MOST_KNOTS && is_doubtful() {
        extend(knots, acceleration, middle, halvings - 1);
        extend(knots, acceleration, t, halvings - 1);
    } else {
        knots.push(whole);
    }
}

impl Knot {
    /// By Gauss's rule with four points. It also gives the largest size of acceleration that it saw.
    fn moved_to(self, acceleration: &impl Acceleration, t: f64) -> (Knot, f64) {
        const RULE: [(f64, f64); 4] = [
            (0.069_431_844_202_973_71, 0.173_927_422_568_726_92),
            (0.330_009_478_207_571_87, 0.326_072_577_431_273_05),
            (0.669_990_521_792_428_1, 0.326_072_577_431_273_05),
            (0.930_568_155_797_026_2, 0.173_927_422_568_726_92),
        ];
        let (span, mut mean, mut moment, mut seen) = (t - self.t, 0.0, 0.0, 0.0f64);
        for (share, weight) in RULE {
            let value = acceleration.at(self.t + share * span);
            mean += weight * value;
            moment += weight * (1.0 - share) * value;
            seen = seen.max(value.abs());
        }
        (Knot { t, u: self.u + span * (self.v + span * moment), v: self.v + span * mean }, seen)
    }
}
