//! An axis as one of plotters' coordinates, with as many labels as fit.
//!
//! Plotters chooses the round numbers; this file keeps their labels short and apart.
//! A logarithmic axis is plotters' linear one over exponents. Its own `LogCoord` has no ticks below 10⁻¹⁶,
//! where errors of energy lie, and none before the first whole decade.

use std::collections::HashSet;
use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};
use plotters::coord::types::RangedCoordf64;

use super::axis::{Scale, Ticks};
use super::numbers::{decade, fixed, power_of_ten, rounded, ten_to};
use crate::canvas::font::{self, SMALL};

const WIDEST_NAME: f64 = 130.0;
const NARROWEST_NAME: f64 = 40.0;

#[derive(Clone)]
pub(crate) struct Ruler {
    pub(crate) scale: Scale,
    /// Rising values, and their texts.
    pub(crate) labels: Vec<(f64, String)>,
    /// Values that get a light grid line and no label.
    minor: Vec<f64>,
    /// The factor and offset that all labels share, such as `×10⁻⁶ + 1.5`.
    pub(crate) note: String,
}

impl Ranged for Ruler {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, limits: (i32, i32)) -> i32 {
        RangedCoordf64::from(0.0..1.0).map(&self.scale.share(*value).clamp(0.0, 1.0), limits)
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let labelled = || self.labels.iter().map(|label| label.0).collect();
        if hint.weight().allow_light_points() { self.minor.clone() } else { labelled() }
    }

    fn range(&self) -> Range<f64> {
        self.scale.restore(self.scale.low)..self.scale.restore(self.scale.high)
    }
}

impl ValueFormatter<f64> for Ruler {
    fn format_ext(&self, value: &f64) -> String {
        self.labels.iter().find(|label| label.0 == *value).map(|label| label.1.clone()).unwrap_or_default()
    }
}

impl Ruler {
    /// With as many labels as fit comfortably in `length`. Plotters would let them overlap.
    pub(crate) fn new(scale: Scale, ticks: &Ticks, length: f64, horizontal: bool) -> Ruler {
        let mut most = match ticks {
            Ticks::Names(names) => names.len().min((length / (1.3 * SMALL)) as usize).max(1),
            _ => ((length / if horizontal { 62.0 } else { 26.0 }) as usize).clamp(5, 10) + 1,
        };
        let gap = if matches!(ticks, Ticks::Names(_) | Ticks::Marks(_)) { 8.0 } else { 16.0 };
        loop {
            let mut ruler = Ruler { scale, labels: Vec::new(), minor: Vec::new(), note: String::new() };
            match ticks {
                Ticks::Hidden => {}
                Ticks::Names(names) => ruler.label_names(names, most, horizontal.then_some(length)),
                Ticks::Marks(marks) => ruler.labels = marks.iter().map(shortened).collect(),
                _ if scale.log && scale.high - scale.low >= 0.8 => ruler.label_decades(most),
                _ => ruler.label_numbers(ticks, most),
            }
            let is_within = |value: &f64| (-1e-4..1.0 + 1e-4).contains(&scale.share(*value));
            ruler.labels.retain(|label| is_within(&label.0));
            ruler.labels.dedup_by_key(|label| label.0);
            ruler.minor.retain(is_within);
            let room = |label: &str| if horizontal { font::width(label, SMALL) + gap } else { 1.2 * SMALL };
            let are_apart = |(low, below): &(f64, String), (high, above): &(f64, String)| {
                (scale.share(*high) - scale.share(*low)) * length >= room(below).midpoint(room(above))
            };
            if matches!(ticks, Ticks::Marks(_)) {
                ruler.labels.dedup_by(|later, earlier| !are_apart(earlier, later));
            }
            if most == 1 || ruler.labels.is_sorted_by(are_apart) {
                return ruler;
            }
            most -= 1;
        }
    }

    pub(crate) fn label_width(&self) -> f64 {
        font::widest(self.labels.iter().map(|(_, label)| label), SMALL)
    }

