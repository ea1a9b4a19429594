//! FENE bonds, which must start shorter than their `max_length`.

use bs_diagnostic::{Diagnostic, Result};
use bs_physics::{Motion, Network};

use super::draft::Draft;
use crate::words::{number, quoted, rounded};

impl Draft<'_> {
    pub(super) fn check_tethers(&self, network: &Network, initial: &Motion) -> Result<()> {
        let laws = &network.springs.laws;
        let tethers = laws.tethers();
        let each = |springs: std::ops::Range<usize>| {
            network.elements_within(springs.clone()).zip(laws.within(springs))
        };
        for (element, law) in tethers.ranges().flat_map(each) {
            let Some((tether, length)) = law.tether() else { continue };
            let strain = element.strain(initial.displacements());
            let (distance, has_places) = ((length + strain.stretch).abs(), strain.distance.is_some());
            let (key, cause, cure) = if tether.is_overstretched(distance) {
                let [distance, limit] = [distance, tether.max_length].map(|it| number(rounded(it, 6)));
                let cure = match has_places {
                    true => {
                        "raise max_length, or bring its bodies closer; for a bond across a periodic face, give the model its box"
                    }
                    false => "raise max_length, or bring the u0 of its bodies closer",
                };
                (
                    "max_length",
                    format!("starts {distance} long, which is not under its max_length of {limit}"),
                    cure,
                )
            } else if distance == 0.0 && tether.has_core() {
                let cure = match has_places {
                    true => "give its bodies places about sigma apart, or remove epsilon",
                    false => {
                        "its distance here is d itself: set its bodies about sigma apart with u0, or remove epsilon"
                    }
                };
                (
                    "epsilon",
                    "starts with both ends in one place, where its repulsion is infinite".into(),
                    cure,
                )
            } else {
                continue;
            };
            let name = quoted(&self.names.spring(element.spring, &network.springs.ends));
            let error = Diagnostic::new(format!("spring {name} {cause}"), cure);
            return Err(error.at(self.spring_origins.place(element.spring, key)));
        }
        Ok(())
    }
}
