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
}

impl Model {
    /// A row for each case: the varied values, then `COLUMN.peak`, `.rms` and `.last`, then `error`. A case that
    /// fails spoils only its own row, and the table's notes then hold a warning.
    pub fn sweep(&self, server: &Server, options: &SweepOptions) -> Result<Table> {
        let (overrides, workers) = options.run.checked()?;
        let workers = workers.unwrap_or(WorkerCount::Auto);
        let SweepOptions { cases, vary, .. } = options.clone();
        let options = bs_client::SweepOptions { cases, vary, overrides, workers };
        Table::of(|notes| {
            let study = Study::new(self.0.clone(), options, notes)?;
            let mut columns = SweepColumns::new(study.names().to_vec());
            let mut sweep = Sweep::start(study, Tally::default(), &server.0, notes)?;
            let mut rows = Vec::new();
            while let Some(row) = sweep.next_row(notes)? {
                rows.push(columns.cells(row));
            }
            notes.extend(
                sweep.tally.failures().map(|failures| Diagnostic { kind: Kind::Warning, ..failures }),
            );
            Ok(columns.report(rows))
        })
    }
}
