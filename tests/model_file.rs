//! Model files and their tables as `check` reads them, and where its refusals point.

mod common;

use common::Scratch;

const CHAIN: &str = "[[chain]]\nname = \"b\"\ncount = 3\nmass = 1\nk = 1\n";
const TABLES: &str = "dimensions = 2\nbody_table = \"bodies.csv\"\nspring_table = \"springs.csv\"\n";
const BODIES: &str = "name,mass,x,y,fixed\n007,,0,0,TRUE\n7,1,3,4,\n";
const SPRINGS: &str = "from,to,k\n007,7,1e4\n";

/// Checks the first of `files`, which lie in a folder of their own. Gives the status and all that was printed.
fn check(files: &[(&str, &str)], options: &[&str]) -> (Option<i32>, String) {
    let scratch = Scratch::new();
    std::fs::create_dir(scratch.path("in")).unwrap();
    files.iter().for_each(|(name, text)| scratch.write(&format!("in/{name}"), text));
    let done = scratch.client(&[&["check", &format!("in/{}", files[0].0)], options].concat());
    (done.status, done.stdout + &done.stderr)
}

#[track_caller]
fn says(status: i32, files: &[(&str, &str)], options: &[&str], phrases: &[&str]) {
    let (code, text) = check(files, options);
    assert_eq!(code, Some(status), "{text}");
    assert!(phrases.iter().all(|phrase| text.contains(phrase)), "{text}");
}

#[test]
fn a_refusal_points_at_its_line() {
    let cases = [
        ("fricton = 1", "in/m.toml:6: unknown key \"fricton\" in chain\n  help: did you mean \"friction\"?"),
        ("u0 = [\n1,\n\"2*\",\n3]", "m.toml:8: a value is missing"),
        ("u0 = nan", "m.toml:6: u0 is nan"),
        ("u0 = 0,5", "decimals with a point"),
        ("k = 2", "m.toml:6: not valid TOML: duplicate key k"),
        ("\n[[body]]\nname = \"c\"", "m.toml:7: body \"c\" has no mass"),
        ("[time]\nstep = 2", "m.toml:7: step 2 is unstable"),
        ("[ground]\nacceleration.file = \"gone.at2\"", "named in in/m.toml:7"),
    ];
    for (more, phrase) in cases {
        says(2, &[("m.toml", &format!("{CHAIN}{more}"))], &[], &[phrase]);
    }
}

#[test]
fn json_is_read_like_toml() {
    let json = "{\"chain\": [\n{\"name\": \"b\", \"count\": 3,\n\"mass\": 1, \"k\": 1}]}";
    assert_eq!(check(&[("m.json", json)], &[]), check(&[("m.toml", CHAIN)], &[]));
    says(
        2,
        &[("m.json", &json.replace("\"mass\": 1", "\"mass\": -1"))],
        &[],
        &["m.json:3: mass cannot be -1"],
    );
    says(2, &[("m.json", &json.replace("\"k\"", "\"mass\""))], &[], &["m.json:3: duplicate key"]);
}

#[test]
fn tables_lie_beside_the_model_and_may_come_from_a_spreadsheet() {
    let with = |bodies| [("m.toml", TABLES), ("bodies.csv", bodies), ("springs.csv", SPRINGS)];
    says(
        0,
        &with(BODIES),
        &[],
        &["2 (1 fixed or moved)", "\"7\" (mass 1, stiffness 10000) needs a step below 0.02"],
    );
    let saved = "\u{feff}Name;Mass (kg);X;Y;Fixed\r\n007;;0;0;WAHR\r\n7;1,0;3,0;4;FALSCH\r\n;;;;\r\n";
    let (status, text) = check(&with(saved), &[]);
    let (report, note) = text.split_once("note: ").unwrap();
    assert_eq!((status, report.into()), check(&with(BODIES), &[]));
    assert!(note.contains("units are not converted") && note.contains("Mass (kg)"), "{note}");
    let from_pandas = ",name,mass,x,y,fixed\n0,007,,0,0,True\n1,7,1.0,3,4,False\n";
    assert_eq!(check(&with(from_pandas), &[]), check(&with(BODIES), &[]));
}

