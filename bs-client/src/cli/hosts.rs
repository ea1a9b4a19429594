//! `bs-client status`, `drain`, `move` and `cancel`

use std::io::Write;
use std::path::PathBuf;

use bs_diagnostic::Result;
use bs_formats::output::write_to;
use bs_protocol::{DEFAULT_ADDRESS, Request, Status, parse_address};

use super::caller::Caller;
use crate::connection::Server;

#[derive(clap::Args)]
struct RunningServer {
    /// The server's address
    #[arg(long, value_name = "ADDR", value_parser = parse_address, default_value = DEFAULT_ADDRESS)]
    server: String,
    /// A copy of the server's key file, if it has one
    #[arg(long, value_name = "FILE")]
    key_file: Option<PathBuf>,
}

impl RunningServer {
    fn ask<T: serde::de::DeserializeOwned>(&self, request: &Request) -> Result<T> {
        Server::Running { address: self.server.clone(), key_file: self.key_file.clone() }.ask(request)
    }
}

/// List a server's hosts, runs and workers
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bs-client status --server lab1:5678 --key-file lab.key")]
pub(crate) struct StatusArgs {
    /// Print JSON in place of tables
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    server: RunningServer,
}

/// Move all work off a host, and let it exit
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bs-client drain lab2 --server lab1:5678 --key-file lab.key")]
pub(crate) struct DrainArgs {
    /// The host's name, as in `status`
    host: String,
    #[command(flatten)]
    server: RunningServer,
}

/// Move one worker to another host
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bs-client move 3 lab2 --server lab1:5678 --key-file lab.key")]
pub(crate) struct MoveArgs {
    /// The worker's id, as in `status`
    worker: u64,
    /// The host's name
    host: String,
    #[command(flatten)]
    server: RunningServer,
}

/// End a run or a sweep, also one that is still setting up
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bs-client cancel 2 --server lab1:5678 --key-file lab.key")]
pub(crate) struct CancelArgs {
    /// The run's id, as in `status`
    run: u64,
    #[command(flatten)]
    server: RunningServer,
}

pub(crate) fn status(args: StatusArgs, caller: &dyn Caller) -> Result<()> {
    let status: Status = args.server.ask(&Request::Status)?;
    if let Some(receiver) = caller.receiver() {
        receiver.value("status", serde_json::json!(status));
        return Ok(());
    }
    write_to(None, |out| match args.json {
        true => writeln!(out, "{}", serde_json::to_string(&status)?),
        false => print_tables(out, &status),
    })
}

pub(crate) fn drain(args: DrainArgs) -> Result<()> {
    args.server.ask::<Result<()>>(&Request::Drain { host: args.host })?
}

pub(crate) fn move_worker(args: MoveArgs) -> Result<()> {
    args.server.ask::<Result<()>>(&Request::Move { worker: args.worker, host: args.host })?
}

pub(crate) fn cancel(args: CancelArgs) -> Result<()> {
    args.server.ask::<Result<()>>(&Request::Cancel { run: args.run })?
}

fn print_tables(out: &mut dyn Write, status: &Status) -> std::io::Result<()> {
    let hosts = status.hosts.iter().map(|host| {
        [
            host.name.clone(),
            host.slots.to_string(),
            host.workers.to_string(),
            if host.draining { "draining" } else { "ready" }.to_owned(),
        ]
    });
    match status.hosts.is_empty() {
        true => writeln!(out, "no hosts")?,
        false => print_table(out, ["host", "slots", "workers", "state"], hosts.collect())?,
    }
    if status.runs.is_empty() {
        writeln!(out, "\nno runs")?;
    }
    for run in &status.runs {
        if run.setting_up {
            writeln!(out, "\nrun {}: setting up", run.id)?;
            continue;
        }
        writeln!(out, "\nrun {}: step {}, recoveries {}", run.id, run.step, run.recoveries)?;
        let workers = run.workers.iter().map(|worker| {
            [worker.id.to_string(), worker.host.clone(), worker.pid.to_string(), worker.bodies.to_string()]
        });
        print_table(out, ["worker", "host", "pid", "bodies"], workers.collect())?;
    }
    Ok(())
}

fn print_table(out: &mut dyn Write, header: [&str; 4], mut rows: Vec<[String; 4]>) -> std::io::Result<()> {
    rows.insert(0, header.map(str::to_owned));
    let widths =
        [0, 1, 2, 3].map(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    rows.iter().try_for_each(|row| {
        let cells: Vec<String> =
            row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        writeln!(out, "{}", cells.join("  ").trim_end())
    })
}
