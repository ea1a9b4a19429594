//! The motion of a few bodies, fetched in a round of its own, which costs far less than a snapshot.

use bs_diagnostic::Result;
use bs_physics::{Field, Motion, RowSteps, Spans};
use bs_protocol::{NewState, Next, Rewind};

use super::faults::misfit;
use super::split::Piece;

pub(super) struct Look {
    /// In the client's order, with any repeats.
    bodies: Vec<usize>,
    wanted: Spans,
}

impl Look {
    /// Bodies that a model of `count` bodies does not have are left out.
    pub(super) fn new(mut bodies: Vec<usize>, count: usize) -> Look {
        bodies.retain(|&body| body < count);
        Look { wanted: bodies.iter().copied().collect(), bodies }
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
        let in_order = |axis: &Vec<f64>| {
            Field::from_iter(self.bodies.iter().filter_map(|&body| Some(axis[self.wanted.rank(body)?])))
        };
        let (u, v) = axes.split_at(dimensions);
        Ok(Motion { u: u.iter().map(in_order).collect(), v: v.iter().map(in_order).collect() })
    }
}
