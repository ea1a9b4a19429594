//! The names of a model, and finding bodies by them.

use std::collections::{BTreeMap, HashMap};

use bs_diagnostic::{Diagnostic, Result};
use bs_physics::Spans;
use serde::{Deserialize, Serialize};

use super::lattice::Lattice;
use super::spelling::{check_name, matches};
use crate::words::{listed, quoted, suggest};

/// How many names are searched for one that a user may have meant.
pub(super) const MOST_SUGGESTIONS: usize = 10_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Names {
    lattices: Vec<Lattice>,
    lattices_by_stem: HashMap<String, Vec<usize>>,
    /// The bodies that follow those of the lattices.
    listed: Vec<String>,
    listed_by_name: HashMap<String, usize>,
    pub(super) springs: BTreeMap<usize, String>,
    pub(super) springs_by_name: HashMap<String, usize>,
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

    fn write_body(&self, body: usize, name: &mut String) {
        match body.checked_sub(self.in_lattices()) {
            Some(place) => name.push_str(&self.listed[place]),
            None => self.lattices[self.lattices.partition_point(|lattice| lattice.first <= body) - 1]
                .write_name(body, name),
        }
    }

    fn in_lattices(&self) -> usize {
        self.lattices.last().map_or(0, |lattice| lattice.bodies().end)
    }

    pub(crate) fn body_count(&self) -> usize {
        self.in_lattices() + self.listed.len()
    }

    pub fn find_body(&self, name: &str) -> Result<usize> {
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

    /// The bodies that a name or a pattern stands for: at least one.
    pub(crate) fn find_bodies(&self, pattern: &str) -> Result<Spans> {
        if !pattern.contains('*') {
            return self.find_body(pattern).map(|body| Spans::from(body..body + 1));
        }
        Some(self.bodies_matching(pattern))
            .filter(|found| !found.is_empty())
            .ok_or_else(|| self.no_body(pattern))
    }

    pub(crate) fn bodies_matching(&self, pattern: &str) -> Spans {
        let Some((head, rest)) = pattern.split_once('*') else {
            return self.body_named(pattern).into_iter().collect();
        };
        let (mut whole, mut searched) = (Vec::new(), Vec::new());
        for lattice in &self.lattices {
            if rest.is_empty() && lattice.stem.starts_with(head) {
                whole.push(lattice.bodies());
            } else if lattice.stem.starts_with(head) || head.starts_with(&lattice.stem) {
                searched.push(lattice.bodies());
            }
        }
        searched.push(self.in_lattices()..self.body_count());
        let mut name = String::new();
        let found = searched.into_iter().flatten().filter(|&body| {
            name.clear();
            self.write_body(body, &mut name);
            matches(pattern, &name)
        });
        whole.into_iter().chain(found.map(|body| body..body + 1)).collect()
    }

    /// Lattices come before all other bodies.
    pub(crate) fn add_lattice(&mut self, stem: &str, counts: &[usize]) -> Result<()> {
        let first = self.in_lattices();
        check_name(stem)?;
        self.lattices_by_stem.entry(stem.into()).or_default().push(self.lattices.len());
        self.lattices.push(Lattice { stem: stem.into(), first, counts: counts.to_vec() });
        check_name(&self.body(first))?;
        // Where two lattices share any name, they share the first name of the one with the longer stem.
        let longer = self.lattices.iter().filter(|lattice| lattice.stem.starts_with(stem));
        let mut names = longer.map(|lattice| self.body(lattice.first));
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
