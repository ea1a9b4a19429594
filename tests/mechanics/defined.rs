//! `[output.define]`

use libm::{cos, sin};

use crate::common::{Scratch, Table, assert_near, assert_same};
use crate::{OSCILLATOR, run, run_in, words};

/// Three bodies that no force acts on, at t, -4 t and 2 t. The springs stretch by t, -5 t and 6 t.
const DRIFTING: &str = "time = { step = 0.5, stop = 2 }\nparameters = { N = 3, height = 4 }
    chain = [{ name = 'b', count = 3, mass = 1, k = 0, right = 'free', v0 = [1, -4, 2] }]";

#[test]
fn a_definition_may_use_columns_time_parameters_and_other_definitions() {
    let model = format!(
        "parameters.half = 0.5\n{OSCILLATOR}\n[output.define]
        lead = '[radius]*[b1.u] - cos(t)'
        radius = 'hypot([b1.u], [ b1.v ])'
        share = '[energy.kinetic]/half + 0*[t]'
        modal = '[mode1.energy]'
        limit = 3"
    );
    let table = run(&model, "--step 0.001 --stop 7 --every 0.1");
    assert_eq!(table.header, ["t", "b1.u", "lead", "radius", "share", "modal", "limit"]);
    table.follows("b1.u", cos, 1e-6);
    table.follows("lead", |_| 0.0, 1e-6);
    table.follows("share", |t| sin(t) * sin(t), 1e-6);
    table.follows("modal", |_| 0.5, 1e-6);
    table.follows("limit", |_| 3.0, 0.0);
    let table = run(&model, "--step 0.001 --stop 7 --every 0.1 --columns share,b1.v,l*");
    assert_eq!(table.header, ["t", "share", "b1.v", "lead", "limit"]);
    table.follows("b1.v", |t| -sin(t), 1e-6);
}

#[test]
fn a_pattern_is_taken_in_by_the_nearest_call_around_it() {
    let cases = [
        ("max(abs([*.stretch]))/height", 1.5),
        ("min([*.stretch])", -5.0),
        ("sum([b*.u])", -1.0),
        ("mean([*.stretch], [b3.u])", 1.0),
        ("max([b2.u], -2*t, -[*.stretch]^2/t^2 - 99)", -2.0),
        ("sum([*.u]*[*.v])", 21.0),
        ("max(abs([*.u] - 3*mean([*.u])))", 3.0),
        ("sum(clamp([*.stretch], 0, 99))", 7.0),
        ("[b{N}.u] - [b{N*1 - 1}.u]", 6.0),
        ("[ground-b1.stretch]", 1.0),
        ("max([c*])", 21.0),
    ];
    let define: String = (1..).zip(cases).map(|(n, (text, _))| format!("c{n} = '{text}'\n")).collect();
    let table =
        run(&format!("{DRIFTING}\n[output]\nstart = 1\n[output.define]\n{define}"), "--columns c*,b{N}.v");
    assert_eq!(table.at("b3.v", 2.0), 2.0);
    for (n, (text, slope)) in (1..).zip(cases) {
        assert_eq!(table.at(&format!("c{n}"), 2.0), 2.0 * slope, "{text}");
    }
}

#[test]
fn a_stretch_in_a_definition_has_the_bits_of_its_column() {
    let model = "time = { step = 0.01, stop = 3 }\noutput.define = { inner = '[b1-b2.stretch]', wall = '[b2-ground.stretch]' }";
    for chain in [
        "chain = [{ name = 'b', count = 2, mass = 1, k = 'i', u0 = [0.3, 0.1] }]",
        "chain = [{ name = 'b', count = 2, mass = 1, k = 'i', right = 'free', u0 = [0.3, 0.1] }]
        spring = [{ from = 'b2', to = 'ground', k = 1 }]",
    ] {
        let model = format!("{model}\n{chain}");
        let (defined, plain) =
            (run(&model, "--columns inner,wall"), run(&model, "--columns b1-b2.stretch,b2-ground.stretch"));
        assert_eq!(defined.rows, plain.rows);
    }
}

