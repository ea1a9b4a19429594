//! The motion of a few bodies, fetched in a round of its own, which costs far less than a snapshot.

use std::time::Duration;

use bs_diagnostic::Result;
use bs_physics::{Field, Motion, RowSteps, Spans};
use bs_protocol::{Glance, NewState, Next, Rewind};

use super::faults::misfit;
use super::split::Piece;

pub(super) struct Look {
    /// In the client's order, with any repeats.
    bodies: Vec<usize>,
    /// Whether its answer is a `Glance`, and not only the motion.
    pub(super) is_glance: bool,
}

impl Look {
    /// Bodies that a model of `count` bodies does not have are left out.
    pub(super) fn new(mut bodies: Vec<usize>, count: usize, is_glance: bool) -> Look {
        bodies.retain(|&body| body < count);
        Look { bodies, is_glance }
    }
}

/// Where a split has the bodies of a look. A film or a page looks at the same ones again and again, so it is kept.
#[derive(Default)]
pub(super) struct Sources {
    bodies: Vec<usize>,
    /// For each block, the ranks among its own of the bodies that it is asked for.
    asked: Vec<Spans>,
    /// For each of `bodies`, its block, and its place in that block's answer.
    places: Vec<(u32, usize)>,
}

impl Sources {
    pub(super) fn requests(&mut self, look: &Look, pieces: &[Piece], rows: RowSteps) -> Vec<Next> {
        if self.asked.is_empty() || self.bodies != look.bodies {
            *self = Sources::new(look.bodies.clone(), pieces);
        }
        let request = |asked: &Spans| Next {
            steps: 0,
            rows,
            halo: Vec::new(),
            retime: None,
            inputs: Vec::new(),
            wants_statistics: false,
            rewind: Rewind::Never,
            look: Some(asked.clone()),
        };
        self.asked.iter().map(request).collect()
    }

    fn new(bodies: Vec<usize>, pieces: &[Piece]) -> Sources {
        let wanted: Spans = bodies.iter().copied().collect();
        let mut by_rank = vec![(0, 0); wanted.len()];
        for (block, piece) in (0..).zip(pieces) {
            for (place, rank) in wanted.ranks_of(&piece.owned.bodies).iter().enumerate() {
                by_rank[rank] = (block, place);
            }
        }
        Sources {
            asked: pieces.iter().map(|piece| piece.owned.bodies.ranks_of(&wanted)).collect(),
            places: bodies.iter().filter_map(|&body| Some(by_rank[wanted.rank(body)?])).collect(),
            bodies,
        }
    }

    /// From the answers to the last `requests`, which have the displacements and then the velocities, axis by axis.
    pub(super) fn motion(&self, replies: &[NewState], dimensions: usize) -> Result<Motion> {
        let counts = Vec::from_iter(self.asked.iter().map(Spans::len));
        if !replies
            .iter()
            .map(|reply| reply.values.len())
            .eq(counts.iter().map(|count| 2 * dimensions * count))
        {
            return Err(misfit());
        }
        let field = |array: usize| {
            let value = |&(block, place): &(u32, usize)| {
                replies[block as usize].values[array * counts[block as usize] + place]
            };
            Field::from_iter(self.places.iter().map(value))
        };
        Ok(Motion {
            u: (0..dimensions).map(field).collect(),
            v: (dimensions..2 * dimensions).map(field).collect(),
        })
    }

    pub(super) fn glance(
        &self,
        pieces: &[Piece],
        step: u64,
        motion: Motion,
        broken: Spans,
        took: Duration,
    ) -> Glance {
        let ends = |Piece { owned, .. }: &Piece| match owned.bodies.len() {
            0 => [0, 0],
            count => [0, count - 1].map(|rank| owned.bodies.nth(rank)),
        };
        let blocks = self.places.iter().map(|&(block, _)| block).collect();
        Glance { step, motion, blocks, block_ends: pieces.iter().map(ends).collect(), broken, took }
    }
}
