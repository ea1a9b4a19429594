//! Coefficients by unit. Equal rows are stored once, so a lattice without disorder reads next to none from memory.

use std::collections::HashMap;
use std::ops::Range;

use super::cells::{Unit, WIDTH};
use crate::Field;

/// Past this many different rows, a table takes itself to be disordered, and stops looking for equal ones.
const MOST_KNOWN: usize = 1024;

#[derive(Clone, Copy, PartialEq)]
#[repr(align(64))]
pub(super) struct Entry(pub(super) Unit);

/// The row that serves the units up to `end`.
#[derive(Clone, Copy)]
struct Repeat {
    first_entry: u32,
    end: u32,
}

/// Names the rows of some consecutive units.
#[derive(Clone, Default)]
pub(super) struct Section(Range<usize>);

#[derive(Default)]
pub(super) struct Table {
    /// For each column, its value in a cell that holds nothing.
    blank: Vec<f64>,
    entries: Vec<Entry>,
    repeats: Vec<Repeat>,
    known: HashMap<u64, u32>,
    /// The rows of the next section.
    draft: Vec<Entry>,
}

impl Table {
    pub(super) fn new(blank: Vec<f64>) -> Table {
        Table { blank, ..Table::default() }
    }

    /// Starts a section of so many `cells`, which are all blank.
    pub(super) fn open(&mut self, cells: usize) {
        self.draft.clear();
        for _ in 0..cells / WIDTH {
            self.draft.extend(self.blank.iter().map(|&value| Entry([value; WIDTH])));
        }
    }

    #[inline]
    pub(super) fn set(&mut self, cell: usize, values: impl IntoIterator<Item = f64>) {
        let row = &mut self.draft[cell / WIDTH * self.blank.len()..][..self.blank.len()];
        row.iter_mut().zip(values).for_each(|(entry, value)| entry.0[cell % WIDTH] = value);
    }

    /// Sets one column of consecutive cells to some `rows` of `values`.
    pub(super) fn set_column(
        &mut self,
        mut cell: usize,
        column: usize,
        values: &Field,
        mut rows: Range<usize>,
    ) {
        while !rows.is_empty() {
            let cells = &mut self.draft[cell / WIDTH * self.blank.len() + column].0[cell % WIDTH..];
            let len = cells.len().min(rows.len());
            match values {
                Field::Same { value, .. } => cells[..len].fill(*value),
                Field::Each(values) => cells[..len].copy_from_slice(&values[rows.start..][..len]),
            }
            (cell, rows.start) = (cell + len, rows.start + len);
        }
    }

    pub(super) fn close(&mut self) -> Section {
        let (start, draft) = (self.repeats.len(), std::mem::take(&mut self.draft));
        for (unit, row) in draft.chunks(self.blank.len().max(1)).enumerate() {
            let end = unit as u32 + 1;
            match self.repeats[start..].last_mut() {
                Some(last) if self.entries[last.first_entry as usize..].starts_with(row) => last.end = end,
                _ => {
                    let first_entry = self.find_or_add(row);
                    self.repeats.push(Repeat { first_entry, end });
                }
            }
        }
        self.draft = draft;
        Section(start..self.repeats.len())
    }

    fn find_or_add(&mut self, row: &[Entry]) -> u32 {
        let next = self.entries.len() as u32;
        if self.known.len() < MOST_KNOWN {
            let mix = |hash: u64, value: f64| {
                (hash.rotate_left(5) ^ value.to_bits()).wrapping_mul(0x9e37_79b9_7f4a_7c15)
            };
            let known = *self.known.entry(row.iter().flat_map(|entry| entry.0).fold(0, mix)).or_insert(next);
            if self.entries[known as usize..].starts_with(row) {
                return known;
            }
        }
        self.entries.extend(row);
        next
    }

    #[inline(always)]
    pub(super) fn rows(&self, section: &Section) -> Rows<'_> {
        Rows { entries: &self.entries, repeats: &self.repeats[section.0.clone()] }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Rows<'a> {
    entries: &'a [Entry],
    repeats: &'a [Repeat],
}

impl<'a> Rows<'a> {
    /// One row of zeros, for a cursor that is never moved.
    pub(super) const BLANK: Rows<'static> =
        Rows { entries: &[Entry([0.0; WIDTH])], repeats: &[Repeat { first_entry: 0, end: u32::MAX }] };

    /// At the first row, and with its first `width` columns.
    #[inline(always)]
    pub(super) fn cursor(self, width: usize) -> Cursor<'a> {
        let Repeat { first_entry, end } = self.repeats[0];
        let (rest, first) = (Rows { repeats: &self.repeats[1..], ..self }, first_entry as usize);
        Cursor { rest, row: &self.entries[first..first + width], end: end as usize }
    }

    /// The first `width` columns of each row, with those of the `count` units that it serves.
    #[inline(always)]
    pub(super) fn each(
        self,
        width: usize,
        count: usize,
    ) -> impl Iterator<Item = (&'a [Entry], Range<usize>)> {
        let mut start = 0;
        self.repeats.iter().map(move |&Repeat { first_entry, end }| {
            let first = first_entry as usize;
            (
                &self.entries[first..first + width],
                std::mem::replace(&mut start, end as usize)..count.min(end as usize),
            )
        })
    }
}

/// Goes along some rows, in step with others.
pub(super) struct Cursor<'a> {
    rest: Rows<'a>,
    pub(super) row: &'a [Entry],
    /// Of the units that `row` serves.
    end: usize,
}

impl Cursor<'_> {
    /// Goes on to the next `unit`, and returns whether that has another row.
    #[inline(always)]
    pub(super) fn reach(&mut self, unit: usize) -> bool {
        let has_left = unit >= self.end;
        if has_left {
            *self = self.rest.cursor(self.row.len());
        }
        has_left
    }
}
