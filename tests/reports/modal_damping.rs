//! `damping.modal`, in the reports and in runs.

use crate::common::{Scratch, assert_near, assert_same};
use crate::{ask, at_omega_3, call, refused};

const BUILDING: &str =
    r#"chain = [{ name = "f", count = 4, mass = [2, 1, 3, 1], k = [50, 40, 30, 20], right = "free" }]"#;
/// Its modes are (1, 1) at ω = 1, and (1, -1) at ω = 2.
const PAIR: &str = r#"damping.modal = [0.1, 0.3]
    chain = [{ name = "b", count = 2, mass = 1, k = [1, 1.5, 1], u0 = [1, 0] }]"#;

#[test]
fn each_mode_has_its_ratio_and_the_last_goes_on() {
    let inerter = r#"body = [{ name = "x", mass = 0 }]
        spring = [{ from = "f1", to = "f3", inertance = 2 }, { from = "f2", to = "x", k = 5 }, { from = "x", to = "f4", k = 5 }]"#;
    for (more, line) in
        [("", "modes"), ("", "modes --damped"), (inerter, "modes"), (inerter, "modes --damped")]
    {
        let answer = ask(&format!("damping.modal = [0.02, 0.05]\n{BUILDING}\n{more}"), line);
        answer.has("damping_ratio", &[0.02, 0.05, 0.05, 0.05], 1e-13);
        assert_eq!(answer.notes, "");
    }
    ask(&format!("damping.beta = 0.1\n{PAIR}"), "modes").has("damping_ratio", &[0.15, 0.4], 1e-14);
    assert!(call(PAIR, "check").1.expect(0).stdout.contains("modal, on 2 unknowns"));
}

#[test]
fn the_response_is_the_sum_over_the_modes() {
    // Half of 1/(1 - 9 + 0.6 i) + 1/(4 - 9 + 3.6 i).
    let answer = ask(PAIR, &format!("response --force b1 {} --columns b1.u", at_omega_3()));
    answer.swings("b1.u", [-6.5, 2.1], [40.0 - 2.16, -31.8]);
    // The matrix has 0.7 on its diagonal, and -0.5 beside it.
    let answer = ask(PAIR, &format!("response --motion b1 {} --columns b2.u", at_omega_3()));
    answer.swings("b2.u", [1.5, 1.5], [2.5 - 9.0, 2.1]);
    answer.notes("against the fixed frame");
}

#[test]
fn a_run_decays_mode_by_mode_and_balances_its_energy() {
    let mode = |omega: f64, ratio: f64| {
        let (share, phase) = ((1.0 - ratio * ratio).sqrt(), 3.0 * omega);
        0.5 * libm::exp(-ratio * phase)
            * (libm::cos(share * phase) + ratio / share * libm::sin(share * phase))
    };
    for method in ["verlet", "rk4", "newmark"] {
        let line = format!("--step 0.001 --stop 3 --every 1 --method {method} --columns b1.u,energy.*");
        let table = Scratch::new().table(PAIR, &Vec::from_iter(line.split(' ')));
        assert_near(table.last("b1.u"), mode(1.0, 0.1) + mode(2.0, 0.3), 1e-5);
        assert_near(table.last("energy.total") + table.last("energy.dissipated"), 1.25, 1e-5);
    }
}

#[test]
fn a_resumed_run_and_a_sweep_give_the_same_bytes() {
    let scratch = Scratch::new();
    let model = format!(
        "parameters.z = 0.05\ndamping.modal = \"z\"\nground.acceleration = \"sin(3*t)\"\ntime.step = 0.01\n{BUILDING}"
    );
    let whole = scratch.run(&model, &["--stop", "2", "--workers", "2"]);
    scratch.run(&model, &["--stop", "1", "--out", "rows.csv", "--checkpoint", "half.ckpt"]);
    scratch.run(&model, &["--stop", "2", "--out", "rows.csv", "--resume", "half.ckpt"]);
    assert_same(&scratch.read("rows.csv"), &whole);
    let swept = scratch.client(&["sweep", "model.toml", "--stop", "2", "--vary", "z=0,0.2,0.05"]).expect(0);
    let last = crate::Table::parse(&swept.stdout).column("f4.u.last");
    assert_eq!(last[2], crate::Table::parse(&whole).last("f4.u"));
    assert!(last[0] != last[2] && last[1] != last[2]);
}

#[test]
fn what_makes_no_sense_is_refused() {
    for (damping, words) in [
        ("{ modal = 0.05, ratio = 0.05 }", "both modal and ratio"),
        ("{ modal = [] }", "one number or more"),
        ("{ modal = [0.05, -1] }", "modal"),
        ("{ modal = 0.05, modes = [1, 2] }", "no ratio"),
    ] {
        refused(&format!("damping = {damping}\n{BUILDING}"), "check", &[words]);
    }
    let long = r#"damping.modal = 0.05
        chain = [{ name = "b", count = 2001, mass = 1, k = 1 }]"#;
    refused(long, "check", &["at most 2000 unknowns", "ratio = 0.05"]);
    ask(&format!("damping.modal = 5\n{BUILDING}"), "modes").notes("5% is written 0.05");
}
