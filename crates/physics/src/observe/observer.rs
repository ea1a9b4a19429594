//! Gathers a block's rows and statistics as it steps.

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

pub(crate) struct Observer<'a> {
    pub(crate) probes: &'a Probes,
    pub(crate) watch: Option<&'a mut Watch>,
    pub(crate) rows: RowSteps,
    pub(crate) readings: Readings,
}

impl Observer<'_> {
    /// Reads all that is wanted of the whole block at `step`.
    #[inline]
    pub(crate) fn observe(&mut self, block: &Block, state: &State, step: u64) {
        self.read_columns(self.probes, &block.network, &block.scheme, state, step);
        self.read_totals(block, state, step);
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
        let (values, is_row) = (probes.read(network, scheme, state, step), self.rows.from(step) == step);
        match self.watch.as_mut().filter(|watch| step >= watch.first_step) {
            Some(watch) => {
                for (statistics, value) in watch.statistics.iter_mut().zip(values) {
                    statistics.add(step, value);
                    if is_row {
                        self.readings.values.push(value);
                    }
                }
            }
            None if is_row => self.readings.values.extend(values),
            None => {}
        }
    }

    #[inline]
    pub(crate) fn read_totals(
        &mut self,
        Block { network, owned, totals, .. }: &Block,
        state: &State,
        step: u64,
    ) {
        if !totals.is_empty() && self.rows.from(step) == step {
            self.readings.shares.extend(totals.shares(network, state, owned));
        }
    }
}
