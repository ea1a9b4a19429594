//! Blocks and their halos, and the routing of state between them.

use bs_physics::{Column, Network, Scheme, Selection, Spans, State, step_cost};

use super::graph::Graph;
use super::partition::{partition, sizes_for};
use super::workers::Division;

/// Deeper halos gain nothing more.
const MOST_STEPS: usize = 1024;
/// In nanoseconds. A halo grows until its repeated work costs as much as this round trip...
const ROUND_TRIP: f64 = 250e3;
/// ...or, if that is deeper, until it is this share of its block.
const NEGLIGIBLE_HALO: f64 = 0.01;

pub(super) struct Piece {
    pub(super) owned: Selection,
    /// With the halo.
    pub(super) whole: Selection,
    pub(super) border: Selection,
    /// Its border and its halo, numbered as in the exchange.
    sent: Selection,
    received: Selection,
    /// Which of the run's columns it reads.
    pub(super) columns: Vec<usize>,
}

pub(super) struct Split {
    pub(super) pieces: Vec<Piece>,
    /// As far as the halos reach.
    pub(super) steps_per_round: u64,
    /// The latest state of all that is in any halo.
    exchange: State,
}

impl Split {
    pub(super) fn new(network: &Network, scheme: &Scheme, columns: &[Column], division: Division) -> Split {
        Split::by_shares(network, scheme, columns, division, &vec![1.0; division.count(network.body_count())])
    }

    /// With a block for each of `shares`, and in proportion to it.
    pub(super) fn by_shares(
        network: &Network,
        scheme: &Scheme,
        columns: &[Column],
        division: Division,
        shares: &[f64],
    ) -> Split {
        let graph = Graph::new(network);
        let parts = shares.len();
        let most_steps = if division == Division::PerBody { 1 } else { MOST_STEPS };
        // A spring's force and losses depend on the final velocity of both its ends, which takes a ring more.
        let spare = usize::from(scheme.tallies.dissipated || columns.iter().any(Column::is_a_force));
        let (rings, body_cost) = (
            scheme.method.properties().reach.rings(),
            step_cost(network, scheme) / network.body_count() as f64,
        );
        let mut halos: Vec<Halo> = partition(network, &graph, &sizes_for(shares, network.body_count()))
            .into_iter()
            .map(|owned| Halo::new(owned, &graph, spare))
            .collect();
        let mut steps = 0;
        while steps == 0 || (steps < most_steps && halos.iter().all(|halo| halo.is_cheap(steps, body_cost))) {
            halos.iter_mut().for_each(|halo| halo.grow(&graph, rings));
            steps += 1;
        }
        let steps_per_round =
            if parts == 1 && division != Division::PerBody { u64::MAX } else { steps as u64 };

        let selections = halos.into_iter().map(|halo| {
            let bodies: Spans = halo.rings.iter().flat_map(Spans::ranges).collect();
            let owned = halo.rings[0].clone();
            (
                Selection { springs: graph.springs_owned_by(&owned), bodies: owned },
                Selection { springs: graph.springs_among(&bodies), bodies },
            )
        });
        let selections: Vec<_> =
            selections.map(|(owned, whole)| (whole.combine(Spans::without, &owned), owned, whole)).collect();
        let shared = Selection {
            bodies: selections.iter().flat_map(|(halo, ..)| halo.bodies.ranges()).collect(),
            springs: selections.iter().flat_map(|(halo, ..)| halo.springs.ranges()).collect(),
        };
        let piece = |(halo, owned, whole): (Selection, Selection, Selection)| Piece {
            border: owned.combine(Spans::intersection, &shared),
            sent: shared.combine(Spans::ranks_of, &owned),
            received: shared.combine(Spans::ranks_of, &halo),
            columns: (0..columns.len()).filter(|&place| columns[place].inside(&owned).is_some()).collect(),
            owned,
            whole,
        };
        Split {
            pieces: selections.into_iter().map(piece).collect(),
            steps_per_round,
            exchange: State::zeros(network, scheme.method, scheme.tallies, &shared),
        }
    }

    pub(super) fn halo(&self, part: usize) -> Vec<f64> {
        self.exchange.pack(&self.pieces[part].received)
    }

    /// Returns whether `border` had the right length.
    pub(super) fn take_border(&mut self, part: usize, border: &[f64]) -> bool {
        let fits = border.len() == self.exchange.packed_len(&self.pieces[part].sent);
        if fits {
            self.exchange.unpack(&self.pieces[part].sent, border);
        }
        fits
    }
}

/// A block, and the bodies one, two and more springs away from it.
struct Halo {
    rings: Vec<Spans>,
    size: usize,
}

impl Halo {
    fn new(owned: Spans, graph: &Graph, rings: usize) -> Halo {
        let mut halo = Halo { rings: vec![owned], size: 0 };
        halo.grow(graph, rings);
        halo
    }

    fn grow(&mut self, graph: &Graph, rings: usize) {
        for _ in 0..rings {
            // The neighbours of a ring lie in it, in the one before, or in the next.
            let next = match &self.rings[..] {
                [.., last] if last.is_empty() => return,
                [.., before, last] => {
                    graph.neighbours(&last.without(&graph.anchors)).without(last).without(before)
                }
                [owned] => graph.neighbours(owned).without(owned),
                [] => return,
            };
            self.size += next.len();
            self.rings.push(next);
        }
    }

    fn is_cheap(&self, steps: usize, body_cost: f64) -> bool {
        (steps * self.size) as f64 * body_cost < ROUND_TRIP
            || (self.size as f64) < NEGLIGIBLE_HALO * self.rings[0].len() as f64
    }
}
