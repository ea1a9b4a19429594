//! The vertices, edges and faces of a mesh's file.

use bs_physics::Field;
use serde::{Deserialize, Serialize};

/// A mesh this thin for its size is flat. Files hold about six digits.
const FLAT: f64 = 1e-5;

/// Vertices are counted from 0, in the file's order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mesh {
    pub file: String,
    pub vertices: Vec<[f64; 3]>,
    /// Each once, with its lower vertex first, and sorted.
    pub edges: Vec<[u32; 2]>,
    /// The faces, cut up for drawing.
    pub triangles: Vec<[u32; 3]>,
}

impl Mesh {
    /// Whether it is as a reader makes it. One from a peer may not be.
    pub(crate) fn is_whole(&self) -> bool {
        let mut corners = self.edges.as_flattened().iter().chain(self.triangles.as_flattened());
        !self.vertices.is_empty()
            && self.vertices.as_flattened().iter().all(|value| value.is_finite())
            && self.edges.iter().all(|[from, to]| from < to)
            && corners.all(|&vertex| (vertex as usize) < self.vertices.len())
    }

    /// The last axis along which all vertices have one coordinate.
    pub(crate) fn flat_axis(&self) -> Option<usize> {
        let sides = [0, 1, 2].map(|axis| {
            let values = || self.vertices.iter().map(|vertex| vertex[axis]);
            values().fold(f64::NEG_INFINITY, f64::max) - values().fold(f64::INFINITY, f64::min)
        });
        let size = sides.into_iter().fold(0.0, f64::max);
        sides.iter().rposition(|&side| side <= FLAT * size)
    }

    /// On three axes. In fewer `dimensions`, a flat mesh is seen from the positive end of its flat axis, as in Blender.
    pub(crate) fn places(&self, dimensions: usize) -> Vec<Field> {
        let flat = self.flat_axis().filter(|_| dimensions < 3);
        let seen = |&[x, y, z]: &[f64; 3]| match flat {
            Some(axis) => [[0.0 - z, y, 0.0], [x, 0.0 - z, 0.0], [x, y, 0.0]][axis],
            None => [x, y, z],
        };
        (0..3).map(|axis| self.vertices.iter().map(|vertex| seen(vertex)[axis]).collect()).collect()
    }
}
