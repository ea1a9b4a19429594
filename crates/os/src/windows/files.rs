//! Files, their names and their sharing modes.

use std::fs::File;
use std::io::{self, Write};
use std::os::windows::fs::OpenOptionsExt;
use std::path::{self, Component, Path, Prefix};

const FILE_SHARE_READ: u32 = 1;
const FILE_SHARE_DELETE: u32 = 4;
const ERROR_SHARING_VIOLATION: i32 = 32;

/// A lock would keep readers out too.
pub fn open_alone(path: &Path) -> io::Result<File> {
    let all_but_writers = FILE_SHARE_READ | FILE_SHARE_DELETE;
    File::options().write(true).create(true).truncate(false).share_mode(all_but_writers).open(path)
}

pub fn is_in_use(error: &io::Error) -> bool {
    error.raw_os_error() == Some(ERROR_SHARING_VIOLATION)
}

pub fn is_same_file(a: &Path, b: &Path) -> io::Result<bool> {
    same_file::is_same_file(a, b)
}

pub fn is_same_name(a: &Path, b: &Path) -> bool {
    a.as_os_str().eq_ignore_ascii_case(b)
}

/// In full, `NUL` and `CON` start with `\\.\`, as a named pipe does.
pub fn is_stream(path: &Path) -> bool {
    let is_among_devices = |full: &Path| match full.components().next() {
        Some(Component::Prefix(prefix)) => matches!(prefix.kind(), Prefix::DeviceNS(_)),
        _ => false,
    };
    unix_device(path).is_some() || path::absolute(path).is_ok_and(|full| is_among_devices(&full))
}

pub fn open_stream(path: &Path) -> io::Result<Box<dyn Write + Send>> {
    match unix_device(path) {
        Some(device) => Ok(device),
        None => Ok(Box::new(File::options().write(true).open(path)?)),
    }
}

/// The manual and the messages use these names, so they work here too.
fn unix_device(path: &Path) -> Option<Box<dyn Write + Send>> {
    match path.to_str()? {
        "/dev/stdout" => Some(Box::new(io::stdout())),
        "/dev/stderr" => Some(Box::new(io::stderr())),
        "/dev/null" => Some(Box::new(io::sink())),
        _ => None,
    }
}
