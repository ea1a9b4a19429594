//! The springs of a 1D network in rows of one law, for sums over them in loops that vectorise.

use std::ops::Range;

use crate::arrays::Arrays;
use crate::law::{Deformation, Law, MOST_NUMBERS, Numbers, numbers};
use crate::laws::Form;
use crate::pool::{CHUNK, Row};
use crate::{GROUND, Network, Run, Spans};

/// Fewer are cheaper one by one.
pub(crate) const FEWEST_IN_A_ROW: usize = 32;

pub(crate) fn in_rows(range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    range.clone().step_by(CHUNK).map(move |start| start..range.end.min(start + CHUNK))
}

/// Some springs: the rows that they make, each of at most `CHUNK`, and the rest.
#[derive(Default)]
pub(crate) struct SpringRows {
    pub(crate) rows: Vec<(Form, Run)>,
    pub(crate) rest: Spans,
}

impl SpringRows {
    /// Unless they `are_wanted` there are no rows, as in the scalar reference.
    pub(crate) fn new(network: &Network, springs: &Spans, are_wanted: bool) -> SpringRows {
        let (laws, ends, mut rows) = (&network.springs.laws, &network.springs.ends, Vec::new());
        if are_wanted && network.dimensions == 1 {
            let simple = springs.without(&network.intricate_springs());
            let law_runs = simple.ranges().flat_map(|range| laws.runs_within(range));
            for law_run in law_runs.filter(|run| !laws.group(run).form.has_curve()) {
                let long =
                    ends.runs_within(law_run.springs()).filter(|run| run.len as usize >= FEWEST_IN_A_ROW);
                let cut = long.flat_map(|run| in_rows(run.springs())).flat_map(|row| ends.runs_within(row));
                rows.extend(cut.map(|row| (laws.group(&law_run).form, row)));
            }
        }
        SpringRows { rest: springs.without(&rows.iter().map(|(_, row)| row.springs()).collect()), rows }
    }
}

/// What the springs of one row have under the law `L`.
pub(crate) struct RowOf<'a> {
    pub(crate) len: usize,
    run: Run,
    keys: Numbers<&'a [f64]>,
}

impl<'a> RowOf<'a> {
    #[inline(always)]
    pub(crate) fn new<L: Law>(network: &'a Network, run: Run, spares: &'a mut Numbers<Row>) -> Self {
        let (len, (fields, rows)) =
            ((run.len as usize).min(CHUNK), network.springs.laws.values_of(run.springs()));
        let mut keys = [&[][..]; MOST_NUMBERS];
        for ((key, field), spare) in keys.iter_mut().zip(&fields[..L::KEYS.len()]).zip(spares) {
            *key = &field.slice(rows.clone(), spare)[..len];
        }
        RowOf { len, run, keys }
    }

    #[inline(always)]
    pub(crate) fn values<L: Law>(&self, n: usize) -> Numbers<f64> {
        numbers!(L::KEYS.len(), 0.0, |key| self.keys[key][n])
    }

    /// For each spring, the value at its `to` less that at its `from`.
    #[inline(always)]
    pub(crate) fn differences(&self, values: &'a [f64]) -> impl Fn(usize) -> f64 {
        static AT_GROUND: Row = [0.0; CHUNK];
        let end = |end: u32| &(if end == GROUND { &AT_GROUND } else { &values[end as usize..] })[..self.len];
        let (from, to) = (end(self.run.from), end(self.run.to));
        move |n| to[n] - from[n]
    }

    #[inline(always)]
    pub(crate) fn history<L: Law>(&self, history: &'a Arrays) -> impl Fn(usize) -> Numbers<f64> {
        let kept = numbers!(L::HISTORY.len(), &[][..], |n| &history.get(L::HISTORY[n])[self.run.springs()]
            [..self.len]);
        move |n| numbers!(L::HISTORY.len(), 0.0, |column| kept[column][n])
    }
}

/// At rest, for a law that reads neither the rate nor the time.
#[inline(always)]
pub(crate) fn deformed(stretch: f64, history: Numbers<f64>) -> Deformation<'static, f64> {
    Deformation { history, ..Deformation::at_rest(stretch) }
}
