//! The rows over which an entry's expressions range, and the indices and the place of each.

use bs_physics::{Ends, Field, Op, Vector, norm};

use crate::geometry::{Bonds, minus, place_of};

/// The variable that holds `i`; `j`, `l` and the `PLACE_WORDS` follow. Those before it are the ones of a run.
pub(super) const FIRST_INDEX: u8 = u8::MAX - 6;

/// The rest place of a body or of a spring's middle, and the distance between a spring's ends there.
pub(crate) const PLACE_WORDS: [&str; 4] = ["x", "y", "z", "r0"];

#[derive(Clone, Copy, Debug)]
pub(crate) enum Space<'a> {
    Single,
    /// The bodies or springs of a chain or a repeat whose count is `n`.
    Line {
        len: usize,
        n: usize,
    },
    /// The bodies or springs that a name with `*` matches. They have random numbers, but no index.
    Matches {
        len: usize,
    },
    /// One row of a table that has `n`.
    Row {
        row: usize,
        n: usize,
    },
    GridBodies {
        shape: [usize; 3],
    },
    /// `ends` numbers the bodies from the grid's first.
    GridSprings {
        shape: [usize; 3],
        ends: &'a Ends,
    },
    /// So many of a lattice's bodies, from its `first` on. `places` has those of them all.
    Sites {
        shape: [usize; 3],
        places: &'a [Field],
        first: usize,
        len: usize,
    },
    /// `places` starts at the body `first`, as does the lattice, if they are of one that has a `shape`.
    Bonds {
        bonds: &'a Bonds,
        places: &'a [Field],
        first: usize,
        shape: Option<[usize; 3]>,
    },
    /// The bodies of a mesh.
    Vertices {
        places: &'a [Field],
    },
    Edges {
        ends: &'a [[u32; 2]],
        places: &'a [Field],
    },
}

