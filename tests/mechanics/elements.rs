//! Levers, directions, bearings, inerters and joints, and supports that shake.

use std::f64::consts::SQRT_2;

use libm::{cos, exp, hypot, sin};

use crate::common::{Scratch, assert_near};
use crate::{run, run_in};

const FINE: &str = "--step 0.001 --stop 6 --every 0.1";

#[test]
fn a_gear_pair_swings_with_its_reduced_inertia() {
    // d'' = -k (2²/4 + 3²/3) d, so omega is 2; and no tooth force changes 3*4*pinion + 2*3*wheel.
    let model = "body = [{ name = 'pinion', mass = 4, u0 = 0.5 }, { name = 'wheel', mass = 3 }]
        spring = [{ name = 'teeth', across = { pinion = 2, wheel = -3 }, k = 1 }]";
    let table = run(model, &format!("{FINE} --columns *.u,*.stretch,teeth.force,energy.*"));
    table.follows("teeth.stretch", |t| cos(2.0 * t), 3e-6);
    table.follows("teeth.force", |t| cos(2.0 * t), 3e-6);
    table.follows("wheel.u", |t| 0.25 * (1.0 - cos(2.0 * t)), 1e-6);
    table.balances(2e-6);
    Scratch::new().attempt(model, &["--step", "1.01", "--stop", "9"]).expect(2).says(&["needs a step below"]);
    Scratch::new().attempt(model, &["--step", "0.99", "--stop", "9"]).expect(0);
}

#[test]
fn second_differences_make_a_beam() {
    // Pinned at both ends, its first mode is a half sine with omega = 4 sin²(pi/42).
    let model = "body = [{ name = 'w{i-1}', count = 22, mass = 1, u0 = 'sin(pi*(i - 1)/21)', fixed = '(i == 1) + (i == n)' }]
        spring = [{ name = 'hinge{i}', count = 20, across = { 'w{i-1}' = 1, 'w{i}' = -2, 'w{i+1}' = 1 }, k = 1 }]";
    let (scratch, options) =
        (Scratch::new(), ["--step", "0.05", "--stop", "200", "--every", "10", "--workers"]);
    let whole = scratch.table(model, &[&options[..], &["1"]].concat());
    let half_turn = std::f64::consts::PI;
    let omega = 4.0 * sin(half_turn / 42.0) * sin(half_turn / 42.0);
    whole.follows("w7.u", |t| sin(half_turn / 3.0) * cos(omega * t), 1e-6);
    assert_eq!(scratch.table(model, &[&options[..], &["4"]].concat()).rows, whole.rows);
}

#[test]
fn a_spring_with_a_direction_feels_nothing_across_it() {
    let model = "dimensions = 2\nbody = [{ name = 'b', mass = 1, v0 = [5, 0] }]
        spring = [{ name = 's', from = 'ground', to = 'b', direction = [3, 4], k = 4 }]";
    let table = run(model, &format!("{FINE} --columns b.u*,s.stretch"));
    table.follows("s.stretch", |t| 1.5 * sin(2.0 * t), 4e-6);
    table.follows("b.ux", |t| 0.9 * sin(2.0 * t) + 3.2 * t, 3e-6);
}

#[test]
fn a_bearing_acts_alike_in_every_horizontal_direction() {
    for keys in [
        "k = 9, c = 0.3",
        "law = 'bilinear', k = 9, yield = 1, hardening = 0.1, c = 0.1",
        "law = 'bouc-wen', k = 9, yield = 1, hardening = 0.1",
        "law = 'bouc-wen', k = 9, yield = 1, exponent = 1.5",
    ] {
        let line = format!(
            "ground.acceleration = '2*sin(2*t)'\nbody = [{{ name = 'b', mass = 1 }}]
            spring = [{{ name = 's', from = 'ground', to = 'b', {keys} }}]"
        );
        let expected = run(&line, &format!("{FINE} --columns b.u,s.force"));
        let space = format!(
            "dimensions = 3\nground.acceleration = ['1.2*sin(2*t)', '-1.6*sin(2*t)', 0]
            body = [{{ name = 'b', mass = 1, v0 = [0, 0, 1] }}]
            spring = [{{ name = 's', from = 'ground', to = 'b', shear = true, {keys} }}]"
        );
        for method in ["verlet", "newmark"] {
            let table =
                run(&space, &format!("{FINE} --method {method} --columns b.u*,s.*,ground.*,energy.*"));
            table.follows("b.uy", |t| -0.8 * expected.at("b.u", t), 1e-4);
            table.follows("s.force_x", |t| 0.6 * expected.at("s.force", t), 1e-4);
            table.follows("s.force", |t| expected.at("s.force", t).abs(), 1e-4);
            table.follows("s.stretch", |t| expected.at("b.u", t).abs(), 1e-4);
            table.follows("b.uz", |t| t, 1e-12);
            table.follows("ground.ay", |t| -1.6 * sin(2.0 * t), 1e-14);
            table.balances(1e-4);
        }
    }
}

