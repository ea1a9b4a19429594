//! Every message of the conversation, its text and binary spellings, and the connections that carry it.
//!
//! ```text
//! client --TIME--> server --NEXT------> worker
//! client <-STATE-- server <-NEWSTATE--- worker
//! ```
//!
//! The messages are in `time_and_state.rs`, `next_and_newstate.rs`, `cases.rs` and `hosts.rs`. `text/` spells them
//! as lines, and `binary/` as frames. A caller opens a `Link`; the server calls `accept`, and then `pump`.
//!
//! Internal to bodyspring: these items may change in any release. The text protocol will not.
#![doc(hidden)]

mod accept;
mod address;
mod binary;
mod cases;
mod error;
mod greeting;
mod hosts;
mod key;
mod link;
mod next_and_newstate;
mod parcel;
mod pump;
mod room;
pub mod text;
mod time_and_state;

pub use accept::{Stream, accept, refuse};
pub use address::{DEFAULT_ADDRESS, parse_address};
pub use binary::encoding::{decode, decode_start, encode, try_encode};
pub use binary::frames::FrameCodec;
pub use cases::*;
pub use error::{GARBLED_CURE, LinkError};
pub use greeting::{Caller, GREETING_DEADLINE, Greeting, Role, check_host_name};
pub use hosts::*;
pub use key::Key;
pub use link::{Link, Sender};
pub use next_and_newstate::*;
pub use parcel::{Packer, Parcel, Unpacker};
pub use pump::pump;
pub use room::{Limit, Memory, Room, size_text};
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
