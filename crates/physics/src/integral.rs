//! The displacement and the velocity that an acceleration gives, from rest.
//!
//! Time is cut into octaves, from each power of two to the next. Each gets a table of knots when it is first needed,
//! so the motion at one time depends on nothing else about the run.

use std::sync::{Arc, OnceLock};

/// The first octave starts at zero and ends at `2^-EARLIEST`.
const EARLIEST: i32 = 40;
const OCTAVES: usize = 128;
/// An octave starts with so many pieces. Each is halved until it is integrated to rounding.
const PIECES: u32 = 64;
const MOST_HALVINGS: u32 = 40;
/// Enough for some 100,000 cycles in an octave. Past them the motion is not a number, which fails the run.
const MOST_KNOTS: usize = 1 << 20;

/// Two rules of degree 11, as the places on one side of the middle, from 0 to 1, and their weights.
const GAUSS: [(f64, f64); 3] = [
    (0.238_619_186_083_196_9, 0.467_913_934_572_691),
    (0.661_209_386_466_264_5, 0.360_761_573_048_138_6),
    (0.932_469_514_203_152, 0.171_324_492_379_170_36),
];
const LOBATTO: [(f64, f64); 4] = [
    (0.0, 128.0 / 525.0),
    (0.468_848_793_470_714_2, 0.431_745_381_209_862_6),
    (0.830_223_896_278_567, 0.276_826_047_361_565_9),
    (1.0, 1.0 / 21.0),
];

/// What is integrated.
pub(crate) trait Acceleration {
    fn at(&self, t: f64) -> f64;
    /// The times between `from` and `to` at which it has a corner, if it is linear between those.
    fn corners(&self, from: f64, to: f64) -> Option<&[f64]>;
    /// No value between two times is larger in size.
    fn greatest_size(&self, from: f64, to: f64) -> f64;
    fn rounding_error(&self, t: f64) -> f64;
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
        let Knot { u, v, .. } = before.moved(t, Averages::new(&GAUSS, acceleration, before.t, t));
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
    let (averages, middle) = (Averages::new(&GAUSS, acceleration, start.t, t), 0.5 * (start.t + t));
    // Only Lobatto's rule looks at the ends, so the two disagree wherever a jump lies.
    let disagrees = || {
        let miss = (Averages::new(&LOBATTO, acceleration, start.t, t).mean - averages.mean).abs();
        miss > 1e-12 * averages.largest + f64::EPSILON * (start.v / (t - start.t)).abs()
            && miss > 8.0 * acceleration.rounding_error(middle)
    };
    // A pulse between the samples shows in the bounds of one half. If it shows in both, the bounds are only loose.
    let hides_a_pulse = || {
        let is_larger = |from, to| acceleration.greatest_size(from, to) > 8.0 * averages.largest;
        halvings > MOST_HALVINGS / 2 && is_larger(start.t, middle) != is_larger(middle, t)
    };
    if halvings == 0 || !(disagrees() || hides_a_pulse()) {
        knots.push(start.moved(t, averages));
    } else if knots.len() >= MOST_KNOTS || start.v.is_nan() {
        knots.extend([start.t, t].map(|t| Knot { t, u: f64::NAN, v: f64::NAN }));
    } else {
        extend(knots, acceleration, middle, halvings - 1);
        extend(knots, acceleration, t, halvings - 1);
    }
}

/// Of the acceleration between two times.
#[derive(Clone, Copy, Default)]
struct Averages {
    mean: f64,
    /// With the share of the time that is still to come as a weight.
    moment: f64,
    /// The largest size among the samples.
    largest: f64,
}

impl Averages {
    fn new(rule: &[(f64, f64)], acceleration: &impl Acceleration, from: f64, to: f64) -> Averages {
        let mut averages = Averages::default();
        for (share, weight) in
            rule.iter().flat_map(|&(place, weight)| [-place, place].map(|it| (0.5 + 0.5 * it, 0.5 * weight)))
        {
            let value = acceleration.at(from + share * (to - from));
            averages.mean += weight * value;
            averages.moment += weight * (1.0 - share) * value;
            averages.largest = averages.largest.max(value.abs());
        }
        averages
    }
}

impl Knot {
    fn moved(self, t: f64, Averages { mean, moment, .. }: Averages) -> Knot {
        let span = t - self.t;
        Knot { t, u: self.u + span * (self.v + span * moment), v: self.v + span * mean }
    }
}
