//! A force that is linear between points, and goes on with the slopes at its ends.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Curve {
    /// Two or more of `[stretch, force]`, in the order of their stretches.
    points: Vec<[f64; 2]>,
    pieces: Vec<Piece>,
}

/// The line that leaves one point.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Piece {
    pub(crate) stretch: f64,
    pub(crate) force: f64,
    pub(crate) slope: f64,
    /// The area under the curve from no stretch to this one.
    pub(crate) energy: f64,
}

impl Curve {
    /// It takes two points or more, whose stretches rise.
    pub fn new(points: Vec<[f64; 2]>) -> Curve {
        let mut energy = 0.0;
        let piece = |pair: &[[f64; 2]]| {
            let ([stretch, force], [next_stretch, next_force]) = (pair[0], pair[1]);
            let piece =
                Piece { stretch, force, slope: (next_force - force) / (next_stretch - stretch), energy };
            energy += 0.5 * (force + next_force) * (next_stretch - stretch);
            piece
        };
        let mut curve = Curve { pieces: points.windows(2).map(piece).collect(), points };
        let Piece { stretch, force, slope, energy } = curve.piece_at(0.0);
        let at_zero = energy - stretch * (force - 0.5 * slope * stretch);
        curve.pieces.iter_mut().for_each(|piece| piece.energy -= at_zero);
        curve
    }

    /// From the origin through `points`, and flat past the last.
    pub fn backbone(points: &[[f64; 2]]) -> Curve {
        let beyond = points.last().map(|&[stretch, force]| [2.0 * stretch, force]);
        Curve::new([[0.0; 2]].iter().chain(points).copied().chain(beyond).collect())
    }

    /// No force at any stretch.
    pub(crate) fn zero() -> Curve {
        Curve::backbone(&[[1.0, 0.0]])
    }

    pub fn points(&self) -> &[[f64; 2]] {
        &self.points
    }

    /// At a point it is the steeper of the two that meet there.
    #[inline]
    pub(crate) fn piece_at(&self, stretch: f64) -> Piece {
        let place = self.pieces[1..].partition_point(|piece| piece.stretch <= stretch);
        let piece = self.pieces[place];
        match self.pieces[..place].last() {
            Some(before) if piece.stretch == stretch => {
                Piece { slope: piece.slope.max(before.slope), ..piece }
            }
            _ => piece,
        }
    }

    pub(crate) fn first_slope(&self) -> f64 {
        self.pieces[0].slope
    }

    pub(crate) fn steepest_slope(&self) -> f64 {
        self.pieces.iter().map(|piece| piece.slope).fold(0.0, f64::max)
    }

    /// Whether the force has the sign of the stretch everywhere.
    pub(crate) fn restores(&self) -> bool {
        let Piece { stretch, force, slope, .. } = self.piece_at(0.0);
        let ends = [self.pieces.first(), self.pieces.last()];
        (force - slope * stretch).abs() <= 1e-14 * force.abs()
            && self.points.iter().all(|[stretch, force]| stretch * force >= 0.0)
            && ends.into_iter().flatten().all(|end| end.slope >= 0.0)
    }
}
