//! A spring goes by its name, or by its ends as `FROM-TO`.

use std::collections::HashMap;

use bs_diagnostic::{Diagnostic, Result};
use bs_physics::{Ends, GROUND};

use super::bodies::{MOST_SUGGESTIONS, Names};
use super::spelling::matches;
use crate::words::{listed, quoted, suggest};

impl Names {
    pub fn spring(&self, spring: usize, ends: &Ends) -> String {
        self.springs.get(&spring).cloned().unwrap_or_else(|| self.joining(ends.get(spring)))
    }

    /// Every spring's name, as columns spell it.
    pub fn all_springs(&self, ends: &Ends) -> Vec<String> {
        let mut all = Vec::from_iter((0..ends.len()).map(|spring| (spring, self.spring(spring, ends))));
        self.number_twins(&mut all, ends);
        all.into_iter().map(|(_, name)| name).collect()
    }

    /// Adds `#1`, `#2`, ... to springs that share a name.
    pub(crate) fn number_twins(&self, springs: &mut [(usize, String)], ends: &Ends) {
        let mut uses: HashMap<String, usize> = HashMap::new();
        springs.iter().for_each(|(_, name)| *uses.entry(name.clone()).or_default() += 1);
        for (spring, name) in springs.iter_mut().filter(|(_, name)| uses[name] > 1) {
            let earlier = self.springs_named(name, ends).partition_point(|other| other < spring);
            *name += &format!("#{}", earlier + 1);
        }
    }

    pub(crate) fn joining(&self, ends: [u32; 2]) -> String {
        ends.map(|end| if end == GROUND { "ground".into() } else { self.body(end as usize) }).join("-")
    }

    pub(crate) fn add_spring(&mut self, name: &str, spring: usize) -> Result<()> {
        self.check_unused(name)?;
        self.springs_by_name.insert(name.into(), spring);
        self.springs.insert(spring, name.into());
        Ok(())
    }

    /// The body or the ground that an end of a spring names.
    pub(crate) fn find_end(&self, name: &str) -> Result<u32> {
        if name == "ground" { Ok(GROUND) } else { Ok(self.find_body(name)? as u32) }
    }

    /// Every spring that `name` could stand for. `a-b#2` is the second of those from `a` to `b`.
    pub(crate) fn springs_named(&self, name: &str, ends: &Ends) -> Vec<usize> {
        let Some((from, to)) = name.split_once('-') else {
            return self.springs_by_name.get(name).copied().into_iter().collect();
        };
        let (to, number) = to.split_once('#').map_or((to, None), |(to, number)| (to, Some(number)));
        let end = |name| {
            if name == "ground" { Some(GROUND) } else { self.body_named(name).map(|body| body as u32) }
        };
        let all = end(from).zip(end(to)).map_or(Vec::new(), |(from, to)| between([from, to], ends));
        match number.map(|number| number.parse::<usize>().ok()?.checked_sub(1)) {
            None => all,
            Some(place) => place.and_then(|place| all.get(place).copied()).into_iter().collect(),
        }
    }

    pub(crate) fn find_spring(&self, name: &str, ends: &Ends) -> Result<usize> {
        match self.springs_named(name, ends)[..] {
            [spring] => Ok(spring),
            [] => Err(self.no_spring(name, ends)),
            ref several => Err(Diagnostic::new(
                format!("{} is ambiguous: {} springs join those ends", quoted(name), several.len()),
                format!("give the spring a name and use that, or write {name}#1 for the first of them"),
            )),
        }
    }

    pub(crate) fn no_spring(&self, name: &str, ends: &Ends) -> Diagnostic {
        let reversed = name.split_once('-').map(|(from, to)| format!("{to}-{from}"));
        let known = || (0..ends.len().min(MOST_SUGGESTIONS)).map(|spring| self.spring(spring, ends));
        let cure = match reversed.filter(|reversed| !self.springs_named(reversed, ends).is_empty()) {
            Some(reversed) => {
                format!("did you mean {}? FROM-TO follows the spring's direction", quoted(&reversed))
            }
            None if ends.is_empty() => "the model has no springs: add one".into(),
            None => suggest(name, known(), || format!("the springs are {}", listed(known()))),
        };
        let cause = if name.contains('*') { "no spring matches" } else { "there is no spring named" };
        Diagnostic::new(format!("{cause} {}", quoted(name)), cure)
    }

    /// The springs whose name or `FROM-TO` fits `pattern`, each with the spelling that does.
    pub(crate) fn springs_matching<'a>(
        &'a self,
        pattern: &'a str,
        ends: &'a Ends,
    ) -> impl Iterator<Item = (usize, String)> + 'a {
        ends.iter().enumerate().filter_map(move |(spring, ends)| {
            let named = self.springs.get(&spring).filter(|name| matches(pattern, name)).cloned();
            Some((spring, named.or_else(|| Some(self.joining(ends)).filter(|name| matches(pattern, name)))?))
        })
    }
}

fn between(wanted: [u32; 2], ends: &Ends) -> Vec<usize> {
    let found = ends.runs().iter().filter_map(|run| {
        let n =
            if run.from == GROUND { wanted[1].checked_sub(run.to) } else { wanted[0].checked_sub(run.from) }?;
        (n < run.len && run.nth(n as usize) == wanted).then(|| (run.first + n) as usize)
    });
    found.collect()
}
