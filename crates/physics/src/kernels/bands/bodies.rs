//! The loops over a chunk's bodies: they add up the pulls, close one Verlet step and open the next.
//!
//! The equations are those of `integrators/verlet.rs`. While a step is open, `v` holds its `p`.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::cells::{Unit, WIDTH, units, units_mut, vectors};
use super::table::{Entry, Rows};
use crate::lanes::Lanes;
use crate::real::{Plain, Real};

/// The most terms that one loop adds up.
pub(super) const MOST_TERMS: usize = 8;

/// The columns of a body's row. A model with no friction and no field has only the first.
pub(super) const KICK: usize = 0;
pub(super) const BRAKE: usize = 1;
pub(super) const KEEP: usize = 2;
pub(super) const MASS: usize = 3;
pub(super) const FRICTION: usize = 4;

/// Which variant of the loop some bodies need. Each serves the cases of those before it too.
pub(super) const WHOLE_STEPS: u8 = 0;
pub(super) const SUBSTEPS: u8 = 1;
/// With friction, noise, weight and the predicted velocity.
pub(super) const FULL: u8 = 2;

/// One force on each body, and its sign.
#[derive(Clone, Copy, Default)]
pub(super) struct Term<'a> {
    pub(super) values: &'a [f64],
    pub(super) sign: f64,
}

pub(super) struct Bodies<'a> {
    pub(super) effort: u8,
    pub(super) rows: Rows<'a>,
    pub(super) u: &'a mut [f64],
    pub(super) v: &'a mut [f64],
    /// These two are empty where nothing needs them.
    pub(super) predicted: &'a mut [f64],
    pub(super) noise: &'a [f64],
    /// The force on a unit mass, in each lane.
    pub(super) field: Option<&'a Unit>,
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
pub(super) fn leap(level: Level, terms: &[Term], bodies: &mut Bodies) {
    with_count!(terms, COUNT => match bodies.effort {
        FULL => dispatch!(level, simd => leap_loop::<_, COUNT, FULL>(simd, terms, bodies)),
        _ => dispatch!(level, simd => leap_loop::<_, COUNT, SUBSTEPS>(simd, terms, bodies)),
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
            sum = sum.load(&self.values[n][unit], lane).times_sign_plus(self.signs[n], sum);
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
fn leap_loop<S: Simd, const COUNT: usize, const EFFORT: u8>(simd: S, terms: &[Term], bodies: &mut Bodies) {
    let (zero, count, rows, shares) =
        (Lanes::splat(simd, 0.0), bodies.u.len() / WIDTH, bodies.rows, bodies.shares);
    let (terms, mut mover) = (Terms::<S, COUNT>::new(simd, terms, count), Mover::new(bodies));
    let mut masses = rows.cursor(BodyRow::columns(EFFORT == FULL));
    let (mut row, mut forces) = (BodyRow::new::<S, EFFORT>(zero, masses.row, shares), [0.0; WIDTH]);
    // A unit's forces are found one turn before it moves, so that nothing waits for them.
    for n in 0..count + 1 {
        let found = forces;
        if n < count {
            for lane in vectors::<S>() {
                terms.sum(None, n, lane).store(&mut forces, lane);
            }
        }
        if n > 0 {
            if masses.reach(n - 1) {
                row = BodyRow::new::<S, EFFORT>(zero, masses.row, shares);
            }
            for lane in vectors::<S>() {
                mover.leap::<S, EFFORT>(&row, zero.load(&found, lane), n - 1, lane);
            }
        }
    }
}

/// A copy, which can stay in registers for as many units as share it.
pub(super) struct BodyRow {
    /// Times each of the two shares.
    kicks: [Unit; 2],
    brakes: Unit,
    keeps: Unit,
    masses: Unit,
    /// Without friction there is no noise either.
    has_friction: bool,
}

impl BodyRow {
    pub(super) const fn columns(is_full: bool) -> usize {
        1 + if is_full { FRICTION } else { KICK }
    }

    #[inline(always)]
    pub(super) fn new<S: Simd, const EFFORT: u8>(
        shape: Lanes<S>,
        row: &[Entry],
        shares: [f64; 2],
    ) -> BodyRow {
        let mut kicks = [row[KICK].0; 2];
        for lane in vectors::<S>().filter(|_| EFFORT != WHOLE_STEPS) {
            (shape.load(&row[KICK].0, lane) * shares[0]).store(&mut kicks[0], lane);
            (shape.load(&row[KICK].0, lane) * shares[1]).store(&mut kicks[1], lane);
        }
        let column = |column: usize| row[if EFFORT == FULL { column } else { KICK }].0;
        let mut frictions = shape.0.simd_lt(shape.0);
        for lane in vectors::<S>().filter(|_| EFFORT == FULL) {
            frictions |= !shape.load(&column(FRICTION), lane).0.simd_eq(shape.like(0.0).0);
        }
        let has_friction = frictions.any_true();
        BodyRow { kicks, brakes: column(BRAKE), keeps: column(KEEP), masses: column(MASS), has_friction }
    }
}

/// `Bodies`, in units.
pub(super) struct Mover<'a> {
    pub(super) u: &'a mut [Unit],
    v: &'a mut [Unit],
    predicted: &'a mut [Unit],
    noise: &'a [Unit],
    field: Option<&'a Unit>,
    h: f64,
}

impl<'a> Mover<'a> {
    #[inline(always)]
    pub(super) fn new(Bodies { u, v, predicted, noise, field, h, .. }: &'a mut Bodies) -> Self {
        let (count, predicted, noise) = (u.len() / WIDTH, predicted.as_chunks_mut().0, noise.as_chunks().0);
        Mover { u: units_mut(u, count), v: units_mut(v, count), predicted, noise, field: *field, h: *h }
    }

    /// Moves the vector at `lane` of `unit` on, under `f` and its weight.
    #[inline(always)]
    pub(super) fn leap<S: Simd, const EFFORT: u8>(
        &mut self,
        row: &BodyRow,
        f: Lanes<S>,
        unit: usize,
        lane: usize,
    ) {
        self.leap_from::<S, EFFORT>(row, f.load(&self.u[unit], lane), f, unit, lane);
    }

    /// The same, where its displacement `u` was kept elsewhere.
    #[inline(always)]
    pub(super) fn leap_from<S: Simd, const EFFORT: u8>(
        &mut self,
        row: &BodyRow,
        u: Lanes<S>,
        mut f: Lanes<S>,
        unit: usize,
        lane: usize,
    ) {
        if let (FULL, Some(field)) = (EFFORT, self.field) {
            f = f + u.load(&row.masses, lane) * u.load(field, lane);
        }
        let opening = u.load(&row.kicks[1], lane) * f;
        let closing = if EFFORT == WHOLE_STEPS { opening } else { u.load(&row.kicks[0], lane) * f };
        let mut w = u.load(&self.v[unit], lane) + closing + opening;
        let mut p = w;
        if EFFORT == FULL && row.has_friction {
            if unit < self.noise.len() {
                let noise = u.load(&self.noise[unit], lane);
                w = (w + noise) * u.load(&row.brakes, lane);
                p = u.load(&row.keeps, lane) * w + noise;
            } else {
                w = w * u.load(&row.brakes, lane);
                p = u.load(&row.keeps, lane) * w;
            }
        }
        if EFFORT == FULL && unit < self.predicted.len() {
            (p + opening).store(&mut self.predicted[unit], lane);
        }
        p.store(&mut self.v[unit], lane);
        (u + w * self.h).store(&mut self.u[unit], lane);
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
    for (row, served) in rows.each(BodyRow::columns(field.is_some()), count) {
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
