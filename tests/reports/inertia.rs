//! Joints and inerters, whose mass matrix is singular or not diagonal.

use std::f64::consts::PI;

use crate::common::{Scratch, Table, assert_near};
use crate::{ask, at_omega_3, call, refused};

/// A mass on a spring, beside a dashpot behind a brace: `(m s² + k)(c s + b) + b c s = (s + 2)(s² + 2 s + 5)`.
const BRACED: &str = r#"body = [{ name = "m", mass = 1 }, { name = "x", mass = 0 }]
    spring = [{ from = "ground", to = "m", k = 2.5 }, { from = "m", to = "x", k = 6.5 }, { from = "x", to = "ground", k = 0, c = 1.625 }]"#;

#[test]
fn a_joint_is_condensed_and_keeps_its_shape() {
    let model = r#"chain = [{ name = "b", count = 2, mass = [0, 4], k = [3, 6], right = "free" }]"#;
    let mut answer = ask(model, "modes --shapes shapes.csv");
    answer.has("omega", &[0.5f64.sqrt()], 1e-14);
    answer.has("mass_fraction", &[1.0], 1e-14);
    answer.table = Table::parse(&answer.scratch.read("shapes.csv"));
    answer.has("mode1", &[1.0 / 3.0, 0.5], 1e-14);
    assert!(call(model, "check").1.expect(0).stdout.contains("2 (1 without mass)"));
    refused(&format!("damping = {{ ratio = 0.05, modes = [1, 2] }}\n{model}"), "check", &["no mode 2"]);
    ask(&format!("damping.ratio = 0.05\n{model}"), "modes").has("damping_ratio", &[0.05], 1e-14);
}

#[test]
fn an_inerter_adds_inertia_that_the_ground_does_not_shake() {
    let model = r#"body = [{ name = "m", mass = 1 }]
        spring = [{ name = "s", from = "ground", to = "m", k = 16, c = 0.8, inertance = 3 }]"#;
    let answer = ask(model, "modes");
    answer.has("omega", &[2.0], 1e-14);
    answer.has("damping_ratio", &[0.05], 1e-14);
    answer.has("mass_fraction", &[0.25], 1e-14);
    let answer = ask(model, &format!("response --ground {} --columns m.u,s.force", at_omega_3()));
    answer.swings("m.u", [-1.0, 0.0], [16.0 - 36.0, 2.4]);
    answer.swings("s.force", [27.0 - 16.0, -2.4], [16.0 - 36.0, 2.4]);
}

#[test]
fn rayleigh_damping_gives_its_ratios_beside_an_inerter() {
    let model = r#"damping.ratio = [0.04, 0.05]
        chain = [{ name = "b", count = 3, mass = [1, 0, 2], k = [3, 6, 2, 1] }]
        spring = [{ from = "b1", to = "b3", inertance = 0.5 }]"#;
    ask(model, "modes").has("damping_ratio", &[0.04, 0.05], 1e-14);
}

#[test]
fn a_moved_support_drives_an_inerter_and_feels_it() {
    let model = r#"body = [{ name = "base", fixed = true }, { name = "m", mass = 1 }]
        spring = [{ from = "base", to = "m", k = 16, c = 0.8, inertance = 3 }]"#;
    let answer = ask(model, &format!("response --motion base {} --columns m.u,base.reaction", at_omega_3()));
    answer.swings("m.u", [-11.0, 2.4], [-20.0, 2.4]);
    answer.swings("base.reaction", [99.0, -21.6], [-20.0, 2.4]);
}

#[test]
fn two_joints_on_one_inerter_have_one_mode() {
    let model = r#"body = [{ name = "x", mass = 0 }, { name = "y", mass = 0 }]
        spring = [{ from = "ground", to = "x", k = 3 }, { from = "x", to = "y", inertance = 0.5 }, { from = "y", to = "ground", k = 6 }]"#;
    for line in ["modes", "modes --damped"] {
        ask(model, line).has("omega", &[2.0], 1e-14);
    }
}

#[test]
fn rigid_links_and_rigid_modes_leave_the_others_exact() {
    let model = r#"chain = [{ name = "b", count = 5, mass = [1, 0, 0, 3, 1e-9], k = [1e16, 3, 1e16, 1e9], left = "free", right = "free" }]"#;
    let omegas = ask(model, "modes").table.column("omega");
    assert_eq!((omegas.len(), omegas[0]), (3, 0.0));
    assert_near(omegas[1], 2.0, 1e-9);
    assert_near(omegas[2] / 1e9, 1.0, 1e-9);
}

/// With an inerter b beside each spring k, `ω² = k q / (m + b q)`, where `q = 4 sin²(r π / 2(n + 1))`.
#[test]
fn long_chains_have_their_lowest_modes() {
    let q = |r: f64, count: f64| 4.0 * libm::pow(libm::sin(r * PI / (2.0 * count + 2.0)), 2.0);
    let model = r#"chain = [{ name = "b", count = 2000, mass = 1, k = 1e6, inertance = 1e5 }]"#;
    let omegas = [1.0, 2.0, 3.0].map(|r| (1e6 * q(r, 2000.0) / (1.0 + 1e5 * q(r, 2000.0))).sqrt());
    ask(model, "modes --count 3").has("omega", &omegas, 1e-10);
    let model = r#"chain = [{ name = "b", count = 42001, mass = "i % 2 == 0", k = 2e8 }]"#;
    ask(model, "modes --count 2").has("omega", &[1.0, 2.0].map(|r| (1e8 * q(r, 21000.0)).sqrt()), 1e-10);
}

#[test]
fn a_joint_behind_a_dashpot_adds_a_real_pole() {
    let answer = ask(BRACED, "modes --damped");
    answer.has("omega", &[2.0, 5f64.sqrt()], 1e-13);
    answer.has("damping_ratio", &[1.0, 0.2f64.sqrt()], 1e-13);
    ask(BRACED, "modes").notes("misleads");
}

#[test]
fn a_joint_between_dashpots_puts_them_in_series() {
    let model = r#"body = [{ name = "m", mass = 1 }, { name = "x", mass = 0 }]
        spring = [{ from = "ground", to = "m", k = 4 }, { from = "m", to = "x", k = 0, c = 3 }, { from = "x", to = "ground", k = 0, c = 6 }]"#;
    let answer = ask(model, "modes --damped");
    answer.has("omega", &[2.0], 1e-13);
    answer.has("damping_ratio", &[0.5], 1e-13);
}

#[test]
fn an_unstable_joint_is_refused() {
    let model = r#"chain = [{ name = "b", count = 2, mass = [0, 4], k = [-9, 6], right = "free" }]"#;
    refused(model, "modes", &["joint is unstable"]);
}

#[test]
fn the_energies_of_the_modes_add_up() {
    let model = r#"time = { step = 0.01, stop = 5 }
        chain = [{ name = "b", count = 3, mass = [1, 0, 2], k = [3, 6, 2, 1], v0 = [1, 0, 0] }]
        spring = [{ from = "b1", to = "b3", inertance = 0.5 }]"#;
    let table = Scratch::new().table(model, &["--columns", "mode*.energy,energy.total"]);
    assert_eq!(table.header.len(), 4);
    assert_near(table.last("mode1.energy") + table.last("mode2.energy"), 0.75, 1e-5);
}
