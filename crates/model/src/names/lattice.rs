//! The names of a chain's or a grid's bodies, worked out when they are needed.

use std::fmt::Write;
use std::ops::Range;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Lattice {
    pub(super) stem: String,
    pub(super) first: usize,
    /// One count for a chain; two or three for a grid, whose first index changes fastest.
    pub(super) counts: Vec<usize>,
}

impl Lattice {
    pub(super) fn bodies(&self) -> Range<usize> {
        self.first..self.first + self.counts.iter().product::<usize>()
    }

    pub(super) fn write_name(&self, body: usize, name: &mut String) {
        name.push_str(&self.stem);
        let mut rest = body - self.first;
        for (axis, count) in self.counts.iter().enumerate() {
            write!(name, "{}{}", if axis == 0 { "" } else { "_" }, rest % count + 1).ok();
            rest /= count;
        }
    }

    /// The body whose name is the stem and then `indices`, such as `3_12`.
    pub(super) fn find(&self, indices: &str) -> Option<usize> {
        let (mut indices, mut body, mut stride) = (indices.split('_'), self.first, 1);
        for &count in &self.counts {
            let index: usize = indices.next().filter(|digits| !digits.starts_with('0'))?.parse().ok()?;
            body += (index <= count).then(|| (index - 1) * stride)?;
            stride *= count;
        }
        indices.next().is_none().then_some(body)
    }
}
