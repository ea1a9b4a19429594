//! What can be told of a model or a record without running it.

use std::path::Path;

use bs_client::Given;
use bs_client::reports::{self, Analysis, Input, state_table};
use bs_formats::records::RecordOptions;

use crate::diagnostic::Result;
use crate::model::Model;
use crate::table::Table;

impl Model {
    /// Checks all that a run would. Each row is a `fact` and its `value`, in words that may change.
    pub fn check(&self) -> Result<Table> {
        Table::of(|notes| Analysis::new(self.0.clone(), notes)?.check(notes))
    }

    /// Where each `body` comes to rest under the loads at t = 0.
    pub fn settle(&self) -> Result<Table> {
        Table::of(|notes| {
            let mut analysis = Analysis::new(self.0.clone(), notes)?;
            let rest = analysis.settle(notes)?;
            Ok(state_table(&analysis.model.names, &rest))
        })
    }

    /// The natural frequencies, lowest first: `mode`, `omega`, `frequency`, `period`, `damping_ratio` and
    /// `mass_fraction`.
    ///
    /// ```
    /// use bodyspring::{Model, ModesOptions};
    ///
    /// let mut model = Model::parse(
    ///     r#"parameters.k = 1
    ///        chain = [{ name = "b", count = 1, mass = 2, k = "k", right = "free" }]"#,
    /// )?;
    /// model.set("k", 18)?;
    /// let omega = model.modes(&ModesOptions::new())?.numbers("omega")?;
    /// assert!((omega[0] - 3.0).abs() < 1e-12);
    /// # Ok::<(), bodyspring::Diagnostic>(())
    /// ```
    pub fn modes(&self, options: &ModesOptions) -> Result<Table> {
        Table::of(|notes| Ok(Analysis::new(self.0.clone(), notes)?.modes(&options.0, notes)?.0))
    }

    /// The shapes of those modes, each with unit modal mass, in a row for each `body`. Damped modes are refused.
    pub fn mode_shapes(&self, options: &ModesOptions) -> Result<Table> {
        Table::of(|notes| {
            options.0.refuse_if_damped("mode_shapes")?;
            let mut analysis = Analysis::new(self.0.clone(), notes)?;
            let (_, modes) = analysis.modes(&options.0, notes)?;
            Ok(analysis.shape_table(&modes))
        })
    }

    /// The dispersion relation of a periodic model, taken as one cell: `distance`, `q1`, ..., `omega1`, ....
    ///
    /// ```
    /// use bodyspring::{BandsOptions, Model};
    ///
    /// let model = Model::parse(r#"chain = [{ name = "b", count = 1, mass = 1, k = 9, periodic = true }]"#)?;
    /// let omega = model.bands(&BandsOptions::new().path("0;1/2").points(3))?.numbers("omega1")?;
    /// assert!((omega[1] - 3.0).abs() < 1e-12 && (omega[3] - 6.0).abs() < 1e-12);
    /// # Ok::<(), bodyspring::Diagnostic>(())
    /// ```
    pub fn bands(&self, options: &BandsOptions) -> Result<Table> {
        Table::of(|notes| Ok(Analysis::of_cell(self.0.clone(), notes)?.bands(&options.0, notes)?.0))
    }

    /// For each `frequency`, the steady `COLUMN.amplitude` and `COLUMN.phase` under a harmonic input of amplitude 1.
    pub fn response(&self, options: &ResponseOptions) -> Result<Table> {
        Table::of(|notes| Analysis::new(self.0.clone(), notes)?.response(&options.0, notes))
    }

