//! What a sweep needs to know of a model before any case is expanded.

use std::collections::HashSet;

use serde_json::Value;

use super::files::mesh_nodes;
use super::{Cell, Sheet, Source};

/// The keys that decide which bodies, springs and modes there are, and what they are called.
const NAMING_KEYS: [&str; 13] = [
    "dimensions",
    "body_table",
    "spring_table",
    "name",
    "count",
    "from",
    "to",
    "left",
    "right",
    "periodic",
    "fixed",
    "shear",
    "columns",
];

/// With `within`, these decide it too.
const PLACING_KEYS: [&str; 8] = ["within", "among", "box", "cell", "basis", "at", "spacing", "keep"];

impl Source {
    /// Each parameter's name, and whether it is written as a number.
    pub fn parameters(&self) -> impl Iterator<Item = (&str, bool)> {
        self.parameter_values().map(|(name, value)| (name.as_str(), value.is_number()))
    }

    /// `time.stop` as it is written, which `fingerprint` leaves out.
    pub fn written_stop(&self) -> Option<String> {
        self.document.pointer("/time/stop").map(Value::to_string)
    }

    pub fn has_stop_when(&self) -> bool {
        self.document.pointer("/time/stop_when").is_some()
    }

    /// Whether other values of the `varied` parameters might give other columns. `patterns` are those of `--columns`.
    pub fn columns_may_depend_on(&self, varied: &[String], patterns: Option<&[String]>) -> bool {
        let patterns = self.column_patterns(patterns);
        if patterns.as_ref().is_some_and(|patterns| !patterns.contains(['*', '{'])) {
            return false;
        }
        let changing = self.words_that_change_with(varied);
        if patterns.is_some_and(|text| text.contains('{') && mentions(&text, |word| changing.contains(word)))
        {
            return true;
        }
        let columns = self.tables.values().flat_map(|sheet| &sheet.columns);
        let mut names =
            columns.filter(|(heading, _)| Sheet::holds_names(heading)).flat_map(|(_, cells)| cells);
        names.any(|cell| matches!(cell, Cell::Text(text) if mentions(text, |word| changing.contains(word))))
            || mesh_nodes(&self.root())
                .any(|file| mentions(&file.value.to_string(), |word| changing.contains(word)))
            || naming_key_mentions(&self.document, &changing)
            || self.neighbours_may_change(&changing)
    }

    fn neighbours_may_change(&self, changing: &HashSet<&str>) -> bool {
        let root = self.root();
        let lists = self.document.as_object().into_iter().flatten().filter_map(|(_, list)| list.as_array());
        let entries = || lists.clone().flatten().chain([root.value]);
        let changes = |text: &str| mentions(text, |word| changing.contains(word));
        let has = |key: &str| entries().any(|entry| entry.get(key).is_some());
        let mut placing = entries().flat_map(|entry| PLACING_KEYS.iter().filter_map(|key| entry.get(key)));
        let mut cells = self.tables.values().flat_map(|sheet| &sheet.columns).flat_map(|(_, cells)| cells);
        has("keep") && changing.contains("rand")
            || has("within") && placing.any(|value| changes(&value.to_string()))
            || has("among") && cells.any(|cell| matches!(cell, Cell::Text(text) if changes(text)))
    }

    /// Whether any case might need a settled state, or modes. `patterns` are those of `--columns`.
    pub fn may_need_solves(&self, patterns: Option<&[String]>) -> bool {
        let has = |pointer| self.document.pointer(pointer).is_some();
        self.document.get("settle").is_some_and(|settle| *settle != false)
            || has("/damping/modal")
            || has("/damping/ratio") && !has("/damping/periods")
            || self.column_texts(patterns).any(names_modes)
    }

    /// Each text that may name columns: the patterns, the definitions and the condition to stop.
    pub(crate) fn column_texts(&self, patterns: Option<&[String]>) -> impl Iterator<Item = String> {
        let own =
            ["/output/define", "/time/stop_when"].map(|key| self.document.pointer(key).map(Value::to_string));
        self.column_patterns(patterns).into_iter().chain(own.into_iter().flatten())
    }

    fn column_patterns(&self, given: Option<&[String]>) -> Option<String> {
        given
            .map(|patterns| patterns.join(","))
            .or_else(|| self.document.pointer("/output/columns").map(Value::to_string))
    }

    /// The varied parameters, those that use them, and the random functions if the seed may change.
    pub(super) fn words_that_change_with<'a>(&'a self, varied: &'a [String]) -> HashSet<&'a str> {
        let mut changing = HashSet::from_iter(varied.iter().map(String::as_str));
        loop {
            let before = changing.len();
            let seed = self.document.get("seed").and_then(Value::as_str).unwrap_or_default();
            if changing.contains("seed") || mentions(seed, |word| changing.contains(word)) {
                changing.extend(["rand", "randn"]);
            }
            for (name, value) in self.parameter_values() {
                if value.as_str().is_some_and(|text| mentions(text, |word| changing.contains(word))) {
                    changing.insert(name);
                }
            }
            if changing.len() == before {
                return changing;
            }
        }
    }
}

/// Whether `text` may name a mode's energy, as `*.energy` does and `b*-b*.energy` does not.
fn names_modes(text: String) -> bool {
    let may_be_mode = |before: &str| {
        let subject = before.rsplit([',', '[', '"']).next().unwrap_or(before);
        subject.contains('}') || subject.contains('*') && !subject.contains('-')
    };
    text.contains("mode") || text.match_indices(".energy").any(|(end, _)| may_be_mode(&text[..end]))
}

pub(super) fn mentions(text: &str, is_sought: impl Fn(&str) -> bool) -> bool {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').any(is_sought)
}

fn naming_key_mentions(value: &Value, words: &HashSet<&str>) -> bool {
    match value {
        Value::Array(items) => items.iter().any(|item| naming_key_mentions(item, words)),
        Value::Object(map) => map.iter().any(|(key, value)| {
            let is_naming = NAMING_KEYS.contains(&key.as_str()) || key == "diagonals" && !value.is_object();
            if is_naming {
                mentions(&value.to_string(), |word| words.contains(word))
            } else {
                naming_key_mentions(value, words)
            }
        }),
        _ => false,
    }
}
