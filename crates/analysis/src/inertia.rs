//! What joints and inerters make of the mass matrix: it may be singular, and not diagonal.

use bs_diagnostic::Result;
use bs_linalg::{Mass, NullSpace};
use bs_physics::{Field, Network, Tangent};

use crate::freedoms::Freedoms;

/// Each inerter's share of the mass matrix.
pub(crate) fn inerters(network: &Network) -> Vec<Tangent<'_>> {
    let share = |spring| {
        let inertance = network.springs.inertance_of(spring);
        network.element(spring).strain(|_, _| 0.0).tangent(0.0, 0.0).with(inertance, 0.0)
    };
    network.inerters().iter().map(share).collect()
}

/// The mass matrix times a `shape`, one field an axis. It is zero wherever a body is held.
pub fn momenta(network: &Network, shape: &[Field]) -> Vec<Field> {
    let weigh = |shape: &Field| shape.clone().combine(&network.bodies.mass, |shape, mass| shape * mass);
    let mut momenta = Vec::from_iter(shape.iter().map(weigh));
    for inerter in inerters(network) {
        inerter.product(
            |body, axis: usize| shape[axis].get(body),
            |body, axis, more| {
                if network.held_at(body, axis).is_none() {
                    let sum = momenta[axis].get(body) + more;
                    momenta[axis].set(body, sum);
                }
            },
        );
    }
    momenta
}

impl Freedoms<'_> {
    /// None if the masses are all there is to it.
    pub(crate) fn mass_matrix(&self) -> Option<Mass> {
        let (masses, inerters) = (self.masses(), inerters(self.network));
        if inerters.is_empty() && !masses.contains(&0.0) {
            return None;
        }
        let mut matrix = Mass::new(self.count());
        masses.into_iter().enumerate().for_each(|(unknown, mass)| matrix.add(mass, &[(unknown, 1.0)]));
        inerters.iter().for_each(|inerter| matrix.add(inerter.along, &self.gradient(inerter)));
        Some(matrix)
    }

    /// The movements of joints that meet no inertia, and none of the `springs`. Only their directions count.
    pub(crate) fn massless<'s>(&self, springs: impl IntoIterator<Item = Tangent<'s>>) -> Result<NullSpace> {
        let (masses, mut matrix) = (self.masses(), self.empty_matrix());
        let mut add = |tangent: Tangent| {
            let unit = tangent.with(f64::from(tangent.along != 0.0), f64::from(tangent.across != 0.0));
            self.entries(&unit, |row, column, entry| {
                if masses[row] == 0.0 && masses[column] == 0.0 {
                    matrix.add(row, column, entry);
                }
            });
        };
        inerters(self.network).into_iter().for_each(&mut add);
        springs.into_iter().for_each(add);
        (0..self.count()).for_each(|unknown| matrix.add(unknown, unknown, f64::from(masses[unknown] > 0.0)));
        Ok(NullSpace::new(&matrix)?)
    }
}
