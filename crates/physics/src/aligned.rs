//! An array that starts on a cache line, so that a vector never straddles two.

use std::ops::{Deref, DerefMut};

const LINE: usize = 64;

#[derive(Default)]
pub(crate) struct Aligned {
    values: Vec<f64>,
    skipped: usize,
}

impl Aligned {
    pub(crate) fn zeros(len: usize) -> Aligned {
        if len == 0 {
            return Aligned::default();
        }
        let mut values = vec![0.0; len + LINE / size_of::<f64>()];
        let skipped = values.as_ptr().addr().wrapping_neg() % LINE / size_of::<f64>();
        values.truncate(skipped + len);
        Aligned { values, skipped }
    }

    /// With more zeros on both sides. Only `starting_at` shows those before it. `margin` must be whole cache lines.
    pub(crate) fn with_margins(len: usize, margin: usize) -> Aligned {
        let mut aligned = Aligned::zeros(margin + len + margin);
        aligned.skipped += margin;
        aligned
    }

    #[inline(always)]
    pub(crate) fn starting_at(&self, place: isize) -> &[f64] {
        &self.values[self.skipped.wrapping_add_signed(place)..]
    }

    /// One for each of the first `axes`, and empty ones for the rest.
    pub(crate) fn for_axes(axes: usize, len: usize) -> [Aligned; 3] {
        [0, 1, 2].map(|axis| Aligned::zeros(if axis < axes { len } else { 0 }))
    }
}

impl Deref for Aligned {
    type Target = [f64];

    #[inline(always)]
    fn deref(&self) -> &[f64] {
        &self.values[self.skipped..]
    }
}

impl DerefMut for Aligned {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f64] {
        &mut self.values[self.skipped..]
    }
}
