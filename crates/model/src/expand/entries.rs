//! `[[body]]` and `[[spring]]`: new ones, repeats, and changes to those that were generated.

use std::collections::HashSet;

use bs_diagnostic::{Diagnostic, Result};
use bs_physics::{Field, Spans};

use super::draft::Draft;
use super::slots::{FIXED, MOTION, Origin, Slot, UNSET, Values, body_slots, or, spring_slots};
use super::{census, laws};
use crate::document::Node;
use crate::expression::Space;
use crate::names::duplicate;
use crate::words::quoted;

/// What single entries have written, so that two of them cannot contradict each other.
#[derive(Default)]
struct Written {
    made: HashSet<usize>,
    changed: HashSet<(usize, &'static str, Option<usize>)>,
}

impl Written {
    fn change(&mut self, member: usize, name: &str, slots: impl Iterator<Item = (Slot, f64)>) -> Result<()> {
        if self.made.contains(&member) {
            return Err(duplicate(name));
        }
        for (slot, _) in slots {
            if !self.changed.insert((member, slot.key, slot.axis)) {
                let cause = format!("duplicate entries for {} both set {}", quoted(name), slot.key);
                return Err(Diagnostic::new(cause, "merge them into one"));
            }
        }
        Ok(())
    }
}

/// The rows of an entry that make something new, and the members that its rows make or change.
#[derive(Default)]
struct Outcome {
    new_rows: Vec<usize>,
    changed: Vec<std::ops::Range<usize>>,
}

impl Draft<'_> {
    /// Returns the bodies that entries without a count have made.
    pub(super) fn add_bodies(&mut self, root: &Node) -> Result<Spans> {
        let (generated, mut written) = (self.bodies.len(), Written::default());
        let slots = body_slots(self.reader.dimensions);
        for entry in root.entries("body") {
            let space = census::repeat(&entry, self.reader.scope)?;
            let values = self.reader.values(&entry, &slots, &space)?;
            self.check_holds(&values).map_err(|(_, error)| error.at(entry.place_of("motion")))?;
            let (name_node, mut outcome) = (entry.require("name", "\"bob\"")?, Outcome::default());
            let single = matches!(space, Space::Single);
            for (row, name) in self.reader.names(&name_node, &space)?.iter().enumerate() {
                let targets = self.body_targets(name, single, generated, &values, &mut written);
                match targets.map_err(|error| error.at(name_node.place()))? {
                    None => outcome.new_rows.push(row),
                    Some(bodies) => {
                        let changes = self.changes(&entry, &slots, &values, row, bodies.len())?;
                        self.change_bodies(&bodies, &changes);
                        outcome.changed.extend(bodies.ranges());
                    }
                }
            }
            let touched = outcome.append(&values, &mut self.bodies);
            self.body_origins.0.push((touched, Origin::Entry(entry.place())));
        }
        Ok(written.made.into_iter().collect())
    }

    /// An entry that misspells a generated body's name makes a new body, and leaves the other unchanged.
    pub(super) fn note_lone_body(&mut self, singles: &Spans) {
        if singles.is_empty() || self.ends.is_empty() {
            return;
        }
        let reached = self.ends.runs().iter().flat_map(|run| run.bodies());
        let reached =
            reached.chain(self.sums.values().flatten().map(|&(body, _)| body as usize..body as usize + 1));
        let Some(body) = singles.without(&reached.collect()).iter().next() else { return };
        let name = self.names.body(body);
        let mut spellings =
            [name.to_lowercase(), name.to_uppercase(), name.replace(['_', ' '], "")].into_iter();
        let advice = match spellings.find(|other| *other != name && self.names.body_named(other).is_some()) {
            Some(other) => format!("did you mean {}?", quoted(&other)),
            None => "if it should change another body, check the spelling of its name".into(),
        };
        self.note(format!("no spring reaches body {}", quoted(&name)), advice);
    }

    /// The bodies that a row changes, or none if it makes one.
    fn body_targets(
        &mut self,
        name: &str,
        single: bool,
        generated: usize,
        values: &Values,
        written: &mut Written,
    ) -> Result<Option<Spans>> {
        match self.names.body_named(name) {
            None if name.contains('*') => {
                check_wildcard(name, single)?;
                return self.search.find_bodies(&self.names, name).map(Some);
            }
            None => written.made.extend(single.then_some(self.names.body_count())),
            Some(body) if !single && body >= generated => {
                return Err(duplicate(name));
            }
            Some(body) => {
                written.change(body, name, values.given(0).filter(|_| single))?;
                return Ok(Some((body..body + 1).into()));
            }
        }
        self.names.add_body(name).map(|()| None)
    }

    /// What `row` gives to each of `len` members. Where `*` matches several, each draws its own random numbers.
    fn changes(
        &mut self,
        entry: &Node,
        slots: &[Slot],
        values: &Values,
        row: usize,
        len: usize,
    ) -> Result<Values> {
        if len > 1 {
            return self.reader.values(entry, slots, &Space::Matches { len });
        }
        Ok(Values(values.given(row).map(|(slot, value)| (slot, Field::same(value, 1))).collect()))
    }

    fn change_bodies(&mut self, bodies: &Spans, changes: &Values) {
        for (slot, values) in &changes.0 {
            if let Some(axis) = slot.axis.filter(|_| slot.key == FIXED.key) {
                let motions = self.bodies.get_mut(MOTION.on(axis));
                let fixed = bodies.iter().zip(values.iter()).filter(|&(_, flag)| or(flag, 0.0) != 0.0);
                fixed.for_each(|(body, _)| motions.set(body, UNSET));
            }
            overwrite(self.bodies.get_mut(*slot), bodies, values);
        }
    }

