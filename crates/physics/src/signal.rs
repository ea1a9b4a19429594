//! Quantities that depend on time alone.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::integral::{Acceleration, Knots};
use crate::{Input, Program};

/// Samples at increasing times, linear between them and zero outside them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub times: Vec<f64>,
    pub values: Vec<f64>,
}

impl Record {
    pub fn at(&self, t: f64) -> f64 {
        let (Some(&first), Some(&last)) = (self.times.first(), self.times.last()) else { return 0.0 };
        // A step that lands on an end must not miss it by a rounding error.
        let slack = 1e-12 * first.abs().max(last.abs());
        if t < first - slack || t > last + slack {
            return 0.0;
        }
        let after = self.first_after(t, (t - first) / (last - first));
        if after == 0 || after == self.times.len() {
            return self.values[after.saturating_sub(1)];
        }
        let share = (t - self.times[after - 1]) / (self.times[after] - self.times[after - 1]);
        self.values[after - 1] + share * (self.values[after] - self.values[after - 1])
    }

    fn first_after(&self, t: f64, progress: f64) -> usize {
        // Most records are evenly spaced, so a guess spares the search.
        let guess = (progress * (self.times.len() - 1) as f64) as usize;
        match self.times.get(guess..guess.saturating_add(2)) {
            Some(&[before, after]) if before <= t && t < after => guess + 1,
            _ => self.times.partition_point(|&time| time <= t),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Signal {
    Constant(f64),
    Expression(Program),
    Record {
        record: Arc<Record>,
        scale: f64,
    },
    /// The displacement that an acceleration gives.
    Integrated(Box<Integral>),
    Input(Input),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Integral {
    pub acceleration: Signal,
    #[serde(skip)]
    knots: Knots,
}

impl Integral {
    /// `[u, v]`, from rest at t = 0.
    pub(crate) fn motion_at(&self, t: f64) -> [f64; 2] {
        match &self.acceleration {
            Signal::Input(input) => input.as_acceleration(t),
            acceleration => self.knots.motion_at(acceleration, t),
        }
    }
}

impl Acceleration for Signal {
    fn at(&self, t: f64) -> f64 {
        Signal::at(self, t)
    }

    fn corners(&self, from: f64, to: f64) -> Option<&[f64]> {
        match self {
            Signal::Constant(_) => Some(&[]),
            Signal::Record { record, .. } => {
                let later = &record.times[record.times.partition_point(|&time| time <= from)..];
                Some(&later[..later.partition_point(|&time| time < to)])
            }
            _ => None,
        }
    }

    fn greatest_size(&self, from: f64, to: f64) -> f64 {
        if let Signal::Expression(program) = self { program.greatest_size([[from, to]; 3]) } else { 0.0 }
    }

    fn rounding_error(&self, t: f64) -> f64 {
        if let Signal::Expression(program) = self { program.rounding_error([t; 3]) } else { 0.0 }
    }
}

impl Signal {
    pub fn at(&self, t: f64) -> f64 {
        match self {
            Signal::Constant(value) => *value,
            Signal::Expression(program) => match program.evaluate(&[t]) {
                // Yoshida's first step looks back before the start, where sqrt(t) is not defined.
                value if t < 0.0 && !value.is_finite() => self.at(0.0),
                value => value,
            },
            Signal::Record { record, scale } => scale * record.at(t),
            Signal::Integrated(integral) => integral.motion_at(t)[0],
            Signal::Input(input) => input.value(),
        }
    }

    /// The displacement of a body that starts at rest and has this acceleration.
    pub fn integrated(self) -> Signal {
        Signal::Integrated(Box::new(Integral { acceleration: self, knots: Knots::default() }))
    }

    /// What the model gave: the acceleration behind a displacement, and otherwise the signal itself.
    pub fn as_given(&self) -> &Signal {
        if let Signal::Integrated(integral) = self { &integral.acceleration } else { self }
    }

    /// `==`, which need not read a record that the two share.
    pub(crate) fn is_same(&self, other: &Signal) -> bool {
        match (self, other) {
            (Signal::Record { record, scale }, Signal::Record { record: theirs, scale: their_scale }) => {
                scale == their_scale && (Arc::ptr_eq(record, theirs) || record == theirs)
            }
            _ => self == other,
        }
    }

    /// The derivative, by a second-order difference that never looks before t = 0.
    /// Unlike an exact derivative, it gives a dashpot the right impulse at a jump.
    pub(crate) fn slope(&self, t: f64, spacing: f64) -> f64 {
        let at = |n: f64| self.at(t + n * spacing);
        if t < spacing {
            (4.0 * (at(1.0) - at(0.0)) - (at(2.0) - at(0.0))) / (2.0 * spacing)
        } else {
            (at(1.0) - at(-1.0)) / (2.0 * spacing)
        }
    }

    /// The height of a jump just after t = 0, if that is most of what happens within `spacing`.
    pub(crate) fn opening_jump(&self, spacing: f64) -> Option<f64> {
        let rise = |t: f64| self.at(t) - self.at(0.0);
        Some(rise(1e-9 * spacing)).filter(|jump| jump.abs() > 0.5 * rise(spacing).abs())
    }

    /// The mean between two times, by Gauss's rule.
    pub(crate) fn mean(&self, from: f64, to: f64) -> f64 {
        let (middle, reach) = (0.5 * (from + to), 0.5 * (to - from) * 0.6f64.sqrt());
        let centre = self.at(middle);
        centre + 5.0 / 18.0 * ((self.at(middle - reach) - centre) + (self.at(middle + reach) - centre))
    }

    /// `slope` to fourth order.
    pub(crate) fn fine_slope(&self, t: f64, spacing: f64) -> f64 {
        let rise = |n: f64| self.at(t + n * spacing) - self.at(t);
        if t < 2.0 * spacing {
            (48.0 * rise(1.0) - 36.0 * rise(2.0) + 16.0 * rise(3.0) - 3.0 * rise(4.0)) / (12.0 * spacing)
        } else {
            (8.0 * (rise(1.0) - rise(-1.0)) - (rise(2.0) - rise(-2.0))) / (12.0 * spacing)
        }
    }

    pub(crate) fn curvature(&self, t: f64, spacing: f64) -> f64 {
        if let Signal::Integrated(integral) = self {
            return integral.acceleration.at(t);
        }
        let rise = |n: f64| self.at(t + n * spacing) - self.at(t);
        let difference =
            if t < spacing { 4.0 * rise(2.0) - 5.0 * rise(1.0) - rise(3.0) } else { rise(1.0) + rise(-1.0) };
        difference / (spacing * spacing)
    }
}
