//! One record, saved in many ways, shakes a model in exactly one way.

mod common;

use common::{Scratch, assert_near, assert_same};

const COUNT: usize = 203;

fn model(keys: &str) -> String {
    format!(
        r#"time = {{ step = 0.01, stop = 5 }}
        output.columns = ["bob.u", "ground.a"]
        body = [{{ name = "bob", mass = 1 }}]
        spring = [{{ from = "ground", to = "bob", k = 40 }}]
        ground.acceleration = {{ file = "quake.txt"{keys} }}"#
    )
}

/// A swelling sine in g, to four decimals, every 0.02 s.
fn samples() -> Vec<f64> {
    (0..COUNT).map(|n| (n as f64 * 15.0 * libm::sin(0.3 * n as f64)).round() / 1e4).collect()
}

fn columns(separator: &str) -> String {
    samples()
        .iter()
        .enumerate()
        .map(|(n, value)| format!("{}{separator}{value}\n", n as f64 / 50.0))
        .collect()
}

/// PEER's layout, in which negative numbers stick to their neighbours.
fn peer() -> String {
    let row = |row: &[f64]| row.iter().map(|value| format!("{value:7.4}")).collect::<String>() + "\r\r\n";
    let header = format!(
        "A QUAKE, 1994, 360\r\r\nACCELERATION TIME HISTORY IN UNITS OF G\r\r\nNPTS= {COUNT}, DT= .02 SEC\r\r\n"
    );
    header + &samples().chunks(5).map(row).collect::<String>()
}

#[test]
fn every_form_gives_the_same_response() {
    let scratch = Scratch::new();
    scratch.write("quake.txt", format!("time,acc (g)\n{}", columns(",")));
    let clean = scratch.run(&model(""), &[]);
    let ground = common::Table::parse(&clean).column("ground.a");
    assert_near(ground[2 * 100 + 1], 9.80665 * (samples()[100] + samples()[101]) / 2.0, 1e-12);
    assert_eq!(ground.last(), Some(&0.0));

    let german =
        format!("Erdbeben Süd;\r\n;\r\nZeit;Beschleunigung\r\ns;g\r\n{}", columns(";").replace('.', ","));
    let excel = format!("\u{feff}Time [s]\tAcceleration [g]\r\n{}", columns("\t"));
    let bare: String = samples().iter().map(|value| format!("{value:e}\r\n")).collect();
    let forms: [(Vec<u8>, &str); 5] = [
        (peer().into(), ""),
        (columns("  ").into(), ", unit = 'g'"),
        (bare.into(), ", unit = 'g', dt = 0.02"),
        (german.chars().map(|latin| latin as u8).collect(), ""),
        (excel.encode_utf16().flat_map(u16::to_le_bytes).collect(), ""),
    ];
    for (bytes, keys) in forms {
        scratch.write("quake.txt", bytes);
        assert_same(&scratch.run(&model(keys), &[]), &clean);
    }
}

#[test]
fn check_shows_how_a_record_was_understood() {
    let scratch = Scratch::new();
    scratch.write("quake.txt", "t (ms),acc (cm/s/s)\n0,1.5\n20,-7.25\n40,2\n");
    scratch.write("model.toml", model(""));
    let shown = scratch.client(&["check", "model.toml"]).expect(0).stdout;
    assert!(shown.contains("3 samples, dt 0.02, unit cm/s2, peak -7.25 at t = 0.02"), "{shown}");
}

#[test]
fn a_cut_record_is_refused_and_the_old_output_kept() {
    let scratch = Scratch::new();
    scratch.write("quake.txt", &peer()[..1000]);
    scratch.write("old.csv", "kept");
    scratch.attempt(&model(""), &["--out", "old.csv"]).expect(2).says(&[
        "quake.txt:",
        "promises 203 samples",
        "help:",
    ]);
    assert_eq!(scratch.read("old.csv"), "kept");
}

#[test]
fn a_scaled_acceleration_is_a_force_with_a_note() {
    let scratch = Scratch::new();
    scratch.write("quake.txt", peer());
    let shaken = common::Table::parse(&scratch.run(&model(""), &[])).column("bob.u");
    let pushed = |keys: &str| {
        let force = format!("force = [{{ on = 'bob', value = {{ file = 'quake.txt'{keys} }} }}]");
        let model = model("").replace(r#"ground.acceleration = { file = "quake.txt" }"#, &force);
        scratch.attempt(&model.replace(r#", "ground.a""#, ""), &[])
    };
    pushed("").expect(2).says(&["holds acceleration", "set scale"]);
    // Shaking the ground is the same as pushing the body with -m a.
    let done = pushed(", scale = -1").expect(0);
    let response = common::Table::parse(&done.stdout).column("bob.u");
    assert_eq!(response.len(), shaken.len());
    response.iter().zip(shaken).for_each(|(&pushed, shaken)| assert_near(pushed, shaken, 1e-12));
    done.says(&["note: ", "acceleration in m/s2, times scale"]);
}

#[test]
fn a_table_of_bodies_tells_what_it_drops_and_refuses_dates() {
    let scratch = Scratch::new();
    let attempt = |table: &str| {
        scratch.write("bodies.csv", table);
        scratch.attempt("time = { step = 1, stop = 1 }\nbody_table = 'bodies.csv'", &[])
    };
    attempt("name,mass (t)\na,1\nb,2\ntotal,3\n").expect(0).says(&[
        "not converted",
        "\"mass (t)\"",
        "bodies.csv:4: this row holds the sums",
    ]);
    attempt("name,mass\n,t\na,1\n").expect(0).says(&["not converted"]);
    for date in ["2024-01-02", "1/2/2024", "1/2/24", "2024-01-02 00:00:00"] {
        attempt(&format!("name,mass\na,1\nb,{date}\n")).expect(2).says(&["bodies.csv:3", "is a date"]);
    }
    assert!(!attempt("name,mass\na,1/2\nb,(1/2/24)\n").expect(0).stderr.contains("bodies.csv"));
}
