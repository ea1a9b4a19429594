//! The command lines of ssh, srun and mpirun, and the address that their hosts dial.

use std::net::SocketAddr;

use bs_diagnostic::{Diagnostic, Result};
use bs_protocol::parse_address;
use bs_worker::os::{machine_name, split_command};

use crate::error::Error;
use crate::options::{ClusterOptions, Launcher};

/// ssh refuses our command while the user's configuration names a `RemoteCommand`.
const SSH_OPTIONS: &str =
    "-T -o BatchMode=yes -o ConnectTimeout=20 -o ServerAliveInterval=10 -o RemoteCommand=none --";
/// These let the step outlive the loss of a task or a node.
const SRUN: &str = "srun --kill-on-bad-exit=0 --wait=0 --no-kill";
/// Open MPI would bind each rank to one core, and with it all the workers that the rank starts.
const MPIRUN: &str = "mpirun --bind-to none";

pub(crate) fn ssh_name(host: &str) -> String {
    format!("ssh to {host}")
}

pub(crate) fn advertised(options: &ClusterOptions, bound: SocketAddr) -> String {
    let port = bound.port();
    match &options.advertise {
        Some(address) if options.advertises_bare_ipv6() => format!("[{address}]:{port}"),
        Some(address) if parse_address(address).is_ok() => address.clone(),
        Some(name) => format!("{name}:{port}"),
        None if bound.ip().is_unspecified() => format!("{}:{port}", machine_name()),
        None => bound.to_string(),
    }
}

/// Each launcher's name and command line. The user's options come where they win over ours.
pub(crate) fn commands(options: &ClusterOptions, join: &[String]) -> Result<Vec<(String, Vec<String>)>> {
    let theirs = launch_options(options)?;
    let hosts = |flag: &str| {
        if options.hosts.is_empty() { Vec::new() } else { vec![flag.to_owned(), options.hosts.join(",")] }
    };
    let command = match options.launcher() {
        Launcher::Slurm => {
            [words(SRUN), inherited_from_job(&theirs), hosts("--nodelist"), theirs, task(join, "slurm")?]
                .concat()
        }
        Launcher::Mpi => [words(MPIRUN), hosts("-host"), theirs, task(join, "mpi")?].concat(),
        _ => {
            let login = |(place, host): (usize, &String)| {
                let repeats = options.hosts[..place].iter().filter(|&earlier| earlier == host).count();
                let name = if repeats == 0 { host.clone() } else { format!("{host}-{}", repeats + 1) };
                // ssh hands one line to a remote shell.
                let remote = shell_line(&[join, &["--name".into(), name.clone()]].concat())?;
                let command = [words("ssh"), theirs.clone(), words(SSH_OPTIONS), vec![host.clone(), remote]];
                Ok((ssh_name(&name), command.concat()))
            };
            return options.hosts.iter().enumerate().map(login).collect();
        }
    };
    Ok(vec![(command[0].clone(), command)])
}

fn words(text: &str) -> Vec<String> {
    text.split(' ').map(str::to_owned).collect()
}

/// The launcher reads these on this machine, so `~/` is the home folder here.
fn launch_options(options: &ClusterOptions) -> Result<Vec<String>> {
    let split = split_command(&options.launch_options.join(" ")).ok_or_else(|| {
        Diagnostic::new("--launch-options has an unclosed quote", "quote it as for a shell")
    })?;
    let expand = |word: String| match (word.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest).display().to_string(),
        _ => word,
    };
    Ok(split.into_iter().map(expand).collect())
}

/// What srun must be told about the job that it runs in.
fn inherited_from_job(theirs: &[String]) -> Vec<String> {
    let variable = |name| std::env::var(name).ok();
    // A step such as `srun --pty bash` holds the job's CPUs until it ends. srun refuses both options at once.
    let overlaps =
        variable("SLURM_STEP_ID").is_some() && !theirs.iter().any(|word| word.starts_with("--exclusive"));
    // In Slurm 22.05 to 23.02, srun reads only the second of these.
    let cpus = variable("SLURM_CPUS_PER_TASK").filter(|_| variable("SRUN_CPUS_PER_TASK").is_none());
    let cpus = cpus.map(|count| format!("--cpus-per-task={count}"));
    overlaps.then(|| "--overlap".into()).into_iter().chain(cpus).collect()
}

/// What each task or rank runs. srun and mpirun start no shell, and only one on the host knows its `~`.
fn task(join: &[String], launcher: &str) -> Result<Vec<String>> {
    let command = [join, &["--launched-by".into(), launcher.into()]].concat();
    if split_home(&command[0]).0.is_empty() {
        return Ok(command);
    }
    Ok(vec!["/bin/sh".into(), "-c".into(), format!("exec {}", shell_line(&command)?)])
}

/// Quotes everything but a home folder at the start.
fn shell_line(command: &[String]) -> Result<String> {
    let (home, path) = split_home(&command[0]);
    let quoted = shlex::try_join([path].into_iter().chain(command[1..].iter().map(String::as_str)));
    Ok(format!("{home}{}", quoted.map_err(Error::bad_input)?))
}

/// A leading `~/` or `~user/`, if there is one, and the rest.
fn split_home(path: &str) -> (&str, &str) {
    let user = path.strip_prefix('~').and_then(|rest| Some(rest.split_once('/')?.0));
    let user = user.filter(|user| user.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c)));
    path.split_at(user.map_or(0, |user| "~/".len() + user.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_advertised_address_always_has_a_port() {
        for (given, dialled, listened) in [
            ("lab1", "lab1:7", "0.0.0.0:0"),
            ("10.0.0.1:9", "10.0.0.1:9", "0.0.0.0:0"),
            ("2001:db8::5", "[2001:db8::5]:7", "[::]:0"),
            ("fe80::1%2", "[fe80::1%2]:7", "[::]:0"),
            ("[2001:db8::5]", "[2001:db8::5]:7", "[::]:0"),
            ("[2001:db8::5]:9", "[2001:db8::5]:9", "[::]:0"),
        ] {
            let (launch, advertise) = (Some(Launcher::Ssh), Some(given.into()));
            let options = ClusterOptions { launch, advertise, ..ClusterOptions::default() };
            assert_eq!(advertised(&options, "0.0.0.0:7".parse().unwrap()), dialled);
            assert_eq!(options.private_address(), listened);
        }
    }

    #[test]
    fn only_a_home_folder_is_left_to_the_shell() {
        let line = |path: &str| shell_line(&[path.into(), "~/x".into()]).unwrap();
        assert_eq!(line("~/a b"), "~/'a b' '~/x'");
        assert_eq!(line("~ann/w"), "~ann/w '~/x'");
        assert_eq!(line("~$(id)/w"), "'~$(id)/w' '~/x'");
    }
}
