//! A rectangle of cells, one bit each, and the kernel that advances it.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use serde::{Deserialize, Serialize};

use crate::conway::{count, next_generation};
use crate::random::Random;

pub(crate) const LONGEST_SIDE: usize = 32_768;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
pub(crate) enum Edges {
    /// Nothing lives outside the grid
    Dead,
    /// Opposite edges touch: the grid is a torus
    Periodic,
}

/// Cell x of a row is its bit x + 1. The bit before the first cell and the bit after the last are zero,
/// except inside `advance`, where they stand for the neighbours across the edge.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Grid {
    width: usize,
    #[serde(with = "as_bytes")]
    words: Vec<u64>,
}

/// At which edges a cell has been alive, so that the kind of edge may have changed the result.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Contact {
    pub(crate) top: bool,
    pub(crate) bottom: bool,
    pub(crate) side: bool,
}

/// Borders cross the network every round, and one run of bytes is far quicker to encode than many integers.
mod as_bytes {
    use serde::{Deserialize, Deserializer, Serializer};

    pub(super) fn serialize<S: Serializer>(words: &[u64], serializer: S) -> Result<S::Ok, S::Error> {
        serializer
            .serialize_bytes(words.iter().map(|word| word.to_le_bytes()).collect::<Vec<_>>().as_flattened())
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u64>, D::Error> {
        let (words, _) = <&[u8]>::deserialize(deserializer)?.as_chunks();
        Ok(words.iter().copied().map(u64::from_le_bytes).collect())
    }
}

impl Grid {
    pub(crate) fn empty(width: usize, height: usize) -> Self {
        Self { width, words: vec![0; stride(width) * height] }
    }

    pub(crate) fn random(width: usize, height: usize, density: f64, seed: u64) -> Self {
        let mut random = Random::new(seed);
        let mut grid = Self::empty(width, height);
        grid.words.fill_with(|| random.cells(density));
        set_edge_bits(&mut grid.words, width, Edges::Dead);
        grid
    }

    /// Joins grids of one width, the first on top.
    pub(crate) fn stack<'a>(grids: impl IntoIterator<Item = &'a Grid>) -> Self {
        let mut whole = Self::empty(0, 0);
        for grid in grids {
            whole.width = grid.width;
            whole.words.extend_from_slice(&grid.words);
        }
        whole
    }

    pub(crate) fn width(&self) -> usize {
        self.width
    }

    pub(crate) fn height(&self) -> usize {
        self.words.len() / stride(self.width)
    }

    pub(crate) fn population(&self) -> u64 {
        self.words.iter().map(|word| u64::from(word.count_ones())).sum()
    }

    pub(crate) fn row(&self, y: usize) -> impl Iterator<Item = bool> {
        let words = &self.words[y * stride(self.width)..];
        (1..=self.width).map(|bit| words[bit / 64] >> (bit % 64) & 1 == 1)
    }

    pub(crate) fn revive(&mut self, x: usize, y: usize) {
        self.words[y * stride(self.width) + (x + 1) / 64] |= 1 << ((x + 1) % 64);
    }

    pub(crate) fn rows(&self, rows: Range<usize>) -> Self {
        let stride = stride(self.width);
        Self { width: self.width, words: self.words[rows.start * stride..rows.end * stride].to_vec() }
    }

    /// The smallest rectangle that holds every live cell.
    pub(crate) fn cropped(&self) -> Self {
        let live = || {
            (0..self.height())
                .flat_map(|y| self.row(y).enumerate().filter(|cell| cell.1).map(move |(x, _)| (x, y)))
        };
        let corners = live().map(|(x, y)| [x, y, x, y]);
        let hull = corners.reduce(|a, b| [a[0].min(b[0]), a[1], a[2].max(b[2]), b[3]]);
        let Some([left, top, right, bottom]) = hull else { return Self::empty(0, 0) };
        let mut cropped = Self::empty(right - left + 1, bottom - top + 1);
        live().for_each(|(x, y)| cropped.revive(x - left, y - top));
        cropped
    }

    /// Advances by `generations`. `above` and `below` are the rows beyond each end: as many as
    /// there are generations, or none at a dead edge.
    pub(crate) fn advance(
        &mut self,
        generations: usize,
        above: &Grid,
        below: &Grid,
        edges: Edges,
    ) -> Contact {
        let (width, stride) = (self.width, stride(self.width));
        // Lets the kernel read a row and a word past either end.
        let margin = vec![0; stride + 1];
        let mut now = [&margin, &above.words, &self.words, &below.words, &margin].map(Vec::as_slice).concat();
        let mut next = vec![0; now.len()];
        let (first, end) = (margin.len(), now.len() - margin.len());
        let own = first + above.words.len()..end - below.words.len();
        let mut at_side = set_edge_bits(&mut now[first..end], width, edges);
        let mut contact = Contact::default();
        for generation in 1..=generations {
            let has_life = |start: usize| now[start..][..stride].iter().any(|&word| word != 0);
            contact.top |= has_life(own.start);
            contact.bottom |= has_life(own.end - stride);
            contact.side |= at_side;
            // Borrowed rows go stale from the outside in, one a generation.
            let stale = |borrowed: &Grid| borrowed.words.len().min(generation * stride);
            let fresh = first + stale(above)..end - stale(below);
            let around = &now[fresh.start - margin.len()..fresh.end + margin.len()];
            dispatch!(Level::new(), _ => step(around, stride, &mut next[fresh.clone()]));
            at_side = set_edge_bits(&mut next[fresh], width, edges);
            std::mem::swap(&mut now, &mut next);
        }
        self.words.copy_from_slice(&now[own]);
        set_edge_bits(&mut self.words, width, Edges::Dead);
        contact
    }
}

/// Words in a row.
fn stride(width: usize) -> usize {
    (width + 2).div_ceil(64)
}

/// One loop over the words of all rows, which the compiler turns into vector code.
/// What it carries from one row's end into the next row's start reaches only the edge bits.
#[inline(always)]
fn step(around: &[u64], stride: usize, next: &mut [u64]) {
    let length = next.len();
    let row = |start: usize| {
        [&around[start..][..length], &around[start + 1..][..length], &around[start + 2..][..length]]
    };
    let (above, beside, below) = (row(0), row(stride), row(2 * stride));
    for (i, word) in next.iter_mut().enumerate() {
        *word =
            next_generation(beside[1][i], [count_row(above, i), count_row(beside, i), count_row(below, i)]);
    }
}

#[inline(always)]
fn count_row([west, own, east]: [&[u64]; 3], i: usize) -> (u64, u64) {
    count([own[i] << 1 | west[i] >> 63, own[i], own[i] >> 1 | east[i] << 63])
}

/// Sets the bit on either side of each row to the cell across that edge, and clears the unused bits.
/// Returns whether any row's first or last cell is alive.
fn set_edge_bits(words: &mut [u64], width: usize, edges: Edges) -> bool {
    let wraps = u64::from(edges == Edges::Periodic);
    let (last_word, past_end) = (stride(width) - 1, (width + 1) % 64);
    let mut alive = 0;
    for row in words.chunks_exact_mut(stride(width)) {
        let (first_cell, last_cell) = (row[0] >> 1, row[width / 64] >> (width % 64));
        alive |= first_cell | last_cell;
        row[0] = row[0] & !1 | last_cell & wraps;
        row[last_word] = row[last_word] & ((1 << past_end) - 1) | (first_cell & wraps) << past_end;
    }
    alive & 1 == 1
}
