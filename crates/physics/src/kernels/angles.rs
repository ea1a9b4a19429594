//! A vector loop over angles, which gives the reference's bits.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};

use crate::elements::{AngleLaw, Arms, Bend, change};
use crate::lanes::{Lanes, across};
use crate::pool::{CHUNK, Pool, Row, Slot};
use crate::real::Plain;
use crate::reference::Trial;
use crate::state::Axes;
use crate::{Field, Gauge, Network};

/// Angles whose bodies each follow those of the one before.
struct AngleRow {
    /// Of its first angle: the first end, the third body and the corner.
    bodies: [usize; 3],
    /// In its batch.
    places: Range<usize>,
}

/// Up to `CHUNK` angles of one law.
struct Batch {
    law: AngleLaw,
    len: usize,
    rows: Vec<AngleRow>,
    arms: [[Slot; 3]; 2],
    scale: Slot,
    inverse_scale: Slot,
    turn: Slot,
    k: Slot,
    dashpot: Option<Slot>,
}

/// For each arm and axis. Past the model's dimensions they stay zero.
type Columns = [[Row; 3]; 2];

#[repr(C, align(64))]
struct Scratch {
    moved: Columns,
    speeds: Columns,
    forces: Columns,
}

pub(super) struct AngleLoop {
    level: Level,
    batches: Vec<Batch>,
    pool: Pool,
    scratch: Box<Scratch>,
}

impl AngleLoop {
    pub(super) fn new(network: &Network, level: Level) -> AngleLoop {
        let (mut pool, mut batches) = (Pool::default(), Vec::new());
        for law in [AngleLaw::Harmonic, AngleLaw::Cosine] {
            for springs in network.springs.shapes.find(|shape| shape.gauge == Gauge::Angle(law)).ranges() {
                let cut = springs.clone().step_by(CHUNK).map(|start| start..springs.end.min(start + CHUNK));
                batches
                    .extend(cut.map(|springs| (springs.start, Batch::new(network, springs, law, &mut pool))));
            }
        }
        batches.sort_by_key(|&(first, _)| first);
        let zeros = [[[0.0; CHUNK]; 3]; 2];
        AngleLoop {
            level,
            batches: batches.into_iter().map(|(_, batch)| batch).collect(),
            pool,
            scratch: Box::new(Scratch { moved: zeros, speeds: zeros, forces: zeros }),
        }
    }

    pub(super) fn add_forces(&mut self, axes: usize, trial: &mut Trial) {
        dispatch!(self.level, simd => self.add_forces_inline(simd, axes, trial))
    }

    #[inline(always)]
    fn add_forces_inline<S: Simd>(&mut self, simd: S, axes: usize, trial: &mut Trial) {
        let scratch = &mut *self.scratch;
        for batch in &self.batches {
            batch.gather(&trial.u[..axes], &mut scratch.moved);
            if batch.dashpot.is_some() {
                batch.gather(&trial.v[..axes], &mut scratch.speeds);
            }
            match batch.law {
                AngleLaw::Harmonic => batch.find_forces(simd, AngleLaw::Harmonic, &self.pool, scratch),
                AngleLaw::Cosine => batch.find_forces(simd, AngleLaw::Cosine, &self.pool, scratch),
            }
            batch.scatter(&scratch.forces, trial.f, axes);
        }
    }
}

/// Plain loops, since vector code must be inlined.
#[inline(always)]
fn load_arms<V: Plain>(shape: V, columns: &[[impl AsRef<[f64]>; 3]; 2], n: usize) -> Arms<V> {
    let mut arms = [[shape; 3]; 2];
    for arm in 0..2 {
        for axis in 0..3 {
            arms[arm][axis] = shape.load(columns[arm][axis].as_ref(), n);
        }
    }
    arms
}

