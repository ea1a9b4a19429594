//! Which cases of a sweep are sure to share their files, or all but their ground motion, told from their values alone.

use std::collections::HashSet;

use serde_json::Value;

use super::varying::mentions;
use super::{Cell, Source};

/// Cases with the same key are alike in one respect.
pub struct Likeness {
    /// For each varied parameter.
    matters: Vec<bool>,
    /// With one of these words in it, the same text may stand for another number.
    unsteady: Vec<String>,
}

impl Likeness {
    /// `values` has one for each varied parameter. A case without a key is like no other.
    pub fn key(&self, values: &[String]) -> Option<Vec<String>> {
        let is_steady =
            |value: &str| !mentions(value, |word| self.unsteady.iter().any(|known| known == word));
        let values = values.iter().zip(&self.matters).filter(|(_, matters)| **matters);
        values.map(|(value, _)| is_steady(value).then(|| value.clone())).collect()
    }
}

impl Source {
    /// In the files that they name, and how those are read.
    pub fn likeness_in_files(&self, varied: &[String]) -> Likeness {
        self.likeness(varied, |changing| self.any_file_key(|node| any_text_mentions(node.value, changing)))
    }

    /// In all that `Model::build` makes, but for what `Model::with_ground_of` replaces. It takes attached files.
    pub fn likeness_in_structure(&self, varied: &[String]) -> Likeness {
        let sections = || self.document.as_object().into_iter().flatten();
        let is_structure = |(name, section): &(&String, &Value)| match name.as_str() {
            "parameters" | "time" | "output" => false,
            // An expression, unlike a record, has notes and a part in the settled state.
            "ground" => !section.get("acceleration").is_some_and(has_only_records),
            _ => true,
        };
        let all_changing = self.words_that_change_with(varied);
        let tables_vary =
            sections().any(|(name, file)| name.ends_with("_table") && any_text_mentions(file, &all_changing));
        self.likeness(varied, |changing| {
            let mut cells =
                self.tables.values().flat_map(|sheet| &sheet.columns).flat_map(|(_, cells)| cells);
            tables_vary
                || changing.contains("seed")
                || sections().filter(is_structure).any(|(_, section)| any_text_mentions(section, changing))
                || cells.any(
                    |cell| matches!(cell, Cell::Text(text) if mentions(text, |word| changing.contains(word))),
                )
        })
    }

    /// In the parameters that their columns use, in braces, definitions or `stop_when`.
    pub fn likeness_in_columns(&self, varied: &[String], patterns: Option<&[String]>) -> Likeness {
        self.likeness(varied, |changing| {
            self.column_texts(patterns).any(|text| mentions(&text, |word| changing.contains(word)))
        })
    }

    /// `is_changed_by` hears the words that change with one parameter.
    fn likeness(&self, varied: &[String], is_changed_by: impl Fn(&HashSet<&str>) -> bool) -> Likeness {
        let matters =
            varied.chunks(1).map(|name| is_changed_by(&self.words_that_change_with(name))).collect();
        let unsteady = self.parameters().map(|(name, _)| name).chain(["rand", "randn"]);
        Likeness { matters, unsteady: unsteady.map(String::from).collect() }
    }
}

/// A record, or one on each axis that is shaken.
fn has_only_records(acceleration: &Value) -> bool {
    let is_steady = |axis: &Value| axis.is_object() || axis.as_f64() == Some(0.0);
    acceleration.is_object() || acceleration.as_array().is_some_and(|axes| axes.iter().all(is_steady))
}

fn any_text_mentions(value: &Value, words: &HashSet<&str>) -> bool {
    match value {
        Value::String(text) => mentions(text, |word| words.contains(word)),
        Value::Array(items) => items.iter().any(|item| any_text_mentions(item, words)),
        Value::Object(map) => map.values().any(|item| any_text_mentions(item, words)),
        _ => false,
    }
}
