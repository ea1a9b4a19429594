//! `settle`, `modes`, `bands`, `response`, `pushover` and `spectrum`, against closed forms and textbook values.

#[path = "../common/mod.rs"]
mod common;

mod angles;
mod bands;
mod elements;
mod inertia;
mod modal_damping;
mod pushover;

use std::f64::consts::{PI, TAU};

use common::{Done, Scratch, Table};

const OSCILLATOR: &str = r#"chain = [{ name = "b", count = 1, mass = 2, k = 8, c = 0.8, right = "free" }]"#;
const PENDULUM: &str = r#"dimensions = 2
    gravity = [0, -9]
    body = [{ name = "pivot", fixed = true, at = [0, 0] }, { name = "bob", mass = 1, at = [3, 0] }]
    spring = [{ from = "pivot", to = "bob", k = 9 }]"#;

/// Runs a command line in a fresh folder, on a file that holds `input`.
fn call(input: &str, line: &str) -> (Scratch, Done) {
    let scratch = Scratch::new();
    let mut words: Vec<&str> = line.split_whitespace().collect();
    let file = if words[0] == "spectrum" { "record.csv" } else { "model.toml" };
    scratch.write(file, input);
    words.insert(1, file);
    let done = scratch.client(&words);
    (scratch, done)
}

struct Answer {
    table: Table,
    notes: String,
    scratch: Scratch,
}

#[track_caller]
fn ask(input: &str, line: &str) -> Answer {
    let (scratch, done) = call(input, line);
    let Done { stdout, stderr, .. } = done.expect(0);
    Answer { table: Table::parse(&stdout), notes: stderr, scratch }
}

#[track_caller]
fn refused(input: &str, line: &str, words: &[&str]) {
    call(input, line).1.expect(2).says(words);
}

/// The option for the angular frequency 3.
fn at_omega_3() -> String {
    format!("--frequencies {}", 3.0 / TAU)
}

impl Answer {
    #[track_caller]
    fn notes(&self, words: &str) {
        assert!(self.notes.contains(words), "{words:?} is not in: {}", self.notes);
    }

    /// NaN stands for an empty cell.
    #[track_caller]
    fn has(&self, column: &str, expected: &[f64], tolerance: f64) {
        let cells = self.table.text(column);
        let fits = |(cell, expected): (&&str, &f64)| match cell.parse::<f64>() {
            Ok(value) => (value - expected).abs() <= tolerance,
            Err(_) => cell.is_empty() && expected.is_nan(),
        };
        let agrees = cells.len() == expected.len() && cells.iter().zip(expected).all(fits);
        assert!(agrees, "{column} is {cells:?}, not {expected:?}");
    }

    /// Compares a response with `top / bottom`, each a complex number.
    #[track_caller]
    fn swings(&self, column: &str, top: [f64; 2], bottom: [f64; 2]) {
        let amplitude = libm::hypot(top[0], top[1]) / libm::hypot(bottom[0], bottom[1]);
        let phase = (libm::atan2(top[1], top[0]) - libm::atan2(bottom[1], bottom[0])).to_degrees();
        self.has(&format!("{column}.amplitude"), &[amplitude], 1e-12);
        self.has(&format!("{column}.phase"), &[(phase + 180.0).rem_euclid(360.0) - 180.0], 1e-9);
    }
}

#[test]
fn a_building_has_chopras_periods_and_the_damping_asked_for() {
    let model = r#"chain = [{ name = "f", count = 5, mass = 45e3, k = 5.482e6, right = "free" }]
        damping = { ratio = 0.05, modes = [1, 2] }"#;
    ask(model, "modes").has("period", &[2.0, 0.6852, 0.4346, 0.3383, 0.2967], 1e-4);
    let lowest = ask(model, "modes --count 2");
    lowest.has("damping_ratio", &[0.05, 0.05], 1e-12);
    lowest.has("mass_fraction", &[0.8795, 0.0872], 1e-4);
}

