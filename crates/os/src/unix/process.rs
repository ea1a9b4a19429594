//! This process, and the groups of those that it starts.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::Mutex;

use rustix::io::Errno;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};

/// On Linux it still works after an upgrade has replaced the file.
pub fn own_executable() -> PathBuf {
    match std::env::current_exe() {
        Ok(path) if path.exists() || !cfg!(target_os = "linux") => path,
        _ => "/proc/self/exe".into(),
    }
}

pub fn machine_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}

/// Sets what Linux's `top` and `pgrep` show, which is otherwise the name of the file that was run.
pub fn name_process(name: &str) {
    if cfg!(target_os = "linux") {
        std::fs::write("/proc/self/comm", name).ok();
    }
}

/// For work on the main thread, which needs the 8 MiB of stack that it has here.
pub fn with_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    work()
}

/// The words of a command that a user typed. None if a quote is left open.
pub fn split_command(text: &str) -> Option<Vec<String>> {
    shlex::split(text)
}

/// Runs `executable` under another name. `cargo run` builds one binary only, so each can act as the others.
pub fn command_named(name: &str, executable: &Path) -> Command {
    let mut command = Command::new(executable);
    command.arg0(name);
    command
}

pub(crate) fn spawn_in_own_group(command: &mut Command) -> io::Result<Child> {
    // macOS makes a pipe, and only then marks it as not inherited. A child that another thread started in between
    // would hold it open, and hide its parent's end from the child that it belongs to.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = cfg!(target_os = "macos").then(|| ONE_AT_A_TIME.lock());
    command.process_group(0).spawn()
}

/// A child, and all that it starts.
pub struct ProcessTree(Pid);

impl ProcessTree {
    pub(crate) fn of(child: &mut Child) -> io::Result<ProcessTree> {
        Ok(ProcessTree(Pid::from_child(child)))
    }

    /// Asks them to end.
    pub fn terminate(&mut self) {
        kill_process_group(self.0, Signal::TERM).ok();
    }

    pub fn kill(&mut self) {
        kill_process_group(self.0, Signal::KILL).ok();
    }
}

/// Leaves the child unreaped, so that its id stays ours and its `ProcessTree` can never hit another process.
pub fn await_end(child: &mut Child) {
    let pid = Pid::from_child(child);
    while let Err(Errno::INTR) = waitid(WaitId::Pid(pid), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT) {}
}
