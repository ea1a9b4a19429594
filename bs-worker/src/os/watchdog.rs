//! A process that runs a launcher (ssh, srun, mpirun) and ends it when the server ends, even by SIGKILL.
//! A launcher whose hosts have joined ends with them; one that still queues or dials would stay.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::Path;
use std::process::Command;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use bs_protocol::Key;
use rustix::process::{Pid, Signal};

use super::children::read_key_and_follow_parent;
use super::process::{command_named, own_executable, spawn_detached};

pub(crate) const FLAG: &str = "--bodyspring-watchdog";
const KEY_COPY_PREFIX: &str = ".bodyspring-";

/// After the server's end, when to send what. Hosts get the first second to leave by themselves.
const ESCALATION: [(Duration, Signal); 2] =
    [(Duration::from_secs(1), Signal::TERM), (Duration::from_secs(4), Signal::KILL)];

pub fn key_copy_name(port: u16) -> String {
    format!("{KEY_COPY_PREFIX}{}-{port}.key", std::process::id())
}

fn is_key_copy(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with(KEY_COPY_PREFIX) && path.is_file() && Key::read(path).is_ok()
}

/// `key_copy` is a file that must not outlast the server either.
pub fn watchdog_command(key_copy: Option<&Path>, launcher: &[String]) -> Command {
    let mut command = command_named("bs-worker", &own_executable());
    command.arg(FLAG).arg(key_copy.unwrap_or(Path::new(""))).args(launcher);
    command
}

/// Returns the launcher's exit status.
pub(crate) fn run(key_copy: &Path, launcher: &OsStr, arguments: &[OsString]) -> io::Result<i32> {
    let (server_lives, server_gone) = mpsc::channel::<()>();
    let key_copy = key_copy.to_owned();
    let key_line = read_key_and_follow_parent(move || {
        if is_key_copy(&key_copy) {
            std::fs::remove_file(key_copy).ok();
        }
        drop(server_lives);
    })?;
    let mut child = spawn_detached(Command::new(launcher).args(arguments), &key_line)?;
    child.stdin = None;
    let mut orphaned_at = None;
    let mut escalation = ESCALATION.into_iter().peekable();
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status.code().unwrap_or(1));
        }
        if server_gone.recv_timeout(Duration::from_millis(100)) == Err(RecvTimeoutError::Disconnected) {
            let orphaned_for = orphaned_at.get_or_insert_with(Instant::now).elapsed();
            if let Some((_, signal)) = escalation.next_if(|&(due, _)| orphaned_for >= due) {
                rustix::process::kill_process_group(Pid::from_child(&child), signal).ok();
            }
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}
