//! The loops around the compiled expression of a band.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::cells::{WIDTH, units, units_mut, vectors};
use super::table::Rows;
use super::tensions::{Ends, Springs, or_zeros};
use crate::lanes::Lanes;
use crate::program::{Formula, Program, Registers};
use crate::real::{Plain, Real};

/// The columns of a row.
const IS_THERE: usize = 0;
const DASHPOT: usize = 1;
const STIFFEST: usize = 2;
/// The stretches between which there is no pole.
const LEAST: usize = 3;
const MOST: usize = 4;
const CONSTANTS: usize = 5;

/// The range of stretches of a spring that has no pole.
pub(super) const ANYWHERE: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

pub(super) struct Expressions {
    formula: Formula,
    /// The stretches between which none of the springs is in doubt.
    calm: [f64; 2],
}

impl Expressions {
    /// Each spring has its program, the steepness that it may reach, and the range that is clear of its poles.
    pub(super) fn new<'a>(springs: impl Iterator<Item = (&'a Program, f64, [f64; 2])>) -> Expressions {
        let (mut stiffest, mut clear) = (f64::INFINITY, ANYWHERE);
        let formula = Formula::new(springs.map(|(program, limit, [least, most])| {
            (stiffest, clear) = (stiffest.min(limit), [clear[0].max(least), clear[1].min(most)]);
            program
        }));
        let [least, most] = formula.calm_between(stiffest);
        Expressions { formula, calm: [clear[0].max(least), clear[1].min(most)] }
    }

    pub(super) fn reads_rate(&self) -> bool {
        self.formula.reads_rate
    }

    /// Without a program, it is the row of a cell that has no spring.
    pub(super) fn row(
        &self,
        program: Option<&Program>,
        stiffest: f64,
        [least, most]: [f64; 2],
        dashpot: f64,
    ) -> impl Iterator<Item = f64> {
        let constants = program.into_iter().flat_map(|program| self.formula.constants(program));
        let constants = constants.chain(std::iter::repeat(1.0)).take(self.formula.constant_count());
        [f64::from(program.is_some()), dashpot, stiffest, least, most].into_iter().chain(constants)
    }

    /// Finds the tensions, and returns whether a spring is in doubt: it may be too stiff, or near a pole.
    pub(super) fn run(&self, level: Level, springs: Springs, registers: &mut Registers, t: f64) -> bool {
        dispatch!(level, simd => self.run_inline(simd, springs, registers, t))
    }

    #[inline(always)]
    fn run_inline<S: Simd>(&self, simd: S, springs: Springs, registers: &mut Registers, t: f64) -> bool {
        let (count, rows) = (springs.tensions.len() / WIDTH, springs.rows);
        let stretches = subtract(simd, springs.u, registers.input(Formula::STRETCH), count);
        if let Some(v) = springs.v {
            subtract(simd, v, registers.input(Formula::RATE), count);
        }
        for constant in 0..self.formula.constant_count() {
            let values = units_mut(registers.input(Formula::CONSTANTS + constant), count);
            for (row, served) in rows.each(CONSTANTS + constant + 1, count) {
                values[served].fill(row[CONSTANTS + constant].0);
            }
        }
        let is_calm = !stretches.leave(Lanes::splat(simd, self.calm[0]), Lanes::splat(simd, self.calm[1]));
        let listing = if is_calm { &self.formula.without_slopes } else { &self.formula.with_slopes };
        listing.run(simd.level(), registers, t, count * WIDTH);
        let ([tensions, slopes], [stretches, rates]) =
            (listing.results(registers), registers.stretches_and_rates());
        finish(simd, springs, tensions, rates);
        !is_calm && are_in_doubt(simd, rows, units(stretches, count), units(slopes, count))
    }
}

#[inline(always)]
fn subtract<S: Simd>(simd: S, ends: Ends, results: &mut [f64], count: usize) -> Extremes<S> {
    let zero = Lanes::splat(simd, 0.0);
    let (from, to, results) = (or_zeros(ends[0], count), or_zeros(ends[1], count), units_mut(results, count));
    let mut all = Extremes::new(zero);
    for n in 0..count {
        let mut unit = Extremes::new(zero);
        for lane in vectors::<S>() {
            let difference = zero.load(&to[n], lane) - zero.load(&from[n], lane);
            difference.store(&mut results[n], lane);
            unit = if lane == 0 {
                Extremes { least: difference, most: difference }
            } else {
                unit.with(difference, difference)
            };
        }
        all = all.with(unit.least, unit.most);
    }
    all
}

/// Adds the dashpots to the formula's tensions, and clears the cells that have no spring.
#[inline(always)]
fn finish<S: Simd>(simd: S, Springs { rows, v, tensions, .. }: Springs, own: &[f64], rates: &[f64]) {
    let (zero, count) = (Lanes::splat(simd, 0.0), tensions.len() / WIDTH);
    let (own, rates, tensions) = (units(own, count), units(rates, count), units_mut(tensions, count));
    for (row, served) in rows.each(DASHPOT + 1, count) {
        let (is_there, dashpots) = (row[IS_THERE].0, row[DASHPOT].0);
        for n in served {
            for lane in vectors::<S>() {
                let mut tension = zero.load(&own[n], lane);
                if v.is_some() {
                    tension = tension + zero.load(&dashpots, lane) * zero.load(&rates[n], lane);
                }
                zero.if_below(zero.load(&is_there, lane), tension, zero).store(&mut tensions[n], lane);
            }
        }
    }
}

#[inline(always)]
fn are_in_doubt<S: Simd>(simd: S, rows: Rows, stretches: &[[f64; WIDTH]], slopes: &[[f64; WIDTH]]) -> bool {
    let zero = Lanes::splat(simd, 0.0);
    let mut doubts = zero.0.simd_lt(zero.0);
    for (row, served) in rows.each(CONSTANTS, slopes.len()) {
        for n in served {
            for lane in vectors::<S>() {
                let (stretch, steepness) =
                    (zero.load(&stretches[n], lane).0, Formula::steepness(zero.load(&slopes[n], lane)).0);
                doubts |= zero.load(&row[STIFFEST].0, lane).0.simd_lt(steepness)
                    | stretch.simd_lt(zero.load(&row[LEAST].0, lane).0)
                    | stretch.simd_gt(zero.load(&row[MOST].0, lane).0);
            }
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
    fn with(self, least: Lanes<S>, most: Lanes<S>) -> Self {
        Extremes { least: Lanes(self.least.0.min(least.0)), most: Lanes(self.most.0.max(most.0)) }
    }

    #[inline(always)]
    fn leave(&self, least: Lanes<S>, most: Lanes<S>) -> bool {
        (self.least.0.simd_lt(least.0) | self.most.0.simd_gt(most.0)).any_true()
    }
}
