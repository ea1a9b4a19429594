//! Workers, servers and clients that die, freeze or dawdle.

use std::collections::BTreeSet;

use crate::common::long_run::{MODEL, RUN, assert_in_mid_run, begin, finish};
use crate::common::{CLIENT, Scratch, Server, Signal, Table, alive, assert_same, send_signal, until};

/// Returns when the server's timeout has run out twice: it has given up on two frozen hosts in turn.
fn outlast_timeout(server: &Server) {
    for name in ["first", "second"] {
        let host = server.join(name);
        host.signal(Signal::STOP);
        until("the frozen host is lost", || server.hosts().iter().all(|host| host != name).then_some(()));
    }
}

#[test]
fn killed_workers_are_replaced_and_the_others_left_alone() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &[]);
    let client = begin(&scratch, &server, &[]);
    let before = server.workers();
    before[1..3].iter().for_each(|worker| send_signal(worker.2, Signal::KILL));
    assert_in_mid_run(&server);
    let after = until("both are replaced", || {
        Some(server.workers()).filter(|now| now.len() == 4 && now[1] != before[1] && now[2] != before[2])
    });
    assert_eq!((&after[0], &after[3], after[1].0), (&before[0], &before[3], before[1].0));
    assert!(finish(&scratch, client) > 0);
}

#[test]
fn a_frozen_worker_that_wakes_changes_nothing() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &["--timeout", "2"]);
    let client = begin(&scratch, &server, &[]);
    let host = server.join("other");
    server.client(&["move", &server.workers()[2].0.to_string(), "other"]).expect(0);
    let pid = server.workers()[2].2;
    // A host that is awake would kill it.
    host.signal(Signal::STOP);
    send_signal(pid, Signal::STOP);
    let frozen_at = until("it is replaced", || {
        let workers = server.workers();
        server.step().filter(|_| workers.len() == 4 && workers.iter().all(|worker| worker.1 == "local"))
    });
    until("its replacement works", || server.step().filter(|&step| step > frozen_at));
    assert!(alive(pid));
    send_signal(pid, Signal::CONT);
    assert_in_mid_run(&server);
    until("it leaves by itself", || (!alive(pid)).then_some(()));
    assert!(finish(&scratch, client) > 0);
}

#[test]
fn a_block_with_a_deep_halo_is_replayed_to_the_same_bytes() {
    let model = r#"time = { step = 0.1, stop = 24000 }
        output = { every = 10, columns = ["b1.u", "b10000.v", "b10001.a"] }
        chain = [{ name = "b", count = 30000, mass = "2+sin(i)", k = 1, u0 = "randn()" }]"#;
    let scratch = Scratch::new();
    let (expected, server) = (scratch.run(model, &["--workers", "2"]), Server::start(&scratch, &[]));
    let client = scratch.start(CLIENT, &server.args(&["run", "model.toml", "--workers", "3"]));
    until("the run is under way", || server.step().filter(|&step| step > 1000));
    send_signal(server.workers()[1].2, Signal::KILL);
    assert_same(&client.finish().expect(0).says(&["is lost"]).stdout, &expected);
}

#[test]
fn springs_stay_broken_when_their_worker_is_killed_or_moved() {
    let model = r#"time = { step = 0.05, stop = 300 }
        output = { every = 5, columns = ["broken", "b3.u", "energy.*"], define.broken = "sum([*.broken])" }
        chain = [{ name = "b", count = 4, mass = 1, k = 1, break = "i", friction = 0.1, temperature = 1, v0 = "3*(i == 1)" }]
        spring = [{ from = "ground", to = "b*", law = "expression", potential = "d^4/100" }]"#;
    let scratch = Scratch::new();
    let (expected, server) = (scratch.run(model, &["--workers", "1"]), Server::start(&scratch, &[]));
    let broken = Table::parse(&expected).column("broken");
    assert!(broken[1] > 0.0 && broken.last() > broken.get(1), "{broken:?}");
    let client = scratch.start(CLIENT, &server.args(&["run", "model.toml", "--workers", "per-body"]));
    until("a spring has broken", || server.step().filter(|&step| step > 100));
    // A move takes a snapshot, from which the next worker then starts.
    let _host = server.join("other");
    server.client(&["move", &server.workers()[0].0.to_string(), "other"]).expect(0);
    send_signal(server.workers()[1].2, Signal::KILL);
    assert_same(&client.finish().expect(0).says(&["is lost"]).stdout, &expected);
}

