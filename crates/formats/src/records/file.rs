//! A record's file and what its user says about it.

use std::cell::RefCell;
use std::fmt::Display;
use std::path::Path;

use bs_diagnostic::{Diagnostic, Result};

use super::preamble::Stated;
use super::unit::Quantity;
use crate::message;

#[derive(Clone, Debug, PartialEq)]
pub struct RecordOptions {
    /// A name, or a number from 1.
    pub column: Option<String>,
    pub dt: Option<f64>,
    pub unit: Option<String>,
    pub wanted: Quantity,
    /// The unit to convert lengths to, such as `m` or `in`.
    pub length_unit: String,
    /// Whether the model multiplies the samples, and so may turn another quantity into a force.
    pub has_scale: bool,
}

impl RecordOptions {
    /// For an acceleration in metres, whose file says all that there is to say.
    pub fn acceleration() -> RecordOptions {
        let wanted = Quantity::Acceleration;
        RecordOptions {
            column: None,
            dt: None,
            unit: None,
            wanted,
            length_unit: "m".into(),
            has_scale: false,
        }
    }
}

pub(super) struct RecordFile<'a> {
    pub(super) path: &'a Path,
    pub(super) options: &'a RecordOptions,
    pub(super) notes: RefCell<Vec<Diagnostic>>,
}

impl RecordFile<'_> {
    pub(super) fn refuse(&self, line: Option<usize>, cause: impl Display, cure: &str) -> Diagnostic {
        message::refusal(self.path, line, cause, cure)
    }

    pub(super) fn note(&self, cause: impl Display, cure: &str) {
        self.notes.borrow_mut().push(message::note(self.path, None, cause, cure));
    }

    /// The value that the user and the header agree on. The user may settle a header that contradicts itself.
    pub(super) fn reconcile<T: Clone + Display>(
        &self,
        key: &str,
        given: Option<T>,
        stated: &[Stated<T>],
        same: impl Fn(&T, &T) -> bool,
    ) -> Result<Option<T>> {
        let Some(Stated { value: first, line }) = stated.first() else { return Ok(given) };
        match (given, stated.iter().find(|other| !same(first, &other.value))) {
            (None, None) => Ok(Some(first.clone())),
            (Some(given), _) if stated.iter().any(|stated| same(&stated.value, &given)) => Ok(Some(given)),
            (Some(given), _) => {
                let cause = format!("{key} is given as {given}, but the header says {first}");
                let cure = format!("leave {key} out, or correct the header if it is wrong");
                Err(self.refuse(Some(*line), cause, &cure))
            }
            (None, Some(Stated { value: other, line: here })) => {
                let cause =
                    format!("the header gives the {key} as {other} here, but as {first} on line {line}");
                Err(self.refuse(Some(*here), cause, &format!("give {key}, to say which is right")))
            }
        }
    }
}
