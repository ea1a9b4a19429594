//! What an axis shows, and where a value falls on it.

/// The least and greatest of some numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extent {
    pub low: f64,
    pub high: f64,
}

impl Default for Extent {
    fn default() -> Self {
        Extent { low: f64::INFINITY, high: f64::NEG_INFINITY }
    }
}

impl Extent {
    pub fn of(values: impl IntoIterator<Item = f64>) -> Extent {
        let mut extent = Extent::default();
        values.into_iter().for_each(|value| extent.include(value));
        extent
    }

    /// Passes over what is not finite.
    pub fn include(&mut self, value: f64) {
        if value.is_finite() {
            *self = Extent { low: self.low.min(value), high: self.high.max(value) };
        }
    }

    pub fn union(self, other: Extent) -> Extent {
        Extent { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub fn length(self) -> f64 {
        (self.high - self.low).clamp(0.0, f64::MAX)
    }

    pub fn magnitude(self) -> f64 {
        if self.is_empty() { 0.0 } else { self.low.abs().max(self.high.abs()) }
    }
}

#[derive(Clone, Default, PartialEq)]
pub enum Ticks {
    #[default]
    Numbers,
    Whole,
    Degrees,
    /// At 1, 2, 3 and so on.
    Names(Vec<String>),
    Hidden,
}

#[derive(Clone, Default)]
pub struct Axis {
    pub label: String,
    pub ticks: Ticks,
    pub log: bool,
    /// Leaves no room beyond the data.
    pub tight: bool,
    /// What it spans even if the data do not.
    pub least: Extent,
}

impl Axis {
    pub fn new(label: impl Into<String>) -> Axis {
        Axis { label: label.into(), ..Axis::default() }
    }

    pub fn named(label: impl Into<String>, names: Vec<String>) -> Axis {
        let least = Extent { low: 0.5, high: names.len() as f64 + 0.5 };
        Axis { ticks: Ticks::Names(names), tight: true, least, ..Axis::new(label) }
    }

    pub fn hidden() -> Axis {
        Axis { ticks: Ticks::Hidden, ..Axis::default() }
    }

    /// For a colour bar, which then shows magnitudes.
    pub fn use_logarithms(&mut self) {
        (self.log, self.label) = (true, format!("|{}|", self.label));
    }

    pub fn can_show(&self, value: f64) -> bool {
        value.is_finite() && (value > 0.0 || !self.log)
    }
}

/// Works on logarithms, or on multiples of a power of ten, so that no finite value overflows.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    pub(super) log: bool,
    pub(super) exponent: i32,
    unit: f64,
    pub(super) low: f64,
    pub(super) high: f64,
}

impl Scale {
    const MARGIN: f64 = 0.05;
    /// Values closer than this share of their size differ by rounding alone.
    const ROUNDING: f64 = 1e-13;

    /// `data` holds only values that the axis can show.
    pub fn new(axis: &Axis, data: Extent) -> Scale {
        let least =
            Extent::of([axis.least.low, axis.least.high].into_iter().filter(|&end| axis.can_show(end)));
        let extent = Some(data.union(least)).filter(|extent| !extent.is_empty()).unwrap_or(Extent::of([1.0]));
        let size = extent.magnitude();
        let exponent = if size > 0.0 { libm::log10(size).floor().clamp(-300.0, 300.0) as i32 } else { 0 };
        let unit = libm::exp10(exponent.into());
        let scale = Scale { log: axis.log, exponent, unit, low: 0.0, high: 0.0 };
        let (low, high) = (scale.reduce(extent.low), scale.reduce(extent.high));
        let size = low.abs().max(high.abs());
        let margin = match high - low {
            span if span > Scale::ROUNDING * size => span * if axis.tight { 0.0 } else { Scale::MARGIN },
            _ if axis.log || size == 0.0 => 1.0,
            _ if axis.ticks == Ticks::Whole => 1.0 / unit,
            _ => 0.1 * size,
        };
        Scale { low: low - margin, high: high + margin, ..scale }
    }

    fn reduce(&self, value: f64) -> f64 {
        if self.log { libm::log10(value) } else { value / self.unit }
    }

    /// From 0 at the low end to 1 at the high end. It is not finite for a value that cannot be shown.
    pub fn share(&self, value: f64) -> f64 {
        self.share_of_reduced(self.reduce(value))
    }

    pub(super) fn share_of_reduced(&self, reduced: f64) -> f64 {
        (reduced - self.low) / (self.high - self.low)
    }

    /// Widens one of two linear scales until a unit is as long on both.
    pub(super) fn equalise(scales: [Scale; 2], lengths: [f64; 2]) -> [Scale; 2] {
        let exponent = scales[0].exponent.max(scales[1].exponent);
        let unit = libm::exp10(exponent.into());
        let ends = scales.map(|scale| [scale.low, scale.high].map(|end| end * (scale.unit / unit)));
        let density = [0, 1].map(|axis| (ends[axis][1] - ends[axis][0]) / lengths[axis]);
        [0, 1].map(|axis| {
            let middle = ends[axis][0].midpoint(ends[axis][1]);
            let half = density[0].max(density[1]) * lengths[axis] / 2.0;
            Scale { log: false, exponent, unit, low: middle - half, high: middle + half }
        })
    }
}
