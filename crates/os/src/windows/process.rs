//! This process, and the job objects of those that it starts.

use std::io;
use std::os::windows::io::AsRawHandle;
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::{panic, thread};

use win32job::{ExtendedLimitInfo, Job, JobError};

/// A process that starts with this flag ignores Ctrl-C.
const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
const LARGE_STACK: usize = 8 << 20;

pub fn own_executable() -> PathBuf {
    std::env::current_exe().unwrap_or_default()
}

pub fn machine_name() -> String {
    sysinfo::System::host_name().unwrap_or_else(|| "localhost".into())
}

/// A process always has its file's name.
pub fn name_process(_name: &str) {}

/// The main thread has only 1 MiB.
pub fn with_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(LARGE_STACK).spawn_scoped(scope, work);
        let ended = thread.expect("a process that has just started can start a thread").join();
        ended.unwrap_or_else(|cause| panic::resume_unwind(cause))
    })
}

/// Backslashes stay, as paths need. Only double quotes group words, and the last may be left open.
pub fn split_command(text: &str) -> Option<Vec<String>> {
    Some(winsplit::split(text))
}

pub fn command_named(_name: &str, executable: &Path) -> Command {
    Command::new(executable)
}

pub(crate) fn spawn_in_own_group(command: &mut Command) -> io::Result<Child> {
    command.creation_flags(CREATE_NEW_PROCESS_GROUP).spawn()
}

/// Windows kills the job's processes when its handle closes, as it also does when this process is killed.
pub struct ProcessTree(Option<Job>);

impl ProcessTree {
    pub(crate) fn of(child: &mut Child) -> io::Result<ProcessTree> {
        match job_with(child) {
            Ok(job) => Ok(ProcessTree(Some(job))),
            // A process that has ended can join no job.
            Err(_) if child.try_wait()?.is_some() => Ok(ProcessTree(None)),
            Err(error) => child.kill().and(Err(error.into())),
        }
    }

    /// There is no way to ask.
    pub fn terminate(&mut self) {
        self.kill();
    }

    pub fn kill(&mut self) {
        drop(self.0.take());
    }
}

fn job_with(child: &Child) -> Result<Job, JobError> {
    let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?;
    job.assign_process(child.as_raw_handle() as isize)?;
    Ok(job)
}

pub fn await_end(child: &mut Child) {
    child.wait().ok();
}