    pub(super) fn add_springs(&mut self, root: &Node) -> Result<()> {
        let (mut written, mut on_site) = (Written::default(), 0);
        for entry in root.entries("spring") {
            if ["among", "within", "keep"].iter().any(|key| entry.get(key).is_some()) {
                self.add_among(&entry)?;
                continue;
            }
            if let Some(pattern) = census::on_site_pattern(&entry) {
                self.add_on_site(&entry, &pattern, &mut on_site)?;
                continue;
            }
            let space = census::repeat(&entry, self.reader.scope)?;
            let values = self.reader.values(&entry, spring_slots(self.reader.dimensions), &space)?;
            if entry.get("across").is_some() {
                self.add_sums(&entry, &space, values)?;
                written.made.extend(matches!(space, Space::Single).then(|| self.ends.len() - 1));
                continue;
            }
            let names = |key| entry.get(key).map(|node| self.reader.names(&node, &space)).transpose();
            let (names, from, to, mut outcome) =
                (names("name")?, names("from")?, names("to")?, Outcome::default());
            for row in 0..space.len() {
                let [name, from, to] =
                    [&names, &from, &to].map(|names| names.as_ref().map(|names| names[row].as_str()));
                let targets = self.spring_targets(&entry, name, [from, to], matches!(space, Space::Single));
                let Some(springs) = targets.map_err(|error| error.at(entry.place()))? else {
                    written.made.extend(matches!(space, Space::Single).then_some(self.ends.len() - 1));
                    outcome.new_rows.push(row);
                    continue;
                };
                if let (Space::Single, Some(name)) = (space, name.filter(|name| !name.contains('*'))) {
                    written
                        .change(springs.nth(0), name, values.given(row))
                        .map_err(|error| error.at(entry.place()))?;
                }
                self.change_springs(&entry, &springs, &values, row)?;
                outcome.changed.extend(springs.ranges());
            }
            if !outcome.new_rows.is_empty() {
                laws::check_new(&entry, &values)?;
            }
            let touched = outcome.append(&values, &mut self.springs);
            self.spring_origins.0.push((touched, Origin::Entry(entry.place())));
        }
        Ok(())
    }

    /// The springs that a row changes, or none if it makes one.
    fn spring_targets(
        &mut self,
        entry: &Node,
        name: Option<&str>,
        ends: [Option<&str>; 2],
        single: bool,
    ) -> Result<Option<Spans>> {
        let at_name = |error: Diagnostic| error.at(entry.place_of("name"));
        let name = match (name, ends) {
            (Some(name), [None, None]) => name,
            (name, [Some(from), Some(to)]) => {
                let by_ends = name.filter(|name| name.split_once('-') == Some((from, to)));
                match by_ends.filter(|name| self.was_there(name)) {
                    Some(name) => name,
                    None => {
                        return self
                            .join_entry(entry, from, to, name.filter(|_| by_ends.is_none()))
                            .map(|()| None);
                    }
                }
            }
            (_, [from, _]) => {
                let cause = format!("spring has no {}", if from.is_none() { "from" } else { "to" });
                return Err(Diagnostic::new(
                    cause,
                    "give from and to, or across; or only the name of a generated spring to change",
                ));
            }
        };
        if name.contains('*') {
            check_wildcard(name, single).map_err(at_name)?;
            let found: Spans = self
                .search
                .springs_matching(&self.names, name, &self.ends)
                .map(|(spring, _)| spring)
                .collect();
            return if found.is_empty() {
                Err(at_name(self.search.no_spring(&self.names, name, &self.ends)))
            } else {
                Ok(Some(found))
            };
        }
        let found = self.search.find_spring(&self.names, name, &self.ends);
        let spring = found.map_err(|error| {
            at_name(error.detail("an entry without from and to changes a spring that exists"))
        })?;
        Ok(Some((spring..spring + 1).into()))
    }

    /// Whether a spring of this name was there before the entry that is being read.
    fn was_there(&mut self, name: &str) -> bool {
        self.search
            .springs_named(&self.names, name, &self.ends)
            .first()
            .is_some_and(|&spring| spring < self.springs.len())
    }

    fn join_entry(&mut self, entry: &Node, from: &str, to: &str, name: Option<&str>) -> Result<()> {
        for (key, end) in [("from", from), ("to", to)] {
            self.names.find_end(end).map_err(|error| error.at(entry.place_of(key)))?;
        }
        self.join(from, to, name)
    }

    fn change_springs(&mut self, entry: &Node, springs: &Spans, values: &Values, row: usize) -> Result<()> {
        for (slot, values) in
            &self.changes(entry, spring_slots(self.reader.dimensions), values, row, springs.len())?.0
        {
            overwrite(self.springs.get_mut(*slot), springs, values);
        }
        laws::check_entry(entry, &self.springs, springs.iter())
    }
}

impl Outcome {
    fn append(self, values: &Values, all: &mut Values) -> Spans {
        let first = all.len();
        all.append_some(values, &self.new_rows.into_iter().collect());
        self.changed.into_iter().chain(std::iter::once(first..all.len())).collect()
    }
}

fn check_wildcard(name: &str, single: bool) -> Result<()> {
    if single {
        return Ok(());
    }
    let cause = format!("the wildcard in {} is not allowed in an entry with a count", quoted(name));
    Err(Diagnostic::new(cause, "remove count, and write an entry for each pattern; or use {i} in place of *"))
}

fn overwrite(field: &mut Field, members: &Spans, values: &Field) {
    if values.common(0..values.len()) != Some(UNSET) {
        members.iter().zip(values.iter()).for_each(|(member, value)| field.set(member, value));
    }
}
