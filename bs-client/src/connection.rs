//! The client's link to a server: a running one, or a private one that ends with it.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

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
    Kept(Arc<KeptServer>),
}

/// A private server for many runs. It is started again if it has died, and ends when it is dropped.
#[derive(Debug)]
pub struct KeptServer {
    executable: PathBuf,
    cluster: Box<ClusterOptions>,
    process: Mutex<PrivateServer>,
}

impl KeptServer {
    /// What a host dials, and the file of the key that it needs. Without a file, the key is this process's alone.
    pub(crate) fn for_hosts(&self) -> (String, Option<PathBuf>) {
        let address = self.process.lock().unwrap_or_else(PoisonError::into_inner).advertised.clone();
        (address, self.cluster.key_file().map(PathBuf::from))
    }

    fn dial(&self, request: &Request) -> Result<Link> {
        let mut process = self.process.lock().unwrap_or_else(PoisonError::into_inner);
        dial(&process.address, Some(&process.key), request).or_else(|error| {
            // A question about a run must never be what ends it.
            if !matches!(request, Request::Session) {
                return Err(error);
            }
            process.end();
            *process = PrivateServer::start(&self.executable, &self.cluster)?;
            dial(&process.address, Some(&process.key), request)
        })
    }
}

impl Server {
    /// A private server starts now, and serves every run that is given the result or a clone of it.
    pub fn kept(&self, sink: &mut dyn Sink) -> Result<Server> {
        let Server::Private { executable, cluster } = self.clone() else { return Ok(self.clone()) };
        let process = PrivateServer::start(&executable, &cluster)?;
        sink.notes(Vec::from_iter(process.note.clone()));
        Ok(Server::Kept(Arc::new(KeptServer { executable, cluster, process: Mutex::new(process) })))
    }

    /// One request outside any session.
    pub(crate) fn ask<T: DeserializeOwned>(&self, request: &Request) -> Result<T> {
        let (mut link, _server) = self.dial(request, &mut Vec::new())?;
        link.receive().and_then(|answer| decode(&answer)).map_err(|error| lost(error, START_AGAIN))
    }

    /// With the server, which must outlive the link.
    fn dial(&self, request: &Request, sink: &mut dyn Sink) -> Result<(Link, Server)> {
        match self {
            Server::Private { .. } => self.kept(sink)?.dial(request, sink),
            Server::Kept(kept) => Ok((kept.dial(request)?, self.clone())),
            Server::Running { address, key_file } => {
                let key = key_file.as_deref().map(Key::read).transpose()?;
                Ok((dial(address, key.as_ref(), request)?, self.clone()))
            }
        }
    }
}

/// A session about one model.
pub(crate) struct Connection {
    link: Link,
    document: Document,
    /// What to do if the server is lost.
    pub(crate) lost_cure: &'static str,
    /// After the link, so that a private one is ended last.
    _server: Server,
}

impl Connection {
    pub(crate) fn open(server: &Server, document: &Document, sink: &mut dyn Sink) -> Result<Connection> {
        let (link, _server) = server.dial(&Request::Session, sink)?;
        Ok(Connection { link, document: document.clone(), lost_cure: START_AGAIN, _server })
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
            FromServer::Remark(note) => sink.remark(note),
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
