//! The loops of a band whose springs can break. They stand before and after its tensions, whatever its law.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::cells::{WIDTH, units, units_mut, vectors};
use super::table::Rows;
use super::tensions::{Ends, or_zeros};
use crate::lanes::Lanes;
use crate::real::{Plain, Real};

/// Breaks the springs whose stretch has passed the limit in `rows`, if the evaluation `commits`, and makes the
/// stretch of every broken one zero.
#[inline(never)]
pub(super) fn release(level: Level, rows: Rows, stretches: &mut [f64], broken: &mut [f64], commits: bool) {
    if commits {
        dispatch!(level, simd => break_and_clear(simd, rows, stretches, broken));
    } else {
        clear(level, stretches, broken);
    }
}

#[inline(always)]
fn break_and_clear<S: Simd>(simd: S, rows: Rows, stretches: &mut [f64], broken: &mut [f64]) {
    let (zero, count) = (Lanes::splat(simd, 0.0), stretches.len() / WIDTH);
    let (stretches, broken) = (units_mut(stretches, count), units_mut(broken, count));
    for (row, served) in rows.each(1, count) {
        let limits = row[0].0;
        for n in served {
            for lane in vectors::<S>() {
                let (stretch, was) = (zero.load(&stretches[n], lane), zero.load(&broken[n], lane));
                let is = zero.load(&limits, lane).if_below(stretch, zero.like(1.0), was);
                // Most springs never break, and their flags then need not go back to memory.
                if is.passes(0.0) {
                    is.store(&mut broken[n], lane);
                    zero.if_below(is, zero, stretch).store(&mut stretches[n], lane);
                }
            }
        }
    }
}

/// Makes the value of every broken spring zero.
#[inline(never)]
pub(super) fn clear(level: Level, values: &mut [f64], broken: &[f64]) {
    dispatch!(level, simd => clear_inline(simd, values, broken));
}

#[inline(always)]
fn clear_inline<S: Simd>(simd: S, values: &mut [f64], broken: &[f64]) {
    let (zero, count) = (Lanes::splat(simd, 0.0), values.len() / WIDTH);
    for (values, broken) in units_mut(values, count).iter_mut().zip(units(broken, count)) {
        for lane in vectors::<S>() {
            zero.if_below(zero.load(broken, lane), zero, zero.load(values, lane)).store(values, lane);
        }
    }
}

/// The stretches in 1D, which the loop of a law would otherwise find by itself.
#[inline(never)]
pub(super) fn measure_line(level: Level, [from, to]: Ends, stretches: &mut [f64]) {
    let count = stretches.len() / WIDTH;
    let (from, to) = (or_zeros(from, count).as_flattened(), or_zeros(to, count).as_flattened());
    dispatch!(level, _simd => for ((stretch, from), to) in stretches.iter_mut().zip(from).zip(to) {
        *stretch = to - from;
    });
}
