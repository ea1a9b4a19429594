//! The laws of isolators, dampers and degrading storeys, measured curves, and tensions with states.

use std::f64::consts::FRAC_PI_2;

use libm::{cos, exp, pow, sin, tanh};

use crate::common::{Scratch, assert_near};
use crate::laws::cycled;
use crate::{run, run_in};

const BACKBONE: &str = "law = 'peak-oriented', points = [[1, 10], [3, 12], [7, 4]]";

/// Moves the end of a spring straight to each of `stretches`, one in each unit of time, and gives the forces there.
fn forces_along(keys: &str, stretches: &[f64]) -> Vec<f64> {
    let scratch = Scratch::new();
    let rows = stretches.iter().enumerate().map(|(n, d)| format!("{} {d}\n", n + 1));
    scratch.write("path.txt", format!("0 0\n{}", String::from_iter(rows)));
    let model = format!(
        "body = [{{ name = 'grip', motion = {{ file = 'path.txt', unit = 'm' }} }}, {{ name = 'idle', mass = 1 }}]
        spring = [{{ name = 's', from = 'ground', to = 'grip', {keys} }}]"
    );
    let options = format!("--step 0.125 --every 1 --stop {} --columns s.force", stretches.len());
    run_in(&scratch, &model, &options).column("s.force")[1..].to_vec()
}

#[track_caller]
fn assert_forces(keys: &str, path: &[(f64, f64)], tolerance: f64) {
    let (stretches, expected): (Vec<f64>, Vec<f64>) = path.iter().copied().unzip();
    forces_along(keys, &stretches)
        .into_iter()
        .zip(expected)
        .for_each(|(got, force)| assert_near(got, force, tolerance));
}

#[test]
fn bouc_wen_loads_along_its_closed_form_and_unloads_straight() {
    // It yields at a stretch of 2, and a tenth of its stiffness remains.
    let keys = "law = 'bouc-wen', k = 5, yield = 10, hardening = 0.1";
    let force = |d: f64, z: f64| (d, 0.5 * d + 9.0 * z);
    let square: fn(f64) -> f64 = tanh;
    for (more, loading, tolerance) in [("", square, 1e-13), (", exponent = 1", |e| 1.0 - exp(-e), 2e-4)] {
        let top = loading(1.5);
        let path = [
            force(1.0, loading(0.5)),
            force(3.0, top),
            force(2.0, top - 0.5),
            force(-2.0, -loading(2.5 - top)),
        ];
        assert_forces(&format!("{keys}{more}"), &path, tolerance);
    }
    // A high exponent is all but bilinear, and one step may cross the whole loop.
    assert_forces(
        &format!("{keys}, exponent = 100"),
        &[force(1.5, 0.75), force(900.0, 1.0), force(-900.0, -1.0)],
        1e-9,
    );
}

#[test]
fn a_maxwell_damper_relaxes_as_theory_has_it() {
    // F' = 2 k cos t - F/tau, where tau = viscosity/k.
    let expected = |t: f64| 2.0 * 3.0 * 0.5 / 1.25 * (cos(t) + 0.5 * sin(t) - exp(-2.0 * t));
    cycled("law = 'maxwell', k = 3, viscosity = 1.5").follows("s.force", expected, 2e-6);
    // Behind a rigid brace it is the damper alone, half a step late, though it relaxes in a millionth of a step.
    for exponent in [0.3, 1.0, 2.0] {
        let table = cycled(&format!("law = 'maxwell', k = 1e9, viscosity = 1.5, exponent = {exponent}"));
        for t in [0.5, 1.0, 3.0, 4.0, 7.0] {
            let rate = 2.0 * cos(t - 0.0005);
            assert_near(table.at("s.force", t), 1.5 * pow(rate.abs(), exponent).copysign(rate), 1e-4);
        }
    }
}

