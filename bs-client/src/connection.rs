//! The client's link to a server: a running one, or a private one that ends with it.

use std::path::{Path, PathBuf};

use bs_diagnostic::{Diagnostic, Result};
use bs_protocol::{FromServer, Greeting, Key, Link, LinkError, Request, Role, SPRINGS, ToServer, decode};
use bs_server::ClusterOptions;
use bs_server::springs::PrivateServer;
use serde::de::DeserializeOwned;

use crate::model::Document;
use crate::sink::Sink;

const START_AGAIN: &str = "start again";

/// Where a run or a sweep is computed.
#[derive(Clone, Debug)]
pub enum Server {
    Private { executable: PathBuf, cluster: Box<ClusterOptions> },
    Running { address: String, key_file: Option<PathBuf> },
}

/// A session about one model.
pub(crate) struct Connection {
    link: Link,
    document: Document,
    /// What to do if the server is lost.
    pub(crate) lost_cure: &'static str,
    /// After the link, so that it is ended last.
    _private: Option<PrivateServer>,
}

impl Connection {
    pub(crate) fn open(server: &Server, document: &Document, sink: &mut dyn Sink) -> Result<Connection> {
        let document = document.clone();
        match server {
            Server::Private { executable, cluster } => {
                let private = PrivateServer::start(executable, cluster)?;
                sink.notes(Vec::from_iter(private.note.clone()));
                let link = dial(&private.address, Some(&private.key), &Request::Session)?;
                Ok(Connection { link, document, lost_cure: START_AGAIN, _private: Some(private) })
            }
            Server::Running { address, key_file } => {
                let key = key_file.as_deref().map(Key::read).transpose()?;
                let link = dial(address, key.as_ref(), &Request::Session)?;
                Ok(Connection { link, document, lost_cure: START_AGAIN, _private: None })
            }
        }
    }

    pub(crate) fn send(&mut self, message: &ToServer) -> Result<()> {
        match self.link.sender.send(message) {
            // A server that has hung up may have said why, which `poll` will find.
            Ok(()) | Err(LinkError::Closed) => Ok(()),
            Err(error) => Err(lost(error, self.lost_cure)),
        }
    }

    /// The next message, or None after a short wait. Notes go to the sink, and a failure is an error.
    pub(crate) fn poll(&mut self, sink: &mut dyn Sink) -> Result<Option<FromServer>> {
        let lost = |error| lost(error, self.lost_cure);
        let Some(bytes) = self.link.poll().map_err(lost)? else { return Ok(None) };
        match decode(&bytes).map_err(lost)? {
            FromServer::Notes(notes) => sink.notes(notes),
            FromServer::Trace(lines) => sink.trace(&lines),
            FromServer::Closing => sink.server_closes(),
            FromServer::Failed(failure) => return Err(self.explain(failure)),
            message => return Ok(Some(message)),
        }
        Ok(None)
    }

    /// The server gives a place to each error that is the model's, and to no other.
    pub(crate) fn explain(&self, error: Diagnostic) -> Diagnostic {
        if error.place.is_some() { self.document.explain(error) } else { error }
    }
}

/// One request to a running server, outside any session.
pub(crate) fn ask<T: DeserializeOwned>(
    address: &str,
    key_file: Option<&Path>,
    request: &Request,
) -> Result<T> {
    let mut link = dial(address, key_file.map(Key::read).transpose()?.as_ref(), request)?;
    link.receive().and_then(|answer| decode(&answer)).map_err(|error| lost(error, START_AGAIN))
}

pub(crate) fn out_of_turn() -> Diagnostic {
    Diagnostic::failure("the server answered out of turn", "run the same build of bodyspring at both ends")
}

fn dial(address: &str, key: Option<&Key>, request: &Request) -> Result<Link> {
    let greeting = Greeting::new(SPRINGS, Role::Client);
    let mut link = Link::connect(address, key, &greeting).map_err(|error| match error {
        LinkError::Refused(_) | LinkError::WrongKey => {
            error.explain(format_args!("the server at {address} refused this client"), "")
        }
        _ => error.explain(
            format_args!("cannot reach a server at {address}"),
            "start bs-server there, or correct --server",
        ),
    })?;
    link.sender.send(request).map_err(|error| lost(error, START_AGAIN))?;
    Ok(link)
}

fn lost(error: LinkError, cure: &str) -> Diagnostic {
    error.explain("lost the server", cure)
}
