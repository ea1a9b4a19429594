//! The matrix of an implicit step, `K + velocity C + acceleration M`, and its factors.
//!
//! Axis `axis` of a body is unknown number `body * axes + axis`. One that is held has a row of the unit matrix.

use bs_linalg::{PortableSolver, Symmetric, portable_factor_len};

use crate::{Element, Network, Tangent, Vector};

/// Which unknowns can move.
pub(super) struct Unknowns {
    pub(super) axes: usize,
    pub(super) are_free: Vec<bool>,
}

impl Unknowns {
    pub(super) fn new(network: &Network) -> Unknowns {
        let (axes, mut are_free) =
            (network.dimensions, vec![true; network.body_count() * network.dimensions]);
        network.held.iter().for_each(|held| are_free[held.body * axes + held.axis] = false);
        Unknowns { axes, are_free }
    }

    /// Zeros, with room for every spring and for modal damping.
    pub(super) fn empty_matrix(&self, network: &Network) -> Symmetric {
        let of = |body: usize| (body * self.axes..(body + 1) * self.axes).filter(|&n| self.are_free[n]);
        let of_spring = |element: Element| {
            let own = Vec::from_iter(element.bodies().flat_map(of));
            Vec::from_iter(
                own.iter()
                    .enumerate()
                    .flat_map(|(n, &row)| own[..n].iter().map(move |&column| [row, column])),
            )
        };
        let modal = network.modal_damping.iter().flat_map(|damping| &damping.unknowns);
        let modal =
            Vec::from_iter(modal.map(|(body, axis)| body * self.axes + axis).filter(|&n| self.are_free[n]));
        let full = modal
            .iter()
            .enumerate()
            .flat_map(|(n, &row)| modal[..n].iter().map(move |&column| [row, column]));
        Symmetric::new(self.are_free.len(), &mut network.elements().flat_map(of_spring).chain(full))
    }

    pub(super) fn add(&self, tangent: Tangent, matrix: &mut Symmetric) {
        tangent.entries(|row, column, entry| {
            let [row, column] = [row, column].map(|[body, axis]| body * self.axes + axis);
            if self.are_free[row] && self.are_free[column] {
                matrix.add(row, column, entry);
            }
        });
    }
}

/// About what a worker takes for implicit steps of this network. The factors of a mesh take most of it.
pub(crate) fn bytes_needed(network: &Network) -> u64 {
    let unknowns = Unknowns::new(network);
    let pattern = unknowns.empty_matrix(network);
    let Some(factors) = portable_factor_len(&pattern) else { return u64::MAX / 4 };
    (260 * pattern.size() + 72 * network.spring_count() + 48 * pattern.entry_count() + 16 * factors) as u64
}

/// A spring's share: how it lies, and the values along it and across it.
#[derive(Clone, Copy, Default, PartialEq)]
struct Share([Vector; 2], f64, f64);

pub(super) struct Matrix {
    pub(super) unknowns: Unknowns,
    values: Symmetric,
    solver: PortableSolver,
    shares: Vec<Share>,
    /// What a change of displacement adds to the velocity and to the acceleration.
    scales: [f64; 2],
    /// Factors are used again only for the very same matrix, so that no result depends on when a run was resumed.
    is_factored: bool,
    /// A stiffness far below any in the model, for a joint whose springs are all slack or yielding.
    trace: f64,
}

impl Matrix {
    /// For steps of about `h`. None for want of memory.
    pub(super) fn new(network: &Network, h: f64) -> Option<Matrix> {
        let unknowns = Unknowns::new(network);
        let values = unknowns.empty_matrix(network);
        let softest = network.springs.laws.stiffness().least_positive();
        let least = softest.min(network.bodies.mass.least_positive() / (h * h));
        Some(Matrix {
            unknowns,
            solver: PortableSolver::new(&values)?,
            values,
            shares: vec![Share::default(); network.spring_count()],
            scales: [0.0; 2],
            is_factored: false,
            trace: 1e-8 * if least.is_finite() { least } else { 1.0 },
        })
    }

    pub(super) fn set_scales(&mut self, scales: [f64; 2]) {
        self.is_factored &= std::mem::replace(&mut self.scales, scales) == scales;
    }

    /// `whole` has the spring's damping and inertia in it.
    #[inline(always)]
    pub(super) fn set_spring(&mut self, spring: usize, whole: Tangent) {
        let share = Share(whole.lie(), whole.along, whole.across);
        self.is_factored &= std::mem::replace(&mut self.shares[spring], share) == share;
    }

    /// Replaces `forces` by the movement that would balance them. Returns false if there is no such matrix to be had.
    pub(super) fn solve(&mut self, network: &Network, forces: &mut [f64]) -> bool {
        self.is_factored = self.is_factored || self.factor(network, false) || self.factor(network, true);
        if self.is_factored {
            self.solver.solve(forces);
        }
        self.is_factored
    }

    /// One that `is_cautious` leaves out whatever softens, so that its movement still goes downhill.
    fn factor(&mut self, network: &Network, is_cautious: bool) -> bool {
        let (unknowns, values, [velocity, acceleration]) = (&self.unknowns, &mut self.values, self.scales);
        let least = if is_cautious { 0.0 } else { f64::NEG_INFINITY };
        values.clear();
        for (element, &Share(lie, along, across)) in network.elements().zip(&self.shares) {
            unknowns.add(element.tangent(lie, along.max(least), across.max(least)), values);
        }
        for (n, &is_free) in unknowns.are_free.iter().enumerate() {
            let [mass, friction] =
                [&network.bodies.mass, &network.bodies.friction].map(|it| it.get(n / unknowns.axes));
            let trace = if is_cautious && mass == 0.0 { self.trace } else { 0.0 };
            values.add(n, n, if is_free { acceleration * mass + velocity * friction + trace } else { 1.0 });
        }
        if let Some(damping) = &network.modal_damping {
            let number = |(body, axis): (usize, usize)| body * unknowns.axes + axis;
            for (row, entries) in damping.rows() {
                for (&column, entry) in damping.unknowns.iter().zip(entries) {
                    values.add(number(row), number(column), velocity * entry);
                }
            }
        }
        self.solver.factor_definite(values)
    }
}
