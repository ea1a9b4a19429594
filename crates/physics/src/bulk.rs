//! Serialises many numbers as chunks of little-endian bytes, which is ten times as fast as one by one.

use std::fmt;

use serde::de::{Error, SeqAccess, Visitor};
use serde::ser::SerializeSeq;
use serde::{Deserializer, Serialize, Serializer};

const CHUNK: usize = 4096;

struct Bytes<'a>(&'a [u8]);

impl Serialize for Bytes<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0)
    }
}

/// Numbers that are serialised in bulk without being owned.
pub(crate) struct Borrowed<'a>(pub(crate) &'a [f64]);

impl Serialize for Borrowed<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize(self.0, serializer)
    }
}

pub fn serialize<S: Serializer>(values: &[f64], serializer: S) -> Result<S::Ok, S::Error> {
    let (mut chunks, mut bytes) = (serializer.serialize_seq(Some(values.len().div_ceil(CHUNK)))?, Vec::new());
    for chunk in values.chunks(CHUNK) {
        bytes.clear();
        bytes.extend(chunk.iter().map(|value| value.to_le_bytes()));
        chunks.serialize_element(&Bytes(bytes.as_flattened()))?;
    }
    chunks.end()
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<f64>, D::Error> {
    deserializer.deserialize_seq(Chunks)
}

struct Chunks;

impl<'de> Visitor<'de> for Chunks {
    type Value = Vec<f64>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("chunks of numbers")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut chunks: A) -> Result<Vec<f64>, A::Error> {
        let mut values = Vec::new();
        while let Some(bytes) = chunks.next_element::<&[u8]>()? {
            let (numbers, []) = bytes.as_chunks() else {
                return Err(Error::invalid_length(bytes.len(), &self));
            };
            values.extend(numbers.iter().map(|&number| f64::from_le_bytes(number)));
        }
        Ok(values)
    }
}
