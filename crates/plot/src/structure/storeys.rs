//! Whether a model is a building: one chain that stands on shaking ground.

use bs_model::Model;
use bs_physics::{GROUND, Gauge};

const MOST_STOREYS: usize = 60;
const MOST_SPRINGS: usize = 4 * MOST_STOREYS;

/// Its bodies from the ground up, if it is one. Springs may lie side by side.
pub(super) fn storeys(model: &Model) -> Option<Vec<usize>> {
    let (network, springs) = (&model.network, model.stated_springs());
    let is_small = network.body_count() <= MOST_STOREYS && springs <= MOST_SPRINGS;
    let has_two_ends = |spring| !matches!(network.element(spring).gauge(), Gauge::Sum(_));
    if network.ground.is_empty() || network.dimensions > 2 || !is_small || !(0..springs).all(has_two_ends) {
        return None;
    }
    let mut path = vec![GROUND];
    while let Some(&top) = path.last() {
        let joined = network.springs.ends.iter().take(springs).filter(|ends| ends.contains(&top)).flatten();
        let below = &path[path.len().saturating_sub(2)..];
        let mut above = Vec::from_iter(joined.filter(|end| !below.contains(end)));
        above.dedup();
        match above[..] {
            [] => break,
            [next] if !path.contains(&next) => path.push(next),
            _ => return None,
        }
    }
    (path.len() > network.body_count()).then(|| path[1..].iter().map(|&body| body as usize).collect())
}