    fn label_names(&mut self, names: &[String], most: usize, width: Option<f64>) {
        let slot = width.map_or(WIDEST_NAME, |width| width / names.len() as f64 - 10.0);
        // A name that is left out cannot be guessed from its neighbours, so shortening all of them comes first.
        let short = all_shortened(names, slot);
        let names = short.as_deref().unwrap_or(names);
        let shown = (1_u32..).zip(names).step_by(names.len().div_ceil(most).max(1));
        let room = slot.max(0.7 * WIDEST_NAME);
        self.labels = shown.map(|(place, name)| (place.into(), font::fit(name, SMALL, room))).collect();
    }

    fn label_numbers(&mut self, ticks: &Ticks, most: usize) {
        let Scale { exponent, unit, .. } = self.scale;
        let linear = |end: f64| if self.scale.log { libm::exp10(end - f64::from(exponent)) } else { end };
        let (low, high) = (linear(self.scale.low), linear(self.scale.high));
        // A round offset comes off every label where they would differ only in their last digits.
        let coarse = ten_to(decade(high - low) + 2);
        let offset = if high - low > 2e-4 * low.abs() { 0.0 } else { (low / coarse).round() * coarse };

        // Ticks are counted in grains of at most a thousandth of the span, so that plotters' sums are exact.
        let grain = decade(high - low) - 3;
        let [first, last] = [low, high].map(|end| (end - offset) / ten_to(grain));
        // Nine times plotters' round steps gives 45°, 90° and 180°.
        let stride = if *ticks == Ticks::Degrees && (high - low) * unit > 90.0 { 9.0 } else { 1.0 };
        let mut counts = round_numbers(first..last, stride, most);
        let all_multiples = |counts: &[f64], zeros| counts.iter().all(|count| count % ten_to(zeros) == 0.0);
        if *ticks == Ticks::Whole {
            counts.retain(|&count| all_multiples(&[count], (-grain - exponent).max(0)));
        }

        // Very large and very small labels share a power of ten, and all have as many decimals.
        let size = exponent + grain + decade(first.abs().max(last.abs()));
        let plain_sizes = if *ticks == Ticks::Whole { -3..=8 } else { -3..=4 };
        let shared = if plain_sizes.contains(&size) { 0 } else { size };
        let last_digit = exponent + grain - shared;
        let zeros = (0..9).rfind(|&zeros| all_multiples(&counts, zeros)).unwrap_or(0);
        let text = |count: f64| fixed(count * ten_to(last_digit), (-last_digit - zeros).max(0) as usize);
        let label = |count: f64| ((count * ten_to(grain) + offset) * unit, text(count));
        self.labels = counts.into_iter().map(label).collect();
        let factor = (shared != 0).then(|| format!("×{}", power_of_ten(shared)));
        let sign = if offset < 0.0 { '−' } else { '+' };
        let shift = (offset != 0.0).then(|| format!("{sign} {}", rounded(offset.abs() * unit, 14)));
        self.note = Vec::from_iter(factor.into_iter().chain(shift)).join(" ");
    }

    fn label_decades(&mut self, most: usize) {
        let Scale { low, high, .. } = self.scale;
        let label = |(factor, decade): (u8, i32)| {
            let value = f64::from(factor) * ten_to(decade);
            match factor {
                _ if low > -4.0 && high < 5.0 => (value, fixed(value, (-decade).max(0) as usize)),
                1 => (value, power_of_ten(decade)),
                _ => (value, format!("{factor}×{}", power_of_ten(decade))),
            }
        };
        let decades = low.floor() as i32..=high.ceil() as i32;
        let digits = decades.flat_map(|decade| (1..=9).map(move |factor| (factor, decade)));
        if high - low < most as f64 {
            self.minor = digits.clone().map(|tick| label(tick).0).collect();
        }
        let hundredths = round_numbers(100.0 * low..100.0 * high, 1.0, most);
        let is_labelled = |&(factor, decade): &(u8, i32)| match high - low < (most as f64 / 3.0).min(2.5) {
            true => matches!(factor, 1 | 2 | 5),
            false => factor == 1 && hundredths.contains(&f64::from(100 * decade)),
        };
        self.labels = digits.filter(is_labelled).map(label).collect();
    }
}

