//! The roots `s` of `det(s² + s C + diag(ω²)) = 0`: the poles of damped modes.
//!
//! They are the eigenvalues of `A = [0, Ω; -Ω, -C]`, whose state is each mode's `ω q` and then its velocity. A mode
//! with no stiffness has only the velocity. One solve resolves only the poles near the largest, so smaller ones
//! come from the inverse of `A - σ`, at a shift `σ` of their own size.
//!
//! Each `Relaxation` adds a state `p` after those, with `p' = -rate p + β·v` and the force `-β p` on the modes.

use faer::Mat;
use faer::linalg::solvers::Solve;

use crate::blocks::reserve_columns;
use crate::{Complex, Failure, Relaxation};

/// One solve resolves the poles above this share of the largest.
const WINDOW: f64 = 1e-5;
/// Its error, as such a share.
const NOISE: f64 = 1e-13;
/// The matrices of the size of `A` that a solve holds at once.
const COPIES: usize = 5;

/// `omegas` are negative where their square is. `damping` holds the rows of `C`. Conjugates are both listed.
/// Poles that are zero are left out, as are the parts of others that are only rounding.
pub fn poles(
    omegas: &[f64],
    mut damping: Vec<Vec<f64>>,
    relaxations: &[Relaxation],
) -> Result<Vec<Complex>, Failure> {
    let states = 2 * omegas.len() + relaxations.len();
    let _memory = reserve_columns(states, COPIES * states)?;
    let drags = (0..omegas.len()).map(|mode| damping[mode][mode].abs()).collect();
    let mut relaxing = Vec::new();
    for Relaxation { rate, links } in relaxations {
        for (row, link) in damping.iter_mut().zip(links) {
            row.iter_mut().zip(links).for_each(|(entry, other)| *entry -= link * other);
        }
        if *rate > 0.0 {
            relaxing.push((*rate, links.iter().map(|link| link * rate.sqrt()).collect()));
        }
    }
    if omegas.is_empty() {
        return Ok(relaxing.iter().map(|(rate, _)| Complex::new(-rate, 0.0)).collect());
    }
    let elastic = Vec::from_iter((0..omegas.len()).filter(|&mode| omegas[mode] != 0.0));
    let system = System { omegas, damping, drags, elastic, relaxing };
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
    /// What acts at once. The rest acts through `relaxing`.
    damping: Vec<Vec<f64>>,
    /// The size of each mode's whole damping.
    drags: Vec<f64>,
    /// The modes that have stiffness.
    elastic: Vec<usize>,
    /// Each rate, with its `β`.
    relaxing: Vec<(f64, Vec<f64>)>,
}

impl System<'_> {
    /// Each rigid mode that nothing damps has a pole of zero, which rounding may make as large as this.
    fn floor(&self) -> f64 {
        let rigid = (0..self.omegas.len()).filter(|&mode| self.omegas[mode] == 0.0);
        let Some(drag) = rigid.map(|mode| self.drags[mode]).reduce(f64::max) else {
            return 0.0;
        };
        let lowest = self.elastic.iter().map(|&mode| self.omegas[mode].abs()).reduce(f64::min);
        NOISE * drag.max(lowest.unwrap_or(0.0))
    }

    fn matrix(&self) -> Mat<f64> {
        let (first, modes) = (self.elastic.len(), self.omegas.len());
        let states = first + modes + self.relaxing.len();
        let mut matrix = Mat::zeros(states, states);
        for (state, &mode) in self.elastic.iter().enumerate() {
            matrix[(state, first + mode)] = self.omegas[mode].abs();
            matrix[(first + mode, state)] = -self.omegas[mode];
        }
        for (row, entries) in self.damping.iter().enumerate() {
            (0..modes).for_each(|column| matrix[(first + row, first + column)] = -entries[column]);
        }
        for (state, (rate, beta)) in (first + modes..).zip(&self.relaxing) {
            matrix[(state, state)] = -rate;
            for (velocity, &link) in (first..).zip(beta) {
                matrix[(state, velocity)] = link;
                matrix[(velocity, state)] = -link;
            }
        }
        matrix
    }

    /// `(A - σ) [a; b] = [f; g]` gives `(σ² + σ C + ω²) b = Ω f - σ g`, and then `a = (Ω b - f) / σ`.
    /// A relaxing state whose side is `h` has `p = (β·b - h) / (rate + σ)`, and adds `σ β p` on the left.
    fn shifted_inverse(&self, shift: f64) -> Mat<f64> {
        let (first, modes) = (self.elastic.len(), self.omegas.len());
        let own = |mode: usize| shift * shift + self.omegas[mode] * self.omegas[mode].abs();
        let weight = |mode: usize| {
            let omega = self.omegas[mode];
            (shift * shift + omega * omega + shift * self.drags[mode]).sqrt().recip()
        };
        let weights = Vec::from_iter((0..modes).map(weight));
        let balanced = Mat::from_fn(modes, modes, |row, column| {
            let delayed = self.relaxing.iter().map(|(rate, beta)| beta[row] * beta[column] / (rate + shift));
            let entry = shift * (self.damping[row][column] + delayed.sum::<f64>())
                + if row == column { own(row) } else { 0.0 };
            entry * weights[row] * weights[column]
        });
        let states = first + modes + self.relaxing.len();
        let mut loads = Mat::zeros(modes, states);
        for (state, (rate, beta)) in (first + modes..).zip(&self.relaxing) {
            (0..modes)
                .for_each(|mode| loads[(mode, state)] = shift * beta[mode] / (rate + shift) * weights[mode]);
        }
        for (state, &mode) in self.elastic.iter().enumerate() {
            loads[(mode, state)] = self.omegas[mode] * weights[mode];
        }
        (0..modes).for_each(|mode| loads[(mode, first + mode)] = -shift * weights[mode]);
        let solved = balanced.partial_piv_lu().solve(&loads);
        let velocity = |mode: usize, column: usize| solved[(mode, column)] * weights[mode];
        Mat::from_fn(states, states, |row, column| match self.elastic.get(row) {
            Some(&mode) => {
                (self.omegas[mode].abs() * velocity(mode, column) - f64::from(row == column)) / shift
            }
            None if row < first + modes => velocity(row - first, column),
            None => {
                let (rate, beta) = &self.relaxing[row - first - modes];
                let driven: f64 = (0..modes).map(|mode| beta[mode] * velocity(mode, column)).sum();
                (driven - f64::from(row == column)) / (rate + shift)
            }
        })
    }
}
