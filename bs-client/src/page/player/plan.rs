//! A model that has passed every check, and how the page will run it.

use std::f64::consts::TAU;

use bs_diagnostic::{Result, number_text};
use bs_model::{Model, Overrides, Schedule};
use bs_physics::{Clock, Field, step_cost};

use crate::model::ModelFile;
use crate::sink::Sink;

/// A model with no stop has its step chosen as for a run of so many periods.
const NOMINAL_PERIODS: f64 = 20.0;

pub(super) struct Plan {
    pub(super) file: ModelFile,
    /// Those of the untouched run.
    pub(super) overrides: Overrides,
    pub(super) model: Model,
    /// As `run` would have it.
    pub(super) schedule: Schedule,
    /// The table's.
    pub(super) columns: Vec<String>,
    /// Roughly, the seconds that a step takes.
    pub(super) step_seconds: f64,
}

impl Plan {
    /// Even after an error, `file` knows which files it wanted.
    pub(super) fn new(file: &mut ModelFile, given: &Overrides, sink: &mut dyn Sink) -> Result<Plan> {
        file.check_overrides(given)?;
        let mut model = file.build(given, sink)?;
        let mut overrides = given.clone();
        if given.stop.is_none() && !model.has_stop() {
            overrides.is_open_ended = true;
            overrides.stop = Some(number_text(round_below(NOMINAL_PERIODS * typical_period(&model))));
        }
        let explain = |error| file.document.explain(error);
        let columns = model.columns(&overrides).map_err(explain)?;
        let schedule = model.schedule(&overrides).map_err(explain)?;
        let scheme = model.scheme(schedule.method, schedule.step, &columns.columns).map_err(explain)?;
        // The plots can then begin at once. A formula might not be defined so early, or might stop the run.
        let layout = &columns.layout;
        overrides.rows_from_zero = !layout.has_stop() && layout.width() == layout.places().len();
        let step_seconds = 1e-9 * step_cost(&model.network, &scheme);
        Ok(Plan { file: file.clone(), overrides, model, schedule, columns: columns.header(), step_seconds })
    }

    pub(super) fn clock(&self) -> Clock {
        Clock::new(self.schedule.step)
    }

    pub(super) fn stop(&self) -> Option<f64> {
        (!self.overrides.is_open_ended).then(|| self.clock().time(self.schedule.steps))
    }

    /// The names of the columns that a pattern matches.
    pub(super) fn columns_matching(&mut self, pattern: &str) -> Result<Vec<String>> {
        let asked = Overrides { columns: Some(vec![pattern.to_owned()]), ..Overrides::default() };
        let columns = self.model.columns(&asked);
        self.model.notes.clear();
        columns.map(|columns| columns.header())
    }
}

/// That of a mean mass on a mean spring; 1 if there is none.
pub(super) fn typical_period(model: &Model) -> f64 {
    let mean = |field: &Field| field.iter().sum::<f64>() / field.len() as f64;
    let ratio = mean(&model.network.bodies.mass) / mean(&model.network.springs.laws.stiffness());
    Some(TAU * ratio.sqrt()).filter(|period| period.is_normal()).unwrap_or(1.0)
}

/// The largest of 1, 2, 5, 10, 20, ... that is not above `value`.
pub(super) fn round_below(value: f64) -> f64 {
    let exponent = (libm::log10(value) + 1e-9).floor();
    let leading = value / libm::exp10(exponent) + 1e-9;
    let digit = [5, 2].into_iter().find(|&digit| leading >= f64::from(digit)).unwrap_or(1);
    format!("{digit}e{exponent}").parse().unwrap_or(1.0)
}
