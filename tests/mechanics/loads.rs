//! Gravity, forces, the ground, prescribed motion and Rayleigh damping.

use libm::{cos, exp, sin};

use crate::common::{Scratch, assert_near};
use crate::reference::released;
use crate::{run, run_in};

const METHODS: [&str; 3] = ["verlet", "yoshida4", "rk4"];

#[test]
fn many_pulses_each_give_their_impulse_in_any_order() {
    // Pulse i is i/1000 strong and 0.013 long, and they come backwards.
    let model = "body = [{ name = 'b', mass = 1 }]
        force = [{ on = 'b', count = 1000, value = 'i/1000', start = '10.002 - i/100', end = '10.015 - i/100' }]";
    for method in ["verlet", "yoshida4", "rk4", "euler"] {
        let table = run(model, &format!("--step 0.04 --stop 12 --columns b.v --method {method}"));
        assert_near(table.last("b.v"), 0.013 * 500.5, 1e-9);
    }
}

#[test]
fn a_weight_that_is_let_go_sinks_twice_as_far_as_it_would_hang() {
    let model = "gravity = -10\nchain = [{ name = 'b', count = 1, mass = 2, k = 8, right = 'free' }]";
    let options = "--step 0.001 --stop 5 --every 0.25 --columns b1.u,energy.potential";
    let table = run(model, options);
    let u = |t: f64| -2.5 * (1.0 - cos(2.0 * t));
    table.follows("b1.u", u, 1e-5);
    table.follows("energy.potential", |t| 4.0 * u(t) * u(t) + 20.0 * u(t), 1e-4);
}

#[test]
fn a_settled_model_swings_about_its_equilibrium() {
    let model = r#"gravity = -10
        settle = true
        chain = [{ name = "b", count = 1, mass = 2, k = 8, right = "free", u0 = 7, v0 = 1 }]"#;
    let table = run(model, "--step 0.001 --stop 5 --every 0.25 --columns b1.u,mode1.energy");
    table.follows("b1.u", |t| -2.5 + sin(2.0 * t) / 2.0, 1e-5);
    table.follows("mode1.energy", |_| 1.0, 1e-5);
}

#[test]
fn a_force_gives_its_whole_impulse_wherever_its_window_falls() {
    for method in ["verlet", "yoshida4", "rk4", "euler"] {
        for (start, end) in [(0.0, 0.3), (0.2, 0.5), (0.23, 0.61), (0.42, 0.43), (0.0, 0.01), (0.39, 0.41)] {
            let model = format!(
                "body = [{{ name = 'b', mass = 2 }}]
                force = [{{ on = 'b', value = 6, start = {start}, end = {end} }}]"
            );
            let table = run(&model, &format!("--method {method} --step 0.1 --stop 1 --columns b.v"));
            assert_eq!(table.at("b.v", 0.0), 0.0);
            assert_near(table.last("b.v"), 3.0 * (end - start), 1e-14);
        }
    }
}

#[test]
fn a_shaped_pulse_within_one_step_gives_its_impulse() {
    for method in METHODS {
        for shape in ["50*pi*sin(100*pi*(t - 1))", "200*(1 - 100*(t - 1))"] {
            let model = format!(
                "body = [{{ name = 'b', mass = 1 }}]
                force = [{{ on = 'b', value = '{shape}', start = 1, end = 1.01 }}]"
            );
            let table = run(&model, &format!("--method {method} --step 0.05 --stop 2 --columns b.v"));
            assert_near(table.last("b.v"), 1.0, 1e-3);
        }
    }
}

#[test]
fn a_short_or_sudden_record_gives_its_impulse_at_the_automatic_step() {
    let scratch = Scratch::new();
    let records = [
        "1,100\n1.01,100",
        "0,100\n0.01,100",
        "1.003,200\n1.013,0",
        "1,0\n1.013,100\n1.02,0",
        "1,0\n1.0000000001,100\n1.01,100\n1.0100000001,0",
    ];
    for (load, impulse) in [
        ("force = [{ on = 'b', value.file = 'r.csv' }]", 1.0),
        ("ground.acceleration = { file = 'r.csv', unit = 'm/s2' }", -1.0),
    ] {
        let model = format!("body = [{{ name = 'b', mass = 1 }}]\n{load}");
        for record in records {
            scratch.write("r.csv", format!("time,value\n{record}\n"));
            assert_near(run_in(&scratch, &model, "--stop 2 --columns b.v").last("b.v"), impulse, 0.006);
        }
        scratch.attempt(&model, &["--step", "0.002", "--stop", "2"]).expect(0).says(&["impulse"]);
    }
}

#[test]
fn forces_act_along_their_directions_on_every_body_that_they_name() {
    let model = r#"dimensions = 3
        body = [{ name = "a{i}", count = 2, mass = "i" }, { name = "other", mass = 1 }]
        force = [{ on = "a*", value = 14, direction = [2, -3, 6] },
                 { on = "a{i}", count = 2, value = "i*t", direction = [0, 0, -5] }]"#;
    let table = run(model, "--method rk4 --step 0.1 --stop 2 --columns *.vx,*.uy,*.az");
    table.follows("a1.vx", |t| 4.0 * t, 1e-13);
    table.follows("a2.uy", |t| -1.5 * t * t, 1e-13);
    table.follows("a2.az", |t| 6.0 - t, 1e-13);
    assert_eq!(table.peak("other.vx"), 0.0);
}

