//! Follows the path of equilibria as the control moves.
//!
//! Each piece of the way is predicted along the tangent and corrected by Newton's iteration. A piece that needs a large
//! correction is halved. That finds the corners, at which some springs begin to unload, and it tells a snap-back, whose
//! jump no halving makes smaller.

use bs_diagnostic::is_cancelled;
use bs_physics::{State, dot};

use super::equations::{Equations, Point};
use crate::numbers::largest;

/// A correction may be this share of a step's movement, or ten times this share of its own piece's.
const MOST_CORRECTION: f64 = 1e-3;
/// Pieces longer than `FINE` steps are also halved if the factor is out by this share of its peak.
const MOST_FACTOR_CORRECTION: f64 = 1e-4;
const FINE: f64 = 1e-3;
/// As a share of a step.
const SHORTEST_PIECE: f64 = 1e-9;
/// A correction of so many times the most that is allowed.
const RUNAWAY: f64 = 1e7;
const MOST_PIECES: usize = 1_000_000;
const MOST_ITERATIONS: usize = 16;

/// Why the control can go no further.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Standstill {
    /// The path goes on only with the control moving back.
    SnapBack,
    NoBalance,
    /// This spring would break.
    Breaks(usize),
}

pub(super) struct Path<'a> {
    pub(super) equations: Equations<'a>,
    /// At `point`, and committed there.
    pub(super) state: State,
    pub(super) point: Point,
    heading: Point,
    /// The largest movement for each unit of the control's, at the start.
    gearing: f64,
    /// What the scaled forces have done.
    pub(super) work: f64,
    /// Where the control was when the path first became unstable.
    pub(super) unstable_from: Option<f64>,
    seems_unstable: bool,
}

impl<'a> Path<'a> {
    /// `state` is in balance with no load. None if the load does not move the control.
    pub(super) fn new(mut equations: Equations<'a>, mut state: State) -> Option<Self> {
        let u = equations.freedoms.owners.iter().map(|&(body, axis)| state.u[axis][body]).collect();
        let point = Point { u, factor: 0.0 };
        equations.evaluate(&mut state, &point, false);
        equations.freedoms.network.commit(&mut state, 0.0);
        let heading = equations.heading()?;
        let gearing = largest(&heading.u);
        Some(Path {
            equations,
            state,
            point,
            heading,
            gearing,

            work: 0.0,
            unstable_from: None,
            seems_unstable: false,
        })
    }

    pub(super) fn position(&self) -> f64 {
        self.point.u[self.equations.control]
    }

    /// Takes the control to `target`, or as near as it can. `step` is the length against which errors are weighed.
    pub(super) fn go_to(&mut self, target: f64, step: f64) -> Result<(), Standstill> {
        let (mut piece, mut standstill) = ((target - self.position()).abs(), Standstill::NoBalance);
        for _ in 0..MOST_PIECES {
            let left = target - self.position();
            if left == 0.0 {
                return Ok(());
            }
            let end =
                if left.abs() <= 1.001 * piece { target } else { self.position() + piece.copysign(left) };
            if end == self.position() || is_cancelled() {
                break;
            }
            match self.attempt(end, step) {
                Ok(point) => {
                    self.accept(point);
                    piece *= 2.0;
                }
                Err(cause) => {
                    standstill = cause;
                    piece = 0.5 * piece.min(left.abs());
                    if piece < SHORTEST_PIECE * step {
                        break;
                    }
                }
            }
        }
        self.equations.evaluate(&mut self.state, &self.point, false);
        // The brink of a snap-back is unstable too, which is no news.
        self.unstable_from = self.unstable_from.filter(|u| (u - self.position()).abs() > FINE * step);
        Err(standstill)
    }

    /// The balance with the control at `end`, if that lies on the path.
    fn attempt(&mut self, end: f64, step: f64) -> Result<Point, Standstill> {
        let (length, predicted) = ((end - self.position()).abs(), self.ahead(&self.heading, end));
        let allowed = MOST_CORRECTION * (step * self.gearing).max(10.0 * length * largest(&self.heading.u));
        let mut softening = None;
        let found = self.balance(predicted.clone(), &mut softening).or_else(|| {
            // When one spring begins to soften, those that were yielding unload. Newton alone may never try that.
            self.equations.evaluate(&mut self.state, softening.as_ref()?, true);
            let heading = self.equations.heading()?;
            self.balance(self.ahead(&heading, end), &mut None)
        });
        let Some(point) = found else {
            return Err(if softening.is_some() { Standstill::SnapBack } else { Standstill::NoBalance });
        };
        let jump = point.u.iter().zip(&predicted.u).fold(0.0, |most, (a, b)| f64::max(most, (a - b).abs()));
        let peak = self.equations.peak_factor.max(point.factor.abs());
        let is_resolved =
            length <= FINE * step || (point.factor - predicted.factor).abs() <= MOST_FACTOR_CORRECTION * peak;
        match jump {
            _ if jump <= allowed && is_resolved => {
                let u = |body: usize, axis: usize| self.state.u[axis][body];
                let breaking = self.equations.freedoms.network.overstretched(u);
                breaking.first().map_or(Ok(point), |&spring| Err(Standstill::Breaks(spring)))
            }
            // A mechanism that runs away is no branch of the path.
            _ if jump > RUNAWAY * allowed => Err(Standstill::NoBalance),
            _ => Err(Standstill::SnapBack),
        }
    }

    /// Where a `heading` leads, with the control at `end`.
    fn ahead(&self, heading: &Point, end: f64) -> Point {
        let mut point = self.point.clone();
        point.add(end - self.position(), heading);
        point.u[self.equations.control] = end;
        point
    }

    /// Newton's iteration from `point`. It keeps the first trial at which a spring is `softening`.
    fn balance(&mut self, mut point: Point, softening: &mut Option<Point>) -> Option<Point> {
        for iteration in 0..MOST_ITERATIONS {
            let is_balanced = self.equations.evaluate(&mut self.state, &point, false);
            if self.equations.softens && softening.is_none() {
                *softening = Some(point.clone());
            }
            // The prediction carries a little of the matrix's trace, so it is always corrected once.
            if is_balanced && iteration > 0 {
                return Some(point);
            }
            let Some(correction) = self.equations.correction() else { return is_balanced.then_some(point) };
            point.add(1.0, &correction);
        }
        None
    }

    fn accept(&mut self, point: Point) {
        let equations = &mut self.equations;
        equations.evaluate(&mut self.state, &point, false);
        equations.freedoms.network.commit(&mut self.state, 0.0);
        let moved = dot(&equations.pattern, &point.u) - dot(&equations.pattern, &self.point.u);
        self.work += 0.5 * (self.point.factor + point.factor) * moved;
        equations.peak_factor = equations.peak_factor.max(point.factor.abs());
        if let Some(heading) = equations.heading() {
            // One point is no proof: just past a corner, the springs that are about to unload have yet to do so.
            let is_unstable = self.unstable_from.is_none() && equations.is_unstable(&heading);
            if std::mem::replace(&mut self.seems_unstable, is_unstable) && is_unstable {
                self.unstable_from = Some(self.point.u[equations.control]);
            }
            self.heading = heading;
        }
        self.point = point;
    }
}
