//! The kinetic energy of a body, and the energy and flux of a spring.

use libm::{cos, sin};

use crate::common::{Scratch, Table, assert_near, assert_same};
use crate::{OSCILLATOR, run, words};

#[test]
fn an_oscillator_trades_its_energy_between_body_and_spring() {
    let table = run(OSCILLATOR, "--step 0.001 --stop 4 --every 0.1 --columns b1.kinetic,ground-b1.energy");
    table.follows("b1.kinetic", |t| 0.5 * sin(t) * sin(t), 1e-6);
    table.follows("ground-b1.energy", |t| 0.5 * cos(t) * cos(t), 1e-6);
}

#[test]
fn a_travelling_wave_carries_its_energy_at_the_group_velocity() {
    // u = cos(q i - w t), with w = 2 sin(q/2). Each body has the energy w²/2, and the group velocity is cos(q/2).
    let model = r#"parameters = { q = "2*pi/8", w = "2*sin(q/2)" }
        chain = [{ name = "b", count = 8, mass = 1, k = 1, periodic = true, u0 = "cos(q*i)", v0 = "w*sin(q*i)" }]
        output = { columns = ["flux"], define = { flux = "mean([*.flux])" } }"#;
    let half = std::f64::consts::PI / 8.0;
    run(model, "--step 0.001 --stop 3 --every 0.5").follows(
        "flux",
        |_| 2.0 * sin(half) * sin(half) * cos(half),
        1e-6,
    );
}

const SHEET: &str = r#"dimensions = 2
    time = { step = 0.001, stop = 1 }
    grid = [{ name = "g", count = [4, 3], spacing = 1, mass = "1 + i", law = "bilinear", k = 9, yield = 0.5, v0 = ["randn()", "randn()"] }]
    body = [{ name = "g1_1", motion = ["0.1*sin(3*t)", "free"], v0 = [0, 1] }]
    [output.define]
    kinetic = "sum([g*.kinetic]) - [energy.kinetic]"
    stored = "sum([*-*.energy]) - [energy.potential]""#;

#[test]
fn the_parts_add_up_to_the_whole() {
    let table = run(SHEET, "--every 0.1 --columns kinetic,stored,energy.potential");
    assert!(table.peak("energy.potential") > 0.05);
    ["kinetic", "stored"].into_iter().for_each(|column| table.follows(column, |_| 0.0, 1e-13));
}

#[test]
fn a_body_with_half_of_each_spring_gains_what_flows_in() {
    let model = r#"dimensions = 3
        chain = [{ name = "b", count = 3, spacing = 1, mass = "i", k = 4, left = "free", right = "free", v0 = ["randn()", "randn()", "randn()"] }]
        output.define = { site = "[b2.kinetic] + ([b1-b2.energy] + [b2-b3.energy])/2", inflow = "[b1-b2.flux] - [b2-b3.flux]" }"#;
    let table = run(model, "--step 0.0005 --stop 1 --columns site,inflow");
    let (site, inflow) = (table.column("site"), table.column("inflow"));
    assert!(table.peak("inflow") > 0.1);
    for row in 1..site.len() - 1 {
        assert_near((site[row + 1] - site[row - 1]) / 0.001, inflow[row], 1e-4);
    }
}

#[test]
fn a_broken_spring_has_no_energy_and_no_flux() {
    // u = sin t, until that passes 0.5 at t = 0.524.
    for (dimensions, body) in [(1, "v0 = 1"), (2, "at = [1, 0], v0 = [1, 0]")] {
        let model = format!(
            "dimensions = {dimensions}
            body = [{{ name = 'wall', fixed = true }}, {{ name = 'b', mass = 1, {body} }}]
            spring = [{{ name = 's', from = 'wall', to = 'b', k = 1, break = 0.5 }}]"
        );
        let table = run(&model, "--step 0.001 --stop 1 --every 0.1 --columns s.energy,s.flux");
        table.follows("s.energy", |t| if t < 0.55 { 0.5 * sin(t) * sin(t) } else { 0.0 }, 1e-6);
        table.follows("s.flux", |t| if t < 0.55 { -0.5 * sin(t) * cos(t) } else { 0.0 }, 1e-6);
    }
}

