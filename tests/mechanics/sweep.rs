//! `sweep`: one row for each case, in a fixed order.

use crate::common::{Done, Scratch, Table, assert_near, assert_same};
use crate::words;

const PLUCKED: &str = r#"parameters = { k = 1, speed = 1 }
    time = { step = 0.001, stop = 4 }
    output.every = 1
    chain = [{ name = "b", count = 1, mass = 1, k = "k", v0 = "speed", right = "free" }]"#;

fn sweep(scratch: &Scratch, model: &str, options: &str) -> Done {
    scratch.write("model.toml", model);
    scratch.client(&words(&format!("sweep model.toml {options}")))
}

#[test]
fn the_last_parameter_changes_fastest_on_any_number_of_workers() {
    let scratch = Scratch::new();
    let on = |workers| {
        sweep(&scratch, PLUCKED, &format!("--vary k=4,1,9 --vary speed=1:2:0.5 --workers {workers}"))
            .expect(0)
            .stdout
    };
    let text = on(1);
    assert_same(&on(3), &text);
    let table = Table::parse(&text);
    assert_eq!(table.header, ["k", "speed", "b1.u.peak", "b1.u.rms", "b1.u.last", "error"]);
    assert_eq!(table.column("k"), [4.0, 4.0, 4.0, 1.0, 1.0, 1.0, 9.0, 9.0, 9.0]);
    assert_eq!(table.column("speed"), [1.0, 1.5, 2.0].repeat(3));
    for row in 0..9 {
        let cell = |name| table.column(name)[row];
        let omega = cell("k").sqrt();
        let amplitude = cell("speed") / omega;
        assert_near(cell("b1.u.peak").abs(), amplitude, 1e-5);
        assert_near(
            cell("b1.u.rms"),
            amplitude * (0.5 - libm::sin(8.0 * omega) / (16.0 * omega)).sqrt(),
            2e-4,
        );
        assert_near(cell("b1.u.last"), amplitude * libm::sin(4.0 * omega), 1e-5);
    }
}

#[test]
fn each_seed_and_record_gives_the_summary_of_its_own_run() {
    let scratch = Scratch::new();
    scratch.write("weak.csv", "t,acc (g)\n0,0\n1,0.1\n2,0\n");
    scratch.write("strong.csv", "t,acc (g)\n0,0\n0.5,-0.4\n3,0\n");
    let model = r#"parameters.site = "weak"
        time = { step = 0.01, stop = 5.03 }
        output = { start = 0.3, every = 0.5, columns = ["b2.u", "b1-b2.force", "b1.heat", "ground.a", "energy.total"] }
        ground.acceleration.file = "{site}.csv"
        chain = [{ name = "b", count = 4, mass = "1 + rand()", k = 9, friction = 0.5, temperature = 0.1 }]"#;
    let table =
        Table::parse(&sweep(&scratch, model, "--vary seed=1,2 --vary site=weak,strong").expect(0).stdout);
    assert_eq!(table.text("site"), ["weak", "strong", "weak", "strong"]);
    assert_near(table.column("ground.a.peak")[1], -0.4 * 9.80665, 1e-12);
    assert_ne!(table.column("b2.u.last")[0], table.column("b2.u.last")[2]);
    for (row, (seed, site)) in table.text("seed").into_iter().zip(table.text("site")).enumerate() {
        let summary = scratch.summary(model, &words(&format!("--seed {seed} --set site={site} --workers 2")));
        for heading in &table.header[2..table.header.len() - 1] {
            let (column, measure) = heading.rsplit_once('.').unwrap();
            assert_eq!(
                summary["columns"][column][measure].as_f64(),
                Some(table.column(heading)[row]),
                "{heading}"
            );
        }
    }
}

#[test]
fn a_failed_case_spoils_only_its_row() {
    // One case is refused, and one flies apart in mid-run.
    let done = sweep(&Scratch::new(), PLUCKED, "--vary k=1,1e8,-1e6,4").expect(1).says(&["2 of 4"]);
    let table = Table::parse(&done.stdout);
    let (errors, lasts) = (table.text("error"), table.text("b1.u.last"));
    assert!(errors[1].contains("unstable") && errors[2].contains("b1"), "{errors:?}");
    assert_eq!([errors[0], lasts[1], lasts[2], errors[3]], [""; 4]);
    assert_near(lasts[0].parse().unwrap(), libm::sin(4.0), 1e-5);
    assert_near(lasts[3].parse().unwrap(), libm::sin(8.0) / 2.0, 1e-5);
}

#[test]
fn an_option_that_would_hold_a_varied_value_still_is_refused() {
    let scratch = Scratch::new();
    for (options, cause) in [
        ("--vary seed=1,2 --seed 5", "--seed and --vary"),
        ("--vary k=1,2 --set seed=1 --seed 5", "--seed and --set"),
        ("--vary k=1,2 --set k=3", "--set and --vary"),
    ] {
        sweep(&scratch, PLUCKED, options).expect(2).says(&[cause]);
    }
}

