//! Angles, bending and obstacles.

use std::f64::consts::PI;

use libm::{cos, sin};

use crate::common::{Scratch, assert_near, assert_same};
use crate::{run, words};

/// A straight chain that falls on a sphere.
const FALLING: &str = "dimensions = 3
    obstacle = [{ on = 'b*', centre = [1.5, 0.2, 0], radius = 1.5, k = 200, exponent = 2 }]
    [[chain]]
    name = 'b'
    count = 4
    left = 'free'
    right = 'free'
    at = [0, 0, 2]
    spacing = 1.2
    mass = 2
    k = 50
    v0 = [[0, 0.1, 0, -0.2], [0.5, -0.2, 0.3, 0], [-1, -0.6, -1.1, -0.4]]
";
const COSINE: &str = "[[angle]]\nbodies = ['b{i}', 'b{i+1}', 'b{i+2}']\ncount = 2\nlaw = 'cosine'\nk = 3";

#[test]
fn a_stiff_chain_bounces_off_a_sphere_as_in_lammps() {
    // From LAMMPS (29 Sep 2021), with angle_style harmonic and cosine, and fix indent.
    for (angles, expected) in [
        ("bending = 3", [-0.788852443128, -0.147258625016, -1.417965308205]),
        (COSINE, [-0.831448881218, -0.156561029344, -1.408880050452]),
    ] {
        for (method, tolerance) in [("verlet", 1e-10), ("newmark", 2e-4), ("rk4", 2e-4)] {
            let options =
                format!("--step 0.002 --stop 3 --every 0.1 --method {method} --columns b4.u*,energy.*");
            let table = run(&format!("{FALLING}{angles}"), &options);
            for (column, expected) in ["b4.ux", "b4.uy", "b4.uz"].into_iter().zip(expected) {
                assert_near(table.last(column), expected, tolerance);
            }
            table.balances(2e-4);
        }
    }
}

#[test]
fn a_bending_wave_passes_a_periodic_boundary() {
    // The wave q has omega = 4 sin²(q/2) sqrt(bending/mass)/spacing. Rayleigh's beta damps it by beta omega²/2.
    let model = "dimensions = 3\ndamping.beta = 0.2
        chain = [{ name = 'b', count = 12, periodic = true, spacing = [0, 0.6, 0.8], mass = 1, k = 2, bending = 4, u0 = ['1e-5*cos(2*pi*i/6)', 0, 0] }]";
    let omega = 8.0 * sin(PI / 6.0) * sin(PI / 6.0);
    let decay = 0.1 * omega * omega;
    let slower = (omega * omega - decay * decay).sqrt();
    let expected =
        |t: f64| 1e-5 * libm::exp(-decay * t) * (cos(slower * t) + decay / slower * sin(slower * t));
    run(model, "--step 0.001 --stop 5 --every 0.1 --columns b12.ux").follows("b12.ux", expected, 1e-10);
}

#[test]
fn bending_and_single_angles_join_the_same_images() {
    let sheet =
        "dimensions = 3\n[[grid]]\nname = 'g'\ncount = [6, 2]\nperiodic = [true, false]\nspacing = 0.5
        mass = 1\nk = 2\nu0 = [0, 0, '1e-5*cos(2*pi*i/6)']\n";
    let angle = |row| {
        format!(
            "[[angle]]\ncount = 6\nk = 1\nbodies = ['g{{i}}_{row}', 'g{{i%6+1}}_{row}', 'g{{(i+1)%6+1}}_{row}']\n"
        )
    };
    for angles in ["bending = 1".into(), angle(1) + &angle(2)] {
        let table = run(&format!("{sheet}{angles}"), "--step 0.001 --stop 5 --every 0.1 --columns g6_1.uz");
        table.follows("g6_1.uz", |t| 1e-5 * cos(2.0 * t), 1e-10);
    }
}

