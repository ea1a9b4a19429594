//! The rows over which an entry's expressions range, and the indices `i`, `j`, `l` and `n` of each.

use bs_physics::{Ends, Op};

/// The variable that holds `i`; `j` and `l` follow. Those before it are the ones of a run.
pub(super) const FIRST_INDEX: u8 = u8::MAX - 2;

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
}

impl Space<'_> {
    pub(crate) fn len(&self) -> usize {
        match self {
            Space::Single | Space::Row { .. } => 1,
            Space::Line { len, .. } | Space::Matches { len } => *len,
            Space::GridBodies { shape } => shape.iter().product(),
            Space::GridSprings { ends, .. } => ends.len(),
        }
    }

    pub(crate) fn takes_lists(&self) -> bool {
        matches!(self, Space::Line { .. } | Space::GridBodies { .. })
    }

    pub(crate) fn lookup(&self, name: &str) -> Option<Op> {
        let grid = matches!(self, Space::GridBodies { .. } | Space::GridSprings { .. });
        match (name, self) {
            (_, Space::Single | Space::Matches { .. }) => None,
            ("n", Space::Line { n, .. } | Space::Row { n, .. }) => Some(Op::Constant(*n as f64)),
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

    /// Writes the index along `axis`, from 1, of the rows from `first` on.
    pub(crate) fn indices(&self, axis: usize, first: usize, indices: &mut [f64]) {
        let along =
            |shape: &[usize; 3], body: usize| body / shape[..axis].iter().product::<usize>() % shape[axis];
        let rows = first..first + indices.len();
        match self {
            Space::GridBodies { shape } => write(indices, rows.map(|body| along(shape, body))),
            Space::GridSprings { shape, ends } => {
                let bodies = ends.runs_within(rows).flat_map(|run| run.from..run.from + run.len);
                write(indices, bodies.map(|body| along(shape, body as usize)));
            }
            _ => write(indices, rows),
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
            Space::Line { .. } => format!(" at i = {}", index(0)),
            _ => format!(" at i = {}, j = {}, l = {}", index(0), index(1), index(2)),
        }
    }
}

fn write(indices: &mut [f64], from_zero: impl Iterator<Item = usize>) {
    indices.iter_mut().zip(from_zero).for_each(|(index, value)| *index = f64::from(value as u32 + 1));
}