#[test]
fn a_recorded_force_is_linear_between_its_samples_and_zero_outside() {
    let scratch = Scratch::new();
    scratch.write("push.csv", "t,idle,force\n1,9,0\n2,9,4\n4,9,0\n");
    let model = r#"body = [{ name = "b", mass = 1 }]
        force = [{ on = "b", value = { file = "push.csv", column = "force", scale = 0.5 } }]"#;
    let table = run_in(&scratch, model, "--step 0.25 --stop 6 --columns b.a,b.v");
    table.follows("b.a", |t| (2.0 * (t - 1.0)).min(4.0 - t).max(0.0), 1e-14);
    assert_near(table.last("b.v"), 3.0, 1e-14);
}

#[test]
fn a_record_is_converted_to_the_models_length_unit() {
    let scratch = Scratch::new();
    scratch.write("one.txt", "1\n1\n1\n");
    for (unit, metres) in [("m", 1.0), ("cm", 0.01), ("mm", 0.001), ("in", 0.0254), ("ft", 0.3048)] {
        let model = format!(
            "length_unit = '{unit}'
            body = [{{ name = 'b', mass = 1 }}]
            ground.acceleration = {{ file = 'one.txt', dt = 1, unit = 'g' }}"
        );
        run_in(&scratch, &model, "--step 0.5 --stop 2").follows(
            "b.u",
            |t| -9.80665 / metres * t * t / 2.0,
            1e-10,
        );
    }
}

#[test]
fn a_free_body_stays_behind_as_the_ground_moves_in_a_plane() {
    let model = r#"dimensions = 2
        body = [{ name = "b", mass = 3 }, { name = "post", fixed = true, at = [1, 0] }]
        ground = { acceleration = "5*sin(t)", direction = [3, -4] }"#;
    let table = run(model, "--step 0.001 --stop 5 --every 0.5 --columns b.ux,b.uy,b.ay,*.ay_abs,ground.a");
    table.follows("b.ux", |t| 3.0 * (sin(t) - t), 1e-5);
    table.follows("b.uy", |t| -4.0 * (sin(t) - t), 1e-5);
    table.follows("b.ay", |t| 4.0 * sin(t), 1e-14);
    table.follows("b.ay_abs", |_| 0.0, 1e-14);
    table.follows("post.ay_abs", |t| -4.0 * sin(t), 1e-14);
    table.follows("ground.a", |t| 5.0 * sin(t), 1e-14);
}

#[test]
fn a_moved_support_drives_an_oscillator() {
    let model = r#"body = [{ name = "base", motion = "sin(2*t)" }, { name = "b", mass = 1 }]
        spring = [{ from = "base", to = "b", k = 1 }]"#;
    for method in METHODS {
        let table =
            run(model, &format!("--method {method} --step 0.001 --stop 6 --every 0.5 --columns b.u,base.*"));
        table.follows("b.u", |t| (2.0 * sin(t) - sin(2.0 * t)) / 3.0, 1e-6);
        table.follows("base.u", |t| sin(2.0 * t), 1e-14);
        table.follows("base.v", |t| 2.0 * cos(2.0 * t), 1e-6);
        table.follows("base.a", |t| -4.0 * sin(2.0 * t), 1e-5);
    }
}

#[test]
fn a_moved_support_drags_a_mass_through_a_dashpot() {
    let dragged = |motion: &str, method: &str| {
        let model = format!(
            "body = [{{ name = 'base', motion = '{motion}' }}, {{ name = 'b', mass = 1 }}]
            spring = [{{ from = 'base', to = 'b', c = 1 }}]"
        );
        run(
            &model,
            &format!("--method {method} --step 0.001 --stop 4 --every 0.5 --columns b.v,base-b.force"),
        )
    };
    for method in ["verlet", "rk4"] {
        let (smooth, v) = (dragged("sin(t)", method), |t: f64| (cos(t) + sin(t) - exp(-t)) / 2.0);
        smooth.follows("b.v", v, 1e-6);
        smooth.follows("base-b.force", |t| v(t) - cos(t), 1e-6);
        // A jump gives the impulse c times its height.
        dragged("t > 1.2003", method).follows("b.v", |t| if t < 1.2 { 0.0 } else { exp(1.2 - t) }, 2e-3);
        dragged("t > 0", method).follows("b.v", |t| if t == 0.0 { 0.0 } else { exp(-t) }, 2e-3);
    }
}

#[test]
fn rayleigh_damping_spares_what_opts_out() {
    let model = r#"damping = { alpha = 0.2, beta = 0.03 }
        body = [{ name = "b{i}", count = 4, mass = 2, u0 = 1, rayleigh = "i <= 2" }]
        spring = [{ from = "ground", to = "b{i}", count = 4, k = 8, c = 0.1, rayleigh = "i % 2" }]"#;
    let table = run(model, "--step 0.001 --stop 10 --every 1 --columns *.u,ground-b1.force");
    for (column, rate) in [("b1.u", 0.37), ("b2.u", 0.25), ("b3.u", 0.17), ("b4.u", 0.05)] {
        table.follows(column, |t| released(4.0, rate, t)[0], 1e-5);
    }
    let force = |[u, v]: [f64; 2]| 8.0 * u + (0.1 + 0.03 * 8.0) * v;
    table.follows("ground-b1.force", |t| force(released(4.0, 0.37, t)), 1e-4);
}

#[test]
fn a_damping_ratio_holds_at_both_of_its_modes() {
    for (shape, k) in [("[1, 1]", 1.0_f64), ("[1, -1]", 3.0)] {
        let model = format!(
            "damping = {{ ratio = 0.05, modes = [1, 2] }}
            chain = [{{ name = 'b', count = 2, mass = 1, k = 1, u0 = {shape} }}]"
        );
        run(&model, "--step 0.001 --stop 10 --every 1").follows(
            "b1.u",
            |t| released(k, 0.1 * k.sqrt(), t)[0],
            1e-5,
        );
    }
}
