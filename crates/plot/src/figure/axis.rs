//! What an axis shows, and where a value falls on it.

use super::extent::Extent;
use super::numbers::{decade, ten_to};

#[derive(Clone, Default, PartialEq)]
pub(crate) enum Ticks {
    #[default]
    Numbers,
    Whole,
    Degrees,
    /// At 1, 2, 3 and so on.
    Names(Vec<String>),
    /// At these rising values, as far as there is room.
    Marks(Vec<(f64, String)>),
    Hidden,
}

#[derive(Clone, Default)]
pub(crate) struct Axis {
    pub(crate) label: String,
    pub(crate) ticks: Ticks,
    pub(crate) log: bool,
    /// Leaves no room beyond the data.
    pub(crate) tight: bool,
    /// What it spans even if the data do not.
    pub(crate) least: Extent,
}

impl Axis {
    pub(crate) fn new(label: impl Into<String>) -> Axis {
        Axis { label: label.into(), ..Axis::default() }
    }

    pub(crate) fn from_zero(label: impl Into<String>) -> Axis {
        Axis { least: Extent::of([0.0]), ..Axis::new(label) }
    }

    /// With ticks at whole numbers only, if all the values are such.
    pub(crate) fn for_values(label: impl Into<String>, mut values: impl Iterator<Item = f64>) -> Axis {
        let ticks = if values.all(|value| value.fract() == 0.0) { Ticks::Whole } else { Ticks::Numbers };
        Axis { ticks, ..Axis::new(label) }
    }

    pub(crate) fn named(label: impl Into<String>, names: Vec<String>) -> Axis {
        let least = Extent { low: 0.5, high: names.len() as f64 + 0.5 };
        Axis { ticks: Ticks::Names(names), tight: true, least, ..Axis::new(label) }
    }

    pub(crate) fn hidden() -> Axis {
        Axis { ticks: Ticks::Hidden, ..Axis::default() }
    }

    /// For a colour bar, which then shows magnitudes.
    pub(crate) fn use_logarithms(&mut self) {
        (self.log, self.label) = (true, format!("|{}|", self.label));
    }

    pub(crate) fn can_show(&self, value: f64) -> bool {
        value.is_finite() && (value > 0.0 || !self.log)
    }
}

/// The range of an axis, as logarithms or as multiples of `unit`, which is 10^`exponent`.
/// Plotters sees only these reduced values, because its ranges hang or overflow on extreme ones.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scale {
    pub(crate) log: bool,
    pub(crate) exponent: i32,
    pub(crate) unit: f64,
    pub(crate) low: f64,
    pub(crate) high: f64,
}

impl Scale {
    const MARGIN: f64 = 0.05;
    /// Values closer than this share of their size differ by rounding alone.
    const ROUNDING: f64 = 1e-13;

    /// `data` holds only values that the axis can show.
    pub(crate) fn new(axis: &Axis, data: Extent) -> Scale {
        let least =
            Extent::of([axis.least.low, axis.least.high].into_iter().filter(|&end| axis.can_show(end)));
        let extent = Some(data.union(least)).filter(|extent| !extent.is_empty()).unwrap_or(Extent::of([1.0]));
        let size = extent.magnitude();
        let exponent = if size > 0.0 { decade(size).clamp(-300, 300) } else { 0 };
        let unit = ten_to(exponent);
        let scale = Scale { log: axis.log, exponent, unit, low: 0.0, high: 0.0 };
        let (low, high) = (scale.reduce(extent.low), scale.reduce(extent.high));
        let size = low.abs().max(high.abs()).max(if axis.log { 1.0 } else { 0.0 });
        let margin = match high - low {
            span if span > Scale::ROUNDING * size => span * if axis.tight { 0.0 } else { Scale::MARGIN },
            _ if axis.log || size == 0.0 => 1.0,
            _ if axis.ticks == Ticks::Whole && size * unit < 1e9 => 1.0 / unit,
            _ => 0.1 * size,
        };
        Scale { low: low - margin, high: high + margin, ..scale }
    }

    fn reduce(&self, value: f64) -> f64 {
        if self.log { libm::log10(value) } else { value / self.unit }
    }

    pub(super) fn restore(&self, reduced: f64) -> f64 {
        if self.log { libm::exp10(reduced) } else { reduced * self.unit }
    }

    /// From 0 at the low end to 1 at the high end. It is not finite for a value that cannot be shown.
    pub(crate) fn share(&self, value: f64) -> f64 {
        (self.reduce(value) - self.low) / (self.high - self.low)
    }

    /// Widens one of two linear scales until a unit is as long on both.
    pub(crate) fn equalise(scales: [Scale; 2], lengths: [f64; 2]) -> [Scale; 2] {
        let exponent = scales[0].exponent.max(scales[1].exponent);
        let unit = ten_to(exponent);
        let ends = scales.map(|scale| [scale.low, scale.high].map(|end| end * (scale.unit / unit)));
        let per_length = [0, 1].map(|axis| (ends[axis][1] - ends[axis][0]) / lengths[axis]);
        [0, 1].map(|axis| {
            let middle = ends[axis][0].midpoint(ends[axis][1]);
            let half = per_length[0].max(per_length[1]) * lengths[axis] / 2.0;
            Scale { log: false, exponent, unit, low: middle - half, high: middle + half }
        })
    }
}