#[test]
fn a_maxwell_damper_does_not_overshoot_at_a_corner_of_its_motion() {
    for (k, exponent) in [(30.0, 1.0), (64.0, 1.0), (1e9, 1.0), (64.0, 0.3), (1e9, 0.3), (64.0, 2.0)] {
        let rig = format!(
            "body = [{{ name = 'grip', motion = '2 - abs(t - 2)' }}, {{ name = 'idle', mass = 1 }}]
            spring = [{{ name = 's', from = 'ground', to = 'grip', law = 'maxwell', k = {k}, viscosity = 1, exponent = {exponent} }}]"
        );
        assert_near(run(&rig, "--step 0.125 --stop 4 --columns s.force").peak("s.force"), 1.0, 1e-9);
    }
}

#[test]
fn a_maxwell_damper_starts_with_no_force_and_carries_no_weight() {
    let model = "settle = true\ngravity = -1\nbody = [{ name = 'b', mass = 2 }]\ndamping.beta = 0.1
        spring = [{ from = 'ground', to = 'b', k = 4 },
                  { name = 's', from = 'ground', to = 'b', law = 'maxwell', k = 100, viscosity = 3 }]";
    let table = run(model, "--step 0.01 --stop 5 --columns b.u,s.force");
    table.follows("b.u", |_| -0.5, 1e-12);
    table.follows("s.force", |_| 0.0, 1e-10);
}

#[test]
fn a_peak_oriented_spring_reloads_towards_its_furthest_point() {
    let path = [
        (2.0, 11.0),
        // It unloads at the first slope, to no force at 0.9, and heads for the first point of the other side.
        (1.4, 5.0),
        (-0.05, -5.0),
        // It turns there, passes zero at 0.45, and heads for where it has been.
        (1.225, 5.5),
        // A small loop leaves that line as it was.
        (1.025, 3.5),
        (2.0, 11.0),
        (5.0, 8.0),
        (9.0, 4.0),
        (3.8, -5.0),
        (-4.0, -10.0),
    ];
    assert_forces(BACKBONE, &path, 1e-12);
}

#[test]
fn a_curve_is_linear_between_its_points_and_beyond_them() {
    let path = [(0.5, 1.5), (2.0, 3.5), (5.0, 5.0), (-3.0, -6.0), (0.0, 0.0)];
    assert_forces("law = 'curve', points = [[-1, -2], [0, 0], [1, 3], [3, 4]]", &path, 1e-14);
    let stored = cycled("law = 'curve', points = [[-1, -2], [0, 0], [1, 3], [3, 4]]");
    let past_the_corner = 2.0 * sin(1.55) - 1.0;
    assert_near(
        stored.at("energy.potential", 1.55),
        1.5 + past_the_corner * (3.0 + 0.25 * past_the_corner),
        1e-13,
    );
}

#[test]
fn points_come_from_a_file_as_people_save_it() {
    let model = |points: &str| {
        format!(
            "chain = [{{ name = 'b', count = 2, mass = 1, u0 = [2, -1], law = 'curve', points = {points} }}]"
        )
    };
    let (scratch, options) = (Scratch::new(), "--step 0.01 --stop 3 --every 1");
    let expected = run_in(&scratch, &model("[[-1, -2], [0, 0], [1.5, 3], [3, 4]]"), options).rows;
    for text in [
        "d,force\n-1,-2\n0,0\n1.5,3\n3,4\n",
        "-1 -2\n0 0\n1.5 3\n3 4",
        "\u{feff}Weg;Kraft\r\n3;4\r\n1,5;3\r\n0;0\r\n-1;-2\r\n",
        ",d,force\n0,-1,-2\n1,0,0\n2,1.5,3\n3,3,4\n",
    ] {
        scratch.write("spring.csv", text);
        assert_eq!(run_in(&scratch, &model("'spring.csv'"), options).rows, expected, "{text:?}");
    }
    for (text, words) in [
        ("force,d\n0,0\n3,1\n", "put the stretch d first"),
        ("t,d,force\n0,0,0\n1,1,3\n", "has two columns"),
        ("d,force\n0,0\n1,\n", "spring.csv:3"),
    ] {
        scratch.write("spring.csv", text);
        scratch.refused(&model("'spring.csv'"), &[words]);
    }
}

