//! Starts processes, reports how they end, and leaves none behind.
//!
//! A child of ours reads one line with the key, or an empty one. Its standard input then stays open for as long
//! as its parent lives, so it notices even a SIGKILL of the parent.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::io::{self, BufRead, BufReader, Read};
use std::ops::ControlFlow;
use std::process::{Child, ChildStderr, ChildStdin, Command, Stdio};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bs_os::{ProcessTree, ask_for_huge_pages, await_end, command_named, own_executable, spawn_tree};
use bs_protocol::{FromHost, Key, ToHost};

use super::memory::spare_address_space;
use super::spare::{SPARE, Spare};

/// It takes over a user's executable, so it must be no option that one could have.
pub(crate) const WORKER_FLAG: &str = "--bodyspring-worker";
/// Bytes of a child's error output that are kept.
const TAIL: usize = 2000;
/// For a child that the kernel will not let go.
const EXIT_WAIT: Duration = Duration::from_millis(3500);

/// Each child is known by its epoch. Clones have the same children.
#[derive(Clone)]
pub struct Children {
    running: Arc<Mutex<HashMap<u64, Running>>>,
    spare: Arc<Mutex<Option<Spare>>>,
    one_has_ended: Arc<Condvar>,
    report: Arc<dyn Fn(FromHost) + Send + Sync>,
    overhear: Arc<dyn Fn(String) + Send + Sync>,
}

struct Running {
    tree: ProcessTree,
    stdin: Option<ChildStdin>,
}

impl Children {
    pub fn new(report: impl Fn(FromHost) + Send + Sync + 'static) -> Self {
        Children {
            running: Arc::default(),
            spare: Arc::default(),
            one_has_ended: Arc::default(),
            report: Arc::new(report),
            overhear: Arc::new(drop),
        }
    }

    /// `overhear` gets each line of the children's error output as it comes.
    #[must_use]
    pub fn overheard_by(self, overhear: impl Fn(String) + Send + Sync + 'static) -> Self {
        Children { overhear: Arc::new(overhear), ..self }
    }

    fn running(&self) -> MutexGuard<'_, HashMap<u64, Running>> {
        self.running.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Starts or stops a worker for the server at `address`. Breaks when the host is to leave.
    pub fn obey(&self, order: &ToHost, address: &str, key: Option<&Key>) -> ControlFlow<()> {
        match *order {
            ToHost::Start { epoch } => {
                match self.spare().take().and_then(|it| it.employ(epoch, &key_line(key))) {
                    Some(Spare { child, tree }) => {
                        self.report_failure(epoch, "bs-worker".as_ref(), self.adopt(epoch, child, tree))
                    }
                    None => self.start_ours(epoch, worker_command(address, &epoch.to_string()), key),
                }
            }
            ToHost::Stop { epoch } => self.stop(epoch),
            ToHost::Ping { number } => (self.report)(FromHost::Pong { number }),
            ToHost::Leave | ToHost::Drained => return ControlFlow::Break(()),
        }
        ControlFlow::Continue(())
    }

    fn spare(&self) -> MutexGuard<'_, Option<Spare>> {
        self.spare.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Has the next worker for the server at `address` started already. If that fails, it is tried again when wanted.
    pub fn keep_a_spare(&self, address: &str) {
        let mut spare = self.spare();
        if spare.is_none() {
            *spare = spawn(&mut worker_command(address, SPARE), "")
                .ok()
                .map(|(child, tree)| Spare { child, tree });
        }
    }

    /// For a child that calls `read_key_and_follow_parent`.
    pub fn start_ours(&self, epoch: u64, command: Command, key: Option<&Key>) {
        self.start(epoch, command, &key_line(key));
    }

    /// A child that cannot start is reported as one that has ended.
    pub fn start(&self, epoch: u64, mut command: Command, input: &str) {
        let started = spawn(&mut command, input).and_then(|(child, tree)| self.adopt(epoch, child, tree));
        self.report_failure(epoch, command.get_program(), started);
    }

