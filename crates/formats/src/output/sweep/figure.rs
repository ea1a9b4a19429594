//! The figures of a run's summary, among which `--keep` chooses.

use bs_diagnostic::Result;
use bs_physics::{Clock, Statistics};

use crate::message::choices;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SummaryFigure {
    Peak,
    PeakTime,
    Rms,
    Last,
    Min,
    Max,
    Mean,
}

use SummaryFigure::{Last, Max, Mean, Min, Peak, PeakTime, Rms};

impl SummaryFigure {
    /// In the summary's order.
    pub const ALL: [SummaryFigure; 7] = [Peak, PeakTime, Rms, Last, Min, Max, Mean];
    /// Without `--keep`.
    pub const USUAL: [SummaryFigure; 3] = [Peak, Rms, Last];

    pub fn name(self) -> &'static str {
        match self {
            Peak => "peak",
            PeakTime => "peak_t",
            Rms => "rms",
            Last => "last",
            Min => "min",
            Max => "max",
            Mean => "mean",
        }
    }

    fn named(name: &str) -> Option<SummaryFigure> {
        SummaryFigure::ALL.into_iter().find(|figure| figure.name() == name)
    }

    /// The value of `--keep`.
    pub fn list(names: &[String]) -> Result<Vec<SummaryFigure>> {
        let cure = format!("choose among {}", SummaryFigure::ALL.map(SummaryFigure::name).join(", "));
        choices("--keep", names, SummaryFigure::named, &cure)
    }

    /// Splits `f9.u.peak` into `f9.u` and its figure.
    pub fn split(heading: &str) -> Option<(&str, SummaryFigure)> {
        let (column, name) = heading.rsplit_once('.')?;
        Some((column, SummaryFigure::named(name)?))
    }

    pub fn of(self, column: &Statistics, clock: &Clock) -> f64 {
        match self {
            Peak => column.peak,
            PeakTime => clock.time(column.peak_step),
            Rms => column.rms(),
            Last => column.last,
            Min => column.min,
            Max => column.max,
            Mean => column.mean(),
        }
    }
}
