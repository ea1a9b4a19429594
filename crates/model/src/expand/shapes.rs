//! `across`, `direction`, `shear` and `inertance`, and the bodies that a tension reads.

use std::collections::BTreeMap;

use bs_diagnostic::{Diagnostic, Result};
use bs_physics::{Field, GROUND, Gauge, Laws, Rule, Shape, Shapes, Spans, norm};

use super::draft::Draft;
use super::laws;
use super::slots::{DIRECTION, INERTANCE, LENGTH, Origin, SHEAR, UNSET, Values, or};
use crate::document::Node;
use crate::expression::Space;
use crate::words::quoted;

/// Each pair of a sum's bodies has a place in the matrices of a solve.
const MOST_TERMS: usize = 1000;

impl Draft<'_> {
    /// The springs of an entry that has `across`, whose other keys have these `values`.
    pub(super) fn add_sums(&mut self, entry: &Node, space: &Space, values: Values) -> Result<()> {
        let across = entry.require("across", "{ a = 1, b = -3 }")?;
        if self.reader.dimensions > 1 {
            let cure = "give each coordinate or angle a body of its own in one dimension, or use from and to";
            return Err(across.error("across works only in one dimension", cure));
        }
        if let Some(end) = entry.get("from").or(entry.get("to")) {
            return Err(
                end.error(format!("the spring has both across and {}", end.key()), "remove one of the two")
            );
        }
        if across.table()?.len() > MOST_TERMS {
            return Err(
                across.error(format!("across is past the limit of {MOST_TERMS} bodies"), "name fewer")
            );
        }
        let mut sums = vec![BTreeMap::new(); space.len()];
        for node in across.table()?.keys().filter_map(|name| across.get(name)) {
            let weights = self.reader.scope.field(&node, space, Rule::Any)?;
            for (row, name) in self.reader.filled_in(node.key(), &node, space)?.iter().enumerate() {
                let body = self.names.find_end(name).map_err(|error| error.at(node.place()))?;
                *sums[row].entry(body).or_insert(0.0) += weights.get(row);
            }
        }
        let name = entry
            .require("name", "\"gears\"")
            .map_err(|error| error.detail("a spring with across has no other name"))?;
        for (name_in_row, sum) in self.reader.names(&name, space)?.iter().zip(sums) {
            let terms =
                Vec::from_iter(sum.into_iter().filter(|&(body, weight)| body != GROUND && weight != 0.0));
            if terms.is_empty() {
                let cause = format!("the across of spring {} gives no body a weight", quoted(name_in_row));
                return Err(
                    across.error(cause, "name a body with a weight other than 0, as in { a = 1, b = -3 }")
                );
            }
            self.names.add_spring(name_in_row, self.ends.len()).map_err(|error| error.at(name.place()))?;
            self.sums.insert(self.ends.len(), terms);
            self.ends.push(GROUND, GROUND, 1);
        }
        laws::check_new(entry, &values)?;
        self.append_springs(values, Origin::Entry(entry.place()));
        Ok(())
    }

    pub(super) fn finish_shapes(&mut self, laws: &Laws) -> Result<Shapes> {
        let directions = Vec::from_iter(
            (0..self.reader.dimensions).map(|axis| self.springs.take(DIRECTION.on(axis), UNSET)),
        );
        let directed: Spans =
            directions.iter().flat_map(|axis| Vec::from_iter(axis.find(|it| it != UNSET).ranges())).collect();
        let bearings = self.springs.take(SHEAR, 0.0).find(|flag| flag != 0.0);
        let sensing = laws.find(|law| law.system().is_some_and(|system| !system.sensors.is_empty()));
        let shaped = directed.union(&bearings).union(&sensing).union(&self.sums.keys().copied().collect());
        let mut shapes = Vec::new();
        for spring in shaped.iter() {
            let gauge = match (directed.contains(spring), bearings.contains(spring)) {
                (true, true) => {
                    return Err(self.spring_error(
                        spring,
                        "shear",
                        "has both shear and direction",
                        "make it two springs",
                    ));
                }
                (true, _) => self.along(spring, &directions)?,
                (_, true) => self.bearing(spring, laws)?,
                _ => self.sums.remove(&spring).map_or(Gauge::Distance, Gauge::Sum),
            };
            if gauge != Gauge::Distance && self.springs.get(LENGTH).get(spring) != UNSET {
                let cause =
                    "has a length, but with direction or shear it measures a displacement and no distance";
                return Err(self.spring_error(spring, "length", cause, "remove length"));
            }
            shapes.push((spring, Shape { gauge, sensed: self.sensed(spring, laws)? }));
        }
        let mut shapes = Shapes::new(self.ends.len(), shapes);
        self.gauges.drain(..).for_each(|(springs, gauge)| shapes.set(self.ends.len(), springs, gauge));
        shapes.angles = std::mem::take(&mut self.angles);
        Ok(shapes)
    }

    fn along(&self, spring: usize, directions: &[Field]) -> Result<Gauge> {
        let vector =
            [0, 1, 2].map(|axis| directions.get(axis).map_or(0.0, |field| or(field.get(spring), 0.0)));
        let length = Some(norm(&vector)).filter(|length| length.is_normal()).ok_or_else(|| {
            let cure = "give a vector such as [1, 0], of ordinary length";
            self.spring_error(spring, "direction", "has a direction that points nowhere", cure)
        })?;
        Ok(Gauge::Along(vector.map(|part| part / length)))
    }

    fn bearing(&self, spring: usize, laws: &Laws) -> Result<Gauge> {
        let law = laws.get(spring);
        law.can_shear().then_some(Gauge::Shear).ok_or_else(|| {
            let cause = format!("cannot have shear under the law \"{}\"", law.name());
            let cure = "use linear, bilinear or bouc-wen; or give one spring a direction along each axis";
            self.spring_error(spring, "shear", &cause, cure)
        })
    }

    fn sensed(&self, spring: usize, laws: &Laws) -> Result<Vec<u32>> {
        let names = laws.get(spring).system_number().map_or(&[][..], |system| &self.reader.sensed[system]);
        let find = |name: &String| {
            self.names.body_named(name).map(|body| body as u32).ok_or_else(|| {
                let Diagnostic { cause, cure, .. } = self.names.no_body(name);
                self.spring_error(
                    spring,
                    "tension",
                    &format!("reads a body in square brackets, but {cause}"),
                    &cure,
                )
            })
        };
        names.iter().map(find).collect()
    }

    /// In 2D and 3D only the springs that are `unturning` may have one.
    pub(super) fn finish_inertance(&mut self, unturning: &Spans) -> Result<Field> {
        let inertance = self.springs.take(INERTANCE, 0.0);
        let turning = inertance.find(|it| it != 0.0).without(unturning);
        match turning.iter().next().filter(|_| self.reader.dimensions > 1) {
            Some(spring) => Err(self.spring_error(
                spring,
                "inertance",
                "has inertance, which cannot turn",
                "give it a direction, and no shear",
            )),
            None => Ok(inertance),
        }
    }
}
