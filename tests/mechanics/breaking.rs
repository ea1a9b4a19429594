//! Springs that break: when, at what cost in energy, and with the same bytes however the run is split or resumed.

use libm::sin;

use crate::bonds::{assert_ends_with, beads};
use crate::common::{Scratch, Table, assert_near, assert_same};
use crate::laws::cycled;
use crate::{run, words};

#[test]
fn beads_part_as_under_lammps_fix_bond_break() {
    let table = beads("k = 60, length = 1.1, break = 0.15");
    assert_ends_with(&table, [0.505364351496, 0.317327660411, -0.263935853410, 0.050758656648]);
    table.balances(1e-3);
}

#[test]
fn a_spring_breaks_in_the_step_that_passes_its_limit_and_never_heals() {
    let model = "body = [{ name = 'grip', motion = '2*sin(t)' }, { name = 'idle', mass = 1 }]
        spring = [{ name = 's', from = 'ground', to = 'grip', k = 3, c = 1, break = 1 },
                  { name = 'squeezed', from = 'grip', to = 'ground', k = 3, break = 1 }]";
    let table = run(model, "--step 0.01 --stop 7 --columns *.broken,s.force,s.stretch");
    table.follows("s.broken", |t| f64::from(t > 0.525), 0.0);
    table.follows("squeezed.broken", |t| f64::from(t > 3.665), 0.0);
    table.follows("s.stretch", |t| 2.0 * sin(t), 1e-14);
    assert!(table.at("s.force", 0.52) > 4.0);
    assert!(table.column("s.force")[53..].iter().all(|&force| force == 0.0));
}

#[test]
fn what_any_law_stored_counts_as_dissipated() {
    for (keys, stored) in [
        ("k = 3", 1.5),
        ("law = 'bilinear', k = 4, yield = 2", 1.5),
        ("law = 'fene', k = 1, max_length = 1.5", -1.125 * libm::log(1.0 - 1.0 / 2.25)),
        ("law = 'expression', potential = 'd^4'", 1.0),
        ("law = 'expression', tension = '4*d^3'", 1.0),
    ] {
        let table = cycled(&format!("{keys}, break = 1"));
        assert_near(table.last("energy.dissipated"), stored, 0.005 * stored);
        assert_near(table.last("energy.input"), table.last("energy.dissipated"), 1e-5);
        assert_eq!(table.last("energy.potential"), 0.0);
    }
}

#[test]
fn a_body_escapes_with_what_is_left_under_every_method() {
    let model = "body = [{ name = 'b', mass = 1, v0 = 1 }]\nspring = [{ from = 'ground', to = 'b', k = 1, break = 0.6 }]";
    for method in ["verlet", "yoshida4", "rk4", "euler", "newmark"] {
        let table = run(
            model,
            &format!("--method {method} --step 0.001 --stop 2 --every 0.1 --columns b.v,energy.*"),
        );
        assert_near(table.last("b.v"), 0.8, 1e-3);
        table.balances(if method == "euler" { 2e-3 } else { 1e-5 });
    }
}

#[test]
fn a_sheet_that_shatters_has_the_same_bytes_on_any_split_and_after_a_resume() {
    let model = "dimensions = 2\ntime.step = 0.02
        output = { every = 0.2, columns = ['broken', 'n7_4.u*', 'energy.total', MORE], define.broken = 'sum([*.broken])' }
        [[lattice]]\nname = 'n'\ncell = [[1, 0], [0.5, 'sqrt(3)/2']]\ncount = [14, 12]\nperiodic = true\nwithin = 1.01
        mass = 1\nk = 1\nlength = 0.98\nbreak = '0.07 + 0.03*rand()'\nv0 = ['0.04*randn()', '0.04*randn()']";
    // The running sums choose another kernel.
    for more in ["'energy.kinetic'", "'energy.input', 'energy.dissipated'"] {
        let scratch = Scratch::new();
        let outcome = |options: &str| {
            scratch.run(
                &model.replace("MORE", more),
                &words(&format!("--out rows.csv --final last.csv {options}")),
            );
            scratch.read("rows.csv") + &scratch.read("last.csv")
        };
        let expected = outcome("--stop 8 --workers 1");
        let table = Table::parse(&scratch.read("rows.csv"));
        let broken = [0.0, 2.0, 8.0].map(|t| table.at("broken", t));
        assert!(broken[0] == 0.0 && broken[1] > 10.0 && broken[2] > broken[1] + 10.0, "{broken:?}");
        if more.contains("dissipated") {
            table.balances(1e-3);
        }
        for workers in [2, 5] {
            assert_same(&outcome(&format!("--stop 8 --workers {workers}")), &expected);
        }
        outcome("--stop 2 --workers 3 --checkpoint pause.ckpt");
        assert_same(&outcome("--stop 8 --workers 2 --resume pause.ckpt"), &expected);
    }
}

#[test]
fn a_sweep_finds_the_strength_that_holds() {
    let scratch = Scratch::new();
    let model =
        "parameters.limit = 1\ntime = { step = 0.01, stop = 3 }\nbody = [{ name = 'b', mass = 1, v0 = 1 }]
        spring = [{ name = 's', from = 'ground', to = 'b', k = 1, break = 'limit' }]";
    scratch.write("model.toml", model);
    let done = scratch.client(&words("sweep model.toml --vary limit=0.5,0.99,1.01,2 --columns s.broken"));
    assert_eq!(Table::parse(&done.expect(0).stdout).column("s.broken.peak"), [1.0, 1.0, 0.0, 0.0]);
}

#[test]
fn a_solve_names_the_spring_that_would_break() {
    let scratch = Scratch::new();
    let model = "force = [{ on = 'b1', value = 1 }]\nchain = [{ name = 'b', count = 1, mass = 1, k = 1, right = 'free', break = 0.5 }]";
    scratch.write("model.toml", model);
    scratch.client(&words("settle model.toml")).expect(2).says(&["\"b1\" would break", "raise its break"]);
    let pushed = scratch.client(&words("pushover model.toml --control b1 --to 1 --steps 10"));
    pushed.expect(1).says(&["\"ground-b1\" breaks there"]);
}
