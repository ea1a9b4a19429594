//! The corners and jumps of a tension, wherever they lie in the stretch or in its rate.

use bs_physics::{Binary, Op, Program, Unary};

use super::switches::parts;

/// Corners are sought between these powers of ten, on both sides of zero. Any nearer to zero count as at zero.
const DECADES: std::ops::RangeInclusive<i32> = -12..=6;
const MOST_PARTS: usize = 32;
const MOST_CORNERS: usize = 16;

/// A corner is examined within this share of its place, and again `CLOSER` times as near.
const WIDTH: f64 = 1e-9;
const CLOSER: f64 = 16.0;

/// The slope on one side of an impact is at least this many times that on the other.
const IMPACT_RATIO: f64 = 4.0;

/// A place where a part of the tension switches. The whole may still be smooth there.
#[derive(Clone, Copy)]
pub(super) struct Corner<'a> {
    tension: &'a Program,
    /// The values of the other variables.
    point: [f64; 3],
    variable: u8,
    pub(super) place: f64,
}

/// Along `variable`, with the others as at `point`.
pub(super) fn corners(tension: &Program, point: [f64; 3], variable: u8) -> Vec<Corner<'_>> {
    if !tension.uses(variable) || !tension.ops().iter().any(is_sharp) {
        return Vec::new();
    }
    let origin = Corner { tension, point, variable, place: 0.0 };
    let sizes = DECADES.map(|decade| libm::exp10(f64::from(decade)));
    let mut samples = Vec::from_iter(sizes.flat_map(|size| [-size, size]));
    let mut places = Vec::new();
    for part in parts(tension, variable).take(MOST_PARTS) {
        samples.sort_by(f64::total_cmp);
        let state = |place: f64| part.evaluate(&origin.moved(place));
        let states = Vec::from_iter(samples.iter().map(|&place| (place, state(place))));
        let switches =
            states.windows(2).filter(|pair| pair[0].1 != pair[1].1 && !(pair[0].1 + pair[1].1).is_nan());
        for place in switches.map(|pair| switch_between(state, pair[0].0, pair[1].0)) {
            if places.len() < MOST_CORNERS && !places.contains(&place) {
                places.push(place);
                // A later part may switch twice around this place, as `abs(d - 5) < 1` does.
                samples.extend((place != 0.0).then_some(place));
            }
        }
    }
    places.into_iter().map(|place| Corner { place, ..origin }).collect()
}

fn is_sharp(op: &Op) -> bool {
    use Binary::*;
    match op {
        Op::Unary(unary) => {
            matches!(unary, Unary::Abs | Unary::Sign | Unary::Floor | Unary::Ceil | Unary::Round)
        }
        Op::Binary(binary) => {
            matches!(binary, Less | LessOrEqual | Greater | GreaterOrEqual | Min | Max | Remainder)
        }
        _ => false,
    }
}

/// By bisection, to the last digit.
fn switch_between(state: impl Fn(f64) -> f64, mut below: f64, mut above: f64) -> f64 {
    if below < 0.0 && above > 0.0 {
        return 0.0;
    }
    let first = state(below);
    loop {
        let middle = 0.5 * (below + above);
        if middle <= below || middle >= above {
            return below;
        }
        *(if state(middle) == first { &mut below } else { &mut above }) = middle;
    }
}

impl Corner<'_> {
    /// Whether the tension jumps upwards, which can trap a body. A drop, as when a spring breaks, cannot.
    pub(super) fn jumps(&self) -> bool {
        self.inner_share() > 0.9
    }

    /// Whether it rises with no finite slope: a jump, or the root of a power law.
    pub(super) fn is_upright(&self) -> bool {
        self.inner_share() > 1.2 / CLOSER
    }

    /// The steeper slope, if the other side is slack beside it.
    pub(super) fn impact_slope(&self) -> Option<f64> {
        let width = (WIDTH * self.place.abs()).max(1e-12);
        let [below, above] =
            [-width, width].map(|offset| self.tension.greater_slope(self.moved(offset), self.variable));
        let steeper = below.max(above);
        let is_impact = steeper.is_finite() && steeper > IMPACT_RATIO * below.min(above).abs();
        (is_impact && !self.is_upright()).then_some(steeper)
    }

    /// The share of the change around the corner that is a rise in the innermost part. A line has `1/CLOSER`.
    fn inner_share(&self) -> f64 {
        let width = WIDTH * self.place.abs();
        let [before, just_before, just_after, after] = [-1.0, -1.0 / CLOSER, 1.0 / CLOSER, 1.0]
            .map(|share| self.tension.evaluate(&self.moved(share * width)));
        let rise = just_after - just_before;
        let change = (just_before - before).abs() + rise.abs() + (after - just_after).abs();
        if rise > 1e3 * self.tension.rounding_error(self.moved(width)) { rise / change } else { 0.0 }
    }

    fn moved(&self, offset: f64) -> [f64; 3] {
        let mut point = self.point;
        point[usize::from(self.variable)] = self.place + offset;
        point
    }
}
