//! Which numbers a key accepts.

use bs_physics::Field;

use crate::expression::Space;
use crate::words::number;
use bs_diagnostic::{Diagnostic, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Rule {
    Any,
    /// Zero is false, and any other number true.
    Flag,
    Positive,
    NotNegative,
    AtLeastOne,
    AtMostOne,
}

impl Rule {
    fn allows(self, value: f64) -> bool {
        value.is_finite()
            && match self {
                Rule::Any | Rule::Flag => true,
                Rule::Positive => value > 0.0,
                Rule::NotNegative => value >= 0.0,
                Rule::AtLeastOne => value >= 1.0,
                Rule::AtMostOne => value <= 1.0,
            }
    }

    pub(crate) fn check(self, key: &str, value: f64) -> Result<f64> {
        if self.allows(value) { Ok(value) } else { Err(self.refusal(key, value, "")) }
    }

    pub(crate) fn check_all(self, key: &str, values: Field, space: &Space) -> Result<Field> {
        match first_where(&values, |value| !self.allows(value)) {
            None => Ok(values),
            Some(_) if matches!(values, Field::Same { .. }) => Err(self.refusal(key, values.get(0), "")),
            Some(row) => Err(self.refusal(key, values.get(row), &space.whereabouts(row))),
        }
    }

    fn refusal(self, key: &str, value: f64, whereabouts: &str) -> Diagnostic {
        let wanted = match self {
            _ if !value.is_finite() => {
                return Diagnostic::new(
                    format!("{key} is not a finite number{whereabouts}"),
                    "look for a division by zero, an overflow, or a root or logarithm of a negative number",
                );
            }
            Rule::Any | Rule::Flag => "a number",
            Rule::Positive => "positive",
            Rule::NotNegative => "zero or positive",
            Rule::AtLeastOne => "at least 1",
            Rule::AtMostOne => "at most 1",
        };
        Diagnostic::new(
            format!("{key} cannot be {}{whereabouts}", number(value)),
            format!("make {key} {wanted}"),
        )
    }
}

pub(crate) fn first_where(values: &Field, test: impl Fn(f64) -> bool) -> Option<usize> {
    match values {
        Field::Same { value, len } => (*len > 0 && test(*value)).then_some(0),
        Field::Each(values) => values.iter().position(|&value| test(value)),
    }
}
