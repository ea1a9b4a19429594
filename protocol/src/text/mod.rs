//! The text spelling, for programs in any language: lines of words, with keywords in any case.
//! docs/protocol.md describes it.

mod lines;
mod next_and_newstate;
mod time_and_state;
mod words;

pub use lines::{LineCodec, one_line};
pub use next_and_newstate::{BodyLine, LONGEST_WORKER_LINE};
pub use time_and_state::{ClientLine, LONGEST_CLIENT_LINE, SessionCodec};
pub(crate) use words::words;
pub use words::{finite, positive, quoted, real_text, spring};
