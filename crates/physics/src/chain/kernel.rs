//! Verlet steps on a tile's rows.
//!
//! Between `open` and `close`, the rows hold a step that has drifted and awaits its forces.

use std::marker::PhantomData;
use std::ops::Range;

use fearless_simd::prelude::*;

use super::rows::{GROUP, Rows, WIDEST_MARGIN};
use crate::formula::Formula;
use crate::real::{Lanes, Real};

/// The bytes that take several steps together. With those that trail them, they fit a first-level cache.
const WAVE_BYTES: usize = 16 << 10;

/// Which terms a tile needs. Each level includes those before it.
pub(super) const PLAIN: u8 = 0;
pub(super) const DAMPED: u8 = 1;
pub(super) const LOADED: u8 = 2;

/// A row of coefficients is the first `width` of: kick, brake, keep, dashpot, mass; then the formula's.
pub(super) const fn width(terms: u8) -> usize {
    [1, 4, 5][terms as usize]
}

/// One step, on its way along the rows.
struct Step<S: Simd> {
    h: Lanes<S>,
    /// The force on a unit mass.
    field: Lanes<S>,
    /// Of the spring before the next row.
    tension: Lanes<S>,
    /// The highest so far.
    gauge: Lanes<S>,
}

pub(super) struct Kernel<F, const TERMS: u8>(PhantomData<F>);

impl<F: Formula, const TERMS: u8> Kernel<F, TERMS> {
    const WIDTH: usize = width(TERMS) + F::COEFFICIENTS;

    /// Takes one step of `h` for each of `fields` (the force on a unit mass), and returns the highest gauge.
    #[inline(always)]
    pub(super) fn advance<S: Simd>(rows: &mut Rows<S>, h: f64, fields: &[f64]) -> f64 {
        let Some((last, fields)) = fields.split_last() else { return f64::NEG_INFINITY };
        let h = Lanes::splat(rows.simd, h);
        let (zero, gauge) = (h.like(0.0), h.like(f64::NEG_INFINITY));
        let mut step = Step { h, field: zero, tension: zero, gauge };
        Self::open(rows, h);
        for fields in fields.chunks(rows.margin) {
            Self::wave(rows, fields, &mut step);
        }
        step.field = h.like(*last);
        Self::close(rows, &mut step);
        step.gauge.0.reduce_max()
    }

    #[inline(always)]
    fn open<S: Simd>(rows: &mut Rows<S>, h: Lanes<S>) {
        for row in rows.margin..rows.margin + rows.len {
            let coefficients = &rows.coefficients[rows.stored(row) * Self::WIDTH..][..Self::WIDTH];
            let ([u, v], f) = (&mut rows.motion[row], &mut rows.force[row]);
            [*u, *v, *f] = Self::drift(*u, *v, coefficients[0] * *f, h, coefficients);
        }
    }

    #[inline(always)]
    fn close<S: Simd>(rows: &mut Rows<S>, step: &mut Step<S>) {
        rows.share_edges(TERMS != PLAIN);
        // The last row of the margin only gives the first tension.
        for row in rows.margin - 1..rows.margin + rows.len {
            let coefficients = &rows.coefficients[rows.stored(row) * Self::WIDTH..][..Self::WIDTH];
            let f = Self::force(&rows.motion[row..], &rows.force[row..], coefficients, step);
            (rows.motion[row][1], rows.force[row]) = (rows.motion[row][1] + coefficients[0] * f, f);
        }
    }

    /// Completes a step and opens the next, for each of `fields`.
    /// Each step follows one group behind the step before it, so that it finds its rows in the cache.
    #[inline(always)]
    fn wave<S: Simd>(rows: &mut Rows<S>, fields: &[f64], step: &mut Step<S>) {
        rows.share_edges(TERMS != PLAIN);
        let (count, alike) = (rows.count(), rows.alike.clone());
        let vectors = 2 + usize::from(TERMS != PLAIN) + if alike.is_empty() { Self::WIDTH } else { 0 };
        let stride = (WAVE_BYTES / (vectors * size_of::<Lanes<S>>())).next_multiple_of(GROUP);
        let mut tensions = [step.h.like(0.0); WIDEST_MARGIN];
        for front in (0..count + GROUP * fields.len()).step_by(stride) {
            for (behind, (field, tension)) in fields.iter().zip(&mut tensions).enumerate() {
                let mut start = front.saturating_sub(GROUP * behind);
                let end = (front + stride).saturating_sub(GROUP * behind).min(count);
                (step.field, step.tension) = (step.h.like(*field), *tension);
                while start < end {
                    if end == count {
                        rows.slacken_end();
                    }
                    let stop = end.min(rows.next_change(start));
                    match alike.contains(&start) {
                        true => Self::pass::<S, true>(rows, start..stop, step),
                        false => Self::pass::<S, false>(rows, start..stop, step),
                    }
                    start = stop;
                }
                *tension = step.tension;
            }
        }
    }

