//! A LIST on the command line: `a,b,c`, `FROM:TO:STEP` with both ends included, or a mix of them.

use bs_diagnostic::{Diagnostic, Result, number_text};

const MOST_ENTRIES: usize = 1_000_000;
const FORMS: &str = "write a list as 0.5,1,2 or as FROM:TO:STEP, like 0.1:2:0.1";

pub(crate) fn numbers(list: &str) -> Result<Vec<f64>> {
    let read = |value: &String| {
        number(value)
            .ok_or_else(|| Diagnostic::new(format!("{value:?} in the list {list:?} is not a number"), FORMS))
    };
    values(list)?.iter().map(read).collect()
}

/// The entries as text, which may be names or expressions. A range is written out.
pub(crate) fn values(list: &str) -> Result<Vec<String>> {
    let mut values = Vec::new();
    for entry in entries(list) {
        if entry.is_empty() {
            return Err(Diagnostic::new(format!("the list {list:?} has an empty entry"), FORMS));
        }
        match range(entry)? {
            Some(range) => values.extend(range.into_iter().map(number_text)),
            None => values.push(entry.to_owned()),
        }
        if values.len() > MOST_ENTRIES {
            return Err(too_long(list));
        }
    }
    Ok(values)
}

/// Splits at commas, except at those between a function's arguments.
pub(super) fn entries(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0_usize;
    let ends_entry = move |letter| {
        match letter {
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        letter == ',' && depth == 0
    };
    list.split(ends_entry).map(str::trim)
}

fn number(text: &str) -> Option<f64> {
    text.trim().replace('\u{2212}', "-").parse().ok().filter(|value: &f64| value.is_finite())
}

fn too_long(list: &str) -> Diagnostic {
    Diagnostic::new(format!("the list {list:?} has more than {MOST_ENTRIES} entries"), "take a larger step")
}

/// `None` for an entry that is no range, such as a file name with a colon in it.
fn range(entry: &str) -> Result<Option<Vec<f64>>> {
    let parts: Vec<Option<f64>> = entry.split(':').map(number).collect();
    if parts.len() == 1 || parts[0].is_none() && parts.iter().flatten().count() < 2 {
        return Ok(None);
    }
    let refuse = |cause: &str, cure: &str| Err(Diagnostic::new(format!("the range {entry:?} {cause}"), cure));
    let [Some(from), Some(to), Some(step)] = parts[..] else { return refuse("needs three numbers", FORMS) };
    if step == 0.0 {
        return refuse("has a step of zero", FORMS);
    }
    let steps = (to - from) / step;
    if steps < 0.0 {
        return refuse("steps away from its end", "swap FROM and TO, or change the sign of STEP");
    }
    if steps >= MOST_ENTRIES as f64 {
        return Err(too_long(entry));
    }
    // An end that a step misses by a rounding error, or by a third written as 0.3333333, is reached.
    let reaches_end = (steps - steps.round()).abs() < 1e-6;
    if steps < 1.0 && !reaches_end {
        return refuse("has a step longer than itself", "the order is FROM:TO:STEP, like 0.1:2:0.1");
    }
    let last = if reaches_end { steps.round() } else { steps.floor() } as u32;
    let mut values: Vec<f64> = match in_common_decimals(from, step) {
        Some((from, step, exponent)) => (0..=last)
            .filter_map(|n| number(&format!("{}e{exponent}", from + i128::from(n) * step)))
            .collect(),
        None => (0..=last).map(|n| from + f64::from(n) * step).collect(),
    };
    if let (true, [_, .., end]) = (reaches_end, &mut values[..]) {
        *end = to;
    }
    Ok(Some(values))
}

/// Both as whole multiples of one power of ten, in which sums are exact: 0.1 + 0.2 is then 0.3.
fn in_common_decimals(from: f64, step: f64) -> Option<(i128, i128, i32)> {
    let decimal = |value: f64| {
        let text = format!("{value:e}");
        let (digits, exponent) = text.split_once('e')?;
        let places = digits.split_once('.').map_or(0, |(_, fraction)| fraction.len() as i32);
        Some((digits.replace('.', "").parse::<i128>().ok()?, exponent.parse::<i32>().ok()? - places))
    };
    let (from, step) = (decimal(from)?, decimal(step)?);
    let exponent = from.1.min(step.1);
    let scaled = |(digits, own): (i128, i32)| {
        let scaled = digits.checked_mul(10_i128.checked_pow((own - exponent) as u32)?)?;
        (scaled.abs() < i128::MAX / (2 * MOST_ENTRIES as i128)).then_some(scaled)
    };
    Some((scaled(from)?, scaled(step)?, exponent))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_hold_the_decimals_that_a_person_would_write() {
        assert_eq!(numbers("0.1:0.3:0.1").unwrap(), [0.1, 0.2, 0.3]);
        assert_eq!(numbers("0.3:-0.3:-0.2").unwrap(), [0.3, 0.1, -0.1, -0.3]);
        assert_eq!(numbers("0:1:0.3").unwrap(), [0.0, 0.3, 0.6, 0.9]);
        assert_eq!(numbers("0:1:0.33333333").unwrap(), [0.0, 0.33333333, 0.66666666, 1.0]);
        assert_eq!(numbers("2:2:1").unwrap(), [2.0]);
        assert_eq!(numbers("0.11:0.21:0.0001").unwrap()[777], 0.1877);
        assert_eq!(numbers("1e-300:2:1").unwrap(), [1e-300, 1.0, 2.0]);
    }

    #[test]
    fn entries_and_ranges_mix() {
        assert_eq!(numbers("\u{2212}1, 1:2:0.5,1e3").unwrap(), [-1.0, 1.0, 1.5, 2.0, 1000.0]);
        assert_eq!(
            values("C:\\a.at2,max(1,2),007,1:2:1").unwrap(),
            ["C:\\a.at2", "max(1,2)", "007", "1", "2"]
        );
    }

    #[test]
    fn mistakes_are_named() {
        for (list, cause) in [
            ("", "empty entry"),
            ("1,,2", "empty entry"),
            ("1;2", "not a number"),
            ("nan", "not a number"),
            ("1:2", "three numbers"),
            ("0:inf:1", "three numbers"),
            ("0,1:0,5:0,1", "three numbers"),
            ("1:2:0", "step of zero"),
            ("2:1:1", "steps away"),
            ("0:0.1:5", "FROM:TO:STEP"),
            ("0:1:1e-300", "more than 1000000"),
            ("-1e308:1e308:1", "more than 1000000"),
        ] {
            let message = numbers(list).unwrap_err().to_string();
            assert!(message.contains(cause), "{list}: {message}");
        }
    }
}
