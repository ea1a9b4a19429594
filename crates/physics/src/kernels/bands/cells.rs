//! Where a body's numbers lie in the arrays of this kernel, and how those are cut up.
//!
//! ```text
//! one case:    | ghosts     | b0 b1 b2 ... b15 | b16 ... ghosts |
//! many cases:  | ghosts     | b0 of each case  | b1 of each case | ...
//!               <- a unit ->
//! ```
//!
//! A ghost is a cell that holds no body. It stays at zero, and so can stand in for a wall.

use std::ops::Range;

use fearless_simd::Simd;

use crate::lanes::Lanes;

/// The cells in a unit, which is one turn of every loop.
pub(crate) const WIDTH: usize = 16;
/// The cells of a chunk, which go through all the loops together. The many loops of an expression need a short one,
/// which stays in the first-level cache. The first chunk has room for a power of two of bodies after its ghosts.
pub(super) const SHORT_CHUNK: usize = 512 + WIDTH;
pub(super) const LONG_CHUNK: usize = 2048 + WIDTH;

pub(super) type Unit = [f64; WIDTH];

#[derive(Clone, Copy)]
pub(super) struct Layout {
    /// One, or `WIDTH`.
    pub(super) lanes: usize,
    bodies: usize,
    pub(super) chunk: usize,
}

impl Layout {
    pub(super) fn new(bodies: usize, cases: usize, chunk: usize) -> Layout {
        let layout = Layout { lanes: if cases > 1 { WIDTH } else { 1 }, bodies, chunk };
        Layout { chunk: chunk.min(layout.end() + WIDTH), ..layout }
    }

    /// The first cell of a place. Place 0 is a ghost, and body `n` has place `n + 1`.
    #[inline]
    pub(super) fn start_of(self, place: usize) -> usize {
        WIDTH + place * self.lanes - self.lanes
    }

    #[inline]
    pub(super) fn cell(self, body: usize, case: usize) -> usize {
        self.start_of(body + 1) + case
    }

    /// The end of the last unit that has a body.
    #[inline]
    pub(super) fn end(self) -> usize {
        self.cell(self.bodies, 0).next_multiple_of(WIDTH)
    }

    pub(super) fn chunks(self) -> usize {
        self.end().div_ceil(self.chunk)
    }

    /// The units of a chunk that have bodies.
    #[inline]
    pub(super) fn cells_of(self, chunk: usize) -> Range<usize> {
        (chunk * self.chunk).max(WIDTH)..self.end().min((chunk + 1) * self.chunk)
    }

    pub(super) fn places_of(self, chunk: usize) -> Range<usize> {
        let place = |cell: usize| (cell + self.lanes).saturating_sub(WIDTH) / self.lanes;
        place(chunk * self.chunk)..place((chunk + 1) * self.chunk)
    }

    /// Gives `visit` each of one case's numbers with its cell, where `cells` starts at the first of those.
    #[inline(always)]
    pub(super) fn pair(self, numbers: &mut [f64], cells: &mut [f64], visit: impl Fn(&mut f64, &mut f64)) {
        match self.lanes {
            1 => numbers.iter_mut().zip(cells).for_each(|(number, cell)| visit(number, cell)),
            _ => numbers.iter_mut().enumerate().for_each(|(n, number)| visit(number, &mut cells[n * WIDTH])),
        }
    }

    pub(super) fn bodies_of(self, chunk: usize) -> Range<usize> {
        let Range { start, end } = self.places_of(chunk);
        start.saturating_sub(1)..self.bodies.min(end - 1)
    }
}

#[inline(always)]
pub(super) fn units(cells: &[f64], count: usize) -> &[Unit] {
    &cells.as_chunks().0[..count]
}

#[inline(always)]
pub(super) fn units_mut(cells: &mut [f64], count: usize) -> &mut [Unit] {
    &mut cells.as_chunks_mut().0[..count]
}

/// Where each vector of a unit starts.
#[inline(always)]
pub(super) fn vectors<S: Simd>() -> impl Iterator<Item = usize> {
    (0..WIDTH / Lanes::<S>::COUNT).map(|vector| vector * Lanes::<S>::COUNT)
}
