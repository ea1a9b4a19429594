//! Shift-and-invert subspace iteration, on faer's factorisation and dense solver.
//!
//! A whole block of vectors is iterated, so repeated eigenvalues are all found. The shift only
//! ever passes eigenvalues whose vectors are known, as the signs of the pivots prove.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatRef, Par, Side};

use crate::{Failure, Solver, Symmetric};

/// Of a vector. The error of its eigenvalue is about the square of this.
const TOLERANCE: f64 = 1e-8;
/// Iterations in a row that may pass without a new vector.
const PATIENCE: usize = 200;

/// `matrix` has a norm of one or zero, and many more rows than `count`.
pub(crate) fn iterate(matrix: &Symmetric, count: usize) -> Result<Mat<f64>, Failure> {
    let mut inverse = ShiftedInverse::below_spectrum(matrix)?;
    let mut found = Mat::zeros(matrix.size(), 0);
    let mut block = orthonormal(&scattered(matrix.size(), count + count.max(8)));
    let mut progress = Progress::default();
    while found.ncols() < count {
        let ritz = Ritz::new(&inverse, &block, &found)?;
        let wanted = count - found.ncols();
        let passed = (0..wanted).take_while(|&index| ritz.has_converged(index, matrix)).count();
        // Passing twice leaves a margin where the tolerance is set by rounding.
        let done = passed.min(progress.passed);
        block = ritz.next_block(passed, wanted, &found);
        found = Mat::from_fn(matrix.size(), found.ncols() + done, |row, column| {
            column.checked_sub(found.ncols()).map_or_else(|| found[(row, column)], |new| block[(row, new)])
        });
        block = block.subcols(done, block.ncols() - done).to_owned();
        progress.record(passed, done, ritz.errors[0])?;
        if progress.slow >= 2 && ritz.is_crowded() {
            inverse.approach(inverse.shift + ritz.values[0].recip(), found.ncols());
            progress.slow = 0;
        }
    }
    Ok(found)
}

#[derive(Default)]
struct Progress {
    /// How many of the block's first vectors met the tolerance last time.
    passed: usize,
    error: f64,
    /// Iterations in a row that gained little.
    slow: usize,
    fruitless: usize,
}

impl Progress {
    fn record(&mut self, passed: usize, done: usize, error: f64) -> Result<(), Failure> {
        self.slow = if passed == 0 && error > 0.5 * self.error { self.slow + 1 } else { 0 };
        self.fruitless = if done == 0 { self.fruitless + 1 } else { 0 };
        (self.passed, self.error) = (passed - done, error);
        if self.fruitless > PATIENCE || bs_diagnostic::is_cancelled() {
            Err(Failure::NoConvergence)
        } else {
            Ok(())
        }
    }
}

struct ShiftedInverse<'a> {
    matrix: &'a Symmetric,
    solver: Solver,
    shift: f64,
}

impl<'a> ShiftedInverse<'a> {
    fn below_spectrum(matrix: &'a Symmetric) -> Result<Self, Failure> {
        let mut inverse = ShiftedInverse { matrix, solver: Solver::new(matrix)?, shift: -1e-14 };
        while inverse.count_below(inverse.shift) != Some(0) {
            inverse.shift *= 30.0;
            if inverse.shift < -100.0 {
                return Err(Failure::NoConvergence);
            }
        }
        Ok(inverse)
    }

    /// Factorises at `shift`.
    fn count_below(&mut self, shift: f64) -> Option<usize> {
        let mut shifted = self.matrix.clone();
        (0..shifted.size()).for_each(|index| shifted.add(index, index, -shift));
        self.solver.factor(&shifted)
    }

    /// Moves the shift toward the first eigenvalue after the `known` ones, which is at most `ceiling`.
    fn approach(&mut self, mut ceiling: f64, known: usize) {
        for _ in 0..4 {
            let middle = 0.5 * (self.shift + ceiling);
            match self.count_below(middle) {
                Some(below) if below <= known => self.shift = middle,
                _ => ceiling = middle,
            }
        }
        self.count_below(self.shift);
    }
}

