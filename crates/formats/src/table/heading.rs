//! The names of columns, and the units that go with them.

use super::number::{half_width, is_missing_value};

/// The name and the unit in `Acceleration [g]` or `mass (kg)`, in lower case and with ASCII's signs.
pub(crate) fn name_and_unit(heading: &str) -> (String, Option<String>) {
    let heading = heading.chars().map(half_width).collect::<String>().to_lowercase();
    match heading.strip_suffix([')', ']']).and_then(|open| open.rsplit_once(['(', '['])) {
        Some((name, unit)) => (name.trim().to_owned(), Some(unit.trim().to_owned())),
        None => (heading, None),
    }
}

pub(crate) fn is_time(heading: &str) -> bool {
    const NAMES: [&str; 7] = ["t", "time", "times", "timestamp", "seconds", "sec", "secs"];
    const FOREIGN_NAMES: [&str; 7] = ["zeit", "temps", "tiempo", "tempo", "время", "时间", "時間"];
    const OF_TIME: [&str; 4] = ["history", "series", "step", "increment"];
    let (name, unit) = name_and_unit(heading);
    let words: Vec<&str> = name.split([' ', '_', '/', ',']).filter(|word| !word.is_empty()).collect();
    match words[..] {
        [_, second, ..] if OF_TIME.contains(&second) => false,
        ["elapsed" | "relative" | "rel", "time", ..] | ["s"] => true,
        [first, ..] if NAMES.contains(&first) || FOREIGN_NAMES.contains(&first) => true,
        _ => unit.is_some_and(|unit| ["s", "sec", "seconds", "ms"].contains(&unit.as_str())),
    }
}

/// Whether these cells head a table of bodies or springs, whose rows need hold no number at all.
pub(super) fn are_model_keys(cells: &[String]) -> bool {
    const NAMING: [&str; 4] = ["name", "body", "from", "to"];
    const OTHERS: [&str; 12] = ["mass", "k", "c", "x", "y", "z", "u", "u0", "v0", "fixed", "law", "friction"];
    let names: Vec<String> = cells.iter().map(|cell| name_and_unit(cell).0).collect();
    let count = |keys: &[&str]| names.iter().filter(|name| keys.contains(&name.as_str())).count();
    count(&NAMING) > 0 && count(&NAMING) + count(&OTHERS) > 1
}

pub(super) fn is_unit(cell: &str) -> bool {
    const UNITS: [&str; 24] = [
        "s", "sec", "secs", "seconds", "ms", "hz", "g", "mg", "gal", "m", "cm", "mm", "in", "inch", "ft",
        "kg", "t", "lb", "n", "kn", "lbf", "kip", "j", "%",
    ];
    let (name, unit) = name_and_unit(cell);
    let is_ratio = name.contains('/') && name.starts_with(char::is_alphabetic) && !name.contains([' ', '.']);
    is_no_unit(cell)
        || name.is_empty() && unit.is_some()
        || UNITS.contains(&name.as_str())
        || is_ratio && !is_missing_value(cell)
}

pub(crate) fn is_no_unit(cell: &str) -> bool {
    ["", "-", "\u{2013}"].contains(&cell.trim_matches(['(', ')', '[', ']']))
}

/// Whether the heading ends in brackets that hold a unit, known or not.
pub(crate) fn has_unit(heading: &str) -> bool {
    name_and_unit(heading).1.is_some_and(|unit| !is_no_unit(&unit))
}

/// Writes each unit into its heading, as `mass (kg)`.
pub(super) fn add_units(header: &mut [String], units: &[String]) {
    for (heading, unit) in header.iter_mut().zip(units) {
        let unit = unit.trim_matches(['(', ')', '[', ']']);
        if !is_no_unit(unit) && name_and_unit(heading).1 != Some(unit.to_lowercase()) {
            *heading = format!("{heading} ({unit})");
        }
    }
}
