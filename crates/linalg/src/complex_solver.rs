//! Complex systems, by a sparse LU factorisation with row pivoting.

use bs_diagnostic::{Reservation, reserve};
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::sparse::SparseColMatRef;
use faer::sparse::linalg::lu::{NumericLu, SymbolicLu, factorize_symbolic_lu};
use faer::sparse::linalg::qr::factorize_symbolic_qr;
use faer::{Conj, MatMut, Par};

use crate::solver::{FACTORS, analyse, out_of_memory};
use crate::{Complex, Failure, Symmetric};

/// In entries of the symmetric factor.
const LARGEST_FACTOR: usize = 50_000_000;

/// Serves any number of matrices of one pattern.
pub struct ComplexSolver {
    symbolic: SymbolicLu<usize>,
    numeric: NumericLu<usize, Complex>,
    room: MemBuffer,
    _memory: Reservation,
}

impl ComplexSolver {
    pub fn new(pattern: &Symmetric) -> Result<Self, Failure> {
        if analyse(pattern)?.len_val() > LARGEST_FACTOR {
            return Err(Failure::TooLarge);
        }
        let _memory = reserve(factor_bytes(pattern)?, FACTORS)?;
        let symbolic =
            factorize_symbolic_lu(pattern.pattern(), Default::default()).map_err(|_| out_of_memory())?;
        let to_factor = symbolic.factorize_numeric_lu_scratch::<Complex>(Par::Seq, Default::default());
        let to_solve = symbolic.solve_in_place_scratch::<Complex>(1, Par::Seq);
        let room = MemBuffer::try_new(to_factor.or(to_solve)).map_err(|_| out_of_memory())?;
        Ok(ComplexSolver { symbolic, numeric: NumericLu::new(), room, _memory })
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
            Err(_) => return Err(out_of_memory()),
        }
        Ok(())
    }
}

/// Pivoting decides the size of L and U, but they always fit within the factors of QR.
fn factor_bytes(pattern: &Symmetric) -> Result<usize, Failure> {
    let bound = factorize_symbolic_qr(pattern.pattern(), Default::default()).map_err(|_| out_of_memory())?;
    // Thin factors have an index for each entry, and grow by doubling.
    Ok(bound.len_val() * size_of::<Complex>() + 4 * bound.len_idx() * size_of::<usize>())
}
