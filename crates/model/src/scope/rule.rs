//! Refuses the numbers that a key does not accept.

use bs_diagnostic::{Diagnostic, Result};
use bs_physics::{Field, Rule};

use crate::expression::Space;
use crate::words::number;

pub(crate) fn check(rule: Rule, key: &str, value: f64) -> Result<f64> {
    if rule.allows(value) { Ok(value) } else { Err(refusal(rule, key, value, "")) }
}

pub(super) fn check_all(rule: Rule, key: &str, values: Field, space: &Space) -> Result<Field> {
    match values.first_where(|value| !rule.allows(value)) {
        None => Ok(values),
        Some(_) if matches!(values, Field::Same { .. }) => Err(refusal(rule, key, values.get(0), "")),
        Some(row) => Err(refusal(rule, key, values.get(row), &space.whereabouts(row))),
    }
}

fn refusal(rule: Rule, key: &str, value: f64, whereabouts: &str) -> Diagnostic {
    if !value.is_finite() {
        return Diagnostic::new(
            format!("{key} is not a finite number{whereabouts}"),
            "look for a division by zero, an overflow, or a root or logarithm of a negative number",
        );
    }
    Diagnostic::new(
        format!("{key} cannot be {}{whereabouts}", number(value)),
        format!("make {key} {}", rule.wanted()),
    )
}
