//! Which cases a sweep has: the rows of a table, crossed with lists of values.

use std::path::PathBuf;

use bs_diagnostic::{Diagnostic, Result};
use bs_formats::CaseTable;
use bs_model::Overrides;
use bs_protocol::WorkerCount;

use crate::model::{ModelFile, clash};
use crate::sink::Sink;

const MOST_CASES: usize = 1_000_000;

pub struct SweepOptions {
    /// A table with one case a row. Its rows change slowest.
    pub cases: Option<PathBuf>,
    /// Each parameter with its values. The last changes fastest.
    pub vary: Vec<(String, Vec<String>)>,
    pub overrides: Overrides,
    /// How many workers run the cases.
    pub workers: WorkerCount,
    /// The figures of each column.
    pub keep: Option<Vec<String>>,
    /// The varied names whose values share a row, if any.
    pub average: Vec<String>,
    pub statistics: Option<Vec<String>>,
}

pub(super) struct Cases {
    /// The table's, and then those of `vary`.
    pub(super) names: Vec<String>,
    pub(super) count: usize,
    pub(super) table: Option<CaseTable>,
    pub(super) vary: Vec<(String, Vec<String>)>,
}

impl Cases {
    pub(super) fn new(options: &SweepOptions, file: &ModelFile, sink: &mut dyn Sink) -> Result<Cases> {
        let mut known = Vec::from_iter(file.written.parameters().filter(|(name, _)| *name != "seed"));
        known.push(("seed", true));
        let mut notes = Vec::new();
        let read = |path: &PathBuf| {
            CaseTable::read(path, file.files.given.table(path).transpose()?, &known, &mut notes)
        };
        let table = options.cases.as_ref().map(read).transpose()?;
        sink.notes(notes);
        let mut names = table.as_ref().map_or_else(Vec::new, |table| table.names.clone());
        let mut count = table.as_ref().map_or(1, CaseTable::row_count);
        let from_table = names.len();
        for (name, values) in &options.vary {
            file.check_parameter(name)?;
            if names[..from_table].contains(name) {
                return Err(clash(name, "--cases", "--vary"));
            } else if names.contains(name) {
                return Err(Diagnostic::new(
                    format!("--vary names {name:?} twice"),
                    "give all its values in one list",
                ));
            } else if values.is_empty() {
                return Err(Diagnostic::new(
                    format!("--vary has no values for {name:?}"),
                    "give one or more",
                ));
            }
            names.push(name.clone());
            count = count.saturating_mul(values.len());
        }
        for (index, name) in names.iter().enumerate() {
            let option = if index < from_table { "--cases" } else { "--vary" };
            if file.is_set(name) {
                return Err(clash(name, "--set", option));
            } else if name == "seed" && options.overrides.seed.is_some() {
                return Err(clash(name, "--seed", option));
            }
        }
        if count > MOST_CASES {
            let cause = format!("the sweep has {count} cases, past the limit of {MOST_CASES}");
            return Err(Diagnostic::new(cause, "use fewer values, or several sweeps"));
        }
        Ok(Cases { names, count, table, vary: options.vary.clone() })
    }

    /// One for each of `names`.
    pub(super) fn values(&self, case: usize) -> Vec<String> {
        let mut values = Vec::new();
        let mut rest = case;
        for (_, list) in self.vary.iter().rev() {
            values.insert(0, list[rest % list.len()].clone());
            rest /= list.len();
        }
        self.table.iter().flat_map(|table| table.values(rest)).chain(values).collect()
    }

    /// It is an error if the case's row of the table is at fault.
    pub(super) fn check(&self, case: usize) -> Result<()> {
        self.table.iter().try_for_each(|table| table.check(case / (self.count / table.row_count())))
    }

    /// The names with their values, if the case passes `check`.
    pub(super) fn settings(&self, case: usize) -> Result<Vec<(String, String)>> {
        self.check(case)?;
        Ok(self.names.iter().cloned().zip(self.values(case)).collect())
    }
}
