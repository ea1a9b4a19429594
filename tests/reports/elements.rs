//! Bearings, gears, dampers, measured curves and controllers, in `settle`, `modes` and `response`.

use crate::common::Table;
use crate::{ask, at_omega_3, refused};

fn on_one_mass(spring: &str, force: f64) -> String {
    format!(
        r#"body = [{{ name = "m", mass = 1 }}]
        force = [{{ on = "m", value = {force} }}]
        spring = [{{ name = "s", from = "ground", to = "m", {spring} }}]"#
    )
}

const BEARING: &str = r#"dimensions = 2
    settle = true
    body = [{ name = "m", mass = 1 }]
    force = [{ on = "m", value = 3, direction = [3, 4] }]
    spring = [{ name = "s", from = "ground", to = "m", shear = true, law = "bilinear", k = 4, yield = 2, hardening = 0.1, c = 0.4 }]"#;

#[test]
fn a_bearing_that_has_yielded_vibrates_alike_in_x_and_y() {
    let rest = ask(BEARING, "settle");
    rest.has("ux", &[1.8], 1e-12);
    rest.has("uy", &[2.4], 1e-12);
    let modes = ask(BEARING, "modes");
    modes.has("omega", &[2.0, 2.0], 1e-14);
    modes.has("damping_ratio", &[0.1, 0.1], 1e-14);
    let answer = ask(BEARING, &format!("response --force m {} --columns s.force_x,s.force_y", at_omega_3()));
    answer.swings("s.force_x", [2.4, 0.72], [-5.0, 1.2]);
    answer.swings("s.force_y", [3.2, 0.96], [-5.0, 1.2]);
}

#[test]
fn a_bearing_holds_nothing_along_z() {
    let model = BEARING.replace("dimensions = 2", "dimensions = 3").replace("[3, 4]", "[3, 4, 0]");
    ask(&model, "settle").has("uy", &[2.4], 1e-12);
    ask(&model, "modes").has("omega", &[0.0, 2.0, 2.0], 1e-14);
    refused(&format!("gravity = [0, 0, -1]\n{model}"), "settle", &["nothing holds body \"m\" along z"]);
}

#[test]
fn a_ground_with_two_components_says_which_one_counts() {
    let model = format!("ground.acceleration = [\"sin(t)\", \"sin(2*t)\"]\n{BEARING}");
    ask(&model, "modes").notes("shaking along x");
    ask(&model, "modes --direction y").has("mass_fraction", &[0.0, 1.0], 1e-14);
    let answer = ask(&model, &format!("response --ground {} --columns m.ux,ground.ay", at_omega_3()));
    answer.notes("acts along x");
    answer.swings("m.ux", [-1.0, 0.0], [-5.0, 1.2]);
    answer.has("ground.ay.amplitude", &[0.0], 0.0);
}

#[test]
fn gears_turn_freely_and_settle_if_their_torques_balance() {
    let model = r#"parameters.load = -3
        body = [{ name = "pinion", mass = 1 }, { name = "wheel", mass = 3 }]
        spring = [{ name = "teeth", across = { pinion = 0.5, wheel = -1.5 }, k = 4 }]
        force = [{ on = "pinion", value = 1 }, { on = "wheel", value = "load" }]"#;
    ask(model, "modes").has("omega", &[0.0, 2.0], 1e-14);
    let mut answer = ask(model, "settle --springs springs.csv");
    answer.has("u", &[0.25, -0.25], 1e-14);
    answer.table = Table::parse(&answer.scratch.read("springs.csv"));
    assert_eq!(answer.table.text("spring"), ["teeth"]);
    answer.has("force", &[2.0], 1e-14);
    refused(model, "settle --set load=-1", &["no equilibrium", "nothing holds"]);
}

