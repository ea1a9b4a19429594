//! What a worker is given to compute.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Column, Motion, Network, Scheme, Selection, Spans, State, Totals, Watch};

/// A block with its halo, as a network of its own. All indices are its own, but for `ids`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Block {
    pub network: Network,
    /// The bodies' numbers in the whole model.
    pub ids: Spans,
    pub owned: Selection,
    /// What it owns that other blocks keep copies of.
    pub border: Selection,
    pub scheme: Scheme,
    pub start: Start,
    /// Its share of the local columns.
    pub columns: Vec<Column>,
    pub watch: Option<Watch>,
    pub totals: Totals,
    /// The steps from row to row that it should prepare for.
    pub usual_interval: u64,
}

impl Block {
    /// Whether a kernel should read its columns as it goes, since stopping for each row would cost more.
    pub(crate) fn is_read_often(&self) -> bool {
        self.reading().is_often()
    }

    pub(crate) fn stops_at_rows(&self) -> bool {
        self.reading().stops_at_rows()
    }

    pub(crate) fn reading(&self) -> Reading<'_> {
        let (has_totals, is_watched) = (!self.totals.is_empty(), self.watch.is_some());
        Reading { columns: &self.columns, has_totals, is_watched, interval: self.usual_interval }
    }
}

/// What is read of a block, and how often.
#[derive(Clone, Copy)]
pub(crate) struct Reading<'a> {
    /// The local ones.
    pub(crate) columns: &'a [Column],
    pub(crate) has_totals: bool,
    /// Whether statistics are kept at every step.
    pub(crate) is_watched: bool,
    /// The steps from row to row.
    pub(crate) interval: u64,
}

impl Reading<'_> {
    pub(crate) const NONE: Reading<'static> =
        Reading { columns: &[], has_totals: false, is_watched: false, interval: u64::MAX };

    pub(crate) fn is_often(&self) -> bool {
        const DENSE_ROWS: u64 = 256;
        self.is_watched || self.interval < DENSE_ROWS
    }

    pub(crate) fn stops_at_rows(&self) -> bool {
        self.has_totals || !(self.is_often() || self.columns.is_empty())
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Start {
    /// Its first round takes no step, and finds the forces of this motion.
    Fresh(Motion),
    Resumed {
        step: u64,
        state: Box<State>,
    },
}

/// The steps that give a row: `first` and each `every` after it, and `last` wherever it falls.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RowSteps {
    pub first: u64,
    pub every: u64,
    pub last: u64,
}

impl RowSteps {
    pub fn is_on_interval(&self, step: u64) -> bool {
        step >= self.first && (step - self.first).is_multiple_of(self.every)
    }

    /// The rows of a round that takes `steps` steps from step `start`.
    pub fn of_round(self, start: u64, steps: u64) -> impl Iterator<Item = u64> {
        self.within(start + steps.min(1)..(start + steps).saturating_add(1))
    }

    pub(crate) fn within(self, steps: Range<u64>) -> impl Iterator<Item = u64> {
        std::iter::successors(Some(self.from(steps.start)), move |row| Some(self.from(row.saturating_add(1))))
            .take_while(move |&row| row < steps.end)
    }

    /// The first row at or after `step`.
    pub fn from(&self, step: u64) -> u64 {
        if step > self.last {
            return u64::MAX;
        }
        self.first.saturating_add(step.saturating_sub(self.first).next_multiple_of(self.every)).min(self.last)
    }
}
