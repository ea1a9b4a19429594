//! The memory that a model will need, known before it is expanded. The figures are measured peaks of chains and
//! grids, with a snapshot taken, rounded up.

use std::collections::BTreeMap;
use std::ops::Add;

use bs_diagnostic::Result;
use bs_physics::{Method, Network, Per, Scheme, Selection, Spans, State, extra_kernel_bytes};
use serde_json::Value;

use super::census::{Census, dimensions, varies};
use crate::defined::RowLayout;
use crate::document::Node;
use crate::schema::keys::GENERATORS;
use crate::source::Source;

const OF_BODIES: [&str; 8] = ["mass", "u0", "v0", "at", "friction", "temperature", "fixed", "motion"];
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
    let scope = source.scope(None)?;
    let Census { bodies, springs, extra_bytes, .. } = Census::take(source, &scope)?;
    let axes = dimensions(&root, &scope)? as u64;
    let of_key = |(key, count): (&str, u64)| count * if OF_BODIES.contains(&key) { bodies } else { springs };
    let values: u64 = varying_keys(&root).into_iter().map(of_key).sum();
    let server = bodies * 48 * axes + springs * (48 * axes - 36) + 16 * values;
    let workers = bodies * 48 * axes + springs * (60 * axes - 48) + 12 * values;
    // With many values, the peak comes as a block is sent: its message grows by doubling, beside the copies.
    Ok(Need {
        server: server.max(36 * values) + extra_bytes,
        workers: workers.max(28 * values) + extra_bytes,
    })
}

/// What it may take to list the columns, whose number is known only afterwards. `patterns` replace the model's.
pub fn memory_to_list_columns(source: &Source, patterns: Option<&[String]>) -> Result<u64> {
    let count = |patterns: &str| {
        patterns.split(',').filter(|pattern| pattern.contains('*') && !pattern.contains("energy.")).count()
    };
    let wildcards: usize =
        match (patterns, source.root().get("output").and_then(|output| output.get("columns"))) {
            (Some(patterns), _) => patterns.iter().map(|pattern| count(pattern)).sum(),
            (_, Some(own)) => {
                own.one_or_many().iter().filter_map(|node| node.value.as_str()).map(count).sum()
            }
            _ => 0,
        };
    let in_brackets = |text: String| {
        text.split('[').skip(1).map(|rest| count(rest.split(']').next().unwrap_or(""))).sum::<usize>()
    };
    let listed = source.column_texts(Some(&[])).map(|text| text.replace("sum([*.broken])", ""));
    let wildcards = wildcards + listed.map(in_brackets).sum::<usize>();
    if wildcards == 0 {
        return Ok(0);
    }
    let Census { bodies, springs, .. } = Census::take(source, &*source.scope(None)?)?;
    let most = wildcards as u64 * 2 * (bodies + springs);
    Ok(LISTED_COLUMN * most.min(crate::columns::MOST_COLUMNS as u64))
}

/// What the method, the kernel, the columns and the state beyond the motion add to a model's need.
pub fn need_of_run(network: &Network, scheme: &Scheme, row: &RowLayout, modes: usize) -> Need {
    let [bodies, springs] = [network.body_count(), network.spring_count()].map(|count| count as u64);
    let one_of_each = Selection { bodies: Spans::all(1), springs: Spans::all(1) };
    let layout = State::zeros(network, scheme.method, scheme.tallies, &one_of_each);
    let numbers: u64 =
        layout.named().map(|(_, per, _)| if matches!(per, Per::Body) { bodies } else { springs }).sum();
    let coordinates = network.dimensions as u64 * bodies;
    let sums_and_history = 8 * (numbers - 3 * coordinates);
    let stages = if scheme.method == Method::Verlet { 0 } else { 80 * coordinates };
    let stepping = stages.max(extra_kernel_bytes(network, scheme));
    let shapes = 8 * modes as u64 * coordinates;
    let columns = row.size() as u64;
    let bookmark = if row.has_stop() { 8 * numbers } else { 0 };
    Need {
        server: 3 * sums_and_history + 4 * shapes + 600 * columns,
        workers: 4 * sums_and_history + stepping + 3 * shapes + 250 * columns + bookmark,
    }
}

/// The keys whose values are stored for each body or spring, with their number of axes. One that differs is enough.
fn varying_keys<'a>(root: &Node<'a>) -> BTreeMap<&'a str, u64> {
    let bulk = Vec::from_iter(GENERATORS.into_iter().flat_map(|section| root.entries(section)));
    let mut keys = BTreeMap::new();
    for entry in bulk.iter().cloned().chain(root.entries("body")).chain(root.entries("spring")) {
        let differs =
            |value: &Value| value.is_array() || value.as_str().is_some_and(|text| varies(&entry, text));
        for (key, value) in entry.value.as_object().into_iter().flatten() {
            if ["name", "from", "to", "count", "file", "cell", "basis", "periodic", "among", "within"]
                .contains(&key.as_str())
            {
                continue;
            }
            let is_usual = [bulk.first(), bulk.last()]
                .into_iter()
                .flatten()
                .all(|usual| std::ptr::eq(usual.value, entry.value) || usual.value[key] == *value);
            let count = match value.as_array() {
                Some(axes) if axes.len() <= 3 => {
                    axes.iter().filter(|axis| !is_usual || differs(axis)).count() as u64
                }
                _ => u64::from(!is_usual || differs(value)),
            };
            keys.entry(key.as_str()).and_modify(|most| *most = count.max(*most)).or_insert(count);
        }
    }
    keys
}
