//! Starts hosts: this machine, or others through ssh, Slurm or MPI. All of those run `bs-worker --join`.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use bs_protocol::{FromHost, ToHost, parse_address};
use bs_worker::os::{
    Children, keeper_command, key_copy_name, key_line, machine_name, own_executable, worker_command,
};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use crate::coordinator::HOST_WAIT;
use crate::options::Launcher;
use crate::registry::Shared;
use crate::{ClusterOptions, Error};

pub(crate) const LOCAL: &str = "local";

/// Makes this machine a host. Returns its workers.
pub(crate) fn add_local_host(shared: &Arc<Shared>) -> Result<Children, Error> {
    let server = Arc::downgrade(shared);
    let children = Children::new(move |news| {
        if let Some(shared) = server.upgrade() {
            shared.registry().hear_from_host(news);
        }
    });
    let (orders, received) = mpsc::channel();
    let (workers, address, key_line) =
        (children.clone(), shared.local_address.clone(), key_line(shared.key.as_ref()));
    // Starting a process blocks for a moment, which the server's one thread cannot spare.
    std::thread::Builder::new().spawn(move || {
        for order in received {
            match order {
                ToHost::Start { epoch } => workers.start(epoch, worker_command(&address, epoch), &key_line),
                ToHost::Stop { epoch } => workers.stop(epoch),
                ToHost::Leave => break,
            }
        }
    })?;
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    shared
        .registry()
        .add_host(LOCAL.into(), cores, Arc::new(move |order| drop(orders.send(order))))
        .map_err(Error::failed)?;
    Ok(children)
}

/// Launchers that are running, and whose hosts have yet to join.
pub(crate) struct Launch {
    pub(crate) launchers: Children,
    /// What each launcher is called in a message.
    names: Vec<String>,
    ended: UnboundedReceiver<FromHost>,
    launcher: Launcher,
    address: String,
    key_copy: Option<KeyCopy>,
}

/// mpirun gives standard input to one rank only, so the others read the key from a file.
struct KeyCopy(PathBuf);

impl Drop for KeyCopy {
    fn drop(&mut self) {
        std::fs::remove_file(&self.0).ok();
    }
}

impl Launch {
    pub(crate) fn start(
        options: &ClusterOptions,
        shared: &Shared,
        bound: SocketAddr,
    ) -> Result<Launch, Error> {
        let (address, launcher) = (advertised(options, bound), options.launcher());
        let worker = options.remote_worker.clone().unwrap_or_else(|| own_executable().display().to_string());
        let mut join = vec![worker, "--join".into(), address.clone()];
        let mut key_copy = None;
        if let Some(key) = &shared.key {
            if launcher == Launcher::Mpi {
                // The working folder is the one place that every rank can be expected to see.
                let path = std::env::current_dir()?.join(key_copy_name(bound.port()));
                key.write_new(&path).map_err(|error| {
                    Error::failed(format!(
                        "cannot write {} for the ranks: {error}\n  help: start from a shared folder of yours",
                        path.display()
                    ))
                })?;
                key_copy = Some(KeyCopy(path));
            }
            join.extend([
                "--key-file".into(),
                key_copy.as_ref().map_or("-".into(), |copy| copy.0.display().to_string()),
            ]);
        }
        let commands = commands(options, &join)?;
        let (report, ended) = unbounded_channel();
        let launchers = Children::new(move |news| drop(report.send(news)));
        let first_line = key_line(shared.key.as_ref().filter(|_| key_copy.is_none()));
        for (number, (_, words)) in commands.iter().enumerate() {
            let keeper = keeper_command(key_copy.as_ref().map(|copy| &*copy.0), words);
            launchers.start(number as u64, keeper, &first_line);
        }
        Ok(Launch {
            launchers,
            names: commands.into_iter().map(|(name, _)| name).collect(),
            ended,
            launcher,
            address,
            key_copy,
        })
    }

