use std::sync::Arc;

use bs_model::{Model, Overrides, Source};
use bs_physics::Record;

use crate::{oscillator, prepare, source};

const SHAKEN: &str = "parameters = { k = 4, site = '001' }\nground.acceleration.file = 'data/{site}.csv'";

fn shaken(time: &str, more: &str, peak: f64) -> Source {
    let mut source = source(&oscillator(time, "mass = 1", "k = 'k'", &format!("{SHAKEN}\n{more}"))).unwrap();
    let record = Record { times: (0..200).map(|n| f64::from(n) / 50.0).collect(), values: vec![peak; 200] };
    source.attach_record(&source.wanted_files().unwrap().1[0], Arc::new(record));
    source
}

#[test]
fn the_automatic_step_falls_on_a_records_samples() {
    assert_eq!(prepare(&shaken("stop = 3", "output.every = 0.03", 1.0)).unwrap().step, 0.01);
}

#[test]
fn settings_reach_expressions_file_names_and_the_seed() {
    let mut source = shaken("", "", 1.0);
    let settings = [("k", "2*pi"), ("site", "1.50"), ("seed", "18446744073709551615")];
    source.set(&settings.map(|(name, value)| (name.into(), value.into()))).unwrap();
    assert_eq!(source.wanted_files().unwrap().1[0].file, "data/1.50.csv");
    let network = Model::build(&source, &Overrides::default(), None).unwrap().network;
    assert_eq!((network.springs.laws.stiffness().get(0), network.seed), (std::f64::consts::TAU, u64::MAX));
}

#[test]
fn a_fingerprint_changes_only_with_the_numbers() {
    let toml = source(&oscillator("step = 0.1, stop = 1", "mass = 1", "k = 2.0", "title = 'A'")).unwrap();
    let json = r#"{"spring": [{"k": 2, "to": "bob", "from": "ground"}], "body": [{"mass": 1.0, "name": "bob"}],
        "time": {"stop": 7, "step": 1e-1}}"#;
    assert_eq!(Source::from_json(json).unwrap().fingerprint(), toml.fingerprint());

    let (before, after) = (shaken("", "", 1.0).fingerprint(), shaken("", "", 2.0).fingerprint());
    let changed = before.iter().zip(&after).filter(|(before, after)| before != after);
    assert_eq!(Vec::from_iter(changed.map(|(part, _)| part.0)), ["ground.acceleration"]);
}

#[test]
fn json_for_the_server_names_no_file_and_no_key_twice() {
    let refusal = |json| Source::from_json(json).unwrap_err().to_string();
    assert!(refusal(r#"{"body_table": "bodies.csv"}"#).contains("opens no files"));
    assert!(refusal(r#"{"force": [{"value": {"file": "a.csv"}}]}"#).contains("opens no files"));
    assert!(refusal("{\"seed\": 1,\n\"seed\": 2}").starts_with("line 2: duplicate key \"seed\""));
    assert!(refusal(&"[".repeat(100_000)).contains("not valid JSON"));
}

#[test]
fn a_known_setup_takes_the_place_of_the_solves() {
    let source = source(&oscillator("", "mass = 1", "k = 1", "damping.ratio = 0.1")).unwrap();
    let mut setup = Model::build(&source, &Overrides::default(), None).unwrap().setup;
    setup.rayleigh = Some((3.0, 0.0));
    assert_eq!(
        Model::build(&source, &Overrides::default(), Some(setup)).unwrap().network.bodies.friction.get(0),
        3.0
    );
}

#[test]
fn a_long_line_of_parameters_needs_no_deep_stack() {
    let line: String = (0..20_000).map(|n| format!("p{n} = 'p{}+1'\n", n + 1)).collect();
    let text = oscillator("", "mass = 'p0'", "k = 1", &format!("[parameters]\n{line}p20000 = 0"));
    assert_eq!(crate::build(&text).network.bodies.mass.get(0), 20_000.0);
}
