//! Sparse symmetric matrices that share one pattern.

use std::rc::Rc;

use faer::sparse::{SparseColMatRef, SymbolicSparseColMat, SymbolicSparseColMatRef};

/// Both triangles and the whole diagonal are stored.
#[derive(Clone)]
pub struct Symmetric {
    pattern: Rc<SymbolicSparseColMat<usize>>,
    values: Vec<f64>,
}

impl Symmetric {
    /// A matrix of zeros with room for the diagonal, the given places and their mirror images.
    pub fn new(size: usize, places: &mut dyn Iterator<Item = [usize; 2]>) -> Self {
        let mut columns: Vec<Vec<usize>> = (0..size).map(|index| vec![index]).collect();
        for [row, column] in places {
            columns[column].push(row);
            columns[row].push(column);
        }
        let (mut starts, mut rows) = (vec![0], Vec::new());
        for mut column in columns {
            column.sort_unstable();
            column.dedup();
            rows.extend(column);
            starts.push(rows.len());
        }
        let values = vec![0.0; rows.len()];
        Symmetric {
            pattern: Rc::new(SymbolicSparseColMat::new_checked(size, size, starts, None, rows)),
            values,
        }
    }

    pub fn size(&self) -> usize {
        self.pattern.ncols()
    }

    /// Adds to one place, but not to its mirror image. The pattern must have room for it.
    pub fn add(&mut self, row: usize, column: usize, value: f64) {
        let slot = self.slot(row, column);
        self.values[slot] += value;
    }

    pub fn scale(&mut self, factor: f64) {
        self.values.iter_mut().for_each(|value| *value *= factor);
    }

    /// `other` must have the same pattern.
    pub fn add_scaled(&mut self, factor: f64, other: &Symmetric) {
        self.values.iter_mut().zip(&other.values).for_each(|(value, more)| *value += factor * more);
    }

    pub fn diagonal(&self, index: usize) -> f64 {
        self.values[self.slot(index, index)]
    }

    pub fn times(&self, vector: &[f64]) -> Vec<f64> {
        (0..self.size())
            .map(|index| self.column(index).map(|(row, value)| value * vector[row]).sum())
            .collect()
    }

    /// The largest sum of magnitudes in a column, which no eigenvalue exceeds.
    pub fn norm(&self) -> f64 {
        let sum = |index| self.column(index).map(|(_, value)| value.abs()).sum::<f64>();
        (0..self.size()).map(sum).fold(0.0, f64::max)
    }

    /// Each entry times the weights of its row and its column. The new pattern leaves out zeros.
    pub fn weighted(&self, weights: &[f64]) -> Symmetric {
        let entries = || {
            let all =
                (0..self.size()).flat_map(|at| self.column(at).map(move |(row, value)| (row, at, value)));
            all.filter(|&(_, _, value)| value != 0.0)
        };
        let mut result = Symmetric::new(self.size(), &mut entries().map(|(row, column, _)| [row, column]));
        entries()
            .for_each(|(row, column, value)| result.add(row, column, value * weights[row] * weights[column]));
        result
    }

    pub(crate) fn column(&self, index: usize) -> impl Iterator<Item = (usize, f64)> + '_ {
        self.pattern.col_range(index).map(|slot| (self.pattern.row_idx()[slot], self.values[slot]))
    }

    pub(crate) fn values(&self) -> &[f64] {
        &self.values
    }

    pub(crate) fn pattern(&self) -> SymbolicSparseColMatRef<'_, usize> {
        SymbolicSparseColMat::as_ref(&self.pattern)
    }

    pub(crate) fn view(&self) -> SparseColMatRef<'_, usize, f64> {
        SparseColMatRef::new(self.pattern(), &self.values)
    }

    fn slot(&self, row: usize, column: usize) -> usize {
        let slots = self.pattern.col_range(column);
        slots.start + self.pattern.row_idx()[slots].binary_search(&row).expect("a place in the pattern")
    }
}
