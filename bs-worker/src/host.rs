//! The host agent: it joins a server, and starts and stops workers when asked.

use std::sync::{Mutex, PoisonError};

use bs_diagnostic::Result;
use bs_protocol::{Greeting, Key, Link, LinkError, decode, tell};

use crate::os::{Children, raise_file_limit};

pub(crate) fn join(address: &str, key: Option<&Key>, greeting: &Greeting) -> Result<()> {
    raise_file_limit();
    let mut link = Link::connect(address, key, greeting).map_err(|error| match error {
        LinkError::Refused(_) | LinkError::WrongKey => {
            error.explain(format_args!("the server at {address} refused this host"), "")
        }
        _ => error.explain(
            format_args!("cannot join {address}"),
            "check that the server listens there, and that this machine can reach it",
        ),
    })?;
    // The reading below notices a lost server, and cleans up.
    link.sender.start_heartbeats(|| ())?;
    tell(format_args!("joined {address}"));
    let sender = Mutex::new(link.sender.clone());
    let workers = Children::new(move |report| {
        sender.lock().unwrap_or_else(PoisonError::into_inner).send(&report).ok();
    });
    let ended = loop {
        match link.receive().and_then(|message| decode(&message)) {
            Ok(order) if workers.obey(&order, address, key).is_continue() => {}
            left_or_lost => break left_or_lost.map(drop),
        }
    };
    workers.stop_all();
    ended.map_err(|error| {
        error.explain(format_args!("lost the server at {address}"), "join again once it can be reached")
    })
}
