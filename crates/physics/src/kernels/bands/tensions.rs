//! The loop that gives a band's tensions: one for every law, and one around a compiled expression.
//!
//! Each returns whether a spring is in doubt: it may be too stiff, or near a pole.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::cells::{WIDTH, units, units_mut, vectors};
use super::spring_row::{History, Kept, SpringRow};
use super::table::Rows;
use crate::lanes::Lanes;
use crate::law::{Law, with_dashpot};
use crate::program::{Formula, Program, Registers};
use crate::real::{Plain, Real};

/// Two rows, of which the second less the first is a stretch or a rate. The first is empty where it would be zero.
pub(super) type Ends<'a> = [&'a [f64]; 2];

pub(super) struct Springs<'a> {
    pub(super) rows: Rows<'a>,
    pub(super) u: Ends<'a>,
    /// Only where a dashpot or the law reads the rate.
    pub(super) v: Option<Ends<'a>>,
    pub(super) tensions: &'a mut [f64],
}

#[inline(never)]
pub(super) fn by_law<L: Law>(level: Level, springs: Springs, history: Kept) -> bool {
    match (springs.v.is_some(), springs.u[0].is_empty()) {
        (false, false) => dispatch!(level, simd => law_loop::<_, L, false, true>(simd, springs, history)),
        (false, true) => dispatch!(level, simd => law_loop::<_, L, false, false>(simd, springs, history)),
        (true, _) => dispatch!(level, simd => law_loop::<_, L, true, true>(simd, springs, history)),
    }
}

#[inline(always)]
fn or_zeros(cells: &[f64], count: usize) -> &[[f64; WIDTH]] {
    static ZEROS: [f64; super::cells::CHUNK] = [0.0; super::cells::CHUNK];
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

/// The columns of a row for an expression, before its constants.
const IS_THERE: usize = 0;
const STIFFEST: usize = 1;
const LEAST: usize = 2;
const MOST: usize = 3;
const DASHPOT: usize = 4;
const CONSTANTS: usize = 5;

/// Without a program, it is the row of a cell that has no spring.
pub(super) fn formula_row(
    formula: &Formula,
    program: Option<&Program>,
    stiffest: f64,
    [least, most]: [f64; 2],
    dashpot: f64,
) -> impl Iterator<Item = f64> {
    let constants = program.into_iter().flat_map(|program| formula.constants(program));
    let constants = constants.chain(std::iter::repeat(1.0)).take(formula.constant_count());
    [f64::from(program.is_some()), stiffest, least, most, dashpot].into_iter().chain(constants)
}

pub(super) fn by_formula(
    level: Level,
    springs: Springs,
    formula: &Formula,
    registers: &mut Registers,
    t: f64,
) -> bool {
    let (count, rows) = (springs.tensions.len() / WIDTH, springs.rows);
    for (input, ends) in [(Formula::STRETCH, Some(springs.u)), (Formula::RATE, springs.v)] {
        if let Some(ends) = ends {
            let results = &mut registers.input(input)[..count * WIDTH];
            dispatch!(level, simd => subtract(simd, ends, results));
        }
    }
    for constant in 0..formula.constant_count() {
        let values = units_mut(registers.input(Formula::CONSTANTS + constant), count);
        for (row, served) in rows.each(CONSTANTS + constant + 1, count) {
            values[served].fill(row[CONSTANTS + constant].0);
        }
    }
    formula.run(level, registers, t, count * WIDTH);
    let ([tensions, slopes], [stretches, rates]) =
        (formula.results(registers), registers.stretches_and_rates());
    dispatch!(level, simd => finish(simd, springs, [tensions, slopes, stretches, rates]))
}

#[inline(always)]
fn subtract<S: Simd>(simd: S, ends: Ends, results: &mut [f64]) {
    let (zero, count) = (Lanes::splat(simd, 0.0), results.len() / WIDTH);
    let (from, to, results) = (or_zeros(ends[0], count), or_zeros(ends[1], count), units_mut(results, count));
    for n in 0..count {
        for lane in vectors::<S>() {
            (zero.load(&to[n], lane) - zero.load(&from[n], lane)).store(&mut results[n], lane);
        }
    }
}

/// Adds the dashpots to the formula's tensions, and clears the cells that have no spring.
#[inline(always)]
fn finish<S: Simd>(simd: S, Springs { rows, v, tensions, .. }: Springs, found: [&[f64]; 4]) -> bool {
    let (zero, count) = (Lanes::splat(simd, 0.0), tensions.len() / WIDTH);
    let (own, slopes) = (units(found[0], count), units(found[1], count));
    let (stretches, rates, tensions) =
        (units(found[2], count), units(found[3], count), units_mut(tensions, count));
    let mut doubts = zero.0.simd_lt(zero.0);
    for (row, served) in rows.each(CONSTANTS, count) {
        let (is_there, dashpots) = (row[IS_THERE].0, row[DASHPOT].0);
        for lane in vectors::<S>() {
            // The sum keeps a NaN, which the extremes may lose.
            let (mut slope_range, mut stretch_range, mut slope_sum) =
                (Extremes::new(zero), Extremes::new(zero), zero);
            for n in served.clone() {
                let (slope, mut tension) = (zero.load(&slopes[n], lane), zero.load(&own[n], lane));
                slope_range.widen(slope);
                stretch_range.widen(zero.load(&stretches[n], lane));
                slope_sum = slope_sum + slope;
                if v.is_some() {
                    tension = tension + zero.load(&dashpots, lane) * zero.load(&rates[n], lane);
                }
                zero.if_below(zero.load(&is_there, lane), tension, zero).store(&mut tensions[n], lane);
            }
            let (stiffest, unknown) = (zero.load(&row[STIFFEST].0, lane).0, slope_sum * 0.0);
            doubts |= stiffest.simd_lt(Formula::steepness(slope_range.least + unknown).0)
                | stiffest.simd_lt(Formula::steepness(slope_range.most).0)
                | stretch_range.least.0.simd_lt(zero.load(&row[LEAST].0, lane).0)
                | zero.load(&row[MOST].0, lane).0.simd_lt(stretch_range.most.0);
        }
    }
    doubts.any_true()
}

struct Extremes<S: Simd> {
    least: Lanes<S>,
    most: Lanes<S>,
}

impl<S: Simd> Extremes<S> {
    #[inline(always)]
    fn new(shape: Lanes<S>) -> Self {
        Extremes { least: shape.like(f64::INFINITY), most: shape.like(f64::NEG_INFINITY) }
    }

    #[inline(always)]
    fn widen(&mut self, value: Lanes<S>) {
        (self.least.0, self.most.0) = (self.least.0.min(value.0), self.most.0.max(value.0));
    }
}
