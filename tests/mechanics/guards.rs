//! Runs that are stable at the start, and would go wrong without a sign. Each must fail, and its sound twin must not.

use libm::{exp, sqrt};

use crate::common::{Scratch, assert_near};
use crate::{run, words};

/// The run fails with these `words`, and with the same message and rows on any split.
#[track_caller]
fn assert_fails(model: &str, options: &str, said: &[&str]) {
    let [whole, split] = ["1", "per-body"].map(|workers| {
        let done = Scratch::new().attempt(model, &words(&format!("{options} --workers {workers}")));
        let done = done.expect(1).says(said);
        (done.stdout, done.stderr.lines().filter(|line| line.starts_with("error")).collect::<String>())
    });
    assert_eq!(whole, split);
}

fn thrown_at(tension: &str, speed: f64) -> String {
    format!(
        "body = [{{ name = 'idle', mass = 1 }}, {{ name = 'b', mass = 1, v0 = {speed} }}]
        spring = [{{ name = 'bond', from = 'ground', to = 'b', law = 'expression', tension = '{tension}' }}]"
    )
}

#[test]
fn no_spring_passes_a_pole() {
    for tension in ["30*d/(1 - (d/1.5)^2)", "1/(d - 1.5)^2", "d*(1.5 - d)^-1", "tan(d)", "1/(1 + cos(2*d))"] {
        for method in ["verlet", "yoshida4", "rk4"] {
            let options = format!("--step 0.01 --stop 1 --method {method}");
            assert_fails(&thrown_at(tension, 83.0), &options, &["\"bond\""]);
        }
    }
    assert_fails(&thrown_at("30*d/(1 - (d/1.5)^2)", 1000.0), "--step 0.01 --stop 1", &["\"bond\"", "pole"]);
}

#[test]
fn a_spring_turns_back_before_its_pole() {
    // Its energy is -k R^2/2 ln(1 - (d/R)^2).
    let table = run(&thrown_at("30*d/(1 - (d/1.5)^2)", 15.0), "--step 0.0001 --stop 1");
    assert_near(table.peak("b.u"), 1.5 * sqrt(1.0 - exp(-225.0 / (30.0 * 2.25))), 1e-5);
}

#[test]
fn a_divisor_that_passes_zero_need_not_be_a_pole() {
    for tension in [
        "(d - 0.3)/abs(d - 0.3)",
        "d + sin(d - 0.3)/(d - 0.3)",
        "d + 1e-9*(d - 0.3)/((d - 0.3)^2 + 1e-12)",
        "d/(1 + d^2)",
    ] {
        assert!(run(&thrown_at(tension, 1.0), "--step 0.01 --stop 20").peak("b.u") < 4.0, "{tension}");
    }
}

/// A power-law damper in series with a stiff brace, between which lies a small mass.
fn braced_damper(tension: &str) -> String {
    format!(
        "body = [{{ name = 'm', mass = 1000, v0 = 1 }}, {{ name = 'x', mass = 1 }}]
        spring = [{{ from = 'x', to = 'm', k = 5e5 }},
                  {{ name = 'oil', from = 'ground', to = 'x', law = 'expression', tension = '{tension}' }}]"
    )
}

#[test]
fn a_damper_may_not_chatter_as_fast_as_the_model_moves() {
    for tension in ["2000*sign(rate)*abs(rate)^0.3", "4000*sign(rate)*abs(rate)^0.5", "1000*sign(rate)"] {
        assert_fails(
            &braced_damper(tension),
            "--step 0.001 --stop 2",
            &["\"oil\"", "chatters", "smaller step"],
        );
    }
    // A damper c v^a stops a mass m within m v^(2 - a) / (c (2 - a)). The brace adds its swing of about 0.002.
    let table =
        run(&braced_damper("2000*sign(rate)*abs(rate)^0.3"), "--step 0.00002 --stop 0.75 --every 0.01");
    assert_near(table.peak("m.u"), 1000.0 / (2000.0 * 1.7), 0.005);
}

