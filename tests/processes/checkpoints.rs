//! A run that is cut short goes on to the same bytes, and a bad checkpoint costs nothing.

use std::io::{Read, Write};
use std::process::Stdio;

use crate::common::long_run::{EXPECTED, MODEL, assert_in_mid_run, begin, resume};
use crate::common::{
    CLIENT, Done, ROOT, Scratch, Server, Signal, Table, alive, assert_near, assert_same, send_signal, until,
};

const CHAIN: &str = r#"time = { step = 0.05, stop = 20 }
    output = { every = 0.5, columns = ["b1.u", "b11.v", "energy.total"] }
    chain = [{ name = "b", count = 21, mass = 1, k = 1, u0 = "randn()" }]"#;
const HALF: [&str; 6] = ["--stop", "10.1", "--checkpoint", "half.ckpt", "--out", "out.csv"];

#[test]
fn ctrl_c_and_sigterm_save_the_run() {
    for (signal, workers) in [(Signal::INT, "1"), (Signal::TERM, "3")] {
        let scratch = Scratch::new();
        let server = Server::start(&scratch, &[]);
        let client = begin(&scratch, &server, &["--checkpoint", "run.ckpt"]);
        scratch.attempt(MODEL, &["--out", "out.csv"]).expect(2).says(&["another run is writing"]);
        client.signal(signal);
        client.finish().expect(130).says(&["--resume run.ckpt", "--summary was not written"]);
        resume(&scratch, workers);
    }
}

#[test]
fn a_killed_client_or_server_leaves_a_checkpoint_and_no_process() {
    for kills_server in [false, true] {
        let scratch = Scratch::new();
        let server = Server::start(&scratch, &[]);
        let client = begin(&scratch, &server, &["--checkpoint", "run.ckpt", "--checkpoint-every", "0.001"]);
        until("there is a checkpoint", || scratch.path("run.ckpt").exists().then_some(()));
        let workers = server.workers();
        assert_in_mid_run(&server);
        if kills_server { &server.process } else { &client }.signal(Signal::KILL);
        assert_eq!(client.finish().status, kills_server.then_some(1));
        until("the workers end", || workers.iter().all(|worker| !alive(worker.2)).then_some(()));
        std::fs::File::options()
            .append(true)
            .open(scratch.path("out.csv"))
            .unwrap()
            .write_all(b"9999,1\n99")
            .unwrap();
        resume(&scratch, "2");
    }
}

#[test]
fn a_run_saved_on_four_workers_resumes_on_one_three_and_seven() {
    let scratch = Scratch::new();
    let (summary, table) =
        (scratch.summary(CHAIN, &["--out", "whole.npy", "--plot", "whole.svg"]), scratch.run(CHAIN, &[]));
    for (workers, out) in [("1", "out.csv"), ("3", "out.csv"), ("7", "out.npy")] {
        scratch.run(CHAIN, &[&HALF[..5], &[out, "--workers", "4"]].concat());
        let resumed = scratch.summary(
            CHAIN,
            &["--resume", "half.ckpt", "--out", out, "--plot", "resumed.svg", "--workers", workers],
        );
        assert_eq!(resumed["columns"], summary["columns"]);
        assert_same(&scratch.read("resumed.svg"), &scratch.read("whole.svg"));
    }
    assert_same(&scratch.read("out.csv"), &table);
    assert_eq!(scratch.bytes("out.npy"), scratch.bytes("whole.npy"));
}

#[test]
fn a_finished_run_resumes_to_itself() {
    let scratch = Scratch::new();
    let (summary, table) = (scratch.summary(CHAIN, &HALF), scratch.read("out.csv"));
    assert_eq!(
        scratch.summary(CHAIN, &[&HALF[..], &["--resume", "half.ckpt"]].concat())["columns"],
        summary["columns"]
    );
    assert_same(&scratch.read("out.csv"), &table);
}

#[test]
fn a_run_whose_last_output_fails_keeps_its_stop() {
    let scratch = Scratch::new();
    scratch.attempt(CHAIN, &[&HALF[..], &["--summary", "/dev/full"]].concat()).expect(1);
    assert_eq!(scratch.summary(CHAIN, &["--resume", "half.ckpt", "--seed", "0"])["steps"], 202);
}

