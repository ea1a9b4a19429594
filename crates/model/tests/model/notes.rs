use bs_model::Overrides;
use bs_physics::Method;

use crate::{build, oscillator};

fn notes(text: &str) -> String {
    let mut model = build(text);
    model.schedule(&Overrides::default()).unwrap();
    Vec::from_iter(model.notes.iter().map(ToString::to_string)).join("\n")
}

#[track_caller]
fn noted_only_for_the_first(words: &str, [first, second]: [String; 2]) {
    assert!(notes(&first).contains(words), "{}", notes(&first));
    assert!(!notes(&second).contains(words), "{}", notes(&second));
}

#[test]
fn an_impact_that_is_over_too_soon_is_remarked_on() {
    for law in ["law = 'contact', exponent = 1", "law = 'cable'", "gap = 0.1"] {
        // Two unit masses reach the limit at k = 1/(2 h²).
        let pair = |k| {
            format!(
                "time = {{ step = 0.001, stop = 1 }}\n\
                 chain = [{{ name = 'b', count = 2, mass = 1, left = 'free', right = 'free', k = {k}, {law} }}]"
            )
        };
        noted_only_for_the_first("impact on spring \"b1-b2\"", [5.1e5, 4.9e5].map(pair));
    }
    assert_eq!(notes(&oscillator("step = 0.001, stop = 1", "mass = 1", "k = 1.9e6", "")), "");
}

#[test]
fn friction_that_flips_the_velocity_is_remarked_on() {
    let with = |friction| {
        oscillator("step = 0.1, stop = 1", &format!("mass = 2, friction = {friction}"), "k = 1", "")
    };
    noted_only_for_the_first("changes sign", [41, 39].map(with));
}

#[test]
fn yoshida_says_where_it_loses_its_order() {
    for spring in ["law = 'bilinear', k = 1, yield = 1", "law = 'expression', tension = 'd + 0.1*rate'"] {
        let with = |method| {
            oscillator(&format!("step = 0.1, stop = 1, method = '{method}'"), "mass = 1", spring, "")
        };
        noted_only_for_the_first("is only of", ["yoshida4", "rk4"].map(with));
    }
}

#[test]
fn default_rows_that_miss_the_motion_are_remarked_on() {
    let ten_hertz = |time, more| oscillator(time, "mass = 1, u0 = 1", "k = '(20*pi)^2'", more);
    noted_only_for_the_first(
        "rows are 0.1 apart",
        [ten_hertz("stop = 100", ""), ten_hertz("stop = 100", "output.every = 0.1")],
    );
    noted_only_for_the_first("--every", [ten_hertz("stop = 100", ""), ten_hertz("stop = 10", "")]);
}

fn damper(tension: &str) -> String {
    oscillator("stop = 10", "mass = 1, u0 = 1", &format!("law = 'expression', tension = 'd + {tension}'"), "")
}

#[test]
fn a_power_law_damper_gets_a_practical_step() {
    let mut model = build(&damper("0.2*sign(rate)*abs(rate)^0.3"));
    assert_eq!(model.use_step(Method::Verlet, 0.05), Ok(()));
    assert!(model.schedule(&Overrides::default()).unwrap().step >= 0.001);
    // A linear term beside the cusp still limits the step to m/c.
    assert!(build(&damper("100*rate + sign(rate)*abs(rate)^0.3")).use_step(Method::Verlet, 0.011).is_err());
    for smooth in ["0.2*rate", "tanh(rate/0.001)", "rate^3"] {
        noted_only_for_the_first("for the power a", ["sign(rate)*abs(rate)^0.8", smooth].map(damper));
        noted_only_for_the_first("tanh(rate/v)", ["sign(rate)", smooth].map(damper));
    }
}

#[test]
fn a_preload_is_remarked_on() {
    for smooth in ["tanh(d/0.001)", "abs(d)", "sign(d)*abs(d)^0.5", "d*(d > 0)"] {
        noted_only_for_the_first("rattles", ["sign(d)", smooth].map(damper));
    }
}

#[test]
fn a_cusp_or_a_jump_cannot_be_linearised() {
    let in_rate = [("sign(rate)*abs(rate)^0.3", 1), ("sign(rate)", 1), ("tanh(rate/0.001)", 0)];
    let in_stretch = [("sign(d)*abs(d)^0.5", 1), ("sign(d)", 1), ("max(d, 0)", 0)];
    for (tension, count) in in_rate.into_iter().chain(in_stretch) {
        let mut model = build(&damper(tension));
        model.note_missing_slope();
        assert_eq!(model.notes.len(), count, "{tension}");
    }
}

#[test]
fn a_body_that_no_spring_reaches_is_remarked_on() {
    let with = |name| {
        build(&format!(
            "chain = [{{ name = 'b', count = 3, mass = 1, k = 1 }}]\nbody = [{{ name = '{name}', mass = 2 }}]"
        ))
    };
    assert_eq!(with("B1").notes[0].to_string(), "no spring reaches body \"B1\"; did you mean \"b1\"?");
    assert!(with("b1").notes.is_empty());
    assert!(build("body = [{ name = 'stone', mass = 2 }]").notes.is_empty());
}

#[test]
fn rayleigh_damping_on_a_curved_contact_is_remarked_on() {
    let with = |keys| {
        oscillator("stop = 1", "mass = 1", &format!("law = 'contact', k = 1, {keys}"), "damping.beta = 0.1")
    };
    for innocent in ["exponent = 1", "rayleigh = false"] {
        noted_only_for_the_first("unit of length", ["exponent = 1.5", innocent].map(with));
    }
}

#[test]
fn a_list_that_could_be_points_is_remarked_on() {
    let with =
        |keys| format!("dimensions = 2\ntime.stop = 1\nchain = [{{ name = 'b', mass = 1, k = 1, {keys} }}]");
    let chains = ["count = 2, at = [[0, 0], [1, 5]]", "count = 3, at = [[0, 1, 2], [1, 5, 1]]"];
    noted_only_for_the_first("not as points", chains.map(with));
}
