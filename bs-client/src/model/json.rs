//! Finding the line of a value in JSON.
//!
//! serde_json gives lines only with its errors, so the search ends in one, raised at the wanted value.

use std::fmt;

use bs_diagnostic::Segment;
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

const FOUND: &str = "the wanted value";

pub(super) fn line_of(text: &str, path: &[Segment]) -> Option<usize> {
    let error = Search(path).deserialize(&mut serde_json::Deserializer::from_str(text)).err()?;
    error.to_string().contains(FOUND).then(|| error.line())
}

/// What is left of the path.
struct Search<'a>(&'a [Segment]);

impl<'de> DeserializeSeed<'de> for Search<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Search<'_> {
    type Value = ();

    /// A number or a text always fails with this.
    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(if self.0.is_empty() { FOUND } else { "a table or a list" })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let [Segment::Index(index), rest @ ..] = self.0 else {
            return Err(de::Error::invalid_length(0, &self));
        };
        for _ in 0..*index {
            items.next_element::<IgnoredAny>()?;
        }
        items.next_element_seed(Search(rest)).map(drop)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let [Segment::Key(wanted), rest @ ..] = self.0 else {
            return Err(de::Error::invalid_length(0, &self));
        };
        while let Some(key) = entries.next_key::<String>()? {
            if key == *wanted {
                return entries.next_value_seed(Search(rest));
            }
            entries.next_value::<IgnoredAny>()?;
        }
        Ok(())
    }
}
