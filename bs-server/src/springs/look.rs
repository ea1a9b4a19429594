//! The motion of a few bodies, fetched in a round of its own, which costs far less than a snapshot.

use bs_diagnostic::Result;
use bs_physics::{Field, Motion, RowSteps, Spans};
use bs_protocol::{Glance, NewState, Next, Rewind};

use super::faults::misfit;
use super::split::Piece;

pub(super) struct Look {
    /// In the client's order, with any repeats.
    bodies: Vec<usize>,
    wanted: Spans,
    /// Whether its answer is a `Glance`, and not only the motion.
    pub(super) is_glance: bool,
}

impl Look {
    /// Bodies that a model of `count` bodies does not have are left out.
    pub(super) fn new(mut bodies: Vec<usize>, count: usize, is_glance: bool) -> Look {
        bodies.retain(|&body| body < count);
        Look { wanted: bodies.iter().copied().collect(), bodies, is_glance }
    }

    pub(super) fn requests(&self, pieces: &[Piece], rows: RowSteps) -> Vec<Next> {
        let request = |piece: &Piece| {
            let look = Some(piece.owned.bodies.ranks_of(&self.wanted));
            Next {
                steps: 0,
                rows,
                halo: Vec::new(),
                retime: None,
                inputs: Vec::new(),
                wants_statistics: false,
                rewind: Rewind::Never,
                look,
            }
        };
        pieces.iter().map(request).collect()
    }

    pub(super) fn motion(&self, pieces: &[Piece], replies: &[NewState], dimensions: usize) -> Result<Motion> {
        let mut axes = vec![vec![0.0; self.wanted.len()]; 2 * dimensions];
        for (piece, reply) in pieces.iter().zip(replies) {
            let places = self.wanted.ranks_of(&piece.owned.bodies);
            if reply.values.len() != axes.len() * places.len() {
                return Err(misfit());
            }
            for (axis, values) in axes.iter_mut().zip(reply.values.chunks(places.len().max(1))) {
                places.iter().zip(values).for_each(|(place, &value)| axis[place] = value);
            }
        }
        let ranks = self.ranks();
        let in_order = |axis: &Vec<f64>| Field::from_iter(ranks.iter().map(|&rank| axis[rank]));
        let (u, v) = axes.split_at(dimensions);
        Ok(Motion { u: u.iter().map(in_order).collect(), v: v.iter().map(in_order).collect() })
    }

    pub(super) fn glance(&self, pieces: &[Piece], step: u64, motion: Motion, broken: Spans) -> Glance {
        let mut blocks = vec![0; self.wanted.len()];
        for (block, piece) in (0..).zip(pieces) {
            self.wanted.ranks_of(&piece.owned.bodies).ranges().for_each(|ranks| blocks[ranks].fill(block));
        }
        let ends = |Piece { owned, .. }: &Piece| match owned.bodies.len() {
            0 => [0, 0],
            count => [0, count - 1].map(|rank| owned.bodies.nth(rank)),
        };
        let blocks = self.ranks().into_iter().map(|rank| blocks[rank]).collect();
        Glance { step, motion, blocks, block_ends: pieces.iter().map(ends).collect(), broken }
    }

    /// The place of each of `bodies` in `wanted`.
    fn ranks(&self) -> Vec<usize> {
        match self.bodies.is_sorted_by(|a, b| a < b) {
            true => (0..self.bodies.len()).collect(),
            false => self.bodies.iter().filter_map(|&body| self.wanted.rank(body)).collect(),
        }
    }
}
