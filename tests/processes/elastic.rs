//! A run that is split again as hosts come and go.

use crate::common::{CLIENT, Scratch, Server, Signal, assert_same, until};

/// With history, baths, running sums and totals, which all have to cross a new split. It has no end.
const MODEL: &str = r#"
    time = { step = 0.05, stop = 1e9 }
    output = { every = 5, columns = ["b1.u", "b2500-b2501.force", "b3400.heat", "energy.*"] }
    chain = [{ name = "b", count = 5000, mass = "1+i%3", law = "bilinear", k = 2, yield = 1, c = 1e-3, u0 = "randn()" }]
    body = [{ name = "b3400", friction = 0.1, temperature = 0.5 }]"#;

/// Waits until the run has one block on each of these hosts, and has taken steps there.
fn await_blocks_on(server: &Server, hosts: &[&str]) -> u64 {
    until("the blocks are where they belong", || {
        let mut used = Vec::from_iter(server.workers().into_iter().map(|(_, host, _)| host));
        used.sort();
        (used == hosts).then_some(())
    });
    let step = server.step().unwrap();
    until("the run goes on", || server.step().filter(|&later| later > step + 200))
}

#[test]
fn blocks_follow_the_hosts_and_the_bytes_stay_the_same() {
    let scratch = Scratch::new();
    scratch.write("model.toml", MODEL);
    let server = Server::start(&scratch, &["--launch", "none"]);
    let join = |name| server.join_with(name, &["--slots", "1"]);
    let first = join("a");
    let run = ["run", "model.toml", "--summary", "summary.json", "--workers"];
    let saving = ["elastic", "--out", "out.csv", "--checkpoint", "run.ckpt"];
    let client = scratch.start(CLIENT, &server.args(&[&run[..], &saving].concat()));
    await_blocks_on(&server, &["a"]);
    let second = join("b");
    await_blocks_on(&server, &["a", "b"]);
    first.signal(Signal::KILL);
    await_blocks_on(&server, &["b"]);
    let _third = join("c");
    await_blocks_on(&server, &["b", "c"]);
    server.client(&["drain", "b"]).expect(0);
    second.finish().expect(0);
    await_blocks_on(&server, &["c"]);
    client.signal(Signal::INT);
    client.finish().expect(130);

    // The checkpoint carries the statistics on, so the summary vouches for every step.
    let last_row = scratch.read("out.csv").lines().last().unwrap().to_owned();
    let stop = (last_row.split(',').next().unwrap().parse::<f64>().unwrap() + 10.0).to_string();
    let finish = |options: &[&str]| {
        scratch.client(&[&run[..], &["1", "--stop", &stop, "--out", "out.csv"], options].concat()).expect(0);
        (scratch.read("out.csv"), scratch.json("summary.json")["columns"].clone())
    };
    let (elastic, plain) = (finish(&["--resume", "run.ckpt"]), finish(&[]));
    assert_same(&elastic.0, &plain.0);
    assert_eq!(elastic.1, plain.1);
}

#[test]
fn a_sweep_cannot_be_elastic() {
    let scratch = Scratch::new();
    scratch.write("model.toml", MODEL);
    let sweep = ["sweep", "model.toml", "--vary", "seed=1", "--workers", "elastic"];
    scratch.client(&sweep).expect(2).says(&["a number, or auto"]);
}
