//! The server that a client starts for one run. It lives for as long as its standard input stays open.

use std::fmt;
use std::io::{self, BufRead, BufReader, Write};
use std::net::SocketAddr;
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::Duration;

use bs_diagnostic::{Diagnostic, Result};
use bs_protocol::Key;
use bs_worker::os::{ask_for_huge_pages, command_named, spare_address_space, spawn_detached};

use crate::cluster::reachable;
use crate::launch_commands::advertised;
use crate::options::ClusterOptions;

const FLAG: &str = "--bodyspring-server";

/// Dropping it ends the server and its workers.
pub struct PrivateServer {
    process: Child,
    pub address: String,
    /// What a host dials.
    pub advertised: String,
    pub key: Key,
    /// Where it listens, if the options suggest that the user means to reach it.
    pub note: Option<Diagnostic>,
}

impl PrivateServer {
    /// `executable` is `bs-server`, `bs-client`, or any other program that calls `serve_if_asked` first.
    pub fn start(executable: &Path, options: &ClusterOptions) -> Result<PrivateServer> {
        let broken = |error: io::Error| {
            Diagnostic::failure(
                format_args!("cannot start a server from {}: {error}", executable.display()),
                "name bs-server, bs-client, or a program that calls serve_if_asked before it prints anything; \
                 or start bs-server by hand, and pass --server",
            )
        };
        if is_asked() {
            // Each copy of this program would start another, without end.
            let cause = "this program was started as a server, and did not serve";
            let error = Diagnostic::failure(cause, "call serve_if_asked first thing in main");
            answer(Err(error.clone()));
            return Err(error);
        }
        options.check()?;
        let key = options.private_key()?;
        let mut command = command_named("bs-server", executable);
        ask_for_huge_pages(command.arg(FLAG).args(options.to_arguments()).stdout(Stdio::piped()));
        spare_address_space(&mut command);
        let process = spawn_detached(&mut command, &key.line()).map_err(broken)?;
        let mut server =
            PrivateServer { process, address: String::new(), advertised: String::new(), key, note: None };
        let address = server.read_answer().map_err(broken)??;
        server.address = reachable(address).to_string();
        server.advertised = advertised(options, address);
        server.note = (options.listen.is_some() || options.key_file.is_some())
            .then(|| Diagnostic::note(format_args!("the run's server is listening on {address}"), ""));
        Ok(server)
    }

    fn read_answer(&mut self) -> io::Result<Result<SocketAddr>> {
        let mut line = String::new();
        if let Some(stdout) = self.process.stdout.take() {
            BufReader::new(stdout).read_line(&mut line)?;
        }
        let cause = if line.is_empty() { "it ended at once" } else { "it did not answer as a server" };
        serde_json::from_str(&line).map_err(|_| io::Error::other(cause))
    }

    /// Returns when it has ended.
    pub fn end(&mut self) {
        self.process.stdin = None;
        let ended = (0..30_000).any(|_| {
            std::thread::sleep(Duration::from_micros(200));
            !matches!(self.process.try_wait(), Ok(None))
        });
        if !ended {
            self.process.kill().ok();
            self.process.wait().ok();
        }
    }
}

impl Drop for PrivateServer {
    fn drop(&mut self) {
        self.end();
    }
}

/// Without the key.
impl fmt::Debug for PrivateServer {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("PrivateServer").field(&self.address).finish()
    }
}

pub(super) fn is_asked() -> bool {
    std::env::args_os().nth(1).is_some_and(|first| first == FLAG)
}

/// The server's one line of output, in JSON: where it listens, or why it cannot.
pub(super) fn answer(outcome: Result<SocketAddr>) {
    writeln!(io::stdout(), "{}", serde_json::json!(outcome)).ok();
}