impl Space<'_> {
    pub(crate) fn len(&self) -> usize {
        match self {
            Space::Single | Space::Row { .. } => 1,
            Space::Line { len, .. } | Space::Matches { len } | Space::Sites { len, .. } => *len,
            Space::Bonds { bonds, .. } => bonds.ends.len(),
            Space::GridBodies { shape } => shape.iter().product(),
            Space::GridSprings { ends, .. } => ends.len(),
            Space::Vertices { places } => places[0].len(),
            Space::Edges { ends, .. } => ends.len(),
        }
    }

    pub(crate) fn takes_lists(&self) -> bool {
        matches!(
            self,
            Space::Line { .. } | Space::GridBodies { .. } | Space::Sites { .. } | Space::Vertices { .. }
        )
    }

    pub(crate) fn takes_list_of(&self, len: usize) -> bool {
        self.takes_lists() && (len == self.len() || len == self.sublattices().len())
    }

    /// The bodies at each place of a lattice's cell.
    pub(crate) fn sublattices(&self) -> Vec<Self> {
        let &Space::Sites { shape, places, first, len: all } = self else { return Vec::new() };
        let len = shape.iter().product();
        (first..first + all).step_by(len).map(|first| Space::Sites { shape, places, first, len }).collect()
    }

    /// Unlike an index, such a word gives way to a parameter of its name.
    pub(crate) fn lookup_place(&self, name: &str) -> Option<Op> {
        let words = match self {
            Space::Sites { .. } | Space::Vertices { .. } => &PLACE_WORDS[..3],
            Space::Bonds { places: [_, ..], .. } | Space::Edges { .. } => &PLACE_WORDS[..],
            _ => &[],
        };
        words.iter().position(|&word| word == name).map(|word| Op::Variable(FIRST_INDEX + 3 + word as u8))
    }

    pub(crate) fn lookup(&self, name: &str) -> Option<Op> {
        let grid = !matches!(
            self,
            Space::Line { .. } | Space::Row { .. } | Space::Vertices { .. } | Space::Edges { .. }
        );
        match (name, self) {
            (_, Space::Single | Space::Matches { .. } | Space::Bonds { shape: None, .. }) => None,
            ("n", Space::Line { n, .. } | Space::Row { n, .. }) => Some(Op::Constant(*n as f64)),
            ("n", Space::Vertices { places } | Space::Edges { places, .. }) => {
                Some(Op::Constant(places[0].len() as f64))
            }
            ("i", Space::Row { row, .. }) => Some(Op::Constant(*row as f64 + 1.0)),
            ("i", _) => Some(Op::Variable(FIRST_INDEX)),
            ("j", _) if grid => Some(Op::Variable(FIRST_INDEX + 1)),
            ("l", _) if grid => Some(Op::Variable(FIRST_INDEX + 2)),
            _ => None,
        }
    }

    /// What tells one row's random numbers from another's.
    pub(super) fn counter(&self, row: usize) -> usize {
        if let Space::Row { row, .. } = self { *row } else { row }
    }

    /// Writes the index along `axis`, from 1, of the rows from `first` on. The `PLACE_WORDS` follow the third axis.
    pub(crate) fn indices(&self, axis: usize, first: usize, indices: &mut [f64]) {
        if let Some(word) = axis.checked_sub(3) {
            return self.write_places(word, first, indices);
        }
        let along =
            |shape: &[usize; 3], body: usize| body / shape[..axis].iter().product::<usize>() % shape[axis];
        let rows = first..first + indices.len();
        match self {
            Space::GridBodies { shape } => write(indices, rows.map(|body| along(shape, body))),
            Space::GridSprings { shape, ends } => {
                let bodies = ends.runs_within(rows).flat_map(|run| run.from..run.from + run.len);
                write(indices, bodies.map(|body| along(shape, body as usize)));
            }
            Space::Sites { shape, first, .. } => write(indices, rows.map(|row| along(shape, first + row))),
            Space::Bonds { bonds, first, shape: Some(shape), .. } => {
                write(indices, bonds.starts_and_spans(rows).map(|(body, _)| along(shape, body - first)));
            }
            _ => write(indices, rows),
        }
    }

    fn write_places(&self, word: usize, first_row: usize, values: &mut [f64]) {
        let rows = first_row..first_row + values.len();
        let of_spring = |places: &[Field], from: usize, span: Vector| match span.get(word) {
            Some(part) => places.get(word).map_or(0.0, |field| field.get(from)) + 0.5 * part,
            None => norm(&span),
        };
        match *self {
            Space::Sites { places, first, .. } => {
                fill(values, rows.map(|row| place_of(places, first + row)[word]))
            }
            Space::Vertices { places } => fill(values, rows.map(|row| places[word].get(row))),
            Space::Bonds { bonds, places, first, .. } => {
                fill(
                    values,
                    bonds.starts_and_spans(rows).map(|(from, span)| of_spring(places, from - first, span)),
                );
            }
            Space::Edges { ends, places } => {
                let span = |from, to| minus(place_of(places, to), place_of(places, from));
                let ends = ends[rows].iter().map(|ends| ends.map(|end| end as usize));
                fill(values, ends.map(|[from, to]| of_spring(places, from, span(from, to))));
            }
            _ => {}
        }
    }

    /// Words that point at a row in a message.
    pub(crate) fn whereabouts(&self, row: usize) -> String {
        let index = |axis| {
            let mut index = [0.0];
            self.indices(axis, row, &mut index);
            index[0]
        };
        match self {
            Space::Single | Space::Row { .. } | Space::Matches { .. } => String::new(),
            Space::Line { .. } | Space::Vertices { .. } | Space::Edges { .. } => {
                format!(" at i = {}", index(0))
            }
            Space::Bonds { shape: None, .. } => {
                format!(" at x = {}, y = {}, z = {}", index(3), index(4), index(5))
            }
            _ => format!(" at i = {}, j = {}, l = {}", index(0), index(1), index(2)),
        }
    }
}

fn write(indices: &mut [f64], from_zero: impl Iterator<Item = usize>) {
    fill(indices, from_zero.map(|value| f64::from(value as u32 + 1)));
}

fn fill(slots: &mut [f64], values: impl Iterator<Item = f64>) {
    slots.iter_mut().zip(values).for_each(|(slot, value)| *slot = value);
}
