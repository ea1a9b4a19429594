use crate::common::{CLIENT, Process, Scratch, WORKER, until};
use crate::{Launcher, SHORT_MODEL, free_port, must};

#[test]
#[ignore = "needs root and sshd"]
fn ssh_launches_hosts() {
    let (scratch, port) = (Scratch::new(), free_port());
    must(
        &scratch,
        "ssh-keygen -qt ed25519 -N '' -f host && ssh-keygen -qt ed25519 -N '' -f user && mkdir -p /run/sshd",
    );
    let path = |name| scratch.path(name).display().to_string();
    let (host, user) = (path("host"), path("user"));
    scratch.write("sshd.conf", format!("ListenAddress 127.0.0.1:{port}\nHostKey {host}\nAuthorizedKeysFile {user}.pub\nPidFile none\nStrictModes no\n"));
    let sshd = scratch.start("/usr/sbin/sshd", &["-D", "-e", "-f", &path("sshd.conf")]);
    until("sshd listens", || sshd.stderr().contains("listening").then_some(()));

    // The remote shell must take this path as it is.
    let worker = path("it's a $(worker)");
    std::fs::copy(WORKER, &worker).unwrap();
    scratch.write("ssh.conf", "RemoteCommand tmux attach\nRequestTTY force\n");
    let options = format!(
        "-F ssh.conf -p {port} -i {user} -o HostName=127.0.0.1 -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null"
    );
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
    let ipv6 = ["run", "model.toml", "--listen", "[::1]:0", "--advertise", "::1"];
    let over_ipv6 = scratch.client(&[&ipv6, &launch[2..], &[&worker]].concat());
    assert_eq!(over_ipv6.expect(0).stdout, scratch.run(SHORT_MODEL, &[]));

    let missing =
        scratch.command(CLIENT, &[&["run", "model.toml"], &launch[..], &["no-such-worker"]].concat());
    Process::start(missing).finish().expect(1).says(&[
        "ssh to",
        "no-such-worker",
        "not found",
        "--remote-worker",
    ]);
}
