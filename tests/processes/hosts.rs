//! Hosts join, leave and die while a run goes on.

use crate::common::long_run::{MODEL, assert_in_mid_run, begin, finish};
use crate::common::{
    CLIENT, SERVER, Scratch, Server, Signal, WORKER, alive, assert_same, is_busy, send_signal, until,
};

#[test]
fn a_drain_swaps_hosts() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &["--launch", "none"]);
    let (old, client) = (server.join("old"), begin(&scratch, &server, &[]));
    server.client(&["drain", "old"]).expect(2).says(&["last host"]);
    let (before, _new) = (server.workers(), server.join("new"));
    assert_eq!(server.workers(), before, "a join moves no work");
    server.client(&["drain", "old"]).expect(0);
    let after = server.workers();
    assert_in_mid_run(&server);
    assert!(
        after.len() == 4 && after.iter().zip(&before).all(|(now, then)| now.0 == then.0 && now.1 == "new")
    );
    old.finish().expect(0);
    assert_eq!(finish(&scratch, client), 0);
}

#[test]
fn a_drain_is_called_off_when_no_other_host_can_work() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &["--timeout", "2"]);
    let (client, frozen) = (begin(&scratch, &server, &[]), server.join("frozen"));
    frozen.signal(Signal::STOP);
    assert_in_mid_run(&server);
    server.client(&["drain", "local"]).expect(2).says(&["stays"]);
    finish(&scratch, client);
    assert_eq!(server.hosts(), ["local"]);
}

#[test]
fn a_move_takes_one_worker() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &[]);
    let client = begin(&scratch, &server, &[]);
    let (before, _other) = (server.workers(), server.join("other"));
    server.client(&["move", &before[1].0.to_string(), "other"]).expect(0);
    let (after, table) = (server.workers(), server.client(&["status"]).expect(0).stdout);
    assert_in_mid_run(&server);
    assert_eq!((&*after[1].1, &after[2..]), ("other", &before[2..]));
    assert!(
        table.lines().any(|line| line.split_whitespace().eq([
            &after[1].0.to_string(),
            "other",
            &after[1].2.to_string(),
            "1"
        ])),
        "{table}"
    );
    server.client(&["move", "999", "other"]).expect(2).says(&["no worker 999"]);
    server.client(&["move", "1", "nowhere"]).expect(2).says(&["nowhere", "local, other"]);
    assert_eq!(finish(&scratch, client), 0);
}

#[test]
fn a_move_or_a_drain_does_not_wait_for_a_sweeps_case() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &[]);
    scratch.write("model.toml", MODEL.replace("stop = 2000", "stop = 1e12"));
    let _client = scratch.start(CLIENT, &server.args(&["sweep", "model.toml", "--vary", "seed=1"]));
    let computing =
        || until("the endless case runs", || server.workers().pop().filter(|worker| is_busy(worker.2)));
    let ((id, _, first), other) = (computing(), server.join("other"));
    server.client(&["move", &id.to_string(), "other"]).expect(0);
    assert_eq!(computing().1, "other");
    server.client(&["drain", "other"]).expect(0);
    assert_eq!(computing().1, "local");
    other.finish().expect(0);
    assert!(!alive(first));
    assert_eq!(server.status()["runs"][0]["recoveries"], 0);
}

#[test]
fn a_run_waits_when_its_only_host_dies_or_freezes() {
    for signal in [Signal::KILL, Signal::STOP] {
        let scratch = Scratch::new();
        let server = Server::start(&scratch, &["--launch", "none", "--timeout", "2"]);
        let (old, client) = (server.join("old"), begin(&scratch, &server, &[]));
        let workers = server.workers();
        old.signal(signal);
        until("the run waits", || client.stderr().contains("waiting 60 s").then_some(()));
        assert_in_mid_run(&server);
        until("its workers end", || workers.iter().all(|worker| !alive(worker.2)).then_some(()));
        let _new = server.join("new");
        assert!(finish(&scratch, client) > 0);
    }
}

