use std::f64::consts::PI;

use bs_model::{Overrides, Schedule};
use bs_physics::{Every, Field, Method};

use crate::{build, oscillator, prepare, source};

fn schedule(model: &str) -> Schedule {
    prepare(&source(model).unwrap()).unwrap_or_else(|error| panic!("{error}"))
}

/// Steps just below `limit` must pass, and those just above must not.
fn assert_limit(model: &str, method: Method, limit: f64, margin: f64) {
    let mut model = build(model);
    assert_eq!(model.use_step(method, limit * (1.0 - margin)), Ok(()));
    assert!(model.use_step(method, limit * (1.0 + margin)).is_err(), "{limit} is not the limit");
}

#[test]
fn steps_are_counted_without_rounding_errors() {
    for (step, stop, steps) in [(0.01, 5.0, 500), (0.1, 0.3, 3), (0.75, 2.0, 3), (0.3, 2.1, 7)] {
        assert_eq!(
            schedule(&oscillator(&format!("step = {step}, stop = {stop}"), "mass = 1", "k = 1", "")).steps,
            steps
        );
    }
    let rows = schedule(&oscillator(
        "step = 0.1, stop = 9",
        "mass = 1",
        "k = 1",
        "output = { every = 0.3, start = 0.65 }",
    ));
    assert_eq!((rows.every, rows.start), (Every::Steps(3), 7));
}

#[test]
fn one_oscillator_has_the_limits_of_theory() {
    let with = |body, spring| oscillator("", body, spring, "");
    assert_limit(&with("mass = 1, friction = 900", "k = 1e4"), Method::Verlet, 0.02, 1e-9);
    assert_limit(&with("mass = 1", "k = 1, c = 0.75"), Method::Verlet, 1.0, 1e-9);
    assert_limit(&with("mass = 1", "k = 1"), Method::Rk4, 8f64.sqrt(), 1e-9);
    assert_limit(&with("mass = 1", "k = 1"), Method::Yoshida4, 1.5734, 1e-3);
    // The roots of x² + 101 x + 100 are -1 and -100.
    assert_limit(&with("mass = 1, friction = 101", "k = 100"), Method::Rk4, 0.02785, 1e-3);
    assert_limit(&with("mass = 1, u0 = 1", "law = 'polynomial', k = 1, k3 = 1"), Method::Verlet, 1.0, 1e-6);
    assert_limit(&with("mass = 1", "law = 'cable', k = 4, gap = 9"), Method::Verlet, 1.0, 1e-9);
    assert_limit(
        &with("mass = 1", "law = 'expression', tension = 'd + 0.75*rate + sign(rate)'"),
        Method::Verlet,
        1.0,
        1e-4,
    );
    assert_eq!(build(&with("mass = 1", "k = 1")).use_step(Method::Euler, 1e3), Ok(()));
}

#[test]
fn a_network_is_refused_only_past_its_true_limit() {
    let chain = |count| format!("chain = [{{ name = 'b', count = {count}, mass = 1, k = 1 }}]");
    assert_limit(&chain(5), Method::Verlet, 1.0 / libm::sin(5.0 * PI / 12.0), 1e-6);
    assert_eq!(build(&chain(5000)).use_step(Method::Verlet, 1.0), Ok(()));
    // A body of mass m in a chain of unit masses has a mode of its own, with omega² = 4/(m(2 - m)).
    let impure = chain(5000) + "\nbody = [{ name = 'b777', mass = 0.1 }]";
    assert_limit(&impure, Method::Verlet, (0.1f64 * 1.9).sqrt(), 1e-3);
    // In a square net without diagonals, each row vibrates alone.
    let net = "dimensions = 2\ngrid = [{ name = 'g', count = [4, 4], spacing = 1, mass = 1, k = 1 }]";
    assert_limit(net, Method::Verlet, 1.0 / libm::sin(3.0 * PI / 8.0), 1e-6);
}

#[test]
fn the_stated_limit_is_the_true_one() {
    // The highest mode has omega² = 3, and is damped at the rate 3 c = 1: so 3 h² + 4 h = 4.
    let pair = build("chain = [{ name = 'b', count = 2, mass = 1, k = 1, c = '1/3' }]");
    assert!(pair.stable_step(Method::Verlet).unwrap().ends_with("below 0.6666"));
    let net = build("dimensions = 2\ngrid = [{ name = 'g', count = [4, 4], spacing = 1, mass = 1, k = 1 }]");
    assert!(net.stable_step(Method::Verlet).unwrap().ends_with("below 1.082"));
}

#[test]
fn a_refusal_names_the_body_and_changes_nothing() {
    let mut model = build(&oscillator("", "mass = 1", "law = 'toda', k = 1e4, b = 1", ""));
    model.use_step(Method::Verlet, 0.01).unwrap();
    let before = model.network.clone();
    assert_eq!(
        model.use_step(Method::Verlet, 0.021).unwrap_err().to_string(),
        "step 0.021 is unstable for this model\n  body \"bob\" (mass 1, stiffness 10000) needs a step below 0.02\n  \
         help: set step = 0.005, or leave it out to have one chosen; the method newmark is stable at any step"
    );
    assert_eq!(model.network, before);
}

