//! Refuses keys that are unknown, and says where they belong.

use bs_diagnostic::{Diagnostic, Result};

use super::keys::{self, Key, Keys, Kind, each};
use crate::document::Node;
use crate::words::{listed, quoted, suggest};

/// What other programs call our keys.
const SYNONYMS: &[(&str, &str)] = &[
    ("m", "mass"),
    ("stiffness", "k"),
    ("damping", "c"),
    ("damping", "friction"),
    ("dashpot", "c"),
    ("dt", "step"),
    ("timestep", "step"),
    ("duration", "stop"),
    ("end", "stop"),
    ("stop", "end"),
    ("n", "count"),
    ("x0", "u0"),
    ("position", "at"),
    ("velocity", "v0"),
    ("bodies", "body"),
];

/// Refuses unknown keys and misshapen sections. Values are judged where they are read.
pub(crate) fn check(table: &Node, keys: Keys) -> Result<()> {
    for name in table.table()?.keys() {
        let (Some(key), Some(node)) = (each(keys).find(|key| key.name == name), table.get(name)) else {
            return Err(unknown("key", name, table.key(), keys).at(table.place_of(name)));
        };
        check_inside(&node, key)?;
    }
    Ok(())
}

fn check_inside(node: &Node, key: &Key) -> Result<()> {
    let name = key.name;
    match key.kind {
        Kind::Section(_) if name == "scale_to" && !node.value.is_object() => {
            Err(node.mismatch("a table", "write { peak = 3 }, or { psa = 5, period = 1.2 }"))
        }
        Kind::Section(_) | Kind::Parameters if !node.value.is_object() => Err(node.mismatch(
            "one table",
            format!("write [{}], with its keys on the lines below", node.place().key()),
        )),
        Kind::Named if !node.value.is_object() => {
            Err(node.mismatch("a table of names", format!("write {name} = {{ a = 1, b = 2 }}")))
        }
        Kind::Entries(_) if !node.value.is_array() => {
            Err(node
                .mismatch("a list of tables", format!("write [[{name}]], with two brackets, above each one")))
        }
        Kind::Section(keys) => check(node, keys),
        Kind::FlagOrSection(keys) | Kind::NumberOrSection(keys) if node.value.is_object() => {
            check(node, keys)
        }
        Kind::Entries(keys) => node.items().try_for_each(|entry| check(&entry, keys)),
        Kind::Signal | Kind::Signals => {
            node.one_or_many().iter().filter(|signal| signal.value.is_object()).try_for_each(check_signal)
        }
        Kind::Choice(choices) => node.choice(choices).map(drop),
        Kind::Text => node.text().map(drop),
        _ => Ok(()),
    }
}

/// A table is an input if it has that key, or one that is nearly it, and else a record.
fn check_signal(signal: &Node) -> Result<()> {
    let is_input = |name: &String| !suggest(name, [keys::INPUT], String::new).is_empty();
    check(signal, if signal.table()?.keys().any(is_input) { keys::INPUT_KEYS } else { keys::RECORD })
}

/// `what` is "key" or "column".
pub(crate) fn unknown(what: &str, name: &str, section: &str, keys: Keys) -> Diagnostic {
    let names = || each(keys).map(|key| key.name).filter(|name| !name.starts_with('$'));
    let synonym = SYNONYMS.iter().find(|(other, ours)| *other == name && names().any(|name| name == *ours));
    let cure = match (synonym, home_of(name)) {
        (Some((_, ours)), _) => format!("did you mean \"{ours}\"?"),
        (None, Some(home)) => format!("{name} belongs {home}; the {what}s here are {}", listed(names())),
        (None, None) => suggest(name, names(), || format!("the {what}s here are {}", listed(names()))),
    };
    Diagnostic::new(format!("unknown {what} {} in {section}", quoted(name)), cure)
}

/// Whether the name is one of the keys, a near miss of one, or a key of another section.
pub(crate) fn resembles_a_key(name: &str, keys: Keys) -> bool {
    SYNONYMS.iter().any(|(other, _)| *other == name)
        || home_of(name).is_some()
        || !suggest(name, each(keys).map(|key| key.name), String::new).is_empty()
}

/// Where a key that is spelt right should have been written.
fn home_of(name: &str) -> Option<String> {
    if each(keys::TOP).any(|key| key.name == name) {
        return Some("at the top of the model, above the first section".into());
    }
    if name == "per_decade" {
        return Some("inside every, as in every = { per_decade = 10 }".into());
    }
    let homes = each(keys::TOP).filter_map(|section| match section.kind {
        Kind::Section(keys) if each(keys).any(|key| key.name == name) => Some(format!("[{}]", section.name)),
        Kind::Entries(keys) if each(keys).any(|key| key.name == name) => {
            Some(format!("[[{}]]", section.name))
        }
        _ => None,
    });
    Some(listed(homes)).filter(|homes| !homes.is_empty()).map(|homes| format!("in {homes}"))
}
