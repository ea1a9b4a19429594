//! The memory that a model will need, known before it is expanded. The figures are measured peaks of chains and
//! grids, with a snapshot taken, rounded up.

use std::collections::BTreeMap;
use std::ops::Add;

use bs_diagnostic::Result;
use serde_json::Value;

use super::census::{Census, dimensions, varies};
use crate::document::Node;
use crate::scope::Scope;
use crate::source::Source;

const OF_BODIES: [&str; 5] = ["mass", "u0", "v0", "friction", "temperature"];
/// A column's name, while the columns are listed.
const LISTED_COLUMN: u64 = 200;

/// In bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Need {
    /// In the process that expands the model, and holds its snapshots.
    pub server: u64,
    /// In all the workers together.
    pub workers: u64,
}

impl Add for Need {
    type Output = Need;

    fn add(self, other: Need) -> Need {
        Need { server: self.server + other.server, workers: self.workers + other.workers }
    }
}

/// Under `verlet`, and without columns or the history of springs.
pub fn memory_needed(source: &Source) -> Result<Need> {
    let root = source.root();
    let scope = Scope::new(&root, None)?;
    let Census { bodies, springs, extra_bytes, .. } = Census::take(source, &scope)?;
    let axes = dimensions(&root, &scope)? as u64;
    let of_key = |(key, count): (&str, u64)| count * if OF_BODIES.contains(&key) { bodies } else { springs };
    let values: u64 = varying_keys(&root).into_iter().map(of_key).sum();
    Ok(Need {
        server: bodies * 48 * axes + springs * (48 * axes - 36) + 16 * values + extra_bytes,
        workers: bodies * 48 * axes + springs * (60 * axes - 48) + 12 * values + extra_bytes,
    })
}

/// What it may take to list the columns, whose number is known only afterwards. `patterns` replace the model's.
pub fn memory_to_list_columns(source: &Source, patterns: Option<&[String]>) -> Result<u64> {
    let root = source.root();
    let own = root.value.pointer("/output/columns").map(Value::to_string).unwrap_or_default();
    let patterns = patterns.map_or(own, |patterns| patterns.join(","));
    let wildcards =
        patterns.split(',').filter(|pattern| !pattern.contains("energy") && pattern.contains('*'));
    let Census { bodies, springs, .. } = Census::take(source, &Scope::new(&root, None)?)?;
    let most = wildcards.count() as u64 * 2 * (bodies + springs);
    Ok(LISTED_COLUMN * most.min(crate::columns::MOST_COLUMNS as u64))
}

/// The keys whose values are stored for each body or spring, since they differ, and for how many axes.
fn varying_keys<'a>(root: &Node<'a>) -> BTreeMap<&'a str, u64> {
    let differs = |value: &Value| value.is_array() || value.as_str().is_some_and(varies);
    let mut keys = BTreeMap::new();
    for entry in ["chain", "grid", "body", "spring"].into_iter().flat_map(|section| root.entries(section)) {
        let has_wildcard = entry.value["name"].as_str().is_some_and(|name| name.contains('*'));
        let Some(table) = entry.value.as_object().filter(|table| table.contains_key("count") || has_wildcard)
        else {
            continue;
        };
        for (key, value) in
            table.iter().filter(|(key, _)| !["name", "from", "to", "count"].contains(&key.as_str()))
        {
            let count = match value.as_array() {
                Some(axes) if axes.len() <= 3 => axes.iter().filter(|axis| differs(axis)).count() as u64,
                _ => u64::from(differs(value)),
            };
            keys.entry(key.as_str()).and_modify(|most| *most = count.max(*most)).or_insert(count);
        }
    }
    keys
}
