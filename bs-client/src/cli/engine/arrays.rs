//! Puts NumPy's arrays, which come as bytes, into the values that held them.

use std::ops::Range;

use bs_diagnostic::{Diagnostic, Place, Result, Segment};
use serde::Deserialize;
use serde_json::Value;

use crate::model::Given;

/// The one key of a table that stands for an array.
const ARRAY: &str = "$array";

#[derive(Deserialize)]
struct Array {
    shape: Vec<usize>,
    is_whole: bool,
    place: Range<usize>,
}

/// An error at `path` within the argument called `name`.
pub(super) fn refusal(name: &str, path: &[Segment], cause: impl std::fmt::Display, cure: &str) -> Diagnostic {
    Diagnostic::new(cause, cure).at(Place::in_file(Given::key(name, path), None))
}

/// `value` is the argument called `name`.
pub(super) fn fill_in(name: &str, value: &mut Value, bytes: &[u8]) -> Result<()> {
    Filler { name, path: Vec::new(), bytes }.fill(value)
}

struct Filler<'a> {
    name: &'a str,
    path: Vec<Segment>,
    bytes: &'a [u8],
}

impl Filler<'_> {
    fn fill(&mut self, value: &mut Value) -> Result<()> {
        match value {
            Value::Object(table) if table.contains_key(ARRAY) => *value = self.array(&table[ARRAY])?,
            Value::Object(table) => {
                for (key, value) in table {
                    self.within(Segment::Key(key.clone()), |this| this.fill(value))?;
                }
            }
            Value::Array(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.within(Segment::Index(index), |this| this.fill(item))?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn within<T>(&mut self, segment: Segment, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.path.push(segment);
        let done = work(self)?;
        self.path.pop();
        Ok(done)
    }

    fn array(&mut self, described: &Value) -> Result<Value> {
        let bytes = self.bytes;
        let found = Array::deserialize(described).ok().and_then(|array| {
            let numbers = bytes.get(array.place.clone())?.as_chunks().0;
            let count = array.shape.iter().try_fold(1usize, |count, &length| count.checked_mul(length))?;
            (count == numbers.len()).then_some((array, numbers))
        });
        match found {
            Some((_, [])) => Ok(Value::Array(Vec::new())),
            Some((array, numbers)) => self.nested(&array.shape, array.is_whole, numbers),
            None => Err(refusal(self.name, &self.path, format!("unknown key {ARRAY:?}"), "leave it out")),
        }
    }

    /// There is at least one number.
    fn nested(&mut self, shape: &[usize], is_whole: bool, numbers: &[[u8; 8]]) -> Result<Value> {
        if let [length, inner @ ..] = shape {
            let item =
                |(index, part)| self.within(Segment::Index(index), |this| this.nested(inner, is_whole, part));
            return numbers.chunks(numbers.len() / length).enumerate().map(item).collect();
        }
        match f64::from_le_bytes(numbers[0]) {
            _ if is_whole => Ok(i64::from_le_bytes(numbers[0]).into()),
            number if number.is_finite() => Ok(number.into()),
            number => {
                let cause = format!("{number} is not a finite number");
                Err(refusal(self.name, &self.path, cause, "give a number below 1e308, or leave it out"))
            }
        }
    }
}
