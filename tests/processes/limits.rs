//! Limits on memory and open files, set with `prlimit`. Work that does not fit is refused, and kills nothing.
#![cfg(target_os = "linux")]

use std::process::Command;

use crate::common::{CLIENT, Process, SERVER, Scratch, Server, WORKER, until};

fn limited(scratch: &Scratch, limit: &str, program: &str, args: &[&str]) -> Command {
    scratch.command("prlimit", &[&[limit, program], args].concat())
}

fn limited_server<'a>(scratch: &'a Scratch, limit: &str) -> Server<'a> {
    Server::of(scratch, limited(scratch, limit, SERVER, &["--listen", "127.0.0.1:0"]))
}

fn limited_host(scratch: &Scratch, server: &Server, limit: &str) -> Process {
    let args = ["--join", &server.address, "--name", "small", "--slots", "64"];
    let host = Process::start(limited(scratch, limit, WORKER, &args));
    until("the host joins", || server.hosts().contains(&"small".into()).then_some(()));
    host
}

fn chain(count: &str) -> String {
    format!(
        r#"parameters.N = {count}
        time = {{ step = 0.1, stop = 0.2 }}
        output.columns = ["b1.u"]
        chain = [{{ name = "b", count = "N", mass = 1, k = 1, u0 = 1 }}]"#
    )
}

#[test]
fn a_server_refuses_what_it_cannot_hold_and_other_runs_go_on() {
    let scratch = Scratch::new();
    let server = limited_server(&scratch, "--as=1000000000");
    let opening = "ID client\nSYSTEM 1 1 1 2\nTIMESTEP 0.1\nINIT 1 0\n";
    let mut other = server.dial();
    other.state(&format!("{opening}TIME 5\n"));
    // A snapshot alone has three numbers of 8 bytes for each body: 2.2 GiB.
    scratch.write("large.toml", chain("1e8"));
    server.client(&["run", "large.toml"]).expect(2).says(&["GiB of memory in the server", "`ulimit -v`"]);
    let text = r#"{"chain": [{"name": "b", "count": 1e8, "mass": 1, "k": 1}]}"#;
    let answer = server.dial().ask(&format!("ID client\nSYSTEM {text}\n"));
    assert!(answer.starts_with("ERROR") && answer.contains("GiB of memory"), "{answer}");
    assert_eq!(other.state("TIME 5\n"), server.dial().state(&format!("{opening}TIME 10\n")));
}

#[test]
fn what_one_run_holds_is_not_promised_to_another() {
    let scratch = Scratch::new();
    let server = limited_server(&scratch, "--as=1200000000");
    // Its snapshot will need most of the limit, though equal bodies take almost nothing until then.
    let system = "ID client\nSYSTEM {\"chain\": [{\"name\": \"b\", \"count\": 9e6, \"mass\": 1, \"k\": 1}], \
                  \"output\": {\"columns\": [\"b1.u\"]}}\nTIME\n";
    let is_admitted = |answer: String| answer.contains("send TIMESTEP before TIME");
    let mut first = server.dial();
    assert!(is_admitted(first.ask(system)));
    assert!(server.dial().ask(system).contains("of memory in the server"));
    drop(first);
    until("the memory is free again", || is_admitted(server.dial().ask(system)).then_some(()));
}

#[test]
fn a_block_goes_only_to_a_host_that_can_hold_it() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &["--launch", "none"]);
    let _small = limited_host(&scratch, &server, "--as=120000000");
    let run = |workers| {
        scratch.attempt(&chain("3e6"), &server.args(&["--workers", workers, "--summary", "summary.json"]))
    };
    run("1").expect(2).says(&["MiB of memory in its worker", "host \"small\"", "`ulimit -v`"]);
    let in_four_processes = run("4").expect(0).stdout;
    let _large = server.join("large");
    assert_eq!(run("1").expect(0).stdout, in_four_processes);
    assert_eq!(scratch.json("summary.json")["recoveries"], 0);
}

#[test]
fn a_case_that_no_host_can_hold_spoils_its_row_and_no_worker() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &["--launch", "none"]);
    let _small = limited_host(&scratch, &server, "--as=120000000");
    scratch.write("model.toml", chain("1"));
    let sweep = server.client(&["sweep", "model.toml", "--vary", "N=10,3e6,20", "--workers", "2"]).expect(1);
    let refused = Vec::from_iter(sweep.stdout.lines().skip(1).map(|row| row.contains("MiB of memory")));
    assert_eq!(refused, [false, true, false], "{}", sweep.stdout);
    assert!(!sweep.stderr.contains("is lost"), "{}", sweep.stderr);
}

