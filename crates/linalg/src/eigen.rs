//! The lowest eigenvectors of a symmetric matrix.

use faer::{Mat, Side};

use crate::{Failure, Symmetric, subspace};

/// Up to this size the dense solver is quicker, however few vectors are wanted.
const ALWAYS_DENSE: usize = 300;
const LARGEST_DENSE: usize = 6000;
const MOST_BY_ITERATION: usize = 500;
/// Bounds the memory of the iteration: the number of vectors times their length.
const MOST_ENTRIES: usize = 60_000_000;

/// The largest count that `lowest_eigenvectors` takes for a matrix of this size.
pub fn most_eigenvectors(size: usize) -> usize {
    if size <= LARGEST_DENSE { size } else { MOST_BY_ITERATION.min(MOST_ENTRIES / size) }
}

/// Orthonormal vectors for the lowest `count` eigenvalues, repeated ones included. The entries must be finite.
pub fn lowest_eigenvectors(matrix: &Symmetric, count: usize) -> Result<Vec<Vec<f64>>, Failure> {
    let size = matrix.size();
    if count > most_eigenvectors(size) {
        return Err(Failure::TooLarge);
    }
    // A norm of one keeps every product within range, whatever the units.
    let norm = matrix.norm();
    let matrix = matrix.weighted(&vec![if norm > 0.0 { norm.sqrt().recip() } else { 1.0 }; size]);
    let vectors = if size <= ALWAYS_DENSE || (size <= LARGEST_DENSE && count > size / 20) {
        dense(&matrix)?
    } else {
        subspace::iterate(&matrix, count)?
    };
    Ok((0..count).map(|index| vectors.col_as_slice(index).to_vec()).collect())
}

fn dense(matrix: &Symmetric) -> Result<Mat<f64>, Failure> {
    let mut full = Mat::zeros(matrix.size(), matrix.size());
    for column in 0..matrix.size() {
        matrix.column(column).for_each(|(row, value)| full[(row, column)] = value);
    }
    Ok(full.self_adjoint_eigen(Side::Lower).or(Err(Failure::NoConvergence))?.U().to_owned())
}
