//! The lowest eigenvectors of a symmetric matrix.

use bs_diagnostic::Diagnostic;
use faer::{Mat, Side};

use crate::blocks::{Eigenpair, eigenpairs, reserve_columns};
use crate::shifted::{AT_ONCE, ShiftedInverse};
use crate::{Failure, Mass, Precise, Symmetric, graded, lanczos, subspace};

/// Up to this size the dense solver is quicker, however few vectors are wanted.
const ALWAYS_DENSE: usize = 300;
const LARGEST_DENSE: usize = 6000;
/// Up to this size subspace iteration, which never stalls, is quick enough.
const ALWAYS_SUBSPACE: usize = 20_000;
const MOST_BY_ITERATION: usize = 500;
/// Bounds the memory of the iteration: the number of vectors times their length.
const MOST_ENTRIES: usize = 60_000_000;
/// The square matrices that a dense solve holds at once, and that `graded` may hold beside those.
const DENSE_COPIES: usize = 6;
const GRADED_COPIES: usize = 3;

/// The largest count that `lowest_eigenvectors` takes for a matrix of this size.
pub fn most_eigenvectors(size: usize) -> usize {
    if size <= LARGEST_DENSE { size } else { MOST_BY_ITERATION.min(MOST_ENTRIES / size) }
}

/// Orthonormal vectors for the lowest `count` eigenvalues, repeated ones included. The entries must be finite.
pub fn lowest_eigenvectors(mut matrix: Symmetric, count: usize) -> Result<Vec<Vec<f64>>, Failure> {
    // A norm of one keeps every product within range, whatever the units.
    let norm = matrix.norm();
    matrix = matrix.weighted(&vec![if norm > 0.0 { norm.sqrt().recip() } else { 1.0 }; matrix.size()]);
    let pairs = match is_dense(matrix.size(), count)? {
        true => {
            let _memory = reserve_columns(matrix.size(), DENSE_COPIES * matrix.size())?;
            dense(&matrix, count)?
        }
        false => iterate(&mut ShiftedInverse::new(&matrix, None)?, count, 1e-14)?,
    };
    Ok(pairs.into_iter().map(|pair| pair.vector).collect())
}

/// The same, but eigenvalues are told apart down to the size `floor`, however large the highest is.
pub fn precise_eigenvectors(mut matrix: Precise, count: usize, floor: f64) -> Result<Vec<Vec<f64>>, Failure> {
    let scale = matrix.rounded().norm().max(floor).recip();
    matrix.scale(scale);
    let (rounded, floor) = (matrix.rounded(), (floor * scale).max(1e-140));
    let mut inverse = ShiftedInverse::new(&rounded, Some(&matrix))?;
    let mut pairs = match is_dense(rounded.size(), count)? {
        true => {
            let _memory = reserve_columns(rounded.size(), (DENSE_COPIES + GRADED_COPIES) * rounded.size())?;
            lowest(graded::resolve(&mut inverse, dense(&rounded, rounded.size())?, floor)?, count)
        }
        false => iterate(&mut inverse, count, floor)?,
    };
    graded::purify(&mut inverse, &mut pairs, floor)?;
    Ok(pairs.into_iter().map(|pair| pair.vector).collect())
}

/// The same for `K x = λ M x`, with `xᵀ M x = 1`. `count` is at most the rank of `mass`, whose columns count as the
/// size. Every movement must meet some stiffness or some mass.
pub fn generalised_eigenvectors(
    stiffness: &Precise,
    mass: &Mass,
    count: usize,
    floor: f64,
) -> Result<Vec<Vec<f64>>, Failure> {
    let (rounded, size) = (stiffness.rounded(), mass.column_count());
    let _shapes = reserve_columns(rounded.size(), count + AT_ONCE)?;
    let mut inverse = ShiftedInverse::new(&rounded, Some(stiffness))?.with_mass(mass);
    inverse.go_below_spectrum(floor).map_err(|_| {
        Diagnostic::new(
            "a joint is unstable here: the springs on it have a negative stiffness, and it has no mass",
            "give it a small mass, or set `settle = true` to look for a stable place",
        )
    })?;
    let mut pairs = match is_dense(size, count)? {
        true => {
            let _memory = reserve_columns(size, (DENSE_COPIES + GRADED_COPIES) * size)?;
            lowest(graded::ascend(&mut inverse, count)?, count)
        }
        false => iterate(&mut inverse, count, floor)?,
    };
    graded::at_own_shifts(&mut inverse, pairs.iter_mut().collect(), floor, |inverse, vector| {
        *vector = inverse.whole_shape(mass, vector);
    })?;
    Ok(pairs.into_iter().map(|pair| pair.vector).collect())
}

fn is_dense(size: usize, count: usize) -> Result<bool, Failure> {
    if count > most_eigenvectors(size) {
        return Err(Failure::TooLarge);
    }
    Ok(size <= ALWAYS_DENSE || (size <= LARGEST_DENSE && count > size / 20))
}

fn dense(matrix: &Symmetric, count: usize) -> Result<Vec<Eigenpair>, Failure> {
    let mut full = Mat::zeros(matrix.size(), matrix.size());
    for column in 0..matrix.size() {
        matrix.column(column).for_each(|(row, value)| full[(row, column)] = value);
    }
    let eigen = full.self_adjoint_eigen(Side::Lower).or(Err(Failure::NoConvergence))?;
    drop(full);
    Ok(eigenpairs(eigen.S().column_vector().iter().copied().take(count), &eigen.U().to_owned()))
}

/// The shift starts `nearest` below zero, or further if it must.
fn iterate(inverse: &mut ShiftedInverse, count: usize, nearest: f64) -> Result<Vec<Eigenpair>, Failure> {
    if inverse.size() > ALWAYS_SUBSPACE {
        let _memory = reserve_columns(inverse.size(), lanczos::most_vectors(count))?;
        inverse.go_below_spectrum(nearest)?;
        if let Some(known) = lanczos::iterate(inverse, count)? {
            let pairs = known.values.iter().zip(known.vectors.chunks(inverse.size()));
            let pairs = pairs.map(|(&value, vector)| Eigenpair { value, vector: vector.to_vec() });
            return Ok(lowest(pairs.collect(), count));
        }
    }
    let _memory = reserve_columns(inverse.size(), subspace::most_vectors(count))?;
    inverse.go_below_spectrum(nearest)?;
    subspace::iterate(inverse, count)
}

fn lowest(mut pairs: Vec<Eigenpair>, count: usize) -> Vec<Eigenpair> {
    pairs.sort_by(|a, b| a.value.total_cmp(&b.value));
    pairs.truncate(count);
    pairs
}
