//! The host agent: it joins a server, and starts and stops workers when asked.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use bs_diagnostic::{Diagnostic, Result};
use bs_protocol::{FromHost, Greeting, Key, Link, LinkError, ToHost, decode, tell};

use crate::os::{Children, report_room};

const REDIAL_AFTER: Duration = Duration::from_secs(1);

/// How one connection ended, where another might do better.
enum Parting {
    Drained,
    ServerEnded,
    Unreachable(Diagnostic),
    Lost(Diagnostic),
}

/// A host that `stays` dials again until it is drained or refused.
pub(crate) fn join(address: &str, key: Option<&Key>, greeting: &Greeting, stays: bool) -> Result<()> {
    let mut has_told = false;
    loop {
        let cause = match (serve(address, key, greeting)?, stays) {
            (Parting::Drained, _) | (Parting::ServerEnded, false) => return Ok(()),
            (Parting::Unreachable(error) | Parting::Lost(error), false) => return Err(error),
            (Parting::Unreachable(error), true) => (!has_told).then_some(error.cause),
            (Parting::Lost(error), true) => Some(error.cause),
            (Parting::ServerEnded, true) => Some(format!("the server at {address} has ended")),
        };
        if let Some(cause) = cause {
            tell(Diagnostic::note(format!("{cause}; dialling until it answers"), "").labelled());
        }
        has_told = true;
        std::thread::sleep(REDIAL_AFTER);
    }
}

fn serve(address: &str, key: Option<&Key>, greeting: &Greeting) -> Result<Parting> {
    let mut link = match Link::connect(address, key, greeting) {
        Ok(link) => link,
        Err(error @ (LinkError::Refused(_) | LinkError::WrongKey)) => {
            return Err(error.explain(format_args!("the server at {address} refused this host"), ""));
        }
        Err(error) => {
            let cure = "check that the server listens there, and that this machine can reach it";
            return Ok(Parting::Unreachable(error.explain(format_args!("cannot join {address}"), cure)));
        }
    };
    // The reading below notices a lost server, and cleans up.
    link.sender.start_heartbeats(|| ())?;
    tell(format_args!("joined {address}"));
    let mut reporter = link.sender.clone();
    report_room(move |room| reporter.send(&FromHost::Room(room)).is_ok())?;
    let sender = Mutex::new(link.sender.clone());
    let workers = Children::new(move |report| {
        sender.lock().unwrap_or_else(PoisonError::into_inner).send(&report).ok();
    });
    let parting = loop {
        match link.receive().and_then(|message| decode(&message)) {
            Ok(order) if workers.obey(&order, address, key).is_continue() => {}
            Ok(ToHost::Drained) => break Parting::Drained,
            Ok(_) => break Parting::ServerEnded,
            Err(error) => {
                let cure = "join again once it can be reached; with --stay a host does so by itself";
                break Parting::Lost(error.explain(format_args!("lost the server at {address}"), cure));
            }
        }
    };
    workers.stop_all();
    link.close();
    Ok(parting)
}
