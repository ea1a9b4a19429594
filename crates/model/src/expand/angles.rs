//! `[[angle]]`, and what all angles share.

use std::f64::consts::PI;

use bs_diagnostic::{Diagnostic, Result};
use bs_physics::{AngleLaw, Field, Gauge, Rule, Vector, norm};

use super::census;
use super::draft::Draft;
use super::reader::needs_dimensions;
use super::slots::{K, Origin, RAYLEIGH, Values, spring_slots};
use crate::document::Node;
use crate::expression::Space;
use crate::geometry::{minus, place_of};
use crate::model::Model;
use crate::schema::keys::ANGLE_LAWS;
use crate::words::{number, quoted};

/// 3.1416 is meant as π.
const ROUNDED_PI: f64 = PI + 1e-5;

/// The angles of one entry.
pub(super) struct Made<'a> {
    entry: &'a Node<'a>,
    at: &'a [Field],
    /// Each in the units of a spring.
    k: Vec<f64>,
    last_arms: [Vector; 2],
}

impl<'a> Made<'a> {
    pub(super) fn new(entry: &'a Node<'a>, at: &'a [Field]) -> Self {
        Made { entry, at, k: Vec::new(), last_arms: [[f64::NAN; 3]; 2] }
    }
}

impl Draft<'_> {
    /// They follow all the springs. `at` has the bodies' places.
    pub(super) fn add_angles(&mut self, root: &Node, at: &[Field]) -> Result<()> {
        self.names.begin_unnamed(self.ends.len(), "angle at".into());
        self.add_bending(root, at)?;
        root.entries("angle").try_for_each(|entry| self.add_angle_entry(&entry, at))
    }

    pub(super) fn rayleigh_flags(&self, entry: &Node, space: &Space) -> Result<Field> {
        let node = entry.get(RAYLEIGH.key);
        node.map_or(Ok(Field::same(1.0, space.len())), |node| {
            self.reader.scope.field(&node, space, Rule::Flag)
        })
    }

    fn add_angle_entry(&mut self, entry: &Node, at: &[Field]) -> Result<()> {
        if at.is_empty() {
            return Err(needs_dimensions("[[angle]]").at(entry.place()));
        }
        let (scope, space) = (self.reader.scope, census::repeat(entry, self.reader.scope)?);
        let bodies = entry.require("bodies", "[\"a\", \"corner\", \"b\"]")?;
        let Ok(nodes) = <[Node; 3]>::try_from(bodies.one_or_many()) else {
            return Err(
                bodies.mismatch("a list of three bodies", "name them in order, with the corner second")
            );
        };
        let mut columns = Vec::new();
        for node in &nodes {
            let find = |name: &String| self.names.find_body(name).map_err(|error| error.at(node.place()));
            columns.push(self.reader.names(node, &space)?.iter().map(find).collect::<Result<Vec<usize>>>()?);
        }
        let law = [AngleLaw::Harmonic, AngleLaw::Cosine]
            [entry.get("law").map_or(Ok(0), |law| law.choice(ANGLE_LAWS))?];
        let k = scope.field(&entry.require("k", "1")?, &space, Rule::NotNegative)?;
        let angles = entry.get("angle").map(|node| self.angles_at_ease(&node, &space, law)).transpose()?;
        let mut made = Made::new(entry, at);
        for row in 0..space.len() {
            let [first, corner, third] = [&columns[0], &columns[1], &columns[2]].map(|bodies| bodies[row]);
            if first == corner || first == third || corner == third {
                let twice = quoted(&self.names.body(if corner == third { corner } else { first }));
                return Err(bodies
                    .error(format!("the angle names body {twice} twice"), "name three different bodies"));
            }
            let periods = self.periods.as_ref();
            let ends = [first, third].map(|end| {
                let way = minus(place_of(at, end), place_of(at, corner));
                (end, periods.map_or([0.0; 3], |periods| periods.nearest(way).image))
            });
            let angle = angles.as_ref().map(|angles| angles.get(row).min(PI));
            self.add_angle(&mut made, corner, ends, k.get(row), angle)?;
        }
        self.append_angles(made, law, self.rayleigh_flags(entry, &space)?);
        Ok(())
    }

    fn angles_at_ease(&self, node: &Node, space: &Space, law: AngleLaw) -> Result<Field> {
        if law == AngleLaw::Cosine {
            let cure = "remove angle, or set law = \"harmonic\"";
            return Err(
                node.error("the law \"cosine\" is at ease only when straight, and takes no angle", cure)
            );
        }
        let angles = self.reader.scope.field(node, space, Rule::NotNegative)?;
        if let Some(angle) = angles.first_where(|angle| angle > ROUNDED_PI).map(|row| number(angles.get(row)))
        {
            let cure = format!("angles are in radians, from 0 to pi: for degrees, write \"{angle}*pi/180\"");
            return Err(node.error(format!("angle = {angle} is more than a straight one"), cure));
        }
        Ok(angles)
    }

    /// Each of the `ends` is a body, with the way to the image of it that is meant.
    pub(super) fn add_angle(
        &mut self,
        made: &mut Made,
        corner: usize,
        ends: [(usize, Vector); 2],
        k: f64,
        angle: Option<f64>,
    ) -> Result<()> {
        let mut arms = [[0.0; 3]; 2];
        for (arm, (end, shift)) in ends.into_iter().enumerate() {
            for (axis, places) in made.at.iter().enumerate() {
                let (from, to) = (places.get(corner), places.get(end));
                // Arms that differ only by the rounding of their places are made alike, or exactly straight.
                let (part, rounding) = (
                    to + shift[axis] - from,
                    4.0 * f64::EPSILON * (from.abs() + to.abs() + shift[axis].abs()),
                );
                let mut known = [made.last_arms[arm][axis], -arms[0][axis]].into_iter().rev().skip(1 - arm);
                arms[arm][axis] = known.find(|known| (known - part).abs() <= rounding).unwrap_or(part);
            }
            let length = norm(&arms[arm]);
            if !(length * length).is_normal() {
                let [corner, end] = [corner, end].map(|body| quoted(&self.names.body(body)));
                let cause = format!(
                    "the angle at body {corner} has no direction to {end}, which rests in the same place or too far off"
                );
                let cure = "give its bodies their places with at, or give a chain a spacing";
                return Err(Diagnostic::new(cause, cure).at(made.entry.place()));
            }
        }
        let scale = self.angles.push(self.ends.len(), ends[1].0 as u32, arms, angle);
        self.ends.push(corner as u32, ends[0].0 as u32, 1);
        made.k.push(k / (scale * scale));
        made.last_arms = arms;
        Ok(())
    }

    pub(super) fn append_angles(&mut self, Made { entry, k, .. }: Made, law: AngleLaw, damped: Field) {
        let mut values = Values::unset(spring_slots(self.reader.dimensions), k.len());
        self.gauges.push((self.springs.len()..self.ends.len(), Gauge::Angle(law)));
        *values.get_mut(K) = k.into();
        *values.get_mut(RAYLEIGH) = damped;
        self.append_springs(values, Origin::Entry(entry.place()));
    }
}

