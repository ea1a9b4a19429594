//! The loop that gives a band's tensions: one for every law, and one around a compiled expression.
//!
//! Each returns whether a spring is in doubt: it may be too stiff, or near a pole.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::cells::{WIDTH, units, units_mut, vectors};
use super::table::Rows;
use crate::aligned::Aligned;
use crate::lanes::Lanes;
use crate::law::{Deformation, Law, Numbers, numbers, with_dashpot};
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

pub(super) struct History<'a> {
    pub(super) arrays: &'a mut [Aligned],
    pub(super) first: usize,
    pub(super) commits: bool,
}

/// A row has the law's coefficients, then the steepness that a spring may reach, and then its dashpot.
pub(super) fn law_row<L: Law>(
    values: Numbers<f64>,
    stiffest: f64,
    dashpot: f64,
) -> impl Iterator<Item = f64> {
    let coefficients = L::coefficients(values);
    let limit = L::STIFFENS.then(|| L::steepness_at(coefficients, stiffest));
    coefficients.into_iter().take(L::COEFFICIENTS).chain(limit).chain([dashpot])
}

#[inline(never)]
pub(super) fn by_law<L: Law>(level: Level, springs: Springs, history: History) -> bool {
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
    History { arrays, first, commits }: History,
) -> bool {
    let (zero, count) = (Lanes::splat(simd, 0.0), tensions.len() / WIDTH);
    let (tensions, v) = (units_mut(tensions, count), v.filter(|_| DAMPED).unwrap_or(u));
    let (from, to) = (or_zeros(u[0], count), or_zeros(u[1], count));
    let (from_v, to_v) = (or_zeros(v[0], count), or_zeros(v[1], count));
    let mut history: Numbers<&mut [_]> = Default::default();
    for (kept, array) in history.iter_mut().zip(&mut arrays[..L::HISTORY.len()]) {
        *kept = units_mut(&mut array[first..], count);
    }
    let (dashpot_column, mut doubts) = (L::COEFFICIENTS + usize::from(L::STIFFENS), zero.0.simd_lt(zero.0));
    for (row, served) in rows.each(dashpot_column + usize::from(DAMPED), count) {
        // Copies can stay in registers.
        let shared = numbers!(L::COEFFICIENTS, [0.0; WIDTH], |column| row[column].0);
        let (limits, dashpots) = (row[dashpot_column - 1].0, row[row.len() - 1].0);
        for n in served {
            for lane in vectors::<S>() {
                let coefficients = numbers!(L::COEFFICIENTS, zero, |column| zero.load(&shared[column], lane));
                let mut at = Deformation::at_rest(zero.load(&to[n], lane));
                if HAS_FROM {
                    at.stretch = at.stretch - zero.load(&from[n], lane);
                }
                at.history = numbers!(L::HISTORY.len(), zero, |column| zero.load(&history[column][n], lane));
                let mut tension = L::tension(coefficients, at);
                if L::STIFFENS {
                    doubts |= zero.load(&limits, lane).0.simd_lt(L::steepness(coefficients, at).0);
                }
                if DAMPED {
                    let rate = zero.load(&to_v[n], lane) - zero.load(&from_v[n], lane);
                    tension = with_dashpot::<L, _>(
                        tension,
                        zero.load(&dashpots, lane),
                        coefficients,
                        at.stretch,
                        rate,
                    );
                }
                tension.store(&mut tensions[n], lane);
                if commits {
                    let next = L::next_history(coefficients, at);
                    for column in 0..L::HISTORY.len() {
                        next[column].store(&mut history[column][n], lane);
                    }
                }
            }
        }
    }
    doubts.any_true()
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
        let row = [row[IS_THERE].0, row[STIFFEST].0, row[LEAST].0, row[MOST].0, row[DASHPOT].0];
        for n in served {
            for lane in vectors::<S>() {
                let (stretch, mut tension) = (zero.load(&stretches[n], lane), zero.load(&own[n], lane));
                let steepness = Formula::steepness(zero.load(&slopes[n], lane));
                doubts |= zero.load(&row[STIFFEST], lane).0.simd_lt(steepness.0)
                    | stretch.0.simd_lt(zero.load(&row[LEAST], lane).0)
                    | zero.load(&row[MOST], lane).0.simd_lt(stretch.0);
                if v.is_some() {
                    tension = tension + zero.load(&row[DASHPOT], lane) * zero.load(&rates[n], lane);
                }
                zero.if_below(zero.load(&row[IS_THERE], lane), tension, zero).store(&mut tensions[n], lane);
            }
        }
    }
    doubts.any_true()
}
