//! A sparse LDLᵀ factorisation that gives the same bits on every processor, for solves inside a run.
//!
//! It is faer's simplicial one, which goes a column at a time. The supernodal one picks its code by processor.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::sparse::linalg::SupernodalThreshold;
use faer::sparse::linalg::cholesky::{
    CholeskySymbolicParams, LdltRef, SymbolicCholesky, SymbolicCholeskyRaw, SymmetricOrdering,
    factorize_symbolic_cholesky,
};
use faer::{Conj, MatMut, Par, Side};

use crate::Symmetric;

/// Serves any number of matrices of one pattern, one after another, and allocates nothing for them.
pub struct PortableSolver {
    symbolic: SymbolicCholesky<usize>,
    factor: Vec<f64>,
    room: MemBuffer,
}

fn analyse(pattern: &Symmetric) -> Option<SymbolicCholesky<usize>> {
    let by_columns = CholeskySymbolicParams {
        supernodal_flop_ratio_threshold: SupernodalThreshold::FORCE_SIMPLICIAL,
        ..Default::default()
    };
    factorize_symbolic_cholesky(pattern.pattern(), Side::Upper, SymmetricOrdering::Amd, by_columns).ok()
}

/// How many numbers the factors have. None if there is no memory even for their pattern.
pub fn portable_factor_len(pattern: &Symmetric) -> Option<usize> {
    analyse(pattern).map(|symbolic| symbolic.len_val())
}

impl PortableSolver {
    /// None for want of memory.
    pub fn new(pattern: &Symmetric) -> Option<Self> {
        let symbolic = analyse(pattern)?;
        let to_factor = symbolic.factorize_numeric_ldlt_scratch::<f64>(Par::Seq, Default::default());
        let room =
            MemBuffer::try_new(to_factor.or(symbolic.solve_in_place_scratch::<f64>(1, Par::Seq))).ok()?;
        Some(PortableSolver { factor: vec![0.0; symbolic.len_val()], symbolic, room })
    }

    /// Factorises `matrix`, and tells whether it is positive definite.
    pub fn factor_definite(&mut self, matrix: &Symmetric) -> bool {
        let outcome = self.symbolic.factorize_numeric_ldlt(
            &mut self.factor,
            matrix.view(),
            Side::Upper,
            Default::default(),
            Par::Seq,
            MemStack::new(&mut self.room),
            Default::default(),
        );
        outcome.is_ok() && self.pivots().all(|(_, pivot)| pivot > 0.0 && pivot < f64::INFINITY)
    }

    /// Each row with its pivot, in the order of elimination.
    pub fn pivots(&self) -> impl Iterator<Item = (usize, f64)> + '_ {
        let starts = match self.symbolic.raw() {
            SymbolicCholeskyRaw::Simplicial(layout) => &layout.col_ptr()[..layout.ncols()],
            SymbolicCholeskyRaw::Supernodal(_) => &[],
        };
        let order = self.symbolic.perm().map(|order| order.arrays().0);
        starts
            .iter()
            .enumerate()
            .map(move |(n, &start)| (order.map_or(n, |order| order[n]), self.factor[start]))
    }

    /// Replaces `vector` by the solution, for the matrix that was factorised last.
    pub fn solve(&mut self, vector: &mut [f64]) {
        let size = vector.len();
        let column = MatMut::from_column_major_slice_mut(vector, size, 1);
        let factor = LdltRef::new(&self.symbolic, &self.factor);
        factor.solve_in_place_with_conj(Conj::No, column, Par::Seq, MemStack::new(&mut self.room));
    }
}
