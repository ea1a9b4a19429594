//! Arrays that go by their names.

use serde::{Deserialize, Serialize};

use crate::bulk;

/// What an array has one number for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Per {
    Body,
    Spring,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Array {
    pub name: String,
    pub per: Per,
    #[serde(with = "bulk")]
    pub values: Vec<f64>,
}

/// In the order of their names. One that the run does not keep reads as empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Arrays(pub(crate) Vec<Array>);

impl Arrays {
    #[inline]
    pub(crate) fn get(&self, name: &str) -> &[f64] {
        self.0.iter().find(|array| array.name == name).map_or(&[], |array| &array.values)
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, name: &str) -> &mut [f64] {
        self.0.iter_mut().find(|array| array.name == name).map_or(&mut [], |array| &mut array.values)
    }

    /// Lends an array out, or takes it back.
    pub(crate) fn swap(&mut self, name: &str, values: &mut Vec<f64>) {
        let own = self.0.iter_mut().find(|array| array.name == name);
        own.into_iter().for_each(|array| std::mem::swap(&mut array.values, values));
    }

    /// Copies the numbers of `other` without allocating anew.
    pub(crate) fn copy_from(&mut self, other: &Arrays) {
        if self.0.len() != other.0.len() {
            self.0.clone_from(&other.0);
        }
        self.0.iter_mut().zip(&other.0).for_each(|(copy, array)| copy.values.clone_from(&array.values));
    }
}
