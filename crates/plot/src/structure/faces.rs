//! The triangles that make surfaces of a model's grids, lattices and meshes.

use bs_model::{Lattice, Model};
use bs_physics::dot;

/// A smaller block is seen through, as its springs.
const SMALLEST_SOLID: usize = 1000;

pub(super) type Face = [u32; 3];

/// Whether its cells tile a sheet or a block, with one body at each corner.
pub(super) fn has_faces(lattice: &Lattice) -> bool {
    lattice.basis.len() == 1 && lattice.counts.iter().filter(|&&count| count > 1).count() > 1
}

/// A block has its outer faces; in one dimension, it has a cut across the middle of each count.
pub(super) fn each_face(model: &Model, mut add: impl FnMut(Face)) {
    let is_scalar = model.network.dimensions == 1;
    for lattice in model.lattices.iter().filter(|lattice| has_faces(lattice)) {
        let shape = lattice.shape();
        let joined =
            if is_scalar { vec![u8::MAX; lattice.bodies().len()] } else { joined_axes(model, lattice) };
        for (normal, count) in shape.into_iter().enumerate() {
            let layers = match count {
                count if is_scalar || count == 1 => vec![count / 2],
                count if lattice.bodies().len() >= SMALLEST_SOLID => vec![0, count - 1],
                _ => Vec::new(),
            };
            layers.into_iter().for_each(|layer| add_layer(lattice, &joined, normal, layer, &mut add));
        }
    }
    for placed in &model.meshes {
        placed.mesh.triangles.iter().for_each(|face| add(face.map(|vertex| placed.first as u32 + vertex)));
    }
}

fn strides(lattice: &Lattice) -> [usize; 3] {
    let [nx, ny, _] = lattice.shape();
    [1, nx, nx * ny]
}

/// For each body, a bit for each count along which a spring joins it to the next.
fn joined_axes(model: &Model, lattice: &Lattice) -> Vec<u8> {
    let (mut joined, strides) = (vec![0; lattice.bodies().len()], strides(lattice));
    for run in model.network.springs.ends.runs_within(0..model.stated_springs()) {
        let (first, gap) = (run.from.min(run.to) as usize, run.from.abs_diff(run.to) as usize);
        let bits: u8 = (0..3).map(|axis| u8::from(strides[axis] == gap) << axis).sum();
        let bodies = (first..first + run.len as usize).filter(|body| lattice.bodies().contains(body));
        bodies.for_each(|body| joined[body - lattice.first] |= bits);
    }
    joined
}

/// Each cell is cut along its shorter diagonal. A half that lacks a spring on a side is a hole.
fn add_layer(lattice: &Lattice, joined: &[u8], normal: usize, layer: usize, add: &mut impl FnMut(Face)) {
    let ([p, q], shape, strides) = ([(normal + 1) % 3, (normal + 2) % 3], lattice.shape(), strides(lattice));
    let is_acute = lattice.cell.get(p).zip(lattice.cell.get(q)).is_some_and(|(p, q)| dot(p, q) > 0.0);
    for (i, j) in (0..shape[q] - 1).flat_map(|j| (0..shape[p] - 1).map(move |i| (i, j))) {
        let a = layer * strides[normal] + i * strides[p] + j * strides[q];
        let [b, c, d] = [a + strides[p], a + strides[q], a + strides[p] + strides[q]];
        // Each with the bodies from which its two sides start.
        let halves = match is_acute {
            true => [([a, b, c], a, a), ([b, d, c], c, b)],
            false => [([a, b, d], a, b), ([a, d, c], c, a)],
        };
        for (corners, along_p, along_q) in halves {
            if joined[along_p] >> p & joined[along_q] >> q & 1 == 1 {
                add(corners.map(|body| (lattice.first + body) as u32));
            }
        }
    }
}