#[test]
fn a_free_pair_has_a_rigid_mode_and_shapes_of_unit_mass() {
    let model = r#"chain = [{ name = "b", count = 2, mass = [1, 3], k = 3, left = "free", right = "free" }]"#;
    let mut answer = ask(model, "modes --shapes shapes.csv");
    answer.has("omega", &[0.0, 2.0], 1e-14);
    answer.has("period", &[f64::NAN, PI], 1e-14);
    answer.has("damping_ratio", &[f64::NAN, 0.0], 0.0);
    answer.table = Table::parse(&answer.scratch.read("shapes.csv"));
    answer.has("mode1", &[0.5, 0.5], 1e-14);
    answer.has("mode2", &[3.0, -1.0].map(|x| x / 12f64.sqrt()), 1e-14);
}

#[test]
fn a_dummy_mass_changes_neither_the_modes_nor_their_damping() {
    let model = r#"damping.ratio = 0.05
        chain = [{ name = "f", count = 6, mass = "45e3*(i > 1) + 1e-9", k = "5.482e6 + 1e18*(i == 1)", right = "free" }]"#;
    let omegas = [1.0, 3.0].map(|odd| 2.0 * (5.482e6f64 / 45e3).sqrt() * libm::sin(odd * PI / 22.0));
    for line in ["modes --count 2", "modes --count 2 --damped"] {
        let answer = ask(model, line);
        answer.has("omega", &omegas, 1e-9);
        answer.has("damping_ratio", &[0.05, 0.05], 1e-9);
        assert_eq!(answer.notes, "");
    }
}

#[test]
fn a_pendulum_swings_on_a_rigid_rod() {
    let model = PENDULUM.replace("[3, 0]", "[0, -4]").replace("k = 9", "k = 1e18");
    ask(&format!("settle = true\n{model}"), "modes --count 1").has("omega", &[1.5], 1e-9);
}

#[test]
fn a_string_without_tension_is_loose_sideways_after_settling() {
    let model = r#"dimensions = 2
        settle = true
        chain = [{ name = "b", count = 6, spacing = 0.3, mass = 1, k = 1, left = "free", right = "free", fixed = "(i == 1) + (i == 6)", u0 = [0, "0.05*(i == 3)"] }]"#;
    let answer = ask(model, "modes --count 5");
    answer.has("omega", &[0.0, 0.0, 0.0, 0.0, 2.0 * libm::sin(PI / 10.0)], 1e-14);
    assert_eq!(answer.notes, "");
}

#[test]
fn one_strong_dashpot_gets_a_note_and_its_true_poles() {
    let model = r#"chain = [{ name = "b", count = 2, mass = [1, 0.05], k = [1, 0.0453515], c = [0, 0.05], right = "free" }]"#;
    assert!(ask(model, "modes --count 1").notes.contains("--damped"));
    assert_eq!(ask(&model.replace("0, 0.05]", "0, 0.0005]"), "modes").notes, "");
    // The roots of 0.05 s⁴ + 0.0525 s³ + (0.05 + 1.05 k) s² + 0.05 s + k, from mpmath.
    let answer = ask(model, "modes --damped");
    answer.has("omega", &[0.9759000590, 0.9759003675], 1e-9);
    answer.has("damping_ratio", &[0.0243366681, 0.5136280925], 1e-9);
}

#[test]
fn real_poles_have_a_row_each() {
    let nan = f64::NAN;
    let free = r#"body = [{ name = "b", mass = 2, friction = 6 }, { name = "loose", mass = 1 }]"#;
    for (model, omegas, ratios) in [
        (OSCILLATOR.replace("0.8", "10"), &[1.0, 4.0][..], &[1.0, 1.0][..]),
        (OSCILLATOR.replace("0.8", "8"), &[2.0, 2.0], &[1.0, 1.0]),
        (OSCILLATOR.replace("k = 8, c = 0.8", "k = -8, c = 6"), &[1.0, 4.0], &[-1.0, 1.0]),
        (free.into(), &[0.0, 0.0, 3.0], &[nan, nan, 1.0]),
    ] {
        let answer = ask(&model, "modes --damped");
        answer.has("omega", omegas, 1e-7);
        answer.has("damping_ratio", ratios, 0.0);
        answer.has("period", &vec![nan; omegas.len()], 0.0);
        assert_eq!(answer.notes.contains("unstable"), ratios[0] < 0.0);
    }
    ask(OSCILLATOR, "modes --damped").has("damped_omega", &[2.0 * 0.99f64.sqrt()], 1e-12);
}

