use crate::common::{CLIENT, Process, Scratch, WORKER};
use crate::{Launcher, SHORT_MODEL, must};

#[test]
#[ignore = "needs Open MPI"]
fn mpirun_launches_hosts() {
    let scratch = Scratch::new();
    let options = "--allow-run-as-root --oversubscribe --mca oob_tcp_if_include lo -n 2";
    let launch = ["--listen", "127.0.0.1:0", "--launch", "mpi", "--launch-options", options];
    let launcher = Launcher {
        scratch: &scratch,
        command: &|program, args| scratch.command(program, &[args, &launch].concat()),
    };
    launcher.gives_the_local_output();
    // Open MPI ends the whole job with any rank, so a lost host is not survived.
    launcher.survives_a_lost_worker(false);
    launcher.leaves_nothing_when_the_server_is_killed();
    let names = std::fs::read_dir(scratch.path(""))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    assert_eq!(
        Vec::from_iter(names.filter(|name| name.contains("key"))),
        ["lab.key"],
        "a copy of the key was left"
    );
}

#[test]
#[ignore = "needs Open MPI"]
fn a_rank_may_use_every_core_and_finds_its_files_at_home() {
    const CORES: &str = "grep Cpus_allowed_list /proc/self/status";
    let scratch = Scratch::new();
    scratch.write("model.toml", SHORT_MODEL);
    scratch.write("nodes", "localhost slots=1\n");
    scratch.write("my worker", format!("#!/bin/sh\n{CORES} > cores\nexec '{WORKER}' \"$@\""));
    must(&scratch, "chmod +x 'my worker'");
    let options = "--allow-run-as-root --mca oob_tcp_if_include lo --hostfile ~/nodes";
    let mut run = scratch.command(CLIENT, &["run", "model.toml", "--listen", "127.0.0.1:0"]);
    run.args(["--launch", "mpi", "--launch-options", options, "--remote-worker", "~/my worker"]);
    run.env("HOME", scratch.path(""));
    assert_eq!(Process::start(run).finish().expect(0).stdout, scratch.run(SHORT_MODEL, &[]));
    assert_eq!(scratch.read("cores"), must(&scratch, CORES));
}
