//! How many bodies and springs a model asks for, known before any is made.

use bs_diagnostic::{Diagnostic, Result};

use super::blueprint::Blueprint;
use super::cells::read_box;
use super::limits::{MOST_BODIES, MOST_FORCES, MOST_SPRINGS};
use crate::document::Node;
use crate::expression::{PLACE_WORDS, Space};
use crate::scope::Scope;
use crate::source::Source;

/// The springs that `among` is taken to give each body, until a search has told.
pub(super) const AMONG_EACH: u64 = 4;
/// What a spring across a periodic face costs beyond the others.
const IMAGE_BYTES: u64 = 100;

/// What a row of a repeat or a table costs in names, and a held axis or a program in bookkeeping.
const LISTED_BYTES: u64 = 200;
/// What an angle costs beyond a spring: its arms, and its place in the search for halos.
const ANGLE_BYTES: u64 = 300;

/// What a vertex or an edge costs beyond a grid's body or spring: its file, its ends, and values that differ by place.
const MESH_BYTES: u64 = 80;

pub(super) fn dimensions(root: &Node, scope: &Scope) -> Result<usize> {
    root.get("dimensions").map_or(Ok(1), |node| scope.whole(&node, 1..=3).map(|whole| whole as usize))
}

pub(super) fn chain_count(chain: &Node, scope: &Scope) -> Result<usize> {
    Ok(scope.whole(&chain.require("count", "10")?, 1..=MOST_BODIES)? as usize)
}

pub(super) fn grid_counts(grid: &Node, scope: &Scope) -> Result<Vec<usize>> {
    let node = grid.require("count", "[10, 10]")?;
    if !matches!(node.value.as_array().map(Vec::len), Some(2 | 3)) {
        return Err(node.mismatch(
            "a list of 2 or 3 in a grid",
            "write [nx, ny] or [nx, ny, nz]; a single row is a [[chain]]",
        ));
    }
    node.items().map(|count| Ok(scope.whole(&count, 1..=MOST_BODIES)? as usize)).collect()
}

/// The rows of a body, spring or force entry.
pub(super) fn repeat(entry: &Node, scope: &Scope) -> Result<Space<'static>> {
    let Some(count) = entry.get("count") else { return Ok(Space::Single) };
    let n = scope.whole(&count, 0..=MOST_BODIES)? as usize;
    Ok(Space::Line { len: n, n })
}

/// The end of a spring entry that has a wildcard, if the other is the ground.
pub(super) fn on_site_pattern<'a>(entry: &Node<'a>) -> Option<Node<'a>> {
    let (from, to) = (entry.get("from")?, entry.get("to")?);
    let other = if *from.value == "ground" { to } else { Some(from).filter(|_| *to.value == "ground")? };
    // Within braces, a star is a product.
    let mut outside_braces = other.value.as_str()?.split('}').filter_map(|piece| piece.split('{').next());
    outside_braces.any(|piece| piece.contains('*')).then_some(other)
}

#[derive(Default)]
pub(super) struct Census {
    pub(super) bodies: u64,
    pub(super) springs: u64,
    forces: u64,
    pub(super) extra_bytes: u64,
}

impl Census {
    /// Refuses a model that is past a limit.
    pub(super) fn take(source: &Source, scope: &Scope) -> Result<Census> {
        let (root, mut census) = (source.root(), Census::default());
        for chain in root.entries("chain") {
            let count = chain_count(&chain, scope)? as u64;
            census.add(&chain, [count, count + 1, 0])?;
            census.add_angles(&chain, chain.get("bending").map_or(0, |_| count))?;
        }
        for grid in root.entries("grid") {
            let counts = grid_counts(&grid, scope)?;
            let bodies = counts.iter().fold(1u64, |product, &count| product.saturating_mul(count as u64));
            let diagonals = grid.get("diagonals").is_some_and(|node| *node.value != false);
            let springs_each = (counts.len() as u64).pow(if diagonals { 2 } else { 1 });
            census.add(&grid, [bodies, bodies.saturating_mul(springs_each), 0])?;
            census.add_angles(&grid, grid.get("bending").map_or(0, |_| bodies * counts.len() as u64))?;
        }
        for lattice in root.entries("lattice") {
            let dimensions = dimensions(&root, scope)?;
            let blueprint =
                Blueprint::read(&lattice, scope, dimensions, &read_box(&root, scope, dimensions)?)?;
            let [springs, closing] = blueprint.spring_counts();
            census.add(&lattice, [blueprint.lattice.bodies().len() as u64, springs, 0])?;
            census.add_angles(&lattice, lattice.get("bending").map_or(0, |_| springs))?;
            census.extra_bytes += closing * IMAGE_BYTES;
        }
        for entry in root.entries("mesh") {
            let mesh = source.mesh(&entry)?;
            let [bodies, springs] = [mesh.vertices.len(), mesh.edges.len()].map(|count| count as u64);
            census.add(&entry, [bodies, springs, 0])?;
            census.extra_bytes += (bodies + springs) * MESH_BYTES;
        }
        for (kind, section) in ["body", "spring", "force"].into_iter().enumerate() {
            let mut counts = [0; 3];
            for entry in root.entries(section) {
                counts[kind] = repeat(&entry, scope)?.len() as u64;
                // A single entry may only change what is there already.
                census.add(&entry, if counts[kind] > 1 { counts } else { [0; 3] })?;
                census.extra_bytes +=
                    counts[kind] * (LISTED_BYTES + 2 * text_length(&entry, &["name", "from", "to", "on"]));
                census.extra_bytes += counts[kind]
                    * LISTED_BYTES
                    * entry.value["across"].as_object().map_or(0, |it| it.len() as u64);
            }
        }
        if let Some(entry) = root.entries("spring").find(|entry| entry.get("among").is_some()) {
            census.add(&entry, [0, AMONG_EACH * census.bodies, 0])?;
        }
        for entry in root.entries("angle") {
            let count = repeat(&entry, scope)?.len() as u64;
            census.add_angles(&entry, count)?;
            census.extra_bytes += count * LISTED_BYTES;
        }
        for entry in root.entries("obstacle") {
            let has_wildcard = entry.get("on").is_some_and(|on| on.value.to_string().contains('*'));
            census.add(&entry, [0, if has_wildcard { census.bodies } else { 0 }, 0])?;
        }
        // Wildcards are taken to give each body one spring, until their matches have told.
        let on_site = root.entries("spring").filter(|entry| on_site_pattern(entry).is_some());
        if let Some(entry) = on_site.max_by_key(program_bytes) {
            census.add(&entry, [0, census.bodies, 0])?;
        }
        for key in ["body_table", "spring_table"] {
            census.extra_bytes +=
                source.table(key)?.map_or(0, |sheet| sheet.lines.len() as u64 * 2 * LISTED_BYTES);
        }
        Ok(census)
    }

