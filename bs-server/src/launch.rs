//! Starts hosts: this machine, or others through ssh, Slurm or MPI. All of those run `bs-worker --join`.

use std::net::SocketAddr;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use bs_diagnostic::{Diagnostic, Result};
use bs_protocol::{FromHost, Key, ToHost, tell};
use bs_worker::os::{
    Children, cores, key_copy_name, own_executable, report_room, room_for_workers, watchdog_command,
};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio::time::timeout;

use crate::coordinator::{HOST_WAIT, LOCAL};
use crate::error::Error;
use crate::launch_commands::{advertised, commands, ssh_name};
use crate::options::{ClusterOptions, Launcher};
use crate::outbox::Detail;
use crate::registry::Shared;

const MOST_LAUNCHER_NOTES: usize = 100;
const SSH_CURE: &str = "logins must ask nothing; a port goes in --launch-options; ";

/// Makes this machine a host. Returns its workers.
pub(crate) fn add_local_host(shared: &Arc<Shared>) -> Result<Children, Error> {
    let (orders, received) = mpsc::channel();
    let orders = Arc::new(move |order| drop(orders.send(order)));
    let id = shared
        .registry()
        .add_host(LOCAL.into(), cores(), room_for_workers(), orders)
        .map_err(Error::failed)?;
    let server = Arc::downgrade(shared);
    let report = move |news| server.upgrade().map(|shared| shared.registry().hear_from_host(id, news));
    let reporter = report.clone();
    report_room(move |room| reporter(FromHost::Room(room)).is_some())?;
    let children = Children::new(move |news| report(news).unwrap_or(()));
    let workers = children.clone();
    let (address, key) = (shared.local_address.clone(), shared.key.clone());
    // Starting a process blocks for a moment, which the server's one thread cannot spare.
    let server = Arc::downgrade(shared);
    let obey = move || {
        received.iter().try_for_each(|order| {
            workers.obey(&order, &address, key.as_ref())?;
            let is_in_a_loop = || server.upgrade().is_some_and(|shared| shared.registry().is_in_a_loop());
            if matches!(order, ToHost::Start { .. }) && is_in_a_loop() {
                workers.keep_a_spare(&address);
            }
            ControlFlow::Continue(())
        })
    };
    std::thread::Builder::new().spawn(obey)?;
    Ok(children)
}

/// Makes a note of each line that a launcher prints while its hosts are awaited, such as why Slurm keeps it waiting.
fn pass_on(shared: &Shared) -> impl Fn(String) + Send + Sync + 'static {
    let (launched, notes) = (shared.launched.subscribe(), shared.launcher_notes.clone());
    let prints = shared.printed >= Detail::Notes;
    move |line| {
        // "joined" is a host's own word that all is well.
        let is_news = line.contains(char::is_alphanumeric) && !line.starts_with("joined ");
        if is_news && launched.borrow().is_none() && notes.borrow().len() < MOST_LAUNCHER_NOTES {
            let note = Diagnostic::note(line, "");
            if prints {
                tell(note.labelled());
            }
            notes.send_modify(|notes| notes.push(note));
        }
    }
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
        let launchers = Children::new(move |news| drop(report.send(news))).overheard_by(pass_on(shared));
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