#[test]
fn a_bearing_that_is_led_round_a_circle_drags_behind() {
    // Its yielded part runs on a smaller circle, to which the elastic part is tangent. So the force leans by asin(0.6).
    let model = "dimensions = 2\nbody = [{ name = 'b', motion = ['cos(t)', 'sin(t)'] }, { name = 'idle', mass = 1 }]
        spring = [{ name = 's', from = 'ground', to = 'b', shear = true, law = 'bilinear', k = 10, yield = 6 }]";
    let table = run(model, "--step 0.0005 --stop 15 --every 15 --columns s.force*,b.reaction*");
    let [x, y] = ["s.force_x", "s.force_y"].map(|column| table.last(column));
    assert_near(hypot(x, y), 6.0, 1e-12);
    assert_near(x * cos(15.0) + y * sin(15.0), 6.0 * 0.6, 2e-3);
    assert_near(table.last("b.reaction_y"), y, 1e-12);
}

#[test]
fn an_inerter_adds_inertia_but_no_weight() {
    // (1 + 3) u'' + 16 u = -1
    let model = "gravity = -1\nbody = [{ name = 'b', mass = 1 }, { name = 'floor', fixed = true }]
        spring = [{ from = 'floor', to = 'b', k = 16 }, { name = 's', from = 'floor', to = 'b', inertance = 3 }]";
    let table = run(model, &format!("{FINE} --columns b.u,b.a,s.force,floor.reaction,energy.*"));
    table.follows("b.u", |t| (cos(2.0 * t) - 1.0) / 16.0, 1e-6);
    table.follows("b.a", |t| -0.25 * cos(2.0 * t), 2e-6);
    table.follows("s.force", |t| -0.75 * cos(2.0 * t), 4e-6);
    table.follows("floor.reaction", |t| 1.0 - 0.25 * cos(2.0 * t), 2e-6);
    table.follows("energy.total", |_| 0.0, 1e-12);
}

#[test]
fn a_joint_puts_two_springs_in_series() {
    // The joint starts out of balance, and its neighbour in motion.
    let model = "chain = [{ name = 'b', count = 2, mass = [0, 1], k = [3, 6], u0 = [5, 1], v0 = [0, 'sqrt(2)'], right = 'free' }]";
    let table = run(model, &format!("{FINE} --columns b*.u,b1.v,b1.a"));
    let u = |t: f64| cos(SQRT_2 * t) + sin(SQRT_2 * t);
    table.follows("b2.u", u, 4e-6);
    table.follows("b1.u", |t| 2.0 / 3.0 * u(t), 4e-6);
    table.follows("b1.v", |t| 2.0 / 3.0 * SQRT_2 * (cos(SQRT_2 * t) - sin(SQRT_2 * t)), 1e-5);
    assert_near(table.at("b1.a", 3.0), -4.0 / 3.0 * u(3.0), 5e-3);
}

#[test]
fn a_joint_behind_a_dashpot_creeps() {
    let model = "body = [{ name = 'x', mass = 0 }]\nspring = [{ from = 'ground', to = 'x', k = 2, c = 4 }]
        force = [{ on = 'x', value = 2 }]";
    let table = run(model, &format!("{FINE} --columns x.u,x.v"));
    assert_eq!(table.at("x.u", 0.0), 0.0);
    table.follows("x.u", |t| 1.0 - exp(-0.5 * t), 1e-7);
    table.follows("x.v", |t| 0.5 * exp(-0.5 * t), 1e-7);
    run(model, "--stop 60 --every 10").follows("x.u", |t| 1.0 - exp(-0.5 * t), 1e-4);
}

#[test]
fn an_acceleration_moves_a_support_from_rest() {
    let scratch = Scratch::new();
    scratch.write("pulse.txt", "0 0\n1 6\n2 0\n");
    let model = "body = [{ name = 'wave', acceleration = 'cos(7*t)' }, { name = 'steady', acceleration = 2 },
        { name = 'pulse', acceleration = { file = 'pulse.txt', unit = 'm/s2' } },
        { name = 'blow', acceleration = '1e4*(t > 4.3)*(t < 4.3001)' }, { name = 'idle', mass = 1 }]";
    let table = run_in(&scratch, model, "--step 0.01 --stop 60 --every 0.5 --columns *.u,*.v,wave.a");
    table.follows("wave.u", |t| (1.0 - cos(7.0 * t)) / 49.0, 1e-9);
    table.follows("wave.v", |t| sin(7.0 * t) / 7.0, 1e-11);
    table.follows("wave.a", |t| cos(7.0 * t), 1e-13);
    table.follows("steady.u", |t| t * t, 1e-10);
    assert_near(table.at("pulse.u", 0.5), 0.125, 1e-14);
    assert_near(table.at("pulse.u", 60.0), 6.0 * 59.0, 1e-10);
    assert_near(table.last("blow.v"), 1.0, 1e-6);
}

