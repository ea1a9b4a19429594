//! The springs of one unit under one law: their row of a table, and their tensions.

use std::marker::PhantomData;

use fearless_simd::prelude::*;

use super::cells::{Unit, WIDTH, units_mut, vectors};
use super::table::Entry;
use crate::aligned::Aligned;
use crate::lanes::Lanes;
use crate::law::{Deformation, Law, Numbers, numbers};
use crate::real::Plain;
use crate::tables::Tables;

/// A row has the law's coefficients, then the steepness that a spring may reach, and then its dashpot.
pub(super) fn row<L: Law>(values: Numbers<f64>, stiffest: f64, dashpot: f64) -> impl Iterator<Item = f64> {
    let coefficients = L::coefficients(values);
    let limit = L::STIFFENS.then(|| L::steepness_at(coefficients, stiffest));
    coefficients.into_iter().take(L::COEFFICIENTS).chain(limit).chain([dashpot])
}

/// Where a band keeps the history of some units.
pub(super) struct Kept<'a> {
    pub(super) arrays: &'a mut [Aligned],
    pub(super) first: usize,
    pub(super) commits: bool,
    /// Only a law that relaxes reads the time, and one with a curve the tables.
    pub(super) t: f64,
    pub(super) tables: &'a Tables,
}

pub(super) struct History<'a> {
    arrays: Numbers<&'a mut [Unit]>,
    commits: bool,
    t: f64,
    tables: &'a Tables,
}

impl<'a> History<'a> {
    #[inline(always)]
    pub(super) fn new<L: Law>(Kept { arrays, first, commits, t, tables }: Kept<'a>, count: usize) -> Self {
        let mut history = History { arrays: Default::default(), commits, t, tables };
        for (cut, array) in history.arrays.iter_mut().zip(&mut arrays[..L::HISTORY.len()]) {
            *cut = units_mut(&mut array[first..], count);
        }
        history
    }

    #[inline(always)]
    pub(super) fn none() -> Self {
        History { arrays: Default::default(), commits: false, t: 0.0, tables: Tables::EMPTY }
    }
}

/// A copy, which can stay in registers for as many units as share it.
pub(super) struct SpringRow<L> {
    coefficients: Numbers<Unit>,
    /// The highest steepness so far.
    steepest: Unit,
    law: PhantomData<L>,
}

impl<L: Law> SpringRow<L> {
    /// Without the dashpot, which therefore has this column.
    pub(super) const COLUMNS: usize = L::COEFFICIENTS + L::STIFFENS as usize;

    #[inline(always)]
    pub(super) fn new(row: &[Entry]) -> Self {
        let coefficients = numbers!(L::COEFFICIENTS, [0.0; WIDTH], |column| row[column].0);
        SpringRow { coefficients, steepest: [f64::NEG_INFINITY; WIDTH], law: PhantomData }
    }

    #[inline(always)]
    pub(super) fn coefficients<S: Simd>(&self, shape: Lanes<S>, lane: usize) -> Numbers<Lanes<S>> {
        numbers!(L::COEFFICIENTS, shape, |column| shape.load(&self.coefficients[column], lane))
    }

    /// Of the vector that starts at `lane` of `unit`, without its dashpot.
    #[inline(always)]
    pub(super) fn tension<S: Simd>(
        &mut self,
        stretch: Lanes<S>,
        history: &mut History,
        unit: usize,
        lane: usize,
    ) -> Lanes<S> {
        let coefficients = self.coefficients(stretch, lane);
        let mut at = Deformation { t: history.t, tables: history.tables, ..Deformation::at_rest(stretch) };
        at.history =
            numbers!(L::HISTORY.len(), stretch, |column| stretch.load(&history.arrays[column][unit], lane));
        if L::STIFFENS {
            let steepest = stretch.load(&self.steepest, lane).0.max(L::steepness(coefficients, at).0);
            Lanes::<S>(steepest).store(&mut self.steepest, lane);
        }
        let tension = L::tension(coefficients, at);
        if history.commits {
            let next = L::next_history(coefficients, at);
            for (array, next) in history.arrays[..L::HISTORY.len()].iter_mut().zip(next) {
                next.store(&mut array[unit], lane);
            }
        }
        tension
    }

    /// Whether any tension that it has given was too steep for `row`, its own.
    #[inline(always)]
    pub(super) fn was_too_stiff<S: Simd>(&self, shape: Lanes<S>, row: &[Entry]) -> bool {
        let mut passed = shape.0.simd_lt(shape.0);
        for lane in vectors::<S>().filter(|_| L::STIFFENS) {
            passed |= shape.load(&row[L::COEFFICIENTS].0, lane).0.simd_lt(shape.load(&self.steepest, lane).0);
        }
        L::STIFFENS && passed.any_true()
    }
}
