//! The life of a worker process: dial the server, then answer until it hangs up.

use bs_diagnostic::{Diagnostic, Result};
use bs_protocol::{FromWorker, GARBLED_CURE, Greeting, Key, Link, LinkError, Role, ToWorker, decode_start};

use crate::os::read_key_and_follow_parent;
use crate::program::Program;

pub(crate) fn serve(program: &Program, address: &str, epoch: u64) -> Result<()> {
    let leave = || std::process::exit(0);
    let line = read_key_and_follow_parent(leave)
        .map_err(|error| Diagnostic::failure(format_args!("cannot hear from its host: {error}"), ""))?;
    let key = Some(line.trim()).filter(|line| !line.is_empty()).map(Key::parse).transpose()?;
    let greeting = Greeting::new(program.name, Role::Worker { epoch });
    let mut link = Link::connect(address, key.as_ref(), &greeting)
        .map_err(|error| error.explain(format_args!("cannot reach the server at {address}"), ""))?;
    link.sender.start_heartbeats(|| std::process::exit(0))?;
    match answer(program, &mut link) {
        Ok(()) | Err(LinkError::Closed) => Ok(()),
        Err(error @ (LinkError::Unsendable(_) | LinkError::TooLarge)) => Err(error.into()),
        Err(error @ LinkError::Garbled(_)) => Err(Diagnostic::failure(error, GARBLED_CURE)),
        Err(error) => Err(error.explain("lost the server", "")),
    }
}

fn answer(program: &Program, link: &mut Link) -> Result<(), LinkError> {
    let mut part = None;
    loop {
        let message = link.receive()?;
        match (decode_start(&message)?, &mut part) {
            ((ToWorker::Load { kind }, payload), _) => {
                let start = message.len() - payload.len();
                part = Some(program.loader(&kind)?(message, start)?);
                link.sender.send(&FromWorker::Loaded)?;
            }
            ((ToWorker::Next, payload), Some(part)) => part.answer_next(payload, &mut link.sender)?,
            ((ToWorker::Save, _), Some(part)) => part.answer_save(&mut link.sender)?,
            (_, None) => return Err(LinkError::Garbled("a request before any block".into())),
        }
    }
}
