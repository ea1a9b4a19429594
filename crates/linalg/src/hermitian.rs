//! The eigenvectors of `K x = λ M x`, for dense Hermitian matrices of which `M` may be singular.

use bs_diagnostic::Diagnostic;
use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, Par, Side};

use crate::blocks::reserve_columns;
use crate::{Complex, Failure};

/// An eigenvalue below this share of its matrix's size is zero but for rounding.
const NOISE: f64 = 1e-13;
/// The real square matrices that would take as much memory as a solve does.
const COPIES: usize = 20;

pub struct Hermitian(Mat<Complex>);

impl Hermitian {
    pub fn zeros(size: usize) -> Hermitian {
        Hermitian(Mat::zeros(size, size))
    }

    /// The entry across the diagonal must get the conjugate.
    pub fn add(&mut self, row: usize, column: usize, entry: Complex) {
        self.0[(row, column)] += entry;
    }

    pub fn is_finite(&self) -> bool {
        self.0.is_all_finite()
    }
}

/// One vector for each movement that meets some mass, in the order of their eigenvalues. The rest are condensed.
pub fn hermitian_eigenvectors(stiffness: Hermitian, mass: Hermitian) -> Result<Vec<Vec<Complex>>, Failure> {
    let (size, stiffness) = (mass.0.nrows(), of_size_one(stiffness.0));
    let _memory = reserve_columns(size, COPIES * size)?;
    let [mut heavy, massless] = split_by_mass(mass.0)?;
    if massless.ncols() > 0 {
        heavy = condense(&stiffness, heavy, &massless)?;
    }
    let (_, vectors) = eigen(&of_size_one(projected(&heavy, &stiffness, &heavy)))?;
    let shapes = product(&heavy, &vectors);
    Ok((0..shapes.ncols()).map(|column| shapes.col_as_slice(column).to_vec()).collect())
}

/// Entries near one keep every product within range, whatever the units.
fn of_size_one(matrix: Mat<Complex>) -> Mat<Complex> {
    let size = matrix.norm_max().max(f64::MIN_POSITIVE);
    Mat::from_fn(matrix.nrows(), matrix.ncols(), |row, column| matrix[(row, column)] / size)
}

/// Movements that are orthonormal under the `mass`, and those that it does not resist.
fn split_by_mass(mass: Mat<Complex>) -> Result<[Mat<Complex>; 2], Failure> {
    let size = mass.nrows();
    let weight = |row: usize| Some(mass[(row, row)].re.sqrt().recip()).filter(|it| it.is_finite());
    let weights = Vec::from_iter((0..size).map(|row| weight(row).unwrap_or(1.0)));
    let weighted =
        Mat::from_fn(size, size, |row, column| mass[(row, column)] * weights[row] * weights[column]);
    let is_diagonal = (0..size).all(|column| (0..column).all(|row| mass[(row, column)] == Complex::ZERO));
    let (values, vectors) = match is_diagonal {
        true => ((0..size).map(|row| weighted[(row, row)].re).collect(), Mat::identity(size, size)),
        false => eigen(&weighted)?,
    };
    Ok([true, false].map(|is_heavy| {
        let columns = Vec::from_iter((0..size).filter(|&column| (values[column] > NOISE) == is_heavy));
        Mat::from_fn(size, columns.len(), |row, n| {
            vectors[(row, columns[n])] * weights[row] / if is_heavy { values[columns[n]].sqrt() } else { 1.0 }
        })
    }))
}

/// Adds to each `heavy` movement the `massless` one that balances it. One that meets no stiffness stays zero.
fn condense(
    stiffness: &Mat<Complex>,
    heavy: Mat<Complex>,
    massless: &Mat<Complex>,
) -> Result<Mat<Complex>, Failure> {
    let (values, vectors) = eigen(&projected(massless, stiffness, massless))?;
    let directions = product(massless, &vectors);
    let noise = NOISE * directions.norm_max() * directions.norm_max();
    if values.iter().any(|&value| value < -noise) {
        return Err(Diagnostic::new(
            "a joint is unstable here: the springs on it have a negative stiffness, and it has no mass",
            "give it a small mass",
        )
        .into());
    }
    let forces = projected(&directions, stiffness, &heavy);
    let yielded = Mat::from_fn(forces.nrows(), forces.ncols(), |row, column| {
        if values[row] > noise { forces[(row, column)] / values[row] } else { Complex::ZERO }
    });
    Ok(heavy - product(&directions, &yielded))
}

fn eigen(matrix: &Mat<Complex>) -> Result<(Vec<f64>, Mat<Complex>), Failure> {
    if matrix.nrows() == 0 {
        return Ok((Vec::new(), matrix.clone()));
    }
    let eigen = matrix.self_adjoint_eigen(Side::Lower).or(Err(Failure::NoConvergence))?;
    Ok((eigen.S().column_vector().iter().map(|value| value.re).collect(), eigen.U().to_owned()))
}

fn product(left: &Mat<Complex>, right: &Mat<Complex>) -> Mat<Complex> {
    let mut result = Mat::zeros(left.nrows(), right.ncols());
    matmul(result.as_mut(), Accum::Replace, left.as_ref(), right.as_ref(), Complex::ONE, Par::Seq);
    result
}

/// `left† matrix right`.
fn projected(left: &Mat<Complex>, matrix: &Mat<Complex>, right: &Mat<Complex>) -> Mat<Complex> {
    product(&left.adjoint().to_owned(), &product(matrix, right))
}
