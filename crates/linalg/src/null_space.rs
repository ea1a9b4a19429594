//! The movements that a positive semidefinite matrix does not resist. They are the same on every processor.

use bs_diagnostic::{Reservation, reserve};

use crate::solver::{FACTORS, out_of_memory};
use crate::{Failure, PortableSolver, Symmetric, portable_factor_len};

/// As a share of the diagonal: what keeps the elimination going past a zero pivot, and the most that passes for one.
const TRACE: f64 = 1e-15;
const ZERO_PIVOT: f64 = 1e-9;

pub struct NullSpace {
    /// One row for each such movement, in order. Holding these still stops them all, and nothing else.
    pub anchors: Vec<usize>,
    /// The stiffness with which each anchor is held in the factors.
    holds: Vec<f64>,
    size: usize,
    solver: PortableSolver,
    _memory: Reservation,
}

impl NullSpace {
    /// The terms that make up `matrix` should be of one size, or the small ones pass for zero.
    pub fn new(matrix: &Symmetric) -> Result<NullSpace, Failure> {
        let size = matrix.size();
        let mut matrix = matrix.weighted(&vec![1.0; size]);
        let _memory = reserve(16 * portable_factor_len(&matrix).ok_or_else(out_of_memory)?, FACTORS)?;
        let mut solver = PortableSolver::new(&matrix).ok_or_else(out_of_memory)?;
        let scales = (0..size).map(|row| matrix.diagonal(row));
        let scales = Vec::from_iter(scales.map(|entry| if entry > 0.0 { entry } else { 1.0 }));
        let mut traced = matrix.clone();
        scales.iter().enumerate().for_each(|(row, scale)| traced.add(row, row, TRACE * scale));
        solver.factor_definite(&traced);
        let zeros = solver.pivots().filter(|&(row, pivot)| pivot < ZERO_PIVOT * scales[row]);
        let mut anchors = Vec::from_iter(zeros.map(|(row, _)| row));
        anchors.sort_unstable();
        anchors.iter().for_each(|&row| matrix.add(row, row, scales[row]));
        solver.factor_definite(&matrix);
        let holds = anchors.iter().map(|&row| scales[row]).collect();
        Ok(NullSpace { anchors, holds, size, solver, _memory })
    }

    /// For each anchor, the movement that is one there and zero at the others.
    pub fn movements(&mut self) -> Vec<Vec<f64>> {
        let movement = |(&anchor, &hold): (&usize, &f64)| {
            let mut vector = vec![0.0; self.size];
            vector[anchor] = hold;
            self.solver.solve(&mut vector);
            // The rest is rounding.
            let least = 1e-13 * vector.iter().fold(0.0, |most, x| x.abs().max(most));
            vector.iter_mut().filter(|x| x.abs() < least).for_each(|x| *x = 0.0);
            vector
        };
        self.anchors.iter().zip(&self.holds).map(movement).collect()
    }
}
