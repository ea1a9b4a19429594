//! The roots `s` of `det(s² + s C + diag(ω²)) = 0`: the poles of damped modes.
//!
//! They are the eigenvalues of `A = [0, Ω; -Ω, -C]`, whose state is each mode's `ω q` and then its velocity. A mode
//! with no stiffness has only the velocity. One solve resolves only the poles near the largest, so smaller ones
//! come from the inverse of `A - σ`, at a shift `σ` of their own size.

use faer::Mat;
use faer::linalg::solvers::Solve;

use crate::blocks::reserve_columns;
use crate::{Complex, Failure};

/// One solve resolves the poles above this share of the largest.
const WINDOW: f64 = 1e-5;
/// Its error, as such a share.
const NOISE: f64 = 1e-13;
/// The matrices of the size of `A` that a solve holds at once.
const COPIES: usize = 5;

/// `omegas` are negative where their square is. `damping` holds the rows of `C`. Conjugates are both listed.
/// Poles that are zero are left out, as are the parts of others that are only rounding.
pub fn poles(omegas: &[f64], damping: &[Vec<f64>]) -> Result<Vec<Complex>, Failure> {
    let _memory = reserve_columns(2 * omegas.len(), COPIES * 2 * omegas.len())?;
    let elastic = Vec::from_iter((0..omegas.len()).filter(|&mode| omegas[mode] != 0.0));
    let system = System { omegas, damping, elastic };
    let mut pending = eigenvalues(&system.matrix())?;
    let mut largest = pending.iter().map(size).fold(0.0, f64::max);
    let (mut found, floor) = (Vec::new(), system.floor());
    let rigid = omegas.len() - system.elastic.len();
    while largest > if pending.len() > rigid { 1e-140 } else { floor } {
        let clean = |pole: Complex| match pole.re.abs() <= NOISE * largest {
            true => Complex::new(0.0, pole.im),
            false => pole,
        };
        pending.sort_by(|a, b| size(a).total_cmp(&size(b)));
        let left = cut(&pending, WINDOW * largest);
        found.extend(pending.drain(left..).map(clean));
        let Some(next) = pending.last() else { break };
        largest = size(next) + NOISE * largest;
        // On the positive side, the shift is far from every pole that decays.
        let shift = 2.0 * largest;
        let inverted = eigenvalues(&system.shifted_inverse(shift))?;
        pending =
            inverted.iter().filter(|value| size(value) > 0.0).map(|value| value.inv() + shift).collect();
        pending.sort_by(|a, b| size(a).total_cmp(&size(b)));
        pending.truncate(left);
    }
    found.sort_by(|a, b| size(a).total_cmp(&size(b)));
    let zeros =
        found.iter().take(rigid.saturating_sub(pending.len())).filter(|pole| size(pole) <= floor).count();
    Ok(found.split_off(zeros))
}

fn size(value: &Complex) -> f64 {
    libm::hypot(value.re, value.im)
}

/// How many of the `sorted` poles are below `limit`. Those of one size stay together.
fn cut(sorted: &[Complex], limit: f64) -> usize {
    let mut count = sorted.partition_point(|pole| size(pole) < limit);
    while (1..sorted.len()).contains(&count) && size(&sorted[count - 1]) > (1.0 - 1e-6) * size(&sorted[count])
    {
        count -= 1;
    }
    count
}

fn eigenvalues(matrix: &Mat<f64>) -> Result<Vec<Complex>, Failure> {
    // Entries near one keep every product within range, whatever the units.
    let scale = matrix.norm_max().max(f64::MIN_POSITIVE);
    let scaled = Mat::from_fn(matrix.nrows(), matrix.ncols(), |row, column| matrix[(row, column)] / scale);
    let values = scaled.is_all_finite().then(|| scaled.eigenvalues().ok()).flatten();
    Ok(values.ok_or(Failure::NoConvergence)?.into_iter().map(|value| value * scale).collect())
}

struct System<'a> {
    omegas: &'a [f64],
    damping: &'a [Vec<f64>],
    /// The modes that have stiffness.
    elastic: Vec<usize>,
}

impl System<'_> {
    /// Each rigid mode that nothing damps has a pole of zero, which rounding may make as large as this.
    fn floor(&self) -> f64 {
        let rigid = (0..self.omegas.len()).filter(|&mode| self.omegas[mode] == 0.0);
        let Some(drag) = rigid.map(|mode| self.damping[mode][mode].abs()).reduce(f64::max) else {
            return 0.0;
        };
        let lowest = self.elastic.iter().map(|&mode| self.omegas[mode].abs()).reduce(f64::min);
        NOISE * drag.max(lowest.unwrap_or(0.0))
    }

    fn matrix(&self) -> Mat<f64> {
        let (first, modes) = (self.elastic.len(), self.omegas.len());
        let mut matrix = Mat::zeros(first + modes, first + modes);
        for (state, &mode) in self.elastic.iter().enumerate() {
            matrix[(state, first + mode)] = self.omegas[mode].abs();
            matrix[(first + mode, state)] = -self.omegas[mode];
        }
        for (row, entries) in self.damping.iter().enumerate() {
            (0..modes).for_each(|column| matrix[(first + row, first + column)] = -entries[column]);
        }
        matrix
    }

    /// `(A - σ) [a; b] = [f; g]` gives `(σ² + σ C + ω²) b = Ω f - σ g`, and then `a = (Ω b - f) / σ`.
    fn shifted_inverse(&self, shift: f64) -> Mat<f64> {
        let (first, modes) = (self.elastic.len(), self.omegas.len());
        let own = |mode: usize| shift * shift + self.omegas[mode] * self.omegas[mode].abs();
        let weight = |mode: usize| {
            let omega = self.omegas[mode];
            (shift * shift + omega * omega + shift * self.damping[mode][mode].abs()).sqrt().recip()
        };
        let weights = Vec::from_iter((0..modes).map(weight));
        let balanced = Mat::from_fn(modes, modes, |row, column| {
            let entry = shift * self.damping[row][column] + if row == column { own(row) } else { 0.0 };
            entry * weights[row] * weights[column]
        });
        let mut loads = Mat::zeros(modes, first + modes);
        for (state, &mode) in self.elastic.iter().enumerate() {
            loads[(mode, state)] = self.omegas[mode] * weights[mode];
        }
        (0..modes).for_each(|mode| loads[(mode, first + mode)] = -shift * weights[mode]);
        let solved = balanced.partial_piv_lu().solve(&loads);
        let velocity = |mode: usize, column: usize| solved[(mode, column)] * weights[mode];
        Mat::from_fn(first + modes, first + modes, |row, column| match self.elastic.get(row) {
            Some(&mode) => {
                (self.omegas[mode].abs() * velocity(mode, column) - f64::from(row == column)) / shift
            }
            None => velocity(row - first, column),
        })
    }
}
