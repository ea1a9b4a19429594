//! `among` and `within` on a `[[spring]]`: one spring for each pair of bodies that are near enough at rest.

use bs_diagnostic::{Diagnostic, Result, reserve};
use bs_physics::{Field, Rule, Spans, Vector};

use super::census::AMONG_EACH;
use super::draft::{Draft, Purpose};
use super::limits::{MOST_SPRINGS, too_far};
use super::slots::{AT, with_default};
use crate::document::Node;
use crate::expression::Space;
use crate::geometry::{Bonds, Neighbours, place_of, sites};
use crate::words::{number, quoted};

/// What one spring takes, from the search to the finished model.
const SPRING_BYTES: f64 = 300.0;

impl Draft<'_> {
    pub(super) fn add_among(&mut self, entry: &Node) -> Result<()> {
        let among = entry.require("among", "\"p*\"")?;
        if let Some(other) =
            ["from", "to", "across", "count", "name"].into_iter().find_map(|key| entry.get(key))
        {
            let cure =
                format!("remove {}: among makes a spring for each pair, which goes by FROM-TO", other.key());
            return Err(other.error(format!("the spring has both among and {}", other.key()), cure));
        }
        let within = self.reader.scope.checked(&entry.require("within", "1.5")?, Rule::Positive)?;
        let mut bodies = Spans::default();
        for node in among.one_or_many() {
            let pattern = self.reader.names(&node, &Space::Single)?.concat();
            let found = self.search.find_bodies(&self.names, &pattern);
            bodies = bodies.union(&found.map_err(|error| error.at(node.place()))?);
        }
        if bodies.is_empty() {
            return Err(among.error("among names no body", "name some, or give a pattern such as \"p*\""));
        }
        let places = self.rest_places();
        if let Some(body) = bodies.within(places[0].len()..self.bodies.len()).next() {
            return Err(among.error(
                format!("body {} has no place in one dimension", quoted(&self.names.body(body.start))),
                "name only bodies of chains, grids, lattices and meshes in among, or set dimensions = 2 or 3",
            ));
        }
        let each = Vec::from_iter(bodies.iter().map(|body| place_of(&places, body)));
        let bonds = self.bonds_within(entry, within, &bodies, &each)?;
        if bonds.ends.is_empty() {
            let cause =
                format!("within = {} reaches no pair of these bodies, so it makes no spring", number(within));
            self.notes.push(Diagnostic::note(cause, "raise within").at(entry.place_of("within")));
            return Ok(());
        }
        self.check_own_images(entry, &bonds)?;
        self.add_bonds(entry, &bonds, &Space::Bonds { bonds: &bonds, places: &places, first: 0, shape: None })
    }

    /// One field an axis. In one dimension they cover only the chains, grids, lattices and meshes, which come first.
    fn rest_places(&self) -> Vec<Field> {
        if self.reader.dimensions > 1 {
            let given = |axis| with_default(self.bodies.get(AT.on(axis)).clone(), 0.0);
            return (0..self.reader.dimensions).map(given).collect();
        }
        sites(&self.lattices, &self.meshes)
    }

    /// `places` has one for each of the `bodies`.
    pub(super) fn bonds_within(
        &self,
        entry: &Node,
        within: f64,
        bodies: &Spans,
        places: &[Vector],
    ) -> Result<Bonds> {
        let periods = self.periods.as_ref().map_err(Clone::clone)?;
        let search = Neighbours::new(places, periods, within, [f64::INFINITY; 3])
            .ok_or_else(|| too_far(entry, within))?;
        let estimate = search.estimate();
        if estimate + self.ends.len() as f64 > MOST_SPRINGS as f64 {
            return Err(too_far(entry, within));
        }
        let foreseen = (AMONG_EACH * places.len() as u64) as f64;
        let unforeseen = if self.purpose == Purpose::Again { 0.0 } else { estimate - foreseen };
        let _memory = reserve((unforeseen * SPRING_BYTES) as usize, "the springs that within makes")
            .map_err(|error| {
                Diagnostic { cure: "lower within, or provide more memory".into(), ..error }
                    .at(entry.place_of("within"))
            })?;
        let (pairs, numbers) = (search.pairs()?, Vec::from_iter(bodies.iter().map(|body| body as u32)));
        drop(search);
        Ok(Bonds::between(pairs, &numbers, places, periods))
    }
}