#[test]
fn a_refused_resume_names_the_cause_and_touches_nothing() {
    let scratch = Scratch::new();
    scratch.run(CHAIN, &HALF);
    let (table, good) = (scratch.read("out.csv"), scratch.bytes("half.ckpt"));
    let refused = |model: &str, checkpoint: &[u8], args: &[&str], word: &str| {
        scratch.write("try.ckpt", checkpoint);
        scratch
            .attempt(model, &[&["--resume", "try.ckpt", "--out", "out.csv"], args].concat())
            .expect(2)
            .says(&[word]);
        assert_eq!(scratch.read("out.csv"), table);
    };
    for place in [30, good.len() / 2, good.len() - 1] {
        let mut flipped = good.clone();
        flipped[place] ^= 1;
        refused(CHAIN, &flipped, &[], "damaged");
        refused(CHAIN, &good[..place], &[], "damaged");
    }
    refused(CHAIN, table.as_bytes(), &[], "not a checkpoint");
    refused(&CHAIN.replace("k = 1", "k = 2"), &good, &[], "chain");
    for (option, value, word) in [
        ("--step", "0.01", "step"),
        ("--every", "1", "every"),
        ("--method", "rk4", "method"),
        ("--columns", "b2.u", "columns"),
        ("--seed", "4", "seed"),
        ("--stop", "5", "past"),
    ] {
        refused(CHAIN, &good, &[option, value], word);
    }
    scratch.write("other.csv", table.replace("0.5,", "0.6,"));
    scratch.attempt(CHAIN, &["--resume", "half.ckpt", "--out", "other.csv"]).expect(2).says(&["other.csv"]);
}

#[test]
fn a_write_that_fails_keeps_the_last_checkpoint() {
    let scratch = Scratch::new();
    scratch.run(MODEL, &["--stop", "10", "--checkpoint", "run.ckpt", "--out", "out.csv"]);
    let good = scratch.bytes("run.ckpt");
    // A limit on the size of files stands for a full disk.
    let limited = format!(
        "ulimit -f 20; exec '{CLIENT}' run model.toml --resume run.ckpt --checkpoint run.ckpt --out out.csv"
    );
    scratch.start("sh", &["-c", &limited]).finish().expect(1).says(&["out.csv", "free some space"]);
    assert_eq!(scratch.bytes("run.ckpt"), good);
    scratch.run(MODEL, &["--resume", "run.ckpt", "--out", "out.csv"]);
    assert_same(&scratch.read("out.csv"), &EXPECTED.0);
}

/// A copy of the files that the first release wrote. They must open in every later one, and are never made again.
fn format_1() -> Scratch {
    let scratch = Scratch::new();
    for file in std::fs::read_dir(format!("{ROOT}/tests/fixtures/format-1")).unwrap().flatten() {
        std::fs::copy(file.path(), scratch.path("").join(file.file_name())).unwrap();
    }
    scratch
}

fn run(scratch: &Scratch, line: &str) -> Done {
    scratch.client(&Vec::from_iter(["run"].into_iter().chain(line.split(' '))))
}

#[test]
fn format_1_goes_on_to_the_bytes_of_the_release_that_wrote_it() {
    let scratch = format_1();
    for name in ["files", "settled", "yielding"] {
        let rows = scratch.read(&format!("{name}.rows.csv"));
        scratch.write("out.csv", &rows);
        // By way of a checkpoint in the present format.
        let resume = format!("{name}.toml --out out.csv --checkpoint new.ckpt --resume");
        run(&scratch, &format!("{resume} {name}.ckpt --stop 3.1")).expect(0);
        run(&scratch, &format!("{resume} new.ckpt --summary summary.json")).expect(0);
        assert_same(&scratch.read("out.csv"), &rows);
        let mut expected = scratch.json(&format!("{name}.json"))["columns"].take();
        for figures in expected.as_object_mut().unwrap().values_mut() {
            ["min", "max", "mean"].into_iter().for_each(|unknown| figures[unknown] = serde_json::Value::Null);
        }
        assert_eq!(scratch.json("summary.json")["columns"], expected);
    }
    scratch.write("push.csv", scratch.read("pull.csv"));
    run(&scratch, "files.toml --resume files.ckpt").expect(2).says(&["changed: push.csv"]);
}

#[test]
fn format_1_keeps_the_rows_of_its_plot() {
    let scratch = format_1();
    run(&scratch, "plotted.toml --resume plotted.ckpt --plot resumed.svg").expect(0);
    run(&scratch, "plotted.toml --plot whole.svg").expect(0);
    assert_same(&scratch.read("resumed.svg"), &scratch.read("whole.svg"));
}