#[test]
fn the_times_of_a_case_may_depend_on_its_values() {
    // Each case runs for a quarter of its own period, and so ends at its amplitude.
    let options = "--vary k=1,4,16 --stop pi/2/sqrt(k) --every pi/4/sqrt(k) --step pi/2000/sqrt(k)";
    let table = Table::parse(&sweep(&Scratch::new(), PLUCKED, options).expect(0).stdout);
    assert_eq!(table.rows.len(), 3);
    for (last, amplitude) in table.column("b1.u.last").into_iter().zip([1.0, 0.5, 0.25]) {
        assert_near(last, amplitude, 1e-6);
    }
    sweep(&Scratch::new(), PLUCKED, "--vary k=1,4 --stop 2*pie").expect(2).says(&["--stop", "pie"]);
}

#[test]
fn a_table_of_cases_is_crossed_with_the_lists() {
    let scratch = Scratch::new();
    let expected = sweep(&scratch, PLUCKED, "--vary k=2.25,4 --vary speed=1,2").expect(0).stdout;
    for cases in
        ["k\n2.25\n4\n", "Cases for k\n\nK (N/m);\n2,25;\n4;\n", ",k,remark\r\n0,2.25,soft\r\n1,4,\r\n"]
    {
        scratch.write("cases.csv", cases);
        assert_same(
            &sweep(&scratch, PLUCKED, "--cases cases.csv --vary speed=1,2").expect(0).stdout,
            &expected,
        );
    }
    // Neither an expression nor a damaged row is taken for a title or a remark.
    scratch.write("cases.csv", "speed,k\nsqrt(4),pi^2/64\n1,4\n1,4\n1,\n1,2024-01-02\nfast,soft\n");
    let table =
        Table::parse(&sweep(&scratch, PLUCKED, "--cases cases.csv").expect(1).says(&["3 of 6"]).stdout);
    assert_near(table.text("b1.u.last")[0].parse().unwrap(), 16.0 / std::f64::consts::PI, 1e-5);
    let errors = table.text("error");
    assert!(
        errors[3].contains("cases.csv:5: k has no value") && errors[4].contains("is a date"),
        "{errors:?}"
    );
}

#[test]
fn a_table_of_cases_that_does_not_fit_is_refused() {
    let scratch = Scratch::new();
    for (cases, options, cause) in [
        ("k,sped\n1,2\n", "", "no parameter \"sped\""),
        ("k,spede\n1,2*pi\n", "", "no parameter \"spede\""),
        ("k,stiffness\n1,2\n", "", "no parameter \"stiffness\""),
        ("1,2\n3,4\n", "", "no row names a parameter"),
        ("k,k\n1,2\n", "", "two columns"),
        ("k\n", "", "no rows"),
        ("k\n1\n", " --vary k=1,2", "--cases and --vary"),
        ("k\n1\n", " --set k=1", "--set and --cases"),
        ("k\n1\n", " --out cases.csv", "overwrite an input"),
    ] {
        scratch.write("cases.csv", cases);
        sweep(&scratch, PLUCKED, &format!("--cases cases.csv{options}")).expect(2).says(&[cause]);
    }
}

#[test]
fn columns_that_only_later_cases_have_are_empty_in_the_others() {
    let scratch = Scratch::new();
    let model = PLUCKED.replace("count = 1", "count = \"size\"").replace("k = 1,", "k = 1, size = \"k\",");
    let printed = sweep(&scratch, &model, "--vary k=1,3,2").expect(0).stdout;
    let table = Table::parse(&printed);
    assert_eq!(Vec::from_iter(table.text("b3.u.rms").into_iter().map(str::is_empty)), [true, false, true]);
    sweep(&scratch, &model, "--vary k=1,3,2 --out t.csv").expect(0);
    assert_same(&scratch.read("t.csv"), &printed);
}

#[test]
fn a_saved_sweep_is_drawn_with_its_failed_cases() {
    let scratch = Scratch::new();
    for (cases, failed) in [("soft,1,2,3", "1 of 4"), ("1,2,3,end", "1 of 4"), ("a,b,c,d,2", "4 of 5")] {
        sweep(&scratch, PLUCKED, &format!("--vary k={cases} --out t.csv")).expect(1);
        scratch.client(&words("plot t.csv --out t.svg")).expect(0);
        assert!(scratch.read("t.svg").contains(&format!("failed: {failed} cases")), "{cases}");
    }
}

