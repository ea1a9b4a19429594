//! The least and greatest of some numbers.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Extent {
    pub(crate) low: f64,
    pub(crate) high: f64,
}

impl Default for Extent {
    fn default() -> Self {
        Extent { low: f64::INFINITY, high: f64::NEG_INFINITY }
    }
}

impl Extent {
    /// Passes over what is not finite.
    pub(crate) fn of(values: impl IntoIterator<Item = f64>) -> Extent {
        let finite = values.into_iter().filter(|value| value.is_finite());
        finite.map(|value| Extent { low: value, high: value }).fold(Extent::default(), Extent::union)
    }

    pub(crate) fn union(self, other: Extent) -> Extent {
        Extent { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub(crate) fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub(crate) fn length(self) -> f64 {
        (self.high - self.low).clamp(0.0, f64::MAX)
    }

    pub(crate) fn magnitude(self) -> f64 {
        if self.is_empty() { 0.0 } else { self.low.abs().max(self.high.abs()) }
    }
}
