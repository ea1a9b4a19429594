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

    /// The bodies that have each index which `pattern` spells out, as `g*_12` does its last.
    pub(super) fn narrow(&self, pattern: &str) -> Vec<Range<usize>> {
        let Some(indices) = self.spelt_indices(pattern) else { return Vec::new() };
        let (mut starts, mut len, mut stride) = (vec![self.first], 1, 1);
        for (&count, index) in self.counts.iter().zip(indices) {
            match index {
                Some(index) => starts.iter_mut().for_each(|start| *start += (index - 1) * stride),
                None if len == stride => len *= count,
                None => {
                    let shifted = |n: usize| starts.iter().map(move |start| start + n * stride);
                    starts = (0..count).flat_map(shifted).collect();
                }
            }
            stride *= count;
        }
        starts.into_iter().map(|start| start..start + len).collect()
    }

    /// For each axis, the index that `pattern` fixes, if any. None if no body can fit it.
    fn spelt_indices(&self, pattern: &str) -> Option<Vec<Option<usize>>> {
        // Underscores cut the pattern and the names into pieces. Stars must stand for those that the pattern lacks.
        let pieces = Vec::from_iter(pattern.split('_'));
        let in_stem = self.stem.matches('_').count();
        let lacking = (in_stem + self.counts.len()).checked_sub(pieces.len())?;
        let has_star = |piece: &&str| piece.contains('*');
        let (first_star, last_star) = (pieces.iter().position(has_star)?, pieces.iter().rposition(has_star)?);

        let mut indices = vec![None; self.counts.len()];
        for (place, piece) in pieces.iter().enumerate().filter(|(_, piece)| !has_star(piece)) {
            let place_in_name = match place {
                _ if lacking == 0 || place < first_star => place,
                _ if place > last_star => place + lacking,
                _ => continue,
            };
            let Some(axis) = place_in_name.checked_sub(in_stem) else { continue };
            let digits = if axis == 0 { piece.strip_prefix(self.stem.rsplit('_').next()?)? } else { piece };
            indices[axis] =
                Some(digits.parse().ok().filter(|index| (1..=self.counts[axis]).contains(index))?);
        }
        Some(indices)
    }
}
