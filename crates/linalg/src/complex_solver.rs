//! Complex systems, by a sparse LU factorisation with row pivoting.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::sparse::SparseColMatRef;
use faer::sparse::linalg::lu::{NumericLu, SymbolicLu, factorize_symbolic_lu};
use faer::{Conj, MatMut, Par};

use crate::solver::analyse;
use crate::{Complex, Failure, Symmetric};

/// In entries of the symmetric factor. Two complex factors with room for pivoting take about ten times its memory.
const LARGEST_FACTOR: usize = 50_000_000;

/// Serves any number of matrices of one pattern.
pub struct ComplexSolver {
    symbolic: SymbolicLu<usize>,
    numeric: NumericLu<usize, Complex>,
    room: MemBuffer,
}

impl ComplexSolver {
    pub fn new(pattern: &Symmetric) -> Result<Self, Failure> {
        if analyse(pattern)?.len_val() > LARGEST_FACTOR {
            return Err(Failure::TooLarge);
        }
        let symbolic =
            factorize_symbolic_lu(pattern.pattern(), Default::default()).or(Err(Failure::TooLarge))?;
        let to_factor = symbolic.factorize_numeric_lu_scratch::<Complex>(Par::Seq, Default::default());
        let to_solve = symbolic.solve_in_place_scratch::<Complex>(1, Par::Seq);
        let room = MemBuffer::try_new(to_factor.or(to_solve)).or(Err(Failure::TooLarge))?;
        Ok(ComplexSolver { symbolic, numeric: NumericLu::new(), room })
    }

    /// Replaces `vector` by the solution, which is not finite if the matrix is singular.
    pub fn solve(
        &mut self,
        real: &Symmetric,
        imaginary: &Symmetric,
        vector: &mut [Complex],
    ) -> Result<(), Failure> {
        let values: Vec<Complex> =
            real.values().iter().zip(imaginary.values()).map(|(&re, &im)| Complex::new(re, im)).collect();
        let matrix = SparseColMatRef::new(real.pattern(), &values);
        let stack = MemStack::new(&mut self.room);
        match self.symbolic.factorize_numeric_lu(
            &mut self.numeric,
            matrix,
            Par::Seq,
            stack,
            Default::default(),
        ) {
            Ok(factors) => {
                let column = MatMut::from_column_major_slice_mut(vector, real.size(), 1);
                factors.solve_in_place_with_conj(Conj::No, column, Par::Seq, stack);
            }
            Err(faer::sparse::linalg::LuError::SymbolicSingular { .. }) => vector.fill(f64::NAN.into()),
            Err(_) => return Err(Failure::TooLarge),
        }
        Ok(())
    }
}
