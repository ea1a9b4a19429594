//! Remembers what a pass over a record has found, since the cases of a sweep ask the same of it again and again.

use std::any::TypeId;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use bs_physics::Record;

const MOST_REMEMBERED: usize = 1024;

/// The record's address, the pass, and the bits of its times.
type Question = (usize, TypeId, [u64; 2]);
/// The weak pointer keeps the address from passing to another record, and does not keep the samples.
type Answer = (Option<[f64; 2]>, Weak<Record>);

thread_local! {
    static ANSWERS: RefCell<BTreeMap<Question, Answer>> = const { RefCell::new(BTreeMap::new()) };
}

/// Calls `pass`, unless it has lately had this record and these `times`. Its result must depend on nothing else.
pub fn once_for_record<F>(record: &Arc<Record>, times: [f64; 2], pass: F) -> Option<[f64; 2]>
where
    F: FnOnce(&Arc<Record>, [f64; 2]) -> Option<[f64; 2]> + 'static,
{
    const { assert!(size_of::<F>() == 0, "a pass may capture nothing") };
    let question = (Arc::as_ptr(record).addr(), TypeId::of::<F>(), times.map(f64::to_bits));
    if let Some(known) = ANSWERS.with_borrow(|answers| answers.get(&question).map(|answer| answer.0)) {
        return known;
    }
    let found = pass(record, times);
    ANSWERS.with_borrow_mut(|answers| {
        if answers.len() == MOST_REMEMBERED {
            answers.clear();
        }
        answers.insert(question, (found, Arc::downgrade(record)));
    });
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_answer_passes_to_another_record_time_or_pass() {
        for level in (0..3000).map(f64::from) {
            let record = Arc::new(Record { times: vec![0.0], values: vec![level] });
            for time in [1.0, 2.0, 1.0] {
                let first = once_for_record(&record, [time; 2], |record, [t, _]| Some([record.values[0], t]));
                assert_eq!(first, Some([level, time]));
                assert_eq!(once_for_record(&record, [time; 2], |_, _| None), None);
            }
        }
    }
}
