//! The one loop that gives a band's tensions under any law but an expression.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::cells::{LONG_CHUNK, WIDTH, units, units_mut, vectors};
use super::spring_row::{History, Kept, SpringRow};
use super::table::Rows;
use crate::lanes::Lanes;
use crate::law::{Law, with_dashpot};
use crate::real::Plain;

/// Two rows, of which the second less the first is a stretch or a rate. The first is empty where it would be zero.
pub(super) type Ends<'a> = [&'a [f64]; 2];

pub(super) struct Springs<'a> {
    pub(super) rows: Rows<'a>,
    pub(super) u: Ends<'a>,
    /// Only where a dashpot or the law reads the rate.
    pub(super) v: Option<Ends<'a>>,
    pub(super) tensions: &'a mut [f64],
}

/// Returns whether a spring may be too stiff.
#[inline(never)]
pub(super) fn by_law<L: Law>(level: Level, springs: Springs, history: Kept) -> bool {
    match (springs.v.is_some(), springs.u[0].is_empty()) {
        (false, false) => dispatch!(level, simd => law_loop::<_, L, false, true>(simd, springs, history)),
        (false, true) => dispatch!(level, simd => law_loop::<_, L, false, false>(simd, springs, history)),
        (true, _) => dispatch!(level, simd => law_loop::<_, L, true, true>(simd, springs, history)),
    }
}

#[inline(always)]
pub(super) fn or_zeros(cells: &[f64], count: usize) -> &[[f64; WIDTH]] {
    static ZEROS: [f64; LONG_CHUNK] = [0.0; LONG_CHUNK];
    units(if cells.is_empty() { &ZEROS } else { cells }, count)
}

#[inline(always)]
fn law_loop<S: Simd, L: Law, const DAMPED: bool, const HAS_FROM: bool>(
    simd: S,
    Springs { rows, u, v, tensions }: Springs,
    history: Kept,
) -> bool {
    let (zero, count) = (Lanes::splat(simd, 0.0), tensions.len() / WIDTH);
    let (tensions, v) = (units_mut(tensions, count), v.filter(|_| DAMPED).unwrap_or(u));
    let (from, to) = (or_zeros(u[0], count), or_zeros(u[1], count));
    let (from_v, to_v) = (or_zeros(v[0], count), or_zeros(v[1], count));
    let (mut history, mut too_stiff) = (History::new::<L>(history, count), false);
    for (row, served) in rows.each(SpringRow::<L>::COLUMNS + usize::from(DAMPED), count) {
        let (mut springs, dashpots) = (SpringRow::<L>::new(row), row[row.len() - 1].0);
        for n in served {
            for lane in vectors::<S>() {
                let stretch =
                    zero.load(&to[n], lane) - if HAS_FROM { zero.load(&from[n], lane) } else { zero };
                let mut tension = springs.tension(stretch, &mut history, n, lane);
                if DAMPED {
                    let rate = zero.load(&to_v[n], lane) - zero.load(&from_v[n], lane);
                    let (dashpot, coefficients) =
                        (zero.load(&dashpots, lane), springs.coefficients(zero, lane));
                    tension = with_dashpot::<L, _>(tension, dashpot, coefficients, stretch, rate);
                }
                tension.store(&mut tensions[n], lane);
            }
        }
        too_stiff |= springs.was_too_stiff(zero, row);
    }
    too_stiff
}