#[test]
fn a_lattice_bends_along_each_line_of_its_springs() {
    // Of a triangular sheet's three lines, two cross this wave. Each adds 16 sin⁴(q/2) bending to omega².
    let sheet =
        "dimensions = 3\n[[lattice]]\nname = 'n'\ncell = [[1, 0, 0], [0.5, 'sqrt(3)/2', 0]]\ncount = [6, 3]
        periodic = true\nwithin = 1.8\nmass = 1\nk = 2\nu0 = [0, 0, '1e-5*cos(2*pi*i/6)']\nbending = 2";
    let table = run(&sheet.replace("1.8", "1.1"), "--step 0.001 --stop 5 --every 0.1 --columns n6_1.uz");
    table.follows("n6_1.uz", |t| 1e-5 * cos(2.0 * t), 1e-10);
    let kagome = "dimensions = 2\n[[lattice]]\nname = 'n'\ncell = [[2, 0], [1, 1.732]]\ncount = [2, 2]\nperiodic = true
        basis = [[0, 0], [1, 0], [0.5, 0.87]]\nwithin = 1.1\nmass = 1\nk = 1\nbending = 1";
    let scratch = Scratch::new();
    scratch.write("model.toml", kagome);
    let facts = scratch.client(&["check", "model.toml"]).expect(0).stdout;
    assert!(facts.lines().any(|line| line.split_whitespace().eq(["angles", "24"])), "{facts}");
    let honeycomb = sheet.replace("within = 1.8", "within = 0.6\nbasis = [[0, 0, 0], [0.5, 'sqrt(3)/6', 0]]");
    Scratch::new().refused(&honeycomb, &["bending has nothing to act on", "[[angle]]"]);
}

#[test]
fn a_stop_in_one_dimension_returns_a_body_from_either_side() {
    // It flies for 2, is in contact for pi/10, and flies back.
    for side in [1.0, -1.0] {
        let model = format!(
            "body = [{{ name = 'b', mass = 1, v0 = {side} }}]
            obstacle = [{{ on = 'b', point = {}, normal = {}, k = 100 }}]",
            2.0 * side,
            -3.0 * side
        );
        assert_near(
            run(&model, "--step 0.0002 --stop 5 --every 5").last("b.u"),
            side * (0.1 * PI - 1.0),
            1e-5,
        );
    }
}

#[test]
fn a_damped_floor_never_pulls() {
    // With the damping ratio z, a contact that ends when its force does returns the share exp(-2 z acos(z)/sqrt(1 - z²)).
    let model = "dimensions = 2\nbody = [{ name = 'b', mass = 1, at = [0, 1], v0 = [0.5, -1] }]
        obstacle = [{ on = 'b', normal = [0, 1], k = 100, c = 6 }]";
    let table = run(model, "--step 0.00002 --stop 2 --every 0.01 --columns b.v*,energy.*");
    assert_near(table.last("b.vy"), libm::exp(-0.6 * libm::acos(0.3) / 0.91f64.sqrt()), 1e-4);
    assert_eq!(table.last("b.vx"), 0.5);
    table.balances(2e-4);
}

#[test]
fn splits_and_resumes_keep_the_bytes() {
    let scratch = Scratch::new();
    scratch.write(
        "model.toml",
        "dimensions = 3\ngravity = [0, 0, -2]\ndamping.beta = 0.002
        grid = [{ name = 'g', count = [24, 9], spacing = 0.1, at = [0, 0, 0.6], mass = 1, k = 200, bending = '0.1 + 0.01*i', friction = 0.1, temperature = 0.001 }]
        angle = [{ bodies = ['g{i}_1', 'g{i+9}_5', 'g{i+3}_9'], count = 15, law = 'cosine', k = 0.1 }]
        obstacle = [{ on = 'g*', centre = [1, 0.4, 0], radius = 0.55, k = 3000, exponent = 1.5, c = 1 }, { on = 'g1*', normal = [0, 0, 1], k = 500 }]
        output.columns = ['g*_5.uz', 'g3_3-g4_3.force', 'energy.*']",
    );
    let rows = |options: &str| {
        scratch
            .client(&words(&format!("run model.toml --step 0.005 --every 0.1 --out rows.csv {options}")))
            .expect(0);
        scratch.read("rows.csv")
    };
    let whole = rows("--stop 1.5 --workers 1");
    assert_same(&rows("--stop 1.5 --workers 5"), &whole);
    rows("--stop 0.8 --workers 2 --checkpoint pause.ckpt");
    assert_same(&rows("--stop 1.5 --workers 3 --resume pause.ckpt"), &whole);
}

