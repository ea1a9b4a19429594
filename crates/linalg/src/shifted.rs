//! The inverse of a matrix less a shift. Its largest eigenvalues belong to those that lie nearest the shift.
//!
//! With a mass matrix `G Gᵀ` it is `Gᵀ (K - shift G Gᵀ)⁻¹ G`, which is symmetric too. Whatever has no mass is then
//! condensed by the solve itself.

use faer::{MatMut, MatRef};

use crate::{Failure, Mass, Precise, Solver, Symmetric};

/// With a mass matrix, so many vectors are solved for at a time.
pub(crate) const AT_ONCE: usize = 16;

pub(crate) struct ShiftedInverse<'a> {
    /// Its norm is one or zero, unless there is a `mass`.
    matrix: &'a Symmetric,
    /// The same matrix with more digits, which is then the one that is factorised.
    precise: Option<&'a Precise>,
    mass: Option<&'a Mass>,
    solver: Solver,
    shift: f64,
    /// The shift need come no nearer to zero than this.
    nearest: f64,
    /// No eigenvalue is looked for below this.
    lowest: f64,
}

impl<'a> ShiftedInverse<'a> {
    /// It needs a shift before it is applied.
    pub(crate) fn new(matrix: &'a Symmetric, precise: Option<&'a Precise>) -> Result<Self, Failure> {
        let solver = if precise.is_some() { Solver::precise(matrix) } else { Solver::new(matrix) }?;
        Ok(ShiftedInverse {
            matrix,
            precise,
            mass: None,
            solver,
            shift: f64::NAN,
            nearest: 0.0,
            lowest: -100.0,
        })
    }

    pub(crate) fn with_mass(self, mass: &'a Mass) -> Self {
        let lightest = mass.diagonal().into_iter().filter(|&entry| entry > 0.0).fold(f64::MAX, f64::min);
        ShiftedInverse { mass: Some(mass), lowest: -1e8 * self.matrix.norm() / lightest, ..self }
    }

    pub(crate) fn shift(&self) -> f64 {
        self.shift
    }

    pub(crate) fn size(&self) -> usize {
        self.mass.map_or(self.matrix.size(), Mass::column_count)
    }

    pub(crate) fn apply(&self, mut columns: MatMut<'_, f64>) {
        let Some(mass) = self.mass else { return self.solver.solve_all(columns) };
        let count = columns.ncols();
        for first in (0..count).step_by(AT_ONCE) {
            let some = columns.as_mut().subcols_mut(first, AT_ONCE.min(count - first));
            let mut solved = mass.scatter(some.as_ref());
            self.solver.solve_all(solved.as_mut());
            mass.gather(&solved, some);
        }
    }

    /// The movement of all unknowns that goes with an eigenvector of the inverse. It has unit `mass`.
    pub(crate) fn whole_shape(&self, mass: &Mass, vector: &[f64]) -> Vec<f64> {
        let mut solved = mass.scatter(MatRef::from_column_major_slice(vector, vector.len(), 1));
        self.solver.solve_all(solved.as_mut());
        let scale = solved.norm_max();
        let shape = Vec::from_iter(solved.col_as_slice(0).iter().map(|entry| entry / scale));
        let length = mass.square(&shape).sqrt();
        shape.into_iter().map(|entry| entry / length).collect()
    }

    /// The eigenvalue of the matrix that goes with this one of the inverse.
    pub(crate) fn eigenvalue(&self, inverted: f64) -> f64 {
        self.shift + inverted.recip()
    }

    pub(crate) fn set_shift(&mut self, shift: f64) -> Result<(), Failure> {
        self.shift = shift;
        self.count_below(shift).map(drop).ok_or(Failure::NoConvergence)
    }

    /// Lowers the shift from `-nearest` until every eigenvalue is above it.
    pub(crate) fn go_below_spectrum(&mut self, nearest: f64) -> Result<(), Failure> {
        self.nearest = nearest;
        self.shift = -nearest;
        while self.count_below(self.shift) != Some(0) {
            self.shift *= 30.0;
            if self.shift < self.lowest {
                return Err(Failure::NoConvergence);
            }
        }
        Ok(())
    }

    /// Moves the shift toward the first eigenvalue after the `known` ones, which is at most `ceiling`.
    pub(crate) fn approach(&mut self, mut ceiling: f64, known: usize) {
        for _ in 0..4 {
            let middle = 0.5 * (self.shift + ceiling);
            match self.count_below(middle) {
                Some(below) if below <= known => self.shift = middle,
                _ => ceiling = middle,
            }
        }
        self.count_below(self.shift);
    }

    /// Keeps the shift in scale with the first eigenvalue after the `known` ones, and tells whether that moved it.
    /// `largest` is that eigenvalue's image in the inverse.
    pub(crate) fn rescale(&mut self, largest: f64, known: usize) -> Result<bool, Failure> {
        // Known eigenvalues very near the shift would drown it in their rounding.
        if self.precise.is_some() && (largest * self.shift).abs() < 1e-12 {
            self.set_shift(-1e-8 / largest.abs())?;
            return Ok(true);
        }
        if self.resolves(largest, largest) {
            return Ok(false);
        }
        let nearer = (0.01 * self.shift).min(-self.nearest);
        let is_clear = self.count_below(nearer).is_some_and(|below| below <= known);
        self.set_shift(if is_clear { nearer } else { self.shift })?;
        Ok(is_clear)
    }

    /// Whether an eigenvalue of the inverse has all its digits: it is near enough the `largest`, and it is not
    /// one of the small eigenvalues that look alike from a shift far below them.
    pub(crate) fn resolves(&self, value: f64, largest: f64) -> bool {
        let is_far = self.shift < -self.nearest && self.eigenvalue(value).abs() < -1e-3 * self.shift;
        self.precise.is_none() || (value > 1e-6 * largest && !is_far)
    }

    /// How far the rounding of the factors can move the eigenvalue of a unit `vector`, which the inverse takes to `image`.
    pub(crate) fn rounding(&self, vector: &[f64], image: &[f64]) -> f64 {
        if self.mass.is_some() {
            return 0.0;
        }
        if self.precise.is_none() {
            let terms = vector.iter().enumerate().map(|(at, x)| self.matrix.diagonal(at) * x);
            return f64::EPSILON * terms.map(|term| term * term).sum::<f64>().sqrt();
        }
        // The diagonal at a tiny mass would magnify any error there. The image has far less, and the rest is left out.
        let total: f64 = image.iter().map(|x| x * x).sum();
        let shares = image.iter().map(|x| x * x / total).enumerate().filter(|&(_, share)| share > 1e-16);
        10.0 * Precise::ROUNDING
            * shares.map(|(at, share)| self.matrix.diagonal(at).abs() * share).sum::<f64>()
    }

    /// Factorises at `shift`.
    fn count_below(&mut self, shift: f64) -> Option<usize> {
        if let Some(precise) = self.precise {
            let values =
                self.mass.map_or_else(|| precise.shifted(shift), |mass| precise.shifted_by_mass(shift, mass));
            return self.solver.factor_precisely(self.matrix, &values);
        }
        let mut shifted = self.matrix.clone();
        (0..shifted.size()).for_each(|index| shifted.add(index, index, -shift));
        self.solver.factor(&shifted)
    }
}