#[test]
fn a_message_too_large_for_the_server_is_refused() {
    let scratch = Scratch::new();
    let server = limited_server(&scratch, "--data=64000000");
    let samples = (0..2_000_000).flat_map(|sample| f64::from(sample % 7).to_le_bytes());
    let header = format!("{:<117}\n", "{'descr': '<f8', 'fortran_order': False, 'shape': (2000000,), }");
    scratch.write(
        "push.npy",
        Vec::from_iter([b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes()].concat().into_iter().chain(samples)),
    );
    let model = chain("1") + "\nforce = [{ on = \"b1\", value = { file = \"push.npy\", dt = 0.1 } }]";
    scratch.attempt(&model, &server.args(&[])).expect(2).says(&["to receive this model", "`ulimit -d`"]);
    scratch.run(&chain("1"), &server.args(&[]));
}

#[test]
fn a_solve_and_one_odd_body_among_equal_ones_are_counted() {
    let scratch = Scratch::new();
    let server = limited_server(&scratch, "--as=600000000");
    let odd = "\nbody = [{ name = 'b5', mass = 2, u0 = 0, v0 = 1, friction = 1, temperature = 1 }]";
    scratch.attempt(&(chain("4e6") + odd), &server.args(&[])).expect(2).says(&["of memory in the server"]);
    let settled = format!("settle = true\n{}", chain("2e6"));
    scratch.attempt(&settled, &server.args(&[])).expect(2).says(&["more memory for its matrices"]);
}

/// A solid block of 22 bodies a side, after the `keys`. Any order of elimination leaves dense fronts of about
/// 3 * 22^2 unknowns, so its factor takes hundreds of megabytes, where the model takes a few.
fn block(keys: &str) -> String {
    format!(
        r#"{keys}
        dimensions = 3
        time = {{ step = 0.1, stop = 0.2 }}
        grid = [{{ name = "g", count = [22, 22, 22], spacing = 1, mass = 1, k = 1, diagonals = true }}]
        body = [{{ name = "g1_1_1", fixed = true }}]"#
    )
}

#[test]
fn factors_that_do_not_fit_are_refused_and_the_server_goes_on() {
    let scratch = Scratch::new();
    let server = limited_server(&scratch, "--data=330000000");
    let refusal = ["MiB more memory for the factors of its matrix", "`ulimit -d`"];
    for (keys, columns) in
        [("settle = true", "g2_2_2.ux"), ("damping.ratio = 0.05", "g2_2_2.ux"), ("", "mode9.energy")]
    {
        scratch.attempt(&block(keys), &server.args(&["--columns", columns])).expect(2).says(&refusal);
    }
    scratch.run(&block(""), &server.args(&["--columns", "g2_2_2.ux"]));
}

#[test]
fn a_report_whose_solve_does_not_fit_is_refused() {
    let scratch = Scratch::new();
    scratch.write("block.toml", block(""));
    // Pivoting lets a sheet's complex factors grow to 20 times the size of its symmetric one.
    scratch.write(
        "sheet.toml",
        block("")
            .replace("[22, 22, 22]", "[100, 100]")
            .replace("dimensions = 3", "dimensions = 2")
            .replace("g1_1_1", "g1_1"),
    );
    // A dense matrix of 5000^2 doubles is 200 MB, and 400 vectors of 100,000 are 320 MB.
    scratch.write("dense.toml", chain("5000"));
    scratch.write("long.toml", chain("1e5"));
    for (command, purpose) in [
        ("modes block.toml --count 3", "the factors"),
        ("settle block.toml", "the factors"),
        ("response sheet.toml --ground --frequencies 1 --columns g2_2.ux", "the factors"),
        ("modes dense.toml --count 1000", "its modes"),
        ("modes long.toml --count 400", "its modes"),
    ] {
        let args = Vec::from_iter(command.split(' '));
        let report = Process::start(limited(&scratch, "--data=330000000", CLIENT, &args));
        report.finish().expect(2).says(&[&format!("more memory for {purpose}"), "`ulimit -d`"]);
    }
}

#[test]
fn a_report_is_refused_in_the_client() {
    let scratch = Scratch::new();
    scratch.write("model.toml", chain("1e8"));
    let modes = Process::start(limited(&scratch, "--as=1000000000", CLIENT, &["modes", "model.toml"]));
    modes.finish().expect(2).says(&["GiB of memory", "`ulimit -v`"]);
}

#[test]
fn too_many_workers_for_the_open_files_are_refused_with_a_number_that_works() {
    let scratch = Scratch::new();
    scratch.write("model.toml", chain("400"));
    let run = |limit, workers: &str| {
        Process::start(limited(&scratch, limit, CLIENT, &["run", "model.toml", "--workers", workers]))
            .finish()
    };
    let refused = run("--nofile=1024", "400").expect(2).says(&["`ulimit -n`", "1024"]);
    assert!(!refused.stderr.contains("note:"), "{}", refused.stderr);
    let refused = run("--nofile=100", "40").expect(2).stderr;
    let most = refused.split_once("room for ").unwrap().1.lines().next().unwrap();
    assert_eq!(run("--nofile=100", most).expect(0).stderr, "");

    let server = Server::start(&scratch, &["--launch", "none"]);
    let _host = limited_host(&scratch, &server, "--nofile=64");
    server
        .client(&["run", "model.toml", "--workers", "40"])
        .expect(2)
        .says(&["`ulimit -n`", "host \"small\""]);
}
