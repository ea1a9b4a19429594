//! The matrix solves and eigenproblems of bodyspring, which compile faer once.
//!
//! Nothing public here is generic, and everything runs on one thread.
//!
//! Internal to bodyspring: these items may change in any release.
#![doc(hidden)]

mod blocks;
mod complex_solver;
mod eigen;
mod graded;
mod hermitian;
mod lanczos;
mod mass;
mod null_space;
mod poles;
mod portable;
mod precise;
mod relaxation;
mod shifted;
mod solver;
mod subspace;
mod symmetric;

pub use blocks::sum_of_outer_products;
use bs_diagnostic::Diagnostic;
pub use complex_solver::ComplexSolver;
pub use eigen::{generalised_eigenvectors, lowest_eigenvectors, most_eigenvectors, precise_eigenvectors};
pub use hermitian::{Hermitian, hermitian_eigenvectors};
pub use mass::Mass;
pub use null_space::NullSpace;
pub use poles::poles;
pub use portable::{PortableSolver, portable_factor_len};
pub use precise::Precise;
pub use relaxation::{Relaxation, Summed, relaxations};
pub use solver::Solver;
pub use symmetric::Symmetric;

pub type Complex = faer::c64;

#[derive(Clone, Debug, PartialEq)]
pub enum Failure {
    /// The factors would pass the size that is allowed on any machine.
    TooLarge,
    NoConvergence,
    /// As for want of memory. No other way of solving should be tried, or the result would depend on the machine.
    Refused(Diagnostic),
}

impl From<Diagnostic> for Failure {
    fn from(refusal: Diagnostic) -> Self {
        Failure::Refused(refusal)
    }
}

impl From<Failure> for Diagnostic {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Refused(refusal) => refusal,
            Failure::TooLarge => Diagnostic::new(
                "this model is too large to solve: the factors of its matrix would pass 4 GB",
                "use fewer bodies, or `run` the model, which needs no matrix",
            ),
            Failure::NoConvergence => Diagnostic::new(
                "the modes of this model cannot be told apart from rounding errors",
                "bring its largest and smallest stiffnesses, or masses, closer together",
            ),
        }
    }
}
