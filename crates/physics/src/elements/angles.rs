//! The angles of a network. Each is a linear spring from its corner to one end, with a third body.
//!
//! Its stretch is the change of angle times a length, the `scale`, and its stiffness is `k` over the square of that.
//! So it has the units of any other spring, and bounds and tolerances may mix the two.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::bend::{Arms, Bend};
use super::vector::norm;
use crate::{Field, Spans};

/// A turn that is smaller at rest comes from the rounding of places.
const ROUNDED_TURN: f64 = 1e-9;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Angles {
    /// The spring that is the first of them. The others follow it.
    first: usize,
    pub(crate) thirds: Vec<u32>,
    /// From the corner to each end at rest, in units of the scale.
    pub(crate) arms: [[Field; 3]; 2],
    pub(crate) scale: Field,
    /// π less the angle at which it is at ease.
    pub(crate) turn: Field,
}

impl Angles {
    /// Adds the angle that is `spring`. Without an `angle`, it is at ease as its `arms` lie. Returns its scale.
    pub fn push(&mut self, spring: usize, third: u32, arms: Arms, angle: Option<f64>) -> f64 {
        let scale = norm(&arms[0]).min(norm(&arms[1]));
        let arms = arms.map(|arm| arm.map(|part| part / scale));
        let at_rest = || Some(Bend::new(arms).turn()).filter(|&turn| turn > ROUNDED_TURN).unwrap_or(0.0);
        self.first = spring - self.thirds.len();
        self.thirds.push(third);
        let parts = self.arms.as_flattened_mut().iter_mut().zip(arms.as_flattened());
        parts.for_each(|(field, &part)| field.push(part));
        self.scale.push(scale);
        self.turn.push(angle.map_or_else(at_rest, |angle| std::f64::consts::PI - angle));
        scale
    }

    pub fn springs(&self) -> Range<usize> {
        self.first..self.first + self.thirds.len()
    }

    #[inline]
    pub(super) fn row(&self, spring: usize) -> usize {
        spring - self.first
    }

    pub(super) fn arms_at_rest(&self, row: usize) -> Arms {
        self.arms.each_ref().map(|arm| arm.each_ref().map(|field| field.get(row)))
    }

    /// Those among `springs`, with each body numbered by `rank`.
    pub(super) fn select(&self, springs: &Spans, rank: impl Fn(u32) -> u32) -> Angles {
        let rows: Spans =
            springs.within(self.springs()).map(|it| self.row(it.start)..self.row(it.end)).collect();
        let Some(first) = rows.iter().next().and_then(|row| springs.rank(self.first + row)) else {
            return Angles::default();
        };
        Angles {
            first,
            thirds: rows.iter().map(|row| rank(self.thirds[row])).collect(),
            arms: self.arms.each_ref().map(|arm| arm.each_ref().map(|field| field.select(&rows))),
            scale: self.scale.select(&rows),
            turn: self.turn.select(&rows),
        }
    }
}