    /// Takes `step` along `range`. Forces are computed a group ahead of their use, so that nothing waits for them.
    #[inline(always)]
    fn pass<S: Simd, const ALIKE: bool>(rows: &mut Rows<S>, range: Range<usize>, step: &mut Step<S>) {
        let stored = &rows.coefficients[rows.stored(range.start) * Self::WIDTH..];
        // A copy can stay in registers.
        let mut shared = [step.h; width(LOADED) + 3];
        shared[..Self::WIDTH].copy_from_slice(&stored[..Self::WIDTH]);
        let (mut table, stride) = if ALIKE { (&shared[..], 0) } else { (stored, Self::WIDTH) };
        let mut motion = &mut rows.motion[range.start..=range.end];
        let mut predicted = &mut rows.force[range.start..][..motion.len()];
        let mut forces = [step.h; GROUP];
        for (n, f) in forces.iter_mut().enumerate() {
            *f = Self::force(&motion[n..], &predicted[n..], &table[n * stride..], step);
        }
        while motion.len() > 2 * GROUP {
            // These two checks of length spare all the others.
            assert!(predicted.len() > 2 * GROUP && table.len() >= (2 * GROUP - 1) * stride + Self::WIDTH);
            for (n, f) in forces.iter_mut().enumerate() {
                let ahead = n + GROUP;
                let next = Self::force(&motion[ahead..], &predicted[ahead..], &table[ahead * stride..], step);
                Self::kick_and_drift(&mut motion[n], &mut predicted[n], &table[n * stride..], *f, step.h);
                *f = next;
            }
            (motion, predicted) = (&mut motion[GROUP..], &mut predicted[GROUP..]);
            table = &table[GROUP * stride..];
        }
        for (n, f) in forces.into_iter().enumerate() {
            Self::kick_and_drift(&mut motion[n], &mut predicted[n], &table[n * stride..], f, step.h);
        }
    }

    /// The force on the first row.
    #[inline(always)]
    fn force<S: Simd>(
        motion: &[[Lanes<S>; 2]],
        predicted: &[Lanes<S>],
        coefficients: &[Lanes<S>],
        step: &mut Step<S>,
    ) -> Lanes<S> {
        let (law, last) = (&coefficients[width(TERMS)..], F::COEFFICIENTS - 1);
        let (mut tension, gauge) =
            F::pull(motion[1][0] - motion[0][0], [law[0], law[last.min(1)], law[last]]);
        if F::STIFFENS {
            step.gauge = Lanes(step.gauge.0.max(gauge.0));
        }
        if TERMS >= DAMPED {
            tension = tension + coefficients[3] * (predicted[1] - predicted[0]);
        }
        let f = tension - std::mem::replace(&mut step.tension, tension);
        if TERMS >= LOADED { f + coefficients[4] * step.field } else { f }
    }

    #[inline(always)]
    fn kick_and_drift<V: Real>(motion: &mut [V; 2], predicted: &mut V, coefficients: &[V], f: V, h: V) {
        let push = coefficients[0] * f;
        let [u, p, guess] = Self::drift(motion[0], motion[1] + push, push, h, coefficients);
        *motion = [u, p];
        if TERMS != PLAIN {
            *predicted = guess;
        }
    }

    /// Returns u, p and the predicted velocity.
    #[inline(always)]
    fn drift<V: Real>(u: V, v: V, push: V, h: V, coefficients: &[V]) -> [V; 3] {
        if TERMS == PLAIN {
            return [u + h * (v + push), v + push, push];
        }
        let w = (v + push) * coefficients[1];
        let p = coefficients[2] * w;
        [u + h * w, p, p + push]
    }
}
