//! The names of a model, and finding bodies by them.

use std::collections::{BTreeMap, HashMap};

use bs_diagnostic::{Diagnostic, Result};
use serde::{Deserialize, Serialize};

use super::lattice::Lattice;
use super::spelling::check_name;
use crate::words::{listed, quoted, suggest};

/// How many names are searched for one that a user may have meant.
pub(super) const MOST_SUGGESTIONS: usize = 10_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Names {
    lattices: Vec<Lattice>,
    lattices_by_stem: BTreeMap<String, Vec<usize>>,
    /// The bodies that follow those of the lattices.
    listed: Vec<String>,
    listed_by_name: HashMap<String, usize>,
    pub(super) springs: BTreeMap<usize, String>,
    pub(super) springs_by_name: HashMap<String, usize>,
    /// The angles and the contacts with each obstacle, which no name or pattern finds: by their first spring,
    /// the words that messages put before the name of their body.
    pub(super) unnamed: BTreeMap<usize, String>,
}

pub(crate) fn duplicate(name: &str) -> Diagnostic {
    Diagnostic::new(format!("duplicate name {}", quoted(name)), "give each body and spring a name of its own")
}

impl Names {
    pub fn body(&self, body: usize) -> String {
        let mut name = String::new();
        self.write_body(body, &mut name);
        name
    }

    pub(super) fn write_body(&self, body: usize, name: &mut String) {
        match body.checked_sub(self.in_lattices()) {
            Some(place) => name.push_str(&self.listed[place]),
            None => self.lattices[self.lattices.partition_point(|lattice| lattice.first <= body) - 1]
                .write_name(body, name),
        }
    }

    pub(super) fn in_lattices(&self) -> usize {
        self.lattices.last().map_or(0, |lattice| lattice.bodies().end)
    }

    pub(crate) fn body_count(&self) -> usize {
        self.in_lattices() + self.listed.len()
    }

    pub fn find_body(&self, name: &str) -> Result<usize> {
        if name.contains('*') {
            let cause = format!(
                "the wildcard in {} is not allowed, as only one body can be named here",
                quoted(name)
            );
            return Err(Diagnostic::new(cause, "write out the name of one body"));
        }
        self.body_named(name).ok_or_else(|| self.no_body(name))
    }

    pub(crate) fn body_named(&self, name: &str) -> Option<usize> {
        self.listed_by_name.get(name).copied().or_else(|| self.generated(name).next())
    }

    /// Every body of a lattice that has this name: `b11` may be the 11th of `b` or the first of `b1`.
    fn generated<'a>(&'a self, name: &'a str) -> impl Iterator<Item = usize> + 'a {
        let shortest_stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_').len();
        (shortest_stem..name.len().min(512)).flat_map(move |cut| {
            let lattices = self.lattices_by_stem.get(&name[..cut]).into_iter().flatten();
            lattices.filter_map(move |&lattice| self.lattices[lattice].find(&name[cut..]))
        })
    }

    pub(crate) fn no_body(&self, name: &str) -> Diagnostic {
        let ranges = self.lattices.iter().map(|lattice| {
            format!("{} to {}", self.body(lattice.first), self.body(lattice.bodies().end - 1))
        });
        let known = || format!("the bodies are {}", listed(ranges.chain(self.listed.iter().cloned())));
        let cure = suggest(name, self.listed.iter().take(MOST_SUGGESTIONS), known);
        let cause = if name.contains('*') { "no body matches" } else { "there is no body named" };
        Diagnostic::new(format!("{cause} {}", quoted(name)), cure)
    }

    /// The lattices whose names may begin with `head`.
    pub(super) fn lattices_near<'a>(&'a self, head: &'a str) -> impl Iterator<Item = &'a Lattice> {
        let shorter = head.char_indices().filter_map(|(cut, _)| self.lattices_by_stem.get(&head[..cut]));
        shorter.flatten().map(|&lattice| &self.lattices[lattice]).chain(self.lattices_beginning(head))
    }

    /// The lattices whose stem begins with `head`.
    fn lattices_beginning<'a>(&'a self, head: &'a str) -> impl Iterator<Item = &'a Lattice> {
        let later = self.lattices_by_stem.range(head.to_owned()..);
        let lattices = later.take_while(move |(stem, _)| stem.starts_with(head)).flat_map(|(_, each)| each);
        lattices.map(|&lattice| &self.lattices[lattice])
    }

    /// The bodies from `first` on that are of no lattice, with their names.
    pub(super) fn listed_from(&self, first: usize) -> impl Iterator<Item = (usize, &String)> {
        let first = first.max(self.in_lattices());
        (first..).zip(&self.listed[first - self.in_lattices()..])
    }

    /// Lattices come before all other bodies.
    pub(crate) fn add_lattice(&mut self, stem: &str, counts: &[usize]) -> Result<()> {
        let first = self.in_lattices();
        check_name(stem)?;
        self.lattices_by_stem.entry(stem.into()).or_default().push(self.lattices.len());
        self.lattices.push(Lattice { stem: stem.into(), first, counts: counts.to_vec() });
        check_name(&self.body(first))?;
        // Where two lattices share any name, they share the first name of the one with the longer stem.
        let mut names = self.lattices_beginning(stem).map(|lattice| self.body(lattice.first));
        names.find(|name| self.generated(name).count() > 1).map_or(Ok(()), |name| Err(duplicate(&name)))
    }

    pub(crate) fn add_body(&mut self, name: &str) -> Result<()> {
        self.check_unused(name)?;
        self.listed_by_name.insert(name.into(), self.body_count());
        self.listed.push(name.into());
        Ok(())
    }

    pub(super) fn check_unused(&self, name: &str) -> Result<()> {
        check_name(name)?;
        if self.body_named(name).is_some() || self.springs_by_name.contains_key(name) {
            return Err(duplicate(name));
        }
        Ok(())
    }
}
