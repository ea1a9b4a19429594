//! No split, output interval or resume changes a byte. `PROPTEST_CASES=200` tries more models.

use std::collections::HashSet;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::common::{Scratch, assert_same};
use crate::random_model::{Case, RECORD, STEP, Size, case};
use crate::words;

struct Outcome {
    rows: String,
    last: String,
    summary: String,
}

fn run(scratch: &Scratch, case: &Case, [stop, every]: [usize; 2], options: &str) -> Outcome {
    let (stop, every) = (stop as f64 * STEP, every as f64 * STEP);
    let summary = if case.summary { "--summary summary.json" } else { "" };
    let line = format!(
        "run model.json --stop {stop} --every {every} --out rows.csv --final last.csv {summary} {options}"
    );
    scratch.client(&words(&line)).expect(0);
    let summary =
        if case.summary { format!("{:#}", scratch.json("summary.json")["columns"]) } else { String::new() };
    Outcome { rows: scratch.read("rows.csv"), last: scratch.read("last.csv"), summary }
}

#[track_caller]
fn assert_same_outcome(got: &Outcome, expected: &Outcome) {
    assert_same(&got.rows, &expected.rows);
    assert_same(&got.last, &expected.last);
    assert_same(&got.summary, &expected.summary);
}

fn assert_same_bits(case: &Case, size: Size) {
    let scratch = Scratch::new();
    scratch.write("model.json", &case.model);
    scratch.write(RECORD.0, RECORD.1);
    let whole = |options: &str| run(&scratch, case, [case.stop, case.every], options);
    let one = whole("--workers 1");
    for workers in ["2", "3", "4", "5"].into_iter().chain((size == Size::Small).then_some("per-body")) {
        assert_same_outcome(&whole(&format!("--workers {workers}")), &one);
    }

    let sparse = run(&scratch, case, [case.stop, 6 * case.every], "--workers 2");
    let rows: HashSet<&str> = one.rows.lines().collect();
    assert!(sparse.rows.lines().all(|row| rows.contains(row)), "another interval gives other rows");
    assert_same(&sparse.last, &one.last);

    run(&scratch, case, [case.pause, case.every], "--workers 3 --checkpoint pause.ckpt");
    assert_same_outcome(&whole("--workers 2 --resume pause.ckpt"), &one);
}

fn try_models(size: Size, cases: u32) {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |text| text.parse().unwrap());
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(size as u64),
        failure_persistence: None,
        ..Config::default()
    };
    let models = Just(size).prop_perturb(case);
    let outcome = TestRunner::new(config).run(&models, |case| {
        assert_same_bits(&case, size);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

#[test]
fn small_models() {
    try_models(Size::Small, 36);
}

#[test]
fn long_chains() {
    try_models(Size::LongChain, 6);
}

#[test]
fn wide_grids() {
    try_models(Size::WideGrid, 4);
}
