//! Serialises a list whose items share records, so that each record travels once and is shared again on arrival.

use std::collections::HashMap;
use std::sync::Arc;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Record, Signal};

pub trait UsesRecord: Clone {
    fn record(&mut self) -> Option<&mut Arc<Record>>;
}

impl UsesRecord for Signal {
    fn record(&mut self) -> Option<&mut Arc<Record>> {
        match self {
            Signal::Record { record, .. } => Some(record),
            Signal::Integrated(integral) => integral.acceleration.record(),
            _ => None,
        }
    }
}

impl UsesRecord for (String, Arc<Record>) {
    fn record(&mut self) -> Option<&mut Arc<Record>> {
        Some(&mut self.1)
    }
}

/// Writes the items with empty records, the distinct records, and which of those each item had.
pub fn serialize<T: UsesRecord + Serialize, S: Serializer>(items: &[T], to: S) -> Result<S::Ok, S::Error> {
    let (mut items, empty) = (items.to_vec(), Arc::new(Record::default()));
    let (mut records, mut known) = (Vec::new(), HashMap::new());
    let mut pick = |used: &mut Arc<Record>| {
        let record = std::mem::replace(used, empty.clone());
        *known.entry(Arc::as_ptr(&record)).or_insert_with(|| {
            records.push(record);
            records.len() - 1
        })
    };
    let picks = Vec::from_iter(items.iter_mut().filter_map(T::record).map(&mut pick));
    (items, records, picks).serialize(to)
}

pub fn deserialize<'de, T, D>(from: D) -> Result<Vec<T>, D::Error>
where
    T: UsesRecord + Deserialize<'de>,
    D: Deserializer<'de>,
{
    let (mut items, records, picks) = <(Vec<T>, Vec<Arc<Record>>, Vec<usize>)>::deserialize(from)?;
    for (used, pick) in items.iter_mut().filter_map(T::record).zip(picks) {
        *used = records.get(pick).ok_or_else(|| D::Error::custom("a record is missing"))?.clone();
    }
    Ok(items)
}
