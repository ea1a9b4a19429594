//! The client's link to a server: a running one, or a private one that ends with it.

use std::path::{Path, PathBuf};

use bs_protocol::{DEFAULT_ADDRESS, Greeting, Key, Link, LinkError, Request, Role, decode, parse_address};
use bs_protocol::{FromServer, SPRINGS, ToServer};
use bs_server::ClusterOptions;
use bs_server::springs::PrivateServer;
use serde::de::DeserializeOwned;

use crate::input::model::ModelFile;
use bs_diagnostic::{Diagnostic, Result};

/// A running server, for the commands that manage one.
#[derive(clap::Args)]
pub(crate) struct ServerArgs {
    /// The server's address
    #[arg(long, value_name = "ADDR", value_parser = parse_address, default_value = DEFAULT_ADDRESS)]
    server: String,
    /// A copy of the server's key file, if it has one
    #[arg(long, value_name = "FILE")]
    key_file: Option<PathBuf>,
}

impl ServerArgs {
    pub(crate) fn ask<T: DeserializeOwned>(&self, request: &Request) -> Result<T> {
        let mut link = dial(&self.server, read_key(self.key_file.as_deref())?.as_ref(), request)?;
        link.receive().and_then(|answer| decode(&answer)).map_err(lost)
    }
}

/// Where a simulation runs.
#[derive(clap::Args)]
pub(crate) struct Venue {
    /// Use the server that runs at this address, and not a private one
    #[arg(long, value_name = "ADDR", value_parser = parse_address)]
    pub(crate) server: Option<String>,
    #[command(flatten)]
    cluster: ClusterOptions,
}

impl Venue {
    pub(crate) fn key_file(&self) -> Option<PathBuf> {
        self.cluster.key_file().map(Path::to_owned)
    }
}

pub(crate) struct Connection {
    link: Link,
    /// After the link, so that it is ended last.
    _private: Option<PrivateServer>,
}

impl Connection {
    pub(crate) fn open(venue: &Venue, _: &ModelFile) -> Result<Connection> {
        let Some(address) = &venue.server else {
            let private = PrivateServer::start(&bs_worker::os::own_executable(), &venue.cluster)?;
            private.note.iter().for_each(|note| crate::tell(note.labelled()));
            return Ok(Connection {
                link: dial(&private.address, Some(&private.key), &Request::Session)?,
                _private: Some(private),
            });
        };
        let (key_file, has_other_options) = (venue.cluster.key_file(), venue.cluster.has_server_options());
        if has_other_options {
            return Err(Diagnostic::new(
                "with --server, the only cluster option is --key-file",
                "give the others to that bs-server, or leave out --server",
            ));
        }
        Ok(Connection {
            link: dial(address, read_key(key_file)?.as_ref(), &Request::Session)?,
            _private: None,
        })
    }

    pub(crate) fn send(&mut self, message: &ToServer) -> Result<()> {
        match self.link.sender.send(message) {
            // A server that has hung up may have said why, which `poll` will find.
            Ok(()) | Err(LinkError::Closed) => Ok(()),
            Err(error) => Err(lost(error)),
        }
    }

    /// The next message, or None after a short wait. Notes are printed, and a failure is an error.
    pub(crate) fn poll(&mut self, file: &ModelFile) -> Result<Option<FromServer>> {
        match self
            .link
            .poll()
            .and_then(|message| message.map(|message| decode(&message)).transpose())
            .map_err(lost)?
        {
            Some(FromServer::Notes(notes)) => {
                notes.iter().for_each(|note| crate::progress::above(|| crate::tell(note.labelled())));
                Ok(None)
            }
            Some(FromServer::Trace(lines)) => {
                crate::progress::above(|| crate::tell(lines.join("\n")));
                Ok(None)
            }
            Some(FromServer::Failed(failure)) => Err(explain(failure, file)),
            message => Ok(message),
        }
    }
}

/// The server gives a place to each error that is the model's, and to no other.
pub(crate) fn explain(error: Diagnostic, file: &ModelFile) -> Diagnostic {
    if error.place.is_some() { file.explain(error) } else { error }
}

pub(crate) fn out_of_turn() -> Diagnostic {
    crate::failed(
        "the server answered out of turn\n  help: run the same build of bodyspring at both ends".into(),
    )
}

fn read_key(path: Option<&Path>) -> Result<Option<Key>> {
    path.map(Key::read).transpose()
}

fn dial(address: &str, key: Option<&Key>, request: &Request) -> Result<Link> {
    let greeting =
        Greeting { numerics: bs_physics::NUMERICS_VERSION, program: SPRINGS.into(), role: Role::Client };
    let mut link = Link::connect(address, key, &greeting).map_err(|error| {
        crate::failed(match error {
            LinkError::Refused(_) | LinkError::WrongKey => error.explain(format_args!("the server at {address} refused this client"), "").to_string(),
            _ => format!("cannot reach a server at {address}: {error}\n  help: start bs-server there, or correct --server"),
        })
    })?;
    link.sender.send(request).map_err(lost)?;
    Ok(link)
}

fn lost(error: LinkError) -> Diagnostic {
    crate::failed(format!(
        "lost the server: {error}\n  help: start again; a run that was given --checkpoint goes on with --resume"
    ))
}
