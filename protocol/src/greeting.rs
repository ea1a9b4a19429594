//! The first line of a binary connection: `ID bodyspring PROTOCOL NUMERICS PROGRAM ROLE...`.
//! The server answers `OK TIMEOUT_MS` or `ERROR text`. The first four words are the same in every release.

use std::fmt;
use std::time::Duration;

pub const LONGEST_GREETING: usize = 256;
pub const GREETING_DEADLINE: Duration = Duration::from_secs(10);
/// Raised whenever a binary message changes.
const PROTOCOL_VERSION: u32 = 2;
const LONGEST_HOST_NAME: usize = 100;

#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    Client,
    Worker {
        epoch: u64,
    },
    /// `company` counts the hosts that its launcher started, and is 0 for one started by hand.
    Host {
        slots: usize,
        company: usize,
        name: String,
    },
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
            Role::Host { slots, company, name } => write!(f, "host {slots} {company} {name}"),
        }
    }
}

impl Greeting {
    /// From the words after `ID bodyspring`, for a server whose numerics are `numerics`.
    pub fn parse(words: &[&str], numerics: u32) -> Result<Greeting, String> {
        let malformed = || "the greeting is malformed".to_owned();
        let [protocol, theirs, rest @ ..] = words else { return Err(malformed()) };
        if (protocol.parse(), theirs.parse()) != (Ok(PROTOCOL_VERSION), Ok(numerics)) {
            return Err(format!(
                "the versions differ: the caller has protocol {protocol} and numerics {theirs}, the server protocol \
                 {PROTOCOL_VERSION} and numerics {numerics}; install the same release of bodyspring on every machine"
            ));
        }
        let (program, role) = match rest {
            [program, "client"] => (program, Role::Client),
            [program, "worker", epoch] => {
                (program, Role::Worker { epoch: epoch.parse().map_err(|_| malformed())? })
            }
            [program, "host", slots, company, name @ ..] => {
                let (Ok(slots @ 1..=1_000_000), Ok(company)) = (slots.parse(), company.parse()) else {
                    return Err(malformed());
                };
                (program, Role::Host { slots, company, name: check_host_name(&name.join(" "))? })
            }
            _ => return Err(malformed()),
        };
        Ok(Greeting { numerics, program: (*program).to_owned(), role })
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
            let greeting = Greeting { numerics: 7, program: "springs".into(), role: Role::Host { slots, company: 2, name } };
            let line = greeting.to_string();
            prop_assert_eq!(Greeting::parse(&line.split(' ').collect::<Vec<_>>()[2..], 7), Ok(greeting));
        }
    }

    #[test]
    fn a_mismatch_names_both_versions() {
        let error = Greeting::parse(&["99", "4", "a", "form", "unknown", "today"], 7).unwrap_err();
        assert!(
            error.contains("protocol 99 and numerics 4") && error.contains("protocol 2 and numerics 7"),
            "{error}"
        );
    }
}
