use crate::common::{CLIENT, Scratch};

/// The limit is a file in a private mount namespace, so that no real group of the machine is changed.
#[test]
#[ignore = "needs root and unshare"]
fn the_server_and_its_local_workers_share_a_cgroup() {
    let scratch = Scratch::new();
    let run = |count: &str| {
        let chain = format!("chain = [{{ name = 'b', count = {count}, mass = 1, k = 1 }}]");
        scratch.write("model.toml", format!("time = {{ step = 0.1, stop = 0.1 }}\n{chain}"));
        let script = "mount -t tmpfs none /sys/fs/cgroup && mkdir /sys/fs/cgroup/memory && \
                      echo 300000000 | tee /sys/fs/cgroup/memory.max > /sys/fs/cgroup/memory/memory.limit_in_bytes && \
                      exec \"$0\" run model.toml --workers 2";
        scratch.start("unshare", &["--mount", "sh", "-c", script, CLIENT]).finish()
    };
    run("1e6").expect(0);
    // Either the server or the workers would fit alone.
    run("4e6").expect(2).says(&["of memory in its 2 workers", "cgroup"]);
    run("1e7").expect(2).says(&["of memory in the server", "cgroup"]);
}