#[test]
fn each_storey_may_have_its_own_backbone() {
    let model = "chain = [{ name = 'f', count = 2, mass = 1, right = 'free', u0 = [3, 6], fixed = true, \
                 law = 'peak-oriented', points = [[1, '10/i']] }]\nbody = [{ name = 'idle', mass = 1 }]";
    let table = run(model, "--step 0.01 --stop 0.01 --columns *.force");
    assert_eq!([table.last("ground-f1.force"), table.last("f1-f2.force")], [10.0, 5.0]);
}

#[test]
fn states_integrate_their_rates_however_fast_they_decay() {
    let integral = cycled("law = 'expression', tension = 'd + 3*e', states = { e = 'd' }");
    integral.follows("s.force", |t| 2.0 * sin(t) + 6.0 * (1.0 - cos(t)), 2e-6);
    let oscillator = cycled("law = 'expression', tension = 'q', states = { p = '1 - 4*q', q = 'p' }");
    oscillator.follows("s.force", |t| 0.25 * (1.0 - cos(2.0 * t)), 2e-6);
    // A filter whose time constant is a thousandth of the step follows its input.
    let filter = cycled("law = 'expression', tension = 'z', states = { z = '1e6*(d - z)' }");
    filter.follows("s.force", |t| 2.0 * sin((t - 1e-6).max(0.0)), 1e-8);
}

#[test]
fn a_state_that_outgrows_the_step_fails_the_run() {
    for rate in ["1 + z^2", "1 + 400*z"] {
        let model = format!(
            "body = [{{ name = 'b', mass = 1 }}]
            spring = [{{ from = 'ground', to = 'b', law = 'expression', tension = 'd + 1e-30*z', states = {{ z = '{rate}' }} }}]"
        );
        Scratch::new().attempt(&model, &["--step", "0.01", "--stop", "3"]).expect(1).says(&["finite"]);
    }
}

#[test]
fn a_tension_reads_other_bodies() {
    // A skyhook: the damper stands on a moving base, and feels only the body's own velocity.
    let model =
        "body = [{ name = 'base', motion = 'sin(5*t)' }, { name = 'b{i}', count = 2, mass = 1, v0 = 'i' }]
        [[spring]]\nname = 's{i}'\nfrom = 'base'\nto = 'b{i}'\ncount = 2\nlaw = 'expression'
        tension = 'i*[b{i}.v]'\nstates = { travel = '[b{i}.v]' }";
    for method in ["verlet", "rk4", "newmark"] {
        let table = run(
            model,
            &format!("--method {method} --step 0.001 --stop 3 --every 0.1 --columns *.u,s2.travel"),
        );
        table.follows("b1.u", |t| 1.0 - exp(-t), 1e-6);
        table.follows("b2.u", |t| 1.0 - exp(-2.0 * t), 4e-6);
        table.follows("s2.travel", |t| 1.0 - exp(-2.0 * t), 4e-6);
    }
}

#[test]
fn the_energy_balances_under_each_law() {
    for keys in [
        "law = 'bouc-wen', k = 9, yield = 1, hardening = 0.1",
        "law = 'bouc-wen', k = 9, yield = 1, exponent = 3.5",
        "law = 'maxwell', k = 9, viscosity = 1",
        "law = 'maxwell', k = 9, viscosity = 1, exponent = 0.4",
        "law = 'peak-oriented', points = [[0.1, 1], [0.3, 1.2], [2, 1]]",
        "law = 'curve', points = [[-1, -9], [0, 0], [0.1, 1], [1, 2]]",
        "law = 'expression', tension = 'd + z', states = { z = '9*rate - z' }",
    ] {
        let model = format!(
            "ground.acceleration = '0.5*sin(2*t)'\nchain = [{{ name = 'b', count = 40, mass = 0.1, c = 0.01, {keys} }}]"
        );
        for method in ["verlet", "newmark"] {
            let table = run(
                &model,
                &format!("--method {method} --step 0.004 --stop 4 --every 0.2 --columns energy.*"),
            );
            table.balances(2e-3);
        }
    }
}

