//! Lanczos's method on the shifted inverse, with full reorthogonalisation.
//!
//! It takes about three solves for each eigenvalue, where subspace iteration takes thirty. One run sees a repeated
//! eigenvalue only once, so runs follow each other, clear of what is known, until one finds nothing lower.

use faer::{Mat, MatMut, MatRef, Side};

use crate::Failure;
use crate::blocks::{product, remove, scattered};
use crate::shifted::ShiftedInverse;

/// Of a vector.
const TOLERANCE: f64 = 1e-10;
/// Enough to show that an eigenvalue is not among the lowest.
const LOOSE_TOLERANCE: f64 = 1e-3;
/// Below this share of the largest eigenvalue of the inverse, another is left for the next run.
const WINDOW: f64 = 1e-5;
const MOST_RUNS: u64 = 12;

/// Eigenvalues, with their vectors side by side.
#[derive(Default)]
pub(crate) struct Known {
    pub(crate) values: Vec<f64>,
    pub(crate) vectors: Vec<f64>,
}

enum Outcome {
    Progress,
    NothingLower,
    Stalled,
}

fn most_steps(count: usize) -> usize {
    3 * count + 40
}

/// How many it holds at once: the basis, those that are known, with room to grow, and the new ones.
pub(crate) fn most_vectors(count: usize) -> usize {
    most_steps(count) + 3 * count
}

/// The lowest `count` and perhaps more, in no order. There are none if they are too crowded or too often repeated.
pub(crate) fn iterate(inverse: &mut ShiftedInverse, count: usize) -> Result<Option<Known>, Failure> {
    let mut known = Known::default();
    for seed in 1..=MOST_RUNS {
        match run(inverse, &mut known, count, seed)? {
            Outcome::Progress => {}
            Outcome::NothingLower => return Ok(Some(known)),
            Outcome::Stalled => break,
        }
    }
    Ok(None)
}

fn run(inverse: &mut ShiftedInverse, known: &mut Known, count: usize, seed: u64) -> Result<Outcome, Failure> {
    let (size, most_steps) = (inverse.size(), most_steps(count));
    let mut next = scattered(size, 1, seed);
    remove(columns(&known.vectors, size), next.as_mut());
    let mut length = next.norm_l2();
    let mut basis = Vec::with_capacity(size * most_steps);
    let mut projected = Tridiagonal::default();
    for steps in 1..=most_steps {
        if bs_diagnostic::is_cancelled() {
            return Err(Failure::NoConvergence);
        }
        next.col_as_slice_mut(0).iter_mut().for_each(|x| *x /= length);
        basis.extend_from_slice(next.col_as_slice(0));
        inverse.apply(next.as_mut());
        let latest = columns(&basis[size * steps.saturating_sub(2)..], size);
        projected.diagonal.push(product(latest.transpose(), next.as_ref())[(latest.ncols() - 1, 0)]);
        remove(latest, next.as_mut());
        length = orthogonalise([&known.vectors, &basis], next.as_mut());
        projected.beside.push(length);
        if length > 0.0 && steps < most_steps && steps % (1 + steps / 40) != 0 {
            continue;
        }
        let ritz = projected.solve()?;
        if inverse.rescale(ritz.values[0], known.values.len())? {
            return Ok(Outcome::Progress);
        }
        if !inverse.resolves(ritz.values[0], ritz.values[0]) {
            break;
        }
        let wanted = ritz.wanted(inverse, &known.values, count);
        let passed = (0..wanted).take_while(|&index| ritz.errors[index] <= TOLERANCE).count();
        if wanted == 0 && ritz.errors[0] <= LOOSE_TOLERANCE {
            return Ok(Outcome::NothingLower);
        }
        if passed > 0 && (passed == wanted || steps == most_steps) {
            let vectors = product(columns(&basis, size), ritz.rotation.subcols(0, passed));
            drop(basis);
            (0..passed).for_each(|index| known.vectors.extend_from_slice(vectors.col_as_slice(index)));
            known.values.extend(ritz.values[..passed].iter().map(|&value| inverse.eigenvalue(value)));
            return Ok(Outcome::Progress);
        }
    }
    Ok(Outcome::Stalled)
}

fn columns(entries: &[f64], size: usize) -> MatRef<'_, f64> {
    MatRef::from_column_major_slice(entries, size, entries.len() / size)
}

/// Returns the length that is left. A pass that takes away most of the vector is repeated, for its rounding.
fn orthogonalise(bases: [&[f64]; 2], mut vector: MatMut<'_, f64>) -> f64 {
    let mut length = vector.norm_l2();
    loop {
        bases.iter().for_each(|basis| remove(columns(basis, vector.nrows()), vector.as_mut()));
        let before = std::mem::replace(&mut length, vector.norm_l2());
        if length >= 0.5 * before || !length.is_finite() {
            return length;
        }
    }
}

/// The inverse within the basis. The last entry of `beside` leads out of it.
#[derive(Default)]
struct Tridiagonal {
    diagonal: Vec<f64>,
    beside: Vec<f64>,
}

impl Tridiagonal {
    fn solve(&self) -> Result<Ritz, Failure> {
        let size = self.diagonal.len();
        let matrix = Mat::from_fn(size, size, |row, column| match row.checked_sub(column) {
            Some(0) => self.diagonal[column],
            Some(1) => self.beside[column],
            _ => 0.0,
        });
        let eigen = matrix.self_adjoint_eigen(Side::Lower).or(Err(Failure::NoConvergence))?;
        let values: Vec<f64> = eigen.S().column_vector().iter().rev().copied().collect();
        let rotation = eigen.U().reverse_cols().to_owned();
        let error =
            |index: usize| (self.beside[size - 1] * rotation[(size - 1, index)] / values[index]).abs();
        Ok(Ritz { errors: (0..size).map(error).collect(), values, rotation })
    }
}

/// The best eigenvectors of the inverse within the basis, largest value first.
struct Ritz {
    values: Vec<f64>,
    rotation: Mat<f64>,
    errors: Vec<f64>,
}

impl Ritz {
    /// How many of them are within the window, and rank with the `known` among the lowest `count`.
    fn wanted(&self, inverse: &ShiftedInverse, known: &[f64], count: usize) -> usize {
        let ranks = |&(index, &value): &(usize, &f64)| {
            let ceiling = inverse.eigenvalue((1.0 - TOLERANCE) * value);
            index + known.iter().filter(|&&other| other <= ceiling).count() < count
                && value > WINDOW * self.values[0]
                && inverse.resolves(value, self.values[0])
        };
        self.values.iter().enumerate().take_while(ranks).count()
    }
}