#[test]
fn springs_that_stiffen_are_told_how_far_they_may() {
    let stiffest = |keys: &str| {
        let mut model = build(&format!("chain = [{{ name = 'b', mass = 1, {keys} }}]"));
        model.use_step(Method::Verlet, 0.1).unwrap();
        model.network.springs.stiffest
    };
    // A uniform chain is stable while 4 k h² < 4 m.
    for count in [30, 3000] {
        let Field::Same { value, .. } =
            stiffest(&format!("count = {count}, law = 'toda', k = 1, b = 1, u0 = '0.01*sin(i)'"))
        else {
            panic!("the limits differ")
        };
        assert!((99.0..=100.0 + 1e-9).contains(&value), "{value}");
    }
    assert!(
        (stiffest("count = 2, law = 'contact', k = 1, left = 'free', right = 'free'").get(0) - 50.0).abs()
            < 1e-9
    );
    assert_eq!(stiffest("count = 3, k = 1").get(0), f64::INFINITY);
}

fn automatic(body: &str, spring: &str, more: &str) -> f64 {
    schedule(&oscillator("stop = 20", body, spring, &format!("output.every = 1\n{more}"))).step
}

/// The step must be within the limit, and not wastefully far below it.
#[track_caller]
fn assert_near_below(step: f64, limit: f64) {
    assert!(step <= limit * (1.0 + 1e-9) && step >= limit / 4.0, "{step} for a limit of {limit}");
}

#[test]
fn the_automatic_step_follows_the_fastest_thing_in_the_model() {
    assert_eq!(automatic("mass = 1", "k = 1", ""), 0.1);
    assert_eq!(automatic("mass = 1", "k = 1e4", ""), 0.001);
    assert_near_below(automatic("mass = 1, friction = 50", "k = 1", ""), 0.002);
    assert_near_below(automatic("mass = 1", "k = 0.01, c = 30", ""), 0.2 / 30.0);
    assert_near_below(
        automatic("mass = 1", "k = 1", "force = [{ on = 'bob', value = 9, start = 5, end = 5.01 }]"),
        0.0025,
    );
    let default = schedule(&oscillator("stop = 20", "mass = 1", "k = 100", ""));
    assert_eq!((default.step, default.every, default.automatic), (0.01, Every::Steps(2), true));
}

#[test]
fn the_automatic_step_resolves_expressions_in_time() {
    let step =
        |value| automatic("mass = 1", "k = 0.01", &format!("force = [{{ on = 'bob', value = '{value}' }}]"));
    assert_near_below(step("1000 + sin(200*t)"), 0.1 / 190.0);
    assert_near_below(step("(t > 5)*sin(t)"), 0.11);
    assert_near_below(step("sin(t^2)"), 0.1 / 30.0);
    assert_near_below(step("(t > 5)*(t < 5.01)"), 0.01 / 100.0);
    assert_near_below(step("abs(t - 13.3) < 0.005"), 0.01 / 100.0);
    assert_near_below(step("t%3 < 0.01"), 0.01 / 100.0);
    assert_near_below(step("exp(-((t - 7.77)/0.001)^2)"), 0.001 / 10.0);
    assert_near_below(step("max(0, 1 - abs(t - 5)/0.01)"), 0.01 / 15.0);
    assert_eq!(step("3*t"), 1.0);
}

#[test]
fn the_automatic_step_allows_for_the_energy_that_can_stiffen_a_spring() {
    // An impact at speed 1 presses a Hertz contact by (1.25/k)^0.4.
    let slope = 1.5e9 * libm::pow(1.25e-9, 0.2);
    assert_near_below(
        automatic("mass = 1, v0 = -1", "law = 'contact', k = 1e9, gap = 3", ""),
        0.1 / slope.sqrt() * 1.01,
    );
    // At the turning point d^4/4 = 50, and the slope is 3 d².
    for cubic in ["law = 'polynomial', k3 = 1", "law = 'expression', tension = 'd^3'"] {
        assert_near_below(automatic("mass = 1, v0 = 10", cubic, ""), 0.1 / (3.0 * 200f64.sqrt()).sqrt());
    }
}

#[test]
fn options_take_the_place_of_the_models_times() {
    let mut model = build(&oscillator("step = 0.1, stop = 1", "mass = 1", "k = 1", "parameters.f = 4"));
    let overrides = Overrides {
        step: Some("1/f".into()),
        stop: Some("5".into()),
        every: Some("1".into()),
        ..Overrides::default()
    };
    let Schedule { step, steps, every, .. } = model.schedule(&overrides).unwrap();
    assert_eq!((step, steps, every), (0.25, 20, Every::Steps(4)));
    assert_eq!(model.stated_step(), Some(0.1));
}

#[test]
fn a_given_step_that_misses_a_pulse_is_remarked_on() {
    let pulse = "force = [{ on = 'bob', value = '(t > 5)*(t < 5.01)' }]";
    let mut model = build(&oscillator("step = 0.1, stop = 9", "mass = 1", "k = 1", pulse));
    model.schedule(&Overrides::default()).unwrap();
    assert!(model.notes[0].cause.contains("too long to follow"));
}
