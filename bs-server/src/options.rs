//! The options that say where workers run.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use bs_diagnostic::{Diagnostic, Result};
use bs_protocol::{Key, parse_address};
use clap::ValueEnum;

#[derive(Clone, Copy, Debug, Default, PartialEq, ValueEnum)]
pub(crate) enum Launcher {
    /// This machine is the one host
    #[default]
    Local,
    /// No host until one joins
    None,
    /// One login for each of --hosts
    Ssh,
    /// One host for each task of srun
    Slurm,
    /// One host for each rank of mpirun
    Mpi,
}

/// Where workers run. Flatten it into a `clap` command; its default is this machine alone.
#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Cluster options", about = None, long_about = None)]
pub struct ClusterOptions {
    /// How hosts are started [default: local]
    #[arg(long, value_enum, value_name = "HOW")]
    pub(crate) launch: Option<Launcher>,
    /// The machines to launch on
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = parse_host)]
    pub(crate) hosts: Vec<String>,
    /// More options for ssh, srun or mpirun, split as a shell would
    #[arg(long, value_name = "OPTIONS", allow_hyphen_values = true)]
    pub(crate) launch_options: Vec<String>,
    /// The worker's executable on the launched hosts [default: the same path as here]
    #[arg(long, value_name = "PATH")]
    pub(crate) remote_worker: Option<String>,
    /// The address to listen on; port 0 takes a free one
    #[arg(long, value_name = "ADDR", value_parser = parse_address)]
    pub(crate) listen: Option<String>,
    /// What launched hosts dial: a name, or NAME:PORT [default: this machine's name]
    #[arg(long, value_name = "ADDR")]
    pub(crate) advertise: Option<String>,
    /// The key that every connection must prove. A server creates a missing one
    #[arg(long, value_name = "FILE")]
    pub(crate) key_file: Option<PathBuf>,
    /// The silence after which a peer is lost [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = parse_timeout)]
    pub(crate) timeout: Option<f64>,
}

fn parse_timeout(text: &str) -> Result<f64, String> {
    let seconds = text.parse().ok().filter(|seconds| (0.1..=1e6).contains(seconds));
    seconds.ok_or_else(|| "give 0.1 to 1000000 seconds".into())
}

fn parse_host(text: &str) -> Result<String, String> {
    let name = text.trim();
    if name.starts_with('-') || name.contains(' ') {
        return Err(
            "a host is a machine's name or address; the launcher's own options go in --launch-options".into(),
        );
    }
    bs_protocol::check_host_name(name)
}

impl ClusterOptions {
    #[doc(hidden)]
    pub fn key_file(&self) -> Option<&Path> {
        self.key_file.as_deref()
    }

    /// Whether any option is given that only a server can use, which is any but the key file.
    #[doc(hidden)]
    pub fn has_server_options(&self) -> bool {
        !self.to_arguments().is_empty()
    }

    pub(crate) fn launcher(&self) -> Launcher {
        self.launch.unwrap_or_default()
    }

    pub(crate) fn is_remote(&self) -> bool {
        !matches!(self.launcher(), Launcher::Local | Launcher::None)
    }

    pub(crate) fn timeout(&self) -> Duration {
        Duration::from_secs_f64(self.timeout.unwrap_or(10.0))
    }

    pub(crate) fn check(&self) -> Result<()> {
        let for_launchers = [
            ("--hosts", !self.hosts.is_empty()),
            ("--launch-options", !self.launch_options.is_empty()),
            ("--remote-worker", self.remote_worker.is_some()),
            ("--advertise", self.advertise.is_some()),
        ];
        if let Some((option, _)) = for_launchers.iter().find(|(_, given)| *given && !self.is_remote()) {
            let cure = "add --launch ssh, slurm or mpi";
            return Err(Diagnostic::new(format!("{option} needs a launcher"), cure));
        }
        if self.launcher() == Launcher::Ssh && self.hosts.is_empty() {
            let cure = "name them, as in --hosts a,b";
            return Err(Diagnostic::new("--launch ssh needs machines to log in to", cure));
        }
        Ok(())
    }

    /// A server that one program starts for itself leaves loopback only when it must.
    pub(crate) fn private_address(&self) -> &'static str {
        match &self.advertise {
            _ if !self.is_remote() => "127.0.0.1:0",
            Some(address) if address.starts_with('[') || self.advertises_bare_ipv6() => "[::]:0",
            _ => "0.0.0.0:0",
        }
    }

    /// Without brackets, the last group of an IPv6 address is no port.
    pub(crate) fn advertises_bare_ipv6(&self) -> bool {
        self.advertise.as_ref().is_some_and(|name| !name.starts_with('[') && name.matches(':').count() > 1)
    }

    /// Such a server always has a key: its own, unless it is given one.
    pub(crate) fn private_key(&self) -> Result<Key> {
        if self.launcher() == Launcher::None && self.key_file.is_none() {
            let cause = "with --launch none, hosts that join need this run's key";
            return Err(Diagnostic::new(cause, "add --key-file FILE and --listen ADDR"));
        }
        self.key_file.as_deref().map_or_else(Key::generate, Key::read_or_create)
    }

    /// The arguments that give another process the same options, but for the key.
    pub(crate) fn to_arguments(&self) -> Vec<OsString> {
        let launch =
            self.launch.and_then(|launcher| Some(launcher.to_possible_value()?.get_name().to_owned()));
        let single = [
            ("launch", launch),
            ("remote-worker", self.remote_worker.clone()),
            ("listen", self.listen.clone()),
            ("advertise", self.advertise.clone()),
            ("timeout", self.timeout.map(|seconds| seconds.to_string())),
        ];
        let given = single.iter().filter_map(|(name, value)| Some((*name, value.as_ref()?)));
        let hosts = self.hosts.iter().map(|host| ("hosts", host));
        let options = self.launch_options.iter().map(|options| ("launch-options", options));
        given.chain(hosts).chain(options).map(|(name, value)| format!("--{name}={value}").into()).collect()
    }
}
