//! Eigenvalues that span more orders of magnitude than a double has digits.
//!
//! A dense solve resolves only those near the largest. The rest are solved again among themselves, through
//! the inverse at a shift of their own size, and so on down. Where only the inverse is to be had, the way leads up.

use faer::{Mat, MatMut, Side};

use crate::Failure;
use crate::blocks::{Eigenpair, eigenpairs, product};
use crate::shifted::ShiftedInverse;

/// A dense solve resolves the eigenvalues above this share of the largest.
const WINDOW: f64 = 1e-8;
const WINDOW_OF_INVERSE: f64 = 1e-5;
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
        let (values, vectors) = within(inverse, &basis)?;
        pairs.extend(eigenpairs(values.into_iter().map(|value| inverse.eigenvalue(value)), &vectors));
    }
    Ok(pairs)
}

/// The lowest `count` pairs, and perhaps more. The shift starts below them all.
pub(crate) fn ascend(inverse: &mut ShiftedInverse, count: usize) -> Result<Vec<Eigenpair>, Failure> {
    let (mut basis, mut pairs) = (Mat::identity(inverse.size(), inverse.size()), Vec::new());
    loop {
        let (values, vectors) = within(inverse, &basis)?;
        // Those that are known still set the size of the rounding.
        let known = if pairs.is_empty() { 0.0 } else { -inverse.shift().recip() };
        let largest = values[values.len() - 1].max(known);
        let left = values.partition_point(|&value| value < WINDOW_OF_INVERSE * largest);
        pairs.extend(
            eigenpairs(values.iter().map(|&value| inverse.eigenvalue(value)), &vectors).drain(left..),
        );
        if pairs.len() >= count {
            return Ok(pairs);
        }
        let next = values[..left].last().filter(|_| !bs_diagnostic::is_cancelled());
        let shift =
            next.map(|next| -(next.max(0.0) + NOISE * largest).recip()).filter(|shift| shift.is_normal());
        inverse.set_shift(shift.ok_or(Failure::NoConvergence)?)?;
        basis = vectors.subcols(0, left).to_owned();
    }
}

/// The eigenvalues of the inverse within an orthonormal `basis`, rising, and their vectors.
fn within(inverse: &ShiftedInverse, basis: &Mat<f64>) -> Result<(Vec<f64>, Mat<f64>), Failure> {
    let mut images = basis.clone();
    inverse.apply(images.as_mut());
    let projected = product(basis.transpose(), images.as_ref());
    let eigen = projected.self_adjoint_eigen(Side::Lower).or(Err(Failure::NoConvergence))?;
    Ok((eigen.S().column_vector().iter().copied().collect(), product(basis.as_ref(), eigen.U())))
}

/// A trace of a far higher mode in a vector would outweigh its own energy. One step of inverse iteration removes it.
pub(crate) fn purify(
    inverse: &mut ShiftedInverse,
    pairs: &mut [Eigenpair],
    floor: f64,
) -> Result<(), Failure> {
    let small = pairs.iter_mut().filter(|pair| pair.value.abs() < WINDOW).collect();
    at_own_shifts(inverse, small, floor, |inverse, vector| {
        let mut column = MatMut::from_column_major_slice_mut(vector, inverse.size(), 1);
        inverse.apply(column.as_mut());
        let length = column.norm_l2();
        vector.iter_mut().for_each(|entry| *entry /= length);
    })
}

/// Gives `change` each vector, with the inverse at a shift that magnifies no lower mode in it.
pub(crate) fn at_own_shifts(
    inverse: &mut ShiftedInverse,
    mut pairs: Vec<&mut Eigenpair>,
    floor: f64,
    change: impl Fn(&ShiftedInverse, &mut Vec<f64>),
) -> Result<(), Failure> {
    pairs.sort_by(|a, b| a.value.abs().total_cmp(&b.value.abs()));
    let mut served = f64::NEG_INFINITY;
    for Eigenpair { value, vector } in pairs {
        if value.abs() > served {
            served = (1e3 * value.abs()).max(floor);
            inverse.set_shift(-3.0 * served)?;
        }
        change(inverse, vector);
    }
    Ok(())
}
