//! Where runs and sweeps are computed.

use std::path::{Path, PathBuf};

/// Where a run or a sweep is computed. Nothing is started or dialled until one begins.
#[derive(Clone, Debug)]
pub struct Server(pub(crate) bs_client::Server);

impl Server {
    /// A server on this machine that starts and ends with each run or sweep. `executable` is `bs-server` or
    /// `bs-client` of this release, or a program that calls [`serve_if_asked`].
    pub fn private(executable: impl Into<PathBuf>) -> Server {
        Server(bs_client::Server::Private { executable: executable.into(), cluster: Box::default() })
    }

    /// The `bs-server` that runs at `HOST:PORT`, with a copy of its key file if it has one.
    pub fn running(address: &str, key_file: Option<&Path>) -> Server {
        Server(bs_client::Server::Running { address: address.into(), key_file: key_file.map(Path::to_owned) })
    }
}

/// If this process was started as a private server or as one of its workers, serves and exits. A program that
/// gives itself to [`Server::private`] calls this first thing in `main`.
pub fn serve_if_asked() {
    bs_server::springs::serve_if_asked();
}
