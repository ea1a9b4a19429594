//! Hysteresis whose stiffness degrades (Clough and Johnston, 1966), on a backbone that may soften.
//!
//! It unloads at the backbone's first slope. From zero force it reloads towards the furthest point that it has
//! reached on that side, and from there on follows the backbone.

use crate::key::Key;
use crate::law::{Deformation, Law, Numbers};
use crate::real::Real;

pub(crate) struct PeakOriented;

/// The tension, and the history that it leaves.
#[inline(always)]
fn respond<V: Real>(backbone: V, at: Deformation<V>) -> (V, Numbers<V>) {
    let [plastic, origin, most_stretched, most_squeezed, ..] = at.history;
    let (one, is_squeezed) =
        (backbone.like(1.0), |then, otherwise| at.stretch.if_below(plastic, then, otherwise));
    // With these signs the force is positive.
    let sense = is_squeezed(-one, one);
    let (d, plastic, origin) = (sense * at.stretch, sense * plastic, sense * origin);
    let origin = plastic.if_below(origin, plastic, origin);
    let furthest = is_squeezed(most_squeezed, most_stretched);
    let furthest = furthest.if_below(d, d, furthest);
    let [k, first_corner, corner, corner_force, slope] =
        V::looked_up([backbone, furthest], |[backbone, furthest]| {
            let backbone = &at.tables.curves[backbone as usize];
            let [first_corner, _] = backbone.points()[1];
            let piece = backbone.piece_at(furthest.max(first_corner));
            [backbone.first_slope(), first_corner, piece.stretch, piece.force, piece.slope]
        });
    let peak = first_corner.if_below(furthest, furthest, first_corner);
    let reloading = (corner_force + slope * (peak - corner)) * (d - origin).over(peak - origin);
    let elastic = k * (d - plastic);
    let plastic = reloading.if_below(elastic, d - reloading.over(k), plastic);
    let history = [
        sense * plastic,
        sense * origin,
        is_squeezed(most_stretched, furthest),
        is_squeezed(furthest, most_squeezed),
        one.like(0.0),
    ];
    (sense * reloading.if_below(elastic, reloading, elastic), history)
}

impl Law for PeakOriented {
    const NAME: &str = "peak-oriented";
    const KEYS: &[Key] =
        &[Key::points("the backbone as [d, force] pairs, from the origin; or a table's file")];
    /// The stretch to which it would unload, that at which its force last passed zero, and the largest either way.
    const HISTORY: &[&str] = &[
        "peak-oriented.plastic",
        "peak-oriented.origin",
        "peak-oriented.stretched",
        "peak-oriented.squeezed",
    ];
    const HAS_CURVE: bool = true;
    const STIFFENS: bool = false;
    const VECTORISES: bool = false;

    #[inline(always)]
    fn tension<V: Real>([backbone, ..]: Numbers<V>, at: Deformation<V>) -> V {
        respond(backbone, at).0
    }

    fn energy<V: Real>([backbone, ..]: Numbers<V>, at: Deformation<V>) -> V {
        let [k] = V::looked_up([backbone], |[backbone]| [at.tables.curves[backbone as usize].first_slope()]);
        let (tension, _) = respond(backbone, at);
        tension * tension / (k * 2.0)
    }

    #[inline(always)]
    fn next_history<V: Real>([backbone, ..]: Numbers<V>, at: Deformation<V>) -> Numbers<V> {
        respond(backbone, at).1
    }
}
