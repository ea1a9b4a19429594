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

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use bs_physics::{Held, Network, Record, Signal};

    use super::*;

    #[test]
    fn a_record_that_moves_many_bodies_travels_once() {
        let record =
            |level| Arc::new(Record { times: (0..9000).map(f64::from).collect(), values: vec![level; 9000] });
        let records = [record(1.0), record(2.0)];
        let moved = |body: usize| {
            let displacement = Signal::Record { record: records[body % 2].clone(), scale: body as f64 };
            Held { body, axis: 0, displacement }
        };
        let network = Network { held: (0..100).map(moved).collect(), ..Network::default() };
        let bytes = encode(&network);
        assert!(bytes.len() < 3 * 9000 * size_of::<[f64; 2]>());
        let arrived: Network = decode(&bytes).unwrap();
        assert!(arrived == network);
        let Signal::Record { record, .. } = &arrived.held[0].displacement else {
            panic!("it has lost its record")
        };
        assert_eq!(Arc::strong_count(record), 50);
    }
}