#[test]
fn a_slack_spring_is_named_until_a_load_engages_it() {
    let dead_zone = r#"law = "expression", tension = "9*max(d - 0.01, 0)""#;
    for law in ["k = 9, gap = 0.01", r#"law = "cable", k = 9, gap = 0.01"#, dead_zone] {
        let model = format!(
            r#"chain = [{{ name = "b", count = 1, mass = 1, k = 1, right = "free" }}]
            body = [{{ name = "wheel", mass = 1 }}]
            spring = [{{ name = "teeth", from = "b1", to = "wheel", {law} }}]"#
        );
        for line in ["modes", "modes --damped", "response --force wheel --frequencies 1"] {
            let notes = ask(&model, line).notes;
            assert!(notes.contains("\"teeth\" is slack") && notes.contains("settle = true"), "{notes}");
            assert_eq!(ask(&format!("settle = true\ngravity = 1\n{model}"), line).notes, "");
        }
    }
}

const ROUSE: &str = r#"dimensions = 3
    chain = [{ name = "b", count = 4, mass = 1, k = 3, c = 0.3, length = 0, left = "free", right = "free" }]"#;

#[test]
fn a_chain_of_no_length_has_rouses_modes() {
    let omegas = Vec::from_iter((0..12).map(|n| 12f64.sqrt() * libm::sin(f64::from(n / 3) * PI / 8.0)));
    let ratios =
        Vec::from_iter(omegas.iter().map(|&omega| if omega > 0.0 { 0.05 * omega } else { f64::NAN }));
    let collapsed = format!("settle = true\n{}", ROUSE.replace("count = 4", "count = 4, spacing = 0.7"));
    for model in [ROUSE, &collapsed] {
        let answer = ask(model, "modes --plot modes.svg");
        answer.has("omega", &omegas, 1e-12);
        answer.has("damping_ratio", &ratios, 1e-12);
        assert!(!answer.scratch.read("modes.svg").contains("NaN"));
    }
    ask(&collapsed, "settle").has("ux", &[1.05, 0.35, -0.35, -1.05], 1e-12);
}

#[test]
fn a_spring_of_no_length_pulls_alike_in_every_direction() {
    let model = r#"dimensions = 2
        body = [{ name = "pin", fixed = true }, { name = "m", mass = 2, v0 = [6, 8] }]
        spring = [{ name = "s", from = "pin", to = "m", k = 8, c = 0.8, length = 0 }]"#;
    let line =
        format!("response --force m --direction 3,4 --columns m.uy,s.force --frequencies {}", 1.0 / TAU);
    let answer = ask(model, &line);
    answer.swings("m.uy", [0.8, 0.0], [6.0, 0.8]);
    answer.swings("s.force", [8.0, 0.8], [6.0, 0.8]);
    ask(&format!("gravity = [0, -2]\n{model}"), "settle").has("uy", &[0.0, -0.5], 1e-12);
    // It starts on its pin, and passes through it again.
    let run = ask(model, "run --step 0.001 --stop 2 --every 2 --columns m.uy");
    let omega = 2.0 * 0.99f64.sqrt();
    run.has("m.uy", &[0.0, 8.0 / omega * libm::exp(-0.4) * libm::sin(2.0 * omega)], 2e-3);
    assert!(!run.notes.contains("spring"), "{}", run.notes);
}

#[test]
fn an_unstable_mode_is_negative_and_warned_of() {
    let answer = ask(&OSCILLATOR.replace("k = 8", "k = -8"), "modes");
    answer.has("omega", &[-2.0], 1e-14);
    assert!(answer.notes.contains("unstable"));
}

#[test]
fn a_pendulum_hangs_and_then_has_its_frequency() {
    ask(PENDULUM, "settle").has("uy", &[0.0, -4.0], 1e-12);
    assert!(ask(PENDULUM, "modes").notes.contains("settle = true"));
    let settled = format!("settle = true\n{PENDULUM}");
    let answer = ask(&settled, "modes --direction y");
    answer.has("omega", &[1.5, 3.0], 1e-12);
    answer.has("mass_fraction", &[0.0, 1.0], 1e-12);
    let shaken =
        ask(&settled, &format!("response --motion pivot --direction 3,4 --frequencies {}", 1.0 / TAU));
    shaken.swings("bob.ux", [0.6 * 2.25, 0.0], [1.25, 0.0]);
    shaken.swings("bob.uy", [0.8 * 9.0, 0.0], [8.0, 0.0]);
}

