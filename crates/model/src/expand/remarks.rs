//! Telling a table's column of notes from one that was meant to count.

use crate::schema::keys::Keys;
use crate::schema::resembles_a_key;
use crate::source::{Cell, Sheet};

/// Unless the heading says so, it takes text to make notes: a column of numbers may be a key in other words.
pub(super) fn holds_remarks(heading: &str, cells: &[Cell], keys: Keys) -> bool {
    if Sheet::heads_notes(heading) {
        return true;
    }
    let heading = heading.to_lowercase();
    let plain = heading.replace(['_', '.', ' '], "");
    let without_axis = plain.strip_suffix(['x', 'y', 'z']).unwrap_or(&plain);
    let is_axis = without_axis.is_empty() && !plain.is_empty();
    let is_prose =
        |cell: &&Cell| matches!(cell, Cell::Text(text) if !bs_physics::LAW_NAMES.contains(&text.as_str()));
    let filled = || cells.iter().filter(|cell| **cell != Cell::Empty);
    !is_axis
        && ![&*heading, &plain, without_axis].iter().any(|name| resembles_a_key(name, keys))
        && 2 * filled().filter(is_prose).count() >= filled().count()
}
