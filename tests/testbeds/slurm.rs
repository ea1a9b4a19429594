use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::common::long_run::{MODEL, assert_undisturbed};
use crate::common::{CLIENT, Process, ROOT, SERVER, Scratch, WORKER, until};
use crate::{Launcher, free_port, must};

/// A cluster on loopback, whose nodes `a` and `b` have 4 and 6 CPUs.
struct Slurm {
    daemons: [Process; 4],
    folder: Scratch,
}

impl Slurm {
    fn start() -> Slurm {
        let folder = Scratch::new();
        std::fs::set_permissions(folder.path(""), PermissionsExt::from_mode(0o755)).unwrap();
        let (dir, host) =
            (folder.path("").display().to_string(), must(&folder, "hostname -s").trim().to_owned());
        must(&folder, &format!("/usr/sbin/mungekey -c -k {dir}munge.key && mkdir state spool-a spool-b"));
        folder.write("cgroup.conf", "CgroupPlugin=cgroup/v1\n");
        let settings = format!(
            "ClusterName=test SlurmctldHost={host}(127.0.0.1) SlurmctldPort={} SlurmUser=root AuthType=auth/munge \
             AuthInfo=socket={dir}munge.sock,cred_expire=5 CommunicationParameters=NoCtldInAddrAny,NoInAddrAny StateSaveLocation={dir}state \
             SlurmdSpoolDir={dir}spool-%n SlurmctldPidFile={dir}ctld.pid SlurmdPidFile={dir}%n.pid ProctrackType=proctrack/linuxproc \
             TaskPlugin=task/none MpiDefault=none SelectType=select/cons_tres ReturnToService=2 SlurmdParameters=config_overrides \
             SchedulerParameters=sched_interval=1,batch_sched_delay=0",
            free_port()
        );
        let nodes = format!(
            "NodeName=a NodeHostname={host} NodeAddr=127.0.0.1 Port={} CPUs=4\n\
             NodeName=b NodeHostname={host} NodeAddr=127.0.0.1 Port={} CPUs=6\n\
             PartitionName=all Nodes=ALL Default=YES State=UP\n",
            free_port(),
            free_port()
        );
        folder.write("slurm.conf", format!("{}\n{nodes}", settings.replace(' ', "\n")));
        let files = ["key-file=munge.key", "socket=munge.sock", "pid-file=munge.pid", "seed-file=munge.seed"]
            .map(|file| format!("--{}", file.replace('=', &format!("={dir}"))));
        let munged =
            folder.start("/usr/sbin/munged", &Vec::from_iter(files.iter().map(String::as_str).chain(["-F"])));
        until("munged listens", || folder.path("munge.sock").exists().then_some(()));
        let daemon = |name: &str, args: &[&str]| {
            Process::start(configured(&folder, folder.command(format!("/usr/sbin/{name}"), args)))
        };
        let [a, b] = ["a", "b"].map(|node| daemon("slurmd", &["-D", "-N", node]));
        let mut slurm = Slurm { daemons: [a, b, daemon("slurmctld", &["-D"]), munged], folder };
        until("the nodes are idle", || {
            slurm.daemons.iter_mut().for_each(|daemon| assert!(daemon.is_running(), "{}", daemon.stderr()));
            (slurm.ask(&slurm.folder, "sinfo -h -o %t") == "idle\n").then_some(())
        });
        slurm
    }

    fn ask(&self, scratch: &Scratch, line: &str) -> String {
        Process::start(configured(&self.folder, scratch.command("sh", &["-c", line]))).finish().stdout
    }

    /// Starts a server in a job, through `prefix`, and returns the slots of its hosts by name.
    fn slots_in_job(
        &self,
        scratch: &Scratch,
        prefix: &str,
        options: &str,
        hosts: usize,
    ) -> Vec<(String, u64)> {
        let address = format!("127.0.0.1:{}", free_port());
        scratch.write(
            "job.sh",
            format!("#!/bin/sh\nexec '{SERVER}' --listen {address} --launch slurm {options}"),
        );
        let line = format!("chmod +x job.sh && exec {prefix} ./job.sh");
        let _job = Process::start(configured(&self.folder, scratch.command("sh", &["-c", &line])));
        let mut slots = until("the hosts join", || {
            let status = scratch.client(&["status", "--json", "--server", &address]).stdout;
            let status: serde_json::Value = serde_json::from_str(&status).ok()?;
            let joined = status["hosts"].as_array().filter(|joined| joined.len() == hosts)?.iter();
            joined
                .map(|host| Some((host["name"].as_str()?.to_owned(), host["slots"].as_u64()?)))
                .collect::<Option<Vec<_>>>()
        });
        slots.sort();
        scratch.write("steps", self.ask(scratch, "scontrol show step"));
        self.cancel_all();
        slots
    }

    fn cancel_all(&self) {
        self.ask(&self.folder, "scancel --partition all");
        self.wait_until_empty();
    }

    fn wait_until_empty(&self) {
        until("the queue is empty", || self.ask(&self.folder, "squeue -h").is_empty().then_some(()));
    }
}

fn configured(folder: &Scratch, mut command: Command) -> Command {
    command.env("SLURM_CONF", folder.path("slurm.conf"));
    command
}

