//! Messages as bytes, and back.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::LinkError;

/// A tuple gives a header and its payload.
pub fn try_encode(message: &impl Serialize) -> Result<Vec<u8>, LinkError> {
    postcard::to_extend(message, Vec::with_capacity(128)).map_err(LinkError::Unsendable)
}

/// Only for our own types. Whatever holds an application's value takes `try_encode`.
pub fn encode(message: &impl Serialize) -> Vec<u8> {
    try_encode(message).expect("our own types are plain")
}

/// Returns the rest too, which is a header's payload.
pub fn decode_start<T: DeserializeOwned>(bytes: &[u8]) -> Result<(T, &[u8]), LinkError> {
    postcard::take_from_bytes(bytes)
        .map_err(|error| LinkError::Garbled(format!("a message that cannot be read ({error})")))
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, LinkError> {
    match decode_start(bytes)? {
        (message, []) => Ok(message),
        _ => Err(LinkError::Garbled("a message with bytes to spare".into())),
    }
}