#[test]
fn a_column_of_notes_is_passed_over_unless_it_may_be_meant_as_a_key() {
    let with = |status, heading: &str, cell: &str, phrase: &str| {
        let bodies = format!("name,mass,x,y,fixed,{heading}\n007,,0,0,TRUE,\n7,1,3,4,,{cell}\n");
        says(
            status,
            &[("m.toml", TABLES), ("bodies.csv", &bodies), ("springs.csv", SPRINGS)],
            &[],
            &[phrase],
        );
    };
    for (heading, cell) in [
        ("Notes", "see drawing 4"),
        ("comment", "12"),
        ("remark", "(2)"),
        ("checked on", "2024-01-02"),
        ("room", ""),
    ] {
        with(0, heading, cell, "bodies.csv:1: body_table passes over");
    }
    for (heading, cell) in
        [("fricton", "2*3"), ("fixd_x", "yes"), ("damping", "low"), ("k", "a"), ("weight", "3")]
    {
        with(2, heading, cell, "bodies.csv:1: unknown column");
    }
    let with = |status, springs: &str, phrase: &str| {
        says(status, &[("m.toml", TABLES), ("bodies.csv", BODIES), ("springs.csv", springs)], &[], &[phrase]);
    };
    with(0, "from,to,k,source\n007,7,1,a catalogue\n", "spring_table passes over \"source\"");
    with(2, "from,to,k,type\n007,7,1,bilinear\n", "unknown column \"type\"");
}

#[test]
fn a_blank_stiffness_among_filled_ones_gets_a_note() {
    let with = |springs| check(&[("m.toml", TABLES), ("bodies.csv", BODIES), ("springs.csv", springs)], &[]);
    let (status, text) = with("from,to,k,c\n007,7,1,1\n007,7,,1\n007,7,,2\n");
    assert_eq!(status, Some(0));
    assert!(
        text.contains("springs.csv:3: k is empty, so this spring is a plain dashpot, like 1 more"),
        "{text}"
    );
    for springs in ["from,to,k,c\n007,7,1,1\n007,7,0,1\n", "from,to,k,c\n007,7,,1\n"] {
        assert!(!with(springs).1.contains("k is empty"), "{springs}");
    }
}

#[test]
fn a_fault_in_a_table_points_at_its_row() {
    let cases = [
        (BODIES.replace("mass", "mas"), SPRINGS.into(), "bodies.csv:1: unknown column \"mas\""),
        (BODIES.replace("7,1,", "7,,"), SPRINGS.into(), "bodies.csv:3: body \"7\" has no mass"),
        (BODIES.replace("7,1,", "7,NaN,"), SPRINGS.into(), "bodies.csv:3: the value under mass is missing"),
        (BODIES.into(), SPRINGS.replace("1e4", "n/a"), "springs.csv:2: the value under k is missing"),
        (BODIES.replace("007", "7"), SPRINGS.into(), "bodies.csv:3: duplicate name \"7\""),
        (BODIES.into(), format!("{SPRINGS}7,8,1\n"), "springs.csv:3: there is no body named \"8\""),
        (BODIES.into(), "from,to,k,k3\n007,7,1,0\n007,7,1,2\n".into(), "springs.csv:3: the law \"linear\""),
    ];
    for (bodies, springs, phrase) in cases {
        says(2, &[("m.toml", TABLES), ("bodies.csv", &bodies), ("springs.csv", &springs)], &[], &[phrase]);
    }
}

#[test]
fn settings_change_parameters_and_choose_records() {
    let model = format!(
        "parameters = {{ n_ = 1, site = \"a\" }}\nground.acceleration.file = \"{{site}}.csv\"\n{CHAIN}"
    );
    let model = model.replace("count = 3", "count = \"n_\"");
    let files = [("m.toml", &*model), ("b.csv", "time,acceleration (g)\n0,0\n0.02,-0.3\n0.04,0.1\n")];
    let record = "b.csv: 3 samples, dt 0.02, unit g, peak -0.3";
    says(0, &files, &["--set", "site=b", "--set", "n_=6*7"], &["bodies       42", record]);
    says(2, &files, &["--set", "sight=b"], &["no parameter \"sight\"", "site"]);
    says(2, &files, &["--set", "n_=1,5"], &["n_=1,5: a comma"]);
    says(2, &files, &["--set", "site"], &["NAME=VALUE"]);
}

