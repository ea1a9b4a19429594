//! The method `newmark`.

use libm::{atan, cos, sin};

use crate::common::{Scratch, assert_near};
use crate::{OSCILLATOR, run, words};

fn newmark(model: &str, radius: f64, options: &str) -> crate::Table {
    run(&format!("time = {{ method = 'newmark', spectral_radius = {radius} }}\n{model}"), options)
}

#[test]
fn average_acceleration_keeps_the_energy_and_lengthens_the_period() {
    for step in [0.25, 4.0, 1e4] {
        let table = newmark(
            OSCILLATOR,
            1.0,
            &format!("--step {step} --stop {} --columns b1.u,energy.total", 50.0 * step),
        );
        table.follows("b1.u", |t| cos(2.0 * atan(0.5 * step) * t / step), 1e-9);
        table.follows("energy.total", |_| 0.5, 1e-9);
    }
}

#[test]
fn it_is_of_second_order_at_any_spectral_radius() {
    // The force makes u = sin t, under a cubic spring, a dashpot and friction.
    let model = "chain = [{ name = 'b', count = 1, mass = 2, friction = 0.2, v0 = 1, right = 'free', \
                 law = 'polynomial', k = 3, k3 = 1, c = 0.3 }]
        force = [{ on = 'b1', value = 'sin(t) + sin(t)^3 + 0.5*cos(t)' }]";
    for radius in [1.0, 0.5, 0.0] {
        let errors = |step: f64| {
            let table =
                newmark(model, radius, &format!("--step {step} --stop 8 --every 0.4 --columns b1.u,b1.a"));
            [table.largest_error("b1.u", sin), table.largest_error("b1.a", |t| -sin(t))]
        };
        errors(0.02)
            .into_iter()
            .zip(errors(0.01))
            .for_each(|(coarse, fine)| assert_near(coarse / fine, 4.0, 0.15));
    }
}

#[test]
fn what_is_far_too_fast_dies_by_the_spectral_radius() {
    // The three roots coincide at -radius, so u is that to the power n, times a quadratic in n.
    let u = newmark(OSCILLATOR, 0.6, "--step 1e6 --stop 1e7").column("b1.u");
    for four in u[1..].windows(4) {
        assert_near(four[3] + 1.8 * four[2] + 1.08 * four[1] + 0.216 * four[0], 0.0, 1e-5);
    }
    assert!(u[5].abs() > 0.01);
}

#[test]
fn a_stiff_pendulum_swings_at_a_step_that_its_rod_would_not_allow() {
    // From 90 degrees, half a period is 2 K(1/2).
    let model = "dimensions = 2\ngravity = [0, -1]\nbody = [{ name = 'pivot', fixed = true }, { name = 'bob', mass = 1, at = [1, 0] }]
        spring = [{ from = 'pivot', to = 'bob', k = 1e9 }]";
    let table =
        newmark(model, 0.7, "--step 3.708149354602744/400 --stop 3.708149354602744/2 --columns bob.u*");
    assert_near(table.last("bob.ux"), -1.0, 1e-4);
    assert_near(table.last("bob.uy"), -1.0, 1e-6);
}

#[test]
fn friction_sticks_and_impacts_rebound_at_a_long_step() {
    // It slides 1/(2*0.25) and stops. Its friction begins half a step late.
    let slider = "chain = [{ name = 'b', count = 1, mass = 1, v0 = 1, right = 'free', law = 'bilinear', k = 1e10, yield = 0.25 }]";
    assert_near(newmark(slider, 0.5, "--step 0.01 --stop 9").last("b1.u"), 2.005, 1e-3);
    // A damper with no finite slope at rest takes it 1/(2 - 0.3), and holds it there.
    let damper = "chain = [{ name = 'b', count = 1, mass = 1, v0 = 1, right = 'free', \
                  law = 'expression', tension = 'sign(rate)*abs(rate)^0.3' }]";
    assert_near(newmark(damper, 1.0, "--step 0.01 --stop 3").last("b1.u"), 1.0 / 1.7, 1e-4);
    // Its force jumps as the contact closes. With a damping ratio of 0.1 it leaves at 0.7441 of its speed.
    let ball = "chain = [{ name = 'b', count = 1, mass = 1, u0 = 0.1, v0 = -1, right = 'free', \
                law = 'contact', k = 100, exponent = 1, c = 2 }]";
    let leaving = libm::exp(-0.1 / 0.99f64.sqrt() * (std::f64::consts::PI - 2.0 * libm::asin(0.1)));
    assert_near(newmark(ball, 1.0, "--step 0.0007 --stop 1 --columns b1.v").last("b1.v"), leaving, 1e-3);
}

