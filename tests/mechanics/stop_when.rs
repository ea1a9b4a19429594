//! `time.stop_when`

use crate::common::{Scratch, Table, assert_same};
use crate::{run_in, words};

/// The body is at t²/2, exactly.
const PUSHED: &str = "body = [{ name = 'b', mass = 1 }]\nforce = [{ on = 'b', value = 1 }]";

fn stopping(condition: &str, model: &str) -> String {
    format!("time = {{ step = 0.125, stop = 9, stop_when = '{condition}' }}\n{model}")
}

#[test]
fn the_first_row_at_which_it_holds_is_the_last() {
    let scratch = Scratch::new();
    for (condition, options, last, holds) in [
        ("[b.u] > 2", "", 2.125, true),
        ("[b.u] > 2", "--every 1", 3.0, true),
        ("[b.v] > 8.9", "--every 2", 9.0, true),
        ("t >= 0", "", 0.0, true),
        ("-0.5*([energy.kinetic] >= 8)", "", 4.0, true),
        ("[b.u] < 0", "", 9.0, false),
    ] {
        let options = format!("{options} --summary summary.json --final last.csv");
        let table = run_in(&scratch, &stopping(condition, PUSHED), &options);
        assert_eq!((table.header.len(), table.last("t")), (2, last), "{condition}");
        let summary = scratch.json("summary.json");
        assert_eq!(summary.as_object().unwrap()["stopped_at"].as_f64(), holds.then_some(last));
        assert_eq!(summary["steps"].as_f64(), Some(8.0 * last));
        assert_eq!(summary["columns"]["b.u"]["max"].as_f64(), Some(0.5 * last * last));
        assert_eq!(Table::parse(&scratch.read("last.csv")).last("v"), last);
    }
}

#[test]
fn a_stopped_run_is_the_run_to_that_time_on_any_split_and_does_not_go_on() {
    let chain = "output = { every = 0.5, columns = ['b3.u', 'far', 'energy.input'], define.far = 'abs([b60.v])' }
        chain = [{ name = 'b', count = 60, mass = 1, law = 'bilinear', k = 4, yield = 1, hardening = 0.3, right = 'free' }]
        force = [{ on = 'b1', value = 3, end = 4 }, { on = 'b50', value = 9, start = 40 }]";
    let scratch = Scratch::new();
    let outcome = |condition: &str, options: &str| {
        let options = format!("--out rows.csv --final last.csv {options}");
        let summary = scratch.summary(&stopping(condition, chain), &words(&options));
        (
            summary["stopped_at"].as_f64(),
            format!("{}{}{:#}", scratch.read("rows.csv"), scratch.read("last.csv"), summary["columns"]),
        )
    };
    let condition = "[far] > 0.01";
    let (Some(time), whole) = outcome(condition, "--stop 100 --workers 1") else { panic!("it did not stop") };
    // The front of the wave covers two bodies in each unit of time.
    assert!((24.0..31.0).contains(&time), "{time}");
    assert_same(&outcome("0", &format!("--stop {time} --workers 1")).1, &whole);
    outcome(condition, "--stop 7 --workers 2 --checkpoint run.ckpt");
    for options in [
        "--stop 100 --workers 3 --resume run.ckpt --checkpoint run.ckpt",
        "--workers 2 --resume run.ckpt",
        "--stop 200 --workers 1 --resume run.ckpt",
        "--stop 100 --workers 4 --checkpoint often.ckpt --checkpoint-every 0.001",
        "--stop 100 --workers 2 --animate wave.gif",
    ] {
        let (stopped_at, got) = outcome(condition, options);
        assert_eq!(stopped_at, Some(time), "{options}");
        assert_same(&got, &whole);
    }
}

#[test]
fn a_failure_after_the_last_row_does_not_count() {
    let scratch = Scratch::new();
    let broken = PUSHED.replace("value = 1", "value = '1 + 0*sqrt(3 - t)'");
    let undefined = format!("{PUSHED}\noutput.define.root = 'sqrt(3 - t)'");
    for model in [broken, undefined] {
        assert_eq!(run_in(&scratch, &stopping("[b.u] >= 2", &model), "").last("t"), 2.0);
        let done = scratch.client(&words("sweep model.toml --vary seed=1,2,3,4")).expect(0);
        assert_eq!(Table::parse(&done.stdout).column("b.u.peak"), [2.0; 4]);
        scratch.attempt(&stopping("[b.u] >= 8", &model), &[]).expect(1).says(&["t = 3.125"]);
    }
}

#[test]
fn cases_that_end_at_different_rows_each_give_the_summary_of_their_own_run() {
    let scratch = Scratch::new();
    for (name, samples) in [("short", 403), ("middle", 650), ("long", 777)] {
        let record: String =
            (0..samples).map(|n| format!("{}\n", libm::sin(f64::from(n * n) / 9e3))).collect();
        scratch.write(&format!("{name}.txt"), record);
    }
    for (method, columns) in [
        ("verlet", "'drift'"),
        ("verlet", "'f3.u', 'drift', 'f1-f2.force'"),
        ("verlet", "'energy.total', 'f3.u'"),
        ("newmark", "'drift', 'f3.v'"),
    ] {
        let model = format!(
            "parameters = {{ record = 'short', level = 1 }}
            time = {{ method = '{method}', step = 0.005, tail = 0.5, stop_when = '[drift] > 0.06' }}
            output = {{ every = 0.015, columns = [{columns}], define.drift = 'max(abs([*.stretch]))/3' }}
            ground.acceleration = {{ file = '{{record}}.txt', dt = 0.01, unit = 'g', scale_to = {{ psa = 'level', period = 0.7 }} }}
            chain = [{{ name = 'f', count = 3, mass = 1, law = 'bilinear', k = 400, yield = 8, c = 1, right = 'free' }}]"
        );
        scratch.write("model.toml", &model);
        let line = "sweep model.toml --vary level=1,30,60 --vary record=long,short,middle --workers 1";
        let table = Table::parse(&scratch.client(&words(line)).expect(0).stdout);
        let mut stopped = 0;
        for (row, (level, record)) in table.text("level").into_iter().zip(table.text("record")).enumerate() {
            let summary = scratch
                .summary(&model, &words(&format!("--set level={level} --set record={record} --workers 1")));
            assert_eq!(table.text("stopped_at")[row].parse().ok(), summary["stopped_at"].as_f64());
            stopped += usize::from(!summary["stopped_at"].is_null());
            for (name, figures) in summary["columns"].as_object().unwrap() {
                for figure in ["peak", "rms", "last"] {
                    let swept = table.column(&format!("{name}.{figure}"))[row];
                    assert_eq!(Some(swept), figures[figure].as_f64(), "{name}.{figure} in row {row}");
                }
            }
        }
        assert!((3..=6).contains(&stopped), "{stopped}");
    }
}

#[test]
fn a_sweep_says_when_its_rows_could_miss_the_condition() {
    let scratch = Scratch::new();
    let fast = "parameters.k = 1e4\nchain = [{ name = 'b', count = 1, mass = 1, k = 'k', v0 = 1 }]\ntime.stop = 100\n";
    for (more, is_noted) in [("time.stop_when = '[b1.u] > 1'", true), ("", false)] {
        scratch.write("model.toml", format!("{fast}{more}"));
        let done = scratch.client(&words("sweep model.toml --vary k=1e4")).expect(0);
        assert_eq!(done.stderr.contains("stop_when is tested only at rows"), is_noted);
    }
}
