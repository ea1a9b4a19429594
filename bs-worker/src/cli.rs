//! The command line of `bs-worker`, and of any executable that is asked to act as one.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use bs_protocol::{Key, Role, check_host_name, parse_address, tell};
use clap::Parser;

use crate::os::system::{machine_name, name_process};
use crate::text_worker::Body;
use crate::{Program, host, keeper, springs, worker};

const FAILED: u8 = 1;
const BAD_INPUT: u8 = 2;

/// Lend this machine to a server, or be one body of a text chain
#[derive(Parser)]
#[command(name = "bs-worker", version, arg_required_else_help = true)]
#[command(
    override_usage = "bs-worker --join ADDR [--name NAME] [--slots N] [--key-file FILE]\n       bs-worker ID MASS POSITION VELOCITY LEFT RIGHT"
)]
#[command(
    after_help = "Examples:\n  bs-worker --join lab1:5678 --key-file lab.key\n  bs-worker -1 1.0 1.0 0.0 0.1 0.1"
)]
struct Cli {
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
    /// The launcher whose environment gives the name, the slots and the number of hosts
    #[arg(long, hide = true, value_parser = ["slurm", "mpi"])]
    launched_by: Option<String>,
    /// ID MASS POSITION VELOCITY LEFT RIGHT. An empty spring is none; ID -1 runs alone and prints its motion
    #[arg(conflicts_with = "join", num_args = 1..=6, allow_negative_numbers = true, trailing_var_arg = true)]
    body: Vec<String>,
}

/// The `main` of `bs-worker`.
pub fn main() -> ExitCode {
    let program = springs::program();
    ExitCode::from(serve_if_asked(&program).unwrap_or_else(|| run(&program, Cli::parse())))
}

pub(crate) fn serve_if_asked(program: &Program) -> Option<u8> {
    let arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
    match (arguments.first()?.to_str()?, &arguments[1..]) {
        (worker::FLAG, [address, epoch]) => {
            name_process("bs-worker");
            Some(status_of(worker::serve(program, address.to_str()?, epoch.to_str()?.parse().ok()?), FAILED))
        }
        (keeper::FLAG, [key_copy, launcher, rest @ ..]) => Some(
            keeper::keep(key_copy.as_ref(), launcher, rest)
                .unwrap_or_else(|error| status_of(Err(error), FAILED)),
        ),
        (flag, _) if flag == "--join" || flag.starts_with("--join=") => Some(run(program, Cli::parse())),
        _ => None,
    }
}

fn status_of(outcome: Result<(), String>, failure: u8) -> u8 {
    outcome.inspect_err(|error| tell(format_args!("error: {error}"))).map_or(failure, |()| 0)
}

fn run(program: &Program, cli: Cli) -> u8 {
    let Some(address) = &cli.join else {
        return match Body::parse(&cli.body) {
            Ok(body) => status_of(body.serve(), FAILED),
            Err(cause) => {
                status_of(Err(format!("{cause}\n  help: as in bs-worker -1 1.0 1.0 0.0 0.1 \"\"")), BAD_INPUT)
            }
        };
    };
    if cli.launched_by.as_deref() == Some("slurm") {
        // Slurm sends SIGTERM to a whole job at once. The host must outlast it, for the client's checkpoint.
        signal_hook::flag::register(signal_hook::consts::SIGTERM, Arc::default()).ok();
    }
    match cli.key_file.as_deref().map(Key::read).transpose() {
        Ok(key) => status_of(host::join(program, address, key.as_ref(), cli.role()), FAILED),
        Err(error) => status_of(Err(error.to_string()), BAD_INPUT),
    }
}

impl Cli {
    fn role(&self) -> Role {
        let first_set =
            |names: &[&str]| names.iter().find_map(|name| std::env::var(name).ok()?.parse::<usize>().ok());
        // Each task or rank is a host, so several may share a machine.
        let (place, slots, company) = match self.launched_by.as_deref() {
            Some("slurm") => (
                first_set(&["SLURM_LOCALID"]),
                first_set(&["SLURM_CPUS_PER_TASK"]).unwrap_or(1),
                first_set(&["SLURM_STEP_NUM_TASKS"]),
            ),
            Some(_) => (
                first_set(&["OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID"]),
                1,
                first_set(&["OMPI_COMM_WORLD_SIZE", "PMI_SIZE"]),
            ),
            None => (None, std::thread::available_parallelism().map_or(1, usize::from), None),
        };
        let name = self.name.clone().unwrap_or_else(|| match place {
            Some(place @ 1..) => format!("{}-{}", machine_name(), place + 1),
            _ => machine_name(),
        });
        Role::Host {
            name,
            slots: self.slots.map_or(slots, |slots| slots as usize),
            company: company.unwrap_or(0),
        }
    }
}