impl Model {
    pub(crate) fn note_angles_across_breaks(&mut self) {
        let (network, breakable) = (&self.network, self.network.springs.breakable());
        let angles = network.springs.shapes.angles.springs();
        if angles.is_empty() || breakable.is_empty() {
            return;
        }
        let mut can_part = vec![false; network.body_count()];
        let springs = breakable.ranges().flat_map(|springs| network.elements_within(springs));
        springs.for_each(|spring| spring.bodies().for_each(|body| can_part[body] = true));
        let bridge = network
            .elements_within(angles)
            .find(|angle| angle.bodies().filter(|&body| can_part[body]).count() > 1);
        if let Some(described) = bridge.map(|angle| angle.describe(|body| self.names.body(body))) {
            self.note(
                format!("{described} goes on acting when the springs at its bodies break"),
                "for a clean crack, resist bending by springs to second neighbours, which can break",
            );
        }
    }

    /// Between its two mirror images, such an angle feels no force.
    pub(crate) fn note_undecided_angle(&mut self) {
        let (network, initial) = (&self.network, &self.initial);
        let undecided = network.elements_within(network.springs.shapes.angles.springs()).find(|angle| {
            let strain = angle.strain(initial.displacements());
            let is_stirred = |body: usize| {
                network.bodies.temperature.get(body) > 0.0 || initial.v.iter().any(|v| v.get(body) != 0.0)
            };
            strain.is_straight()
                && strain.stretch > 1e-4 * angle.angle_scale().unwrap_or(0.0)
                && !angle.bodies().any(is_stirred)
        });
        if let Some(described) = undecided.map(|angle| angle.describe(|body| self.names.body(body))) {
            self.note(
                format!("{described} starts straight and is at ease when bent, so nothing tells it which way to bend"),
                "start it a little bent, with at or u0",
            );
        }
    }
}
