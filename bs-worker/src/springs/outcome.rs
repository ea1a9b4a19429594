//! What one case of a sweep comes to, gathered from its readings round by round.

use std::rc::Rc;

use bs_diagnostic::Result;
use bs_model::Columns;
use bs_physics::{Block, Readings, Scheme, Statistics, Totals};

use super::faults::{check_statistics, has_stopped};
use super::label::Label;
use super::totals::total_columns;

pub(super) struct Outcome {
    pub(super) label: Rc<Label>,
    /// Of each written column.
    pub(super) statistics: Vec<Statistics>,
    /// The step at which `stop_when` held.
    pub(super) stop: Option<u64>,
    scheme: Scheme,
    totals: Totals,
}

impl Outcome {
    pub(super) fn new(label: Rc<Label>, block: &Block) -> Outcome {
        let statistics = vec![Statistics::default(); label.header.len()];
        Outcome { label, statistics, stop: None, scheme: block.scheme, totals: block.totals.clone() }
    }

    pub(super) fn step(&self) -> f64 {
        self.scheme.clock.step()
    }

    pub(super) fn stopped_at(&self) -> Option<f64> {
        self.stop.map(|step| self.scheme.clock.time(step))
    }

    /// Takes in the rows at these `steps` and `times`, which are the first of `readings`. A fault after the row at
    /// which the case stops does not count. `rows` is scratch space.
    pub(super) fn add(
        &mut self,
        steps: &[u64],
        times: &[f64],
        readings: Readings,
        rows: &mut Vec<f64>,
    ) -> Result<()> {
        let (fault, Columns { names, layout, .. }) = (readings.fault, &self.label.columns);
        let sound = fault.map_or(steps.len(), |fault| steps.partition_point(|&step| step < fault.step));
        rows.clear();
        let ending = layout.write(&times[..sound], &self.measured(readings, sound), rows);
        let rows = rows.chunks_exact(1 + layout.width());
        if has_stopped(ending, names, &self.scheme, steps.get(rows.len()))? {
            self.stop = Some(steps[rows.len() - 1]);
        } else if let Some(fault) = fault {
            return Err(self.label.explain(fault, &self.scheme));
        }
        for &place in &self.label.unwatched {
            // A copy stays in registers.
            let mut statistics = self.statistics[place];
            rows.clone().zip(steps).for_each(|(row, &step)| statistics.add(step, row[1 + place]));
            self.statistics[place] = statistics;
        }
        Ok(())
    }

    /// At least `rows` rows of all the measured columns.
    fn measured(&self, Readings { values, shares, .. }: Readings, rows: usize) -> Vec<f64> {
        let columns = &self.label.columns.columns;
        if self.totals.is_empty() {
            return values;
        }
        let (mut local, mut measured) = (values.into_iter(), vec![0.0; rows * columns.len()]);
        for (row, shares) in measured.chunks_mut(columns.len()).zip(shares.chunks(self.totals.len())) {
            let slots = row.iter_mut().zip(columns).filter(|(_, column)| column.is_local());
            slots.zip(&mut local).for_each(|((slot, _), value)| *slot = value);
            total_columns(columns, &self.totals, [shares]).for_each(|(place, value)| row[place] = value);
        }
        measured
    }

    /// `watched` are the statistics that the case's block has kept.
    pub(super) fn finish(mut self, watched: Vec<Statistics>) -> Result<Outcome> {
        let Columns { columns, layout, .. } = &self.label.columns;
        let local = layout.places().iter().zip(columns).filter(|(_, column)| column.is_local());
        local.zip(watched).for_each(|((&place, _), watched)| self.statistics[place] = watched);
        check_statistics(&self.statistics, &self.label.header).map(|()| self)
    }
}
