//! A table of bodies or springs, as its file has it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sheet {
    pub file: String,
    pub header_line: usize,
    /// The line of each row.
    pub lines: Vec<usize>,
    /// Each column's heading, and its cell in each row.
    pub columns: Vec<(String, Vec<Cell>)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Cell {
    Empty,
    Number(f64),
    Text(String),
}

impl Cell {
    /// As an expression, `2024-01-02` would be 2021.
    pub fn is_date(text: &str) -> bool {
        let date = text.split([' ', 'T']).next().unwrap_or_default();
        let digits = |part: &str| if part.bytes().all(|byte| byte.is_ascii_digit()) { part.len() } else { 0 };
        ['-', '/', '.'].into_iter().any(|sign| {
            matches!(
                Vec::from_iter(date.split(sign).map(digits))[..],
                [4, 1 | 2, 1 | 2] | [1 | 2, 1 | 2, 2 | 4]
            )
        })
    }
}

impl Sheet {
    /// Whether the heading begins like "notes" or "comment", in one of several languages.
    pub fn heads_notes(heading: &str) -> bool {
        const STEMS: &str =
            "note nota notiz comment coment kommentar remar bemerk descri beschreib label title";
        let heading = heading.to_lowercase();
        STEMS.split(' ').any(|stem| heading.starts_with(stem))
    }

    /// Whether a column's cells must stay as written, so that `007` is not `7`.
    pub fn holds_names(heading: &str) -> bool {
        ["name", "from", "to"].iter().any(|key| heading.trim().eq_ignore_ascii_case(key))
    }
}
