//! Finding bodies by a pattern, and springs by a pattern, a name or their ends as `FROM-TO`.
//!
//! A model may search once for each row of a grid, or once for each spring. So a search first narrows the model
//! down to candidates, by indices that it keeps for the next search, and spells out only those.

use std::collections::HashMap;
use std::rc::Rc;

use bs_diagnostic::{Diagnostic, Result};
use bs_physics::{Ends, GROUND, Spans};

use super::bodies::{MOST_SUGGESTIONS, Names};
use super::candidates::Candidates;
use super::run_index::RunIndex;
use super::spelling::matches;
use super::trigrams::Trigrams;
use crate::words::{listed, quoted, suggest};

/// Serves one model, which may gain bodies and springs between searches.
#[derive(Default)]
pub(crate) struct Search {
    listed_bodies: Trigrams,
    named_springs: Trigrams,
    runs: RunIndex,
    /// The springs that share their ends, as far as they were asked for since the model had `spring_count`.
    twins: HashMap<[u32; 2], Rc<[usize]>>,
    spring_count: usize,
}

impl Names {
    /// Every spring's name, as columns spell it.
    pub fn all_springs(&self, ends: &Ends) -> Vec<String> {
        let mut all =
            Vec::from_iter((0..self.stated_springs(ends)).map(|spring| (spring, self.spring(spring, ends))));
        Search::default().number_twins(&mut all, ends);
        all.into_iter().map(|(_, name)| name).collect()
    }

    /// The bodies that may fit `pattern`. `listed` narrows down those that are of no lattice.
    fn candidates<'a>(&self, pattern: &str, listed: Option<&'a [u32]>) -> Candidates<'a> {
        let Some((head, _)) = pattern.split_once('*') else {
            return self.body_named(pattern).map_or_else(Candidates::default, |body| (body..body + 1).into());
        };
        let mut ranges = Vec::from_iter(self.lattices_near(head).flat_map(|lattice| lattice.narrow(pattern)));
        ranges.extend(listed.is_none().then(|| self.in_lattices()..self.body_count()));
        Candidates { ranges, singles: listed.unwrap_or_default() }
    }
}

impl Search {
    /// The bodies that a name or a pattern stands for: at least one.
    pub(crate) fn find_bodies(&mut self, names: &Names, pattern: &str) -> Result<Spans> {
        Some(self.bodies_matching(names, pattern))
            .filter(|found| !found.is_empty())
            .ok_or_else(|| names.no_body(pattern))
    }

    pub(crate) fn bodies_matching(&mut self, names: &Names, pattern: &str) -> Spans {
        let Some((head, rest)) = pattern.split_once('*') else {
            return names.body_named(pattern).into_iter().collect();
        };
        if pattern.contains('-') {
            return Spans::default();
        }
        let whole =
            names.lattices_near(head).filter(|lattice| rest.is_empty() && lattice.stem.starts_with(head));
        let whole: Spans = whole.map(|lattice| lattice.bodies()).collect();
        self.listed_bodies.catch_up(|first| names.listed_from(first));
        let doubtful =
            names.candidates(pattern, self.listed_bodies.narrow(pattern)).into_spans().without(&whole);
        let mut name = String::new();
        let found = doubtful.iter().filter(|&body| {
            name.clear();
            names.write_body(body, &mut name);
            matches(pattern, &name)
        });
        whole.ranges().chain(found.map(|body| body..body + 1)).collect()
    }

