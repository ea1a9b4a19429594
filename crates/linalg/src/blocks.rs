//! Blocks of vectors, one a column.

use bs_diagnostic::{Reservation, Result, reserve};
use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatMut, MatRef, Par};

/// The memory for so many `columns` of this length, in an eigenproblem.
pub(crate) fn reserve_columns(rows: usize, columns: usize) -> Result<Reservation> {
    reserve(rows * columns * size_of::<f64>(), "its modes")
}

pub(crate) fn product(left: MatRef<'_, f64>, right: MatRef<'_, f64>) -> Mat<f64> {
    let mut result = Mat::zeros(left.nrows(), right.ncols());
    matmul(result.as_mut(), Accum::Replace, left, right, 1.0, Par::Seq);
    result
}

/// The sum of `v vᵀ` over `vectors` of this `size`, row after row. It is symmetric to the last bit.
pub fn sum_of_outer_products(size: usize, vectors: &[Vec<f64>]) -> Result<Vec<f64>> {
    let _memory = reserve_columns(size, vectors.len() + 2 * size)?;
    let block = Mat::from_fn(size, vectors.len(), |row, column| vectors[column][row]);
    let sum = &product(block.as_ref(), block.transpose());
    Ok((0..size)
        .flat_map(|row| (0..size).map(move |column| sum[(row.max(column), row.min(column))]))
        .collect())
}

/// Takes out of `block` what lies in the span of the orthonormal `basis`.
pub(crate) fn remove(basis: MatRef<'_, f64>, block: MatMut<'_, f64>) {
    let shares = product(basis.transpose(), block.as_ref());
    matmul(block, Accum::Add, basis, shares.as_ref(), -1.0, Par::Seq);
}

/// Numbers with no pattern, so that no eigenvector is left out, and the same ones for the same `seed`.
pub(crate) fn scattered(rows: usize, columns: usize, seed: u64) -> Mat<f64> {
    let mut state = seed;
    Mat::from_fn(rows, columns, |_, _| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 11) as f64 / (1u64 << 53) as f64 - 0.5
    })
}

pub(crate) struct Eigenpair {
    pub(crate) value: f64,
    pub(crate) vector: Vec<f64>,
}

pub(crate) fn eigenpairs(values: impl IntoIterator<Item = f64>, vectors: &Mat<f64>) -> Vec<Eigenpair> {
    let pair = |(column, value)| Eigenpair { value, vector: vectors.col_as_slice(column).to_vec() };
    values.into_iter().enumerate().map(pair).collect()
}
