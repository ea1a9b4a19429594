//! Starts hosts: this machine, or others through ssh, Slurm or MPI. All of those run `bs-worker --join`.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use bs_diagnostic::{Diagnostic, Result};
use bs_protocol::{FromHost, Key, parse_address};
use bs_worker::os::{Children, cores, key_copy_name, machine_name, own_executable, watchdog_command};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio::time::timeout;

use crate::coordinator::{HOST_WAIT, LOCAL};
use crate::error::Error;
use crate::options::{ClusterOptions, Launcher};
use crate::registry::Shared;

const SSH_CURE: &str = "logins must ask nothing; a port goes in --launch-options; ";

/// Makes this machine a host. Returns its workers.
pub(crate) fn add_local_host(shared: &Arc<Shared>) -> Result<Children, Error> {
    let server = Arc::downgrade(shared);
    let children = Children::new(move |news| {
        if let Some(shared) = server.upgrade() {
            shared.registry().hear_from_host(news);
        }
    });
    let (orders, received) = mpsc::channel();
    let workers = children.clone();
    let (address, key) = (shared.local_address.clone(), shared.key.clone());
    // Starting a process blocks for a moment, which the server's one thread cannot spare.
    let obey = move || received.iter().try_for_each(|order| workers.obey(&order, &address, key.as_ref()));
    std::thread::Builder::new().spawn(obey)?;
    let orders = Arc::new(move |order| drop(orders.send(order)));
    shared.registry().add_host(LOCAL.into(), cores(), orders).map_err(Error::failed)?;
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
    _key_copy: Option<KeyCopy>,
}

/// mpirun gives standard input to one rank only, so the others read the key from a file.
struct KeyCopy(PathBuf);

impl KeyCopy {
    fn write(key: &Key, port: u16) -> Result<KeyCopy> {
        // The working folder is the one place that every rank can be expected to see.
        let path = std::env::current_dir().unwrap_or_default().join(key_copy_name(port));
        key.write_new(&path).map_err(|error| {
            let cause = format!("cannot write {} for the ranks: {error}", path.display());
            Diagnostic::failure(cause, "start from a shared folder of yours")
        })?;
        Ok(KeyCopy(path))
    }
}

impl Drop for KeyCopy {
    fn drop(&mut self) {
        std::fs::remove_file(&self.0).ok();
    }
}

impl Launch {
    pub(crate) fn start(options: &ClusterOptions, shared: &Shared, bound: SocketAddr) -> Result<Launch> {
        let address = advertised(options, bound);
        let launcher = options.launcher();
        let worker = options.remote_worker.clone().unwrap_or_else(|| own_executable().display().to_string());
        let mut join = vec![worker, "--join".into(), address.clone()];
        let key_for_ranks = shared.key.as_ref().filter(|_| launcher == Launcher::Mpi);
        let key_copy = key_for_ranks.map(|key| KeyCopy::write(key, bound.port())).transpose()?;
        let key_path = key_copy.as_ref().map(|copy| &*copy.0);
        if shared.key.is_some() {
            let source = key_path.map_or("-".into(), |path| path.display().to_string());
            join.extend(["--key-file".into(), source]);
        }
        let (names, commands): (Vec<_>, Vec<_>) = commands(options, &join)?.into_iter().unzip();
        let (report, ended) = unbounded_channel();
        let launchers = Children::new(move |news| drop(report.send(news)));
        let piped_key = shared.key.as_ref().filter(|_| key_copy.is_none());
        for (number, words) in (0..).zip(commands) {
            launchers.start_ours(number, watchdog_command(key_path, &words), piped_key);
        }
        Ok(Launch { launchers, names, ended, launcher, address, _key_copy: key_copy })
    }

    /// Returns when every launched host has joined.
    pub(crate) async fn wait(mut self, shared: &Shared) -> Result<()> {
        const POLL: Duration = Duration::from_millis(5);
        let mut waited = Duration::ZERO;
        let mut gave_up = false;
        loop {
            // In this order: a host adds to the expected count before it joins.
            let joined = shared.registry().hosts.len();
            let expected = self.names.len().max(shared.registry().launched_hosts);
            if joined >= expected && !gave_up {
                return Ok(());
            }
            // Slurm may keep a job in its queue for as long as it likes.
            waited += if self.launcher == Launcher::Slurm && joined == 0 { Duration::ZERO } else { POLL };
            if waited > HOST_WAIT && !gave_up {
                gave_up = true;
                // A launcher's end brings its error output.
                let is_missing =
                    |name| !shared.registry().open_hosts().any(|host| name == &ssh_name(&host.name));
                self.launchers.dismiss(self.names.iter().position(is_missing).unwrap_or(0) as u64);
            }
            if let Ok(Some(FromHost::Ended { epoch, report })) = timeout(POLL, self.ended.recv()).await {
                let name = &self.names[epoch as usize];
                let when =
                    if gave_up { &format!("after {} s", HOST_WAIT.as_secs()) } else { "when it ended" };
                let cause =
                    format!("{name} failed, with {joined} of {expected} hosts joined {when}: {report}");
                let cure = format!(
                    "{}each host must find the worker (--remote-worker), and reach {} (--listen, --advertise)",
                    if self.launcher == Launcher::Ssh { SSH_CURE } else { "" },
                    self.address
                );
                return Err(Diagnostic::failure(cause, cure));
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
fn commands(options: &ClusterOptions, join: &[String]) -> Result<Vec<(String, Vec<String>)>> {
    let theirs = shlex::split(&options.launch_options.join(" ")).ok_or_else(|| {
        Diagnostic::new("--launch-options has an unclosed quote", "quote it as for a shell")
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
                let command = [words("ssh"), theirs.clone(), ours, vec![host.clone(), remote]].concat();
                Ok((ssh_name(&name), command))
            };
            return options.hosts.iter().enumerate().map(login).collect();
        }
    };
    Ok(vec![(command[0].clone(), command)])
}
