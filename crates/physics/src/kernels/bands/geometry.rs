//! The loops around a band's tensions in 2D and 3D, with the operations of `elements/strain.rs`.
//!
//! A square root and a division take most of a spring's time, so each has its own loop, whose other work it hides.

use fearless_simd::prelude::*;

use super::cells::{WIDTH, units, units_mut, vectors};
use super::spring_row::{History, SpringRow};
use super::table::Rows;
use super::tensions::Ends;
use crate::Springs;
use crate::aligned::Aligned;
use crate::lanes::Lanes;
use crate::law::Law;
use crate::real::{Plain, Real};

const LENGTH: usize = 0;
/// A spring that is shorter than this is in doubt.
const SHORTEST: usize = 1;
const SPAN: usize = 2;

/// Without a spring, it is the row of a cell that has none.
pub(super) fn row(springs: &Springs, spring: Option<usize>, may_cross: bool) -> impl Iterator<Item = f64> {
    let length = spring.map_or(1.0, |spring| springs.length.get(spring));
    let spans = springs.span.iter().map(move |span| spring.map_or(1.0, |spring| span.get(spring)));
    [length, if may_cross { 0.0 } else { crate::guard::SQUEEZED * length }].into_iter().chain(spans)
}

/// One number for each spring of a chunk.
#[derive(Default)]
pub(super) struct Measures {
    pub(super) lengths: Aligned,
    pub(super) stretches: Aligned,
    pub(super) rates: Aligned,
    pub(super) tensions: Aligned,
}

/// Fills in the `spans`, the lengths and the stretches. Returns whether any spring is squeezed.
#[inline(always)]
pub(super) fn measure<S: Simd, const AXES: usize>(
    simd: S,
    rows: Rows,
    u: [Ends; 3],
    spans: [&mut [f64]; 3],
    measures: &mut Measures,
) -> bool {
    let (zero, count) = (Lanes::splat(simd, 0.0), spans[0].len() / WIDTH);
    let (u, spans) = (ends_in_units::<AXES>(u, count), in_units::<AXES>(spans, count));
    let (lengths, stretches) =
        (units_mut(&mut measures.lengths, count), units_mut(&mut measures.stretches, count));
    let mut squeezed = zero.0.simd_lt(zero.0);
    for (row, served) in rows.each(SPAN + AXES, count) {
        for n in served {
            for lane in vectors::<S>() {
                let mut square = zero;
                for axis in 0..AXES {
                    let moved = zero.load(&u[axis][1][n], lane) - zero.load(&u[axis][0][n], lane);
                    let span = zero.load(&row[SPAN + axis].0, lane) + moved;
                    span.store(&mut spans[axis][n], lane);
                    square = if axis == 0 { span * span } else { square + span * span };
                }
                let length = square.root();
                length.store(&mut lengths[n], lane);
                (length - zero.load(&row[LENGTH].0, lane)).store(&mut stretches[n], lane);
                squeezed |= length.0.simd_lt(zero.load(&row[SHORTEST].0, lane).0);
            }
        }
    }
    squeezed.any_true()
}

/// Whether any spring that is not `broken` is squeezed. Broken ones may pass through each other.
#[inline(always)]
pub(super) fn is_any_whole_squeezed<S: Simd>(simd: S, rows: Rows, lengths: &[f64], broken: &[f64]) -> bool {
    let (zero, count) = (Lanes::splat(simd, 0.0), lengths.len() / WIDTH);
    let (lengths, broken, mut squeezed) =
        (units(lengths, count), units(broken, count), zero.0.simd_lt(zero.0));
    for (row, served) in rows.each(SHORTEST + 1, count) {
        for n in served {
            for lane in vectors::<S>() {
                squeezed |= zero.load(&lengths[n], lane).0.simd_lt(zero.load(&row[SHORTEST].0, lane).0)
                    & zero.load(&broken[n], lane).0.simd_eq(zero.0);
            }
        }
    }
    squeezed.any_true()
}

