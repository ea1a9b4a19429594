//! The server that a client starts for one run. It lives for as long as its standard input stays open.

use std::io::{self, BufRead, BufReader, Write};
use std::net::SocketAddr;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use bs_diagnostic::{Diagnostic, Result};
use bs_protocol::Key;
use bs_worker::os::{ask_for_huge_pages, name_process};
use clap::Parser;
use tokio::signal::unix::{SignalKind, signal};

use super::cli::{Cli, shut_down};
use super::open_cluster;
use crate::cluster::reachable;
use crate::journal::Detail;
use crate::{ClusterOptions, Error};

const FLAG: &str = "--bodyspring-server";
/// A batch system sends SIGTERM to a whole job at once. The client gets this long to take its checkpoint.
const GRACE: Duration = Duration::from_secs(20);

/// Dropping it ends the server and its workers.
pub struct PrivateServer {
    process: Child,
    pub address: String,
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
                "start bs-server by hand, and pass --server",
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
        let mut command = Command::new(executable);
        command.arg0("bs-server").arg(FLAG).args(options.to_arguments());
        ask_for_huge_pages(&mut command);
        let process =
            command.process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().map_err(broken)?;
        let mut server = PrivateServer { process, address: String::new(), key, note: None };
        let address = server.greet().map_err(broken)??;
        server.address = reachable(address).to_string();
        server.note = (options.listen.is_some() || options.key_file.is_some())
            .then(|| Diagnostic::note(format_args!("the run's server is listening on {address}"), ""));
        Ok(server)
    }

    /// Hands over the key, and reads the server's `answer`.
    fn greet(&mut self) -> io::Result<Result<SocketAddr>> {
        let mut line = String::new();
        if let (Some(stdin), Some(stdout)) = (&mut self.process.stdin, self.process.stdout.take()) {
            stdin.write_all(self.key.line().as_bytes())?;
            BufReader::new(stdout).read_line(&mut line)?;
        }
        let cause = if line.is_empty() { "it ended at once" } else { "it did not answer as a server" };
        serde_json::from_str(&line).map_err(|_| io::Error::other(cause))
    }
}

impl Drop for PrivateServer {
    fn drop(&mut self) {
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

fn is_asked() -> bool {
    std::env::args_os().nth(1).is_some_and(|first| first == FLAG)
}

/// The server's one line of output, in JSON: where it listens, or why it cannot.
fn answer(outcome: Result<SocketAddr>) {
    writeln!(io::stdout(), "{}", serde_json::json!(outcome)).ok();
}

pub(super) fn serve_if_asked() {
    if is_asked() {
        name_process("bs-server");
        // The flag takes the place of the program's name.
        let ended = serve(&Cli::parse_from(std::env::args_os().skip(1)).cluster);
        std::process::exit(i32::from(ended.map_err(|error| answer(Err(error.into()))).is_err()));
    }
}

fn serve(options: &ClusterOptions) -> Result<(), Error> {
    let key = Key::read(Path::new("-"))?;
    let cluster = open_cluster(options, options.private_address(), Some(key), Detail::Nothing, None)?;
    let (alive, client_gone) = tokio::sync::oneshot::channel::<()>();
    std::thread::Builder::new().spawn(move || {
        io::copy(&mut io::stdin(), &mut io::sink()).ok();
        drop(alive);
    })?;
    cluster.runtime.block_on(async {
        let mut terminate = signal(SignalKind::terminate())?;
        answer(Ok(cluster.address));
        let terminated = async {
            terminate.recv().await;
            tokio::time::sleep(GRACE).await;
        };
        tokio::select! {
            _ = client_gone => Ok::<_, Error>(()),
            () = terminated => Ok(()),
        }
    })?;
    shut_down(cluster);
    Ok(())
}
