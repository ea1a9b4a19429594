//! The life of a worker process: dial the server, then answer until it hangs up.

use std::io::{self, BufRead};

use bs_protocol::{FromWorker, GARBLED_CURE, Greeting, Key, Link, LinkError, Role, ToWorker, decode_start};

use crate::Program;

/// It takes over a user's executable, so it must be no option that one could have.
pub(crate) const FLAG: &str = "--bodyspring-worker";

pub(crate) fn greeting(program: &Program, role: Role) -> Greeting {
    Greeting { numerics: bs_physics::NUMERICS_VERSION, program: program.name.to_owned(), role }
}

/// The parent sends a line with the key, or an empty one, and then holds the pipe open for as long as it lives.
pub(crate) fn read_key_and_follow_parent(orphaned: impl FnOnce() + Send + 'static) -> io::Result<String> {
    let mut line = String::new();
    io::stdin().lock().read_line(&mut line)?;
    std::thread::Builder::new().spawn(|| {
        io::copy(&mut io::stdin().lock(), &mut io::sink()).ok();
        orphaned();
    })?;
    Ok(line)
}

pub(crate) fn serve(program: &Program, address: &str, epoch: u64) -> Result<(), String> {
    let leave = || std::process::exit(0);
    let line =
        read_key_and_follow_parent(leave).map_err(|error| format!("cannot hear from its host: {error}"))?;
    let key = Some(line.trim())
        .filter(|line| !line.is_empty())
        .map(Key::parse)
        .transpose()
        .map_err(|error| error.cause)?;
    let mut link = Link::connect(address, key.as_ref(), &greeting(program, Role::Worker { epoch }))
        .map_err(|error| format!("cannot reach the server at {address}: {error}"))?;
    link.sender.beat(|| std::process::exit(0)).map_err(|error| format!("cannot start a thread: {error}"))?;
    match answer(program, &mut link) {
        Ok(()) | Err(LinkError::Closed) => Ok(()),
        Err(error @ LinkError::Unsendable(_)) => Err(bs_diagnostic::Diagnostic::from(error).to_string()),
        Err(error @ LinkError::Garbled(_)) => Err(format!("{error}\n  help: {GARBLED_CURE}")),
        Err(error) => Err(format!("lost the server: {error}")),
    }
}

fn answer(program: &Program, link: &mut Link) -> Result<(), LinkError> {
    let mut part = None;
    loop {
        let message = link.receive()?;
        match (decode_start(&message)?, &mut part) {
            ((ToWorker::Load { kind }, payload), _) => {
                let start = message.len() - payload.len();
                part = Some(program.load(&kind, message, start)?);
                link.sender.send(&FromWorker::Loaded)?;
            }
            ((ToWorker::Next, payload), Some(part)) => part.answer_next(payload, &mut link.sender)?,
            ((ToWorker::Save, _), Some(part)) => part.answer_save(&mut link.sender)?,
            (_, None) => return Err(LinkError::Garbled("a request before any block".into())),
        }
    }
}
