//! The strength at which an elastoplastic oscillator reaches a ductility: its peak displacement over that at yield.
//!
//! Between the instants at which it yields and unloads, its motion is that of a linear oscillator, with or without
//! its spring. Those instants are found by bisection, so no timestep enters the result.

use bs_physics::Record;

use crate::oscillator::{Oscillator, State, intervals};
use crate::spectrum::peak_displacement;

/// No strength below this share of the elastic one is tried.
pub const WEAKEST_SHARE: f64 = 1e-4;
/// The least and the greatest share by which the search lowers the strength.
const STRIDES: [f64; 2] = [0.002, 0.02];
const BISECTIONS: usize = 20;

/// The highest strength for a unit mass at which the ductility, of 1 or more, is reached. None if no strength does.
/// The work grows with the number of periods in the record.
pub fn yield_strength(record: &Record, period: f64, damping_ratio: f64, ductility: f64) -> Option<f64> {
    let elastic = Oscillator::new(period, damping_ratio);
    let elastic_strength = elastic.omega * elastic.omega * peak_displacement(record, period, damping_ratio);
    if !elastic_strength.is_normal() {
        return None;
    } else if ductility == 1.0 {
        return Some(elastic_strength);
    }
    // As a share of the ductility asked.
    let reached = |strength| Elastoplastic::new(elastic, strength).ductility(record, ductility) / ductility;
    // A weaker oscillator may yield less, so the search comes down from above, and slows where it is close.
    let (mut high, mut share) = (elastic_strength, 1.0 / ductility);
    let mut low = loop {
        let lower = high * (1.0 - (0.1 * (1.0 - share)).clamp(STRIDES[0], STRIDES[1]));
        if lower.is_nan() || lower < WEAKEST_SHARE * elastic_strength {
            return None;
        }
        share = reached(lower);
        if share >= 1.0 {
            break lower;
        }
        high = lower;
    };
    for _ in 0..BISECTIONS {
        let middle = low.midpoint(high);
        *(if reached(middle) >= 1.0 { &mut low } else { &mut high }) = middle;
    }
    Some(low)
}

/// `after_short` for one duration, as the matrix that it is. Most records need only the one.
#[derive(Default)]
struct Transition {
    duration: f64,
    /// What becomes of a unit of `u`, `v`, `load` and `ramp`.
    columns: [State; 4],
}

impl Transition {
    fn after(&mut self, oscillator: &Oscillator, start: State, duration: f64) -> State {
        // Even intervals differ by the rounding of their times.
        if (duration - self.duration).abs() > 1e-10 * duration {
            let rest = State::default();
            let units = [
                State { u: 1.0, ..rest },
                State { v: 1.0, ..rest },
                State { load: 1.0, ..rest },
                State { ramp: 1.0, ..rest },
            ];
            *self =
                Transition { duration, columns: units.map(|unit| oscillator.after_short(unit, duration)) };
        }
        let [of_u, of_v, of_load, of_ramp] = &self.columns;
        State {
            u: of_u.u * start.u + of_v.u * start.v + (of_load.u * start.load + of_ramp.u * start.ramp),
            v: of_u.v * start.u + of_v.v * start.v + (of_load.v * start.load + of_ramp.v * start.ramp),
            load: start.load + duration * start.ramp,
            ramp: start.ramp,
        }
    }
}

struct Elastoplastic {
    elastic: Oscillator,
    /// While it yields, the spring is a constant force.
    plastic: Oscillator,
    elastic_piece: Transition,
    plastic_piece: Transition,
    strength: f64,
    yield_stretch: f64,
    /// Its `u` is the elastic part of the displacement.
    state: State,
    /// The plastic part, and its largest size so far.
    slip: f64,
    peak_slip: f64,
    /// 1 or -1 while it yields that way.
    yielding: Option<f64>,
}

impl Elastoplastic {
    fn new(elastic: Oscillator, strength: f64) -> Elastoplastic {
        Elastoplastic {
            elastic,
            plastic: elastic.without_spring(),
            elastic_piece: Transition::default(),
            plastic_piece: Transition::default(),
            strength,
            yield_stretch: strength / (elastic.omega * elastic.omega),
            state: State::default(),
            slip: 0.0,
            peak_slip: 0.0,
            yielding: None,
        }
    }