    fn report_failure(&self, epoch: u64, program: &OsStr, started: io::Result<()>) {
        if let Err(error) = started {
            self.stop(epoch);
            let report = format!("cannot start {}: {error}", program.display());
            (self.report)(FromHost::Ended { epoch, report });
        }
    }

    fn adopt(&self, epoch: u64, mut child: Child, tree: ProcessTree) -> io::Result<()> {
        (self.report)(FromHost::Started { epoch, pid: child.id() });
        self.running().insert(epoch, Running { tree, stdin: child.stdin.take() });
        let children = self.clone();
        let watch = move || children.watch(epoch, child);
        std::thread::Builder::new().stack_size(128 << 10).spawn(watch).map(drop)
    }

    fn watch(&self, epoch: u64, mut child: Child) {
        let tail = child.stderr.take().map(|errors| read_tail(errors, &*self.overhear)).unwrap_or_default();
        await_end(&mut child);
        self.stop(epoch);
        let status = self.running().remove(&epoch).and_then(|_| child.wait().ok());
        self.one_has_ended.notify_all();
        let mut report =
            status.map_or_else(|| "it ended".to_owned(), |status| format!("it ended with {status}"));
        for line in String::from_utf8_lossy(&tail).lines() {
            report.extend(["\n  | ", &line.replace(char::is_control, " ")]);
        }
        (self.report)(FromHost::Ended { epoch, report });
    }

    /// Kills the child, and its own children.
    pub fn stop(&self, epoch: u64) {
        self.running().entry(epoch).and_modify(|child| child.tree.kill());
    }

    /// Waits briefly for them to end.
    pub fn stop_all(&self) {
        self.running().values_mut().for_each(|child| child.tree.kill());
        self.wait_for_all();
    }

    /// Closes the child's standard input, as the end of this process would.
    pub fn dismiss(&self, epoch: u64) {
        self.running().entry(epoch).and_modify(|child| child.stdin = None);
    }

    /// Waits briefly for them to end.
    pub fn dismiss_all(&self) {
        self.running().values_mut().for_each(|child| child.stdin = None);
        self.wait_for_all();
    }

    fn wait_for_all(&self) {
        drop(self.one_has_ended.wait_timeout_while(self.running(), EXIT_WAIT, |running| !running.is_empty()));
    }
}

fn worker_command(address: &str, epoch: &str) -> Command {
    let mut command = command_named("bs-worker", &own_executable());
    ask_for_huge_pages(command.args([WORKER_FLAG, address, epoch]));
    spare_address_space(&mut command);
    command
}

fn key_line(key: Option<&Key>) -> String {
    key.map_or_else(|| "\n".to_owned(), Key::line)
}

fn spawn(command: &mut Command, input: &str) -> io::Result<(Child, ProcessTree)> {
    spawn_tree(command.stdout(Stdio::null()).stderr(Stdio::piped()), input)
}

fn read_tail(errors: ChildStderr, overhear: &dyn Fn(String)) -> Vec<u8> {
    let mut errors = BufReader::new(errors);
    let mut tail = Vec::new();
    while let Ok(len @ 1..) = errors.by_ref().take(TAIL as u64).read_until(b'\n', &mut tail) {
        overhear(String::from_utf8_lossy(&tail[tail.len() - len..]).trim().replace(char::is_control, " "));
        tail.drain(..tail.len().saturating_sub(TAIL));
    }
    tail
}

/// The child's side. Returns the line with the key, and calls `orphaned` when the parent has ended.
pub fn read_key_and_follow_parent(orphaned: impl FnOnce() + Send + 'static) -> io::Result<String> {
    let mut line = String::new();
    io::stdin().lock().read_line(&mut line)?;
    std::thread::Builder::new().spawn(|| {
        io::copy(&mut io::stdin().lock(), &mut io::sink()).ok();
        orphaned();
    })?;
    Ok(line)
}
