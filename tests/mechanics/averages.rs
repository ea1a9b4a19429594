//! `sweep --keep`, `--average` and `--statistics`.

use crate::common::{Done, Scratch, Table, assert_near, assert_same};
use crate::words;

/// A free body, whose displacement is `speed * scale * t`.
const DRIFTING: &str = r#"parameters = { speed = 1, scale = 1, mass = 1, site = "rock" }
    time = { step = 0.25, stop = 2 }
    body = [{ name = "b", mass = "mass", v0 = "speed*scale" }]"#;

fn sweep(model: &str, cases: &str, options: &str) -> Done {
    let scratch = Scratch::new();
    scratch.write("model.toml", model);
    scratch.write("cases.csv", cases);
    scratch.client(&words(&format!("sweep model.toml {options}")))
}

#[track_caller]
fn table(cases: &str, options: &str) -> Table {
    Table::parse(&sweep(DRIFTING, cases, options).expect(0).stdout)
}

#[test]
fn keep_chooses_the_figures_and_their_order() {
    let table =
        table("", "--vary scale=-3,1 --step 0.25*abs(scale) --stop 3 --keep mean,max,min,peak_t,peak");
    assert_eq!(table.header, ["scale", "b.u.mean", "b.u.max", "b.u.min", "b.u.peak_t", "b.u.peak", "error"]);
    assert_eq!(table.rows, [["-3", "-4.5", "0", "-9", "3", "-9", ""], ["1", "1.5", "3", "0", "3", "3", ""]]);
}

#[test]
fn an_average_is_the_same_wherever_its_name_stands_and_takes_peaks_by_size() {
    let (speeds, options) =
        ("--vary speed=2,-1,5.5,-0.5", "--average speed --statistics mean,sem,p16 --keep peak,last");
    let done = sweep(DRIFTING, "", &format!("--vary scale=1,3 {speeds} --vary mass=1,2 {options}")).expect(0);
    let text = done.says(&["some peaks are negative"]).stdout;
    for cases in [
        format!("{speeds} --vary scale=1,3 --vary mass=1,2 --workers 3"),
        format!("--vary scale=1,3 --vary mass=1,2 {speeds} --workers 1"),
        "--cases cases.csv --vary scale=1,3 --vary mass=1,2".into(),
    ] {
        assert_same(
            &sweep(DRIFTING, "speed\n5.5\n2\n-0.5\n-1\n", &format!("{cases} {options}")).expect(0).stdout,
            &text,
        );
    }
    let table = Table::parse(&text);
    assert_eq!(table.header[..5], ["scale", "mass", "speed.count", "b.u.peak.mean", "b.u.peak.sem"]);
    assert_eq!((table.column("speed.count"), table.column("mass")), (vec![4.0; 4], vec![1.0, 2.0, 1.0, 2.0]));
    // The sizes are 1, 2, 4 and 11, whose squared deviations add up to 61.
    let expected =
        [("peak.mean", 4.5), ("peak.sem", (61.0f64 / 12.0).sqrt()), ("peak.p16", 1.48), ("last.mean", 3.0)];
    for (figure, value) in expected {
        for (found, scale) in table.column(&format!("b.u.{figure}")).into_iter().zip([1.0, 1.0, 3.0, 3.0]) {
            assert_near(found, value * scale, 1e-12);
        }
    }
}

#[test]
fn a_column_of_cases_that_pairs_off_goes_along_and_a_class_keeps_its_rows() {
    let options = "--cases cases.csv --keep peak --average";
    let cases = "site,speed,scale\nrock,1,4\nsoil,2,3\nrock,3,2\nsoil,4,5\n";
    let done = sweep(DRIFTING, cases, &format!("{options} speed"))
        .expect(0)
        .says(&["each speed has its own scale", "each site has its own row"]);
    let expected = "site,speed.count,b.u.peak.mean,b.u.peak.sem,error\nrock,2,10,2,\nsoil,2,26,14,\n";
    assert_same(&done.stdout, expected);
    let shared = "speed,scale\n1,2\n2,2.0\n3,4\n";
    sweep(DRIFTING, shared, &format!("{options} speed")).expect(2).says(&["--average speed,scale"]);
    assert_eq!(table(shared, &format!("{options} speed,scale")).column("b.u.peak.mean"), [12.0]);
    let ragged = table("speed,scale\n1,1\n1,2\n3,1\n", &format!("{options} speed"));
    assert_eq!(ragged.rows, [["2", "1", "4", "", ""], ["1", "2", "4", "2", ""]]);
}

#[test]
fn a_failed_case_leaves_its_row_without_statistics() {
    let model = DRIFTING.replace(r#"mass = "mass""#, r#"mass = "mass + scale""#);
    let done = sweep(&model, "", "--vary mass=1,-2,3 --vary scale=1,4 --average mass").expect(1);
    let table = Table::parse(&done.says(&["1 of 6 cases failed"]).stdout);
    assert_eq!(table.text("b.u.peak.mean"), ["", "8"]);
    assert!(table.text("error")[0].starts_with("1 of 3 cases failed; the first has mass=-2: "));
}

#[test]
fn an_average_counts_the_cases_that_stopped() {
    let model = DRIFTING.replace("stop = 2", r#"stop = 2, stop_when = "[b.u] >= 6""#);
    let ask =
        |options| sweep(&model, "", &format!("--vary scale=1,4 --vary speed=1,2 {options}")).expect(0).stdout;
    assert_eq!(Table::parse(&ask("")).text("stopped_at"), ["", "", "1.5", "0.75"]);
    let averaged = Table::parse(&ask("--average speed"));
    assert_eq!(
        (averaged.column("speed.stopped"), averaged.column("b.u.peak.mean")),
        (vec![0.0, 2.0], vec![3.0, 6.0])
    );
}

#[test]
fn options_that_make_no_sense_are_refused_by_name() {
    for (options, cause) in [
        ("--keep peak,median", "--keep holds \"median\""),
        ("--keep peak,peak", "peak twice"),
        ("--average mass", "\"mass\", which is not varied"),
        ("--average speed,speed", "twice"),
        ("--statistics p50", "--statistics needs --average"),
        ("--average speed --statistics p50,p150", "p150"),
        ("--average speed --chart ida --plot a.png", "needs an intensity"),
        ("--chart ida", "--plot"),
    ] {
        assert_eq!(
            sweep(DRIFTING, "", &format!("--vary speed=1,2 {options}")).expect(2).says(&[cause]).stdout,
            ""
        );
    }
}
