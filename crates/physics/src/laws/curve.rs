//! An elastic spring whose force is linear between measured points.

use crate::key::Key;
use crate::law::{Deformation, Law, Numbers};
use crate::real::Real;

pub(crate) struct Measured;

/// The stretch past the start of its piece, and the force, slope and energy at that start.
#[inline(always)]
fn on_piece<V: Real>(curve: V, at: Deformation<V>) -> [V; 4] {
    let [start, force, slope, energy] = V::looked_up([curve, at.stretch], |[curve, d]| {
        let piece = at.tables.curves[curve as usize].piece_at(d);
        [piece.stretch, piece.force, piece.slope, piece.energy]
    });
    [at.stretch - start, force, slope, energy]
}

impl Law for Measured {
    const NAME: &str = "curve";
    const KEYS: &[Key] = &[Key::points("[d, force] pairs, in the order of d; or a table's file")];
    const HAS_CURVE: bool = true;
    const STIFFENS: bool = false;
    const VECTORISES: bool = false;

    #[inline(always)]
    fn tension<V: Real>([curve, ..]: Numbers<V>, at: Deformation<V>) -> V {
        let [further, force, slope, _] = on_piece(curve, at);
        force + slope * further
    }

    fn energy<V: Real>([curve, ..]: Numbers<V>, at: Deformation<V>) -> V {
        let [further, force, slope, energy] = on_piece(curve, at);
        energy + further * (force + slope * further * 0.5)
    }
}
