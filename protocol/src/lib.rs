//! Messages, their text and binary spellings, and secure connections.
//!
//! Internal to bodyspring: these items may change in any release. The text protocol will not.
#![doc(hidden)]

mod address;
mod error;
mod frame;
mod greeting;
mod key;
mod link;
mod message;
mod pump;
mod round;
pub mod text;
mod time_and_state;

pub use address::{DEFAULT_ADDRESS, parse_address};
pub use error::{GARBLED_CURE, LinkError};
pub use greeting::{GREETING_DEADLINE, Greeting, LONGEST_GREETING, Role, check_host_name};
pub use key::Key;
pub use link::{Link, Sender};
pub use message::*;
pub use pump::{Stream, accept, pump, read_line};
pub use round::{NewState, Next, Saved};
pub use time_and_state::*;

/// Prints a line on standard error in one write. Unlike `eprintln!`, it does not panic when nobody listens.
pub fn tell(line: impl std::fmt::Display) {
    std::io::Write::write_all(&mut std::io::stderr(), format!("{line}\n").as_bytes()).ok();
}

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
