//! `[[chain]]`: bodies in a row.

use bs_diagnostic::Result;
use bs_physics::{Field, GROUND};

use super::cells::periodic_counts;
use super::draft::{Draft, Purpose};
use super::reader::needs_dimensions;
use super::slots::{AT, FIXED, Origin, Values, body_slots, or, spring_slots};
use super::{census, laws};
use crate::document::Node;
use crate::expression::Space;
use crate::geometry::{Lattice, along};
use crate::schema::keys::CHAIN_ENDS;

impl Draft<'_> {
    pub(super) fn add_chain(&mut self, chain: &Node) -> Result<()> {
        let (n, first) = (census::chain_count(chain, self.reader.scope)?, self.bodies.len());
        let periodic = periodic_counts(chain, self.reader.scope, 1)?[0];
        let fixed = [is_fixed(chain, "left", periodic)?, is_fixed(chain, "right", periodic)?];
        if periodic && n == 1 && self.purpose != Purpose::Cell {
            let cure = "raise count, or remove periodic; only `bands` takes so small a cell";
            return Err(chain.error("a periodic chain needs two bodies or more", cure));
        }

        let mut bodies = self.lattice_bodies(chain, &[n], &Space::Line { len: n, n })?;
        let spacing = self.spacing(chain)?;
        if self.reader.dimensions > 1 {
            for (axis, spacing) in spacing.into_iter().enumerate().filter(|(_, spacing)| *spacing != 0.0) {
                shift(bodies.get_mut(AT.on(axis)), |body| body as f64 * spacing);
            }
            for (axis, end) in (0..self.reader.dimensions)
                .flat_map(|axis| [(axis, 0), (axis, 1)])
                .filter(|&(_, end)| fixed[end])
            {
                bodies.get_mut(FIXED.on(axis)).set(end * (n - 1), 1.0);
            }
        }
        self.append_bodies(bodies, Origin::Entry(chain.place()));
        let step = if self.reader.dimensions > 1 { spacing } else { along(0, 1.0) };
        let is_straight = step != [0.0; 3];
        self.add_layout(chain, Lattice::simple(first, vec![step], vec![n], vec![periodic && is_straight]))?;

        let (first, last, springs_before) = (first as u32, (first + n - 1) as u32, self.ends.len());
        let grounded = fixed.map(|fixed| usize::from(fixed && self.reader.dimensions == 1));
        self.ends.push(GROUND, first, grounded[0]);
        self.ends.push(first, first + 1, n - 1);
        self.ends.push(last, GROUND, grounded[1]);
        self.ends.push(last, first, usize::from(periodic));
        if periodic && is_straight {
            self.images.insert(self.ends.len() - 1, step.map(|step| n as f64 * step));
        }
        self.laid_out.extend(is_straight.then(|| springs_before..self.ends.len()));
        let springs = self.reader.values(
            chain,
            spring_slots(self.reader.dimensions),
            &Space::Line { len: self.ends.len() - springs_before, n },
        )?;
        laws::check_new(chain, &springs)?;
        self.append_springs(springs, Origin::Entry(chain.place()));
        Ok(())
    }

    /// Names the bodies of a chain, a grid or a lattice, and reads their keys.
    pub(super) fn lattice_bodies(&mut self, entry: &Node, counts: &[usize], space: &Space) -> Result<Values> {
        if let (Some(spacing), 1) = (entry.get("spacing"), self.reader.dimensions) {
            return Err(needs_dimensions("spacing").at(spacing.place()));
        }
        let name = entry.require("name", "\"b\"")?;
        let stem = self.reader.names(&name, &Space::Single)?.concat();
        self.names.add_lattice(&stem, counts).map_err(|error| error.at(name.place()))?;
        let bodies = self.reader.values(entry, &body_slots(self.reader.dimensions), space)?;
        self.check_holds(&bodies).map_err(|(_, error)| error.at(entry.place_of("motion")))?;
        self.note_square_list(entry, space.len());
        Ok(bodies)
    }

    /// With as many bodies as axes, a list of points has the same shape as one list an axis.
    fn note_square_list(&mut self, entry: &Node, count: usize) {
        let is_square = |key: &&str| {
            let items = entry.get(key).and_then(|node| node.value.as_array());
            items.is_some_and(|items| items.iter().all(|item| item.is_array()))
        };
        if let Some(key) =
            ["at", "u0", "v0"].into_iter().find(is_square).filter(|_| count == self.reader.dimensions)
        {
            self.note(
                format!("{key} is read as one list an axis, as in [[x1, x2], [y1, y2]], and not as points"),
                "",
            );
        }
    }

    fn spacing(&self, chain: &Node) -> Result<[f64; 3]> {
        match chain.get("spacing") {
            Some(node) if node.value.is_array() => self.reader.vector(&node),
            Some(node) => Ok([self.reader.scope.number(&node)?, 0.0, 0.0]),
            None => Ok([0.0; 3]),
        }
    }
}

pub(super) fn shift(places: &mut Field, offset: impl Fn(usize) -> f64) {
    *places = places.iter().enumerate().map(|(body, place)| or(place, 0.0) + offset(body)).collect();
}

fn is_fixed(chain: &Node, end: &str, periodic: bool) -> Result<bool> {
    let Some(node) = chain.get(end) else { return Ok(!periodic) };
    let fixed = CHAIN_ENDS[node.choice(CHAIN_ENDS)?] == "fixed";
    if fixed && periodic {
        return Err(node.error(
            format!("a periodic chain has no {end} end to fix"),
            format!("remove {end} or periodic"),
        ));
    }
    Ok(fixed)
}