impl Batch {
    fn new(network: &Network, springs: Range<usize>, law: AngleLaw, pool: &mut Pool) -> Batch {
        let (angles, mut rows) = (&network.springs.shapes.angles, Vec::<AngleRow>::new());
        for (place, element) in network.elements_within(springs.clone()).enumerate() {
            let mut own = element.bodies();
            let [corner, first, third] = [(); 3].map(|_| own.next().expect("an angle has three bodies"));
            let bodies = [first, third, corner];
            match rows.last_mut() {
                Some(row) if row.bodies.map(|body| body + row.places.len()) == bodies => row.places.end += 1,
                _ => rows.push(AngleRow { bodies, places: place..place + 1 }),
            }
        }
        let in_table = springs.start - angles.springs().start..springs.end - angles.springs().start;
        let mut keep = |field: &Field| pool.add(in_table.clone().map(|row| field.get(row)));
        let arms = angles.arms.each_ref().map(|arm| arm.each_ref().map(&mut keep));
        let [scale, turn] = [&angles.scale, &angles.turn].map(keep);
        let dashpots = springs.clone().map(|spring| network.springs.dashpot.get(spring));
        Batch {
            law,
            len: springs.len(),
            rows,
            arms,
            scale,
            inverse_scale: pool.add(in_table.map(|row| angles.scale.get(row).recip())),
            turn,
            dashpot: dashpots.clone().any(|dashpot| dashpot != 0.0).then(|| pool.add(dashpots)),
            k: pool.add(network.springs.laws.within(springs).map(|law| law.stiffness())),
        }
    }

    /// The `vectors` at each end, less those at the corner.
    #[inline(always)]
    fn gather(&self, vectors: &[Vec<f64>], columns: &mut Columns) {
        for (axis, values) in vectors.iter().enumerate() {
            for AngleRow { bodies, places } in &self.rows {
                for arm in 0..2 {
                    let pairs = values[bodies[arm]..].iter().zip(&values[bodies[2]..]);
                    for (difference, (end, corner)) in
                        columns[arm][axis][places.clone()].iter_mut().zip(pairs)
                    {
                        *difference = end - corner;
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn find_forces<S: Simd>(&self, simd: S, law: AngleLaw, pool: &Pool, scratch: &mut Scratch) {
        let len = self.len.min(CHUNK);
        let at_rest = self.arms.map(|arm| arm.map(|slot| pool.get(slot, len)));
        let [scale, inverse_scale, turn, k] =
            [self.scale, self.inverse_scale, self.turn, self.k].map(|slot| pool.get(slot, len));
        let dashpot = self.dashpot.map(|slot| pool.get(slot, len));
        across!(simd, len, |n, shape| {
            let moved = load_arms(shape, &scratch.moved, n);
            let bend = Bend::displaced(load_arms(shape, &at_rest, n), moved, shape.load(inverse_scale, n));
            let gradient = bend.gradient(law);
            let elastic = shape.load(k, n) * (shape.load(scale, n) * bend.stretch(law, shape.load(turn, n)));
            let tension = match dashpot {
                Some(dashpot) => {
                    elastic + shape.load(dashpot, n) * change(gradient, load_arms(shape, &scratch.speeds, n))
                }
                None => elastic,
            };
            for (column, &part) in scratch.forces.as_flattened_mut().iter_mut().zip(gradient.as_flattened()) {
                (-tension * part).store(column, n);
            }
        });
    }

    /// Along a row, a body is first the highest-numbered of an angle's three. Taking them so keeps the model's order.
    #[inline(always)]
    fn scatter(&self, forces: &Columns, f: &mut Axes, axes: usize) {
        for AngleRow { bodies, places } in &self.rows {
            let mut order = [0, 1, 2];
            order.sort_by_key(|&which| std::cmp::Reverse(bodies[which]));
            for (axis, f) in f.iter_mut().enumerate().take(axes) {
                let [on_first, on_third] = [0, 1].map(|arm| &forces[arm][axis][places.clone()]);
                for which in order {
                    let sums = f[bodies[which]..].iter_mut().zip(on_first.iter().zip(on_third));
                    match which {
                        0 => sums.for_each(|(sum, (first, _))| *sum += first),
                        1 => sums.for_each(|(sum, (_, third))| *sum += third),
                        _ => sums.for_each(|(sum, (first, third))| *sum -= first + third),
                    }
                }
            }
        }
    }
}