#[test]
fn settle_takes_motions_forces_and_expressions_as_at_the_start() {
    let model = r#"parameters.load = 1
        body = [{ name = "base", motion = "2+t" }, { name = "m", mass = 1 }]
        spring = [{ from = "base", to = "m", law = "expression", tension = "sinh(d)+rate" }]
        force = [{ on = "m", value = "load*cos(t)" }, { on = "m", value = 100, start = 1 }]"#;
    ask(model, "settle --set load=5").has("u", &[2.0, 2.0 + libm::asinh(5.0)], 1e-12);
}

#[test]
fn a_roller_slides_until_its_spring_carries_the_load() {
    let model = r#"dimensions = 2
        body = [{ name = "pin", fixed = true, at = [0, 3] }, { name = "slider", mass = 1, fixed = [false, true], at = [0, 0] }]
        spring = [{ from = "pin", to = "slider", k = 10 }]
        force = [{ on = "slider", value = 16, direction = [1, 0] }]"#;
    ask(model, "settle").has("ux", &[0.0, 4.0], 1e-12);
}

#[test]
fn an_oscillator_follows_its_transfer_functions() {
    for omega in [0.5, 2.0, 7.0] {
        let (spring, whole) = ([8.0, 0.8 * omega], [8.0 - 2.0 * omega * omega, 0.8 * omega]);
        let at = format!("--frequencies {} --columns b1.u,b1.v,b1.a_abs,*.force", omega / TAU);
        let pushed = ask(OSCILLATOR, &format!("response --force b1 {at}"));
        pushed.swings("b1.u", [1.0, 0.0], whole);
        pushed.swings("b1.v", [0.0, omega], whole);
        pushed.swings("ground-b1.force", spring, whole);
        let shaken = ask(OSCILLATOR, &format!("response --ground {at}"));
        shaken.swings("b1.u", [-2.0, 0.0], whole);
        shaken.swings("b1.a_abs", spring, whole);
        let pair = OSCILLATOR.replace("count = 1", r#"count = 2, left = "free""#);
        ask(&pair, &format!("response --motion b2 {at}")).swings("b1.u", spring, whole);
    }
}

#[test]
fn a_resonance_without_damping_leaves_its_row_empty() {
    let line = format!("response --force b1 --frequencies 0,{},{}", 2.0 / TAU, 3.0 / TAU);
    let answer = ask(&OSCILLATOR.replace("c = 0.8", "c = 0"), &line);
    answer.has("b1.u.amplitude", &[0.125, f64::NAN, 0.1], 1e-14);
    answer.has("b1.u.phase", &[0.0, f64::NAN, -180.0], 0.0);
    assert!(answer.notes.contains("resonance"));
}

#[test]
fn a_long_chain_carries_a_standing_wave() {
    let model = r#"chain = [{ name = "b", count = 20000, mass = 1, k = 1 }]"#;
    let line = format!("response --force b1 --columns b20000.u --frequencies {}", libm::sin(0.25) / PI);
    ask(model, &line).has("b20000.u.amplitude", &[(libm::sin(0.5) / libm::sin(10000.5)).abs()], 1e-8);
}

#[test]
fn a_pulse_has_its_shock_spectrum() {
    let line = "spectrum --unit m/s2 --length-unit cm --damping 0 --periods 0,1,6";
    let answer = ask("t,a\n0,2\n0.3,2\n1,2\n", line);
    answer.has("psa", &[200.0, 400.0, 200.0], 1e-9);
    answer.has("psv", &[0.0, 400.0 / TAU, 1200.0 / TAU], 1e-9);
    answer.has("sd", &[0.0, 400.0 / (TAU * TAU), 7200.0 / (TAU * TAU)], 1e-9);
}

#[test]
fn several_damping_ratios_give_a_family_of_spectra() {
    // A step overshoots by exp(-πζ/√(1-ζ²)), within its first period.
    let answer = ask("t,a\n0,1\n50,1\n", "spectrum --unit m/s2 --damping 28%,0.6 --periods 0,1");
    assert_eq!(answer.table.header, ["damping", "period", "sd", "psv", "psa"]);
    answer.has("damping", &[0.28, 0.28, 0.6, 0.6], 0.0);
    answer.has("psa", &[1.0, 1.0 + libm::exp(-PI * 0.28 / 0.96), 1.0, 1.0 + libm::exp(-PI * 0.75)], 1e-9);
}

#[test]
fn a_set_of_records_is_listed_in_turn_or_by_its_statistics() {
    // Without damping, a long step of height h gives psa = sa = 2h.
    let scratch = Scratch::new();
    for (name, height) in [("a", 4), ("b", -1), ("c", 2), ("still", 0)] {
        scratch.write(name, format!("t,a\n0,{height}\n5,{height}\n"));
    }
    let ask = |line: &str| {
        let line = format!("spectrum {line} --unit m/s2 --damping 0 --periods 0,1");
        let Done { stdout, stderr, .. } = scratch.client(&Vec::from_iter(line.split(' '))).expect(0);
        Answer { table: Table::parse(&stdout), notes: stderr, scratch: Scratch::new() }
    };
    let each = ask("a b c --absolute");
    assert_eq!(each.table.header, ["record", "period", "sd", "psv", "psa", "sv", "sa"]);
    assert_eq!(each.table.text("record"), ["a", "a", "b", "b", "c", "c"]);
    each.has("sa", &[4.0, 8.0, 1.0, 2.0, 2.0, 4.0], 1e-9);
    each.has("sv", &[0.0, 4.0, 0.0, 1.0, 0.0, 2.0].map(|height| height / TAU), 1e-9);
    let all = ask("a b c --statistics mean,p75");
    all.has("psa.mean", &[7.0 / 3.0, 14.0 / 3.0], 1e-9);
    all.has("psa.p75", &[3.0, 6.0], 1e-9);
    let spoilt = ask("a still --ductility 2 --statistics mean");
    spoilt.has("yield.mean", &[f64::NAN; 2], 0.0);
    assert!(spoilt.notes.contains("warning: still: it does not shake"), "{}", spoilt.notes);
}

#[test]
fn a_two_bar_truss_has_the_member_forces_of_statics() {
    // A 3-4-5 bracket: the tie carries 4/3 of the load, and the strut -5/3.
    let model = r#"dimensions = 2
        body = [
            { name = "A", at = [0, 3], fixed = true },
            { name = "B", at = [0, 0], fixed = true },
            { name = "C", at = [4, 3], mass = 1 },
        ]
        spring = [{ name = "tie", from = "A", to = "C", k = 1e9 }, { from = "B", to = "C", k = 2e9 }]
        force = [{ on = "C", value = 3, direction = [0, -1] }]"#;
    let mut answer = ask(model, "settle --springs springs.csv");
    answer.table = Table::parse(&answer.scratch.read("springs.csv"));
    assert_eq!(answer.table.text("spring"), ["tie", "B-C"]);
    answer.has("force", &[4.0, -5.0], 1e-6);
    answer.has("stretch", &[4e-9, -2.5e-9], 1e-15);
}

#[test]
fn bad_requests_are_refused_with_their_cause() {
    let falling = "gravity = -1\nbody = [{ name = \"stone\", mass = 1 }]";
    let long = OSCILLATOR.replace("count = 1", "count = 7200");
    for (input, line, cause) in [
        (falling, "settle", "nothing holds body \"stone\""),
        (OSCILLATOR, "modes --count 0", "1 or more"),
        (OSCILLATOR, "modes --damped --shapes a.csv", "--shapes does not go with --damped"),
        (OSCILLATOR, "modes --damped --plot a.png", "--plot does not go with --damped"),
        (OSCILLATOR, "modes --damped --direction x", "--direction does not go with --damped"),
        (&long, "modes --damped", "the limit for damped modes is 1000"),
        (&long, "modes --count 7200", "the limit is 500"),
        (&ROUSE.replace("k = 3", "law = 'toda', k = 3, b = 1"), "modes", "both ends in one place"),
        (OSCILLATOR, "modes --direction y", "an axis that the model lacks"),
        (OSCILLATOR, "modes --shapes a.csv --plot a.pdf", "a.pdf"),
        (OSCILLATOR, "response --force b7 --frequencies 1", "b7"),
        (OSCILLATOR, "response --force b* --frequencies 1", "--force: the wildcard in \"b*\" is not allowed"),
        (OSCILLATOR, "response --ground --frequencies -1", "--frequencies holds -1"),
        (OSCILLATOR, "response --ground --frequencies 1 --columns energy.total", "no amplitude"),
        (PENDULUM, "response --force pivot --frequencies 1", "--motion"),
        ("t,a\n0,1\n1,0\n", "spectrum --unit g --damping 5 --periods 1", "0.05 or 5%"),
        ("t,a\n0,1\n1,0\n", "spectrum --unit g --damping 0 --periods 1,-2", "--periods holds -2"),
        ("t,a\n0,1\n1,0\n", "spectrum --unit g --damping 0 --periods 1 --ductility 0.5", "give 1 or more"),
        ("t,a\n0,1\n1,0\n", "spectrum --unit g --damping 0 --periods 1 --ductility nan", "give 1 or more"),
        (
            "t,a\n0,1\n1,0\n",
            "spectrum --unit g --damping 0.1 --periods 1 --ductility 1e12",
            "a lower --ductility",
        ),
        ("t,a\n0,0\n1,0\n", "spectrum --unit g --damping 0 --periods 0,1 --ductility 2", "does not shake"),
        (
            "t,a\n0,1\n1,0\n",
            "spectrum --unit g --damping 0 --periods 1e-8 --ductility 2",
            "limit for --ductility",
        ),
        ("t,a\n0,1\n1,0\n", "spectrum --unit g --damping 0 --periods 1 --statistics mean", "several records"),
        ("t,a\n0,1\n1,0\n", "spectrum record.csv --unit g --damping 0 --periods 1", "given twice"),
        ("t,a\n0,1\n1,0\n", "spectrum b.csv --damping 0 --periods 1 --statistics p101", "holds \"p101\""),
    ] {
        let (scratch, done) = call(input, &format!("{line} --out table.csv"));
        done.expect(2).says(&[cause]);
        assert!(
            !scratch.path("table.csv").exists() && !scratch.path("a.csv").exists(),
            "{line} wrote a file"
        );
    }
}

#[test]
fn a_run_from_the_settled_state_stays_still() {
    let model = r#"dimensions = 2
        settle = true
        gravity = [1, -10]
        time = { step = 0.001, stop = 0.01 }
        output.columns = ["g6_2.ax", "g6_2.ay", "g3_1.ay"]
        grid = [{ name = "g", count = [6, 2], spacing = 1, diagonals = true, mass = 1, law = "toda", k = 2e3, b = 1, fixed = "i == 1" }]"#;
    let table = Scratch::new().table(model, &[]);
    for column in ["g6_2.ax", "g6_2.ay", "g3_1.ay"] {
        assert!(table.peak(column).abs() < 1e-9, "{column}");
    }
}

#[test]
fn alpha_gets_a_note_when_a_support_is_moved() {
    let model = "damping.alpha = 0.1
        body = [{ name = 'base', fixed = true }, { name = 'roof', mass = 1 }]
        spring = [{ from = 'base', to = 'roof', k = 1 }]";
    assert!(ask(model, "response --motion base --frequencies 1").notes.contains("alpha"));
    assert_eq!(ask(model, "response --ground --frequencies 1").notes, "");
}

#[test]
fn a_taut_periodic_chain_is_at_rest_and_has_the_modes_of_its_dispersion() {
    let model = "dimensions = 2
        chain = [{ name = 'b', count = 4, mass = 1, k = 1, spacing = 1, length = 0.9, periodic = true }]";
    ask(model, "settle").has("ux", &[0.0; 4], 1e-12);
    // omega² = 4 s sin²(q/2), where s is k along the chain, and tension/spacing across it.
    let omega = [0.0, 0.0, 0.2, 0.2, 0.4, 2.0, 2.0, 4.0].map(f64::sqrt);
    ask(model, "modes").has("omega", &omega, 1e-7);
}
