//! Eigenvalues that span more orders of magnitude than a double has digits.
//!
//! A dense solve resolves only those near the largest. The rest are solved again among themselves, through
//! the inverse at a shift of their own size, and so on down.

use faer::{Mat, MatMut, Side};

use crate::Failure;
use crate::blocks::{Eigenpair, eigenpairs, product};
use crate::shifted::ShiftedInverse;

/// A dense solve resolves the eigenvalues above this share of the largest.
const WINDOW: f64 = 1e-8;
/// Its error, as such a share.
const NOISE: f64 = 1e-14;

/// Mends the small ones among all the `pairs` of a dense solve, down to the size `floor`.
pub(crate) fn resolve(
    inverse: &mut ShiftedInverse,
    mut pairs: Vec<Eigenpair>,
    floor: f64,
) -> Result<Vec<Eigenpair>, Failure> {
    let mut largest = 1.0;
    while largest > floor {
        let small = Vec::from_iter(pairs.extract_if(.., |pair| pair.value.abs() < WINDOW * largest));
        let Some(seen) = small.iter().map(|pair| pair.value.abs()).reduce(f64::max) else { break };
        largest = (seen + NOISE * largest).max(floor);
        inverse.set_shift(-2.0 * largest)?;
        let basis = Mat::from_fn(inverse.size(), small.len(), |row, column| small[column].vector[row]);
        let mut images = basis.clone();
        inverse.apply(images.as_mut());
        let projected = product(basis.transpose(), images.as_ref());
        let eigen = projected.self_adjoint_eigen(Side::Lower).or(Err(Failure::NoConvergence))?;
        let values = eigen.S().column_vector().iter().map(|&value| inverse.eigenvalue(value));
        pairs.extend(eigenpairs(values, &product(basis.as_ref(), eigen.U())));
    }
    Ok(pairs)
}

/// A trace of a far higher mode in a vector would outweigh its own energy. One step of inverse iteration removes it.
pub(crate) fn purify(
    inverse: &mut ShiftedInverse,
    pairs: &mut [Eigenpair],
    floor: f64,
) -> Result<(), Failure> {
    let mut small = Vec::from_iter(pairs.iter_mut().filter(|pair| pair.value.abs() < WINDOW));
    small.sort_by(|a, b| a.value.abs().total_cmp(&b.value.abs()));
    let mut served = f64::NEG_INFINITY;
    for Eigenpair { value, vector } in small {
        if value.abs() > served {
            served = (1e3 * value.abs()).max(floor);
            inverse.set_shift(-3.0 * served)?;
        }
        let mut column = MatMut::from_column_major_slice_mut(vector, inverse.size(), 1);
        inverse.apply(column.as_mut());
        let length = column.norm_l2();
        vector.iter_mut().for_each(|entry| *entry /= length);
    }
    Ok(())
}