#[test]
fn the_summary_watches_a_defined_column_at_the_rows() {
    let model = format!("{DRIFTING}\noutput = {{ columns = ['gap', 'b2.u'], define.gap = '[b3.u] - 3' }}");
    let summary = Scratch::new().summary(&model, &words("--step 0.25 --every 1 --stop 2.25"));
    let figures = |column: &str| {
        ["min", "max", "mean", "peak_t"].map(|it| summary["columns"][column][it].as_f64().unwrap())
    };
    assert_eq!(figures("gap"), [-3.0, 1.5, -0.375, 0.0]);
    assert_eq!(figures("b2.u"), [-9.0, 0.0, -4.5, 2.25]);
    assert_eq!(summary["columns"].as_object().unwrap().len(), 2);
}

#[test]
fn no_split_or_resume_changes_a_defined_column() {
    let model = "time = { step = 0.02, stop = 20.02 }
        chain = [{ name = 'b', count = 40, mass = 1, k = 9, c = 0.1, u0 = 'sin(i*i)' }]
        [output]
        every = 0.1
        columns = ['b30.v', 'spread', 'energy.total', 'power', 'b2.u']
        define = { spread = 'max([*.stretch]) - mean([*.u])', power = 'sum([*.force])*[energy.dissipated]' }";
    let scratch = Scratch::new();
    let outcome = |options: &str| {
        let summary = scratch.summary(model, &words(&format!("--out rows.csv {options}")));
        format!("{}{:#}", scratch.read("rows.csv"), summary["columns"])
    };
    let whole = outcome("--workers 1");
    assert_same(&outcome("--workers 3"), &whole);
    outcome("--workers 2 --stop 7.04 --checkpoint run.ckpt");
    assert_same(&outcome("--workers 4 --resume run.ckpt"), &whole);
    let changed = model.replace("mean(", "min(");
    scratch.attempt(&changed, &words("--resume run.ckpt")).expect(2).says(&["changed: output"]);
}

#[test]
fn a_value_that_is_not_finite_ends_the_run_after_the_rows_before_it() {
    let model = format!(
        "{DRIFTING}\noutput = {{ columns = ['worst'], define = {{ worst = 'max([root], 0)', root = 'sqrt(1 - t)' }} }}"
    );
    let scratch = Scratch::new();
    let cause = "\"root\" is not a finite number at t = 1.5";
    let done = scratch.attempt(&model, &[]).expect(1).says(&[cause, "root or logarithm"]);
    assert_eq!(Table::parse(&done.stdout).text("t"), ["0", "0.5", "1"]);
    scratch.client(&words("sweep model.toml --vary N=1,2")).expect(1).says(&[cause]);
    // A definition that nothing reads is not computed.
    assert_eq!(run_in(&scratch, &model, "--columns b1.u").last("b1.u"), 2.0);
}

#[test]
fn each_case_of_a_sweep_has_its_own_parameters_in_its_columns() {
    let scratch = Scratch::new();
    let output = "output = { columns = ['drift', 'b{N}.u'], define.drift = 'max([*.stretch])/height' }";
    scratch.write("model.toml", format!("{DRIFTING}\n{output}"));
    let done =
        scratch.client(&words("sweep model.toml --vary N=1,3 --vary height=1,2,4 --workers 1")).expect(0);
    let table = Table::parse(&done.stdout);
    assert_eq!(table.column("drift.peak"), [12.0, 6.0, 3.0, 12.0, 6.0, 3.0]);
    assert_eq!(table.text("b3.u.last"), ["", "", "", "4", "4", "4"]);
    assert_near(table.column("drift.rms")[0], 6.0 * 1.5f64.sqrt(), 1e-14);
}

#[test]
fn the_stretch_of_a_gear_follows_its_weights_from_case_to_case() {
    let scratch = Scratch::new();
    let gear = "spring = [{ name = 'mesh', k = 0, across = { b1 = '-N', b3 = 1 } }]";
    scratch.write("model.toml", format!("{DRIFTING}\n{gear}\noutput.define.slip = '[mesh.stretch]'"));
    let done = scratch.client(&words("sweep model.toml --vary N=1,3,1 --workers 1")).expect(0);
    assert_eq!(Table::parse(&done.stdout).column("slip.last"), [2.0, -2.0, 2.0]);
}

#[test]
fn a_response_leaves_out_the_defined_columns() {
    let scratch = Scratch::new();
    scratch.write("model.toml", format!("{OSCILLATOR}\noutput.define.speed = 'abs([b1.v])'"));
    let done =
        scratch.client(&words("response model.toml --ground --frequencies 1")).expect(0).says(&["speed"]);
    assert_eq!(Table::parse(&done.stdout).header[1..], ["b1.u.amplitude", "b1.u.phase"]);
}
