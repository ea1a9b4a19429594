//! What acts on the cells from outside: the field of gravity and the ground, forces, and prescribed motion.

use std::ops::Range;

use super::cells::{Layout, Unit, WIDTH};
use crate::aligned::Aligned;
use crate::loads::Interval;
use crate::timetable::Timetable;
use crate::{Block, Force, Held, Scheme, Signal};

/// `Network::field` in every lane.
pub(super) struct Field {
    pub(super) gravity: [Unit; 3],
    /// The ground's direction, and the scale of its record.
    directions: [Unit; 3],
    scales: Unit,
    /// The different signals of the ground, unscaled, and the lane from which each holds.
    signals: Vec<(Signal, usize)>,
    /// Their values at the coming times, the latest first.
    ahead: Vec<f64>,
}

impl Field {
    /// None if it is zero.
    pub(super) fn new(blocks: &[&Block]) -> Option<Field> {
        let zeros = [[0.0; WIDTH]; 3];
        let mut field = Field {
            gravity: zeros,
            directions: zeros,
            scales: [1.0; WIDTH],
            signals: Vec::new(),
            ahead: Vec::new(),
        };
        for lane in 0..WIDTH {
            let network = &blocks[lane.min(blocks.len() - 1)].network;
            (0..3).for_each(|axis| field.gravity[axis][lane] = network.gravity[axis]);
            let Some(ground) = network.ground.first() else { continue };
            (0..3).for_each(|axis| field.directions[axis][lane] = ground.direction[axis]);
            let mut signal = ground.acceleration.clone();
            if let Signal::Record { scale, .. } = &mut signal {
                field.scales[lane] = std::mem::replace(scale, 1.0);
            }
            if field.signals.last().is_none_or(|(last, _)| !last.is_same(&signal)) {
                field.signals.push((signal, lane));
            }
        }
        (field.gravity != zeros || field.changes()).then_some(field)
    }

    pub(super) fn changes(&self) -> bool {
        !self.signals.is_empty()
    }

    /// Reads the signals at the `times` that `next` will go through. In one loop, their work overlaps.
    pub(super) fn read_ahead(&mut self, times: impl Iterator<Item = f64>) {
        self.ahead.clear();
        times.for_each(|t| self.ahead.extend(self.signals.iter().map(|(signal, _)| signal.at(t))));
        self.ahead.reverse();
    }

    #[inline(always)]
    pub(super) fn next(&mut self, fields: &mut [Unit]) {
        let mut next = || self.ahead.pop().unwrap_or(f64::NAN);
        let mut sizes = [next(); WIDTH];
        for &(_, first_lane) in &self.signals[1..] {
            let size = next();
            for (lane, slot) in sizes.iter_mut().enumerate() {
                *slot = if lane >= first_lane { size } else { *slot };
            }
        }
        for ((field, gravity), direction) in fields.iter_mut().zip(&self.gravity).zip(&self.directions) {
            let mut values = *gravity;
            for lane in 0..WIDTH {
                values[lane] -= direction[lane] * (self.scales[lane] * sizes[lane]);
            }
            *field = values;
        }
    }
}

/// One of the forces that act, on some cells of one chunk.
struct Push {
    force: usize,
    first_cell: usize,
    bodies: usize,
}

pub(super) struct Forces {
    layout: Layout,
    /// For each case, with the forces that act about now.
    timetables: Vec<(Timetable, Vec<Force>)>,
    /// Those of all the cases, each with an earlier one that has the same value.
    acting: Vec<(Force, Option<usize>)>,
    /// For each chunk, in the model's order.
    pushes: Vec<Vec<Push>>,
}

impl Forces {
    pub(super) fn new(blocks: &[&Block], layout: Layout) -> Forces {
        let timetables =
            blocks.iter().map(|block| (Timetable::new(&mut block.network.forces.clone()), Vec::new()));
        let pushes = (0..layout.chunks()).map(|_| Vec::new()).collect();
        Forces { layout, timetables: timetables.collect(), acting: Vec::new(), pushes }
    }

