//! A model run once for each combination of some parameters' values.

use std::fmt::Display;

use bs_client::Sweep;
use bs_diagnostic::{Diagnostic, Kind};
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
    vary: Vec<(String, Vec<String>)>,
}

impl SweepOptions {
    /// Every case runs with these options.
    pub fn new(run: RunOptions) -> Self {
        SweepOptions { run, vary: Vec::new() }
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
        let options = bs_client::SweepOptions { vary: options.vary.clone(), overrides, workers };
        Table::of(|notes| {
            let swept = Sweep::start(&mut self.0.clone(), &server.0, options, notes)?.finish(notes)?;
            notes.extend(swept.failures.map(|failures| Diagnostic { kind: Kind::Warning, ..failures }));
            swept.cut_short.map_or(Ok(swept.table), Err)
        })
    }
}
