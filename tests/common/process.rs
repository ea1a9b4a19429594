//! Processes that run beside a test, and end with it.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::os::unix::fs::FileExt;
use std::process::{Child, Command};
use std::str::FromStr;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use super::{Done, SERVER, Scratch, WORKER, until};

/// Its output goes to files, so that it never waits for a reader.
pub struct Process {
    child: Child,
    output: [File; 2],
}

impl Process {
    pub fn start(mut command: Command) -> Process {
        let output = [(); 2].map(|()| tempfile::tempfile().unwrap());
        command.stdout(output[0].try_clone().unwrap()).stderr(output[1].try_clone().unwrap());
        Process { child: command.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}")), output }
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn signal(&self, signal: Signal) {
        send_signal(self.pid(), signal);
    }

    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    fn so_far(&self, stream: usize) -> String {
        let mut bytes = vec![0; self.output[stream].metadata().unwrap().len() as usize];
        self.output[stream].read_exact_at(&mut bytes, 0).unwrap();
        String::from_utf8_lossy(&bytes).into_owned()
    }

    pub fn stdout(&self) -> String {
        self.so_far(0)
    }

    pub fn stderr(&self) -> String {
        self.so_far(1)
    }

    #[track_caller]
    pub fn finish(mut self) -> Done {
        let status = until("the process ends", || self.child.try_wait().unwrap());
        let done = Done { status: status.code(), stdout: self.stdout(), stderr: self.stderr() };
        assert!(!done.stderr.contains("panicked"), "{}", done.stderr);
        done
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

pub fn send_signal(pid: u32, signal: Signal) {
    kill_process(Pid::from_raw(pid as i32).unwrap(), signal).ok();
}

/// A field of /proc/PID/stat, counted from the one after the name.
fn stat<T: FromStr>(pid: u32, index: usize) -> Option<T> {
    let line = std::fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    line.rsplit_once(") ")?.1.split(' ').nth(index)?.parse().ok()
}

/// A zombie is not.
pub fn alive(pid: u32) -> bool {
    !matches!(stat(pid, 0), None | Some('Z' | 'X'))
}

pub fn parent_of(pid: u32) -> u32 {
    stat(pid, 1).expect("the process exists")
}

/// Whether it has computed for five clock ticks, far longer than it takes to start.
pub fn is_busy(pid: u32) -> bool {
    stat(pid, 11).is_some_and(|ticks: u64| ticks >= 5)
}

pub struct Server<'a> {
    scratch: &'a Scratch,
    pub process: Process,
    pub address: String,
    /// `--key-file` and its path, if the server has one.
    key: Vec<String>,
}

impl<'a> Server<'a> {
    /// On a free port of loopback.
    pub fn start(scratch: &'a Scratch, args: &[&str]) -> Server<'a> {
        Server::of(scratch, scratch.command(SERVER, &[&["--listen", "127.0.0.1:0"], args].concat()))
    }

    pub fn of(scratch: &'a Scratch, command: Command) -> Server<'a> {
        let key = command
            .get_args()
            .skip_while(|&arg| arg != "--key-file")
            .take(2)
            .map(|arg| arg.to_str().unwrap().to_owned())
            .collect();
        let mut process = Process::start(command);
        let address = until("the server listens", || {
            assert!(process.is_running(), "{}", process.stderr());
            Some(process.stdout().strip_prefix("listening on ")?.split_once('\n')?.0.to_owned())
        });
        Server { scratch, process, address, key }
    }

    /// `args`, and what a client needs to reach this server.
    pub fn args<'s>(&'s self, args: &[&'s str]) -> Vec<&'s str> {
        args.iter()
            .copied()
            .chain(["--server", &self.address])
            .chain(self.key.iter().map(String::as_str))
            .collect()
    }

    pub fn client(&self, args: &[&str]) -> Done {
        self.scratch.client(&self.args(args))
    }

    pub fn status(&self) -> Value {
        serde_json::from_str(&self.client(&["status", "--json"]).expect(0).stdout).unwrap()
    }

    pub fn hosts(&self) -> Vec<String> {
        self.status()["hosts"]
            .as_array()
            .unwrap()
            .iter()
            .map(|host| host["name"].as_str().unwrap().to_owned())
            .collect()
    }

    /// The id, host and process id of each worker of the first run.
    pub fn workers(&self) -> Vec<(u64, String, u32)> {
        let read = |worker: &Value| {
            (
                worker["id"].as_u64().unwrap(),
                worker["host"].as_str().unwrap().to_owned(),
                worker["pid"].as_u64().unwrap() as u32,
            )
        };
        self.status()["runs"][0]["workers"]
            .as_array()
            .map_or_else(Vec::new, |workers| workers.iter().map(read).collect())
    }

    pub fn step(&self) -> Option<u64> {
        self.status()["runs"][0]["step"].as_u64()
    }

    /// Returns once the host has joined.
    pub fn join(&self, name: &str) -> Process {
        self.join_with(name, &[])
    }

    pub fn join_with(&self, name: &str, options: &[&str]) -> Process {
        let key = Vec::from_iter(self.key.iter().map(String::as_str));
        let host =
            self.scratch.start(WORKER, &[&["--join", &self.address, "--name", name], options, &key].concat());
        until("the host joins", || self.hosts().iter().any(|host| host == name).then_some(()));
        host
    }

    pub fn dial(&self) -> Talk {
        let socket = TcpStream::connect(&self.address).unwrap();
        socket.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
        Talk(BufReader::new(socket))
    }
}

impl Drop for Server<'_> {
    fn drop(&mut self) {
        let errors = self.process.stderr();
        assert!(!errors.contains("panicked") || std::thread::panicking(), "{errors}");
    }
}

/// A text connection.
pub struct Talk(pub BufReader<TcpStream>);

impl Talk {
    /// Sends `lines`, and returns the next line of the answer; empty if the server has hung up.
    pub fn ask(&mut self, lines: &str) -> String {
        self.0.get_mut().write_all(lines.as_bytes()).ok();
        let mut line = String::new();
        self.0.read_line(&mut line).ok();
        line.trim().to_owned()
    }

    #[track_caller]
    pub fn state(&mut self, lines: &str) -> Vec<f64> {
        let line = self.ask(lines);
        let numbers = line.strip_prefix("STATE ").unwrap_or_else(|| panic!("not a STATE: {line}"));
        numbers.split(' ').map(|number| number.parse().unwrap()).collect()
    }
}
