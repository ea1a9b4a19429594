//! The springs that do not simply measure the distance between two ends.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::angles::Angles;
use super::bend::AngleLaw;
use super::vector::Vector;
use crate::{Field, Spans};

/// What a spring's stretch is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Gauge {
    #[default]
    Distance,
    /// In one dimension, the sum of each body's displacement times its weight. Both ends are then the ground.
    Sum(Vec<(u32, f64)>),
    /// The displacement of `to` against `from`, along a unit vector.
    Along(Vector),
    /// The size of that displacement in x and y. The spring is a bearing, whose law acts on it as a vector.
    Shear,
    /// The angle at `from`, between `to` and a third body: see `Angles`.
    Angle(AngleLaw),
    /// The height of `to` above a plane that has this unit normal. The span starts at a point of the plane.
    Plane(Vector),
    /// The height of `to` above a sphere. The span starts at its centre, and the length is its radius.
    Sphere,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    pub gauge: Gauge,
    /// The body of each `Sensor` of its law.
    pub sensed: Vec<u32>,
}

impl Shape {
    /// Whether the spring reaches other bodies than its ends.
    pub fn is_wide(&self) -> bool {
        !self.sensed.is_empty() || matches!(self.gauge, Gauge::Sum(_) | Gauge::Angle(_))
    }

    pub fn is_obstacle(&self) -> bool {
        matches!(self.gauge, Gauge::Plane(_) | Gauge::Sphere)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Shapes {
    list: Vec<Shape>,
    /// For each spring, one more than its place in `list`, or zero. It is empty if the list is.
    numbers: Field,
    /// Of the whole model, so that the state of any part has the same arrays.
    pub(crate) has_bearings: bool,
    pub angles: Angles,
}

impl Shapes {
    /// Of `count` springs. Those that are `given` come in their order.
    pub fn new(count: usize, given: impl IntoIterator<Item = (usize, Shape)>) -> Shapes {
        let (mut list, mut numbers) = (Vec::new(), Vec::new());
        for (spring, shape) in given {
            list.extend((list.last() != Some(&shape)).then_some(shape));
            numbers.resize(count, 0.0);
            numbers[spring] = list.len() as f64;
        }
        let has_bearings = list.iter().any(|shape| shape.gauge == Gauge::Shear);
        Shapes { list, numbers: numbers.into(), has_bearings, angles: Angles::default() }
    }

    /// Gives some of its `count` springs the gauge of an angle or an obstacle.
    pub fn set(&mut self, count: usize, springs: Range<usize>, gauge: Gauge) {
        if springs.is_empty() {
            return;
        }
        if self.list.is_empty() {
            self.numbers = Field::same(0.0, count);
        }
        let shape = Shape { gauge, sensed: Vec::new() };
        self.list.extend((self.list.last() != Some(&shape)).then_some(shape));
        springs.for_each(|spring| self.numbers.set(spring, self.list.len() as f64));
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    #[inline(always)]
    pub fn get(&self, spring: usize) -> Option<&Shape> {
        if self.list.is_empty() {
            None
        } else {
            self.list.get((self.numbers.get(spring) as usize).checked_sub(1)?)
        }
    }

    /// The springs that have one.
    pub fn springs(&self) -> Spans {
        self.numbers.find(|number| number != 0.0)
    }

    /// The springs whose shape passes `test`.
    pub fn find(&self, test: impl Fn(&Shape) -> bool) -> Spans {
        self.numbers.find(|number| number != 0.0 && test(&self.list[number as usize - 1]))
    }

    /// Those of `springs`, with their bodies numbered as among `bodies`.
    pub(crate) fn select(&self, bodies: &Spans, springs: &Spans) -> Shapes {
        let rank =
            |body: u32| bodies.rank(body as usize).expect("a chosen spring's bodies are chosen") as u32;
        let renumbered = |Shape { gauge, sensed }: &Shape| Shape {
            gauge: match gauge {
                Gauge::Sum(terms) => {
                    Gauge::Sum(terms.iter().map(|&(body, weight)| (rank(body), weight)).collect())
                }
                other => other.clone(),
            },
            sensed: sensed.iter().copied().map(rank).collect(),
        };
        let chosen = self.springs().intersection(springs);
        let given =
            chosen.iter().filter_map(|spring| Some((springs.rank(spring)?, renumbered(self.get(spring)?))));
        let angles = self.angles.select(springs, rank);
        Shapes { has_bearings: self.has_bearings, angles, ..Shapes::new(springs.len(), given) }
    }
}