#[test]
fn supports_that_shake_alike_are_a_shaking_ground() {
    let spring = "law = 'bilinear', k = 9, yield = 1, hardening = 0.1, c = 0.2";
    let grounded = format!(
        "ground.acceleration = '2*sin(2*t)'\nchain = [{{ name = 'b', count = 2, mass = 1, {spring} }}]"
    );
    let expected = run(&grounded, &format!("{FINE} --columns b1.a_abs"));
    let supported = format!(
        "chain = [{{ name = 'p', count = 4, mass = 1, left = 'free', right = 'free', {spring} }}]
        body = [{{ name = 'p1', acceleration = '2*sin(2*t)' }}, {{ name = 'p4', acceleration = '2*sin(2*t)' }}]"
    );
    run(&supported, &format!("{FINE} --columns p2.a")).follows("p2.a", |t| expected.at("b1.a_abs", t), 1e-4);
}

#[test]
fn what_makes_no_sense_is_refused_by_name() {
    let line = |more: &str| {
        format!("time.stop = 1\nbody = [{{ name = 'a', mass = 1 }}, {{ name = 'b', mass = 1 }}]\n{more}")
    };
    let spring = |keys: &str| line(&format!("spring = [{{ {keys} }}]"));
    let plane =
        |keys: &str| format!("dimensions = 2\n{}", spring(&format!("from = 'ground', to = 'a', {keys}")));
    let joints = |more: &str| format!("time.stop = 1\nchain = [{{ name = 'x', count = 3, k = 1, {more} }}]");
    for (model, words) in [
        (spring("across = { a = 1, b = -1 }, k = 1"), &["name"][..]),
        (spring("name = 's', across = { a = 1, c = -1 }, k = 1"), &["no body named \"c\""]),
        (spring("name = 's', across = { a = 0 }, k = 1"), &["gives no body a weight"]),
        (spring("name = 's', across = [1, 2], k = 1"), &["across = {"]),
        (spring("name = 's', across = { a = 1 }, from = 'b', k = 1"), &["both across and from"]),
        (spring("from = 'a', to = 'b', k = 1, shear = true"), &["no meaning in one dimension"]),
        (spring("from = 'a', to = 'b', k = 1, direction = 1"), &["no meaning in one dimension"]),
        (plane("k = 1"), &["only in one dimension", "direction"]),
        (plane("k = 1, direction = [0, 0]"), &["points nowhere"]),
        (plane("k = 1, direction = [1, 0], shear = true"), &["both shear and direction"]),
        (plane("k = 1, shear = true, length = 1"), &["remove length"]),
        (plane("law = 'toda', k = 1, b = 1, shear = true"), &["cannot have shear", "bouc-wen"]),
        (plane("inertance = 1, shear = true"), &["inertance", "direction"]),
        (
            plane("k = 1, shear = true") + "\nground = { acceleration = [1, 2], direction = [1, 0] }",
            &["remove direction"],
        ),
        (
            plane("k = 1, shear = true") + "\nground.acceleration = [1, 2]\noutput.columns = 'ground.a'",
            &["ground.ax"],
        ),
        (line("output.columns = 'a.reaction'"), &["only a fixed or moved body"]),
        (joints("mass = 0, left = 'free', right = 'free'"), &["mass 0, and nothing holds it"]),
        (
            joints("mass = [1, 0, 1], spacing = 1") + "\ndimensions = 2",
            &["\"x2\"", "nothing holds it along y"],
        ),
        (joints("mass = [1, 0, 1]") + "\ntime.method = 'verlet'", &["verlet cannot run a joint", "newmark"]),
        (joints("mass = [1, 0, 1], friction = 0.1"), &["\"x2\" has mass 0", "[[body]]"]),
        (joints("mass = 1, inertance = 1") + "\ntime.method = 'rk4'", &["rk4 cannot run an inerter"]),
        (joints("mass = 1, motion = 't', acceleration = 1"), &["both acceleration and motion"]),
    ] {
        Scratch::new().refused(&model, words);
    }
}
