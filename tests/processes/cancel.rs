//! `bs-client cancel`, and clients that leave while their run is setting up.

use crate::common::long_run::MODEL;
use crate::common::{CLIENT, Process, Scratch, Server, Signal, alive, is_busy, until};

/// Its set-up draws 10^10 random numbers, which takes minutes.
fn slow_model() -> String {
    let chain = r#"
        time = { step = 0.01, stop = 1 }
        output.columns = ["b1.u"]
        chain = [{ name = "b", count = 200000, mass = 1, k = 1 }]
    "#;
    format!(
        "{chain}{}",
        format!("[[body]]\nname = 'b*'\nu0 = '{}'\n", ["randn()"; 50].join("+")).repeat(1000)
    )
}

/// Returns the client and its run's id, once the server or a worker is at work on it.
fn set_up_slowly(scratch: &Scratch, server: &Server, command: &[&str]) -> (Process, String) {
    scratch.write("slow.toml", slow_model());
    let mut client = scratch.start(CLIENT, &server.args(&[command, &["slow.toml"]].concat()));
    let id = until("the server works on it", || {
        assert!(client.is_running(), "{}", client.stderr());
        let workers = server.workers().into_iter().map(|worker| worker.2);
        let is_at_work = workers.chain([server.process.pid()]).any(is_busy);
        server.status()["runs"][0]["id"].as_u64().filter(|_| is_at_work)
    });
    (client, id.to_string())
}

#[test]
fn a_cancelled_run_ends_and_another_goes_on() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &[]);
    scratch.write("model.toml", MODEL);
    let run = ["run", "model.toml", "--stop", "1e9"];
    let endless = scratch.start(CLIENT, &server.args(&run));
    until("it has rows", || (endless.stdout().lines().count() > 3).then_some(()));
    let workers = server.workers();
    let _other = scratch.start(CLIENT, &server.args(&run));
    until("both run", || server.status()["runs"][1]["step"].as_u64().filter(|&step| step > 0));
    server.client(&["cancel", "1"]).expect(0);
    server.client(&["cancel", "1"]).expect(2).says(&["no run 1", "status"]);
    let rows = endless.finish().expect(1).says(&["cancelled"]).stdout;
    assert!(rows.ends_with('\n'));
    until("its workers end", || workers.iter().all(|worker| !alive(worker.2)).then_some(()));
    assert_eq!(server.status()["runs"][0]["id"], 2);
    let step = server.step();
    until("the other goes on", || (server.step() > step).then_some(()));
}

#[test]
fn a_set_up_is_shown_and_can_be_cancelled() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &[]);
    let (client, id) = set_up_slowly(&scratch, &server, &["run"]);
    assert_eq!(server.status()["runs"][0]["setting_up"], true);
    assert!(server.client(&["status"]).stdout.contains(&format!("run {id}: setting up")));
    server.client(&["cancel", &id]).expect(0);
    assert_eq!(server.step(), None);
    client.finish().expect(1).says(&["cancelled"]);
}

#[test]
fn a_sweep_can_be_cancelled_in_the_set_up_of_a_case() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &[]);
    let (client, id) = set_up_slowly(&scratch, &server, &["sweep", "--vary", "seed=1,2,3"]);
    server.client(&["cancel", &id]).expect(0);
    let table = client.finish().expect(1).says(&["cancelled"]).stdout;
    assert!(table.lines().count() <= 1, "a case that was cancelled has no row: {table}");
}

#[test]
fn ctrl_c_stops_the_set_up() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &[]);
    let (client, _) = set_up_slowly(&scratch, &server, &["run"]);
    client.signal(Signal::INT);
    client.finish().expect(130);
    until("the server gives up", || server.step().is_none().then_some(()));
}
