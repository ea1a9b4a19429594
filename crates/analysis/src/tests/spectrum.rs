use std::f64::consts::{PI, TAU};

use bs_physics::Record;

use super::assert_near;
use crate::peak_displacement;

/// The peak as a multiple of the static displacement under a unit acceleration.
fn amplification(times: &[f64], values: &[f64], period: f64, damping: f64) -> f64 {
    let record = Record { times: times.to_vec(), values: values.to_vec() };
    peak_displacement(&record, period, damping) * (TAU / period) * (TAU / period)
}

#[test]
fn a_step_overshoots_between_samples() {
    for period in [1e-7, 0.013, 1.7] {
        for damping in [0.0f64, 0.05, 0.9] {
            let overshoot = libm::exp(-PI * damping / (1.0 - damping * damping).sqrt());
            assert_near(amplification(&[0.0, 0.3, 10.0], &[1.0; 3], period, damping), 1.0 + overshoot, 1e-11);
        }
    }
}

#[test]
fn a_short_pulse_peaks_after_it_ends() {
    for period in [2.5, 40.0, 1e6] {
        let expected = 2.0 * libm::sin(PI / period);
        assert_near(amplification(&[3.0, 3.1, 4.0], &[-1.0; 3], period, 0.0), expected, 1e-11);
    }
}

#[test]
fn a_ramp_overshoots_by_the_sine_of_its_rise_time() {
    for period in [0.0123, 0.3, 2.2] {
        let expected = 1.0 + (libm::sin(PI / period) / (PI / period)).abs();
        let times = [0.0, 1.0, 1.0 + 3.0 * period];
        let peak = amplification(&times, &[0.0, 1.0, 1.0], period, 0.0);
        assert_near(peak, expected, 1e-11);
    }
}