    /// The `factor` on the model's forces at which one body has each displacement `u`, and then the model's columns.
    ///
    /// ```
    /// use bodyspring::{Model, PushoverOptions};
    ///
    /// let model = Model::parse(
    ///     r#"chain = [{ name = "f", count = 2, mass = 1, law = "bilinear", k = 100, yield = 6, right = "free" }]
    ///        force = [{ on = "f*", value = 1 }]"#,
    /// )?;
    /// let factor = model.pushover(&PushoverOptions::new("f2", &[0.5]).steps(10))?.numbers("factor")?;
    /// assert!((factor[10] - 3.0).abs() < 1e-9);
    /// # Ok::<(), bodyspring::Diagnostic>(())
    /// ```
    pub fn pushover(&self, options: &PushoverOptions) -> Result<Table> {
        Table::of(|notes| {
            let (table, failure) = Analysis::new(self.0.clone(), notes)?.pushover(&options.push, notes)?;
            match failure {
                Some(failure) if !options.keeps_partial => return Err(failure),
                _ => notes.extend(failure.map(|it| bs_diagnostic::Diagnostic::warning(it.cause, it.cure))),
            }
            Ok(table)
        })
    }
}

/// The response spectrum of a record of ground acceleration: `period`, `sd`, `psv` and `psa`, after
/// `damping` if there are several ratios.
pub fn spectrum(record: impl AsRef<Path>, options: &SpectrumOptions) -> Result<Table> {
    spectra([record], options)
}

/// The [`spectrum`] of each of a set of records in turn, after a column `record` if there are several; or else their
/// [`statistics`](SpectrumOptions::statistics).
pub fn spectra(
    records: impl IntoIterator<Item = impl AsRef<Path>>,
    options: &SpectrumOptions,
) -> Result<Table> {
    let paths = Vec::from_iter(records.into_iter().map(|record| record.as_ref().to_owned()));
    Table::of(|notes| Ok(reports::spectra(&paths, &Given::default(), &options.0, notes)?.into_table()))
}

/// The options of [`Model::modes`].
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ModesOptions(reports::ModesOptions);

impl ModesOptions {
    /// All modes, or the lowest 10 if there are over 3,000.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many of the lowest modes to find.
    pub fn count(mut self, count: usize) -> Self {
        self.0.count = Some(count);
        self
    }

    /// The direction of `mass_fraction`, in place of the ground's or x.
    pub fn direction(mut self, vector: [f64; 3]) -> Self {
        self.0.direction = Some(vector);
        self
    }

    /// Whether to list the true poles, for up to 1,000 unknowns. `omega` is then their magnitude, and
    /// `damped_omega` takes the place of `mass_fraction`.
    pub fn damped(mut self, damped: bool) -> Self {
        self.0.damped = damped;
        self
    }
}

/// The options of [`Model::bands`].
#[derive(Clone, Debug)]
#[must_use]
pub struct BandsOptions(reports::BandsOptions);

impl Default for BandsOptions {
    fn default() -> Self {
        Self(reports::BandsOptions { path: None, points: reports::BandsOptions::DEFAULT_POINTS, count: None })
    }
}

impl BandsOptions {
    /// All bands, along the path that is usual for the lattice.
    pub fn new() -> Self {
        Self::default()
    }

    /// The corners, as in `"0,0;0.5,0"` or `"G;M;K"`. Wavevectors are in units of the reciprocal vectors.
    pub fn path(mut self, corners: &str) -> Self {
        self.0.path = Some(corners.into());
        self
    }

    /// The intervals between each two corners, in place of 50.
    pub fn points(mut self, points: usize) -> Self {
        self.0.points = points;
        self
    }

    /// How many of the lowest bands to list.
    pub fn count(mut self, count: usize) -> Self {
        self.0.count = Some(count);
        self
    }
}

/// The options of [`Model::response`]. Frequencies are in hertz.
#[derive(Clone, Debug)]
#[must_use]
pub struct ResponseOptions(reports::ResponseOptions);

impl ResponseOptions {
    /// The input is a force on this body.
    pub fn force(body: &str, frequencies: &[f64]) -> Self {
        Self::new(Input::Force(body.into()), frequencies)
    }

    /// The input is the displacement of this body.
    pub fn motion(body: &str, frequencies: &[f64]) -> Self {
        Self::new(Input::Motion(body.into()), frequencies)
    }

    /// The input is the acceleration of the ground.
    pub fn ground(frequencies: &[f64]) -> Self {
        Self::new(Input::Ground, frequencies)
    }

