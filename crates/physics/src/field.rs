//! One number for each body or spring, stored once where all are equal.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::Spans;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Field {
    Same { value: f64, len: usize },
    Each(#[serde(with = "crate::bulk")] Vec<f64>),
}

impl Default for Field {
    fn default() -> Self {
        Field::same(0.0, 0)
    }
}

impl From<Vec<f64>> for Field {
    fn from(values: Vec<f64>) -> Self {
        match all_equal(&values) {
            Some(value) => Field::same(value, values.len()),
            None => Field::Each(values),
        }
    }
}

impl FromIterator<f64> for Field {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        Vec::from_iter(values).into()
    }
}

pub(crate) fn all_equal(values: &[f64]) -> Option<f64> {
    values.first().copied().filter(|first| values.iter().all(|value| value == first))
}

impl Field {
    pub fn same(value: f64, len: usize) -> Self {
        Field::Same { value, len }
    }

    pub fn len(&self) -> usize {
        match self {
            Field::Same { len, .. } => *len,
            Field::Each(values) => values.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(&self, index: usize) -> f64 {
        match self {
            Field::Same { value, .. } => *value,
            Field::Each(values) => values[index],
        }
    }

    pub fn set(&mut self, index: usize, value: f64) {
        if self.get(index) != value {
            self.spread()[index] = value;
        }
    }

    pub fn push(&mut self, value: f64) {
        self.append(Field::same(value, 1));
    }

    pub fn append(&mut self, other: Field) {
        match (&mut *self, other) {
            (this, other) if this.is_empty() => *this = other,
            (_, other) if other.is_empty() => {}
            (Field::Same { value, len }, Field::Same { value: next, len: more }) if *value == next => {
                *len += more
            }
            (this, other) => this.spread().extend(other.iter()),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = f64> + '_ {
        (0..self.len()).map(|index| self.get(index))
    }

    pub fn into_vec(self) -> Vec<f64> {
        match self {
            Field::Same { value, len } => vec![value; len],
            Field::Each(values) => values,
        }
    }

    /// The value that all of `range` shares, if there is one.
    pub fn common(&self, range: Range<usize>) -> Option<f64> {
        match self {
            Field::Same { value, .. } => Some(*value),
            Field::Each(values) => all_equal(&values[range]),
        }
    }

    /// The values in `range`, which are put in `spare` if they are stored once.
    #[inline(always)]
    pub(crate) fn slice<'a>(&'a self, range: Range<usize>, spare: &'a mut [f64]) -> &'a [f64] {
        match self {
            Field::Same { value, .. } => {
                spare[..range.len()].fill(*value);
                &spare[..range.len()]
            }
            Field::Each(values) => &values[range],
        }
    }

    pub fn is_zero(&self) -> bool {
        self.is_empty() || self.common(0..self.len()) == Some(0.0)
    }

    pub fn first_where(&self, test: impl Fn(f64) -> bool) -> Option<usize> {
        match self {
            Field::Same { value, len } => (*len > 0 && test(*value)).then_some(0),
            Field::Each(values) => values.iter().position(|&value| test(value)),
        }
    }

    pub fn largest(&self) -> f64 {
        self.distinct().iter().fold(f64::NEG_INFINITY, |most, &value| if value > most { value } else { most })
    }

    /// Infinite if there is none. Of masses it gives the lightest that moves, since held bodies have none.
    pub fn least_positive(&self) -> f64 {
        let lesser = |least, &value| if value > 0.0 && value < least { value } else { least };
        self.distinct().iter().fold(f64::INFINITY, lesser)
    }

    /// The values, with a shared one only once.
    fn distinct(&self) -> &[f64] {
        match self {
            Field::Same { value, .. } => std::slice::from_ref(value),
            Field::Each(values) => values,
        }
    }

    /// Joins each entry with the same entry of `other`.
    pub fn combine(self, other: &Field, join: impl Fn(f64, f64) -> f64) -> Field {
        match (self, other) {
            (Field::Same { value, len }, Field::Same { value: other, .. }) => {
                Field::same(join(value, *other), len)
            }
            (this, _) => {
                this.into_vec().into_iter().enumerate().map(|(n, value)| join(value, other.get(n))).collect()
            }
        }
    }

    /// The entries whose value passes `test`.
    pub fn find(&self, test: impl Fn(f64) -> bool) -> Spans {
        match self {
            Field::Same { value, len } => Spans::all(if test(*value) { *len } else { 0 }),
            Field::Each(values) => (0..values.len()).filter(|&index| test(values[index])).collect(),
        }
    }

    pub fn select(&self, chosen: &Spans) -> Field {
        match self {
            Field::Same { value, .. } => Field::same(*value, chosen.len()),
            Field::Each(values) => chosen.gather(values).into(),
        }
    }

    fn spread(&mut self) -> &mut Vec<f64> {
        if let Field::Same { value, len } = *self {
            *self = Field::Each(vec![value; len]);
        }
        let Field::Each(values) = self else { unreachable!("spread just above") };
        values
    }
}
