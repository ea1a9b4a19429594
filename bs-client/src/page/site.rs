//! The threads that serve the page, and its address.

use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use bs_diagnostic::{Diagnostic, Result};
use ring::rand::{SystemRandom, generate};

use super::board::Board;
use super::{hosts, web};
use crate::connection::Server;

/// How long the browsers get to fetch the last frame and curves.
const FAREWELL: Duration = Duration::from_secs(2);
/// Once one has asked for them, the time for its answer, and for any other browsers.
const LAST_ANSWERS: Duration = Duration::from_millis(250);

/// Taken first, so that a busy one is refused before any work.
pub(crate) struct Port(TcpListener);

impl Port {
    /// On loopback. Port 0 is any free one.
    pub(crate) fn take(number: u16) -> Result<Port> {
        TcpListener::bind((Ipv4Addr::LOCALHOST, number)).map(Port).map_err(|error| {
            let cure = "choose another with --port, or leave that out to take a free one";
            Diagnostic::new(format!("cannot serve the page on port {number}: {error}"), cure)
        })
    }
}

/// Dropping it closes the page.
pub(crate) struct Site {
    pub(super) board: Arc<Board>,
    /// With the token.
    pub(crate) address: String,
}

impl Site {
    /// `examples` are the names and texts of the models that it offers.
    pub(crate) fn open(
        Port(listener): Port,
        server: &Server,
        examples: &[(&'static str, &'static str)],
    ) -> Result<Site> {
        let failed = |cause: &dyn std::fmt::Display| {
            Diagnostic::failure(format!("cannot serve the page: {cause}"), "")
        };
        let token = generate::<[u8; 16]>(&SystemRandom::new()).map_err(|_| failed(&"no random numbers"))?;
        let token = hex::encode(token.expose());
        let board = Arc::new(Board::new(server.clone(), examples.to_vec()));
        let address = format!("http://{}/{token}/", listener.local_addr().map_err(|error| failed(&error))?);
        let site = Site { board: board.clone(), address };
        web::start(listener, token, board.clone()).map_err(|error| failed(&error))?;
        thread::Builder::new().spawn(move || hosts::follow(&board)).map_err(|error| failed(&error))?;
        Ok(site)
    }

    /// Gives any open page a moment to show how the run has ended.
    pub(super) fn linger(&self) {
        let deadline = Instant::now() + FAREWELL;
        while self.board.has_visitors() && !self.board.has_caught_up() && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(5));
        }
        if self.board.has_visitors() {
            thread::sleep(LAST_ANSWERS);
        }
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.board.close();
    }
}
