//! Bodies at the same places in each of many cells, and the springs that repeat with them.

use std::array::from_fn;
use std::ops::Range;

use bs_physics::{Field, Vector, norm};

use super::bonds::{Bonds, Bundle};
use super::neighbours::Pair;
use super::vectors::{combination, minus, plus, times};

/// The bodies of a chain, a grid or a `[[lattice]]`. The first index changes fastest, and the place in the cell slowest.
#[derive(Clone, Debug, PartialEq)]
pub struct Lattice {
    pub first: usize,
    /// One vector for each count. In one dimension, chains and grids have unit vectors.
    pub cell: Vec<Vector>,
    pub counts: Vec<usize>,
    /// For each count, whether springs close it.
    pub periodic: Vec<bool>,
    /// The places in each cell.
    pub basis: Vec<Vector>,
}

/// A spring that each cell has: from one of its places, to a place of the cell that is `shift` cells on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Way {
    pub(crate) from: usize,
    pub(crate) to: usize,
    pub(crate) shift: [isize; 3],
}

/// Along one count, the cells whose springs of one way cross equally many periods.
#[derive(Clone)]
struct Stretch {
    cells: Range<usize>,
    /// The cell that the first of them reaches.
    reached: usize,
    wraps: isize,
}

impl From<Pair> for Way {
    /// Between two bodies of one place, it leads to the one with the higher number.
    fn from(Pair { from, to, wraps }: Pair) -> Way {
        let [x, y, z] = wraps.map(|wraps| wraps as isize);
        let shift = if from == to && [z, y, x] < [0; 3] { [-x, -y, -z] } else { [x, y, z] };
        Way { from: from as usize, to: to as usize, shift }
    }
}

impl Lattice {
    /// With one body in each cell.
    pub(crate) fn simple(
        first: usize,
        cell: Vec<Vector>,
        counts: Vec<usize>,
        periodic: Vec<bool>,
    ) -> Lattice {
        Lattice { first, cell, counts, periodic, basis: vec![[0.0; 3]] }
    }

    /// The counts, with 1 for those that it lacks.
    pub fn shape(&self) -> [usize; 3] {
        from_fn(|axis| self.counts.get(axis).copied().unwrap_or(1))
    }

    pub fn bodies(&self) -> Range<usize> {
        self.first..self.first + self.cell_count() * self.basis.len()
    }

    fn cell_count(&self) -> usize {
        self.counts.iter().product()
    }

    /// Where one of its `bodies` lies before any `at` is added. A model of one dimension has no other places.
    pub fn site(&self, body: usize) -> Vector {
        let ([nx, ny, nz], number) = (self.shape(), body - self.first);
        let cell = [number % nx, number / nx % ny, number / (nx * ny) % nz];
        plus(combination(&self.cell, cell.map(|index| index as f64)), self.basis[number / (nx * ny * nz)])
    }

    /// Those of all its bodies, on three axes.
    pub(crate) fn sites(&self) -> Vec<Field> {
        (0..3).map(|axis| self.bodies().map(|body| self.site(body)[axis]).collect()).collect()
    }

    /// The whole lattice's length along one count.
    pub(crate) fn side(&self, axis: usize) -> Vector {
        times(self.cell[axis], self.counts[axis] as f64)
    }

    pub(crate) fn periods(&self) -> Vec<Vector> {
        (0..self.counts.len()).filter(|&axis| self.periodic[axis]).map(|axis| self.side(axis)).collect()
    }

    pub(crate) fn span(&self, way: &Way) -> Vector {
        let cells = combination(&self.cell, way.shift.map(|shift| shift as f64));
        plus(cells, minus(self.basis[way.to], self.basis[way.from]))
    }

    /// Those that cross no face come first.
    fn stretches(&self, way: &Way, axis: usize) -> impl Iterator<Item = Stretch> + Clone + use<> {
        let (count, shift) = (self.shape()[axis], way.shift[axis]);
        let (wraps, rest) = (shift.div_euclid(count as isize), shift.rem_euclid(count as isize) as usize);
        let mut both = [
            Stretch { cells: 0..count - rest, reached: rest, wraps },
            Stretch { cells: count - rest..count, reached: 0, wraps: wraps + 1 },
        ];
        both.sort_by_key(|stretch| stretch.wraps.abs());
        let is_periodic = self.periodic.get(axis) == Some(&true);
        both.into_iter().filter(move |it| !it.cells.is_empty() && (is_periodic || it.wraps == 0))
    }

    /// How many springs a way gives, and how many of those cross a face.
    pub(crate) fn spring_counts(&self, way: &Way) -> [u64; 2] {
        let count = |is_counted: fn(&Stretch) -> bool| -> u64 {
            let along = |axis| {
                self.stretches(way, axis).filter(is_counted).map(|it| it.cells.len() as u64).sum::<u64>()
            };
            (0..3).map(along).product()
        };
        let all = count(|_| true);
        [all, all - count(|stretch| stretch.wraps == 0)]
    }

    /// Way by way, so that the runs are long and a body's two springs of one way cancel to the last bit.
    /// No body rests further than `offset` from its site.
    pub(crate) fn bonds(&self, ways: &[Way], offset: f64) -> Bonds {
        let ([nx, ny, _], mut bonds) = (self.shape(), Bonds::default());
        let body = |place: usize, [x, y, z]: [usize; 3]| {
            (self.first + place * self.cell_count() + (z * ny + y) * nx + x) as u32
        };
        let sides = Vec::from_iter((0..self.counts.len()).map(|axis| self.side(axis)));
        let size = sides.iter().map(|side| norm(side)).sum::<f64>() + offset;
        for way in ways {
            let [xs, ys, zs] = [0, 1, 2].map(|axis| self.stretches(way, axis));
            let rounding =
                16.0 * f64::EPSILON * (size + norm(&self.basis[way.from]) + norm(&self.basis[way.to]));
            for (z, y) in zs.flat_map(|z| ys.clone().map(move |y| (z.clone(), y))) {
                for x in xs.clone() {
                    let first = bonds.ends.len();
                    for (from_z, to_z) in z.cells.clone().zip(z.reached..) {
                        for (from_y, to_y) in y.cells.clone().zip(y.reached..) {
                            let from = body(way.from, [x.cells.start, from_y, from_z]);
                            bonds.ends.push(from, body(way.to, [x.reached, to_y, to_z]), x.cells.len());
                        }
                    }
                    let image = combination(&sides, [x.wraps, y.wraps, z.wraps].map(|wraps| wraps as f64));
                    let springs = first..bonds.ends.len();
                    bonds.bundles.push(Bundle { springs, span: self.span(way), image, rounding });
                }
            }
        }
        bonds
    }
}
