//! Records that set a run's length and are scaled to a target, and Rayleigh damping by two ratios.

use std::f64::consts::{PI, TAU};

use libm::exp;

use crate::common::{Scratch, Table, assert_near};
use crate::{run_in, words};

const BODY: &str = "chain = [{ name = 'b', count = 1, mass = 1, k = '(2*pi)^2', right = 'free' }]";

/// `step.csv` holds -2 m/s² for 3 s, and `ramp.csv` rises to 4 m/s² in 5 s.
fn with_records() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("step.csv", "t,a (m/s2)\n0,-2\n1,-2\n2,-2\n3,-2\n");
    scratch.write("ramp.csv", "t,a (m/s2)\n0,0\n2.5,2\n5,4\n");
    scratch
}

#[test]
fn a_run_without_a_stop_ends_a_tail_after_its_longest_record() {
    let scratch = with_records();
    let model = format!(
        "{BODY}\nground.acceleration.file = 'step.csv'\nforce = [{{ on = 'b1', value = {{ file = 'ramp.csv', scale = 1 }} }}]"
    );
    assert_eq!(run_in(&scratch, &model, "").last("t"), 5.0);
    let model = format!("time = {{ step = 0.01, tail = 1.5 }}\n{model}");
    assert_eq!(run_in(&scratch, &model, "").last("t"), 6.5);
    assert!(scratch.client(&words("check model.toml")).expect(0).stdout.contains("650 steps"));
    assert_eq!(run_in(&scratch, &model, "--stop 2").last("t"), 2.0);
}

#[test]
fn an_automatic_step_without_a_stop_puts_the_rows_on_the_samples() {
    let scratch = Scratch::new();
    scratch.write("long.txt", "0.1\n0.3\n-0.2\n".repeat(411));
    let model = format!("{BODY}\nground.acceleration = {{ file = 'long.txt', dt = 0.02, unit = 'g' }}");
    let table = run_in(&scratch, &model, "");
    assert_eq!((table.rows.len(), table.text("t")[1], table.last("t")), (1233, "0.02", 24.64));
}

#[test]
fn a_record_is_scaled_to_its_target_and_then_by_its_scale() {
    let scratch = with_records();
    let ground = |keys: &str| {
        let model =
            format!("parameters.level = 3\n{BODY}\nground.acceleration = {{ file = 'step.csv', {keys} }}");
        run_in(&scratch, &model, "--step 0.01 --columns ground.a").at("ground.a", 1.0)
    };
    assert_eq!(ground("scale_to.peak = 'level'"), -3.0);
    assert_eq!(ground("scale_to.peak = 'level', scale = -2"), 6.0);
    // A sudden load overshoots its static displacement by exp(-pi zeta/sqrt(1 - zeta^2)) of it.
    let amplification = |zeta: f64| 1.0 + exp(-PI * zeta / (1.0 - zeta * zeta).sqrt());
    assert_near(ground("scale_to = { psa = 5, period = 0.5 }"), -5.0 / amplification(0.05), 1e-9);
    assert_near(
        ground("scale_to = { psa = 5, period = 0.5, damping = 0.3 }"),
        -5.0 / amplification(0.3),
        1e-9,
    );
}

#[test]
fn each_case_of_a_sweep_has_its_own_components_targets_and_length() {
    let scratch = with_records();
    let model = "dimensions = 2\nparameters = { record = 'step', level = 1 }\ntime.step = 0.5
        body = [{ name = 'b', mass = 1 }]
        output = { columns = ['ground.ax', 'ground.ay', 'clock'], define.clock = 't' }
        ground.acceleration = [{ file = '{record}.csv', scale_to.peak = 'level' }, { file = 'step.csv', scale = 'level' }]";
    scratch.write("model.toml", model);
    let done =
        scratch.client(&words("sweep model.toml --vary level=1,3 --vary record=ramp,step --workers 1"));
    let table = Table::parse(&done.expect(0).stdout);
    assert_eq!(table.column("ground.ax.peak"), [1.0, -1.0, 3.0, -3.0]);
    assert_eq!(table.column("ground.ay.peak"), [-2.0, -2.0, -6.0, -6.0]);
    assert_eq!(table.column("clock.last"), [5.0, 3.0, 5.0, 3.0]);
}

#[test]
fn a_target_that_makes_no_sense_is_refused() {
    let scratch = with_records();
    scratch.write("still.csv", "t,a (m/s2)\n0,0\n1,0\n2,0\n");
    for (file, target, cause) in [
        ("still", "peak = 1", "all its samples are zero"),
        ("still", "psa = 1, period = 1", "all its samples are zero"),
        ("step", "peak = 1, psa = 1", "either peak or psa"),
        ("step", "period = 1", "either peak or psa"),
        ("step", "psa = 1", "scale_to has no period"),
        ("step", "peak = 1, period = 1", "a peak has no period"),
        ("step", "peak = -1", "peak cannot be -1"),
        ("step", "psa = 1, period = 1, damping = 5", "5% is written 0.05"),
        ("step", "psa = 1, period = 1e-320", "cannot be scaled"),
        ("step", "psa = 1, period = 1e300", "cannot be scaled"),
        ("step", "pga = 1", "unknown key \"pga\" in scale_to"),
    ] {
        let record = format!("{{ file = '{file}.csv', scale_to = {{ {target} }} }}");
        scratch.refused(&format!("{BODY}\nground.acceleration = {record}"), &[cause]);
    }
    scratch.write("moved.csv", "t,u\n0,0\n1,1\n2,0\n");
    let moved =
        "body = [{ name = 'b', motion = { file = 'moved.csv', scale_to = { psa = 1, period = 1 } } }]";
    scratch.refused(moved, &["a motion is a displacement"]);
}

#[test]
fn rayleigh_damping_has_each_ratio_at_its_mode_or_period() {
    let scratch = Scratch::new();
    let ratios = |damping: &str| {
        // Three oscillators, of periods 1, 1/2 and 1/4.
        let model = format!(
            "damping = {{ {damping} }}\nbody = [{{ name = 'b{{i}}', count = 3, mass = 1 }}]
            spring = [{{ from = 'ground', to = 'b{{i}}', count = 3, k = '({TAU}*2^(i - 1))^2' }}]"
        );
        scratch.write("model.toml", model);
        Table::parse(&scratch.client(&words("modes model.toml")).expect(0).stdout).column("damping_ratio")
    };
    // At the geometric mean of the two periods, both terms are half and twice what they are at the ends.
    for (damping, expected) in [
        ("ratio = [0.02, 0.05], modes = [1, 3]", [0.02, 0.028, 0.05]),
        ("ratio = [0.05, 0.02], periods = [0.25, 1]", [0.02, 0.028, 0.05]),
        ("ratio = 0.05, periods = [1, 0.25]", [0.05, 0.04, 0.05]),
        ("ratio = [0.03, 0.06]", [0.03, 0.06, 0.12]),
    ] {
        let got = ratios(damping);
        (0..3).for_each(|mode| assert_near(got[mode], expected[mode], 1e-12));
    }
}
