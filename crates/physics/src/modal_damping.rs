//! Damping that gives each mode its own ratio. Its matrix is full, so it joins every body to every other.

use serde::{Deserialize, Serialize};

use crate::Vectors;

/// The force is minus this symmetric matrix times the velocities.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModalDamping {
    /// The body and the axis of each row, and of each column. None of them is held.
    pub unknowns: Vec<(usize, usize)>,
    /// Row after row.
    #[serde(with = "crate::bulk")]
    pub entries: Vec<f64>,
}

impl ModalDamping {
    /// Each row, with its body and its axis.
    pub fn rows(&self) -> impl Iterator<Item = ((usize, usize), &[f64])> {
        self.unknowns.iter().copied().zip(self.entries.chunks(self.unknowns.len().max(1)))
    }

    /// Gives `add` each body and axis, with the matrix's product with `movement` there.
    pub fn product(&self, movement: impl Vectors, mut add: impl FnMut(usize, usize, f64)) {
        let movement = Vec::from_iter(self.unknowns.iter().map(|&(body, axis)| movement(body, axis)));
        self.rows().for_each(|((body, axis), row)| add(body, axis, crate::dot(row, &movement)));
    }
}
