//! What a worker is given to compute.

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