    /// Returns when every launched host has joined.
    pub(crate) async fn wait(mut self, shared: &Shared) -> Result<(), Error> {
        const POLL: Duration = Duration::from_millis(5);
        let (mut waited, mut gave_up) = (Duration::ZERO, false);
        loop {
            let (joined, company) = {
                let registry = shared.registry();
                (registry.hosts.len(), registry.company)
            };
            let expected = self.names.len().max(company);
            if joined >= expected && !gave_up {
                self.key_copy.take();
                return Ok(());
            }
            // Slurm may keep a job in its queue for as long as it likes.
            waited += if self.launcher == Launcher::Slurm && joined == 0 { Duration::ZERO } else { POLL };
            if waited > HOST_WAIT && !std::mem::replace(&mut gave_up, true) {
                // A launcher's end brings its error output.
                let missing = self.names.iter().position(|name| {
                    !shared.registry().open_hosts().any(|host| *name == ssh_name(&host.name))
                });
                self.launchers.dismiss(missing.unwrap_or(0) as u64);
            }
            if let Ok(Some(FromHost::Ended { epoch, report })) =
                tokio::time::timeout(POLL, self.ended.recv()).await
            {
                let when =
                    if gave_up { format!("after {} s", HOST_WAIT.as_secs()) } else { "when it ended".into() };
                let hint = if self.launcher == Launcher::Ssh {
                    "logins must ask nothing; a port goes in --launch-options; "
                } else {
                    ""
                };
                return Err(Error::failed(format!(
                    "{} failed, with {joined} of {expected} hosts joined {when}: {report}\n  help: {hint}each host must find the worker (--remote-worker), \
                     and reach {} (--listen, --advertise)",
                    self.names[epoch as usize], self.address
                )));
            }
        }
    }
}

fn ssh_name(host: &str) -> String {
    format!("ssh to {host}")
}

fn advertised(options: &ClusterOptions, bound: SocketAddr) -> String {
    match &options.advertise {
        Some(address) if parse_address(address).is_ok() => address.clone(),
        Some(name) => format!("{name}:{}", bound.port()),
        None if bound.ip().is_unspecified() => format!("{}:{}", machine_name(), bound.port()),
        None => bound.to_string(),
    }
}

/// Each launcher's name and command line. The user's options come where they win over ours.
fn commands(options: &ClusterOptions, join: &[String]) -> Result<Vec<(String, Vec<String>)>, Error> {
    let theirs = shlex::split(&options.launch_options.join(" ")).ok_or_else(|| {
        Error::bad_input("--launch-options has an unclosed quote\n  help: quote it as for a shell")
    })?;
    let words = |text: &str| -> Vec<String> { text.split(' ').map(str::to_owned).collect() };
    let hosts = |flag: &str| {
        if options.hosts.is_empty() { Vec::new() } else { vec![flag.to_owned(), options.hosts.join(",")] }
    };
    let command = match options.launcher() {
        Launcher::Slurm => {
            // These let the job outlive the loss of a task or a node.
            let ours = words("srun --kill-on-bad-exit=0 --wait=0 --no-kill");
            [ours, hosts("--nodelist"), theirs, join.to_vec(), words("--launched-by slurm")].concat()
        }
        Launcher::Mpi => {
            [words("mpirun"), hosts("-host"), theirs, join.to_vec(), words("--launched-by mpi")].concat()
        }
        _ => {
            let login = |(place, host): (usize, &String)| {
                let repeats = options.hosts[..place].iter().filter(|&earlier| earlier == host).count();
                let name = if repeats == 0 { host.clone() } else { format!("{host}-{}", repeats + 1) };
                // ssh hands one line to a remote shell. A path may start at the remote home.
                let (home, path) = join[0].strip_prefix("~/").map_or(("", &*join[0]), |rest| ("~/", rest));
                let remote = shlex::try_join(
                    [path].into_iter().chain(join[1..].iter().map(String::as_str)).chain(["--name", &name]),
                );
                let remote = format!("{home}{}", remote.map_err(Error::bad_input)?);
                let ours = words("-T -o BatchMode=yes -o ConnectTimeout=20 -o ServerAliveInterval=10 --");
                Ok((
                    ssh_name(&name),
                    [words("ssh"), theirs.clone(), ours, vec![host.clone(), remote]].concat(),
                ))
            };
            return options.hosts.iter().enumerate().map(login).collect();
        }
    };
    Ok(vec![(command[0].clone(), command)])
}
