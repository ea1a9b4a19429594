//! Gathers a block's rows and statistics as it steps.

use std::ops::{Range, RangeInclusive};

use fearless_simd::Level;

use super::probes::Probes;
use super::statistics::Watch;
use crate::{Block, ExactSum, Fault, Network, RowSteps, Scheme, State};

/// What some steps have given. After a fault, the rows stop short.
#[derive(Default)]
pub struct Readings {
    /// Row after row of the block's columns.
    pub values: Vec<f64>,
    /// Row after row of its shares of the totals.
    pub shares: Vec<ExactSum>,
    pub fault: Option<Fault>,
}

impl Readings {
    /// Adds those of the steps that follow.
    pub(crate) fn append(&mut self, later: Readings) {
        self.values.extend(later.values);
        self.shares.extend(later.shares);
        self.fault = self.fault.or(later.fault);
    }
}

pub(crate) struct Observer<'a> {
    pub(crate) probes: &'a Probes,
    pub(crate) watch: Option<&'a mut Watch>,
    pub(crate) rows: RowSteps,
    /// None for the scalar reference.
    pub(crate) level: Option<Level>,
    pub(crate) readings: Readings,
    /// From a step that was asked about, up to the first row at or after it.
    until_row: Option<RangeInclusive<u64>>,
}

impl<'a> Observer<'a> {
    pub(crate) fn new(
        probes: &'a Probes,
        watch: Option<&'a mut Watch>,
        rows: RowSteps,
        level: Option<Level>,
    ) -> Self {
        Observer { probes, watch, rows, level, readings: Readings::default(), until_row: None }
    }
}

impl Observer<'_> {
    /// It is asked at every step, and a row by decade takes longer to find than a small model's step.
    #[inline]
    fn is_row(&mut self, step: u64) -> bool {
        self.until_row.take_if(|steps| !steps.contains(&step));
        *self.until_row.get_or_insert_with(|| step..=self.rows.from(step)).end() == step
    }

    /// Reads all that is wanted of the whole block at `step`.
    #[inline]
    pub(crate) fn observe(&mut self, block: &Block, state: &State, step: u64) {
        self.read_columns(self.probes, &block.network, &block.scheme, state, step);
        self.read_totals(block, state, step);
    }

    /// Those of `steps` at which it reads the columns.
    pub(crate) fn wanted(&self, steps: Range<u64>) -> impl Iterator<Item = u64> + use<> {
        let watched =
            self.watch.as_ref().map_or(steps.end, |watch| watch.first_step.max(steps.start).min(steps.end));
        self.rows.within(steps.start..watched).chain(watched..steps.end)
    }

    /// Takes the rows among the `steps` that it has `wanted`. `value` is told the place of a step, and a column.
    #[inline]
    pub(crate) fn take_rows(&mut self, steps: &[u64], value: impl Fn(usize, usize) -> f64) {
        let Some(mut row) = steps.first().map(|&first| self.rows.from(first)) else { return };
        for (place, &step) in steps.iter().enumerate() {
            if step == row {
                self.readings.values.extend((0..self.probes.0.len()).map(|column| value(place, column)));
                row = self.rows.after(row);
            }
        }
    }

    /// Reads the block's columns through `probes`, which may be on a part of the block.
    #[inline]
    pub(crate) fn read_columns(
        &mut self,
        probes: &Probes,
        network: &Network,
        scheme: &Scheme,
        state: &State,
        step: u64,
    ) {
        let (mut values, is_row) = (probes.read(network, scheme, state, step), self.is_row(step));
        if let Some(watch) = self.watch.as_mut().filter(|watch| step >= watch.first_step) {
            for (statistics, value) in watch.statistics.iter_mut().zip(&mut values) {
                statistics.add(step, value);
                if is_row {
                    self.readings.values.push(value);
                }
            }
        }
        if is_row {
            self.readings.values.extend(values);
        }
    }

    #[inline]
    pub(crate) fn read_totals(
        &mut self,
        Block { network, owned, totals, .. }: &Block,
        state: &State,
        step: u64,
    ) {
        if !totals.is_empty() && self.is_row(step) {
            self.readings.shares.extend(totals.shares(network, state, owned, self.level));
        }
    }
}
