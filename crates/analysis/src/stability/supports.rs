//! How far steady loads can move their bodies: no further than some path of springs to a fixed place can stretch.

use bs_physics::{Force, Signal, SpringLaw, norm};

use super::tangents::Tangents;

/// In a larger model one spring's share of the energy is so small that a closer bound would catch little more.
const MOST_SPRINGS: usize = 1000;

/// The spring that holds a body back.
struct Support<'a> {
    body: usize,
    /// The body at its other end, unless that is the ground.
    from: Option<usize>,
    law: SpringLaw<'a>,
    /// The sign of its stretch as the body moves away.
    side: f64,
    /// How far the body can move against the other end before the stretch passes zero.
    play: f64,
}

/// The supports against one sense of movement, each after that of its other end, and every body's load in that sense.
struct Tree<'a> {
    supports: Vec<Support<'a>>,
    loads: Vec<f64>,
}

pub(super) struct Supports<'a>(Vec<Tree<'a>>);

impl<'a> Supports<'a> {
    /// Against gravity and the constant `forces`. None if a loaded body has no support.
    pub(super) fn new(tangents: &Tangents<'a>, forces: &[&Force]) -> Option<Self> {
        let network = tangents.network;
        if network.spring_count() > MOST_SPRINGS || network.body_count() > 2 * MOST_SPRINGS {
            return None;
        }
        // A support has two ends, and whatever has no mass is taken to stay in its place.
        if !network.springs.shapes.is_empty() || !network.joints().is_empty() {
            return None;
        }
        let mut loads =
            Vec::from_iter(network.bodies.mass.iter().map(|mass| network.gravity.map(|g| mass * g)));
        for force in forces {
            let Signal::Constant(value) = force.value else { return None };
            for body in force.bodies.iter() {
                (0..3).for_each(|axis| loads[body][axis] += value * force.direction[axis]);
            }
        }
        let along = |sense: f64| match network.dimensions {
            1 => Vec::from_iter(loads.iter().map(|load| (sense * load[0]).max(0.0))),
            _ => Vec::from_iter(loads.iter().map(|load| norm(load))),
        };
        let senses = if network.dimensions == 1 { &[1.0, -1.0][..] } else { &[1.0] };
        senses
            .iter()
            .map(|&sense| Tree::new(tangents, sense, along(sense)))
            .collect::<Option<_>>()
            .map(Supports)
    }

    /// The most work that the loads do while no spring stores more than `energy`.
    pub(super) fn most_work(&self, energy: f64) -> f64 {
        let mut work = 0.0;
        for Tree { supports, loads } in &self.0 {
            let mut moved = vec![0.0; loads.len()];
            for &Support { body, from, law, side, play } in supports {
                moved[body] = from.map_or(0.0, |from| moved[from]) + play + farthest(law, side, energy);
                work += if loads[body] > 0.0 { loads[body] * moved[body] } else { 0.0 };
            }
        }
        work
    }
}

impl<'a> Tree<'a> {
    fn new(&Tangents { network, initial, .. }: &Tangents<'a>, sense: f64, loads: Vec<f64>) -> Option<Self> {
        if loads.iter().all(|&load| load == 0.0) {
            return Some(Tree { supports: Vec::new(), loads });
        }
        let count = loads.len();
        // What could hang from each body, and last from the ground.
        let mut hanging = Vec::from_iter((0..=count).map(|_| Vec::new()));
        for (element, law) in network.elements().zip(network.springs.laws.all()) {
            let strain = element.strain(initial.displacements());
            for body in element.bodies() {
                let from = element.bodies().find(|&other| other != body);
                let (side, play) = match strain.distance {
                    // The body may swing right round the other end.
                    Some(distance) => (1.0, 2.0 * distance - strain.stretch),
                    None => {
                        let side = strain.rate(|moved: usize, _| if moved == body { sense } else { 0.0 });
                        (side, -side * strain.stretch)
                    }
                };
                // A spring that yields or breaks can stretch without storing more.
                let holds = !law.has_history() && !network.springs.can_break(element.spring);
                if holds && farthest(law, side, f64::MIN_POSITIVE).is_finite() {
                    hanging[from.unwrap_or(count)].push(Support { body, from, law, side, play });
                }
            }
        }
        let mut is_reached = Vec::from_iter(network.bodies.mass.iter().map(|mass| mass == 0.0));
        let mut reached = Vec::from_iter((0..count).filter(|&body| is_reached[body]).chain([count]));
        let (mut supports, mut next) = (Vec::new(), 0);
        while let Some(&from) = reached.get(next) {
            for support in std::mem::take(&mut hanging[from]) {
                if !std::mem::replace(&mut is_reached[support.body], true) {
                    reached.push(support.body);
                    supports.push(support);
                }
            }
            next += 1;
        }
        (0..count).all(|body| is_reached[body] || loads[body] == 0.0).then_some(Tree { supports, loads })
    }
}

/// A size of stretch, on one `side`, at which the spring stores more than `energy`. It is infinite if there is none.
fn farthest(law: SpringLaw, side: f64, energy: f64) -> f64 {
    if let Some((tether, length)) = law.tether() {
        return tether.max_length + length;
    } else if law.program().is_some() {
        // A potential need not be zero with no stretch.
        return f64::INFINITY;
    }
    // Positive numbers are in the order of their bits, so the leading sixteen place one within 7%.
    let size = |leading: u64| f64::from_bits(leading << 48);
    let (mut within, mut beyond) = (0, f64::INFINITY.to_bits() >> 48);
    while beyond - within > 1 {
        let middle = (within + beyond) / 2;
        *if law.static_energy(side * size(middle)) > energy { &mut beyond } else { &mut within } = middle;
    }
    size(beyond)
}
