//! A process that runs a launcher (ssh, srun, mpirun) and ends it when the server ends, even by SIGKILL.
//! A launcher whose hosts have joined ends with them; one that still queues or dials would stay.

use std::convert::Infallible;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::Path;
use std::process::Command;
use std::sync::mpsc;
use std::time::Duration;

use bs_os::{ProcessTree, command_named, own_executable, spawn_tree};
use bs_protocol::Key;

use super::children::read_key_and_follow_parent;

pub(crate) const FLAG: &str = "--bodyspring-watchdog";
const KEY_COPY_PREFIX: &str = ".bodyspring-";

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

/// Exits with the launcher's status.
pub(crate) fn run(key_copy: &Path, launcher: &OsStr, arguments: &[OsString]) -> io::Result<Infallible> {
    let (started, tree) = mpsc::channel::<ProcessTree>();
    let key_copy = key_copy.to_owned();
    let key_line = read_key_and_follow_parent(move || {
        if is_key_copy(&key_copy) {
            std::fs::remove_file(key_copy).ok();
        }
        let Ok(mut tree) = tree.recv() else { return };
        // Hosts get the first second to leave by themselves.
        std::thread::sleep(Duration::from_secs(1));
        tree.terminate();
        std::thread::sleep(Duration::from_secs(3));
        tree.kill();
    })?;
    let (mut child, tree) = spawn_tree(Command::new(launcher).args(arguments), &key_line)?;
    started.send(tree).ok();
    // Waiting closes its standard input.
    std::process::exit(child.wait()?.code().unwrap_or(1))
}
