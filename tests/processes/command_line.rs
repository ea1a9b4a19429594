//! What every command promises: help, exit statuses, and files left alone after bad input.

use crate::common::{CLIENT, ROOT, Scratch, Server, assert_near};

const THREE: &str = include_str!("../../examples/three-bodies.toml");

#[test]
fn every_command_has_an_example_in_its_help_and_completes() {
    let scratch = Scratch::new();
    let (help, completions) = (
        scratch.client(&["--help"]).expect(0).stdout,
        scratch.client(&["completions", "bash"]).expect(0).stdout,
    );
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .map_while(|line| line.split_whitespace().next());
    let commands: Vec<&str> = listed.filter(|&command| command != "help").collect();
    assert!(commands.len() >= 12, "{help}");
    for command in commands {
        assert!(
            scratch.client(&[command, "--help"]).expect(0).stdout.contains(&format!("  bs-client {command}")),
            "{command}"
        );
        assert!(completions.contains(command));
    }
}

#[test]
fn bad_input_touches_no_output() {
    let scratch = Scratch::new();
    let outputs = [
        "--out",
        "a.csv",
        "--plot",
        "a.png",
        "--summary",
        "a.json",
        "--final",
        "b.csv",
        "--checkpoint",
        "a.ckpt",
    ];
    let files = || outputs.iter().skip(1).step_by(2);
    files().for_each(|file| scratch.write(file, "precious"));
    for (mistake, word) in [
        (["--step", "5"], "unstable"),
        (["--columns", "b4.u"], "b4"),
        (["--workers", "0"], "--workers"),
        (["--animate", "a.mp4"], "gif"),
        (["--stop", "2*pie"], "pie"),
        (["--every", "1/0"], "--every"),
        (["--animate", "-"], "/dev/stdout"),
        (["--hosts", "a"], "--launch"),
        (["--resume", "missing.ckpt"], "missing.ckpt"),
    ] {
        scratch.attempt(THREE, &[&outputs[..], &mistake].concat()).expect(2).says(&[word]);
    }
    assert!(files().all(|file| scratch.read(file) == "precious"));
    scratch.attempt(THREE, &["--summary", "model.toml"]).expect(2);
    assert_eq!(scratch.read("model.toml"), THREE);
}

#[test]
fn the_number_of_workers_suits_the_model_and_is_told() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &[]);
    scratch.attempt(THREE, &[]).expect(0).says(&["3 workers, one per body"]);
    scratch.attempt(THREE, &["--stop", "20"]).expect(0).says(&["1 worker"]);
    scratch.attempt(THREE, &server.args(&["--stop", "20"])).expect(0).says(&["3 workers, one per body"]);
    let chain = |count: usize| {
        format!(
            "time = {{ step = 0.1, stop = 1 }}\nchain = [{{ name = \"b\", count = {count}, mass = 1, k = 1 }}]"
        )
    };
    assert_eq!(
        [64, 65].map(|count| scratch.summary(&chain(count), &server.args(&[]))["workers"].clone()),
        [64, 1]
    );
    scratch.attempt(&chain(1025), &["--workers", "per-body"]).expect(2).says(&["1024", "--workers N"]);
}

#[test]
fn head_ends_a_run_quietly() {
    let scratch = Scratch::new();
    scratch.write("model.toml", THREE);
    let pipeline = format!("set -o pipefail; '{CLIENT}' run model.toml --stop 1e12 --workers 1 | head -n 2");
    let done = scratch.start("bash", &["-c", &pipeline]).finish().expect(0);
    assert_eq!((&*done.stdout, &*done.stderr), ("t,b1.u,b2.u,b3.u\n0,1,0,0\n", ""));
}

#[test]
fn head_that_costs_a_checkpoint_is_an_error() {
    let scratch = Scratch::new();
    scratch.write("model.toml", THREE);
    let pipeline = format!(
        "set -o pipefail; '{CLIENT}' run model.toml --stop 1e12 --workers 1 --checkpoint c | head -n 1"
    );
    scratch
        .start("bash", &["-c", &pipeline])
        .finish()
        .expect(1)
        .says(&["checkpoint was not written", "--out"]);
}

#[test]
fn times_may_be_expressions() {
    let model = format!("parameters.turns = 1\n{THREE}");
    let options = ["--step", "pi/64", "--every", "pi/2", "--stop", "2*pi*turns", "--set", "turns=2"];
    let table = Scratch::new().table(&model, &options);
    assert_eq!(table.rows.len(), 9);
    assert_near(table.last("t"), 4.0 * std::f64::consts::PI, 1e-12);
}

#[test]
fn a_trace_shows_the_conversation_in_order() {
    let trace = Scratch::new().attempt(THREE, &["--stop", "0.02", "--trace"]).expect(0).stderr;
    let places = ["SYSTEM", "TIME", "NEXT steps 1", "NEWSTATE at step 1", "STATE at t = 0.02"]
        .map(|word| trace.find(word));
    assert!(places[0].is_some() && places.is_sorted(), "{trace}");
}

#[test]
fn the_tutorial_runs_as_written() {
    let (scratch, tutorial) =
        (Scratch::new(), std::fs::read_to_string(format!("{ROOT}/docs/tutorial.md")).unwrap());
    let blocks: Vec<&str> =
        tutorial.split("```sh\n").skip(1).filter_map(|block| block.split("```").next()).collect();
    assert!(blocks.len() >= 5);
    let folder = std::path::Path::new(CLIENT).parent().unwrap().display();
    let printed = scratch
        .start("bash", &["-ec", &format!("PATH='{folder}':$PATH\n{}", blocks.concat())])
        .finish()
        .expect(0)
        .stdout;
    // What the tutorial shows as output is what comes out; a line may be cut short with dots.
    for shown in
        tutorial.split("```text\n").skip(1).filter_map(|block| block.split("```").next()).flat_map(str::lines)
    {
        assert!(
            printed
                .lines()
                .any(|line| shown.strip_suffix("...").map_or(line == shown, |start| line.starts_with(start))),
            "{shown}"
        );
    }
}
