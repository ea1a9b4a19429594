//! Round values along an axis, and their labels.

use std::collections::HashSet;

use super::SMALL;
use super::axis::{Scale, Ticks};
use super::numbers::{decimals, fixed, power_of_ten, round_step, rounded};
use crate::canvas::font;

const WIDEST_NAME: f64 = 130.0;
const NARROWEST_NAME: f64 = 40.0;

/// Places are shares of the axis's length.
#[derive(Default)]
pub struct Ruler {
    pub labels: Vec<(f64, String)>,
    pub minor: Vec<f64>,
    /// The factor and offset that all labels share, such as `×10⁻⁶ + 1.5`.
    pub note: String,
}

impl Ruler {
    /// With as many labels as fit comfortably in `length`.
    pub fn new(scale: &Scale, ticks: &Ticks, length: f64, horizontal: bool) -> Ruler {
        let roomy = if horizontal { 62.0 } else { 26.0 };
        let mut most = match ticks {
            Ticks::Names(names) => names.len().min((length / (1.3 * SMALL)) as usize).max(1),
            _ => ((length / roomy) as usize).clamp(5, 10),
        };
        loop {
            let ruler = match ticks {
                Ticks::Hidden => Ruler::default(),
                Ticks::Names(names) => Ruler::of_names(scale, names, most, horizontal.then_some(length)),
                _ if scale.log => Ruler::logarithmic(scale, most),
                _ => Ruler::linear(scale, ticks, most),
            };
            if most == 1 || !ruler.is_crowded(length, horizontal) {
                return ruler;
            }
            most -= 1;
        }
    }

    pub fn label_width(&self) -> f64 {
        font::widest(self.labels.iter().map(|(_, label)| label), SMALL)
    }

    fn is_crowded(&self, length: f64, horizontal: bool) -> bool {
        let room = |label: &str| if horizontal { font::width(label, SMALL) + 8.0 } else { 1.2 * SMALL };
        self.labels
            .windows(2)
            .any(|pair| (pair[1].0 - pair[0].0) * length < room(&pair[0].1).midpoint(room(&pair[1].1)))
    }

    fn of_names(scale: &Scale, names: &[String], most: usize, width: Option<f64>) -> Ruler {
        let slot = width.map(|width| width / names.len() as f64 - 10.0);
        let room = slot.map_or(WIDEST_NAME, |slot| slot.max(0.7 * WIDEST_NAME));
        // A name that is left out cannot be guessed from its neighbours, so shortening all of them comes first.
        let short = slot.and_then(|slot| all_shortened(names, slot));
        let label = |index: usize| {
            short.as_ref().map_or_else(|| font::fit(&names[index], SMALL, room), |short| short[index].clone())
        };
        let shown = (0..names.len()).step_by(names.len().div_ceil(most).max(1));
        let labels = shown.map(|index| (scale.share(index as f64 + 1.0), label(index)));
        Ruler { labels: labels.collect(), ..Ruler::default() }
    }

    fn linear(scale: &Scale, ticks: &Ticks, most: usize) -> Ruler {
        let unit = libm::exp10(scale.exponent.into());
        let offset = offset(scale.low, scale.high);
        let (low, high) = (scale.low - offset, scale.high - offset);
        let least = (high - low) / most as f64;
        let step = match ticks {
            Ticks::Whole => round_step(least.max(1.0 / unit)),
            Ticks::Degrees if (10.0..=180.0).contains(&(least * unit)) => {
                [15.0, 30.0, 45.0, 90.0].into_iter().find(|&step| step >= least * unit).unwrap_or(180.0)
                    / unit
            }
            _ => round_step(least),
        };
        let size = scale.exponent + (libm::log10(low.abs().max(high.abs())) + 1e-9).floor() as i32;
        let plain = if *ticks == Ticks::Whole { -3..=8 } else { -3..=4 };
        let exponent = if plain.contains(&size) { 0 } else { size };
        let factor = libm::exp10((scale.exponent - exponent).into());
        let label = |value: f64| {
            (scale.share_of_reduced(value + offset), fixed(value * factor, decimals(step * factor)))
        };
        let mut note = if exponent == 0 { String::new() } else { format!("×{} ", power_of_ten(exponent)) };
        if offset != 0.0 {
            note += &format!("{} {}", if offset < 0.0 { '−' } else { '+' }, rounded(offset.abs() * unit, 14));
        }
        Ruler {
            labels: multiples(step, low, high).map(label).collect(),
            minor: Vec::new(),
            note: note.trim().into(),
        }
    }