#[test]
fn no_name_or_pattern_finds_an_angle_or_a_contact() {
    let model = format!("{FALLING}bending = 3");
    let scratch = Scratch::new();
    let rows = scratch.run(&model, &words("--stop 0.1 --columns *.force"));
    assert_eq!(rows.lines().next(), Some("t,b1-b2.force,b2-b3.force,b3-b4.force"));
    scratch.attempt(&model, &words("--stop 0.1 --columns b2-b1.force")).expect(2).says(&["b1-b2"]);
    let facts = scratch.client(&["check", "model.toml"]).expect(0).stdout;
    let count = |kind: &str| {
        facts.lines().find_map(|line| line.strip_prefix(kind)).map(|rest| rest.trim_matches([':', ' ']))
    };
    assert_eq!(["springs", "angles", "obstacles"].map(count), [Some("3"), Some("2"), Some("1")]);
}

#[test]
fn doubtful_starts_get_a_note() {
    let chain = "dimensions = 2\nchain = [{ name = 'b', count = 3, spacing = 1, mass = 1, k = 1 }]\n";
    for (more, note) in [
        (
            "angle = [{ bodies = ['b1', 'b2', 'b3'], k = 1, angle = 2 }]",
            "the angle at \"b2\" starts straight",
        ),
        (
            "angle = [{ bodies = ['b1', 'b2', 'b3'], k = 1 }]\nspring = [{ from = 'b1', to = 'b2', k = 1, break = 1 }]",
            "goes on acting",
        ),
        ("obstacle = [{ on = 'b*', point = [0, -1], normal = [0, -1], k = 1 }]", "starts inside"),
    ] {
        Scratch::new().attempt(&format!("{chain}{more}"), &["--stop", "0.1"]).expect(0).says(&[note]);
    }
}

#[test]
fn what_makes_no_sense_is_refused_by_name() {
    let line = |more: &str| format!("chain = [{{ name = 'b', count = 3, mass = 1, k = 1 }}]\n{more}");
    let plane = |more: &str| {
        format!("dimensions = 2\n{}", line(more).replace("count = 3,", "count = 3, spacing = 1,"))
    };
    let angle = |keys: &str| plane(&format!("angle = [{{ bodies = ['b1', 'b2', 'b3'], {keys} }}]"));
    let obstacle = |keys: &str| plane(&format!("obstacle = [{{ on = 'b*', {keys} }}]"));
    for (model, words) in [
        (line("angle = [{ bodies = ['b1', 'b2', 'b3'], k = 1 }]"), &["no meaning in one dimension"][..]),
        (line("").replace("k = 1", "k = 1, bending = 1"), &["bending has no meaning", "across"]),
        (line("obstacle = [{ on = 'b1', radius = 1, k = 1 }]"), &["a sphere has no meaning"]),
        (angle("k = 1, angle = 120"), &["radians", "120*pi/180"]),
        (angle("k = 1, angle = 2, law = 'cosine'"), &["takes no angle"]),
        (angle("angle = 2"), &["has no k"]),
        (angle("k = 1").replace("'b3'", "'b1'"), &["\"b1\" twice"]),
        (angle("k = 1").replace(", 'b3'", ""), &["three bodies"]),
        (angle("k = 1").replace("'b3'", "'b4'"), &["no body named \"b4\""]),
        (
            angle("k = 1").replace("'b3'", "'c'") + "\nbody = [{ name = 'c', mass = 1, at = [1, 0] }]",
            &["same place"],
        ),
        (obstacle("k = 1"), &["no shape"]),
        (obstacle("k = 1, normal = [0, 0]"), &["normal points nowhere"]),
        (obstacle("k = 1, normal = [0, 1], radius = 2"), &["two obstacles"]),
        (obstacle("k = 1, radius = 2, exponent = 0.5"), &["at least 1"]),
        (obstacle("radius = 2"), &["has no k"]),
        (angle("k = 1e4") + "\ntime = { step = 0.1, stop = 1 }", &["unstable"]),
    ] {
        Scratch::new().refused(&model, words);
    }
}
