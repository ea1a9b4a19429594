//! The values of every body or spring while the model is being put together: one field a key and axis.

use bs_physics::{Field, Spans};

use crate::scope::{Rule, first_where};
use crate::source::Sheet;
use bs_diagnostic::{Place, Segment};

/// Marks a value that no entry has given. Values that are given are finite.
pub(super) const UNSET: f64 = f64::NEG_INFINITY;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Content {
    Number(Rule),
    /// An index into `keys::LAWS`.
    Law,
    /// An index into `Reader::signals`.
    Signal,
    /// An index into `Reader::programs`.
    Tension,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Slot {
    pub(super) key: &'static str,
    pub(super) axis: Option<usize>,
    pub(super) content: Content,
}

const fn number(key: &'static str, rule: Rule) -> Slot {
    Slot { key, axis: None, content: Content::Number(rule) }
}

pub(super) const MASS: Slot = number("mass", Rule::NotNegative);
pub(super) const FRICTION: Slot = number("friction", Rule::NotNegative);
pub(super) const TEMPERATURE: Slot = number("temperature", Rule::NotNegative);
pub(super) const RAYLEIGH: Slot = number("rayleigh", Rule::Flag);
pub(super) const U0: Slot = number("u0", Rule::Any);
pub(super) const V0: Slot = number("v0", Rule::Any);
pub(super) const AT: Slot = number("at", Rule::Any);
pub(super) const FIXED: Slot = number("fixed", Rule::Flag);
pub(super) const MOTION: Slot = Slot { key: "motion", axis: None, content: Content::Signal };

pub(super) const LAW: Slot = Slot { key: "law", axis: None, content: Content::Law };
pub(super) const K: Slot = number("k", Rule::Any);
pub(super) const K2: Slot = number("k2", Rule::Any);
pub(super) const K3: Slot = number("k3", Rule::Any);
pub(super) const B: Slot = number("b", Rule::Any);
pub(super) const GAP: Slot = number("gap", Rule::NotNegative);
pub(super) const EXPONENT: Slot = number("exponent", Rule::AtLeastOne);
pub(super) const YIELD: Slot = number("yield", Rule::NotNegative);
pub(super) const HARDENING: Slot = number("hardening", Rule::AtMostOne);
pub(super) const TENSION: Slot = Slot { key: "tension", axis: None, content: Content::Tension };
pub(super) const C: Slot = number("c", Rule::NotNegative);
pub(super) const LENGTH: Slot = number("length", Rule::NotNegative);

pub(super) const SPRING_SLOTS: [Slot; 13] =
    [LAW, K, K2, K3, B, GAP, EXPONENT, YIELD, HARDENING, TENSION, C, LENGTH, RAYLEIGH];

pub(super) fn body_slots(dimensions: usize) -> Vec<Slot> {
    let vectors = [U0, V0, AT, FIXED, MOTION]
        .into_iter()
        .flat_map(|slot| (0..dimensions).map(move |axis| slot.on(axis)));
    [MASS, FRICTION, TEMPERATURE, RAYLEIGH].into_iter().chain(vectors).collect()
}

impl Slot {
    pub(super) fn on(self, axis: usize) -> Slot {
        Slot { axis: Some(axis), ..self }
    }
}

pub(super) fn or(value: f64, default: f64) -> f64 {
    if value == UNSET { default } else { value }
}

/// Some bodies or springs: those of one entry, or all so far.
#[derive(Clone, Debug)]
pub(super) struct Values(pub(super) Vec<(Slot, Field)>);

impl Values {
    pub(super) fn empty(slots: &[Slot]) -> Values {
        Values(slots.iter().map(|&slot| (slot, Field::default())).collect())
    }

    pub(super) fn len(&self) -> usize {
        self.0[0].1.len()
    }

    fn place(&self, slot: Slot) -> usize {
        self.0.iter().position(|(known, _)| *known == slot).expect("the slot is of this kind of values")
    }

    pub(super) fn get(&self, slot: Slot) -> &Field {
        &self.0[self.place(slot)].1
    }

    pub(super) fn get_mut(&mut self, slot: Slot) -> &mut Field {
        let place = self.place(slot);
        &mut self.0[place].1
    }

    pub(super) fn first_given(&self, slot: Slot) -> Option<usize> {
        first_where(self.get(slot), |value| value != UNSET)
    }

    /// Moves a field out, with `default` wherever nothing was given.
    pub(super) fn take(&mut self, slot: Slot, default: f64) -> Field {
        match std::mem::take(self.get_mut(slot)) {
            Field::Same { value, len } => Field::same(or(value, default), len),
            Field::Each(values) => values.into_iter().map(|value| or(value, default)).collect(),
        }
    }

    pub(super) fn append(&mut self, more: Values) {
        self.0.iter_mut().zip(more.0).for_each(|((_, field), (_, more))| field.append(more));
    }

    pub(super) fn append_some(&mut self, more: &Values, rows: &Spans) {
        self.0.iter_mut().zip(&more.0).for_each(|((_, field), (_, more))| field.append(more.select(rows)));
    }

    /// What `row` gives.
    pub(super) fn given(&self, row: usize) -> impl Iterator<Item = (Slot, f64)> + '_ {
        self.0.iter().map(move |(slot, field)| (*slot, field.get(row))).filter(|(_, value)| *value != UNSET)
    }
}

#[derive(Clone, Debug)]
pub(super) enum Origin<'a> {
    Entry(Place),
    Table(&'a Sheet),
}

/// Which entries made or changed which bodies or springs, in order.
#[derive(Default)]
pub(super) struct Origins<'a>(pub(super) Vec<(Spans, Origin<'a>)>);

impl Origins<'_> {
    /// Where `key` stands, or should, in the last entry that touched `member`.
    pub(super) fn place(&self, member: usize, key: &str) -> Option<Place> {
        let (row, origin) =
            self.0.iter().rev().find_map(|(members, origin)| Some((members.rank(member)?, origin)))?;
        Some(match origin {
            Origin::Table(sheet) => Place::in_file(&sheet.file, sheet.lines[row]),
            Origin::Entry(Place::Key(path)) => Place::Key([&path[..], &[Segment::Key(key.into())]].concat()),
            Origin::Entry(place) => place.clone(),
        })
    }
}

pub(crate) fn combine(a: Field, b: &Field, join: impl Fn(f64, f64) -> f64) -> Field {
    match (a, b) {
        (Field::Same { value, len }, Field::Same { value: other, .. }) => {
            Field::same(join(value, *other), len)
        }
        (a, b) => a.into_vec().into_iter().enumerate().map(|(row, value)| join(value, b.get(row))).collect(),
    }
}
