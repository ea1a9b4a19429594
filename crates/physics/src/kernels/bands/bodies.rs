//! The loops over a chunk's bodies: they add up the pulls, close one Verlet step and open the next.
//!
//! The equations are those of `integrators/verlet.rs`. While a step is open, `v` holds its `p`.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::cells::{Unit, WIDTH, units, units_mut, vectors};
use super::table::Rows;
use crate::lanes::Lanes;
use crate::real::Plain;

/// The most terms that one loop adds up.
pub(super) const MOST_TERMS: usize = 8;

/// The columns of a body's row. A model with no friction and no field has only the first.
pub(super) const KICK: usize = 0;
pub(super) const BRAKE: usize = 1;
pub(super) const KEEP: usize = 2;
pub(super) const MASS: usize = 3;

/// One force on each body, and its sign.
#[derive(Clone, Copy, Default)]
pub(super) struct Term<'a> {
    pub(super) values: &'a [f64],
    pub(super) sign: f64,
}

/// What the loop from one step to the next must allow for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effort {
    /// Whole steps, and springs alone.
    Plain,
    Substeps,
    /// Friction, noise, weight and the predicted velocity too.
    Full,
}

pub(super) struct Bodies<'a> {
    pub(super) rows: Rows<'a>,
    pub(super) u: &'a mut [f64],
    pub(super) v: &'a mut [f64],
    /// These two are empty where nothing needs them.
    pub(super) predicted: &'a mut [f64],
    pub(super) noise: &'a [f64],
    /// The force on a unit mass, in each lane.
    pub(super) field: &'a Unit,
    /// Of the step that closes, and of the one that opens.
    pub(super) shares: [f64; 2],
    pub(super) h: f64,
}

/// Evaluates `$body` with the number of `$terms` as the constant `$count`, which unrolls their sum.
macro_rules! with_count {
    ($terms:expr, $count:ident => $body:expr) => {
        with_count!($terms, $count => $body, 1 2 3 4 5 6 7 8)
    };
    ($terms:expr, $count:ident => $body:expr, $($number:literal)*) => {
        match $terms.len() {
            $($number => {
                const $count: usize = $number;
                $body
            })*
            _ => unreachable!("one to MOST_TERMS"),
        }
    };
}

/// Makes `f` the sum of the terms, or if it `adds`, of itself and them.
#[inline(never)]
pub(super) fn sum(level: Level, terms: &[Term], f: &mut [f64], adds: bool) {
    with_count!(terms, COUNT => dispatch!(level, simd => sum_loop::<_, COUNT>(simd, terms, f, adds)));
}

/// Closes one step under the sum of the terms, and opens the next.
#[inline(never)]
pub(super) fn leap(level: Level, effort: Effort, terms: &[Term], bodies: &mut Bodies) {
    with_count!(terms, COUNT => match effort {
        Effort::Plain => dispatch!(level, simd => leap_loop::<_, COUNT, true, false>(simd, terms, bodies)),
        Effort::Substeps => dispatch!(level, simd => leap_loop::<_, COUNT, false, false>(simd, terms, bodies)),
        Effort::Full => dispatch!(level, simd => leap_loop::<_, COUNT, false, true>(simd, terms, bodies)),
    });
}

struct Terms<'a, S: Simd, const COUNT: usize> {
    values: [&'a [Unit]; COUNT],
    signs: [Lanes<S>; COUNT],
}

