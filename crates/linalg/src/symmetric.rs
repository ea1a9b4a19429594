//! Sparse symmetric matrices that share one pattern.

use std::sync::Arc;

use faer::sparse::{SparseColMatRef, SymbolicSparseColMat, SymbolicSparseColMatRef};

/// Both triangles and the whole diagonal are stored.
#[derive(Clone)]
pub struct Symmetric {
    pattern: Arc<SymbolicSparseColMat<usize>>,
    values: Vec<f64>,
}

impl Symmetric {
    /// A matrix of zeros with room for the diagonal, the given places and their mirror images.
    pub fn new(size: usize, places: &mut dyn Iterator<Item = [usize; 2]>) -> Self {
        let mut entries: Vec<[u32; 2]> = (0..size as u32).map(|index| [index; 2]).collect();
        for [row, column] in places.map(|place| place.map(|index| index as u32)) {
            entries.extend([[column, row], [row, column]]);
        }
        entries.sort_unstable_by_key(|&[column, row]| u64::from(column) << 32 | u64::from(row));
        entries.dedup();
        let mut starts = vec![0];
        for column in entries.chunk_by(|a, b| a[0] == b[0]) {
            starts.push(starts[starts.len() - 1] + column.len());
        }
        let rows: Vec<usize> = entries.iter().map(|&[_, row]| row as usize).collect();
        let values = vec![0.0; rows.len()];
        Symmetric {
            pattern: Arc::new(SymbolicSparseColMat::new_checked(size, size, starts, None, rows)),
            values,
        }
    }

    pub fn size(&self) -> usize {
        self.pattern.ncols()
    }

    /// How many entries it stores.
    pub fn entry_count(&self) -> usize {
        self.values.len()
    }

    /// Adds to one place, but not to its mirror image. The pattern must have room for it.
    pub fn add(&mut self, row: usize, column: usize, value: f64) {
        let slot = self.slot(row, column);
        self.values[slot] += value;
    }

    pub fn clear(&mut self) {
        self.values.fill(0.0);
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
        let (mut starts, mut rows, mut values) = (vec![0], Vec::new(), Vec::new());
        for column in 0..self.size() {
            for (row, value) in self.column(column) {
                if row == column || value != 0.0 || self.values[self.slot(column, row)] != 0.0 {
                    rows.push(row);
                    values.push(value * weights[row] * weights[column]);
                }
            }
            starts.push(rows.len());
        }
        let pattern = SymbolicSparseColMat::new_checked(self.size(), self.size(), starts, None, rows);
        Symmetric { pattern: Arc::new(pattern), values }
    }

    pub(crate) fn with_values(&self, values: Vec<f64>) -> Symmetric {
        Symmetric { pattern: self.pattern.clone(), values }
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

    pub(crate) fn slot(&self, row: usize, column: usize) -> usize {
        let slots = self.pattern.col_range(column);
        slots.start + self.pattern.row_idx()[slots].binary_search(&row).expect("a place in the pattern")
    }
}
