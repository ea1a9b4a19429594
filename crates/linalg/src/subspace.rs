//! Shift-and-invert subspace iteration, on faer's factorisation and dense solver.
//!
//! A whole block of vectors is iterated, so repeated eigenvalues are all found. The shift only
//! ever passes eigenvalues whose vectors are known, as the signs of the pivots prove.

use faer::{Mat, Side};

use crate::Failure;
use crate::blocks::{Eigenpair, eigenpairs, product, remove, scattered};
use crate::shifted::ShiftedInverse;

/// Of a vector. The error of its eigenvalue is about the square of this.
const TOLERANCE: f64 = 1e-8;
/// Iterations in a row that may pass without a new vector.
const PATIENCE: usize = 200;

fn block_width(count: usize) -> usize {
    count + count.max(8)
}

/// How many it holds at once: the block, its Ritz vectors and their images, and the next block with its QR factors.
pub(crate) fn most_vectors(count: usize) -> usize {
    7 * block_width(count)
}

/// The shift starts below every eigenvalue. The matrix has many more rows than `count`.
pub(crate) fn iterate(inverse: &mut ShiftedInverse, count: usize) -> Result<Vec<Eigenpair>, Failure> {
    let size = inverse.size();
    let (mut found, mut values) = (Mat::zeros(size, 0), Vec::new());
    let mut block = orthonormal(&scattered(size, block_width(count), 1));
    let mut progress = Progress::default();
    while found.ncols() < count {
        let ritz = Ritz::new(inverse, &block, &found)?;
        if inverse.rescale(ritz.values[0], found.ncols())? {
            progress.record(0, 0, f64::INFINITY)?;
            continue;
        }
        let wanted = count - found.ncols();
        let passed = (0..wanted).take_while(|&index| ritz.has_converged(index, inverse)).count();
        // Passing twice leaves a margin where the tolerance is set by rounding.
        let done = passed.min(progress.passed);
        block = ritz.next_block(passed, wanted, &found);
        values.extend(ritz.values[..done].iter().map(|&value| inverse.eigenvalue(value)));
        found = Mat::from_fn(size, found.ncols() + done, |row, column| {
            column.checked_sub(found.ncols()).map_or_else(|| found[(row, column)], |new| block[(row, new)])
        });
        block = block.subcols(done, block.ncols() - done).to_owned();
        progress.record(passed, done, ritz.errors[0])?;
        if progress.slow >= 2 && ritz.is_crowded() {
            inverse.approach(inverse.eigenvalue(ritz.values[0]), found.ncols());
            progress.slow = 0;
        }
    }
    Ok(eigenpairs(values, &found))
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
        inverse.apply(images.as_mut());
        remove(found.as_ref(), images.as_mut());
        let projected = product(block.transpose(), images.as_ref());
        let eigen = projected.self_adjoint_eigen(Side::Lower).or(Err(Failure::NoConvergence))?;
        let rotation = eigen.U().reverse_cols().to_owned();
        let images = product(images.as_ref(), rotation.as_ref());
        let mut outside = images.clone();
        remove(block.as_ref(), outside.as_mut());
        let errors =
            (0..block.ncols()).map(|at| outside.col(at).norm_l2() / images.col(at).norm_l2()).collect();
        let values = eigen.S().column_vector().iter().rev().copied().collect();
        Ok(Ritz { values, vectors: product(block.as_ref(), rotation.as_ref()), images, errors })
    }

    fn has_converged(&self, index: usize, inverse: &ShiftedInverse) -> bool {
        let value = self.values[index];
        let rounding = inverse.rounding(self.vectors.col_as_slice(index), self.images.col_as_slice(index));
        inverse.resolves(value, self.values[0])
            && self.errors[index] <= TOLERANCE + (rounding * value).min(0.01)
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
        remove(found.as_ref(), next.as_mut());
        orthonormal(&next)
    }
}

fn orthonormal(block: &Mat<f64>) -> Mat<f64> {
    block.qr().compute_thin_Q()
}