impl<'a, S: Simd, const COUNT: usize> Terms<'a, S, COUNT> {
    #[inline(always)]
    fn new(simd: S, terms: &[Term<'a>], units_each: usize) -> Self {
        let mut cut = Terms { values: [&[]; COUNT], signs: [Lanes::splat(simd, 0.0); COUNT] };
        for (n, term) in terms[..COUNT].iter().enumerate() {
            (cut.values[n], cut.signs[n]) = (units(term.values, units_each), Lanes::splat(simd, term.sign));
        }
        cut
    }

    #[inline(always)]
    fn sum(&self, so_far: Option<Lanes<S>>, unit: usize, lane: usize) -> Lanes<S> {
        let first = self.signs[0].load(&self.values[0][unit], lane) * self.signs[0];
        let mut sum = if let Some(so_far) = so_far { so_far + first } else { first };
        for n in 1..COUNT {
            // A product with a sign is exact, so it does not matter whether the processor fuses the two.
            sum = Lanes(sum.load(&self.values[n][unit], lane).0.mul_add(self.signs[n].0, sum.0));
        }
        sum
    }
}

#[inline(always)]
fn sum_loop<S: Simd, const COUNT: usize>(simd: S, terms: &[Term], f: &mut [f64], adds: bool) {
    let (zero, count) = (Lanes::splat(simd, 0.0), f.len() / WIDTH);
    let terms = Terms::<S, COUNT>::new(simd, terms, count);
    for (n, f) in (0..count).zip(units_mut(f, count)) {
        for lane in vectors::<S>() {
            terms.sum(if adds { Some(zero.load(f, lane)) } else { None }, n, lane).store(f, lane);
        }
    }
}

#[inline(always)]
fn leap_loop<S: Simd, const COUNT: usize, const PLAIN: bool, const FULL: bool>(
    simd: S,
    terms: &[Term],
    bodies: &mut Bodies,
) {
    let (zero, count) = (Lanes::splat(simd, 0.0), bodies.u.len() / WIDTH);
    let (terms, u, v) =
        (Terms::<S, COUNT>::new(simd, terms, count), units_mut(bodies.u, count), units_mut(bodies.v, count));
    let (predicted, noise) =
        (bodies.predicted.as_chunks_mut::<WIDTH>().0, bodies.noise.as_chunks::<WIDTH>().0);
    let ([closing, opening], h, field) = (bodies.shares, bodies.h, *bodies.field);
    for (row, served) in bodies.rows.each(if FULL { MASS + 1 } else { KICK + 1 }, count) {
        // Copies can stay in registers.
        let column = |column: usize| row[if FULL { column } else { KICK }].0;
        let (kicks, brakes, keeps, masses) = (column(KICK), column(BRAKE), column(KEEP), column(MASS));
        for n in served {
            for lane in vectors::<S>() {
                let (kick, mut f) = (zero.load(&kicks, lane), terms.sum(None, n, lane));
                if FULL {
                    f = f + zero.load(&masses, lane) * zero.load(&field, lane);
                }
                let [pull, push] =
                    if PLAIN { [kick * f; 2] } else { [kick * closing * f, kick * opening * f] };
                let mut w = zero.load(&v[n], lane) + pull + push;
                let mut p = w;
                if FULL {
                    let noise = if n < noise.len() { zero.load(&noise[n], lane) } else { zero };
                    w = (w + noise) * zero.load(&brakes, lane);
                    p = zero.load(&keeps, lane) * w + noise;
                    if n < predicted.len() {
                        (p + push).store(&mut predicted[n], lane);
                    }
                }
                p.store(&mut v[n], lane);
                (zero.load(&u[n], lane) + w * h).store(&mut u[n], lane);
            }
        }
    }
}

/// Adds the weights to `f` if there is a `field`, and completes the velocities.
#[inline(always)]
pub(super) fn close<S: Simd>(
    simd: S,
    rows: Rows,
    f: &mut [f64],
    v: &mut [f64],
    field: Option<&Unit>,
    share: f64,
) {
    let (zero, count) = (Lanes::splat(simd, 0.0), f.len() / WIDTH);
    let (f, v) = (units_mut(f, count), units_mut(v, count));
    for (row, served) in rows.each(if field.is_some() { MASS + 1 } else { KICK + 1 }, count) {
        for n in served {
            for lane in vectors::<S>() {
                let mut force = zero.load(&f[n], lane);
                if let Some(field) = field {
                    force = force + zero.load(&row[MASS].0, lane) * zero.load(field, lane);
                    force.store(&mut f[n], lane);
                }
                (zero.load(&v[n], lane) + zero.load(&row[KICK].0, lane) * share * force)
                    .store(&mut v[n], lane);
            }
        }
    }
}
