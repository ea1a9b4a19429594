//! What this process asks of the operating system about itself.

use std::path::PathBuf;

use rustix::process::{Resource, Rlimit};

/// It still works after an upgrade has replaced the file.
pub fn own_executable() -> PathBuf {
    std::env::current_exe().ok().filter(|path| path.exists()).unwrap_or_else(|| "/proc/self/exe".into())
}

pub fn machine_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}

/// What `top` and `pgrep` show, which is otherwise the name of the file that was run.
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

/// Prints the error, if there is one, and gives the exit status.
pub fn report(outcome: bs_diagnostic::Result<()>) -> u8 {
    use bs_diagnostic::Kind;
    let Some(error) = outcome.err().filter(|error| error.kind != Kind::ClosedPipe) else { return 0 };
    bs_protocol::tell(error.labelled());
    if error.kind == Kind::BadInput { 2 } else { 1 }
}
