//! A row of undamped springs between two separate rows of bodies, in two loops.
//!
//! A square root and a division take most of a spring's time. Each loop has one of them, and does its other work
//! meanwhile. A single loop is too long for a processor to overlap its turns.

use fearless_simd::prelude::*;

use super::pool::CHUNK;
use crate::formula::Formula;
use crate::real::{Lanes, Real};

/// How the springs of a batch lie.
pub(super) struct Geometry<'a> {
    pub(super) spans: &'a mut [[f64; CHUNK]; 3],
    pub(super) lengths: &'a mut [f64; CHUNK],
}

/// Calls `body` with a vector for each whole vector of `len` places, and then with a number for each that is left.
macro_rules! across {
    ($simd:expr, $len:expr, |$n:ident, $shape:ident| $body:expr) => {
        let mut $n = 0;
        while $n + Lanes::<S>::COUNT <= $len {
            let $shape = Lanes::splat($simd, 0.0);
            $body;
            $n += Lanes::<S>::COUNT;
        }
        for $n in $n..$len {
            let $shape = 0.0;
            $body;
        }
    };
}

impl Geometry<'_> {
    /// For each axis, `rest` has the spans at rest and `u` the displacements of the two ends.
    #[inline(always)]
    pub(super) fn measure<S: Simd, const DIMENSIONS: usize>(
        &mut self,
        simd: S,
        mut rest: [&[f64]; 4],
        mut u: [[&[f64]; 2]; DIMENSIONS],
    ) {
        // Equal lengths spare the loop its bounds checks.
        let len = rest[3].len().min(CHUNK);
        for axis in 0..DIMENSIONS {
            (rest[axis], u[axis]) = (&rest[axis][..len], [&u[axis][0][..len], &u[axis][1][..len]]);
        }
        across!(simd, len, |n, shape| {
            let mut square = shape;
            for (axis, [from, to]) in u.iter().enumerate() {
                let span = shape.load(rest[axis], n) + (shape.load(to, n) - shape.load(from, n));
                span.store(&mut self.spans[axis][..len], n);
                square = if axis == 0 { span * span } else { square + span * span };
            }
            square.root().store(&mut self.lengths[..len], n);
        });
    }

    /// Adds to `f`, at the two ends on each axis. Returns whether any gauge is past `safe_gauge`.
    #[inline(always)]
    pub(super) fn pull<S: Simd, F: Formula, const DIMENSIONS: usize>(
        &self,
        simd: S,
        rest_lengths: &[f64],
        [a, b, c]: [&[f64]; 3],
        mut f: [[&mut [f64]; 2]; DIMENSIONS],
        safe_gauge: f64,
    ) -> bool {
        let len = rest_lengths.len().min(CHUNK);
        let (rest_lengths, a, b, c) = (&rest_lengths[..len], &a[..len], &b[..len], &c[..len]);
        for ends in f.as_flattened_mut() {
            *ends = &mut std::mem::take(ends)[..len];
        }
        let mut is_suspect = false;
        across!(simd, len, |n, shape| {
            let length = shape.load(&self.lengths[..len], n);
            let (tension, gauge) = F::pull(
                length - shape.load(rest_lengths, n),
                [shape.load(a, n), shape.load(b, n), shape.load(c, n)],
            );
            is_suspect |= F::STIFFENS && gauge.passes(safe_gauge);
            let factor = tension * shape.if_below(length, shape.like(1.0) / length, shape);
            for (axis, [from, to]) in f.iter_mut().enumerate() {
                let pull = factor * shape.load(&self.spans[axis][..len], n);
                (shape.load(from, n) + pull).store(from, n);
                (shape.load(to, n) - pull).store(to, n);
            }
        });
        is_suspect
    }
}