    /// During the record and after it, or as soon as it is `enough`.
    fn ductility(mut self, record: &Record, enough: f64) -> f64 {
        let enough_slip = (enough - 1.0) * self.yield_stretch;
        // In free vibration it starts to yield within a cycle or never, and only once.
        for (load, duration) in intervals(record).chain([(State::default(), self.elastic.cycle)]) {
            self.state = State { u: self.state.u, v: self.state.v, ..load };
            let pieces = self.elastic.pieces(duration);
            (0..pieces as usize).for_each(|_| self.cross_piece(duration / pieces));
            if self.peak_slip >= enough_slip {
                return enough;
            }
        }
        if let Some(direction) = self.yielding {
            self.add_slip(direction * self.braking_distance());
        }
        1.0 + self.peak_slip / self.yield_stretch
    }

    fn cross_piece(&mut self, duration: f64) {
        let end = match self.yielding {
            None => self.elastic_piece.after(&self.elastic, self.state, duration),
            Some(direction) => {
                let start = self.sliding(direction);
                self.plastic_piece.after(&self.plastic, start, duration)
            }
        };
        if !self.may_switch(end, duration) {
            return self.move_to(end, duration);
        }
        let mut left = duration;
        while left > 0.0 {
            left -= match self.yielding {
                None => self.until_yield(left),
                Some(direction) => self.until_unloading(direction, left),
            };
        }
    }

    /// A cheap test, which errs towards yes.
    fn may_switch(&self, end: State, duration: f64) -> bool {
        let accelerations = |oscillator: &Oscillator, start| {
            oscillator.acceleration(start).abs() + oscillator.acceleration(end).abs()
        };
        match self.yielding {
            None => {
                let reach = 0.25 * duration * duration * accelerations(&self.elastic, self.state);
                self.state.u.abs().max(end.u.abs()) + reach > self.yield_stretch
            }
            Some(direction) => {
                let slowest = (direction * self.state.v).min(direction * end.v);
                slowest < duration * accelerations(&self.plastic, self.sliding(direction))
            }
        }
    }

    /// The state as `plastic` takes it, whose `u` counts the slip from now.
    fn sliding(&self, direction: f64) -> State {
        State { u: 0.0, load: self.state.load - direction * self.strength, ..self.state }
    }

    /// `end` came from `elastic`, or from `plastic` while it yields.
    fn move_to(&mut self, end: State, duration: f64) {
        if self.yielding.is_none() {
            self.state = end;
        } else {
            self.add_slip(end.u);
            self.state = State { v: end.v, load: self.state.load + duration * self.state.ramp, ..self.state };
        }
    }

    fn add_slip(&mut self, slip: f64) {
        self.slip += slip;
        self.peak_slip = self.peak_slip.max(self.slip.abs());
    }

    /// Moves on until it yields, or for `most`, and returns the time taken.
    fn until_yield(&mut self, most: f64) -> f64 {
        let (oscillator, start, limit) = (self.elastic, self.state, self.yield_stretch);
        let excess = |state: State| state.u.abs() - limit;
        // It moves one way between two reversals, so it is furthest out at one of them or at the end.
        let mut ends = oscillator.reversals(start, most).into_iter().flatten().chain([most]);
        let beyond = ends.find(|&t| excess(oscillator.after_short(start, t)) > 0.0);
        let yields_at = beyond.and_then(|t| oscillator.zero_of(excess, start, [0.0, t]));
        let taken = yields_at.unwrap_or(most);
        self.state = oscillator.after_short(start, taken);
        if yields_at.is_some() {
            let direction = self.state.u.signum();
            self.add_slip(self.state.u - direction * limit);
            self.state.u = direction * limit;
            self.yielding = Some(direction);
        }
        taken
    }

    /// Slides on until it turns back, or for `most`, and returns the time taken.
    fn until_unloading(&mut self, direction: f64, most: f64) -> f64 {
        let start = self.sliding(direction);
        let unloads_at = match direction * start.v > 0.0 {
            true => self.plastic.reversals(start, most).into_iter().flatten().next(),
            false => Some(0.0),
        };
        let taken = unloads_at.unwrap_or(most);
        self.move_to(self.plastic.after_short(start, taken), taken);
        self.yielding = self.yielding.filter(|_| unloads_at.is_none());
        taken
    }

    /// With no load, v' = -strength - 2 decay v.
    fn braking_distance(&self) -> f64 {
        let speed = self.state.v.abs();
        let x = 2.0 * self.elastic.decay * speed / self.strength;
        let share = if x < 1e-4 { 0.5 - x / 3.0 } else { (x - libm::log1p(x)) / (x * x) };
        share * speed * speed / self.strength
    }
}