#[test]
fn a_step_that_finds_no_balance_is_subdivided() {
    // No step of 2 can end with the tension defined, as it has a root of 1 - d²; shorter ones turn back in time.
    let model = "chain = [{ name = 'b', count = 1, mass = 1, v0 = 0.9, right = 'free', \
                 law = 'expression', tension = 'd/sqrt(1 - d^2)' }]";
    let table = newmark(model, 1.0, "--step 2 --stop 20");
    assert!(table.rows.len() == 11 && (0.5..1.0).contains(&table.peak("b1.u")));
}

#[test]
fn a_step_that_never_finds_one_fails_by_name_and_keeps_the_rows() {
    let model = "time = { step = 0.1, stop = 3 }\nbody = [{ name = 'x', mass = 0 }]\nforce = [{ on = 'x', value = 't' }]
        spring = [{ from = 'ground', to = 'x', law = 'bilinear', k = 1, yield = 1.25 }]";
    let done = Scratch::new().attempt(model, &[]).expect(1).says(&[
        "does not converge at step 13",
        "body \"x\"",
        "mass",
    ]);
    assert!(done.stdout.trim_end().lines().last().unwrap().starts_with("1.2,"), "{}", done.stdout);
    let overloaded = model.replace("value = 't'", "value = 2");
    Scratch::new().attempt(&overloaded, &[]).expect(1).says(&["cannot be balanced at the start"]);
}

#[test]
fn a_joint_between_slack_springs_waits_for_them() {
    let model =
        "chain = [{ name = 'b', count = 2, mass = [0, 1], v0 = [0, 1], right = 'free', k = 2, gap = 0.25 }]";
    let table = run(model, "--step 0.001 --stop 3.5 --every 0.1 --columns b2.u");
    table.follows("b2.u", |t| if t < 0.5 { t } else { 0.5 + sin(t - 0.5) }, 1e-5);
}

#[test]
fn it_runs_as_one_block_and_says_so() {
    let model = "time = { step = 0.1, stop = 1, method = 'newmark' }\nchain = [{ name = 'b', count = 9, mass = 1, k = 1, u0 = 'i' }]";
    let scratch = Scratch::new();
    for workers in ["3", "per-body", "elastic"] {
        scratch
            .attempt(model, &["--workers", workers])
            .expect(0)
            .says(&["1 worker, as newmark solves for all bodies"]);
    }
    assert!(scratch.client(&words("check model.toml")).expect(0).stdout.contains("one block"));
}

#[test]
fn its_automatic_step_passes_over_a_rigid_link() {
    let model = "time.method = 'newmark'\nchain = [{ name = 'b', count = 2, mass = 0.5, k = [1, 1e12], u0 = 1, right = 'free' }]";
    let summary = Scratch::new().summary(model, &words("--stop 10 --every 1"));
    assert!((0.05..=0.1).contains(&summary["step"].as_f64().unwrap()), "{summary}");
    assert_near(summary["columns"]["b2.u"]["last"].as_f64().unwrap(), cos(10.0), 5e-3);
}

#[test]
fn what_it_cannot_do_is_refused() {
    for (time, more, words) in [
        ("method = 'newmark'", ", friction = 1, temperature = 1", &["newmark cannot run a heat bath"][..]),
        ("spectral_radius = 0.5", "", &["no meaning under verlet", "newmark"]),
        ("method = 'newmark', spectral_radius = 1.5", "", &["at most 1"]),
        ("method = 'newmark', spectral_radius = -1", "", &["zero or positive"]),
    ] {
        let model = format!(
            "time = {{ stop = 1, {time} }}\nchain = [{{ name = 'b', count = 2, mass = 1, k = 1{more} }}]"
        );
        Scratch::new().refused(&model, words);
    }
}
