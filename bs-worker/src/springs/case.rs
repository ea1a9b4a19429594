//! The stepping of a sweep's cases.

use bs_physics::{Block, Column, Ensemble, Fault, RowSteps, Statistics};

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
    let mut groups: Vec<(Vec<usize>, Vec<Case>)> = Vec::new();
    for (place, case) in cases.into_iter().enumerate() {
        match groups
            .iter_mut()
            .rev()
            .find(|(_, group)| group.len() < Ensemble::MOST_CASES && group[0].is_like(&case))
        {
            Some((places, group)) => {
                places.push(place);
                group.push(case);
            }
            None => groups.push((vec![place], vec![case])),
        }
    }
    let mut results =
        Vec::from_iter(groups.into_iter().flat_map(|(places, group)| places.into_iter().zip(run(group))));
    results.sort_by_key(|&(place, _)| place);
    results.into_iter().map(|(_, result)| result).collect()
}

impl Case {
    fn is_like(&self, other: &Case) -> bool {
        (self.rows, &self.columns) == (other.rows, &other.columns)
            && Ensemble::are_alike(&self.block, &other.block)
    }
}

/// One case or more, which are alike.
fn run(cases: Vec<Case>) -> Vec<CaseResult> {
    let (rows, columns) = (cases[0].rows, cases[0].columns.clone());
    let totals = Vec::from_iter(cases.iter().map(|case| case.block.totals.clone()));
    let mut results = vec![Ok(vec![Statistics::default(); columns.len()]); cases.len()];
    let mut ensemble = Ensemble::new(cases.into_iter().map(|case| case.block).collect());
    // As in any run, the first round takes no step.
    let (mut reached, mut steps) = (0, 0);
    loop {
        for ((readings, totals), result) in
            ensemble.advance(steps, rows).into_iter().zip(&totals).zip(&mut results)
        {
            readings.fault.inspect(|&fault| *result = Err(fault));
            let Ok(statistics) = result else { continue };
            for (shares, step) in
                readings.shares.chunks(totals.len().max(1)).zip(rows.of_round(reached, steps))
            {
                total_columns(&columns, totals, [shares])
                    .for_each(|(place, value)| statistics[place].add(step, value));
            }
        }
        reached += steps;
        steps = STEPS_AT_ONCE.min(rows.last - reached);
        if steps == 0 || results.iter().all(Result::is_err) {
            break;
        }
    }
    for (case, statistics) in
        results.iter_mut().enumerate().filter_map(|(case, result)| Some((case, result.as_mut().ok()?)))
    {
        let local = statistics.iter_mut().zip(&columns).filter(|(_, column)| column.is_local());
        local.zip(ensemble.statistics(case)).for_each(|((slot, _), watched)| *slot = watched);
    }
    results
}
