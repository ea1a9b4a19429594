//! Rows that are evenly spaced in the logarithm of time.

use libm::cos;

use crate::common::{Scratch, Table, assert_near, assert_same};
use crate::{OSCILLATOR, run, words};

fn oscillator(output: &str) -> String {
    format!("output = {{ {output} }}\n{OSCILLATOR}")
}

#[test]
fn rows_fall_once_on_the_steps_nearest_to_each_part_of_a_decade() {
    let table = run(&oscillator("every = { per_decade = 5 }"), "--step 0.1 --stop 30");
    let times =
        ["0", "0.1", "0.2", "0.3", "0.4", "0.6", "1", "1.6", "2.5", "4", "6.3", "10", "15.8", "25.1", "30"];
    assert_eq!(table.text("t"), times);
    table.follows("b1.u", cos, 0.02);
    let late = oscillator("every = { per_decade = '2 - 1' }, start = 0.5");
    assert_eq!(run(&late, "--stop 100").text("t"), ["1", "10", "100"]);
    assert_eq!(run(&late, "--step 0.1 --stop 3 --every 1").text("t"), ["1", "2", "3"]);
}

const SPREADING: &str = r#"parameters = { end = 300, limit = 1e9 }
    time = { step = 0.1, stop = "end", stop_when = "[spread] > limit" }
    chain = [{ name = "b", count = 12, mass = 1, k = 1, left = "free", right = "free", friction = 1, temperature = 1 }]
    [output]
    every = { per_decade = 8 }
    columns = ["b1.u", "spread", "energy.total"]
    define.spread = "mean([*.u]^2)""#;

#[test]
fn they_are_rows_of_the_full_table_on_any_split_and_after_a_resume() {
    let scratch = Scratch::new();
    let (rows, all) =
        (scratch.run(SPREADING, &words("--workers 1")), scratch.run(SPREADING, &words("--every 0.1")));
    assert!(rows.lines().all(|row| all.lines().any(|other| other == row)));
    assert_same(&scratch.run(SPREADING, &words("--workers 3")), &rows);
    scratch.run(SPREADING, &words("--stop 47 --checkpoint run.ckpt --out rows.csv"));
    let changed = scratch.attempt(SPREADING, &words("--resume run.ckpt --every 1"));
    changed.expect(2).says(&["--every was by decade, and is now 1"]);
    scratch.run(SPREADING, &words("--resume run.ckpt --out rows.csv --workers 2"));
    assert_same(&scratch.read("rows.csv"), &rows);
}

#[test]
fn each_case_of_a_sweep_has_the_rows_and_the_stop_of_its_run() {
    let scratch = Scratch::new();
    scratch.write("model.toml", SPREADING);
    let command = "sweep model.toml --vary end=70,300 --vary limit=3,1e9 --keep mean,last --workers 1";
    let cases = scratch.client(&words(command)).expect(0).says(&["spread", "early times count most"]);
    let cases = Table::parse(&cases.stdout);
    for (case, (end, limit)) in [(70, "3"), (70, "1e9"), (300, "3"), (300, "1e9")].into_iter().enumerate() {
        let table = scratch.table(SPREADING, &words(&format!("--set end={end} --set limit={limit}")));
        let spread = table.column("spread");
        assert_eq!(cases.column("spread.last")[case], table.last("spread"));
        assert_near(
            cases.column("spread.mean")[case],
            spread.iter().sum::<f64>() / spread.len() as f64,
            1e-12,
        );
        assert_eq!(
            cases.text("stopped_at")[case],
            if limit == "3" { table.text("t")[spread.len() - 1] } else { "" }
        );
    }
}

#[test]
fn a_bad_spacing_is_refused_with_its_cure() {
    let scratch = Scratch::new();
    for (output, words) in [
        ("every = { per_decade = 0 }", ["per_decade", "10000"]),
        ("every = { per_decade = 2.5 }", ["per_decade", "whole"]),
        ("every = { decade = 3 }", ["decade", "per_decade"]),
        ("every = {}", ["every", "per_decade = 10"]),
        ("per_decade = 3", ["unknown key", "every = { per_decade = 10 }"]),
    ] {
        scratch.refused(&format!("time.stop = 1\n{}", oscillator(output)), &words);
    }
}
