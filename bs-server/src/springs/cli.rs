//! The command line of `bs-server`.

use std::env::consts::EXE_SUFFIX;
use std::io::Write;
use std::process::ExitCode;
use std::time::Duration;

use bs_diagnostic::Diagnostic;
use bs_protocol::{DEFAULT_ADDRESS, Key, SPRINGS, tell};
use bs_worker::os::{
    interruption, name_process, own_executable, read_key_and_follow_parent, split_command, termination,
};
use clap::Parser;
use futures_util::FutureExt;

use super::application::{Closing, application};
use super::private;
use crate::cluster::Cluster;
use crate::error::{Error, report};
use crate::options::ClusterOptions;
use crate::outbox::Detail;

/// The exit status after Ctrl-C or SIGTERM.
pub const INTERRUPTED: u8 = 130;
/// After SIGTERM, clients get this long for a checkpoint. A batch system sends it to a whole job at once.
const GRACE: Duration = Duration::from_secs(20);

/// Serve simulations: own each model's topology, and start its workers on the hosts
#[derive(Parser)]
#[command(name = "bs-server", version)]
#[command(mut_arg("listen", |listen| listen.help(format!("The address to listen on; port 0 takes a free one [default: {DEFAULT_ADDRESS}]"))))]
#[command(
    after_help = "Examples:\n  bs-server\n  bs-server --listen 0.0.0.0:5678 --key-file lab.key\n  bs-server --worker-command 'python3 examples/worker.py'"
)]
struct Cli {
    /// The program that computes each body of a text chain, split as a shell would and run without one
    #[arg(long, value_name = "CMD", conflicts_with = "key_file")]
    worker_command: Option<String>,
    /// Print each message, in words, on standard error
    #[arg(long)]
    trace: bool,
    #[command(flatten)]
    cluster: ClusterOptions,
}

/// The `main` of `bs-server`.
pub fn main() -> ExitCode {
    serve_if_asked();
    match serve(Cli::parse()) {
        Ok(()) => ExitCode::from(INTERRUPTED),
        failed => report(failed),
    }
}

/// If this process was started as a worker, a host or a client's private server, serves and exits.
pub fn serve_if_asked() {
    bs_worker::springs::program().serve_if_asked();
    if private::is_asked() {
        name_process("bs-server");
        // The flag takes the place of the program's name.
        let ended = serve_privately(Cli::parse_from(std::env::args_os().skip(1)));
        std::process::exit(i32::from(ended.map_err(|error| private::answer(Err(error.into()))).is_err()));
    }
}

fn serve(cli: Cli) -> Result<(), Error> {
    let key = cli.cluster.key_file.as_deref().map(Key::read_or_create).transpose()?;
    let printed = if cli.trace { Detail::Trace } else { Detail::Notes };
    serve_until(cli, DEFAULT_ADDRESS, key, printed, async |cluster, closing| {
        let (interrupted, terminated) = (interruption()?, termination()?);
        writeln!(std::io::stdout(), "listening on {}", cluster.address).ok();
        if cluster.shared.key.is_none() {
            let cause = "this server has no key, so it trusts every user of this machine";
            tell(Diagnostic::note(cause, "--key-file gives it one").labelled());
        }
        tokio::select! {
            _ = interrupted => Ok(()),
            _ = terminated.then(|_| {
                closing.send_replace(true);
                tokio::time::timeout(GRACE, closing.closed())
            }) => Ok(()),
            Err(error) = cluster.shared.wait_for_launch() => Err(error.into()),
        }
    })
}

fn serve_privately(cli: Cli) -> Result<(), Error> {
    let (client_lives, client_gone) = tokio::sync::oneshot::channel::<()>();
    let key = Key::parse(&read_key_and_follow_parent(|| drop(client_lives))?)?;
    let address = cli.cluster.private_address();
    serve_until(cli, address, Some(key), Detail::Nothing, async |cluster, closing| {
        let terminated = termination()?;
        cluster.shared.registry().is_private = true;
        private::answer(Ok(cluster.address));
        tokio::select! {
            _ = client_gone => Ok(()),
            () = terminated.then(|_| {
                closing.send_replace(true);
                tokio::time::sleep(GRACE)
            }) => Ok(()),
        }
    })
}

fn serve_until(
    Cli { worker_command, cluster: mut options, .. }: Cli,
    default_address: &str,
    key: Option<Key>,
    printed: Detail,
    end: impl AsyncFnOnce(&Cluster, &Closing) -> Result<(), Error>,
) -> Result<(), Error> {
    let unusable =
        || Diagnostic::new("--worker-command is empty, or has an unclosed quote", "quote it as for a shell");
    let split = |text: String| split_command(&text).filter(|words| !words.is_empty()).ok_or_else(unusable);
    let closing = Closing::new(false);
    let application = application(worker_command.map(split).transpose()?, closing.clone());
    // Where no `bs-worker` was built beside it, this executable joins in its place.
    let beside = own_executable().with_file_name(format!("bs-worker{EXE_SUFFIX}"));
    if options.is_remote() && beside.exists() {
        options.remote_worker.get_or_insert_with(|| beside.display().to_string());
    }
    let cluster = Cluster::open(SPRINGS, &options, default_address, key, printed, Some(application))?;
    let ended = cluster.runtime.block_on(end(&cluster, &closing));
    // Dropping the cluster waits for its sessions. One may be deep in a long solve, which nothing can cancel.
    let give_up = || {
        std::thread::sleep(Duration::from_secs(5));
        std::process::exit(INTERRUPTED.into());
    };
    std::thread::Builder::new().spawn(give_up).ok();
    ended
}
