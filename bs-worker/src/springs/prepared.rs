//! From a case's source to what can be stepped, and from its result to its outcome in words.

use bs_diagnostic::{Diagnostic, Place, Result};
use bs_model::{Columns, Model, Names, Overrides, Schedule, Setup, Source, need_of_run};
use bs_physics::{
    Block, Clock, Ends, RowSteps, Scheme, Selection, Start, Statistics, Tallies, Totals, Watch, step_cost,
};

use super::case::{Case, CaseResult};
use super::faults::explain;

pub(super) struct Prepared {
    pub(super) case: Case,
    pub(super) label: Label,
    pub(super) notes: Vec<Diagnostic>,
    /// The memory that its run adds to the model's own need.
    pub(super) run_bytes: u64,
    /// Roughly how long it would run alone.
    pub(super) seconds: f64,
}

/// What it takes to word a result.
pub(super) struct Label {
    pub(super) columns: Vec<String>,
    names: Names,
    ends: Ends,
    scheme: Scheme,
}

/// An error with no place of its own lies in the model as a whole.
pub fn in_model(error: Diagnostic) -> Diagnostic {
    error.at(Place::of(&[]))
}

impl Prepared {
    pub(super) fn new(source: &Source, overrides: &Overrides, known: Option<Setup>) -> Result<Prepared> {
        let mut model = Model::build(source, overrides, known)?;
        let columns = model.columns(overrides)?;
        let Schedule { method, step, start, every, steps, .. } = model.schedule(overrides)?;
        model.note_sums(&columns);
        let Model { network, initial, names, notes, .. } = model;
        let Columns { names: column_names, columns, modes } = columns;
        let scheme = Scheme { method, clock: Clock::new(step), tallies: Tallies::for_columns(&columns) };
        let run_bytes = need_of_run(&network, &scheme, columns.len(), modes.len()).workers;
        let seconds = 1e-9 * step_cost(&network, method) * steps as f64;
        let label = Label { columns: column_names, names, ends: network.springs.ends.clone(), scheme };

        let whole = Selection::whole(&network);
        let local = Vec::from_iter(columns.iter().copied().filter(|column| column.is_local()));
        let block = Block {
            network,
            ids: whole.bodies.clone(),
            owned: whole,
            border: Selection::default(),
            scheme,
            start: Start::Fresh(initial),
            watch: Some(Watch { first_step: start, statistics: vec![Statistics::default(); local.len()] }),
            columns: local,
            totals: Totals::for_columns(&columns, modes),
            usual_interval: every,
        };
        let rows = RowSteps { first: start.next_multiple_of(every), every, last: steps };
        Ok(Prepared { case: Case { block, rows, columns }, label, notes, run_bytes, seconds })
    }
}

impl Label {
    pub(super) fn outcome(&self, result: CaseResult) -> Result<Vec<Statistics>> {
        let statistics = result.map_err(|fault| explain(fault, &self.names, &self.ends, &self.scheme))?;
        if statistics.iter().all(|column| column.rms().is_finite()) {
            return Ok(statistics);
        }
        Err(Diagnostic::failure("the run diverged: its columns grew past any number", "try a smaller step"))
    }
}