/// The poles are the roots of `(s + 2)(s² + 2 s + 5)`.
#[test]
fn a_linear_maxwell_damper_is_exact_and_any_other_is_refused() {
    let model = r#"parameters.power = 1
        body = [{ name = "m", mass = 1 }]
        spring = [{ from = "ground", to = "m", k = 2.5 },
                  { name = "s", from = "ground", to = "m", law = "maxwell", k = 6.5, viscosity = 1.625, exponent = "power" }]"#;
    let undamped = ask(model, "modes");
    undamped.has("omega", &[2.5f64.sqrt()], 1e-14);
    undamped.notes("spring \"s\" is a maxwell damper");
    let poles = ask(model, "modes --damped");
    poles.has("omega", &[2.0, 5f64.sqrt()], 1e-13);
    poles.has("damping_ratio", &[1.0, 0.2f64.sqrt()], 1e-13);
    let response = format!("response --force m {} --columns m.u,s.force", at_omega_3());
    let answer = ask(model, &response);
    answer.swings("m.u", [4.0, 3.0], [-26.0, 0.0]);
    answer.swings("s.force", [0.0, 19.5], [-26.0, 0.0]);
    for line in ["modes --damped", &response] {
        refused(model, &format!("{line} --set power=0.3"), &["exponent other than 1"]);
    }
}

#[test]
fn curves_and_backbones_settle_on_the_first_branch_that_carries_the_load() {
    let backbone = r#"law = "peak-oriented", points = [[1, 4], [3, 6], [4, 1]]"#;
    ask(&on_one_mass(backbone, -5.5), "settle").has("u", &[-2.5], 1e-12);
    ask(&format!("settle = true\n{}", on_one_mass(backbone, 5.5)), "modes").has("omega", &[2.0], 1e-14);
    refused(&on_one_mass(backbone, 7.0), "settle", &["moves without limit"]);
    let curve = r#"law = "curve", points = [[0, 0], [1, 0.1], [1.1, 10], [1.5, 0], [100, 20]]"#;
    ask(&on_one_mass(curve, 5.05), "settle").has("u", &[1.05], 1e-12);
    ask(&format!("settle = true\n{}", on_one_mass(curve, 5.05)), "modes").has(
        "omega",
        &[99f64.sqrt()],
        1e-12,
    );
    let smooth = r#"law = "bouc-wen", k = 4, yield = 2"#;
    ask(&on_one_mass(smooth, 1.8), "settle").has("u", &[0.5 * libm::atanh(0.9)], 1e-12);
}

#[test]
fn states_and_sensors_are_noted_or_refused() {
    let tension = |keys: &str| on_one_mass(&format!("law = \"expression\", {keys}"), 2.0);
    let states = tension(r#"tension = "d + 3*z + 0.4*rate", states = { z = "rate - z" }"#);
    let velocity = tension(r#"tension = "4*d + [m.v]""#);
    let position = tension(r#"tension = "4*d + [m.u]""#);
    let modes = ask(&states, "modes");
    modes.has("omega", &[2.0], 1e-14);
    modes.has("damping_ratio", &[0.1], 1e-14);
    modes.notes("has states");
    ask(&states, "settle").notes("has states");
    ask(&velocity, "settle").has("u", &[0.5], 1e-14);
    ask(&velocity, "modes").notes("reads a velocity");
    ask(&velocity, "pushover --control m --to 1 --steps 1").has("factor", &[0.0, 2.0], 1e-14);
    for line in ["modes --damped", "response --force m --frequencies 1"] {
        refused(&states, line, &["has states"]);
        refused(&velocity, line, &["square brackets"]);
    }
    refused(&states, "pushover --control m --to 1", &["has states"]);
    for line in ["settle", "modes", "pushover --control m --to 1"] {
        refused(&position, line, &["reads a displacement"]);
    }
}

#[test]
fn a_joint_settles_and_its_slack_spring_is_noted() {
    let model = r#"gravity = -1
        chain = [{ name = "b", count = 2, mass = [0, 6], k = [3, 6], right = "free" }]
        spring = [{ name = "stop", from = "ground", to = "b1", k = 1, gap = 9 }]"#;
    ask(model, "settle").has("u", &[-2.0, -3.0], 1e-13);
    ask(model, "modes").notes("spring \"stop\" is slack");
}
