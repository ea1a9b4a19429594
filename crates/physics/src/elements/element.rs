//! One spring's bodies, and how it measures their displacements.

use std::ops::Range;

use super::bend::{AngleLaw, Bend};
use super::pair::Pair;
use super::shape::{Gauge, Shape};
use super::strain::Strain;
use super::tangent::Tangent;
use super::vector::{Vector, Vectors, dot, inverse, norm};
use crate::{Field, GROUND, Network, Run, Springs};

/// In one dimension the stretch is the displacement of `to` less that of `from`.
/// Otherwise it is the distance between them less the unstretched length. A `Shape` may say something else.
#[derive(Clone, Copy)]
pub struct Element<'a> {
    /// Its number in the network.
    pub spring: usize,
    pair: Pair<'a>,
    shape: Option<&'a Shape>,
    springs: &'a Springs,
}

impl Network {
    /// Found by a binary search: prefer `elements` in a loop.
    pub fn element(&self, spring: usize) -> Element<'_> {
        self.joining(spring, self.springs.ends.get(spring))
    }

    pub fn elements(&self) -> impl Iterator<Item = Element<'_>> {
        self.elements_within(0..self.spring_count())
    }

    #[inline]
    pub fn elements_within(&self, springs: Range<usize>) -> impl Iterator<Item = Element<'_>> {
        self.springs.ends.runs_within(springs).flat_map(|run| self.elements_of(run))
    }

    #[inline(always)]
    pub fn elements_of(&self, run: Run) -> impl Iterator<Item = Element<'_>> {
        (0..run.len as usize).map(move |n| self.joining(run.first as usize + n, run.nth(n)))
    }

    #[inline(always)]
    fn joining(&self, spring: usize, ends: [u32; 2]) -> Element<'_> {
        let (shape, mut pair) =
            (self.springs.shapes.get(spring), Pair { ends, terms: &[], axes: self.dimensions, angle: None });
        match shape.map(|shape| &shape.gauge) {
            Some(Gauge::Sum(terms)) => pair.terms = terms,
            Some(Gauge::Shear) => pair.axes = 2,
            Some(&Gauge::Angle(law)) => {
                let angles = &self.springs.shapes.angles;
                pair.angle = Some((angles.thirds[angles.row(spring)], law));
            }
            _ => {}
        }
        Element { spring, pair, shape, springs: &self.springs }
    }
}