#[test]
fn the_manual_explains_every_key_of_the_schema() {
    fn keys(schema: &serde_json::Value) -> Vec<&String> {
        let own = schema["properties"].as_object().into_iter().flatten();
        own.flat_map(|(key, inner)| [vec![key], keys(inner), keys(&inner["items"])].concat()).collect()
    }
    let schema = serde_json::from_str(&Scratch::new().client(&["schema"]).expect(0).stdout).unwrap();
    let manual = include_str!("../docs/model-file.md");
    assert!(keys(&schema).iter().any(|key| *key == "hardening"));
    for key in keys(&schema).into_iter().filter(|key| *key != "$schema") {
        assert!(manual.contains(&format!("`{key}`")) || manual.contains(&format!("[{key}]")), "{key}");
    }
}

#[test]
fn a_records_scale_is_shown_and_a_second_conversion_is_remarked_on() {
    let with = |scale: f64| {
        let model = format!(
            "time.stop = 100\nground.acceleration = {{ file = \"a.csv\", scale = {scale} }}\n{CHAIN}"
        );
        check(&[("m.toml", &model), ("a.csv", "time,acceleration (g)\n0,0\n0.02,-0.5\n0.04,0.1\n")], &[]).1
    };
    assert!(with(2.0).contains("with scale 2, that is -9.80665 in the model's units"), "{}", with(2.0));
    assert!(with(2.0).contains("too sparse to show a record whose interval is 0.02; --every 0.02"));
    assert!(with(9.81).contains("already converted") && !with(2.0).contains("already converted"));
}

/// What `check` says of a chain that is shaken by a record in gal, whose peak is at t = 3.
fn shaken_in_gal(keys: &str, stop: f64) -> String {
    let model = format!("time.stop = {stop}\nground.acceleration = {{ file = \"a.csv\", {keys} }}\n{CHAIN}");
    check(&[("m.toml", &model), ("a.csv", "time,acc (gal)\n0,0\n1,25\n1.5,0\n2,95\n3,-100\n3.5,0\n")], &[]).1
}

#[test]
fn a_second_conversion_from_gal_is_remarked_on() {
    for (scale, is_noted) in [(0.01, true), (-0.01, true), (1.0, false), (0.1, false)] {
        let said = shaken_in_gal(&format!("scale = {scale}"), 4.0);
        assert_eq!(said.contains("already converted"), is_noted, "{said}");
    }
}

#[test]
fn a_run_that_stops_before_the_peak_is_remarked_on() {
    let said = shaken_in_gal("scale = 1", 1.5);
    assert!(said.contains("peak at 3, and meets only 25% of that peak; stop = 3.5 "), "{said}");
    for (keys, stop) in [("scale = 1", 2.0), ("scale = 1", 3.0), ("scale = 0", 1.5)] {
        assert!(!shaken_in_gal(keys, stop).contains("the run stops"));
    }
}

#[test]
fn text_for_a_parameter_that_is_a_number_is_refused_with_the_cure() {
    let with = |default: &str, setting| {
        let scratch = Scratch::new();
        let ground = "ground.acceleration = { file = 'a.csv', column = '{ch}', unit = 'g' }";
        scratch.write("m.toml", format!("parameters = {{ ch = {default}, k = 1 }}\n{ground}\n{CHAIN}"));
        scratch.write("a.csv", "time,N00E,N90E\n0,0,0\n0.02,1,2\n0.04,0,0\n");
        scratch.client(&["check", "m.toml", "--set", setting])
    };
    with("2", "ch=N90E").expect(2).says(&["in quotes", "ch = \"1\""]);
    with("'2'", "ch=N90E").expect(0);
    with("2", "k=N90E").expect(2).says(&["define it under"]);
}

#[test]
fn the_name_of_an_example_is_not_a_file() {
    Scratch::new().client(&["run", "three-bodies"]).expect(2).says(&["bs-client example three-bodies >"]);
}

#[test]
fn no_example_needs_a_warning() {
    let scratch = Scratch::new();
    for line in scratch.client(&["example"]).stdout.lines() {
        let name = line.split(' ').next().unwrap();
        scratch.write("m.toml", scratch.client(&["example", name]).stdout);
        let notes = scratch.client(&["check", "m.toml"]).expect(0).stderr;
        let is_harmless =
            |note: &str| ["automatic step", "sample of", "euler"].iter().any(|words| note.contains(words));
        assert!(notes.lines().all(is_harmless), "{name}: {notes}");
    }
}