/// The fixture holds everything that format 1 can.
#[test]
fn a_checkpoint_of_format_1_still_opens() {
    let scratch = Scratch::new();
    let fixture = |name: &str| format!("{ROOT}/tests/fixtures/format-1.{name}");
    std::fs::copy(fixture("csv"), scratch.path("out.csv")).unwrap();
    let model = std::fs::read_to_string(fixture("toml")).unwrap();
    scratch.run(
        &model,
        &[
            "--resume",
            &fixture("ckpt"),
            "--out",
            "out.csv",
            "--plot",
            "whole.svg",
            "--summary",
            "summary.json",
        ],
    );
    let (resumed, fresh) = (Table::parse(&scratch.read("out.csv")), scratch.table(&model, &[]));
    assert_eq!((&resumed.header, resumed.rows.len()), (&fresh.header, 9));
    // The set-up solves of another processor may differ in the last digits.
    for name in &fresh.header {
        resumed
            .column(name)
            .iter()
            .zip(fresh.column(name))
            .for_each(|(&got, expected)| assert_near(got, expected, 1e-9));
    }
}

#[test]
fn a_file_counts_by_its_place_in_the_model() {
    let scratch = format_1();
    let model = scratch.read("files.toml");
    scratch.run(&model, &["--stop", "2", "--checkpoint", "half.ckpt"]);
    let swapped = model.replace("push", "other").replace("pull", "push").replace("other", "pull");
    let refusal = "changed: force[1].value (pull.csv), force[2].value (push.csv)";
    scratch.attempt(&swapped, &["--resume", "half.ckpt"]).expect(2).says(&[refusal]);

    std::fs::rename(scratch.path("push.csv"), scratch.path("shove.csv")).unwrap();
    let rest = scratch.run(&model.replace("push", "shove"), &["--resume", "half.ckpt"]);
    assert_eq!(Table::parse(&rest).rows, Table::parse(&scratch.read("files.rows.csv")).rows[3..]);
}

#[test]
fn a_long_run_shows_its_plot_as_it_goes_and_keeps_it_when_interrupted() {
    let scratch = Scratch::new();
    scratch.write("model.toml", MODEL);
    let client = scratch
        .start(CLIENT, &["run", "model.toml", "--stop", "1e12", "--every", "50", "--plot", "live.svg"]);
    let read = || {
        std::fs::read_to_string(scratch.path("live.svg"))
            .ok()
            .inspect(|svg| assert!(svg.trim_end().ends_with("</svg>")))
    };
    let early = until("the plot appears", read);
    until("the plot is refreshed", || read().filter(|svg| *svg != early));
    std::fs::remove_file(scratch.path("live.svg")).unwrap();
    client.signal(Signal::INT);
    client.finish().expect(130);
    assert!(read().is_some());
}

#[test]
fn older_numerics_resume_with_a_note_and_newer_ones_do_not() {
    const NUMERICS: std::ops::Range<usize> = 26..30;
    let scratch = Scratch::new();
    scratch.run(CHAIN, &HALF);
    for (numerics, status, words) in [(0, 0, "last digits"), (u32::MAX, 2, "a later one")] {
        let mut bytes = scratch.bytes("half.ckpt");
        bytes.truncate(bytes.len() - 32);
        bytes[NUMERICS].copy_from_slice(&numerics.to_le_bytes());
        scratch.write("other.ckpt", &bytes);
        let checksum = scratch.start("sha256sum", &["other.ckpt"]).finish().stdout;
        bytes.extend((0..32).map(|at| u8::from_str_radix(&checksum[2 * at..][..2], 16).unwrap()));
        scratch.write("other.ckpt", bytes);
        scratch.attempt(CHAIN, &["--resume", "other.ckpt"]).expect(status).says(&[words]);
    }
}

#[test]
fn a_checkpoint_from_before_the_first_row_resumes_with_a_plot() {
    let late = CHAIN.replace("every = 0.5", "every = 0.5, start = 1e9");
    for out in ["out.csv", "out.npy"] {
        let scratch = Scratch::new();
        scratch.write("model.toml", &late);
        let args = [
            "run",
            "model.toml",
            "--stop",
            "2e9",
            "--workers",
            "1",
            "--out",
            out,
            "--checkpoint",
            "run.ckpt",
        ];
        let args = [&args[..], &["--checkpoint-every", "0.01"]].concat();
        for more in [&[][..], &["--resume", "first.ckpt", "--plot", "run.svg"]] {
            let mut client = scratch.start(CLIENT, &[&args[..], more].concat());
            until("there is a checkpoint", || {
                assert!(client.is_running(), "{}", client.stderr());
                scratch.path("run.ckpt").exists().then_some(())
            });
            client.signal(Signal::INT);
            client.finish().expect(130);
            std::fs::rename(scratch.path("run.ckpt"), scratch.path("first.ckpt")).unwrap();
        }
    }
}

