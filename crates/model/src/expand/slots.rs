//! The values of every body or spring while the model is being put together: one field a key and axis.

use std::sync::LazyLock;

use bs_diagnostic::{Place, Segment};
use bs_physics::{Field, Key, LAW_KEYS, Rule, Spans};

use crate::source::Sheet;

/// Marks a value that no entry has given. Values that are given are finite.
pub(super) const UNSET: f64 = f64::NEG_INFINITY;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Content {
    Number(Rule),
    /// An index into `LAW_NAMES`.
    Law,
    /// An index into `Reader::signals`.
    Signal,
    /// A program or a system in `Reader::tables`.
    Expression,
    /// An index into `Reader::points`.
    Points,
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

/// Finds the values of a key that has no axes.
pub(super) const fn named(key: &'static str) -> Slot {
    number(key, Rule::Any)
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
pub(super) const K: Slot = named("k");
pub(super) const TENSION: Slot = Slot { key: "tension", axis: None, content: Content::Expression };
pub(super) const POTENTIAL: Slot = Slot { key: "potential", ..TENSION };
pub(super) const C: Slot = number("c", Rule::NotNegative);
pub(super) const INERTANCE: Slot = number("inertance", Rule::NotNegative);
pub(super) const BREAK: Slot = number("break", Rule::Positive);
pub(super) const SHEAR: Slot = number("shear", Rule::Flag);
pub(super) const DIRECTION: Slot = number("direction", Rule::Any);
pub(super) const LENGTH: Slot = number("length", Rule::NotNegative);

/// The keys of all laws, each once. Where laws differ on a key's rule, each checks its own springs later.
pub(super) static LAW_SLOTS: LazyLock<Vec<Slot>> = LazyLock::new(|| {
    let mut slots: Vec<Slot> = Vec::new();
    for key in LAW_KEYS.iter().copied().flatten().filter(|key| key.name != LENGTH.key) {
        let other = if key.name == Key::POINTS { Content::Points } else { Content::Expression };
        let content = key.rule.map_or(other, Content::Number);
        match slots.iter_mut().find(|slot| slot.key == key.name) {
            Some(slot) if slot.content != content => slot.content = Content::Number(Rule::Any),
            Some(_) => {}
            None => slots.push(Slot { key: key.name, axis: None, content }),
        }
    }
    slots
});

pub(super) fn spring_slots(dimensions: usize) -> &'static [Slot] {
    static SLOTS: LazyLock<Vec<Slot>> = LazyLock::new(|| {
        [
            &[LAW],
            &LAW_SLOTS[..],
            &[C, LENGTH, RAYLEIGH, INERTANCE, BREAK, SHEAR],
            &[0, 1, 2].map(|axis| DIRECTION.on(axis)),
        ]
        .concat()
    });
    &SLOTS[..SLOTS.len() - 3 + dimensions]
}

pub(super) fn body_slots(dimensions: usize) -> Vec<Slot> {
    let mut slots = Vec::with_capacity(4 + 5 * dimensions);
    slots.extend([MASS, FRICTION, TEMPERATURE, RAYLEIGH]);
    for slot in [U0, V0, AT, FIXED, MOTION] {
        slots.extend((0..dimensions).map(|axis| slot.on(axis)));
    }
    slots
}

impl Slot {
    pub(super) fn on(self, axis: usize) -> Slot {
        Slot { axis: Some(axis), ..self }
    }
}

pub(super) fn or(value: f64, default: f64) -> f64 {
    if value == UNSET { default } else { value }
}

pub(super) fn with_default(field: Field, default: f64) -> Field {
    match field {
        Field::Same { value, len } => Field::same(or(value, default), len),
        Field::Each(values) => values.into_iter().map(|value| or(value, default)).collect(),
    }
}

/// Some bodies or springs: those of one entry, or all so far.
#[derive(Clone, Debug)]
pub(super) struct Values(pub(super) Vec<(Slot, Field)>);

impl Values {
    pub(super) fn empty(slots: &[Slot]) -> Values {
        Values(slots.iter().map(|&slot| (slot, Field::default())).collect())
    }

    /// Of `len` members, with nothing given.
    pub(super) fn unset(slots: &[Slot], len: usize) -> Values {
        Values(slots.iter().map(|&slot| (slot, Field::same(UNSET, len))).collect())
    }

    pub(super) fn len(&self) -> usize {
        self.0[0].1.len()
    }

    fn place(&self, key: &str, axis: Option<usize>) -> usize {
        let place = self.0.iter().position(|(slot, _)| slot.key == key && slot.axis == axis);
        place.expect("the slot is of this kind of values")
    }

    pub(super) fn get(&self, slot: Slot) -> &Field {
        &self.0[self.place(slot.key, slot.axis)].1
    }

    pub(super) fn get_mut(&mut self, slot: Slot) -> &mut Field {
        let place = self.place(slot.key, slot.axis);
        &mut self.0[place].1
    }

    pub(super) fn first_given(&self, slot: Slot) -> Option<usize> {
        self.get(slot).first_where(|value| value != UNSET)
    }

    /// Moves a field out, with `default` wherever nothing was given.
    pub(super) fn take(&mut self, slot: Slot, default: f64) -> Field {
        with_default(std::mem::take(self.get_mut(slot)), default)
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