impl<'a> Element<'a> {
    /// Those on which it acts. The first of them owns the spring: its block keeps the spring's state and sums.
    #[inline]
    pub fn bodies(&self) -> impl Iterator<Item = usize> + Clone + use<'a> {
        self.pair.weighted_bodies().map(|(body, _)| body)
    }

    /// Each with its weight in the stretch: -1 for `from`, and 1 for `to`. An angle has those of a straight one at rest.
    #[inline]
    pub fn weighted_bodies(&self) -> impl Iterator<Item = (usize, f64)> + Clone + use<'a> {
        if !self.is_angle() {
            return self.pair.bodies_with([-1.0, 1.0, 0.0]);
        }
        let angles = &self.springs.shapes.angles;
        let [first, third] = angles.arms_at_rest(angles.row(self.spring)).map(|arm| inverse(norm(&arm)));
        self.pair.bodies_with([-(first + third), first, third])
    }

    /// For an angle, the ways from its corner to its other two `bodies` at rest.
    pub fn arms_at_rest(&self) -> Option<[Vector; 2]> {
        let (angles, scale) = (&self.springs.shapes.angles, self.angle_scale()?);
        Some(angles.arms_at_rest(angles.row(self.spring)).map(|arm| arm.map(|part| part * scale)))
    }

    /// For an angle, the length to which the rounding of its stretch is in proportion.
    #[inline]
    pub fn angle_scale(&self) -> Option<f64> {
        let angles = &self.springs.shapes.angles;
        self.is_angle().then(|| angles.scale.get(angles.row(self.spring)))
    }

    #[inline(always)]
    pub fn is_angle(&self) -> bool {
        self.pair.angle.is_some()
    }

    /// The body of each `Sensor` of its law.
    pub fn sensed(&self) -> impl Iterator<Item = usize> + Clone + use<'a> {
        self.shape.into_iter().flat_map(|shape| &shape.sensed).map(|&body| body as usize)
    }

    /// All the bodies whose motion it reads, its own first. Some may come twice.
    pub fn reached(&self) -> impl Iterator<Item = usize> + Clone + use<'a> {
        self.bodies().chain(self.sensed())
    }

    /// The acceleration of its stretch under a unit tension, if no other spring acted.
    #[inline]
    pub fn mobility(&self, masses: &Field) -> f64 {
        self.weighted_bodies().map(|(body, weight)| weight * weight * inverse(masses.get(body))).sum()
    }

    #[inline(always)]
    pub fn gauge(&self) -> &'a Gauge {
        self.shape.map_or(&Gauge::Distance, |shape| &shape.gauge)
    }

    #[inline(always)]
    pub fn is_bearing(&self) -> bool {
        matches!(self.gauge(), Gauge::Shear)
    }

    /// Whether it resists a movement of all its bodies together.
    pub fn is_grounded(&self) -> bool {
        let (sum, sizes) = self
            .weighted_bodies()
            .fold((0.0, 0.0), |(sum, sizes), (_, weight)| (sum + weight, sizes + weight.abs()));
        f64::abs(sum) > 1e-12 * sizes
    }

    /// The vector at `to` less that at `from`, on the axes that it has. For a weighted sum, that sum.
    #[inline(always)]
    pub(crate) fn relative(&self, vectors: impl Vectors) -> Vector {
        self.pair.relative(vectors)
    }

    /// Gives `add` each body and axis with the force there, given the `force` on `from`.
    #[inline(always)]
    pub(crate) fn pull(&self, force: Vector, add: impl FnMut(usize, usize, f64)) {
        self.pair.spread(force.map(|part| -part), add);
    }

    /// See `Tangent::lie`.
    #[inline(always)]
    pub(crate) fn tangent(
        &self,
        [direction, second_arm]: [Vector; 2],
        along: f64,
        across: f64,
    ) -> Tangent<'a> {
        Tangent { pair: self.pair, direction, second_arm, along, across }
    }

    /// For a message. `name` gives a body's name.
    pub fn describe(&self, name: impl Fn(usize) -> String) -> String {
        if !self.pair.terms.is_empty() {
            let names = Vec::from_iter(self.bodies().map(|body| format!("\"{}\"", name(body))));
            return format!("the spring across {}", names.join(", "));
        }
        let [from, to] =
            self.pair.ends.map(|end| if end == GROUND { "ground".into() } else { name(end as usize) });
        match self.gauge() {
            Gauge::Angle(_) => format!("the angle at \"{from}\""),
            Gauge::Plane(_) | Gauge::Sphere => format!("the obstacle's contact with \"{to}\""),
            _ => format!("the spring from \"{from}\" to \"{to}\""),
        }
    }

    /// With the bodies displaced by `u`.
    #[inline(always)]
    pub fn strain(&self, u: impl Vectors) -> Strain<'a> {
        let moved = self.pair.relative(u);
        if self.pair.axes == 1 {
            return Strain::new(self.pair, moved[0], None, [1.0, 0.0, 0.0]);
        }
        match *self.gauge() {
            Gauge::Along(direction) => {
                return Strain::new(self.pair, dot(&direction, &moved), None, direction);
            }
            Gauge::Angle(law) => return self.bent(law, u),
            _ => {}
        }
        let mut span: Vector = [0.0; 3];
        for (axis, at_rest) in self.springs.span.iter().enumerate().take(3) {
            span[axis] = at_rest.get(self.spring) + moved[axis];
        }
        if let &Gauge::Plane(normal) = self.gauge() {
            return Strain::new(self.pair, dot(&normal, &span), None, normal);
        }
        let distance = norm(&span);
        let stretch = distance - self.springs.length.get(self.spring);
        Strain::new(self.pair, stretch, Some(distance), span)
    }

    /// The strain of an angle. Every kernel keeps this order of operations.
    fn bent(&self, law: AngleLaw, u: impl Vectors) -> Strain<'a> {
        let angles = &self.springs.shapes.angles;
        let (row, moved) = (angles.row(self.spring), self.pair.arms(u));
        let scale = angles.scale.get(row);
        let bend = Bend::displaced(angles.arms_at_rest(row), moved, scale.recip());
        let (stretch, [span, second_arm]) = (scale * bend.stretch(law, angles.turn.get(row)), bend.arms);
        Strain { pair: self.pair, stretch, distance: None, span, second_arm, scale }
    }

    /// `strain`, with a stretch that keeps its digits however small it is beside the length. Solves need that.
    pub fn precise_strain(&self, u: impl Vectors) -> Strain<'a> {
        if self.is_angle() {
            return self.strain(u);
        }
        let (strain, at_rest) = (self.strain(u), self.strain(|_, _| 0.0));
        Strain { stretch: at_rest.stretch + at_rest.lengthening_along(at_rest.span, u), ..strain }
    }
}
