//! `[[force]]` and `[ground]`.

use bs_diagnostic::Result;
use bs_physics::{Field, Force, Ground, Rule, Signal, Spans, norm};

use super::census;
use super::draft::Draft;
use super::reader::{Reader, needs_dimensions};
use crate::document::Node;
use crate::expression::Space;
use crate::scope::check;
use crate::words::{number, quoted};

impl Draft<'_> {
    pub(super) fn add_forces(
        &mut self,
        entry: &Node,
        wholly_held: &Spans,
        forces: &mut Vec<Force>,
    ) -> Result<()> {
        let mut space = census::repeat(entry, self.reader.scope)?;
        let value_node = entry.require("value", "\"sin(t)\"")?;
        let mut targets = self.targets(entry, &space)?;
        if matches!(space, Space::Single) && targets[0].len() > 1 && self.is_random(entry) {
            census::check_forces(entry, forces.len() + targets[0].len())?;
            targets = targets[0].iter().map(|body| (body..body + 1).into()).collect();
            space = Space::Matches { len: targets.len() };
        }
        let values = self.reader.signal_rows(&value_node, &space)?;
        let (starts, ends) = (self.times(entry, "start", &space)?, self.times(entry, "end", &space)?);
        let direction = self.reader.direction(entry)?;
        for (row, named) in targets.into_iter().enumerate() {
            let start = starts.as_ref().map_or(f64::NEG_INFINITY, |starts| starts.get(row));
            let end = ends.as_ref().map_or(f64::INFINITY, |ends| ends.get(row));
            if end < start {
                let cause =
                    format!("the force would end at {} before its start at {}", number(end), number(start));
                return Err(entry.require("end", "1")?.error(cause, "make end later than start"));
            }
            let (value, bodies) = (values[row % values.len()].clone(), named.without(wholly_held));
            if start <= 0.0 {
                check_finite(&value_node, &value)?;
            }
            if !bodies.is_empty() {
                forces.push(Force { bodies, value, start, end, direction });
            } else if space.len() == 1 {
                let name = quoted(&self.names.body(named.nth(0)));
                self.note(format!("the force on {name} has no effect, as that body is fixed or moved"), "");
            }
        }
        Ok(())
    }

    fn times(&self, entry: &Node, key: &str, space: &Space) -> Result<Option<Field>> {
        entry.get(key).map(|node| self.reader.scope.field(&node, space, Rule::Any)).transpose()
    }

    /// Whether a force would differ from one of its bodies to the next.
    fn is_random(&self, entry: &Node) -> bool {
        let scale = entry.get("value").and_then(|value| value.get("scale"));
        let keys = ["value", "start", "end"].map(|key| entry.get(key)).into_iter().chain([scale]);
        keys.flatten().any(|node| self.reader.scope.is_random(&node))
    }

    /// The bodies that each row names.
    pub(super) fn targets(&mut self, entry: &Node, space: &Space) -> Result<Vec<Spans>> {
        let on = entry.require("on", "\"b1\"")?;
        if on.value.as_array().is_some_and(Vec::is_empty) {
            return Err(on.error("on names no body", "name one or more"));
        }
        let mut targets = vec![Vec::new(); space.len()];
        for node in on.one_or_many() {
            for (name, ranges) in self.reader.names(&node, space)?.iter().zip(&mut targets) {
                ranges.extend(
                    self.search
                        .find_bodies(&self.names, name)
                        .map_err(|error| error.at(node.place()))?
                        .ranges(),
                );
            }
        }
        Ok(targets.into_iter().map(Spans::from_iter).collect())
    }
}

impl Reader<'_> {
    pub(super) fn ground(&self) -> Result<Vec<Ground>> {
        let Some(ground) = self.source.root().get("ground") else { return Ok(Vec::new()) };
        let node = ground.require("acceleration", "{ file = \"record.at2\" }")?;
        let part = |node: &Node, direction: Result<[f64; 3]>| {
            let acceleration = self.signal_rows(node, &Space::Single)?.remove(0);
            check_finite(node, &acceleration)?;
            Ok(Ground { acceleration, direction: direction? })
        };
        if self.dimensions == 1 || !node.value.is_array() {
            return Ok(vec![part(&node, self.direction(&ground))?]);
        }
        if let Some(direction) = ground.get("direction") {
            return Err(direction
                .error("the ground has a direction, and also a signal for each axis", "remove direction"));
        }
        let along = |axis| {
            part(&self.on_axis(&node, axis)?, Ok(std::array::from_fn(|other| f64::from(other == axis))))
        };
        let mut parts: Vec<Ground> = (0..self.dimensions).map(along).collect::<Result<_>>()?;
        parts.retain(|part| part.acceleration != Signal::Constant(0.0));
        Ok(parts)
    }

    fn direction(&self, entry: &Node) -> Result<[f64; 3]> {
        let node = match (self.dimensions, entry.get("direction")) {
            (1, None) => return Ok([1.0, 0.0, 0.0]),
            (1, Some(node)) => return Err(needs_dimensions("direction").at(node.place())),
            (2, _) => entry.require("direction", "[1, 0]")?,
            _ => entry.require("direction", "[1, 0, 0]")?,
        };
        self.unit_vector(&node)
    }

    pub(super) fn unit_vector(&self, node: &Node) -> Result<[f64; 3]> {
        let vector = self.vector(node)?;
        let length = norm(&vector);
        if !length.is_normal() {
            let cure = "give a vector such as [1, 0], of ordinary length";
            return Err(node.error(format!("{} points nowhere", node.key()), cure));
        }
        Ok(vector.map(|component| component / length))
    }
}

fn check_finite(node: &Node, signal: &Signal) -> Result<()> {
    let key = format!("{} at t = 0", node.key());
    check(Rule::Any, &key, signal.at(0.0)).map(drop).map_err(|error| error.at(node.place()))
}
