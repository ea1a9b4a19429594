//! What this process asks of the system about itself, and how it starts others.

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use bs_diagnostic::{Kind, Result};
use rustix::process::{Resource, Rlimit};

/// It still works after an upgrade has replaced the file.
pub fn own_executable() -> PathBuf {
    std::env::current_exe().ok().filter(|path| path.exists()).unwrap_or_else(|| "/proc/self/exe".into())
}

pub fn machine_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Sets what `top` and `pgrep` show, which is otherwise the name of the file that was run.
pub fn name_process(name: &str) {
    std::fs::write("/proc/self/comm", name).ok();
}

/// A worker costs its parent three descriptors, and the usual soft limit is 1,024.
pub fn raise_file_limit() {
    let limit = rustix::process::getrlimit(Resource::Nofile);
    let wanted = limit.maximum.unwrap_or(u64::MAX).min(65_536);
    if limit.current.is_some_and(|current| current < wanted) {
        rustix::process::setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), ..limit }).ok();
    }
}

pub fn open_file_limit() -> Option<u64> {
    rustix::process::getrlimit(Resource::Nofile).current
}

/// Prints the error, if there is one, and gives the exit status.
pub fn report(outcome: Result<()>) -> u8 {
    let Some(error) = outcome.err().filter(|error| error.kind != Kind::ClosedPipe) else { return 0 };
    bs_protocol::tell(error.labelled());
    if error.kind == Kind::BadInput { 2 } else { 1 }
}

/// Runs `executable` under another name. `cargo run` builds one binary only, so each can act as the others.
pub fn command_named(name: &str, executable: &Path) -> Command {
    let mut command = Command::new(executable);
    command.arg0(name);
    command
}

/// They speed up a large model's start and its steps by a tenth or more. Only glibc takes notice.
pub fn ask_for_huge_pages(command: &mut Command) {
    const TUNABLES: &str = "GLIBC_TUNABLES";
    if std::env::var_os(TUNABLES).is_none() {
        command.env(TUNABLES, "glibc.malloc.hugetlb=1");
    }
}

/// Starts a process in a group of its own, where it misses the terminal's Ctrl-C and can be killed together
/// with its children. Its standard input gets `input`, and stays open.
pub fn spawn_detached(command: &mut Command, input: &str) -> io::Result<Child> {
    let mut child = command.process_group(0).stdin(Stdio::piped()).spawn()?;
    if let Some(stdin) = &mut child.stdin {
        // A child that has ended already is noticed where it is awaited.
        stdin.write_all(input.as_bytes()).ok();
    }
    Ok(child)
}
