//! A `[[spring]]` between the ground and a name with `*`: one spring for each body that matches.

use bs_diagnostic::{Result, reserve};
use bs_physics::GROUND;

use super::draft::{Draft, Purpose};
use super::laws;
use super::limits::MOST_SPRINGS;
use super::slots::{Origin, spring_slots};
use crate::document::Node;
use crate::expression::Space;

/// What one spring takes, from its entry to the finished model.
const SPRING_BYTES: usize = 200;

impl Draft<'_> {
    /// `made` counts the springs of such entries so far. The census has foreseen one for each body.
    pub(super) fn add_on_site(&mut self, entry: &Node, pattern: &Node, made: &mut usize) -> Result<()> {
        if let Some(other) = ["across", "count", "name"].into_iter().find_map(|key| entry.get(key)) {
            let (key, end) = (other.key(), pattern.key());
            let cure =
                format!("remove {key}: the wildcard makes a spring for each match, which goes by FROM-TO");
            return Err(other.error(format!("the spring has both {key} and a wildcard in {end}"), cure));
        }
        let text = self.reader.names(pattern, &Space::Single)?.concat();
        let bodies =
            self.search.find_bodies(&self.names, &text).map_err(|error| error.at(pattern.place()))?;
        if (self.ends.len() + bodies.len()) as u64 > MOST_SPRINGS {
            let cause = format!("this wildcard brings the model past the limit of {MOST_SPRINGS} springs");
            return Err(pattern.error(cause, "name fewer bodies"));
        }
        *made += bodies.len();
        let unforeseen =
            if self.purpose == Purpose::Again { 0 } else { made.saturating_sub(self.bodies.len()) };
        let _memory = reserve(unforeseen * SPRING_BYTES, "the springs that wildcards make")
            .map_err(|error| error.at(pattern.place()))?;

        let space = Space::Matches { len: bodies.len() };
        let values = self.reader.values(entry, spring_slots(self.reader.dimensions), &space)?;
        laws::check_new(entry, &values)?;
        for run in bodies.ranges() {
            match pattern.key() {
                "to" => self.ends.push(GROUND, run.start as u32, run.len()),
                _ => self.ends.push(run.start as u32, GROUND, run.len()),
            }
        }
        self.append_springs(values, Origin::Entry(entry.place()));
        Ok(())
    }
}
