use bs_model::Overrides;
use bs_physics::Method;

use crate::{build, oscillator};

fn notes(text: &str) -> String {
    let mut model = build(text);
    let columns = model.columns(&Overrides::default()).unwrap();
    model.schedule(&Overrides::default()).unwrap();
    model.note_sums(&columns);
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
    assert!(!notes(&oscillator("step = 0.001, stop = 1", "mass = 1", "k = 1.9e6", "")).contains("impact"));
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
        noted_only_for_the_first("law = \"bilinear\"", ["sign(rate)", smooth].map(damper));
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

#[test]
fn beta_across_a_gap_or_on_an_impact_is_remarked_on() {
    let with =
        |keys: &str, damping| oscillator("stop = 1", "mass = 1", &format!("name = 'stop', {keys}"), damping);
    for law in ["gap = 0.1", "law = 'contact', exponent = 1", "law = 'cable', gap = 0.1"] {
        let noted = || with(&format!("k = 9, {law}"), "damping.beta = 0.1");
        assert!(notes(&noted()).contains("to spring \"stop\", which"), "{law}");
        for innocent in [
            with(&format!("k = 9, {law}, rayleigh = false"), "damping.beta = 0.1"),
            with(&format!("k = 0, {law}"), "damping.beta = 0.1"),
            with(&format!("k = 9, {law}"), "damping.alpha = 0.1"),
            with("k = 9, law = 'cable'", "damping.beta = 0.1"),
        ] {
            noted_only_for_the_first("rayleigh = false", [noted(), innocent]);
        }
    }
    let couplers = "time.stop = 1\ndamping.beta = 0.1\nchain = [{ name = 'w', count = 4, mass = 1, k = 1, gap = 'i > 2' }]";
    assert!(notes(couplers).contains("spring \"w2-w3\" (and 2 more)"));
}

#[test]
fn alpha_on_a_moved_support_is_remarked_on() {
    let with = |base: &str, more: &str| {
        format!(
            "time.stop = 1\nchain = [{{ name = 'f', count = 3, mass = 1, k = 1, left = 'free', right = 'free' }}]
            body = [{{ name = 'f1', {base} }}]\n{more}"
        )
    };
    let shaken = || with("motion = 'sin(t)'", "damping.ratio = 0.05");
    noted_only_for_the_first(
        "moved body \"f1\"",
        [shaken(), with("motion = 'sin(t)'", "damping.beta = 0.05")],
    );
    for base in ["fixed = true", "motion = 0.1"] {
        let relative = with(base, "damping.ratio = 0.05\nground.acceleration = 'sin(t)'");
        noted_only_for_the_first("alpha", [shaken(), relative]);
    }
}

#[test]
fn alpha_on_a_structure_that_moves_freely_is_remarked_on() {
    let is_braked = |keys: &str, more: &str| {
        let chain = format!("name = 'd', count = 4, mass = 1, k = 1, right = 'free', {keys}");
        notes(&format!("time.stop = 100\ndamping.alpha = 0.1\nchain = [{{ {chain} }}]\n{more}"))
            .contains("brakes body")
    };
    let (free, plane) = ("left = 'free'", "dimensions = 2");
    let bearing = |keys| format!("spring = [{{ from = 'ground', to = 'd4', {keys} }}]");
    let turning = "spacing = 1, v0 = [0, 'i - 2.5']";
    for (keys, more) in [
        ("left = 'free', v0 = 157", ""),
        ("left = 'free', v0 = 157", &bearing("c = 0.01")),
        ("left = 'free', v0 = -1", &bearing("law = 'contact', k = 1, gap = 5")),
        (free, "gravity = -9.81"),
        (free, "force = [{ on = 'd1', value = 'min(t, 1)' }]"),
        (&format!("left = 'free', {turning}"), plane),
        ("spacing = 1, v0 = [0, 'i - 1']", plane),
        ("left = 'free', spacing = 1, v0 = [1, 0], fixed = [false, true]", plane),
    ] {
        assert!(is_braked(keys, more), "{keys}\n{more}");
    }
    for (keys, more) in [
        ("v0 = 157", ""),
        ("left = 'free', v0 = 157, rayleigh = false", ""),
        ("left = 'free', v0 = 157", &bearing("k = 1")),
        ("left = 'free', v0 = [1, -1, -1, 1], u0 = 'i'", ""),
        (free, "force = [{ on = 'd1', value = 'sin(t)' }]"),
        (free, "force = [{ on = 'd1', value = 5 }, { on = 'd4', value = -5 }]"),
        ("left = 'free', spacing = 1, v0 = ['i - 2.5', 0]", plane),
        (&format!("periodic = true, {turning}"), plane),
        ("spacing = [0, -1], v0 = ['i - 1', 0]", "dimensions = 2\ngravity = [0, -1]"),
    ] {
        assert!(!is_braked(keys, more), "{keys}\n{more}");
    }
}

#[test]
fn one_held_corner_holds_a_whole_grid_and_no_other() {
    let with = |held: &str| {
        format!(
            "time.stop = 1\ndamping.alpha = 0.1\nbody = [{{ name = '{held}', fixed = true }}]
            grid = [{{ name = 'g', count = [3, 4, 2], mass = 1, k = 1, v0 = 1 }}, {{ name = 'h', count = [1, 5], mass = 1, k = 1 }}]"
        )
    };
    noted_only_for_the_first("brakes body \"g1_1_1\"", ["h1_5", "g3_4_2"].map(with));
}

#[test]
fn a_softening_spring_is_told_where_its_force_passes_zero() {
    let with = |hardening| {
        oscillator(
            "stop = 1",
            "mass = 1",
            &format!("law = 'bilinear', k = 100, yield = 2, hardening = {hardening}"),
            "",
        )
    };
    // From the force 2 at d = 0.02, a slope of -10 reaches zero 0.2 further on.
    noted_only_for_the_first("passes zero at a stretch of 0.22 ", [-0.1, 0.0].map(with));
    assert!(build(&with(-0.1)).network.springs.laws.get(0).static_tension(0.22).abs() < 1e-12);
}

#[test]
fn energy_that_an_expression_spring_hides_is_remarked_on() {
    let with = |tension, column| {
        let spring = format!("law = 'expression', tension = '{tension}'");
        oscillator("step = 0.01, stop = 1", "mass = 1", &spring, &format!("output.columns = ['{column}']"))
    };
    let words = "energy.total leaves out the energy stored in spring \"ground-bob\"";
    for damper in ["0.1*rate", "(d^2 - 1)*rate", "sin(t)"] {
        noted_only_for_the_first(words, [with("d^3", "energy.*"), with(damper, "energy.*")]);
    }
    for column in ["energy.potential", "energy.dissipated"] {
        noted_only_for_the_first("stored in", [with("min(d + 1, 0)", column), with("d", "energy.kinetic")]);
    }
}

#[test]
fn a_random_number_that_is_meant_as_noise_is_remarked_on() {
    for place in [
        "force = [{ on = 'bob', value = '?' }]",
        "ground.acceleration = '?'",
        "chain = [{ name = 'c', count = 1, k = 1, motion = '?' }]",
    ] {
        let with =
            |signal| oscillator("stop = 1", "mass = 1", "k = '1 + rand()'", &place.replace('?', signal));
        for pair in [
            ["randn()", "sin(t + 2*pi*rand())"],
            ["sin(t) + 0.1*(rand() - 0.5)", "t > rand()"],
            ["-(t < 5)*abs(randn())", "exp(-(t - rand())^2)"],
        ] {
            noted_only_for_the_first("is a constant", pair.map(with));
        }
    }
}

#[test]
fn a_running_sum_that_starts_before_the_rows_is_remarked_on() {
    let with = |column, start| {
        let output = format!("output = {{ columns = ['{column}'], start = {start} }}");
        oscillator("stop = 1", "mass = 1, friction = 1, temperature = 1", "k = 1", &output)
    };
    for sum in ["bob.heat", "energy.input", "energy.dissipated"] {
        noted_only_for_the_first(&format!("{sum} is counted from t = 0"), [with(sum, 0.5), with(sum, 0.0)]);
        noted_only_for_the_first("is counted from", [with(sum, 0.5), with("energy.total", 0.5)]);
    }
}

#[test]
fn beta_on_a_sliding_spring_is_remarked_on() {
    let words = "resists its sliding";
    for (body, more) in [
        ("v0 = -1", ""),
        ("u0 = 0.5", ""),
        ("u0 = 0", "gravity = -2"),
        ("u0 = 0", "ground.acceleration = '3*sin(6*t)'"),
        ("u0 = 0", "force = [{ on = 'bob', value = 2 }]"),
        ("motion = 'sin(t)'", ""),
    ] {
        let with = |keys| {
            let (body, spring) =
                (format!("mass = 1, {body}"), format!("law = 'bilinear', yield = 1, {keys}"));
            oscillator("stop = 3", &body, &spring, &format!("damping.beta = 0.002\n{more}"))
        };
        for innocent in ["k = 1e4, rayleigh = false", "k = 100", "k = 1e4, hardening = 1"] {
            noted_only_for_the_first(words, ["k = 1e4", innocent].map(with));
        }
    }
    let pushed = |value| {
        let more = format!("damping.beta = 0.002\nforce = [{{ on = 'bob', value = {value} }}]");
        oscillator("stop = 3", "mass = 1", "law = 'bilinear', k = 1e4, yield = 1", &more)
    };
    noted_only_for_the_first("120 times its yield force at a speed of 6", [2.0, 0.9].map(pushed));
}

#[test]
fn yielding_storeys_under_ordinary_damping_get_no_note() {
    for (count, hardening) in [(1, 0.0), (3, 0.05), (20, 0.0)] {
        let building = format!(
            "time = {{ stop = 20, step = 0.001 }}\ndamping.ratio = 0.05\nground.acceleration = '3*sin(6*t)'
            [[chain]]\nname = 'f'\ncount = {count}\nmass = 1000\nright = 'free'
            law = 'bilinear'\nk = 1e6\nyield = '1500*(n + 1 - i)'\nhardening = {hardening}"
        );
        assert_eq!(notes(&building), "", "{count}");
    }
}

#[test]
fn a_jump_away_from_zero_is_remarked_on() {
    for (words, jump) in [
        ("no finite slope at rate 0.1,", "sign(rate - 0.1)"),
        ("on a belt", "2*(rate > -30)"),
        ("for the power a", "sign(rate - 2)*abs(rate - 2)^0.3"),
        ("jumps at d = 0.1,", "sign(d - 0.1)"),
        ("jumps at d = 4,", "(abs(d - 5) < 1)"),
        ("jumps at d = -2e-9,", "(d > -2e-9)"),
    ] {
        assert!(notes(&damper(jump)).contains(words), "{jump}: {}", notes(&damper(jump)));
    }
    for sound in [
        "tanh((rate - 0.1)/0.001)",
        "abs(rate - 0.1)",
        "(rate - 0.1)*abs(rate - 0.1)",
        "clamp(10*rate, -1, 1)",
        "(d > 0.1)*(100*d - 10 + rate)",
        "sign(d)*max(abs(d) - 0.3, 0)",
        "1000 + max(d - 0.7, 0)^1.5",
        "-0.1*(d > 0.5)",
    ] {
        assert!(!notes(&damper(sound)).contains("at any step"), "{sound}");
    }
}

#[test]
fn an_impact_that_is_written_as_an_expression_is_remarked_on() {
    let with = |tension, step| {
        let spring = format!("law = 'expression', tension = '{tension}'");
        oscillator(&format!("stop = 3, step = {step}"), "mass = 1, v0 = -1", &spring, "")
    };
    for tension in ["1e4*min(d + 0.1, 0)", "1e4*min(d, 0)", "d + (d < -2)*(1e4*(d + 2) + rate)"] {
        noted_only_for_the_first("an impact on", [with(tension, "0.015"), with(tension, "0.009")]);
    }
    // The automatic step leaves out a stop that is beyond reach.
    let far = "d + 1e6*min(d + 50, 0)";
    noted_only_for_the_first("an impact on", [with(far, "0.015"), with(far, "'auto'")]);
}

#[test]
fn a_step_that_is_coarse_for_the_slowest_mode_is_remarked_on() {
    let chain = |step, keys| {
        format!(
            "time = {{ stop = 1, step = {step} }}\nchain = [{{ name = 'f', mass = 1, right = 'free', {keys} }}]"
        )
    };
    let coarse = || chain(0.02, "count = 1, k = 6000");
    assert!(notes(&coarse()).contains("only 4 steps in the model's longest period, 0.0811"));
    for sound in [
        chain(0.008, "count = 1, k = 6000"),
        chain(0.02, "count = 2, k = [6000, 10]"),
        chain(0.02, "count = 2, k = [10, 3000]"),
        chain(0.02, "count = 1, k = 6000, law = 'bilinear', yield = 1"),
    ] {
        noted_only_for_the_first("longest period", [coarse(), sound]);
    }
}

#[test]
fn shaking_a_body_that_may_be_an_angle_is_remarked_on() {
    let with = |weights| {
        format!(
            "time.stop = 1\nground.acceleration = 'sin(t)'\nbody = [{{ name = 'b{{i}}', count = 3, mass = 1 }}]
            spring = [{{ name = 's', k = 1, across = {{ {weights} }} }}]"
        )
    };
    let models = ["b1 = 1, b2 = 1.5, b3 = -1", "b1 = 1, b2 = -2, b3 = 1"].map(with);
    noted_only_for_the_first("\"b2\" too, which is wrong if it stands for an angle", models);
}

#[test]
fn neighbours_that_rounding_puts_out_of_reach_are_remarked_on() {
    let with = |within| {
        format!(
            "dimensions = 2\ntime.stop = 1
            lattice = [{{ name = 'n', cell = [[1, 0], [0.5, 0.8661]], count = [3, 3], within = {within}, mass = 1, k = 1 }}]"
        )
    };
    noted_only_for_the_first("just misses neighbours that are 1.00006", [1.0, 1.01].map(with));
}