    /// Takes up the forces that act in the steps after `counts`.
    pub(super) fn update(&mut self, scheme: &Scheme, counts: Range<u64>) {
        let update = |(timetable, forces): &mut (Timetable, _)| {
            timetable.update(forces, &scheme.clock, counts.clone())
        };
        if !self.timetables.iter_mut().map(update).fold(false, |any, changed| any | changed) {
            return;
        }
        self.acting.clear();
        self.pushes.iter_mut().for_each(Vec::clear);
        for (case, (_, forces)) in self.timetables.iter().enumerate() {
            for (n, force) in forces.iter().enumerate() {
                for bodies in force.bodies.ranges() {
                    let chunks = self.layout.cell(bodies.start, 0) / self.layout.chunk
                        ..=self.layout.cell(bodies.end - 1, 0) / self.layout.chunk;
                    for chunk in chunks {
                        let there = self.layout.bodies_of(chunk);
                        let (first, end) = (bodies.start.max(there.start), bodies.end.min(there.end));
                        let first_cell = self.layout.cell(first, case);
                        self.pushes[chunk].push(Push {
                            force: self.acting.len(),
                            first_cell,
                            bodies: end - first,
                        });
                    }
                }
                let is_same = |(other, _): &(Force, _)| {
                    (other.start, other.end) == (force.start, force.end) && other.value.is_same(&force.value)
                };
                self.acting.push((force.clone(), self.acting.get(n).is_some_and(is_same).then_some(n)));
            }
        }
    }

    #[inline]
    pub(super) fn any_act(&self) -> bool {
        !self.acting.is_empty()
    }

    #[inline]
    pub(super) fn act_on(&self, chunk: usize) -> bool {
        !self.pushes[chunk].is_empty()
    }

    pub(super) fn values(&self, t: f64, interval: Interval, values: &mut Vec<f64>) {
        self.each(values, |force| force.at(t, interval));
    }

    /// `Force::change_after` of each, or nothing if all are zero.
    pub(super) fn changes(&self, scheme: &Scheme, count: u64, changes: &mut Vec<f64>) {
        self.each(changes, |force| force.change_after(&scheme.clock, count).unwrap_or(0.0));
        if changes.iter().all(|&change| change == 0.0) {
            changes.clear();
        }
    }

    fn each(&self, values: &mut Vec<f64>, value: impl Fn(&Force) -> f64) {
        values.clear();
        for (force, same) in &self.acting {
            values.push(same.map_or_else(|| value(force), |same| values[same]));
        }
    }

    pub(super) fn add(&self, chunk: usize, axis: usize, values: &[f64], f: &mut [f64]) {
        for &Push { force, first_cell, bodies } in &self.pushes[chunk] {
            let value = values[force] * self.acting[force].0.direction[axis];
            match self.layout.lanes {
                1 => f[first_cell..][..bodies].iter_mut().for_each(|f| *f += value),
                lanes => f[first_cell..].iter_mut().step_by(lanes).take(bodies).for_each(|f| *f += value),
            }
        }
    }
}

/// For each chunk, its axes whose motion is prescribed, with their cells. A fixed one needs nothing but a kick of zero.
pub(super) struct Moved(Vec<Vec<(usize, Held)>>);

impl Moved {
    pub(super) fn new(blocks: &[&Block], layout: Layout) -> Moved {
        let mut chunks = vec![Vec::new(); layout.chunks()];
        for (case, block) in blocks.iter().enumerate() {
            for held in
                block.network.held.iter().filter(|held| !matches!(held.displacement, Signal::Constant(_)))
            {
                chunks[layout.cell(held.body, case) / layout.chunk]
                    .push((layout.cell(held.body, case), held.clone()));
            }
        }
        Moved(chunks)
    }

    #[inline]
    pub(super) fn is_in(&self, chunk: usize) -> bool {
        !self.0[chunk].is_empty()
    }

    /// Returns whether what it overwrites was finite.
    pub(super) fn hold(
        &self,
        chunk: usize,
        scheme: &Scheme,
        t: f64,
        [u, v, predicted]: [&mut [Aligned; 3]; 3],
    ) -> bool {
        let mut was_finite = true;
        for &(cell, ref held @ Held { axis, .. }) in &self.0[chunk] {
            was_finite &= u[axis][cell].is_finite();
            (u[axis][cell], v[axis][cell]) = held.at(scheme, t);
            predicted[axis].get_mut(cell).into_iter().for_each(|predicted| *predicted = v[axis][cell]);
        }
        was_finite
    }
}
