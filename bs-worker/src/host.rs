//! The host agent: it joins a server, and starts and stops workers when asked.

use std::sync::{Mutex, PoisonError};

use bs_protocol::{Key, Link, LinkError, Role, ToHost, decode, tell};

use crate::Program;
use crate::children::{Children, key_line, worker_command};
use crate::os::system::raise_file_limit;
use crate::worker::greeting;

pub(crate) fn join(program: &Program, address: &str, key: Option<&Key>, role: Role) -> Result<(), String> {
    raise_file_limit();
    let mut link = Link::connect(address, key, &greeting(program, role)).map_err(|error| match error {
        LinkError::Refused(_) | LinkError::WrongKey => error.explain(format_args!("the server at {address} refused this host"), "").to_string(),
        _ => format!("cannot join {address}: {error}\n  help: check that the server listens there, and that this machine can reach it"),
    })?;
    // The reading below notices a lost server, and cleans up.
    link.sender.beat(|| ()).map_err(|error| format!("cannot start a thread: {error}"))?;
    tell(format_args!("joined {address}"));
    let sender = Mutex::new(link.sender.clone());
    let children =
        Children::new(move |news| drop(sender.lock().unwrap_or_else(PoisonError::into_inner).send(&news)));
    let key_line = key_line(key);
    let ended = loop {
        match link.receive().and_then(|message| decode(&message)) {
            Ok(ToHost::Start { epoch }) => children.start(epoch, worker_command(address, epoch), &key_line),
            Ok(ToHost::Stop { epoch }) => children.stop(epoch),
            Ok(ToHost::Leave) => break Ok(()),
            Err(error) => {
                break Err(format!(
                    "lost the server at {address}: {error}\n  help: join again once it can be reached"
                ));
            }
        }
    };
    children.stop_all();
    ended
}
