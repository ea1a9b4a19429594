//! The stepping of a sweep's cases.

use bs_physics::{Block, Column, Fault, RowSteps, Simulation, Statistics};

use super::totals::total_columns;

/// Bounds the rows that are held at once.
const STEPS_AT_ONCE: u64 = 1024;

/// A whole model as one watched block, to be run to its last row.
pub(super) struct Case {
    pub(super) block: Block,
    pub(super) rows: RowSteps,
    pub(super) columns: Vec<Column>,
}

/// The statistics of each column.
pub(super) type CaseResult = Result<Vec<Statistics>, Fault>;

/// The results are in the order of the cases, and each has the bits that its case has alone.
pub(super) fn run_together(cases: Vec<Case>) -> Vec<CaseResult> {
    cases.into_iter().map(Case::run).collect()
}

impl Case {
    fn run(self) -> CaseResult {
        let Case { block, rows, columns } = self;
        let totals = block.totals.clone();
        let mut simulation = Simulation::new(block);
        let mut statistics = vec![Statistics::default(); columns.len()];
        let mut reached = 0;
        // As in any run, the first round takes no step.
        let mut steps = 0;
        loop {
            let readings = simulation.advance(steps, rows);
            readings.fault.map_or(Ok(()), Err)?;
            for (step, shares) in
                rows.of_round(reached, steps).zip(readings.shares.chunks(totals.len().max(1)))
            {
                for (place, value) in total_columns(&columns, &totals, [shares]) {
                    statistics[place].add(step, value);
                }
            }
            reached += steps;
            steps = STEPS_AT_ONCE.min(rows.last - reached);
            if steps == 0 {
                let local = statistics.iter_mut().zip(&columns).filter(|(_, column)| column.is_local());
                local.zip(simulation.statistics()).for_each(|((slot, _), watched)| *slot = watched);
                return Ok(statistics);
            }
        }
    }
}