#[test]
fn a_duplicate_name_is_refused() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &[]);
    let _first = server.join("twin");
    scratch
        .start(WORKER, &["--join", &server.address, "--name", "twin"])
        .finish()
        .expect(1)
        .says(&["twin", "--name"]);
}

#[test]
fn a_restarted_host_takes_the_place_of_its_silent_self() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &["--launch", "none", "--timeout", "1000"]);
    let (old, _client) = (server.join("twin"), begin(&scratch, &server, &[]));
    let workers = server.workers();
    old.signal(Signal::STOP);
    workers.iter().for_each(|worker| send_signal(worker.2, Signal::STOP));
    let step = server.step();
    let _new = scratch.start(WORKER, &["--join", &server.address, "--name", "twin"]);
    until("the run goes on", || (server.step() > step.map(|step| step + 10)).then_some(()));
    assert!(server.workers().iter().all(|worker| worker.1 == "twin" && !workers.contains(worker)));
    assert_eq!(server.hosts(), ["twin"]);
    old.signal(Signal::CONT);
    old.finish().expect(1).says(&["lost the server"]);
}

#[test]
fn a_host_that_stays_outlasts_its_servers_until_it_is_drained() {
    let scratch = Scratch::new();
    let address = Server::start(&scratch, &[]).address.clone();
    let host = scratch.start(WORKER, &["--join", &address, "--name", "loyal", "--stay"]);
    until("it finds no server", || host.stderr().contains("cannot join").then_some(()));
    let serve = || {
        let server = Server::of(&scratch, scratch.command(SERVER, &["--listen", &address]));
        until("it joins", || (server.hosts() == ["local", "loyal"]).then_some(()));
        server
    };
    for signal in [Signal::KILL, Signal::TERM] {
        let mut server = serve();
        server.process.signal(signal);
        until("the server ends", || (!server.process.is_running()).then_some(()));
    }
    let server = serve();
    let twin = scratch.start(WORKER, &["--join", &address, "--name", "loyal", "--stay"]);
    twin.finish().expect(1).says(&["refused"]);
    server.client(&["drain", "loyal"]).expect(0);
    host.finish().expect(0);
}

#[test]
fn a_thousand_joins_use_up_no_descriptors() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &[]);
    let descriptors = || std::fs::read_dir(format!("/proc/{}/fd", server.process.pid())).unwrap().count();
    let before = descriptors();
    for number in 0..1000 {
        let host = scratch.start(WORKER, &["--join", &server.address, "--name", &format!("host{number}")]);
        until("the host joins", || host.stderr().contains("joined").then_some(()));
    }
    until("every descriptor is closed", || (descriptors() <= before).then_some(()));
    assert_eq!(server.hosts(), ["local"]);
}

#[test]
fn mixed_versions_are_both_named() {
    let scratch = Scratch::new();
    let answer = Server::start(&scratch, &[]).dial().ask("ID bodyspring 77 88 springs host 1 0 future\n");
    let ours = answer.split_once("the server protocol ").map_or("", |(_, versions)| versions);
    let numbers = ours.split([' ', ';']).filter(|word| word.parse::<u32>().is_ok());
    assert!(
        answer.starts_with("ERROR") && answer.contains("protocol 77 and numerics 88") && numbers.count() == 2,
        "{answer}"
    );
}

#[test]
fn ports_do_not_clash() {
    let scratch = Scratch::new();
    scratch.write("model.toml", MODEL);
    let side_by_side = [(); 3].map(|()| scratch.start(CLIENT, &["run", "model.toml", "--stop", "50"]));
    let [first, others @ ..] = side_by_side.map(|client| client.finish().expect(0).stdout);
    others.iter().for_each(|other| assert_same(other, &first));

    let server = Server::start(&scratch, &[]);
    let (address, _open) = (server.address.clone(), server.dial());
    scratch.start(SERVER, &["--listen", &address]).finish().expect(1).says(&[&address, "--listen"]);
    drop(server);
    let restarted = Server::of(&scratch, scratch.command(SERVER, &["--listen", &address]));
    assert_same(&restarted.client(&["run", "model.toml", "--stop", "50"]).expect(0).stdout, &first);
}