#[inline(always)]
pub(super) fn measure_rates<S: Simd, const AXES: usize>(
    simd: S,
    v: [Ends; 3],
    spans: [&mut [f64]; 3],
    measures: &mut Measures,
) {
    let (zero, count) = (Lanes::splat(simd, 0.0), spans[0].len() / WIDTH);
    let (v, spans) = (ends_in_units::<AXES>(v, count), in_units::<AXES>(spans, count));
    let (lengths, rates) = (units(&measures.lengths, count), units_mut(&mut measures.rates, count));
    for n in 0..count {
        for lane in vectors::<S>() {
            let mut along = zero;
            for axis in 0..AXES {
                let apart = zero.load(&v[axis][1][n], lane) - zero.load(&v[axis][0][n], lane);
                along = along + zero.load(&spans[axis][n], lane) * apart;
            }
            (along * inverse(zero.load(&lengths[n], lane))).store(&mut rates[n], lane);
        }
    }
}

/// Turns the `spans` into the forces on each spring's `from`.
#[inline(always)]
pub(super) fn pull<S: Simd, const AXES: usize>(simd: S, spans: [&mut [f64]; 3], measures: &Measures) {
    let (zero, count) = (Lanes::splat(simd, 0.0), spans[0].len() / WIDTH);
    let mut spans = in_units::<AXES>(spans, count);
    let (lengths, tensions) = (units(&measures.lengths, count), units(&measures.tensions, count));
    for n in 0..count {
        for lane in vectors::<S>() {
            let factor = zero.load(&tensions[n], lane) * inverse(zero.load(&lengths[n], lane));
            scale::<_, AXES>(&mut spans, factor, n, lane);
        }
    }
}

/// `pull`, with the tensions of a cheap law in the same loop. Returns whether a spring may be too stiff.
#[inline(always)]
pub(super) fn pull_by_law<S: Simd, const AXES: usize, L: Law>(
    simd: S,
    rows: Rows,
    spans: [&mut [f64]; 3],
    measures: &Measures,
) -> bool {
    let (zero, count) = (Lanes::splat(simd, 0.0), spans[0].len() / WIDTH);
    let (mut spans, mut too_stiff) = (in_units::<AXES>(spans, count), false);
    let (lengths, stretches) = (units(&measures.lengths, count), units(&measures.stretches, count));
    for (row, served) in rows.each(SpringRow::<L>::COLUMNS, count) {
        let mut springs = SpringRow::<L>::new(row);
        for n in served {
            for lane in vectors::<S>() {
                let tension = springs.tension(zero.load(&stretches[n], lane), &mut History::none(), n, lane);
                scale::<_, AXES>(&mut spans, tension * inverse(zero.load(&lengths[n], lane)), n, lane);
            }
        }
        too_stiff |= springs.was_too_stiff(zero, row);
    }
    too_stiff
}

#[inline(always)]
fn scale<V: Plain, const AXES: usize>(
    spans: &mut [&mut [[f64; WIDTH]]; 3],
    factor: V,
    unit: usize,
    lane: usize,
) {
    for spans in &mut spans[..AXES] {
        (factor * factor.load(&spans[unit], lane)).store(&mut spans[unit], lane);
    }
}

#[inline(always)]
fn inverse<V: Real>(length: V) -> V {
    length.like(0.0).if_below(length, length.like(1.0) / length, length)
}

#[inline(always)]
fn ends_in_units<const AXES: usize>(ends: [Ends<'_>; 3], count: usize) -> [[&[[f64; WIDTH]]; 2]; AXES] {
    let mut cut = [[&[][..]; 2]; AXES];
    for axis in 0..AXES {
        cut[axis] = [units(ends[axis][0], count), units(ends[axis][1], count)];
    }
    cut
}

#[inline(always)]
fn in_units<const AXES: usize>([x, y, z]: [&mut [f64]; 3], count: usize) -> [&mut [[f64; WIDTH]]; 3] {
    [units_mut(x, count), units_mut(y, count), units_mut(z, if AXES > 2 { count } else { 0 })]
}