    fn add_angles(&mut self, entry: &Node, count: u64) -> Result<()> {
        self.extra_bytes += count * ANGLE_BYTES;
        self.add(entry, [0, count, 0])
    }

    fn add(&mut self, entry: &Node, [bodies, springs, forces]: [u64; 3]) -> Result<()> {
        let tallies = [
            (&mut self.bodies, bodies, MOST_BODIES, "bodies"),
            (&mut self.springs, springs, MOST_SPRINGS, "springs"),
            (&mut self.forces, forces, MOST_FORCES, "forces"),
        ];
        for (total, more, limit, what) in tallies {
            *total = total.saturating_add(more);
            if *total > limit {
                let cause = format!("this count brings the model past the limit of {limit} {what}");
                return Err(Diagnostic::new(cause, "use a smaller count").at(entry.place_of("count")));
            }
        }
        let all_held = entry.get("motion").or(entry.get("acceleration")).is_some()
            || entry.get("fixed").is_some_and(|fixed| *fixed.value == true);
        self.extra_bytes += bodies * LISTED_BYTES * u64::from(all_held);
        self.extra_bytes += (bodies + springs + forces) * program_bytes(entry);
        Ok(())
    }
}

/// For a force with random numbers, which becomes one force for each of its bodies.
pub(super) fn check_forces(entry: &Node, count: usize) -> Result<()> {
    if count as u64 <= MOST_FORCES {
        return Ok(());
    }
    let cause = format!("a random force on each of these bodies passes the limit of {MOST_FORCES} forces");
    Err(Diagnostic::new(cause, "name fewer bodies, or use a heat bath").at(entry.place_of("on")))
}

fn text_length(entry: &Node, keys: &[&str]) -> u64 {
    keys.iter().filter_map(|key| entry.value.get(key)?.as_str()).map(|text| text.len().min(4096) as u64).sum()
}

/// An expression or a curve that differs from row to row is kept for each, and so is a shape until the model is whole.
fn program_bytes(entry: &Node) -> u64 {
    let diagonals = entry.get("diagonals").and_then(|diagonals| diagonals.get("tension"));
    let keys = ["motion", "acceleration", "tension", "value"];
    let nodes = keys.into_iter().filter_map(|key| entry.get(key)).chain(diagonals);
    let texts = nodes.flat_map(|node| node.one_or_many()).filter_map(|node| node.value.as_str()).take(5);
    let programs =
        texts.filter(|text| varies(entry, text)).map(|text| LISTED_BYTES + 32 * text.len().min(4096) as u64);
    // A potential is kept with its slope, which is some times as long.
    let potentials = [Some(entry.clone()), entry.get("diagonals")].into_iter().flatten();
    let potentials = potentials.filter_map(|keys| keys.value.get("potential")?.as_str());
    let potentials = potentials
        .filter(|text| varies(entry, text))
        .map(|text| 2 * LISTED_BYTES + 160 * text.len().min(4096) as u64);
    let lists =
        ["states", "points"].into_iter().filter_map(|key| entry.value.get(key).map(|list| list.to_string()));
    let lists =
        lists.filter(|text| varies(entry, text)).map(|text| 2 * LISTED_BYTES + 32 * text.len() as u64);
    let is_shaped =
        entry.get("shear").is_some() || (entry.get("direction").is_some() && entry.get("on").is_none());
    programs.chain(potentials).chain(lists).sum::<u64>() + LISTED_BYTES * u64::from(is_shaped)
}

/// Whether an expression of `entry` differs from row to row.
pub(super) fn varies(entry: &Node, expression: &str) -> bool {
    let has_places = ["cell", "among", "file"].iter().any(|key| entry.get(key).is_some());
    let mut words = expression.split(|c: char| !c.is_alphanumeric() && c != '_');
    words.any(|word| {
        matches!(word, "i" | "j" | "l" | "rand" | "randn") || has_places && PLACE_WORDS.contains(&word)
    })
}