/// The best eigenvectors of the inverse within a block, largest value first.
struct Ritz {
    values: Vec<f64>,
    vectors: Mat<f64>,
    /// The inverse times each vector.
    images: Mat<f64>,
    /// The share of each image that lies outside the block.
    errors: Vec<f64>,
}

impl Ritz {
    fn new(inverse: &ShiftedInverse, block: &Mat<f64>, found: &Mat<f64>) -> Result<Self, Failure> {
        let mut images = block.clone();
        inverse.solver.solve_all(images.as_mut());
        remove(found, &mut images);
        let projected = product(block.transpose(), images.as_ref());
        let eigen = projected.self_adjoint_eigen(Side::Lower).or(Err(Failure::NoConvergence))?;
        let rotation = eigen.U().reverse_cols().to_owned();
        let images = product(images.as_ref(), rotation.as_ref());
        let mut outside = images.clone();
        remove(block, &mut outside);
        let errors =
            (0..block.ncols()).map(|at| outside.col(at).norm_l2() / images.col(at).norm_l2()).collect();
        let values = eigen.S().column_vector().iter().rev().copied().collect();
        Ok(Ritz { values, vectors: product(block.as_ref(), rotation.as_ref()), images, errors })
    }

    fn has_converged(&self, index: usize, matrix: &Symmetric) -> bool {
        let entries = self.vectors.col_as_slice(index).iter().enumerate();
        let terms = entries.map(|(at, x)| matrix.diagonal(at) * x);
        let rounding = f64::EPSILON * terms.map(|term| term * term).sum::<f64>().sqrt();
        self.errors[index] <= TOLERANCE + (rounding * self.values[index]).min(0.01)
    }

    fn smallest(&self) -> f64 {
        self.values[self.values.len() - 1].max(0.0)
    }

    /// Whether the block's eigenvalues lie too close together, as seen from the shift, to part quickly.
    fn is_crowded(&self) -> bool {
        self.smallest() > 0.6 * self.values[0]
    }

    fn next_block(&self, passed: usize, wanted: usize, found: &Mat<f64>) -> Mat<f64> {
        // Centring the unwanted eigenvalues on zero about halves them, but raises the smallest. So vectors
        // that are nearly done go without it, as does a block too small for a repeated eigenvalue.
        let has_gap = self.smallest() < 0.9 * self.values[wanted - 1];
        let centre = |column| if has_gap && column >= passed { 0.5 * self.smallest() } else { 0.0 };
        let mut next = self.images.clone();
        for column in 0..next.ncols() {
            let pairs = next.col_as_slice_mut(column).iter_mut().zip(self.vectors.col_as_slice(column));
            pairs.for_each(|(image, x)| *image -= centre(column) * x);
        }
        remove(found, &mut next);
        orthonormal(&next)
    }
}

fn product(left: MatRef<'_, f64>, right: MatRef<'_, f64>) -> Mat<f64> {
    let mut result = Mat::zeros(left.nrows(), right.ncols());
    matmul(result.as_mut(), Accum::Replace, left, right, 1.0, Par::Seq);
    result
}

/// Takes out of `block` what lies in the span of the orthonormal `basis`.
fn remove(basis: &Mat<f64>, block: &mut Mat<f64>) {
    let shares = product(basis.transpose(), block.as_ref());
    matmul(block.as_mut(), Accum::Add, basis.as_ref(), shares.as_ref(), -1.0, Par::Seq);
}

fn orthonormal(block: &Mat<f64>) -> Mat<f64> {
    block.qr().compute_thin_Q()
}

/// Numbers with no pattern, so that no eigenvector is left out, and the same ones every time.
fn scattered(rows: usize, columns: usize) -> Mat<f64> {
    let mut state = 1u64;
    Mat::from_fn(rows, columns, |_, _| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 11) as f64 / (1u64 << 53) as f64 - 0.5
    })
}
