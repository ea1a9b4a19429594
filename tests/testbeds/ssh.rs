use crate::common::{CLIENT, Process, Scratch, WORKER, until};
use crate::{Launcher, SHORT_MODEL, free_port, must};

/// Returns sshd, and the options with which ssh reaches it under any name.
fn start_sshd(scratch: &Scratch) -> (Process, String) {
    let port = free_port();
    must(
        scratch,
        "ssh-keygen -qt ed25519 -N '' -f host && ssh-keygen -qt ed25519 -N '' -f user && mkdir -p /run/sshd",
    );
    let path = |name| scratch.path(name).display().to_string();
    let (host, user) = (path("host"), path("user"));
    scratch.write("sshd.conf", format!("ListenAddress 127.0.0.1:{port}\nHostKey {host}\nAuthorizedKeysFile {user}.pub\nPidFile none\nStrictModes no\n"));
    let sshd = scratch.start("/usr/sbin/sshd", &["-D", "-e", "-f", &path("sshd.conf")]);
    until("sshd listens", || sshd.stderr().contains("listening").then_some(()));

    // Ours must win over these.
    scratch.write("ssh.conf", "RemoteCommand tmux attach\nRequestTTY force\n");
    let options = format!(
        "-F ssh.conf -p {port} -i {user} -o HostName=127.0.0.1 -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null"
    );
    (sshd, options)
}

#[test]
#[ignore = "needs root and sshd"]
fn ssh_runs_our_command_whatever_is_configured_and_its_host_dials_an_ipv6_address() {
    let scratch = Scratch::new();
    let (_sshd, options) = start_sshd(&scratch);
    let listen = ["--listen", "[::1]:0", "--advertise", "::1"];
    let launch = ["--launch", "ssh", "--hosts", "a", "--launch-options", &options];
    assert_eq!(scratch.run(SHORT_MODEL, &[&listen[..], &launch].concat()), scratch.run(SHORT_MODEL, &[]));
}

#[test]
#[ignore = "needs root and sshd"]
fn ssh_launches_hosts() {
    let scratch = Scratch::new();
    let (_sshd, options) = start_sshd(&scratch);
    // The remote shell must take this path as it is.
    let worker = scratch.path("it's a $(worker)").display().to_string();
    std::fs::copy(WORKER, &worker).unwrap();
    let launch = [
        "--listen",
        "127.0.0.1:0",
        "--launch",
        "ssh",
        "--hosts",
        "a,b",
        "--launch-options",
        &options,
        "--remote-worker",
    ];
    let launcher = Launcher {
        scratch: &scratch,
        command: &|program, args| scratch.command(program, &[args, &launch, &[&worker]].concat()),
    };
    launcher.gives_the_local_output();
    launcher.survives_a_lost_worker(true);
    launcher.leaves_nothing_when_the_server_is_killed();

    scratch.write("model.toml", SHORT_MODEL);
    let missing =
        scratch.command(CLIENT, &[&["run", "model.toml"], &launch[..], &["no-such-worker"]].concat());
    Process::start(missing).finish().expect(1).says(&[
        "ssh to",
        "no-such-worker",
        "not found",
        "--remote-worker",
    ]);
}