#[test]
fn the_ends_of_a_spring_do_not_pass_through_each_other() {
    let bearing = |keys: &str, v0: &str| {
        format!(
            "dimensions = 2
            body = [{{ name = 'base', fixed = true }}, {{ name = 'm', mass = 1, at = [0.03, 0.04], v0 = {v0} }}]
            spring = [{{ name = 'bearing', from = 'base', to = 'm', k = 100, {keys} }}]"
        )
    };
    let options = "--step 0.001 --stop 1";
    assert_fails(&bearing("", "[-0.6, -0.8]"), options, &["\"bearing\"", "through each other"]);
    // At half that speed, the spring has taken all the energy just as the ends would meet.
    assert_near(run(&bearing("", "[-0.294, -0.392]"), options).peak("m.uy"), 0.8 * 0.049, 1e-5);
    assert!(run(&bearing("law = 'cable'", "[-0.6, -0.8]"), options).peak("m.uy") > 0.08);

    let row = "dimensions = 3
        chain = [{ name = 'b', count = 40, spacing = 1, mass = 1, k = 1, v0 = ['5*(i == 30)', 0, 0] }]";
    assert_fails(row, "--step 0.01 --stop 1", &["\"b30-b31\"", "through each other"]);
}

#[test]
fn impacts_may_not_heat_a_run() {
    let rattle = "body = [{ name = 'b', mass = 1, v0 = 1 }, { name = 'idle', mass = 1 }]
        spring = [{ name = 'stop', from = 'ground', to = 'b', k = 3e4, gap = 0.05 }]";
    assert_fails(rattle, "--step 0.01 --stop 2000 --every 10", &["\"stop\"", "energy", "smaller step"]);
    let resolved = run(rattle, "--step 0.0002 --stop 200 --every 10 --columns energy.total");
    resolved.follows("energy.total", |_| 0.5, 0.02);
}

#[test]
fn no_load_or_other_spring_hides_the_heating() {
    let floor = "{ name = 'stop', from = 'ground', to = 'b', law = 'contact', exponent = 1, k = 3e4 }";
    let rattle = "{ name = 'stop', from = 'ground', to = 'b', k = 3e4, gap = 0.05 }";
    let written = "{ name = 'stop', from = 'ground', to = 'b', law = 'expression', tension = '3e4*(d - max(min(d, 0.05), -0.05))' }";
    let cubic = "{ from = 'ground', to = 'idle', law = 'polynomial', k = 1, k3 = 1 }";
    for (start, idle, springs, load) in [
        ("u0 = 1", "", format!("{floor}, {{ from = 'ground', to = 'idle', k = 100 }}"), "gravity = -10"),
        ("u0 = 1", "", floor.into(), "force = [{ on = 'b', value = -10 }]"),
        ("u0 = 0", "", rattle.into(), "force = [{ on = 'b', value = '0.1*exp(-t/10)' }]"),
        ("v0 = 1", ", friction = 1, temperature = 0.01", format!("{rattle}, {cubic}"), ""),
        ("v0 = 1", "", written.into(), ""),
    ] {
        let model = format!(
            "body = [{{ name = 'b', mass = 1, {start} }}, {{ name = 'idle', mass = 1{idle} }}]
            spring = [{springs}]\n{load}"
        );
        assert_fails(&model, "--step 0.01 --stop 2000 --every 10", &["\"stop\"", "energy", "smaller step"]);
        let resolved = run(&model, "--step 0.0005 --stop 200 --every 10 --columns b.v");
        assert!(resolved.column("b.v").iter().all(|v| v.abs() < 5.0));
    }
}

#[test]
fn a_long_fall_is_no_heating() {
    let rope = "dimensions = 2\ngravity = [0, -10]\nbody = [{ name = 'b1', fixed = true }]
        chain = [{ name = 'b', count = 2, spacing = 1, mass = 1, law = 'cable', k = 1e4, gap = 99, right = 'free' }]";
    let fall = run(rope, "--step 0.001 --stop 4 --every 1 --columns b2.uy");
    fall.follows("b2.uy", |t| -5.0 * t * t, 1e-6);
}