/// Plotters' choice of at most `most` round multiples of `stride`, with slack so that rounding loses neither end.
fn round_numbers(range: Range<f64>, stride: f64, most: usize) -> Vec<f64> {
    let strides = RangedCoordf64::from(range.start / stride - 1e-3..range.end / stride + 1e-3);
    strides.key_points(most).into_iter().map(|count| count * stride).collect()
}

/// How far the labels of the first and the last mark reach past the ends of a horizontal axis.
pub(super) fn overhangs(ticks: &Ticks) -> [f64; 2] {
    let Ticks::Marks(marks) = ticks else { return [0.0; 2] };
    [marks.first(), marks.last()]
        .map(|mark| mark.map_or(0.0, |it| 0.5 * font::width(&shortened(it).1, SMALL)))
}

fn shortened((value, name): &(f64, String)) -> (f64, String) {
    (*value, font::fit(name, SMALL, WIDEST_NAME))
}

/// The names cut to `room`, in the middle or else at the end, if they can still be told apart.
fn all_shortened(names: &[String], room: f64) -> Option<Vec<String>> {
    let cut =
        |head_share| Vec::from_iter(names.iter().map(|name| font::shorten(name, SMALL, room, head_share)));
    let are_distinct = |short: &Vec<String>| HashSet::<_>::from_iter(short).len() == names.len();
    [0.5, 1.0].into_iter().filter(|_| room >= NARROWEST_NAME).map(cut).find(are_distinct)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::super::axis::Axis;
    use super::super::extent::Extent;
    use super::*;

    fn ruler(low: f64, high: f64, log: bool) -> Ruler {
        let scale = Scale::new(&Axis { log, tight: true, ..Axis::default() }, Extent::of([low, high]));
        Ruler::new(scale, &Ticks::Numbers, 140.0, false)
    }

    fn written(low: f64, high: f64, log: bool) -> String {
        let Ruler { labels, note, .. } = ruler(low, high, log);
        labels.into_iter().map(|(_, label)| label + " ").chain([note]).collect::<String>().trim().into()
    }

    #[test]
    fn labels_are_round_and_share_their_exponent_and_offset() {
        assert_eq!(written(-0.2, 0.3, false), "−0.2 −0.1 0.0 0.1 0.2 0.3");
        assert_eq!(written(0.0, 4e300, false), "0 1 2 3 4 ×10³⁰⁰");
        assert_eq!(written(1.5 - 2.1e-9, 1.5 + 2.1e-9, false), "−2 −1 0 1 2 ×10⁻⁹ + 1.5");
        assert_eq!(written(0.0, 0.0, false), "−1.0 −0.5 0.0 0.5 1.0");
    }

    #[test]
    fn logarithmic_labels_suit_the_span() {
        assert_eq!(written(0.01, 100.0, true), "0.01 0.1 1 10 100");
        assert_eq!(written(1e-20, 1.0, true), "10⁻²⁰ 10⁻¹⁵ 10⁻¹⁰ 10⁻⁵ 10⁰");
        assert_eq!(written(1.0, 20.0, true), "1 2 5 10 20");
        assert_eq!(written(2.0, 6.0, true), "2 3 4 5 6");
    }

    proptest! {
        #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]
        #[test]
        fn any_range_gets_a_few_short_distinct_labels(a: f64, b: f64, closeness in 0..20_i32, log: bool) {
            let b = if closeness == 0 { b } else { a * (1.0 - libm::exp10(f64::from(-closeness))) };
            let [a, b] = [a, b].map(|end| if log { end.abs().max(5e-324) } else { end });
            let Ruler { scale, labels, .. } = ruler(a, b, log);
            prop_assert!((1..=8).contains(&labels.len()), "{labels:?}");
            prop_assert!(labels.iter().all(|(value, label)| (-0.01..1.01).contains(&scale.share(*value)) && label.chars().count() <= 10), "{labels:?}");
            prop_assert!(labels.windows(2).all(|pair| pair[0].1 != pair[1].1), "{labels:?}");
        }
    }
}
