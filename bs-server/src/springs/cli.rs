//! The command line of `bs-server`.

use std::io::Write;
use std::process::ExitCode;
use std::time::Duration;

use bs_protocol::{DEFAULT_ADDRESS, Key, tell};
use clap::Parser;
use tokio::signal::unix::{SignalKind, signal};

use super::{open_cluster, private};
use crate::journal::Detail;
use crate::{Cluster, ClusterOptions, Error, report};

/// The exit status after Ctrl-C or SIGTERM.
pub const INTERRUPTED: u8 = 130;

/// Serve simulations: own each model's topology, and start its workers on the hosts
#[derive(Parser)]
#[command(name = "bs-server", version)]
#[command(mut_arg("listen", |listen| listen.help(format!("The address to listen on; port 0 takes a free one [default: {DEFAULT_ADDRESS}]"))))]
#[command(
    after_help = "Examples:\n  bs-server\n  bs-server --listen 0.0.0.0:5678 --key-file lab.key\n  bs-server --worker-command 'python3 examples/worker.py'"
)]
pub(super) struct Cli {
    /// The program that computes each body of a text chain, split as a shell would and run without one
    #[arg(long, value_name = "CMD", conflicts_with = "key_file")]
    worker_command: Option<String>,
    /// Print each message, in words, on standard error
    #[arg(long)]
    trace: bool,
    #[command(flatten)]
    pub(super) cluster: ClusterOptions,
}

/// The `main` of `bs-server`.
pub fn main() -> ExitCode {
    serve_if_asked();
    match serve(&Cli::parse()) {
        Ok(()) => ExitCode::from(INTERRUPTED),
        failed => report(failed),
    }
}

/// If this process was started as a worker, a host or a client's private server, serves and exits.
pub fn serve_if_asked() {
    bs_worker::springs::program().serve_if_asked();
    private::serve_if_asked();
}

fn serve(cli: &Cli) -> Result<(), Error> {
    let split = |text: &String| {
        shlex::split(text).filter(|words| !words.is_empty()).ok_or_else(|| {
            Error::bad_input(
                "--worker-command is empty, or has an unclosed quote\n  help: quote it as for a shell",
            )
        })
    };
    let worker_command = cli.worker_command.as_ref().map(split).transpose()?;
    let key = cli.cluster.key_file.as_deref().map(Key::read_or_create).transpose()?;
    let printed = if cli.trace { Detail::Trace } else { Detail::Notes };
    let cluster = open_cluster(&cli.cluster, DEFAULT_ADDRESS, key, printed, worker_command)?;
    let ended = cluster.runtime.block_on(async {
        let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
        announce(&cluster);
        if cluster.shared.key.is_none() {
            tell("note: this server has no key, so it trusts every user of this machine; --key-file gives it one");
        }
        tokio::select! {
            _ = interrupt.recv() => Ok(()),
            _ = terminate.recv() => Ok(()),
            Err(error) = cluster.shared.wait_for_launch() => Err(error),
        }
    });
    shut_down(cluster);
    ended
}

pub(super) fn announce(cluster: &Cluster) {
    writeln!(std::io::stdout(), "listening on {}", cluster.address).ok();
}

pub(super) fn shut_down(cluster: Cluster) {
    // A session may be deep in a long solve, which nothing can cancel.
    let give_up = || {
        std::thread::sleep(Duration::from_secs(5));
        std::process::exit(INTERRUPTED.into());
    };
    std::thread::Builder::new().spawn(give_up).ok();
    drop(cluster);
}
