//! The command line of `bs-worker`, and of any executable that is asked to act as one.

use std::ffi::OsString;
use std::path::PathBuf;

use bs_diagnostic::{Diagnostic, Result};
use bs_protocol::{Greeting, Key, Role, check_host_name, parse_address};
use clap::Parser;

use crate::os::{
    WORKER_FLAG, ignore_termination, name_process, raise_file_limit, report, spare, watchdog,
    with_large_stack,
};
use crate::program::Program;
use crate::{host, launched, worker};

/// Lend this machine to a server, or be one body of a text chain
#[derive(Parser)]
#[command(name = "bs-worker", version, arg_required_else_help = true)]
#[command(
    override_usage = "bs-worker --join ADDR [--name NAME] [--slots N] [--key-file FILE] [--stay]\n       bs-worker ID MASS POSITION VELOCITY LEFT RIGHT"
)]
#[command(
    after_help = "Examples:\n  bs-worker --join lab1:5678 --key-file lab.key\n  bs-worker -1 1.0 1.0 0.0 0.1 0.1"
)]
pub(crate) struct Cli {
    /// Join the server at this address as a host, and start workers when it asks
    #[arg(long, value_name = "ADDR", value_parser = parse_address, required_unless_present = "body")]
    join: Option<String>,
    /// The host's name [default: this machine's]
    #[arg(long, requires = "join", value_parser = check_host_name)]
    name: Option<String>,
    /// How many workers suit this host; a guide, not a cap [default: its cores]
    #[arg(long, value_name = "N", requires = "join", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    slots: Option<u32>,
    /// A copy of the server's key file, or - for standard input
    #[arg(long, value_name = "FILE", requires = "join")]
    key_file: Option<PathBuf>,
    /// Keep dialling a server that is absent or restarts, until this host is drained
    #[arg(long, requires = "join")]
    stay: bool,
    /// The launcher whose environment gives the name, the slots and the number of hosts
    #[arg(long, hide = true, value_parser = ["slurm", "mpi"])]
    launched_by: Option<String>,
    /// ID MASS POSITION VELOCITY LEFT RIGHT. An empty spring is none; ID -1 runs alone and prints its motion
    #[arg(conflicts_with = "join", num_args = 1..=6, allow_negative_numbers = true, trailing_var_arg = true)]
    pub(crate) body: Vec<String>,
}

impl Program {
    /// If this process was started as a worker, or with `--join ADDR` first as a host, serves and exits.
    /// Otherwise returns at once.
    pub fn serve_if_asked(self) {
        if let Some(outcome) = serve_if_asked(&self) {
            std::process::exit(report(outcome).into());
        }
    }
}

/// None unless the first argument asks this process to be a worker, a watchdog or a host.
fn serve_if_asked(program: &Program) -> Option<Result<()>> {
    let arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
    match (arguments.first()?.to_str()?, &arguments[1..]) {
        (WORKER_FLAG, [address, epoch]) => {
            let (address, mut given) = (address.to_str()?, epoch.to_str()?.parse().ok());
            if epoch == spare::SPARE {
                name_process("bs-spare");
                given = spare::await_epoch().or_else(|| std::process::exit(0));
            }
            name_process("bs-worker");
            let epoch = given?;
            Some(with_large_stack(|| worker::serve(program, address, epoch)))
        }
        (watchdog::FLAG, [key_copy, launcher, rest @ ..]) => {
            let Err(error) = watchdog::run(key_copy.as_ref(), launcher, rest);
            Some(Err(Diagnostic::failure(format!("cannot run {}: {error}", launcher.display()), "")))
        }
        (flag, _) if flag == "--join" || flag.starts_with("--join=") => Cli::parse().join(program.name),
        _ => None,
    }
}

impl Cli {
    /// Serves as a host of `program`. None without `--join`.
    pub(crate) fn join(&self, program: &str) -> Option<Result<()>> {
        let address = self.join.as_ref()?;
        if self.launched_by.as_deref() == Some("slurm") {
            // Slurm sends SIGTERM to a whole job at once. The host must outlast it, for the client's checkpoint.
            ignore_termination();
        }
        raise_file_limit();
        let key = self.key_file.as_deref().map(Key::read).transpose();
        Some(key.and_then(|key| {
            host::join(address, key.as_ref(), &Greeting::new(program, self.role()), self.stay)
        }))
    }

    fn role(&self) -> Role {
        launched::role(self.launched_by.as_deref(), self.name.clone(), self.slots.map(|slots| slots as usize))
    }
}
