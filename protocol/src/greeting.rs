//! The first line of a connection. In text it is `ID client`, or `ID` and a worker's number.
//!
//! A binary connection opens with `ID bodyspring PROTOCOL NUMERICS PROGRAM ROLE...`, and the server answers
//! `OK TIMEOUT_MS` or `ERROR text`. The first four words are the same in every release.

use std::fmt;
use std::time::Duration;

use bs_physics::NUMERICS_VERSION;

use crate::binary::encoding::{decode, encode};
use crate::room::Room;
use crate::text::words;

pub const GREETING_DEADLINE: Duration = Duration::from_secs(10);
pub(crate) const LONGEST_GREETING: usize = 256;
pub(crate) const HEARTBEATS_PER_TIMEOUT: u32 = 5;
/// Raised with each release in which a binary message changes.
const PROTOCOL_VERSION: u32 = 3;
const LONGEST_HOST_NAME: usize = 100;

#[derive(Debug, PartialEq)]
pub enum Caller {
    Binary(Greeting),
    TextClient,
    TextWorker(usize),
}

impl Caller {
    /// None for a line that is not `ID`, which gets no answer. An error is the reason to give the caller.
    pub fn parse(line: &str) -> Option<Result<Caller, String>> {
        let words = words(line.trim_start_matches('\u{feff}'));
        let [keyword, who, rest @ ..] = &words[..] else { return None };
        keyword.eq_ignore_ascii_case("ID").then(|| match who.parse() {
            Ok(id) => Ok(Caller::TextWorker(id)),
            _ if who.eq_ignore_ascii_case("client") => Ok(Caller::TextClient),
            _ if *who == "bodyspring" => Greeting::parse(rest).map(Caller::Binary),
            _ => Err("the first line is ID client, or ID and a worker's number".into()),
        })
    }
}

/// `launched` counts the hosts that a host's launcher started, and is 0 for one started by hand. A host's
/// `room` comes with its greeting, since work may be placed on it at once.
#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    Client,
    Worker { epoch: u64 },
    Host { slots: usize, launched: usize, room: Room, name: String },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Greeting {
    pub numerics: u32,
    /// Which computation the caller can serve.
    pub program: String,
    pub role: Role,
}

impl fmt::Display for Greeting {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "ID bodyspring {PROTOCOL_VERSION} {} {} ", self.numerics, self.program)?;
        match &self.role {
            Role::Client => write!(f, "client"),
            Role::Worker { epoch } => write!(f, "worker {epoch}"),
            Role::Host { slots, launched, room, name } => {
                write!(f, "host {slots} {launched} {} {name}", hex::encode(encode(room)))
            }
        }
    }
}

impl Greeting {
    pub fn new(program: &str, role: Role) -> Greeting {
        Greeting { numerics: NUMERICS_VERSION, program: program.to_owned(), role }
    }

    /// From the words after `ID bodyspring`.
    fn parse(words: &[&str]) -> Result<Greeting, String> {
        let malformed = || "the greeting is malformed".to_owned();
        let [protocol, theirs, rest @ ..] = words else { return Err(malformed()) };
        if (protocol.parse(), theirs.parse()) != (Ok(PROTOCOL_VERSION), Ok(NUMERICS_VERSION)) {
            return Err(format!(
                "the versions differ: the caller has protocol {protocol} and numerics {theirs}, the server protocol \
                 {PROTOCOL_VERSION} and numerics {NUMERICS_VERSION}; install the same release of bodyspring on every machine"
            ));
        }
        let (program, role) = match rest {
            [program, "client"] => (program, Role::Client),
            [program, "worker", epoch] => {
                (program, Role::Worker { epoch: epoch.parse().map_err(|_| malformed())? })
            }
            [program, "host", slots, launched, room, name @ ..] => {
                let (Ok(slots @ 1..=1_000_000), Ok(launched)) = (slots.parse(), launched.parse()) else {
                    return Err(malformed());
                };
                let room =
                    hex::decode(room).ok().and_then(|bytes| decode(&bytes).ok()).ok_or_else(malformed)?;
                (program, Role::Host { slots, launched, room, name: check_host_name(&name.join(" "))? })
            }
            _ => return Err(malformed()),
        };
        Ok(Greeting::new(program, role))
    }
}

pub fn check_host_name(name: &str) -> Result<String, String> {
    let words: Vec<&str> = name.split(' ').collect();
    if name.len() > LONGEST_HOST_NAME || name.contains(char::is_control) || words.contains(&"") {
        return Err(format!(
            "a host's name has 1 to {LONGEST_HOST_NAME} bytes, with single spaces between its words"
        ));
    }
    Ok(name.to_owned())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_greeting_reads_back(slots in 1..999usize, name in "[a-zé0-9.]{1,9}( [a-z]{1,4})?") {
            let greeting = Greeting::new("springs", Role::Host { slots, launched: 2, room: Room { open_files: Some(1024), ..Room::default() }, name });
            prop_assert_eq!(Caller::parse(&greeting.to_string()), Some(Ok(Caller::Binary(greeting))));
        }
    }

    #[test]
    fn a_mismatch_names_both_versions() {
        let error = Greeting::parse(&["99", "4", "a", "form", "unknown", "today"]).unwrap_err();
        let ours = format!("protocol {PROTOCOL_VERSION} and numerics {NUMERICS_VERSION}");
        assert!(error.contains("protocol 99 and numerics 4") && error.contains(&ours), "{error}");
    }
}
