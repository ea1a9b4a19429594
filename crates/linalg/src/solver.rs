//! Real symmetric systems, by a sparse LDLᵀ factorisation.

use bs_diagnostic::{Diagnostic, Reservation, reserve};
use faer::dyn_stack::{MemBuffer, MemStack, StackReq};
use faer::sparse::SparseColMatRef;
use faer::sparse::linalg::cholesky::supernodal::SupernodalLdltRef;
use faer::sparse::linalg::cholesky::{
    LdltRef, SymbolicCholesky, SymbolicCholeskyRaw, SymmetricOrdering, factorize_symbolic_cholesky,
};
use faer::traits::ComplexField;
use faer::{Conj, MatMut, Par, Side, fx128};

use crate::{Failure, Symmetric};

/// Four gigabytes, and some minutes of work.
const LARGEST_FACTOR: usize = 500_000_000;
pub(crate) const FACTORS: &str = "the factors of its matrix";

/// Serves any number of matrices of one pattern, one after another.
pub struct Solver {
    symbolic: SymbolicCholesky<usize>,
    factor: Vec<f64>,
    _memory: Reservation,
}

impl Solver {
    pub fn new(pattern: &Symmetric) -> Result<Self, Failure> {
        Self::with_room(pattern, |symbolic| scratch::<f64>(symbolic).size_bytes())
    }

    /// One that has the memory for `factor_precisely` too.
    pub(crate) fn precise(pattern: &Symmetric) -> Result<Self, Failure> {
        Self::with_room(pattern, |symbolic| {
            symbolic.len_val() * size_of::<fx128>() + scratch::<fx128>(symbolic).size_bytes()
        })
    }

    /// `to_factorise` gives the bytes that a factorisation takes beside its result.
    fn with_room(
        pattern: &Symmetric,
        to_factorise: fn(&SymbolicCholesky<usize>) -> usize,
    ) -> Result<Self, Failure> {
        let symbolic = analyse(pattern)?;
        let _memory = reserve(symbolic.len_val() * size_of::<f64>() + to_factorise(&symbolic), FACTORS)?;
        let factor = vec![0.0; symbolic.len_val()];
        Ok(Solver { symbolic, factor, _memory })
    }

    /// Factorises `matrix`, and tells whether it is positive definite.
    pub fn factor_definite(&mut self, matrix: &Symmetric) -> bool {
        self.factor(matrix) == Some(0)
    }

    /// Replaces `vector` by the solution, for the matrix that was factorised last.
    pub fn solve(&self, vector: &mut [f64]) {
        let size = vector.len();
        self.solve_all(MatMut::from_column_major_slice_mut(vector, size, 1));
    }

    /// Factorises `matrix` and counts its negative eigenvalues. A zero pivot gives nothing.
    pub fn factor(&mut self, matrix: &Symmetric) -> Option<usize> {
        factorise(&self.symbolic, matrix.view(), &mut self.factor)?;
        self.count_negative_pivots()
    }

    /// The same for `values` with 32 digits. Only the elimination needs them, so the factors are rounded after it.
    pub(crate) fn factor_precisely(&mut self, pattern: &Symmetric, values: &[fx128]) -> Option<usize> {
        let mut factor = vec![fx128::from(0.0); self.factor.len()];
        factorise(&self.symbolic, SparseColMatRef::new(pattern.pattern(), values), &mut factor)?;
        self.factor.iter_mut().zip(factor).for_each(|(rounded, value)| *rounded = value.0);
        self.count_negative_pivots()
    }

    fn count_negative_pivots(&self) -> Option<usize> {
        let pivots = self.pivots();
        let usable = pivots.iter().all(|&pivot| pivot.is_finite() && pivot != 0.0);
        usable.then(|| pivots.iter().filter(|&&pivot| pivot < 0.0).count())
    }

    pub(crate) fn solve_all(&self, columns: MatMut<'_, f64>) {
        let mut room = MemBuffer::new(self.symbolic.solve_in_place_scratch::<f64>(columns.ncols(), Par::Seq));
        let factor = LdltRef::new(&self.symbolic, &self.factor);
        factor.solve_in_place_with_conj(Conj::No, columns, Par::Seq, MemStack::new(&mut room));
    }

    fn pivots(&self) -> Vec<f64> {
        match self.symbolic.raw() {
            SymbolicCholeskyRaw::Simplicial(layout) => {
                layout.col_ptr()[..layout.ncols()].iter().map(|&start| self.factor[start]).collect()
            }
            SymbolicCholeskyRaw::Supernodal(layout) => {
                let factor = SupernodalLdltRef::new(layout, &self.factor);
                let blocks = (0..layout.n_supernodes()).map(|index| factor.supernode(index).val());
                blocks.flat_map(|block| (0..block.ncols()).map(move |at| block[(at, at)])).collect()
            }
        }
    }
}

fn scratch<T: ComplexField>(symbolic: &SymbolicCholesky<usize>) -> StackReq {
    symbolic.factorize_numeric_ldlt_scratch::<T>(Par::Seq, Default::default())
}

fn factorise<T: ComplexField>(
    symbolic: &SymbolicCholesky<usize>,
    matrix: SparseColMatRef<'_, usize, T>,
    factor: &mut [T],
) -> Option<()> {
    let mut room = MemBuffer::new(scratch::<T>(symbolic));
    let (stack, regularisation) = (MemStack::new(&mut room), Default::default());
    symbolic
        .factorize_numeric_ldlt(
            factor,
            matrix,
            Side::Upper,
            regularisation,
            Par::Seq,
            stack,
            Default::default(),
        )
        .ok()
        .map(drop)
}

pub(crate) fn analyse(matrix: &Symmetric) -> Result<SymbolicCholesky<usize>, Failure> {
    factorize_symbolic_cholesky(matrix.pattern(), Side::Upper, SymmetricOrdering::Amd, Default::default())
        .map_err(|_| out_of_memory())
        .and_then(
            |symbolic| {
                if symbolic.len_val() <= LARGEST_FACTOR { Ok(symbolic) } else { Err(Failure::TooLarge) }
            },
        )
}

/// For an allocation that faer was denied, though it had been reserved.
pub(crate) fn out_of_memory() -> Failure {
    let cause = format!("solving this model ran out of memory for {FACTORS}");
    Diagnostic::new(cause, "use fewer bodies, or provide more memory").into()
}
