//! The exact motion of a linear oscillator of unit mass, under a ground acceleration that is linear between samples.

use std::f64::consts::TAU;

use bs_physics::Record;

#[derive(Clone, Copy, Default)]
pub(crate) struct State {
    pub(crate) u: f64,
    pub(crate) v: f64,
    /// The force for each unit of mass, and its rate of change.
    pub(crate) load: f64,
    pub(crate) ramp: f64,
}

/// Each interval of a record: its load, on a body at rest, and its duration.
pub(crate) fn intervals(record: &Record) -> impl Iterator<Item = (State, f64)> {
    record.times.windows(2).zip(record.values.windows(2)).filter_map(|(times, values)| {
        let duration = times[1] - times[0];
        let load = State { load: -values[0], ramp: (values[0] - values[1]) / duration, ..State::default() };
        (duration > 0.0).then_some((load, duration))
    })
}

/// u'' + 2 decay u' + omega² u = load
#[derive(Clone, Copy)]
pub(crate) struct Oscillator {
    pub(crate) omega: f64,
    pub(crate) decay: f64,
    damped: f64,
    /// The damped period, or the time in which a vibration dies out if that is shorter.
    pub(crate) cycle: f64,
    /// The largest size of `u` that `cross` and `scan` have passed.
    pub(crate) peak: f64,
}

impl Oscillator {
    /// The period is positive, and the damping ratio lies from 0 up to, but not including, 1.
    pub(crate) fn new(period: f64, damping_ratio: f64) -> Oscillator {
        let omega = TAU / period;
        let (decay, damped) = (damping_ratio * omega, omega * (1.0 - damping_ratio * damping_ratio).sqrt());
        Oscillator { omega, decay, damped, cycle: (TAU / damped).min(40.0 / decay.abs()), peak: 0.0 }
    }

    /// The same mass and dashpot, whose motion only `after_short` can give.
    pub(crate) fn without_spring(self) -> Oscillator {
        Oscillator { omega: 0.0, ..self }
    }

    /// Into how many pieces of at most half a radian a time is cut.
    pub(crate) fn pieces(&self, duration: f64) -> f64 {
        (2.0 * duration * self.omega).ceil().max(1.0)
    }

    /// Goes from one sample to the next.
    pub(crate) fn cross(&mut self, start: State, duration: f64) -> State {
        let middle = duration - 2.0 * self.cycle;
        if middle * self.omega < 1.0 {
            return self.scan(start, duration);
        }
        // A line plus a decaying wave has a convex envelope, so its peak is in the first cycle or the last.
        let early = self.scan(start, self.cycle);
        self.scan(self.after_long(early, middle), self.cycle)
    }

    pub(crate) fn scan(&mut self, mut state: State, duration: f64) -> State {
        let pieces = self.pieces(duration);
        for _ in 0..pieces as usize {
            state = self.scan_piece(state, duration / pieces);
        }
        state
    }

    /// A piece is so short that the acceleration changes sign at most once.
    fn scan_piece(&mut self, start: State, duration: f64) -> State {
        let end = self.after_short(start, duration);
        self.peak = self.peak.max(end.u.abs());
        let (first, last) = (self.acceleration(start), self.acceleration(end));
        let reach = duration * duration * (first.abs() + last.abs());
        if start.u.abs().max(end.u.abs()) + reach > self.peak {
            for t in self.reversals(start, duration).into_iter().flatten() {
                self.peak = self.peak.max(self.after_short(start, t).u.abs());
            }
        }
        end
    }

    /// The times within a piece at which the velocity changes sign, in order.
    pub(crate) fn reversals(&self, start: State, duration: f64) -> [Option<f64>; 2] {
        let turn = self.zero_of(|state| self.acceleration(state), start, [0.0, duration]).unwrap_or(duration);
        [[0.0, turn], [turn, duration]].map(|times| self.zero_of(|state| state.v, start, times))
    }

    /// Bisection. A peak is flat, so nine digits of its time give every digit of its height.
    pub(crate) fn zero_of(
        &self,
        quantity: impl Fn(State) -> f64,
        start: State,
        [mut low, mut high]: [f64; 2],
    ) -> Option<f64> {
        let is_positive = |t| quantity(self.after_short(start, t)) > 0.0;
        let ends_positive = is_positive(high);
        if is_positive(low) == ends_positive {
            return None;
        }
        for _ in 0..30 {
            let middle = 0.5 * (low + high);
            *(if is_positive(middle) == ends_positive { &mut high } else { &mut low }) = middle;
        }
        Some(high)
    }

    pub(crate) fn acceleration(&self, state: State) -> f64 {
        state.load - 2.0 * self.decay * state.v - self.omega * self.omega * state.u
    }

    /// The exact solution as a power series, for up to half a radian, where the closed form cancels badly.
    pub(crate) fn after_short(&self, start: State, t: f64) -> State {
        let mut end = State { u: start.u + t * start.v, load: start.load + t * start.ramp, ..start };
        let (mut before, mut derivative, mut load) = (start.v, self.acceleration(start), start.ramp);
        let mut power = t;
        for order in 2..18 {
            end.v += power * derivative;
            power *= t / f64::from(order);
            end.u += power * derivative;
            let next = self.acceleration(State { u: before, v: derivative, load, ramp: 0.0 });
            (before, derivative, load) = (derivative, next, 0.0);
        }
        end
    }

    /// The exact solution in closed form: a line that follows the load, plus a free vibration.
    fn after_long(&self, start: State, t: f64) -> State {
        let stiffness = self.omega * self.omega;
        let drift = start.ramp / stiffness;
        let offset = (start.load - 2.0 * self.decay * drift) / stiffness;
        let (u, v) = (start.u - offset, start.v - drift);
        let fade = libm::exp(-self.decay * t);
        let (sin, cos) = libm::sincos(self.damped * t);
        State {
            u: offset + drift * t + fade * (u * cos + (v + self.decay * u) * sin / self.damped),
            v: drift + fade * (v * cos - (stiffness * u + self.decay * v) * sin / self.damped),
            load: start.load + t * start.ramp,
            ramp: start.ramp,
        }
    }
}