#[test]
fn each_kind_of_note_is_told_once_for_its_first_case() {
    let scratch = Scratch::new();
    // An impact is too short once sqrt(k/mass)*step passes 1.
    let model = r#"parameters = { k = 1, drag = 0 }
        time = { step = 0.01, stop = 0.05 }
        body = [{ name = "a", mass = 1, friction = "drag" }]
        spring = [{ name = "s", from = "ground", to = "a", law = "contact", k = "k", gap = 0.1, exponent = 1 }]"#;
    let notes = |workers| {
        sweep(&scratch, model, &format!("--vary drag=0,300 --vary k=500:30000:500 --workers {workers}"))
            .expect(0)
            .stderr
    };
    let told = notes(1);
    let [impact, friction] = Vec::from_iter(told.lines())[..] else { panic!("{told}") };
    assert!(impact.starts_with("note: in case 21 (drag=0, k=10500), an impact on spring"), "{impact}");
    assert!(friction.starts_with("note: in case 61 (drag=300, k=500), friction"), "{friction}");
    assert_same(&notes(3), &told);
}

#[test]
fn small_large_and_solved_cases_each_give_the_summary_of_their_own_run() {
    let scratch = Scratch::new();
    scratch.write("record.csv", "t,acc (g)\n0,0\n0.1,0.1\n0.2,0\n");
    for (keys, column) in [("", "energy.total"), ("settle = true\ndamping.ratio = 1e-4", "mode1.energy")] {
        let model = format!(
            r#"{keys}
            parameters = {{ N = 1, level = 1 }}
            gravity = -1
            time = {{ step = 0.01, stop = 0.3 }}
            output.columns = ["b2.u", "{column}"]
            ground.acceleration = {{ file = "record.csv", scale = "level" }}
            chain = [{{ name = "b", count = "N", mass = "1 + i/n", k = 9 }}]"#
        );
        let done = sweep(&scratch, &model, "--vary level=1,2 --vary N=3,4,20000,5 --workers 1").expect(0);
        let table = Table::parse(&done.stdout);
        for (row, (level, count)) in table.text("level").into_iter().zip(table.text("N")).enumerate() {
            let options = format!("--set level={level} --set N={count} --workers 1");
            let summary = scratch.summary(&model, &words(&options));
            for name in ["b2.u", column] {
                let swept = table.column(&format!("{name}.rms"))[row];
                assert_eq!(summary["columns"][name]["rms"].as_f64(), Some(swept), "{options}");
            }
        }
    }
}

#[test]
fn a_value_at_fault_is_named_wherever_its_case_falls() {
    let table = Table::parse(&sweep(&Scratch::new(), PLUCKED, "--vary k=soft,1,soft").expect(1).stdout);
    let errors = table.text("error");
    assert!(errors[0].starts_with("k=soft: ") && errors[0] == errors[2], "{errors:?}");
}

#[test]
fn no_case_keeps_a_value_of_the_one_before() {
    let scratch = Scratch::new();
    // The text of one case must not make a parameter text for the next, nor must its seed stay.
    let model = PLUCKED.replace("mass = 1", "mass = \"1 + rand()\"");
    let lasts = |values: &str| {
        let options = format!("--vary seed={values} --vary k=2*2,1e400,4 --workers 1");
        let table = Table::parse(&sweep(&scratch, &model, &options).expect(1).stdout);
        Vec::from_iter(table.text("b1.u.last").into_iter().map(String::from))
    };
    let (both, second) = (lasts("1,2"), lasts("2"));
    assert_eq!(both[3..], second);
    assert!(both[0] == both[2] && both[0] != both[3] && both[1].is_empty(), "{both:?}");
}

#[test]
fn cases_share_a_structure_and_files_only_where_their_values_leave_those_alone() {
    let scratch = Scratch::new();
    scratch.write("weak.csv", "0\n1\n0\n");
    scratch.write("strong.csv", "0\n-4\n0\n");
    scratch.write("bodies.csv", "name,mass\ntop,weight\n");
    let model = r#"parameters = { site = "weak", level = 1, k = 9, twice = "2*k", weight = 1, gap = 0.1, x = 1 }
        time = { step = 0.01, stop = "0.5 + x/10" }
        output.columns = ["b2.u"]
        damping.ratio = 0.05
        body_table = "bodies.csv"
        spring = [{ from = "b3", to = "top", k = 5 }]
        ground.acceleration = { file = "{site}.csv", dt = "gap", unit = "m/s2", scale = "level" }
        chain = [{ name = "b", count = 3, mass = 1, k = "twice" }]"#;
    for options in [
        "--vary k=4,9 --vary site=weak,strong --vary level=1,2",
        "--vary weight=1,2,3,4",
        "--vary x=1,2,3,4",
        "--vary k=3*level --vary level=1,2,3,4",
        "--vary gap=level/10 --vary level=1,2,3,4",
    ] {
        let table = Table::parse(&sweep(&scratch, model, &format!("{options} --workers 1")).expect(0).stdout);
        let varied = &table.header[..table.header.len() - 4];
        for (row, swept) in table.column("b2.u.rms").into_iter().enumerate() {
            let set: String =
                varied.iter().map(|name| format!("--set {name}={} ", table.text(name)[row])).collect();
            let summary = scratch.summary(model, &words(&format!("{set}--workers 1")));
            assert_eq!(summary["columns"]["b2.u"]["rms"].as_f64(), Some(swept), "{set}");
        }
    }
}