#[test]
#[ignore = "needs root, Slurm and MUNGE"]
fn srun_asks_for_an_allocation() {
    let (slurm, scratch) = (Slurm::start(), Scratch::new());
    let launch = ["--listen", "127.0.0.1:0", "--launch", "slurm", "--launch-options", "--ntasks 2"];
    let command = |program: &str, args: &[&str]| {
        configured(&slurm.folder, scratch.command(program, &[args, &launch].concat()))
    };
    let launcher = Launcher { scratch: &scratch, command: &command };
    launcher.gives_the_local_output();
    launcher.survives_a_lost_worker(true);
    launcher.leaves_nothing_when_the_server_is_killed();
    slurm.wait_until_empty();

    let queued = Process::start(command(SERVER, &["--launch-options", "--begin=now+1hour"]));
    until("the job queues", || slurm.ask(&scratch, "squeue -h -o %t").contains("PD").then_some(()));
    drop(queued);
    slurm.wait_until_empty();
}

/// Returns the job's id, once its run is under way.
fn begin_example_job(slurm: &Slurm, scratch: &Scratch, sbatch_options: &str) -> String {
    scratch.write("out.toml", MODEL);
    let binaries = std::path::Path::new(CLIENT).parent().unwrap().display();
    let options = "--listen 127.0.0.1:0 --workers per-body --summary summary.json";
    let job = slurm.ask(scratch, &format!("PATH='{binaries}':$PATH sbatch --parsable -o job.log {sbatch_options} '{ROOT}/examples/slurm-job.sh' out.toml {options}"));
    until("the run is under way", || {
        scratch.path("out.csv").metadata().ok().filter(|file| file.len() > 2000)
    });
    job
}

#[test]
#[ignore = "needs root, Slurm and MUNGE"]
fn the_example_job_saves_itself_and_goes_on_when_requeued() {
    let (slurm, scratch) = (Slurm::start(), Scratch::new());
    let job = begin_example_job(&slurm, &scratch, "");
    // As Slurm does before the time limit.
    slurm.ask(&scratch, &format!("scancel --batch --signal=USR1 {job}"));
    until("the job is requeued", || slurm.ask(&scratch, "squeue -h -o %t").contains("PD").then_some(()));
    assert!(scratch.read("job.log").contains("go on with --resume"), "{}", scratch.read("job.log"));
    slurm.wait_until_empty();
    assert!(scratch.path("summary.json").exists(), "{}", scratch.read("job.log"));
    assert_undisturbed(&scratch);
}

#[test]
#[ignore = "needs root, Slurm and MUNGE"]
fn the_example_job_outlives_a_node() {
    let (slurm, scratch) = (Slurm::start(), Scratch::new());
    begin_example_job(&slurm, &scratch, "--nodes 2 --no-requeue");
    slurm.ask(&scratch, "scontrol update nodename=b state=down reason=test");
    slurm.wait_until_empty();
    assert!(scratch.path("summary.json").exists(), "{}", scratch.read("job.log"));
    assert!(assert_undisturbed(&scratch) > 0, "the node's workers were replaced");
}

#[test]
#[ignore = "needs root, Slurm and MUNGE"]
fn hosts_have_a_slot_for_each_cpu_of_the_job() {
    let (slurm, scratch) = (Slurm::start(), Scratch::new());
    let check = |prefix, options, expected: &[(&str, u64)]| {
        let slots = slurm.slots_in_job(&scratch, prefix, options, expected.len());
        assert_eq!(Vec::from_iter(slots.iter().map(|(name, slots)| (&**name, *slots))), expected, "{prefix}");
    };
    check("sbatch -N2 --exclusive", "", &[("a", 4), ("b", 6)]);
    check("sbatch -wa -n3 --exclusive", "", &[("a", 2), ("a-2", 1), ("a-3", 1)]);
    // With --exact, a step has only the CPUs that srun itself asks for.
    check("sbatch -wb -n2 -c3", "--launch-options=--exact", &[("b", 3), ("b-2", 3)]);
    assert!(scratch.read("steps").contains("CPUs=6 Tasks=2"), "{}", scratch.read("steps"));
    // The outer step holds every CPU of the job, as a shell under `srun --pty` does.
    check("srun -wa -n1 -c2", "", &[("a", 2)]);
}

#[test]
#[ignore = "needs root, Slurm and MUNGE"]
fn a_queued_run_shows_what_srun_says_and_finds_its_worker_at_home() {
    let (slurm, scratch) = (Slurm::start(), Scratch::new());
    scratch.write("model.toml", crate::SHORT_MODEL);
    std::os::unix::fs::symlink(WORKER, scratch.path("my worker")).unwrap();
    let launch = ["--launch", "slurm", "--launch-options=--hold", "--remote-worker", "~/my worker"];
    let mut run = scratch.command(CLIENT, &["run", "model.toml", "--listen", "127.0.0.1:0"]);
    run.args(launch).env("HOME", scratch.path(""));
    let client = Process::start(configured(&slurm.folder, run));
    until("srun's message arrives", || client.stderr().contains("note: srun: job 1 queued").then_some(()));
    slurm.ask(&scratch, "scontrol release 1");
    assert_eq!(client.finish().expect(0).stdout, scratch.run(crate::SHORT_MODEL, &[]));
    slurm.wait_until_empty();
}
