//! `[[obstacle]]`: a `contact` spring from the ground to each body that can meet it.

use bs_diagnostic::Result;
use bs_physics::{Field, GROUND, Gauge, LAW_NAMES, Motion, Rule, Spans, Springs, dot};

use super::draft::Draft;
use super::slots::{C, K, LAW, Origin, RAYLEIGH, Values, named, spring_slots};
use crate::document::Node;
use crate::expression::Space;
use crate::geometry::{place_of, plus};
use crate::model::Obstacle;

impl Draft<'_> {
    /// Their contacts follow the springs and the angles. Returns each with its first contact, and its bodies.
    pub(super) fn add_obstacles(
        &mut self,
        root: &Node,
        at: &[Field],
        initial: &Motion,
    ) -> Result<Vec<(Obstacle, usize, Spans)>> {
        let mut added = Vec::new();
        for entry in root.entries("obstacle") {
            let (obstacle, first) = (self.obstacle(&entry)?, self.ends.len());
            let bodies = self.targets(&entry, &Space::Single)?.remove(0);
            let mut values = self.contact_values(&entry, bodies.len())?;
            let mut ends: fn(u32) -> [u32; 2] = |body| [GROUND, body];
            match obstacle {
                // In one dimension a plain contact serves, and keeps a chain its kernel.
                Obstacle::Plane { point, normal } if at.is_empty() => {
                    *values.get_mut(named("gap")) = Field::same(-normal[0] * point[0], bodies.len());
                    if normal[0] < 0.0 {
                        ends = |body| [body, GROUND];
                    }
                }
                Obstacle::Plane { normal, .. } => {
                    self.gauges.push((first..first + bodies.len(), Gauge::Plane(normal)))
                }
                Obstacle::Sphere { .. } => self.gauges.push((first..first + bodies.len(), Gauge::Sphere)),
            }
            for range in bodies.ranges() {
                let [from, to] = ends(range.start as u32);
                self.ends.push(from, to, range.len());
            }
            self.names.begin_unnamed(first, format!("obstacle {} on", added.len() + 1));
            self.append_springs(values, Origin::Entry(entry.place()));
            let place = |body| plus(place_of(at, body), place_of(&initial.u, body));
            if bodies.iter().all(|body| obstacle.height(place(body)) < 0.0) {
                self.note_buried(root, obstacle, added.len() + 1)?;
            }
            added.push((obstacle, first, bodies));
        }
        Ok(added)
    }

    fn obstacle(&self, entry: &Node) -> Result<Obstacle> {
        let first_of = |keys: [&str; 2]| keys.into_iter().find_map(|key| entry.get(key));
        let place = |key| entry.get(key).map_or(Ok([0.0; 3]), |node| self.reader.vector(&node));
        match (first_of(["normal", "point"]), first_of(["radius", "centre"])) {
            (Some(_), None) => {
                let normal =
                    entry.require("normal", ["1", "[0, 1]", "[0, 0, 1]"][self.reader.dimensions - 1])?;
                Ok(Obstacle::Plane { point: place("point")?, normal: self.reader.unit_vector(&normal)? })
            }
            (None, Some(node)) if self.reader.dimensions == 1 => Err(node.error(
                "a sphere has no meaning in one dimension",
                "give the obstacle a point and a normal, or set dimensions = 2 or 3",
            )),
            (None, Some(_)) => {
                let radius = self.reader.scope.checked(&entry.require("radius", "1")?, Rule::Positive)?;
                Ok(Obstacle::Sphere { centre: place("centre")?, radius })
            }
            (Some(plane), Some(sphere)) => Err(sphere.error(
                format!("the obstacle has a plane's {} and a sphere's {}", plane.key(), sphere.key()),
                "make it two obstacles",
            )),
            (None, None) => Err(entry.error(
                "the obstacle has no shape",
                "give it a point and a normal for a plane, or a centre and a radius for a sphere",
            )),
        }
    }

    fn contact_values(&self, entry: &Node, len: usize) -> Result<Values> {
        entry.require("k", "1000")?;
        let mut values = Values::unset(spring_slots(self.reader.dimensions), len);
        let contact = LAW_NAMES.iter().position(|&name| name == "contact").expect("it is a law");
        *values.get_mut(LAW) = Field::same(contact as f64, len);
        *values.get_mut(RAYLEIGH) = Field::same(0.0, len);
        for (slot, rule, default) in [
            (K, Rule::NotNegative, 0.0),
            (named("exponent"), Rule::AtLeastOne, 1.0),
            (C, Rule::NotNegative, 0.0),
        ] {
            *values.get_mut(slot) = match entry.get(slot.key) {
                Some(node) => self.reader.scope.field(&node, &Space::Matches { len }, rule)?,
                None => Field::same(default, len),
            };
        }
        Ok(values)
    }

    /// Bodies that their weight presses into a floor may well start there.
    fn note_buried(&mut self, root: &Node, obstacle: Obstacle, number: usize) -> Result<()> {
        let gravity = root.get("gravity").map_or(Ok([0.0; 3]), |gravity| self.reader.vector(&gravity))?;
        let cure = match obstacle {
            Obstacle::Plane { normal, .. } if dot(&normal, &gravity) < 0.0 => return Ok(()),
            Obstacle::Plane { .. } => "its normal points to the side on which bodies are free",
            Obstacle::Sphere { .. } => "a sphere is solid, and pushes bodies out",
        };
        self.note(format!("every body of obstacle {number} starts inside it"), cure);
        Ok(())
    }
}

/// Gives the contacts that start at `first` their places against the obstacle.
pub(super) fn place_contacts(
    springs: &mut Springs,
    at: &[Field],
    (obstacle, first, bodies): &(Obstacle, usize, Spans),
) {
    let (origin, radius) = match *obstacle {
        Obstacle::Plane { point, .. } => (point, 0.0),
        Obstacle::Sphere { centre, radius } => (centre, radius),
    };
    for (spring, body) in (*first..).zip(bodies.iter()) {
        for ((span, places), origin) in springs.span.iter_mut().zip(at).zip(origin) {
            span.set(spring, places.get(body) - origin);
        }
        springs.length.set(spring, radius);
    }
}