#[test]
fn a_run_that_never_gets_a_worker_leaves_the_old_files() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &["--launch", "none"]);
    scratch.run(CHAIN, &HALF);
    let files = || ["out.csv", "half.ckpt"].map(|name| scratch.bytes(name));
    let before = files();
    for more in [&[][..], &["--resume", "half.ckpt"]] {
        let args =
            [&["run", "model.toml", "--checkpoint-every", "0.001", "--trace"], &HALF[2..], more].concat();
        let client = scratch.start(CLIENT, &server.args(&args));
        until("the run has been asked for", || client.stderr().contains("TIME").then_some(()));
        client.signal(Signal::INT);
        client.finish().expect(130).says(&["checkpoint was not written"]);
        assert!(files() == before);
    }
}

#[test]
fn ctrl_c_right_after_the_first_step_leaves_a_checkpoint() {
    let scratch = Scratch::new();
    scratch.write("model.toml", CHAIN);
    let args =
        ["run", "model.toml", "--stop", "1e9", "--out", "out.csv", "--checkpoint", "early.ckpt", "--trace"];
    let client = scratch.start(CLIENT, &args);
    until("a worker has answered", || client.stderr().contains("NEWSTATE").then_some(()));
    client.signal(Signal::INT);
    client.finish().expect(130).says(&["--resume early.ckpt"]);
    assert!(scratch.path("early.ckpt").exists());
}

#[test]
fn sigterm_ends_a_run_whose_output_nobody_reads() {
    let scratch = Scratch::new();
    // One row is more than a pipe holds, so the client is stuck once the first byte has come.
    let wide = r#"time = { step = 0.1, stop = 1e9 }
        output = { every = 0.1, columns = ["*.u"] }
        chain = [{ name = "b", count = 20000, mass = 1, k = 1, u0 = "randn()" }]"#;
    scratch.write("model.toml", wide);
    for closes in [false, true] {
        let mut command =
            scratch.command(CLIENT, &["run", "model.toml", "--workers", "1", "--checkpoint", "c"]);
        let mut client = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        client.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        send_signal(client.id(), Signal::TERM);
        client.stdout.take_if(|_| closes);
        until("the client ends", || client.try_wait().unwrap());
        let done = client.wait_with_output().unwrap();
        let errors = String::from_utf8_lossy(&done.stderr);
        assert!(done.status.code() == Some(130) && errors.contains("checkpoint was not written"), "{errors}");
        assert!(!scratch.path("c").exists());
    }
}

#[test]
fn a_resume_without_out_keeps_the_tables_mark() {
    let scratch = Scratch::new();
    let whole = scratch.run(CHAIN, &[]);
    let resume = |more: &[&str]| {
        scratch
            .attempt(CHAIN, &[&["--checkpoint", "half.ckpt", "--resume", "half.ckpt"], more].concat())
            .expect(0)
    };
    scratch.run(CHAIN, &HALF);
    resume(&["--stop", "10.1"]);
    assert!(!resume(&["--out", "out.csv"]).stderr.contains("lacks"));
    assert_same(&scratch.read("out.csv"), &whole);

    scratch.run(CHAIN, &HALF);
    resume(&["--stop", "12"]);
    resume(&["--stop", "15"]);
    resume(&["--out", "out.csv"]).says(&["lacks the rows after t = 10.1 and up to t = 15"]);
    // The header and the rows up to t = 10, and then those from t = 15.5.
    let expected = whole.lines().take(22).chain(whole.lines().skip(32));
    assert!(scratch.read("out.csv").lines().eq(expected));
}

#[test]
fn sigterm_to_the_server_saves_its_runs() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &[]);
    let client = begin(&scratch, &server, &["--checkpoint", "run.ckpt"]);
    let unsaved =
        scratch.start(CLIENT, &server.args(&["run", "model.toml", "--stop", "1e9", "--every", "1e9"]));
    until("both runs are under way", || (!unsaved.stdout().is_empty()).then_some(()));
    server.process.signal(Signal::TERM);
    client.finish().expect(1).says(&["the server was shut down", "--resume run.ckpt"]);
    unsaved.finish().expect(1).says(&["the server was shut down", "--checkpoint"]);
    until("the server ends", || (!alive(server.process.pid())).then_some(()));
    resume(&scratch, "2");
}
