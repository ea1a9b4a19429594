//! Angles and obstacles, in `settle`, `modes`, `response` and `pushover`.

use std::f64::consts::PI;

use libm::{cos, sin};

use crate::common::assert_near;
use crate::{ask, at_omega_3};

/// Two atoms of mass 1 on one of mass 4, with bonds of length 1.5 and stiffness 10 that are `2 half` apart.
fn molecule(half: f64, angle: &str) -> String {
    let [x, y] = [1.5 * sin(half), 1.5 * cos(half)];
    format!(
        "dimensions = 3
        body = [{{ name = 'a', mass = 1, at = [{}, {y}, {}] }}, {{ name = 'o', mass = 4 }}, {{ name = 'b', mass = 1, at = [{}, {y}, {}] }}]
        spring = [{{ from = 'o', to = 'a', k = 10 }}, {{ from = 'o', to = 'b', k = 10 }}]
        angle = [{{ bodies = ['a', 'o', 'b'], k = 3, {angle} }}]",
        -0.6 * x,
        -0.8 * x,
        0.6 * x,
        0.8 * x
    )
}

#[test]
fn a_straight_molecule_bends_alike_in_two_planes() {
    // Herzberg, Infrared and Raman Spectra (1945): the valence force field of XY2.
    let bending = f64::sqrt(2.0 * 1.5 * 3.0 / 2.25);
    let expected = [0.0, 0.0, 0.0, 0.0, 0.0, bending, bending, 10f64.sqrt(), 15f64.sqrt()];
    for law in ["harmonic", "cosine"] {
        ask(&molecule(PI / 2.0, &format!("law = '{law}'")), "modes").has("omega", &expected, 1e-12);
    }
}

#[test]
fn a_bent_molecule_has_six_rigid_modes_and_three_that_swing() {
    let (half, bending) = (PI / 3.0, 3.0 / 2.25);
    let uneven = 10.0 * (1.0 + 0.5 * sin(half) * sin(half));
    let sum = 10.0 * (1.0 + 0.5 * cos(half) * cos(half)) + 0.2 * uneven * bending;
    let spread = f64::sqrt(sum * sum - 4.0 * 2.0 * 1.5 * 10.0 * bending);
    let mut expected = vec![0.0; 6];
    expected.extend([0.5 * (sum - spread), 0.5 * (sum + spread), uneven].map(f64::sqrt));
    ask(&molecule(half, "angle = '2*pi/3'"), "modes").has("omega", &expected, 1e-12);
    // It finds that angle from another, and from a straight start.
    for start in [1.4, PI / 2.0] {
        let model = format!("settle = true\n{}", molecule(start, "angle = '2*pi/3'"));
        ask(&model, "modes").has("omega", &expected, 1e-7);
    }
}

/// A nearly rigid bar of length 2 on a hinge of stiffness 6, pulled sideways at its tip.
const HINGE: &str = "dimensions = 2
    body = [{ name = 'b1', fixed = true }, { name = 'b2', fixed = true }]
    chain = [{ name = 'b', count = 3, spacing = 2, mass = 1, k = 1e9, bending = 6, right = 'free' }]
    force = [{ on = 'b3', value = 'f', direction = [0, 1] }]
    parameters.f = 1";

#[test]
fn a_hinge_turns_far_under_a_load() {
    // The moment 6 turn balances 2 f cos(turn).
    let load = |turn: f64| 3.0 * turn / cos(turn);
    ask(HINGE, &format!("settle --set f={}", load(1.0))).has("uy", &[0.0, 0.0, 2.0 * sin(1.0)], 1e-8);
    let expected = [0.0, 0.25, 0.5, 0.75].map(|share| load(libm::asin(share)));
    ask(HINGE, "pushover --control b3 --axis y --to 1.5 --steps 3").has("factor", &expected, 1e-6);
    let answer = ask(HINGE, &format!("response --force b3 --direction 0,1 --columns b3.uy {}", at_omega_3()));
    answer.swings("b3.uy", [1.0, 0.0], [1.5 - 9.0, 0.0]);
}

#[test]
fn a_long_beam_keeps_its_lowest_frequency() {
    // Pinned at both ends, it has omega = 4 sin²(pi/2n) in each plane.
    let model = "dimensions = 3
        chain = [{ name = 'b', count = 401, spacing = [0.6, 0, 0.8], mass = 1, k = 1, bending = 1 }]";
    let omega = 4.0 * sin(PI / 800.0) * sin(PI / 800.0);
    ask(model, "modes --count 2").has("omega", &[omega; 2], 1e-8 * omega);
}

#[test]
fn a_body_settles_into_a_floor_and_swings_on_it() {
    let model = "dimensions = 2\ngravity = [0, -8]\nsettle = true
        body = [{ name = 'b', mass = 2, at = [0, 3], fixed = [true, false] }]
        obstacle = [{ on = 'b', SHAPE, k = 400, exponent = 2 }]";
    for shape in ["point = [5, 1], normal = [0, 1]", "centre = [0, -4], radius = 5"] {
        let model = model.replace("SHAPE", shape);
        ask(&model, "settle").has("uy", &[-2.2], 1e-12);
        assert_near(ask(&model, "modes").table.last("omega"), 80f64.sqrt(), 1e-10);
    }
}
