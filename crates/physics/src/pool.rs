//! Coefficients in short slices. Equal constant slices are stored once, so they stay in the nearest cache.

use std::collections::HashMap;

use crate::field::all_equal;

/// The most bodies or springs that one vector loop takes. At a power of two, its arrays would compete for the cache.
pub(crate) const CHUNK: usize = 536;

pub(crate) type Row = [f64; CHUNK];

/// Names a slice in a `Pool`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Slot(usize);

#[derive(Default)]
pub(crate) struct Pool {
    values: Vec<f64>,
    constants: HashMap<u64, Slot>,
}

impl Pool {
    pub(crate) fn add(&mut self, values: impl Iterator<Item = f64>) -> Slot {
        let slot = Slot(self.values.len());
        self.values.extend(values);
        let added = &self.values[slot.0..];
        let Some(value) = all_equal(added).filter(|_| added.len() >= CHUNK / 8) else { return slot };
        let known = *self.constants.entry(value.to_bits()).or_insert(slot);
        self.values.resize(slot.0 + if known.0 == slot.0 { CHUNK } else { 0 }, value);
        known
    }

    #[inline(always)]
    pub(crate) fn get(&self, slot: Slot, len: usize) -> &[f64] {
        &self.values[slot.0..][..len]
    }
}
