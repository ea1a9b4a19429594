//! Keeps a network's list of forces down to those that act about now, so that a force costs nothing while it is off.

use std::ops::Range;

use crate::{Clock, Force};

/// Steps on either side that a step's forces may look into: its stages, and the intervals that they stand for.
const REACH: f64 = 4.0;

pub(crate) struct Timetable {
    /// The forces that have not begun, with their places in the model's order. The next to begin is the last.
    waiting: Vec<(usize, Force)>,
    /// The places of those that act.
    places: Vec<usize>,
    next_change: f64,
}

impl Timetable {
    /// Takes all the forces out of `forces`.
    pub(crate) fn new(forces: &mut Vec<Force>) -> Timetable {
        let mut waiting = Vec::from_iter(forces.drain(..).enumerate());
        waiting.sort_by(|(_, a), (_, b)| b.start.total_cmp(&a.start));
        Timetable { waiting, places: Vec::new(), next_change: f64::NEG_INFINITY }
    }

    /// Makes `acting` the forces for the steps that follow those in `counts`, in the model's order, and returns whether
    /// they have changed. Time must not go back.
    #[inline]
    pub(crate) fn update(&mut self, acting: &mut Vec<Force>, clock: &Clock, counts: Range<u64>) -> bool {
        if self.next_change == f64::INFINITY {
            return false;
        }
        let (first, last, reach) = (clock.time(counts.start), clock.time(counts.end), REACH * clock.step());
        if last < self.next_change {
            return false;
        }
        let mut forces = Vec::from_iter(self.places.drain(..).zip(acting.drain(..)));
        forces.extend(std::iter::from_fn(|| self.waiting.pop_if(|(_, force)| force.start - reach <= last)));
        forces.retain(|(_, force)| first < force.end + reach);
        forces.sort_by_key(|&(place, _)| place);
        (self.places, *acting) = forces.into_iter().unzip();
        let next_start = self.waiting.last().map_or(f64::INFINITY, |(_, force)| force.start - reach);
        self.next_change = acting.iter().map(|force| force.end + reach).fold(next_start, f64::min);
        true
    }
}
