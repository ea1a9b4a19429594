//! From a case's model to what can be stepped.

use bs_diagnostic::{Diagnostic, Result};
use bs_model::{Columns, Model, Overrides, Schedule, need_of_run};
use bs_physics::{Block, RowSteps, Selection, Start, Statistics, Totals, Watch, step_cost};

use super::case::Case;
use super::label::LastLabel;

pub(super) struct Prepared {
    pub(super) case: Case,
    pub(super) notes: Vec<Diagnostic>,
    /// The most memory that it takes at any time.
    pub(super) bytes: u64,
    /// Roughly how long it would run alone.
    pub(super) seconds: f64,
}

/// A model's need in bytes, without its method and columns.
#[derive(Clone, Copy)]
pub(super) struct Footprint {
    pub(super) to_prepare: u64,
    pub(super) to_run: u64,
}

impl Prepared {
    pub(super) fn new(
        mut model: Model,
        footprint: Footprint,
        overrides: &Overrides,
        last: &mut LastLabel,
    ) -> Result<Prepared> {
        let (listing, modes) = last.columns_of(&mut model, overrides)?;
        let schedule @ Schedule { method, step, start, every, steps, .. } = model.schedule(overrides)?;
        model.note_sums(listing.columns());
        model.note_uneven_means(listing.columns(), every);
        let scheme = model.scheme(method, step, &listing.columns().columns)?;
        let Model { network, initial, names, notes, .. } = model;
        let label = last.label(listing, names, &network, modes.is_empty());
        let Columns { columns, layout, .. } = &label.columns;
        let to_run = footprint.to_run + need_of_run(&network, &scheme, layout, modes.len()).workers;
        let seconds = 1e-9 * step_cost(&network, &scheme) * steps as f64;

        let whole = Selection::whole(&network);
        let local = Vec::from_iter(columns.iter().copied().filter(|column| column.is_local()));
        let watched = vec![Statistics::default(); label.header.len() - label.unwatched.len()];
        // Rows are read only for what the block does not watch.
        let needs_rows = !label.unwatched.is_empty() || layout.has_stop();
        let rows = if needs_rows { schedule.rows() } else { RowSteps::evenly(u64::MAX, u64::MAX, steps) };
        let block = Block {
            network,
            ids: whole.bodies.clone(),
            owned: whole,
            border: Selection::default(),
            scheme,
            start: Start::Fresh(initial),
            watch: (!watched.is_empty()).then_some(Watch { first_step: start, statistics: watched }),
            columns: local,
            totals: Totals::for_columns(columns, modes),
            usual_interval: every.usual(steps),
        };
        Ok(Prepared {
            case: Case { block, rows, label },
            notes,
            bytes: footprint.to_prepare.max(to_run),
            seconds,
        })
    }
}
