//! A mass matrix that need be neither diagonal nor invertible.

use faer::{Mat, MatMut, MatRef};

/// The matrix is `G Gᵀ`. Each column of `G` belongs to one mass or one inerter, and has few entries.
pub struct Mass {
    size: usize,
    /// Where each column starts in `entries`, and where the last ends.
    starts: Vec<usize>,
    entries: Vec<(usize, f64)>,
}

impl Mass {
    /// Zeros, in so many rows.
    pub fn new(size: usize) -> Mass {
        Mass { size, starts: vec![0], entries: Vec::new() }
    }

    /// Adds `inertia` times the outer product of a vector, of which these are the rows and the values.
    pub fn add(&mut self, inertia: f64, vector: &[(usize, f64)]) {
        if inertia > 0.0 && !vector.is_empty() {
            self.entries.extend(vector.iter().map(|&(row, value)| (row, inertia.sqrt() * value)));
            self.starts.push(self.entries.len());
        }
    }

    pub fn diagonal(&self) -> Vec<f64> {
        let mut diagonal = vec![0.0; self.size];
        self.entries.iter().for_each(|&(row, value)| diagonal[row] += value * value);
        diagonal
    }

    /// `xᵀ M x`.
    pub fn square(&self, x: &[f64]) -> f64 {
        let along = |column: &[(usize, f64)]| column.iter().map(|&(row, value)| value * x[row]).sum::<f64>();
        self.columns().map(along).map(|part| part * part).sum()
    }

    /// The columns of `G`, which are at least as many as the rank.
    pub fn column_count(&self) -> usize {
        self.starts.len() - 1
    }

    pub(crate) fn columns(&self) -> impl Iterator<Item = &[(usize, f64)]> {
        self.starts.windows(2).map(|ends| &self.entries[ends[0]..ends[1]])
    }

    /// `G block`.
    pub(crate) fn scatter(&self, block: MatRef<'_, f64>) -> Mat<f64> {
        let mut result = Mat::zeros(self.size, block.ncols());
        for vector in 0..block.ncols() {
            let sums = result.col_as_slice_mut(vector);
            for (column, &weight) in self.columns().zip(block.col(vector).iter()) {
                column.iter().for_each(|&(row, value)| sums[row] += value * weight);
            }
        }
        result
    }

    /// Puts `Gᵀ block` in `result`.
    pub(crate) fn gather(&self, block: &Mat<f64>, mut result: MatMut<'_, f64>) {
        for vector in 0..block.ncols() {
            let x = block.col_as_slice(vector);
            for (column, sum) in self.columns().zip(result.as_mut().col_mut(vector).iter_mut()) {
                *sum = column.iter().map(|&(row, value)| value * x[row]).sum();
            }
        }
    }
}
