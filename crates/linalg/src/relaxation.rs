//! Movements without mass, whose damping makes them relax at a rate of their own.
//!
//! Beside the modes q, such unknowns w obey `C_wq q' + C_ww w' + K_ww w = 0`. New unknowns make `C_ww` the unit matrix
//! and `K_ww` diagonal. Those that nothing damps follow the others at once, and drop out.

use bs_diagnostic::Diagnostic;
use faer::{Mat, MatRef, Side};

use crate::Failure;
use crate::blocks::{product, reserve_columns};

/// An eigenvalue below this counts as zero, in a matrix whose gross diagonal is one.
const ROUNDING: f64 = 1e-13;
/// The square matrices that are held at once.
const COPIES: usize = 12;

/// `w' = -rate w - links·q'`, and each mode feels the force `-link w'`.
pub struct Relaxation {
    pub rate: f64,
    pub links: Vec<f64>,
}

/// `K_ww` or `C_ww`.
#[derive(Default)]
pub struct Summed {
    pub rows: Vec<Vec<f64>>,
    /// What each entry of the diagonal would be if none of its terms cancelled. Rounding is in proportion to this.
    pub gross: Vec<f64>,
}

/// `links` holds the rows of `C_wq`.
pub fn relaxations(
    Summed { rows: stiffness, gross: gross_stiffness }: &Summed,
    Summed { rows: damping, gross: gross_damping }: &Summed,
    links: &[Vec<f64>],
) -> Result<Vec<Relaxation>, Failure> {
    if damping.iter().flatten().all(|&entry| entry == 0.0) {
        return Ok(Vec::new());
    }
    let _memory = reserve_columns(links.len(), COPIES * links.len() + 2 * links[0].len())?;
    let dense = |rows: &[Vec<f64>]| Mat::from_fn(rows.len(), rows[0].len(), |row, column| rows[row][column]);
    let stiffness = dense(stiffness);
    let [mut damped, undamped] = split(&dense(damping), gross_damping)?;
    let gross_within = |basis: &Mat<f64>| -> Vec<f64> {
        basis
            .col_iter()
            .map(|it| it.iter().zip(gross_stiffness).map(|(x, gross)| x * x * gross).sum())
            .collect()
    };
    let noise = 16.0 * f64::EPSILON * gross_within(&damped).into_iter().fold(0.0, f64::max);
    if damped.ncols() == 0 {
        return Ok(Vec::new());
    }
    if undamped.ncols() > 0 {
        let [held, _] = split(&within(&stiffness, undamped.as_ref()), &gross_within(&undamped))?;
        let held = product(undamped.as_ref(), held.as_ref());
        let forces = product(held.transpose(), product(stiffness.as_ref(), damped.as_ref()).as_ref());
        damped -= product(held.as_ref(), forces.as_ref());
    }
    let eigen = within(&stiffness, damped.as_ref()).self_adjoint_eigen(Side::Lower);
    let eigen = eigen.or(Err(Failure::NoConvergence))?;
    let links = product(dense(links).transpose(), product(damped.as_ref(), eigen.U()).as_ref());
    let relaxation = |(column, &rate): (usize, &f64)| Relaxation {
        rate: if rate > noise { rate } else { 0.0 },
        links: links.col_as_slice(column).to_vec(),
    };
    Ok(eigen.S().column_vector().iter().enumerate().map(relaxation).collect())
}

/// `basisᵀ matrix basis`.
fn within(matrix: &Mat<f64>, basis: MatRef<'_, f64>) -> Mat<f64> {
    product(basis.transpose(), product(matrix.as_ref(), basis).as_ref())
}

/// Two bases that together span everything. Within the first `matrix` is the unit matrix, and within the second zero.
fn split(matrix: &Mat<f64>, gross: &[f64]) -> Result<[Mat<f64>; 2], Failure> {
    let size = matrix.nrows();
    let largest = gross.iter().copied().fold(1e-150, f64::max);
    let weight = |&gross: &f64| if gross > 1e-24 * largest { gross } else { largest }.sqrt().recip();
    let weights = Vec::from_iter(gross.iter().map(weight));
    let scaled =
        Mat::from_fn(size, size, |row, column| matrix[(row, column)] * weights[row] * weights[column]);
    let eigen = scaled.self_adjoint_eigen(Side::Lower).or(Err(Failure::NoConvergence))?;
    let (values, vectors) = (eigen.S().column_vector(), eigen.U());
    if values[0] < -1e3 * ROUNDING {
        return Err(Diagnostic::new(
            "a joint has a negative damping or stiffness, so it has no pole that decays",
            "give that joint a small mass",
        )
        .into());
    }
    let zeros = values.iter().take_while(|&&value| value <= ROUNDING).count();
    let resisted = Mat::from_fn(size, size - zeros, |row, column| {
        weights[row] * vectors[(row, zeros + column)] / values[zeros + column].sqrt()
    });
    Ok([resisted, Mat::from_fn(size, zeros, |row, column| weights[row] * vectors[(row, column)])])
}
