//! A run's inputs: what the workers have, and what the client has set since.

use std::collections::BTreeMap;

use bs_physics::{Clock, Setting};

pub(super) struct Inputs {
    pub(super) settings: Vec<Setting>,
    /// By index. They wait for the next step, so that no look, snapshot or recovery in between can change a bit.
    waiting: BTreeMap<usize, f64>,
}

impl Inputs {
    pub(super) fn new(settings: Vec<Setting>) -> Inputs {
        Inputs { settings, waiting: BTreeMap::new() }
    }

    /// An input that the model does not have is left out.
    pub(super) fn set(&mut self, values: impl IntoIterator<Item = (usize, f64)>) {
        self.waiting.extend(values.into_iter().filter(|&(index, _)| index < self.settings.len()));
    }

    /// What changes as the step after step `count` begins.
    pub(super) fn take_changes(&mut self, clock: &Clock, count: u64) -> Vec<(usize, Setting)> {
        let change = |(index, value): (usize, f64)| {
            let setting = self.settings.get_mut(index).filter(|setting| setting.value != value)?;
            *setting = setting.then(value, clock, count);
            Some((index, *setting))
        };
        std::mem::take(&mut self.waiting).into_iter().filter_map(change).collect()
    }
}
