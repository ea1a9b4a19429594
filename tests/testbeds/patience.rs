//! Deadlines that must really pass, and a soak.

use crate::common::long_run::MODEL;
use crate::common::{CLIENT, Scratch, Server, until};

#[test]
#[ignore = "waits 30 s"]
fn a_worker_that_never_connects_is_named_with_its_error_output() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &["--worker-command", "sh -c 'echo still loading >&2; sleep 1000'"]);
    let answer = server.dial().ask("ID client\nSYSTEM 1 1\nTIMESTEP 0.1\nINIT 1\nTIME\n");
    assert!(
        answer.starts_with("ERROR worker ID 1 did not connect within 30 s")
            && answer.contains("still loading"),
        "{answer}"
    );
}

#[test]
#[ignore = "waits 60 s"]
fn a_run_without_a_host_fails_in_the_end() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &["--launch", "none"]);
    let mut silent = server.dial();
    scratch.attempt(MODEL, &server.args(&[])).expect(1).says(&["no host joined within 60 s", "--join"]);
    assert_eq!(silent.ask("ID client\nTIME\n"), "", "a caller that does not greet in time is dropped");
}

#[test]
#[ignore = "takes a minute or two"]
fn three_million_rounds_leave_memory_flat() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &[]);
    scratch.write(
        "model.toml",
        "time = { step = 0.1, stop = 1e9 }\nchain = [{ name = \"b\", count = 1, mass = 1, k = 1, u0 = 1 }]",
    );
    let client = scratch.start(CLIENT, &server.args(&["run", "model.toml", "--out", "out.npy"]));
    let kibibytes_at = |round: u64| -> Vec<u64> {
        for goal in (0..=round).step_by(100_000) {
            until("the run gets further", || {
                std::thread::sleep(std::time::Duration::from_millis(100));
                server.step().filter(|&step| step >= goal)
            });
        }
        let peak = |pid: u32| {
            let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
            status
                .lines()
                .find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse().ok())
                .unwrap()
        };
        [client.pid(), server.process.pid(), server.workers()[0].2].map(peak).to_vec()
    };
    let (early, late) = (kibibytes_at(500_000), kibibytes_at(3_000_000));
    // Four bytes kept for each round would exceed this. Linux counts pages roughly, so a peak can also fall a little.
    assert!(early.iter().zip(&late).all(|(early, late)| *late < early + 9_000), "{early:?} grew to {late:?}");
}
