//! JSON followed by many numbers, which a browser reads without parsing them.

use axum::body::Bytes;
use serde::Serialize;

/// The length of the head in 8 bytes, the head padded to a multiple of 8, and then the numbers.
pub(super) struct Packet(Vec<u8>);

impl Packet {
    pub(super) fn new(head: &impl Serialize) -> Packet {
        let mut head = serde_json::to_vec(head).unwrap_or_else(|_| b"null".into());
        head.resize(head.len().next_multiple_of(8), b' ');
        Packet([&(head.len() as u64).to_le_bytes()[..], &head].concat())
    }

    /// Single precision is plenty for a place on the screen.
    pub(super) fn singles(mut self, values: impl IntoIterator<Item = f32>) -> Packet {
        values.into_iter().for_each(|value| self.0.extend(value.to_le_bytes()));
        self
    }

    pub(super) fn doubles(mut self, values: impl IntoIterator<Item = f64>) -> Packet {
        values.into_iter().for_each(|value| self.0.extend(value.to_le_bytes()));
        self
    }

    pub(super) fn finish(self) -> Bytes {
        self.0.into()
    }
}