#[test]
fn a_paused_client_evicts_nobody() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &["--timeout", "2"]);
    let client = begin(&scratch, &server, &[]);
    client.signal(Signal::STOP);
    assert_in_mid_run(&server);
    outlast_timeout(&server);
    client.signal(Signal::CONT);
    assert_eq!(finish(&scratch, client), 0);
}

#[test]
fn time_that_everyone_spent_stopped_is_nobodys_silence() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &["--timeout", "2"]);
    let client = begin(&scratch, &server, &[]);
    let everyone: Vec<u32> =
        server.workers().iter().map(|worker| worker.2).chain([client.pid(), server.process.pid()]).collect();
    assert_in_mid_run(&server);
    everyone.iter().for_each(|&pid| send_signal(pid, Signal::STOP));
    outlast_timeout(&Server::start(&scratch, &["--timeout", "2"]));
    everyone.iter().for_each(|&pid| send_signal(pid, Signal::CONT));
    assert_eq!(finish(&scratch, client), 0);
}

#[test]
fn a_round_longer_than_the_timeout_evicts_nobody() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &["--timeout", "1"]);
    // A case of a sweep is a single round, and this one does not end.
    scratch.write("model.toml", MODEL.replace("stop = 2000", "stop = 1e12"));
    let client = scratch.start(CLIENT, &server.args(&["sweep", "model.toml", "--vary", "seed=1"]));
    let workers = until("the case starts", || Some(server.workers()).filter(|workers| !workers.is_empty()));
    outlast_timeout(&server);
    assert_eq!(
        (server.workers(), server.status()["runs"][0]["recoveries"].as_u64()),
        (workers.clone(), Some(0))
    );
    drop(client);
    until("the busy worker ends with its client", || (!alive(workers[0].2)).then_some(()));
}

#[test]
fn a_sweep_survives_a_lost_worker_and_starts_few_processes() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &[]);
    scratch.write("model.toml", MODEL);
    let sweep =
        server.args(&["sweep", "model.toml", "--vary", "seed=1:1000:1", "--stop", "100", "--workers", "2"]);
    let (expected, mut client) = (scratch.client(&sweep).expect(0).stdout, scratch.start(CLIENT, &sweep));
    until("some cases are done", || server.step().filter(|&done| done > 5));
    let workers = server.workers();
    send_signal(workers[0].2, Signal::KILL);
    let mut pids = BTreeSet::from_iter(workers.iter().map(|worker| worker.2));
    until("the sweep ends", || {
        pids.extend(server.workers().iter().map(|worker| worker.2));
        (!client.is_running()).then_some(())
    });
    assert_same(&client.finish().expect(0).says(&["is lost"]).stdout, &expected);
    assert_eq!((workers.len(), pids.len(), expected.lines().count()), (2, 3, 1001));
}

#[test]
fn a_frozen_server_ends_the_run_and_its_workers() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &["--timeout", "2"]);
    let client = begin(&scratch, &server, &[]);
    let workers = server.workers();
    assert_in_mid_run(&server);
    server.process.signal(Signal::STOP);
    client.finish().expect(1).says(&["lost the server", "2 s"]);
    until("the workers leave", || workers.iter().all(|worker| !alive(worker.2)).then_some(()));
}

/// The scratch folder checks that no process is left.
#[test]
fn any_role_may_die_in_any_phase() {
    for (role, processes_by_then) in
        ["bs-client", "bs-server", "bs-worker"].into_iter().flat_map(|role| [(role, 2), (role, 3), (role, 6)])
    {
        let scratch = Scratch::new();
        scratch.write("model.toml", MODEL);
        let client = scratch.start(CLIENT, &[&RUN[..], &["--stop", "500"]].concat());
        let is_role = |pid: &u32| {
            std::fs::read_to_string(format!("/proc/{pid}/cmdline")).is_ok_and(|line| line.starts_with(role))
        };
        let victim = until("the phase is reached", || {
            let processes = scratch.processes();
            let victim = if role == "bs-client" {
                Some(client.pid())
            } else {
                processes.iter().copied().find(is_role)
            };
            victim.filter(|_| processes.len() >= processes_by_then)
        });
        send_signal(victim, Signal::KILL);
        let done = client.finish();
        match done.status {
            Some(0) => {
                assert!(role == "bs-worker" && done.stderr.contains("is lost"), "{role}: {}", done.stderr)
            }
            Some(1) => {
                assert!(role == "bs-server" && done.stderr.contains("server"), "{role}: {}", done.stderr)
            }
            status => assert_eq!((role, status), ("bs-client", None)),
        }
    }
}