    /// The springs whose name or `FROM-TO` fits `pattern`, each with the spelling that does.
    pub(crate) fn springs_matching<'a>(
        &mut self,
        names: &'a Names,
        pattern: &'a str,
        ends: &'a Ends,
    ) -> impl Iterator<Item = (usize, String)> + use<'a> {
        let mut candidates = self.candidates_by_ends(names, pattern, ends);
        if !pattern.contains('-') {
            let names_from = |first| names.springs.range(first..).map(|(&spring, name)| (spring, name));
            self.named_springs.catch_up(names_from);
            candidates = candidates.union(&match self.named_springs.narrow(pattern) {
                Some(springs) => springs.iter().map(|&spring| spring as usize).collect(),
                None => names.springs.keys().copied().collect(),
            });
        }
        Vec::from_iter(candidates.ranges()).into_iter().flatten().filter_map(move |spring| {
            let named = names.springs.get(&spring).filter(|name| matches(pattern, name)).cloned();
            let by_ends = || {
                let ends = Some(ends.get(spring)).filter(|&ends| ends != [GROUND; 2])?;
                Some(names.joining(ends)).filter(|name| matches(pattern, name))
            };
            Some((spring, named.or_else(by_ends)?))
        })
    }

    /// The springs whose `FROM-TO` may fit `pattern`.
    fn candidates_by_ends(&mut self, names: &Names, pattern: &str, ends: &Ends) -> Spans {
        // No name holds a hyphen. If the pattern has none either, one of its stars stands for it.
        let sides = match (pattern.split_once('-'), pattern.find('*'), pattern.rfind('*')) {
            (Some((from, to)), ..) => [from, to],
            (None, Some(first), Some(last)) => [&pattern[..=first], &pattern[last..]],
            _ => return Spans::default(),
        };
        self.listed_bodies.catch_up(|first| names.listed_from(first));
        let bodies = |side| names.candidates(side, self.listed_bodies.narrow(side));
        let found =
            self.runs.narrow(ends, sides.map(|side| (!matches(side, "ground")).then(|| bodies(side))));
        found.intersection(&Spans::all(names.stated_springs(ends)))
    }

    /// Every spring that `name` could stand for. `a-b#2` is the second of those from `a` to `b`.
    pub(crate) fn springs_named(&mut self, names: &Names, name: &str, ends: &Ends) -> Vec<usize> {
        let Some((from, to)) = name.split_once('-') else {
            return names.springs_by_name.get(name).copied().into_iter().collect();
        };
        let (to, number) = to.split_once('#').map_or((to, None), |(to, number)| (to, Some(number)));
        let (Some(from), Some(to)) = (names.end_named(from), names.end_named(to)) else { return Vec::new() };
        let all = self.between([from, to], ends);
        let all = &all[..all.partition_point(|&spring| spring < names.stated_springs(ends))];
        match number.map(|number| number.parse::<usize>().ok()?.checked_sub(1)) {
            None => all.to_vec(),
            Some(place) => place.and_then(|place| all.get(place).copied()).into_iter().collect(),
        }
    }

    fn between(&mut self, wanted: [u32; 2], ends: &Ends) -> Rc<[usize]> {
        if self.spring_count != ends.len() {
            self.spring_count = ends.len();
            self.twins = HashMap::new();
        }
        if let Some(known) = self.twins.get(&wanted) {
            return Rc::clone(known);
        }
        let sides = wanted.map(|end| (end != GROUND).then(|| (end as usize..end as usize + 1).into()));
        let candidates = self.runs.narrow(ends, sides);
        let found: Rc<[usize]> = candidates.iter().filter(|&spring| ends.get(spring) == wanted).collect();
        self.twins.extend((found.len() > 1).then(|| (wanted, Rc::clone(&found))));
        found
    }

    pub(crate) fn find_spring(&mut self, names: &Names, name: &str, ends: &Ends) -> Result<usize> {
        match self.springs_named(names, name, ends)[..] {
            [spring] => Ok(spring),
            [] => Err(self.no_spring(names, name, ends)),
            ref several => Err(Diagnostic::new(
                format!("{} is ambiguous: {} springs join those ends", quoted(name), several.len()),
                format!("give the spring a name and use that, or write {name}#1 for the first of them"),
            )),
        }
    }

    pub(crate) fn no_spring(&mut self, names: &Names, name: &str, ends: &Ends) -> Diagnostic {
        let reversed = name.split_once('-').map(|(from, to)| format!("{to}-{from}"));
        let count = names.stated_springs(ends);
        let known = || (0..count.min(MOST_SUGGESTIONS)).map(|spring| names.spring(spring, ends));
        let cure = match reversed.filter(|reversed| !self.springs_named(names, reversed, ends).is_empty()) {
            Some(reversed) => {
                format!("did you mean {}? FROM-TO follows the spring's direction", quoted(&reversed))
            }
            None if count == 0 => "the model has no springs: add one".into(),
            None => suggest(name, known(), || format!("the springs are {}", listed(known()))),
        };
        let cause = if name.contains('*') { "no spring matches" } else { "there is no spring named" };
        Diagnostic::new(format!("{cause} {}", quoted(name)), cure)
    }

    /// Adds `#1`, `#2`, ... to springs that share a name.
    pub(crate) fn number_twins(&mut self, springs: &mut [(usize, String)], ends: &Ends) {
        let mut uses: HashMap<String, usize> = HashMap::new();
        springs.iter().for_each(|(_, name)| *uses.entry(name.clone()).or_default() += 1);
        for (spring, name) in springs.iter_mut().filter(|(_, name)| uses[name] > 1) {
            let earlier = self.between(ends.get(*spring), ends).partition_point(|other| other < spring);
            *name += &format!("#{}", earlier + 1);
        }
    }
}