const HEATED: &str = r#"time = { step = 0.1, stop = 60 }
    output = { start = 5, columns = ["b*.kinetic", "*-*.energy", "*.flux", "b1.heat"] }
    chain = [{ name = "b", count = 9, mass = 1, law = "polynomial", k = 1, k3 = 0.5, c = 0.1 }]
    body = [{ name = "b1", friction = 1, temperature = 0.2 }]"#;

#[test]
fn any_split_and_any_lane_gives_the_same_bits() {
    let scratch = Scratch::new();
    for model in [HEATED, &format!("{SHEET}\n[output]\ncolumns = ['g*.kinetic', '*-*.energy', '*.flux']")] {
        let rows = scratch.run(model, &words("--workers 1"));
        for workers in ["3", "per-body"] {
            assert_same(&scratch.run(model, &["--workers", workers]), &rows);
        }
    }
    let summary = scratch.summary(HEATED, &words("--seed 5 --workers 2"));
    let cases =
        scratch.client(&words("sweep model.toml --vary seed=1:5:1 --keep mean --workers 1")).expect(0);
    let cases = Table::parse(&cases.stdout);
    for (name, figures) in summary["columns"].as_object().unwrap() {
        assert_eq!(Some(cases.last(&format!("{name}.mean"))), figures["mean"].as_f64(), "{name}");
    }
}

#[test]
fn a_harmonic_chain_between_two_baths_has_the_flux_and_the_temperature_of_theory() {
    let scratch = Scratch::new();
    scratch.write(
        "model.toml",
        r#"parameters.N = 5
        time = { step = 0.1, stop = 3000 }
        output = { start = 300, columns = ["b*.kinetic", "b{floor(N/2)}-b{ceil(N/2)}.flux"] }
        chain = [{ name = "b", count = "N", mass = 1, k = 1 }]
        body = [{ name = "b1", friction = 1, temperature = 2 }, { name = "b{N}", friction = 1, temperature = 1 }]"#,
    );
    let command = "sweep model.toml --vary seed=1:16:1 --keep mean --average seed --workers 1";
    let table = Table::parse(&scratch.client(&words(command)).expect(0).stdout);
    // Rieder, Lebowitz and Lieb, J. Math. Phys. 8, 1073 (1967).
    assert_near(table.last("b2-b3.flux.mean.mean"), (3.0 - 5f64.sqrt()) / 4.0, 0.015);
    assert_near(2.0 * table.last("b3.kinetic.mean.mean"), 1.5, 0.06);
    assert!(table.last("b1.kinetic.mean.mean") > table.last("b5.kinetic.mean.mean") + 0.2);
}

#[test]
fn reports_give_those_that_they_can() {
    let scratch = Scratch::new();
    scratch.write("model.toml", format!("{OSCILLATOR}\nforce = [{{ on = 'b1', value = 1 }}]"));
    let pushed = "pushover model.toml --control b1 --to 3 --steps 2 --columns ground-b1.energy,b1.kinetic";
    let table = Table::parse(&scratch.client(&words(pushed)).expect(0).stdout);
    assert_near(table.last("ground-b1.energy"), 4.5, 1e-12);
    assert_eq!(table.last("b1.kinetic"), 0.0);
    let shaken = "response model.toml --force b1 --frequencies 1 --columns ground-b1.flux";
    scratch.client(&words(shaken)).expect(2).says(&["ground-b1.flux", "no amplitude"]);
}

#[test]
fn a_spring_without_a_flux_or_an_energy_says_so() {
    let model = "time.stop = 1\nbody = [{ name = 'a', mass = 1, u0 = 1 }]
        spring = [{ name = 'lever', across = { a = 2 }, k = 1 }, { name = 'own', from = 'ground', to = 'a', law = 'expression', tension = 'd' }]";
    let scratch = Scratch::new();
    scratch.attempt(model, &words("--columns lever.flux")).expect(2).says(&["lever.flux", "from and to"]);
    scratch.attempt(model, &words("--step 0.1 --columns own.energy")).expect(0).says(&["own.energy is 0"]);
}
