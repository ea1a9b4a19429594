//! The columns that a log works out from its taps in a loop of their own. `Probes` gives the same bits, but looks
//! the body or the spring up again at each step.

use crate::law::{Deformation, Law};
use crate::laws::with_law;
use crate::observe::{flux, kinetic_energy};
use crate::{Column, GROUND, Network};

/// A column, with the places of what it reads in an entry of the log.
pub(super) enum Derived {
    /// A velocity for each axis.
    Kinetic { body: usize, v: Vec<usize> },
    /// In one dimension. The ground has no place, and neither has a velocity that the column does without.
    OfSpring { column: Column, spring: usize, u: [Option<usize>; 2], v: [Option<usize>; 2] },
}

/// A log's values: entry after entry, each place in every lane.
pub(super) struct Entries<'a> {
    pub(super) values: &'a mut [f64],
    pub(super) places: usize,
    pub(super) lanes: usize,
}

impl Derived {
    /// None for a column that only `Probes` can read. `u` and `v` find the place of a body and an axis.
    pub(super) fn new(
        column: Column,
        networks: &[&Network],
        [u, v]: [&dyn Fn(usize, usize) -> Option<usize>; 2],
    ) -> Option<Derived> {
        let dimensions = networks[0].dimensions;
        match column {
            Column::Kinetic { body } => Some(Derived::Kinetic {
                body,
                v: (0..dimensions).map(|axis| v(body, axis)).collect::<Option<_>>()?,
            }),
            Column::Stretch { spring }
            | Column::Force { spring }
            | Column::Stored { spring }
            | Column::Flux { spring } => {
                let is_simple = |network: &&Network| {
                    let law = network.springs.laws.get(spring);
                    !(law.has_history() || network.springs.can_break(spring))
                        && law.program().is_none()
                        && network.springs.shapes.get(spring).is_none()
                };
                let ends =
                    networks[0].springs.ends.get(spring).map(|end| (end != GROUND).then_some(end as usize));
                let [u, v] = [u, v].map(|place| ends.map(|end| place(end?, 0)));
                (dimensions == 1 && networks.iter().all(is_simple)).then_some(Derived::OfSpring {
                    column,
                    spring,
                    u,
                    v,
                })
            }
            _ => None,
        }
    }

    /// Fills `place` in each entry, for the case of each lane.
    pub(super) fn work_out(&self, networks: &[&Network], place: usize, entries: &mut Entries) {
        match *self {
            Derived::Kinetic { body, ref v } => {
                for (axis, &velocity) in v.iter().enumerate() {
                    let masses =
                        Vec::from_iter(networks.iter().map(|network| network.moving_mass(body, axis)));
                    entries.fill(place, &masses, |&mass, read| {
                        read((axis > 0).then_some(place)) + kinetic_energy(mass, read(Some(velocity)))
                    });
                }
            }
            Derived::OfSpring { column, spring, u, v } => {
                with_law!(networks[0].springs.laws.get(spring).form, L => {
                    of_spring::<L>(column, spring, [u, v], networks, place, entries)
                })
            }
        }
    }
}

fn of_spring<L: Law>(
    column: Column,
    spring: usize,
    [u, v]: [[Option<usize>; 2]; 2],
    networks: &[&Network],
    place: usize,
    entries: &mut Entries,
) {
    let cases =
        Vec::from_iter(networks.iter().map(|network| (network, network.springs.laws.get(spring).values)));
    entries.fill(place, &cases, |&(network, values), read| {
        let (stretch, rate) = (read(u[1]) - read(u[0]), read(v[1]) - read(v[0]));
        let at = Deformation { rate, tables: &network.springs.laws.tables, ..Deformation::at_rest(stretch) };
        let tension = || network.tensions::<L>(spring, values, at)[1];
        match column {
            Column::Force { .. } => tension(),
            Column::Stored { .. } => L::energy(values, at),
            Column::Flux { .. } => flux(tension(), read(v[0]) + read(v[1])),
            _ => stretch,
        }
    });
}

impl Entries<'_> {
    /// `value` is given a lane's case, and reads that lane of an entry. No place reads as zero.
    #[inline(always)]
    fn fill<T>(
        &mut self,
        place: usize,
        cases: &[T],
        value: impl Fn(&T, &dyn Fn(Option<usize>) -> f64) -> f64,
    ) {
        let lanes = self.lanes;
        for entry in self.values.chunks_exact_mut(self.places * lanes) {
            for (lane, case) in cases.iter().enumerate() {
                let found = value(case, &|place| place.map_or(0.0, |place| entry[place * lanes + lane]));
                entry[place * lanes + lane] = found;
            }
        }
    }
}
