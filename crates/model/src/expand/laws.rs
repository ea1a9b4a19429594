//! From the keys that entries gave to each spring's law, by the tables of keys in `bs_physics`.

use std::collections::BTreeSet;

use bs_diagnostic::{Diagnostic, Result};
use bs_physics::{Field, Key, LAW_KEYS, LAW_NAMES, Laws, Spans, Stated, Tables};

use super::slots::{
    Content, LAW, LAW_SLOTS, LENGTH, POTENTIAL, TENSION, UNSET, Values, named, or, with_default,
};
use crate::document::Node;
use crate::words::{listed, number};

pub(super) fn law_in(value: f64) -> usize {
    or(value, 0.0) as usize
}

fn takes(law: usize, key: &str) -> bool {
    LAW_KEYS[law].iter().any(|known| known.name == key)
}

/// Refuses a key of `entry` that the law of one of these `springs` does not take.
pub(super) fn check_entry(entry: &Node, values: &Values, springs: impl Iterator<Item = usize>) -> Result<()> {
    let laws = values.get(LAW);
    for law in BTreeSet::from_iter(springs.map(|spring| law_in(laws.get(spring)))) {
        if let Some(slot) =
            LAW_SLOTS.iter().find(|slot| entry.get(slot.key).is_some() && !takes(law, slot.key))
        {
            return Err(foreign(slot.key, law).at(entry.place_of(slot.key)));
        }
    }
    Ok(())
}

/// `check_entry` for an entry that makes springs, which all have one law.
pub(super) fn check_new(entry: &Node, springs: &Values) -> Result<()> {
    check_entry(entry, springs, 0..springs.len().min(1))
}

/// Spreadsheets often hold a zero where a key does not apply.
pub(super) fn check_table(springs: &Values) -> Result<(), (usize, Diagnostic)> {
    for &slot in LAW_SLOTS.iter().filter(|&&slot| springs.first_given(slot).is_some()) {
        for (row, (law, value)) in
            springs.get(LAW).iter().map(law_in).zip(springs.get(slot).iter()).enumerate()
        {
            if value != UNSET
                && (value != 0.0 || matches!(slot.content, Content::Expression | Content::Points))
                && !takes(law, slot.key)
            {
                return Err((row, foreign(slot.key, law)));
            }
        }
    }
    Ok(())
}

fn foreign(key: &str, law: usize) -> Diagnostic {
    let owners = (0..LAW_NAMES.len())
        .filter(|&other| takes(other, key))
        .map(|other| format!("\"{}\"", LAW_NAMES[other]));
    let keys = listed(LAW_KEYS[law].iter().map(|key| key.name).filter(|&name| name != LENGTH.key));
    Diagnostic::new(
        format!("the law \"{}\" takes {keys}, and not {key}", LAW_NAMES[law]),
        format!("remove {key}, or set law = {}", Vec::from_iter(owners).join(" or ")),
    )
}

/// What is wrong with a spring: the key, the words that follow the spring's name, and the cure.
pub(super) struct Flaw {
    pub(super) spring: usize,
    pub(super) key: &'static str,
    pub(super) cause: String,
    pub(super) cure: String,
}

/// Takes the laws' keys out of `values`. Their lengths are set later.
pub(super) fn assemble(values: &mut Values, tables: Tables) -> Result<Laws, Flaw> {
    let count = values.len();
    let members = (0..LAW_NAMES.len()).map(|law| (law, values.get(LAW).find(|value| law_in(value) == law)));
    let members = Vec::from_iter(members.filter(|(_, springs)| !springs.is_empty()));
    let flaws = members
        .iter()
        .flat_map(|(law, springs)| LAW_KEYS[*law].iter().filter_map(|key| flaw(values, *law, key, springs)));
    if let Some(first) = flaws.min_by_key(|flaw| flaw.spring) {
        return Err(first);
    }
    let stated = members.into_iter().map(|(law, springs)| {
        let field = |key: &Key| {
            if key.name == LENGTH.key {
                return Field::same(0.0, springs.len());
            }
            let given = values.get_mut(named(key.name));
            let own = if springs.len() == count { std::mem::take(given) } else { given.select(&springs) };
            with_default(own, key.default.unwrap_or(UNSET))
        };
        Stated { law, values: LAW_KEYS[law].iter().map(field).collect(), springs }
    });
    Ok(Laws::new(stated, tables))
}

/// The first of a law's `springs` that lacks `key`, or whose value the law cannot take.
fn flaw(values: &Values, law: usize, key: &Key, springs: &Spans) -> Option<Flaw> {
    let (field, name, law) = (values.get(named(key.name)), key.name, LAW_NAMES[law]);
    let lacking = field.find(|value| value == UNSET).intersection(springs);
    let lacking = match (key.default, key.default_beside) {
        (Some(_), []) => Spans::default(),
        (_, others) => others.iter().fold(lacking, |lacking, other| {
            lacking.without(&values.get(named(other)).find(|value| value != UNSET))
        }),
    };
    if let Some(spring) = lacking.iter().next() {
        let other = if name == TENSION.key { format!(" or {}", POTENTIAL.key) } else { String::new() };
        let cure = format!("the law \"{law}\" needs {name}{other}: add it");
        return Some(Flaw { spring, key: name, cause: format!("has no {name}"), cure });
    }
    // Where all laws agree on a key's rule, the value was checked as it was read.
    let rule = key.rule.filter(|&rule| {
        !LAW_SLOTS.iter().any(|slot| slot.key == name && slot.content == Content::Number(rule))
    })?;
    let spring =
        field.find(|value| value != UNSET && !rule.allows(value)).intersection(springs).iter().next()?;
    Some(Flaw {
        spring,
        key: name,
        cause: format!("cannot have {name} = {} under the law \"{law}\"", number(field.get(spring))),
        cure: key.cure.map_or_else(|| format!("make {name} {}", rule.wanted()), String::from),
    })
}
