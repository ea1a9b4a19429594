//! The binary spelling, for our own programs: a message is encoded with postcard, and sent in frames.

pub(crate) mod encoding;
pub(crate) mod frames;
