//! How another host can join the server, or why none can.

use std::net::SocketAddr;
use std::path::{Path, absolute};

use serde::Serialize;

use crate::connection::Server;

const OPTIONS: &str = "--listen 0.0.0.0:5678 --key-file lab.key";

#[derive(Serialize)]
pub(super) struct Joining {
    command: Option<String>,
    remark: String,
}

impl Joining {
    pub(super) fn of(server: &Server) -> Joining {
        match server {
            Server::Running { address, key_file } => {
                let cure = "If the server listens for others, give them this machine's name in its place.";
                Joining::at(address, key_file.as_deref(), cure)
            }
            Server::Kept(kept) => match kept.for_hosts() {
                (address, Some(key_file)) => Joining::at(
                    &address,
                    Some(&key_file),
                    &format!("For others, start again with {OPTIONS}."),
                ),
                (_, None) => Joining::closed(),
            },
            Server::Private { .. } => Joining::closed(),
        }
    }

    fn closed() -> Joining {
        let remark =
            format!("No host can join: this server keeps its key to itself. Start again with {OPTIONS}.");
        Joining { command: None, remark }
    }

    /// The command names the key's file, and never holds the key.
    fn at(address: &str, key_file: Option<&Path>, cure_for_loopback: &str) -> Joining {
        let key_file = key_file.map(|path| absolute(path).unwrap_or(path.into()).display().to_string());
        let key_words = key_file.iter().flat_map(|path| ["--key-file", path]);
        let is_loopback = address.starts_with("localhost:")
            || address.parse::<SocketAddr>().is_ok_and(|address| address.ip().is_loopback());
        let remark = match (is_loopback, &key_file) {
            (true, _) => format!("That address works on this machine only. {cure_for_loopback}"),
            (false, Some(_)) => "Run it on the other machine, with a copy of the key file.".into(),
            (false, None) => "Run it on the other machine.".into(),
        };
        let words = ["bs-worker", "--join", address].into_iter().chain(key_words);
        Joining { command: shlex::try_join(words).ok(), remark }
    }
}
