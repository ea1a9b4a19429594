//! The damping matrix that gives each mode a ratio of its own:
//!
//! ```text
//! C = sum over the modes of 2 ratio omega (M φ)(M φ)ᵀ
//! ```

use bs_diagnostic::{Diagnostic, Result};
use bs_physics::{Field, ModalDamping, Network};

use crate::freedoms::Name;
use crate::inertia::{inerters, momenta};
use crate::modes::modes;

/// The matrix is full, so each step of a run takes the square of this.
const MOST_UNKNOWNS: usize = 2000;

/// Of the modes about the displacements `about`. The last of the `ratios` goes on. A mode that does not oscillate
/// gets no damping.
pub fn modal_damping(network: &Network, about: &[Field], ratios: &[f64], name: Name) -> Result<ModalDamping> {
    let unknowns = modally_damped(network)?;
    let mut vectors = Vec::new();
    for (number, mode) in modes(network, about, None, name)?.into_iter().enumerate() {
        let ratio = ratios.get(number).or(ratios.last()).copied().unwrap_or(0.0);
        let (scale, momenta) = ((2.0 * ratio * mode.omega.max(0.0)).sqrt(), momenta(network, &mode.shape));
        vectors.push(unknowns.iter().map(|&(body, axis)| scale * momenta[axis].get(body)).collect());
    }
    Ok(ModalDamping { entries: bs_linalg::sum_of_outer_products(unknowns.len(), &vectors)?, unknowns })
}

/// The body and the axis of each row of that matrix: whatever is free and has inertia.
pub fn modally_damped(network: &Network) -> Result<Vec<(usize, usize)>> {
    let mut of_inerters = Vec::new();
    inerters(network).iter().for_each(|it| it.gradient(1.0, |body, _, _| of_inerters.push(body)));
    let bodies = network.bodies.mass.find(|mass| mass > 0.0).union(&of_inerters.into_iter().collect());
    let axes = bodies.iter().flat_map(|body| (0..network.dimensions).map(move |axis| (body, axis)));
    let free = axes.filter(|&(body, axis)| network.held_at(body, axis).is_none());
    let unknowns = Vec::from_iter(free.take(MOST_UNKNOWNS + 1));
    if unknowns.len() > MOST_UNKNOWNS {
        return Err(Diagnostic::new(
            format!("modal damping takes at most {MOST_UNKNOWNS} unknowns, and this model has more"),
            "use Rayleigh damping, as in ratio = 0.05, which works at any size",
        ));
    }
    Ok(unknowns)
}