    fn logarithmic(scale: &Scale, most: usize) -> Ruler {
        let span = scale.high - scale.low;
        if span < 0.8 {
            return Ruler::within_a_decade(scale, most);
        }
        let at = |factors: &'static [u8]| {
            let decades = scale.low.floor() as i32..=scale.high.ceil() as i32;
            let all = decades.flat_map(move |decade| factors.iter().map(move |&factor| (factor, decade)));
            all.map(|(factor, decade)| {
                (scale.share_of_reduced(f64::from(decade) + libm::log10(factor.into())), factor, decade)
            })
            .filter(|(share, ..)| (-1e-9..=1.0 + 1e-9).contains(share))
        };
        let stride = round_step((span / most as f64).max(1.0)) as i32;
        let plain = scale.low > -4.0 && scale.high < 5.0;
        let label = |(share, factor, decade): (f64, u8, i32)| match factor {
            _ if plain => {
                (share, fixed(f64::from(factor) * libm::exp10(decade.into()), (-decade).max(0) as usize))
            }
            1 => (share, power_of_ten(decade)),
            _ => (share, format!("{factor}×{}", power_of_ten(decade))),
        };
        let labelled = at(if span < 2.5 && 3.0 * span <= most as f64 + 1.0 { &[1, 2, 5] } else { &[1] });
        let minor = at(if span <= 10.0 {
            &[1, 2, 3, 4, 5, 6, 7, 8, 9]
        } else if stride <= 5 {
            &[1]
        } else {
            &[]
        });
        Ruler {
            labels: labelled.filter(|(.., decade)| decade % stride == 0).map(label).collect(),
            minor: minor.map(|(share, ..)| share).collect(),
            note: String::new(),
        }
    }

    /// The labels of a linear axis, moved to their logarithmic places.
    fn within_a_decade(scale: &Scale, most: usize) -> Ruler {
        let exponent = f64::from(scale.exponent);
        let mut linear = *scale;
        (linear.low, linear.high) = (libm::exp10(scale.low - exponent), libm::exp10(scale.high - exponent));
        linear.high = linear.high.max(linear.low * (1.0 + 1e-13));
        let mut ruler = Ruler::linear(&linear, &Ticks::Numbers, most);
        for (share, _) in &mut ruler.labels {
            let growth = (linear.high - linear.low) / linear.low;
            *share = libm::log1p(*share * growth) / libm::log1p(growth);
        }
        ruler
    }
}

/// The names cut to `room`, in the middle or else at the end, if they can still be told apart.
fn all_shortened(names: &[String], room: f64) -> Option<Vec<String>> {
    if room < NARROWEST_NAME {
        return None;
    }
    let mut ways = [font::fit, font::fit_start]
        .into_iter()
        .map(|cut| Vec::from_iter(names.iter().map(|name| cut(name, SMALL, room))));
    ways.find(|short| short.iter().collect::<HashSet<_>>().len() == names.len())
}

/// A round number to take off every label, where they would otherwise differ only in their last digits.
fn offset(low: f64, high: f64) -> f64 {
    if high - low > 2e-4 * low.abs() {
        return 0.0;
    }
    let grain = libm::exp10(libm::log10(high - low).ceil() + 1.0);
    (low / grain).round() * grain
}

fn multiples(step: f64, low: f64, high: f64) -> impl Iterator<Item = f64> {
    ((low / step - 1e-6).ceil() as i64..=(high / step + 1e-6).floor() as i64)
        .map(move |count| count as f64 * step)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::super::axis::{Axis, Extent};
    use super::*;

    fn ruler(low: f64, high: f64, log: bool) -> Ruler {
        let scale = Scale::new(&Axis { log, tight: true, ..Axis::default() }, Extent::of([low, high]));
        Ruler::new(&scale, &Ticks::Numbers, 140.0, false)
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
            let labels = ruler(a, b, log).labels;
            prop_assert!((1..=8).contains(&labels.len()), "{labels:?}");
            prop_assert!(labels.iter().all(|(share, label)| (-0.01..1.01).contains(share) && label.chars().count() <= 10), "{labels:?}");
            prop_assert!(labels.windows(2).all(|pair| pair[0].1 != pair[1].1), "{labels:?}");
        }
    }
}
