//! A row of undamped springs between two separate rows of bodies, in two loops.
//!
//! ```text
//! measure:  span = span at rest + u[to] - u[from]     length = |span|
//! pull:     f[from] += tension(length - length at rest) / length * span     f[to] -= the same
//! ```
//!
//! A square root and a division take most of a spring's time. Each loop has one of them, and does its other work
//! meanwhile. A single loop is too long for a processor to overlap its turns.

use fearless_simd::prelude::*;

use crate::lanes::{Lanes, across};
use crate::law::{Deformation, Law, Numbers, numbers};
use crate::pool::CHUNK;
use crate::real::{Plain, Real};

/// How the springs of a batch lie.
pub(super) struct Geometry<'a> {
    pub(super) spans: &'a mut [[f64; CHUNK]; 3],
    pub(super) lengths: &'a mut [f64; CHUNK],
}

impl Geometry<'_> {
    /// For each axis, `rest` has the spans at rest and `u` the displacements of the two ends.
    /// Returns whether any spring is under half its length.
    #[inline(always)]
    pub(super) fn measure<S: Simd, const DIMENSIONS: usize>(
        &mut self,
        simd: S,
        mut rest: [&[f64]; 4],
        mut u: [[&[f64]; 2]; DIMENSIONS],
    ) -> bool {
        // Equal lengths spare the loop its bounds checks.
        let len = rest[3].len().min(CHUNK);
        for axis in 0..DIMENSIONS {
            rest[axis] = &rest[axis][..len];
            u[axis] = [&u[axis][0][..len], &u[axis][1][..len]];
        }
        let (rest_lengths, mut is_any_squeezed) = (&rest[3][..len], false);
        across!(simd, len, |n, shape| {
            let mut square = shape;
            for (axis, [from, to]) in u.iter().enumerate() {
                let span = shape.load(rest[axis], n) + (shape.load(to, n) - shape.load(from, n));
                span.store(&mut self.spans[axis][..len], n);
                square = if axis == 0 { span * span } else { square + span * span };
            }
            let length = square.root();
            length.store(&mut self.lengths[..len], n);
            is_any_squeezed |= (shape.load(rest_lengths, n) * 0.5 - length).passes(0.0);
        });
        is_any_squeezed
    }

    /// Adds to `f`, at the two ends on each axis. Returns whether any steepness is past `safe_steepness`.
    #[inline(always)]
    pub(super) fn pull<S: Simd, L: Law, const DIMENSIONS: usize>(
        &self,
        simd: S,
        rest_lengths: &[f64],
        table: Numbers<&[f64]>,
        mut f: [[&mut [f64]; 2]; DIMENSIONS],
        safe_steepness: f64,
    ) -> bool {
        let len = rest_lengths.len().min(CHUNK);
        let (rest_lengths, table) =
            (&rest_lengths[..len], numbers!(L::COEFFICIENTS, &[][..], |n| &table[n][..len]));
        for ends in f.as_flattened_mut() {
            *ends = &mut std::mem::take(ends)[..len];
        }
        let mut may_be_too_stiff = false;
        across!(simd, len, |n, shape| {
            let length = shape.load(&self.lengths[..len], n);
            let coefficients = numbers!(L::COEFFICIENTS, shape, |column| shape.load(table[column], n));
            let at = Deformation::at_rest(length - shape.load(rest_lengths, n));
            may_be_too_stiff |= L::STIFFENS && L::steepness(coefficients, at).passes(safe_steepness);
            let factor =
                L::tension(coefficients, at) * shape.if_below(length, shape.like(1.0) / length, shape);
            for (axis, [from, to]) in f.iter_mut().enumerate() {
                let pull = factor * shape.load(&self.spans[axis][..len], n);
                (shape.load(from, n) + pull).store(from, n);
                (shape.load(to, n) - pull).store(to, n);
            }
        });
        may_be_too_stiff
    }
}
