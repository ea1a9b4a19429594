//! A model run once for each combination of some parameters' values.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use bs_client::{Study, Sweep, Tally};
use bs_diagnostic::{Diagnostic, Kind};
use bs_formats::output::SweepColumns;
use bs_protocol::WorkerCount;

use crate::diagnostic::Result;
use crate::model::Model;
use crate::run::RunOptions;
use crate::server::Server;
use crate::table::Table;

/// The cases of [`Model::sweep`].
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct SweepOptions {
    run: RunOptions,
    cases: Option<PathBuf>,
    vary: Vec<(String, Vec<String>)>,
    keep: Option<Vec<String>>,
    average: Vec<String>,
    statistics: Option<Vec<String>>,
}

impl SweepOptions {
    /// Every case runs with these options.
    pub fn new(run: RunOptions) -> Self {
        SweepOptions { run, ..SweepOptions::default() }
    }

    /// Takes one case from each row of a CSV file, whose columns are named after parameters, or `seed`. Each row
    /// is crossed with the values of any [`vary`](Self::vary).
    pub fn cases(mut self, table: impl AsRef<Path>) -> Self {
        self.cases = Some(table.as_ref().to_owned());
        self
    }

    /// Adds a parameter, or `seed`, with its values. The last one added changes fastest.
    pub fn vary(mut self, name: &str, values: impl IntoIterator<Item = impl Display>) -> Self {
        self.vary.push((name.into(), values.into_iter().map(|value| value.to_string()).collect()));
        self
    }

    /// The figures of each column, in place of `"peak"`, `"rms"` and `"last"`. The others are `"peak_t"`, `"min"`,
    /// `"max"` and `"mean"`.
    pub fn keep(mut self, figures: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.keep = Some(figures.into_iter().map(Into::into).collect());
        self
    }

    /// Gives one row for all values of a varied name, and of any others that it is called with. Peaks count by their
    /// size. A row with a failed case has no statistics.
    pub fn average(mut self, name: &str) -> Self {
        self.average.push(name.into());
        self
    }

    /// What [`average`](Self::average) lists, in place of `"mean"` and `"sem"`. The others are `"std"`, `"min"`,
    /// `"max"`, `"median"` and percentiles such as `"p84"`.
    pub fn statistics(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.statistics = Some(names.into_iter().map(Into::into).collect());
        self
    }
}

impl Model {
    /// A row for each case: the varied values, then `COLUMN.peak`, `.rms` and `.last`, then `error`, unless the
    /// options choose otherwise. A case that fails spoils only its own row, and the table's notes then hold a warning.
    pub fn sweep(&self, server: &Server, options: &SweepOptions) -> Result<Table> {
        let (overrides, workers) = options.run.checked()?;
        let workers = workers.unwrap_or(WorkerCount::Auto);
        let SweepOptions { cases, vary, keep, average, statistics, .. } = options.clone();
        let options = bs_client::SweepOptions { cases, vary, overrides, workers, keep, average, statistics };
        Table::of(|notes| {
            let study = Study::new(self.0.clone(), options, notes)?;
            let mut columns = SweepColumns::new(study.layout.clone());
            let mut sweep = Sweep::start(study, Tally::default(), &server.0, notes)?;
            let mut rows = Vec::new();
            while let Some(row) = sweep.next_row(notes)? {
                rows.push((row.case, columns.cells(row)));
            }
            notes.extend(
                sweep.tally.failures().map(|failures| Diagnostic { kind: Kind::Warning, ..failures }),
            );
            let reports = columns.reports(rows, notes);
            Ok(reports.averaged.unwrap_or(reports.cases))
        })
    }
}
