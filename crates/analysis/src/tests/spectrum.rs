use std::f64::consts::{PI, TAU};

use bs_physics::Record;

use super::assert_near;
use crate::{peak_displacement, peak_velocity_and_acceleration, yield_strength};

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

#[test]
fn a_step_has_the_velocity_and_acceleration_of_its_closed_form() {
    // v = exp(-ζωt) sin(ω't)/ω' peaks at ω't = acos ζ, and the acceleration at π - 2 asin ζ.
    let record = Record { times: vec![0.0, 0.3, 1000.0, 1e4], values: vec![1.0, 1.0, 1.0, 0.0] };
    for period in [1e-5, 0.013, 1.7] {
        for damping in [0.02f64, 0.3, 0.9] {
            let fade = |angle: f64| libm::exp(-angle * damping / (1.0 - damping * damping).sqrt());
            let [velocity, acceleration] = peak_velocity_and_acceleration(&record, period, damping);
            assert_near(velocity * TAU / period, fade(libm::acos(damping)), 1e-9);
            assert_near(acceleration, 1.0 + fade(PI - 2.0 * libm::asin(damping)), 1e-9);
        }
    }
}

#[test]
fn a_step_needs_the_strength_that_balances_its_work() {
    // load * peak = strength * (peak - yield displacement / 2)
    let record = Record { times: vec![0.0, 0.37, 20.0], values: vec![3.0; 3] };
    for ductility in [1.0, 1.001, 1.5, 4.0, 10.0] {
        let strength = yield_strength(&record, 0.8, 0.0, ductility).unwrap();
        assert_near(strength, 3.0 * ductility / (ductility - 0.5), 1e-6);
    }
}

#[test]
fn an_impulse_is_spent_after_the_record_ends() {
    // v²/2 = strength²/ω² (ductility - 1/2)
    let record = Record { times: vec![0.0, 1e-5, 2e-5], values: vec![0.0, 1e5, 0.0] };
    for ductility in [2.0f64, 8.0, 5000.0] {
        let strength = yield_strength(&record, 2.0, 0.0, ductility).unwrap();
        assert_near(strength, PI / (2.0 * ductility - 1.0).sqrt(), 1e-6);
    }
}

#[test]
fn a_dashpot_brakes_the_slide_after_the_record_as_during_it() {
    let short = Record { times: vec![0.0, 0.01, 0.02], values: vec![0.0, 100.0, 0.0] };
    let padded = Record { times: vec![0.0, 0.01, 0.02, 200.0], values: vec![0.0, 100.0, 0.0, 0.0] };
    for damping in [1e-7, 0.01] {
        let [after, during] =
            [&short, &padded].map(|record| yield_strength(record, 1.0, damping, 300.0).unwrap());
        assert_near(after, during, 1e-6);
    }
}

#[test]
fn the_highest_of_several_strengths_is_opensees() {
    let shake = |t: f64| {
        let phase = TAU * (0.4 * t + 20.0 * (1.0 - libm::exp(-t / 5.0)));
        3.0 * t * t / 16.0 * libm::exp(2.0 - t / 2.0) * libm::sin(phase)
    };
    let times = Vec::from_iter((0..=750).map(|sample| 0.02 * f64::from(sample)));
    let record = Record { values: times.iter().copied().map(shake).collect(), times };
    // ElasticPP and Newmark at a step of 0.0005. The first ductility is also reached at 10.8 and at 10.1.
    for (period, ductility, strength) in [(0.5, 1.18, 11.5325), (0.5, 4.0, 1.19557), (0.2, 2.0, 3.11595)] {
        assert_near(yield_strength(&record, period, 0.05, ductility).unwrap(), strength, 2e-4);
    }
}
