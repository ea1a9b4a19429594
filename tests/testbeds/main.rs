//! Tests that need root and real engines (sshd, Slurm, Open MPI, network namespaces), or much patience.
//! `.ci/run` installs the engines, and runs `cargo test --test testbeds -- --ignored`.

#[path = "../common/mod.rs"]
mod common;

mod cgroups;
mod mpi;
mod namespaces;
mod patience;
mod slurm;
mod ssh;

use std::process::Command;

use common::long_run::{EXPECTED, MODEL, assert_in_mid_run, begin, finish};
use common::{Process, Scratch, Server, Signal, alive, assert_same, parent_of, send_signal, until};

const SHORT_MODEL: &str = r#"
    time = { step = 0.1, stop = 1 }
    chain = [{ name = "b", count = 2, mass = 1, k = 1, u0 = "i" }]"#;

fn must(scratch: &Scratch, line: &str) -> String {
    scratch.start("sh", &["-c", line]).finish().expect(0).stdout
}

fn free_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// `command` makes one of our programs with the options that launch two hosts.
struct Launcher<'a> {
    scratch: &'a Scratch,
    command: &'a dyn Fn(&str, &[&str]) -> Command,
}

impl Launcher<'_> {
    fn server(&self) -> Server<'_> {
        Server::of(self.scratch, (self.command)(common::SERVER, &["--key-file", "lab.key"]))
    }

    fn gives_the_local_output(&self) {
        self.scratch.write("model.toml", MODEL);
        let run = (self.command)(common::CLIENT, &["run", "model.toml", "--workers", "2"]);
        assert_same(&Process::start(run).finish().expect(0).stdout, &EXPECTED.0);
    }

    fn survives_a_lost_worker(&self, and_a_lost_host: bool) {
        let server = self.server();
        let client = begin(self.scratch, &server, &[]);
        let workers = server.workers();
        assert_ne!(workers[0].1, workers[1].1, "both hosts have work");
        send_signal(workers[0].2, Signal::KILL);
        if and_a_lost_host {
            send_signal(parent_of(workers[1].2), Signal::KILL);
        }
        assert_in_mid_run(&server);
        assert!(finish(self.scratch, client) > 0);
    }

    fn leaves_nothing_when_the_server_is_killed(&self) {
        let before = self.scratch.processes();
        let server = self.server();
        let client = begin(self.scratch, &server, &[]);
        let remote: Vec<u32> =
            server.workers().iter().flat_map(|worker| [worker.2, parent_of(worker.2)]).collect();
        let digits = self.scratch.read("lab.key").split_whitespace().last().unwrap().to_owned();
        for (pid, file) in remote
            .iter()
            .chain(&self.scratch.processes())
            .flat_map(|pid| [(*pid, "cmdline"), (*pid, "environ")])
        {
            let shown = std::fs::read(format!("/proc/{pid}/{file}")).unwrap_or_default();
            assert!(!String::from_utf8_lossy(&shown).contains(&digits), "the key is in the {file} of {pid}");
        }
        assert_in_mid_run(&server);
        server.process.signal(Signal::KILL);
        client.finish().expect(1);
        let is_clean = || {
            !remote.iter().any(|&pid| alive(pid))
                && self.scratch.processes().iter().all(|pid| before.contains(pid))
        };
        until("nothing is left", || is_clean().then_some(()));
    }
}