    fn new(input: Input, frequencies: &[f64]) -> Self {
        Self(reports::ResponseOptions {
            input,
            frequencies: frequencies.into(),
            direction: None,
            columns: None,
        })
    }

    /// The input's direction, in place of that of the model's own input, or x.
    pub fn direction(mut self, vector: [f64; 3]) -> Self {
        self.0.direction = Some(vector);
        self
    }

    /// The columns to report, in place of the model's.
    pub fn columns(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.0.columns = Some(names.into_iter().map(Into::into).collect());
        self
    }
}

/// The options of [`Model::pushover`].
#[derive(Clone, Debug)]
#[must_use]
pub struct PushoverOptions {
    push: reports::PushoverOptions,
    keeps_partial: bool,
}

impl PushoverOptions {
    /// The body `control` moves to each of the displacements `to` in turn.
    pub fn new(control: &str, to: &[f64]) -> Self {
        let push = reports::PushoverOptions {
            control: control.into(),
            targets: to.into(),
            steps: reports::PushoverOptions::DEFAULT_STEPS,
            axis: None,
            columns: None,
        };
        Self { push, keeps_partial: false }
    }

    /// The steps to each displacement, in place of 100.
    pub fn steps(mut self, steps: usize) -> Self {
        self.push.steps = steps;
        self
    }

    /// The axis along which the body moves, from 0 for x, in place of that of the largest forces.
    pub fn axis(mut self, axis: usize) -> Self {
        self.push.axis = Some(axis);
        self
    }

    /// The columns to report, in place of the model's.
    pub fn columns(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.push.columns = Some(names.into_iter().map(Into::into).collect());
        self
    }

    /// Whether a push that stops short gives its rows so far and a warning, in place of an error.
    pub fn keep_partial(mut self, keep: bool) -> Self {
        self.keeps_partial = keep;
        self
    }
}

/// The options of [`spectrum`] and [`spectra`].
#[derive(Clone, Debug)]
#[must_use]
pub struct SpectrumOptions(reports::SpectrumOptions);

impl SpectrumOptions {
    /// A row for each damping ratio (0.05 is 5%) and each period in seconds.
    pub fn new(damping: &[f64], periods: &[f64]) -> Self {
        Self(reports::SpectrumOptions {
            ratios: damping.into(),
            periods: periods.into(),
            record: RecordOptions::acceleration(),
            absolute: false,
            ductility: None,
            statistics: None,
        })
    }

    /// Whether to add `sv` and `sa`, the peaks of the relative velocity and of the absolute acceleration.
    pub fn absolute(mut self, absolute: bool) -> Self {
        self.0.absolute = absolute;
        self
    }

    /// Adds `yield`, the highest strength for a unit mass at which an elastoplastic oscillator reaches this ductility.
    pub fn ductility(mut self, ductility: f64) -> Self {
        self.0.ductility = Some(ductility);
        self
    }

    /// One row for all records, with columns such as `psa.p84`. Each name is `"mean"`, `"std"`, `"sem"`, `"min"`,
    /// `"max"`, `"median"` or a percentile.
    pub fn statistics(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.0.statistics = Some(names.into_iter().map(Into::into).collect());
        self
    }

    /// The record's unit, such as `"g"`, `"m/s2"` or `"gal"`, if its header has none.
    pub fn unit(mut self, unit: &str) -> Self {
        self.0.record.unit = Some(unit.into());
        self
    }

    /// The seconds between samples, if the record does not say.
    pub fn dt(mut self, seconds: f64) -> Self {
        self.0.record.dt = Some(seconds);
        self
    }

    /// The column that holds the acceleration: a name, or a number from 1.
    pub fn column(mut self, column: impl std::fmt::Display) -> Self {
        self.0.record.column = Some(column.to_string());
        self
    }

    /// The unit of length of the results: `"m"`, unless it is `"cm"`, `"mm"`, `"in"` or `"ft"`.
    pub fn length_unit(mut self, unit: &str) -> Self {
        self.0.record.length_unit = unit.into();
        self
    }
}
