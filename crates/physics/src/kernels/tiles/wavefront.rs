//! Verlet steps on a tile's rows, with the equations of `integrators/verlet.rs`.
//!
//! ```text
//! force:  T[i] = tension(u[i+1] - u[i]) + dashpot*(predicted[i+1] - predicted[i])
//!         f[i] = T[i] - T[i-1] + mass*field
//! kick:   v = p + kick*f
//! drift:  w = (v + kick*f)*brake     u += h*w     p = keep*w     predicted = p + kick*f
//! ```
//!
//! Between `open` and `close`, the rows hold a step that has drifted and awaits its forces. Up to 16 steps
//! follow each other along the rows (wavefront tiling), so that their data stays in the L1 cache:
//!
//! ```text
//! rows ->
//! step 1  ===========########.........     = done
//! step 2  =========########...........     # this pass
//! step 3  =======########.............     . to come
//! ```

use std::marker::PhantomData;
use std::ops::Range;

use fearless_simd::prelude::*;

use super::rows::{GROUP, Rows, WIDEST_MARGIN};
use crate::lanes::Lanes;
use crate::law::{Deformation, Law, MOST_NUMBERS, numbers, with_dashpot};
use crate::real::Real;

/// The bytes that take several steps together. With those that trail them, they fit a first-level cache.
const WAVE_BYTES: usize = 16 << 10;

/// Which terms a tile needs. Each level includes those before it.
pub(super) const PLAIN: u8 = 0;
pub(super) const DAMPED: u8 = 1;
pub(super) const LOADED: u8 = 2;

/// The places in a row of coefficients. It has the first `width` of these, and then the law's.
pub(super) const KICK: usize = 0;
pub(super) const BRAKE: usize = 1;
pub(super) const KEEP: usize = 2;
pub(super) const DASHPOT: usize = 3;
pub(super) const MASS: usize = 4;

pub(super) const fn width(terms: u8) -> usize {
    1 + [KICK, DASHPOT, MASS][terms as usize]
}

/// One step, on its way along the rows.
struct Step<S: Simd> {
    h: Lanes<S>,
    /// The force on a unit mass.
    field: Lanes<S>,
    /// Of the spring before the next row.
    tension: Lanes<S>,
    /// The highest so far.
    steepness: Lanes<S>,
}

pub(super) struct Wavefront<L, const TERMS: u8>(PhantomData<L>);

impl<L: Law, const TERMS: u8> Wavefront<L, TERMS> {
    const WIDTH: usize = width(TERMS) + L::COEFFICIENTS;

    /// Takes one step of `h` for each of `fields` (the force on a unit mass), and returns the highest steepness.
    #[inline(always)]
    pub(super) fn advance<S: Simd>(rows: &mut Rows<S>, h: f64, fields: &[f64]) -> f64 {
        let Some((last, fields)) = fields.split_last() else { return f64::NEG_INFINITY };
        let h = Lanes::splat(rows.simd, h);
        let (zero, steepness) = (h.like(0.0), h.like(f64::NEG_INFINITY));
        let mut step = Step { h, field: zero, tension: zero, steepness };
        Self::open(rows, h);
        for fields in fields.chunks(rows.margin) {
            Self::wave(rows, fields, &mut step);
        }
        step.field = h.like(*last);
        Self::close(rows, &mut step);
        step.steepness.0.reduce_max()
    }

    #[inline(always)]
    fn open<S: Simd>(rows: &mut Rows<S>, h: Lanes<S>) {
        for row in rows.margin..rows.margin + rows.len {
            let coefficients = &rows.coefficients[rows.stored(row) * Self::WIDTH..][..Self::WIDTH];
            let push = coefficients[KICK] * rows.force[row];
            Self::drift(&mut rows.motion[row], &mut rows.predicted[row], coefficients, push, h);
        }
    }

    #[inline(always)]
    fn close<S: Simd>(rows: &mut Rows<S>, step: &mut Step<S>) {
        rows.share_edges(TERMS != PLAIN);
        // The last row of the margin only gives the first tension.
        for row in rows.margin - 1..rows.margin + rows.len {
            let coefficients = &rows.coefficients[rows.stored(row) * Self::WIDTH..][..Self::WIDTH];
            let f = Self::force(&rows.motion[row..], &rows.predicted[row..], coefficients, step);
            let [_, v] = &mut rows.motion[row];
            *v = *v + coefficients[KICK] * f;
            rows.force[row] = f;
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
                step.field = step.h.like(*field);
                step.tension = *tension;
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
        let mut shared = [step.h; width(LOADED) + MOST_NUMBERS];
        shared[..Self::WIDTH].copy_from_slice(&stored[..Self::WIDTH]);
        let (mut table, stride) = if ALIKE { (&shared[..], 0) } else { (stored, Self::WIDTH) };
        let mut motion = &mut rows.motion[range.start..=range.end];
        let mut predicted = &mut rows.predicted[range.start..][..motion.len()];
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
        let ([u, _], [next_u, _]) = (motion[0], motion[1]);
        let law = numbers!(L::COEFFICIENTS, u, |n| coefficients[width(TERMS) + n]);
        let at = Deformation::at_rest(next_u - u);
        let mut tension = L::tension(law, at);
        if L::STIFFENS {
            step.steepness = Lanes(step.steepness.0.max(L::steepness(law, at).0));
        }
        if TERMS >= DAMPED {
            let rate = predicted[1] - predicted[0];
            tension = with_dashpot::<L, _>(tension, coefficients[DASHPOT], law, at.stretch, rate);
        }
        let f = tension - std::mem::replace(&mut step.tension, tension);
        if TERMS >= LOADED { f + coefficients[MASS] * step.field } else { f }
    }

    #[inline(always)]
    fn kick_and_drift<V: Real>(motion: &mut [V; 2], predicted: &mut V, coefficients: &[V], f: V, h: V) {
        let push = coefficients[KICK] * f;
        motion[1] = motion[1] + push;
        Self::drift(motion, predicted, coefficients, push, h);
    }

    /// Takes `[u, v]` to the next `[u, p]`. `push` is `kick*f`.
    #[inline(always)]
    fn drift<V: Real>(motion: &mut [V; 2], predicted: &mut V, coefficients: &[V], push: V, h: V) {
        let [u, v] = *motion;
        if TERMS == PLAIN {
            *motion = [u + h * (v + push), v + push];
        } else {
            let w = (v + push) * coefficients[BRAKE];
            let p = coefficients[KEEP] * w;
            *motion = [u + h * w, p];
            *predicted = p + push;
        }
    }
}
