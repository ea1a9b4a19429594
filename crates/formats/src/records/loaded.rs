//! A record as a model gets it, with what its file said.

use std::fmt::{self, Display};

use bs_diagnostic::number_text;
use bs_physics::Record;

#[derive(Clone, Debug, PartialEq)]
pub struct LoadedRecord {
    /// In the model's units.
    pub record: Record,
    pub info: RecordInfo,
}

/// The record as its file has it. It prints as one line.
#[derive(Clone, Debug, PartialEq)]
pub struct RecordInfo {
    pub samples: usize,
    /// `None` where the times are uneven.
    pub dt: Option<f64>,
    pub unit: Option<String>,
    /// Signed, and in `unit`.
    pub peak: f64,
    pub peak_time: f64,
}

impl Display for RecordInfo {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let dt = self.dt.map_or("uneven times".into(), |dt| format!("dt {}", number_text(dt)));
        let unit = self.unit.as_ref().map_or("no unit".into(), |unit| format!("unit {unit}"));
        let (peak, time) = (number_text(self.peak), number_text(self.peak_time));
        write!(formatter, "{} samples, {dt}, {unit}, peak {peak} at t = {time}", self.samples)
    }
}
