//! `[[lattice]]`: any cell and basis, with springs between the bodies that are near enough.

use bs_diagnostic::Result;
use bs_physics::{Field, Rule, Spans};

use super::blueprint::Blueprint;
use super::draft::Draft;
use super::laws;
use super::slots::{AT, Origin, RAYLEIGH, or, spring_slots};
use crate::document::Node;
use crate::expression::Space;
use crate::geometry::{Bonds, Lattice, place_of};
use crate::words::number;

impl Draft<'_> {
    pub(super) fn add_lattice(&mut self, entry: &Node) -> Result<()> {
        let mut blueprint =
            Blueprint::read(entry, self.reader.scope, self.reader.dimensions, &self.model_box)?;
        blueprint.lattice.first = self.bodies.len();
        let lattice = &blueprint.lattice;
        let (places, offset) = self.add_lattice_bodies(entry, lattice)?;
        self.add_layout(entry, lattice.clone())?;

        let Some(within) = blueprint.within else { return self.check_has_no_spring_key(entry, &blueprint) };
        // Its bodies may meet across the faces of a box that its own cells do not fill.
        let bonds =
            if entry.get("periodic").is_none() && lattice.periods().len() < self.model_box.vectors().len() {
                let each = Vec::from_iter((0..lattice.bodies().len()).map(|body| place_of(&places, body)));
                self.bonds_within(entry, within, &lattice.bodies().into(), &each)?
            } else {
                lattice.bonds(&blueprint.ways, offset)
            };
        if bonds.ends.is_empty() {
            let cause = format!("within = {} reaches no other body of the lattice", number(within));
            return Err(entry.require("within", "1")?.error(cause, blueprint.advice_on_within()?));
        }
        if let Some(distance) = blueprint.narrow_miss(within)? {
            let [within, distance] = [within, distance].map(number);
            self.note(
                format!("within = {within} just misses neighbours that are {distance} apart"),
                "raise it by 1% to join them",
            );
        }
        self.check_own_images(entry, &bonds)?;
        let space = Space::Bonds {
            bonds: &bonds,
            places: &places,
            first: lattice.first,
            shape: Some(lattice.shape()),
        };
        self.add_bonds(entry, &bonds, &space)
    }

    fn add_lattice_bodies(&mut self, entry: &Node, lattice: &Lattice) -> Result<(Vec<Field>, f64)> {
        let (shape, len) = (lattice.shape(), lattice.bodies().len());
        let several = Some(lattice.basis.len()).filter(|&places| places > 1);
        let counts = Vec::from_iter(lattice.counts.iter().copied().chain(several));
        self.add_placed_bodies(entry, &counts, lattice.sites(), |places| Space::Sites {
            shape,
            places,
            first: 0,
            len,
        })
    }

    /// Adds bodies at `places`, which `at` moves. Returns where they then are, and how far at most one has moved.
    pub(super) fn add_placed_bodies(
        &mut self,
        entry: &Node,
        counts: &[usize],
        mut places: Vec<Field>,
        space: impl Fn(&[Field]) -> Space,
    ) -> Result<(Vec<Field>, f64)> {
        let axes = if self.reader.dimensions > 1 { self.reader.dimensions } else { 0 };
        let slots = Vec::from_iter((0..axes).map(|axis| AT.on(axis)));
        let shifts = self.reader.values(entry, &slots, &space(&places))?;
        let mut offset = 0.0;
        for (place, (_, shifts)) in places.iter_mut().zip(shifts.0) {
            offset += shifts.iter().map(|shift| or(shift, 0.0).abs()).fold(0.0, f64::max);
            *place = std::mem::take(place).combine(&shifts, |site, shift| site + or(shift, 0.0));
        }
        let mut bodies = self.lattice_bodies(entry, counts, &space(&places))?;
        slots.into_iter().zip(&places).for_each(|(slot, places)| *bodies.get_mut(slot) = places.clone());
        self.append_bodies(bodies, Origin::Entry(entry.place()));
        Ok((places, offset))
    }

    /// Without `within` a lattice is only bodies.
    fn check_has_no_spring_key(&self, entry: &Node, blueprint: &Blueprint) -> Result<()> {
        let keys = spring_slots(self.reader.dimensions).iter().map(|slot| slot.key).chain(["keep"]);
        let Some(node) = keys.filter(|&key| key != RAYLEIGH.key).find_map(|key| entry.get(key)) else {
            return Ok(());
        };
        let cause =
            format!("the lattice has {}, but no within to say which bodies its springs join", node.key());
        Err(entry.error(cause, blueprint.advice_on_within()?))
    }

    /// Gives the `bonds` the entry's spring keys, and adds those that `keep` leaves.
    pub(super) fn add_bonds(&mut self, entry: &Node, bonds: &Bonds, space: &Space) -> Result<()> {
        let values = self.reader.values(entry, spring_slots(self.reader.dimensions), space)?;
        laws::check_new(entry, &values)?;
        let kept = entry.get("keep").map_or(Ok(Spans::all(space.len())), |keep| self.kept(&keep, space))?;
        self.append_bonds(entry, bonds, &kept, &values);
        Ok(())
    }

    /// Each spring has one random number, so a larger share keeps all that a smaller one did.
    fn kept(&self, keep: &Node, space: &Space) -> Result<Spans> {
        let shares = self.reader.scope.field(keep, space, Rule::NotNegative)?;
        if let Some(row) = shares.first_where(|share| share > 1.0) {
            let cause = format!("keep cannot be {}", number(shares.get(row)));
            return Err(keep.error(cause, "give a share from 0 to 1, such as 0.7 for 70%"));
        }
        let random = self.reader.scope.random_stream(keep);
        let is_kept = |&row: &usize| shares.get(row) == 1.0 || random.chance(row) < shares.get(row);
        Ok((0..space.len()).filter(is_kept).collect())
    }
}