#[test]
fn the_step_allows_for_the_steepest_that_each_law_can_be() {
    for keys in [
        "law = 'bouc-wen', k = 100, yield = 1",
        "law = 'maxwell', k = 100, viscosity = 1e-9",
        "law = 'peak-oriented', points = [[0.01, 1]]",
        "law = 'curve', points = [[0, 0], [1, 1], [2, 101]]",
        "law = 'expression', tension = '10*d + 9*z', states = { z = '10*rate' }",
        "law = 'expression', tension = '100*[b1.u]'",
    ] {
        let model =
            format!("chain = [{{ name = 'b', count = 1, mass = 1, right = 'free', u0 = 1, {keys} }}]");
        let scratch = Scratch::new();
        scratch
            .attempt(&model, &["--step", "0.21", "--stop", "1"])
            .expect(2)
            .says(&["needs a step below", "newmark"]);
        scratch.attempt(&model, &["--step", "0.19", "--stop", "1"]).expect(0);
    }
    let swing = "chain = [{ name = 'b', count = 1, mass = 1, right = 'free', v0 = 1, \
                 law = 'expression', tension = 'z', states = { z = 'rate' } }]";
    assert_near(run(swing, &format!("--stop {FRAC_PI_2}")).last("b1.u"), 1.0, 1e-4);
}

#[test]
fn bad_points_and_states_get_their_cause_and_cure() {
    let states = Vec::from_iter((1..=9).map(|n| format!("z{n} = 'd'"))).join(", ");
    let too_many = format!("law = 'expression', tension = 'd', states = {{ {states} }}");
    for (keys, words) in [
        (
            "law = 'peak-oriented', points = [[2, 10], [1, 12]]",
            &["out of order", "[1, 12] follows [2, 10]"][..],
        ),
        ("law = 'peak-oriented', points = [[-1, -10], [1, 10]]", &["out of order", "mirror image"]),
        ("law = 'peak-oriented', points = [[1, 10], [2, 30]]", &["steeper", "curve"]),
        ("law = 'peak-oriented', points = [[1, 10], [2, -1]]", &["negative force"]),
        ("law = 'peak-oriented', points = []", &["first point"]),
        ("law = 'peak-oriented', points = [1, 10]", &["pairs"]),
        ("law = 'peak-oriented'", &["needs points"]),
        ("law = 'curve', points = [[1, 1]]", &["fewer than two"]),
        ("law = 'curve', points = [[0, 0], [1, 1], [1, 2]]", &["out of order"]),
        ("k = 1, points = [[1, 1]]", &["not points"]),
        ("law = 'bouc-wen', k = 1, yield = 1, exponent = 0.5", &["from 1 to 100"]),
        ("law = 'maxwell', k = 1", &["needs viscosity"]),
        ("k = 1, states = { z = 'd' }", &["without a tension"]),
        ("law = 'expression', tension = 'd', states = { rate = 'd' }", &["already has a meaning"]),
        ("law = 'expression', tension = 'z', states = { z = 'y' }", &["unknown parameter \"y\""]),
        ("law = 'expression', tension = '[b1.a]'", &["cannot read", "[BODY.v]"]),
        ("law = 'expression', tension = '[b7.u]'", &["b7", "square brackets"]),
        ("law = 'expression', tension = '[b1.u'", &["never closed"]),
        (&too_many, &["limit of 8"]),
    ] {
        Scratch::new().refused(
            &format!("time.stop = 1\nchain = [{{ name = 'b', count = 2, mass = 1, {keys} }}]"),
            words,
        );
    }
    let damper = "time = { stop = 1, method = 'yoshida4' }
        chain = [{ name = 'b', count = 2, mass = 1, law = 'maxwell', k = 1, viscosity = 1 }]";
    Scratch::new().refused(damper, &["yoshida4 cannot run", "damper"]);
}
