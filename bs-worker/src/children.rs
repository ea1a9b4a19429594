//! Starts processes, reports how they end, and leaves none behind.

use std::collections::HashMap;
use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStderr, Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bs_protocol::{FromHost, Key};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions};

use crate::os::system::own_executable;
use crate::worker;

/// Bytes of a child's error output that are kept.
const TAIL: usize = 2000;
const TUNABLES: &str = "GLIBC_TUNABLES";

/// Each child is known by its epoch.
#[derive(Clone)]
pub struct Children {
    running: Arc<Mutex<HashMap<u64, Child>>>,
    report: Arc<dyn Fn(FromHost) + Send + Sync>,
}

/// `cargo run` builds one binary only, so a helper is this executable under another name.
pub(crate) fn own_command(flag: &str) -> Command {
    let mut command = Command::new(own_executable());
    command.arg0("bs-worker").arg(flag);
    command
}

pub fn worker_command(address: &str, epoch: u64) -> Command {
    let mut command = own_command(worker::FLAG);
    command.args([address, &epoch.to_string()]);
    ask_for_huge_pages(&mut command);
    command
}

/// They speed up a large model's start and its steps by a tenth or more. Only glibc takes notice.
pub fn ask_for_huge_pages(command: &mut Command) {
    if std::env::var_os(TUNABLES).is_none() {
        command.env(TUNABLES, "glibc.malloc.hugetlb=1");
    }
}

/// The first line for a child of ours: the key, or an empty one.
pub fn key_line(key: Option<&Key>) -> String {
    key.map_or_else(|| "\n".to_owned(), Key::line)
}

impl Children {
    pub fn new(report: impl Fn(FromHost) + Send + Sync + 'static) -> Self {
        Children { running: Arc::default(), report: Arc::new(report) }
    }

    fn running(&self) -> MutexGuard<'_, HashMap<u64, Child>> {
        self.running.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The child reads `first_line` and then nothing, until this process ends and so closes the pipe.
    pub fn start(&self, epoch: u64, mut command: Command, first_line: &str) {
        if let Err(error) = self.spawn(epoch, &mut command, first_line) {
            self.stop(epoch);
            let report = format!("cannot start {}: {error}", command.get_program().display());
            (self.report)(FromHost::Ended { epoch, report });
        }
    }

    fn spawn(&self, epoch: u64, command: &mut Command, first_line: &str) -> io::Result<()> {
        // In a group of its own, it misses the terminal's Ctrl-C, and its own children die with it.
        let mut child = command
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()?;
        if let Some(stdin) = &mut child.stdin {
            stdin.write_all(first_line.as_bytes()).ok();
        }
        let (errors, pid, watcher) = (child.stderr.take(), Pid::from_child(&child), self.clone());
        (self.report)(FromHost::Started { epoch, pid: child.id() });
        self.running().insert(epoch, child);
        std::thread::Builder::new()
            .stack_size(128 << 10)
            .spawn(move || watcher.watch(epoch, pid, errors))
            .map(drop)
    }

    fn watch(&self, epoch: u64, pid: Pid, errors: Option<ChildStderr>) {
        let tail = errors.map(read_tail).unwrap_or_default();
        // Left unreaped, the id stays ours, so that `stop` can never hit another process.
        while let Err(rustix::io::Errno::INTR) =
            rustix::process::waitid(WaitId::Pid(pid), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT)
        {}
        self.stop(epoch);
        let child = self.running().remove(&epoch);
        let status = child.and_then(|mut child| child.wait().ok());
        let mut report =
            status.map_or_else(|| "it ended".to_owned(), |status| format!("it ended with {status}"));
        for line in String::from_utf8_lossy(&tail).lines() {
            report.extend(["\n  | ", &line.replace(char::is_control, " ")]);
        }
        (self.report)(FromHost::Ended { epoch, report });
    }

    pub fn stop(&self, epoch: u64) {
        if let Some(child) = self.running().get(&epoch) {
            rustix::process::kill_process_group(Pid::from_child(child), Signal::KILL).ok();
        }
    }

    /// Returns once they are reaped, or after a short wait for one that the kernel will not let go.
    pub fn stop_all(&self) {
        let epochs: Vec<u64> = self.running().keys().copied().collect();
        epochs.into_iter().for_each(|epoch| self.stop(epoch));
        self.wait_for_all();
    }

    /// Closes the child's pipe, as the end of this process would.
    pub fn dismiss(&self, epoch: u64) {
        self.running().entry(epoch).and_modify(|child| child.stdin = None);
    }

    /// Waits briefly for them to end.
    pub fn dismiss_all(&self) {
        self.running().values_mut().for_each(|child| child.stdin = None);
        self.wait_for_all();
    }

    fn wait_for_all(&self) {
        for _ in (0..10_000).take_while(|_| !self.running().is_empty()) {
            std::thread::sleep(Duration::from_micros(300));
        }
    }
}

fn read_tail(mut errors: ChildStderr) -> Vec<u8> {
    let (mut tail, mut buffer) = (Vec::new(), [0; TAIL]);
    while let Ok(len @ 1..) = errors.read(&mut buffer) {
        tail.extend_from_slice(&buffer[..len]);
        tail.drain(..tail.len().saturating_sub(TAIL));
    }
    tail
}
