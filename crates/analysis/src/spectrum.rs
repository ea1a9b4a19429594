//! The peak responses of a linear oscillator that starts at rest, at any instant during or after a record.
//!
//! The period is positive, and the damping ratio lies from 0 up to, but not including, 1.

use bs_physics::Record;

use crate::oscillator::{Oscillator, State, intervals};

/// Relative to the ground.
pub fn peak_displacement(record: &Record, period: f64, damping_ratio: f64) -> f64 {
    let mut oscillator = Oscillator::new(period, damping_ratio);
    let mut state = State::default();
    for (load, duration) in intervals(record) {
        state = oscillator.cross(State { u: state.u, v: state.v, ..load }, duration);
    }
    // Each later cycle of the free vibration is no larger than the first.
    oscillator.scan(State { load: 0.0, ramp: 0.0, ..state }, oscillator.cycle);
    oscillator.peak
}

/// The velocity relative to the ground, and the absolute acceleration.
pub fn peak_velocity_and_acceleration(record: &Record, period: f64, damping_ratio: f64) -> [f64; 2] {
    let mut oscillator = Oscillator::new(period, damping_ratio);
    // Each is a u + b v, which obeys the oscillator's own equation under the load a load + b ramp.
    let weights = [[0.0, 1.0], [oscillator.omega * oscillator.omega, 2.0 * oscillator.decay]];
    let mut sums = [oscillator; 2];
    let mut state = State::default();
    for (load, duration) in intervals(record).chain([(State::default(), oscillator.cycle)]) {
        let start = State { u: state.u, v: state.v, ..load };
        for (sum, [a, b]) in sums.iter_mut().zip(weights) {
            let (u, v) = (a * start.u + b * start.v, a * start.v + b * oscillator.acceleration(start));
            sum.cross(State { u, v, load: a * start.load + b * start.ramp, ramp: a * start.ramp }, duration);
        }
        state = oscillator.cross(start, duration);
    }
    sums.map(|sum| sum.peak)
}
