//! Notes on springs that soften, and on those that `[damping]` should leave alone.

use bs_physics::{Field, Sides, SpringLaw};

use super::sliding::hardening;
use crate::model::Model;
use crate::words::{number, rounded};

impl Model {
    /// `damped` is nonzero for the springs to which `beta` adds a dashpot.
    pub(crate) fn note_damped_impacts(&mut self, damped: &Field) {
        let is_contact = |law: SpringLaw| law.sides() == Sides::Pushes;
        let has_gap = |law: SpringLaw| law.slack(0.0).is_some();
        if let Some(spring) = self.damped_springs(damped, |law| is_contact(law) && law.stiffens()) {
            self.note(
                format!("[damping] adds beta*k to contact {spring}, whose k is no stiffness, so the result depends on the unit of length"),
                "set rayleigh = false on it, and give it a dashpot c of its own",
            );
        }
        if let Some(spring) = self.damped_springs(damped, |law| law.sides() == Sides::Both && has_gap(law)) {
            self.note(
                format!("[damping] adds a dashpot of beta*k to spring {spring}, which acts even while its gap is open, and so softens or prevents the impact"),
                "set rayleigh = false on it",
            );
        }
        let strikes = |law: SpringLaw| is_contact(law) || (law.sides() == Sides::Pulls && has_gap(law));
        if let Some(spring) = self.damped_springs(damped, |law| strikes(law) && !law.stiffens()) {
            self.note(
                format!("[damping] adds a dashpot of beta*k to spring {spring}, which sets the force and the rebound of its impacts"),
                "set rayleigh = false on it, and give it a dashpot c of its own",
            );
        }
    }

    /// The name of the first damped spring whose law passes `test`, and how many others there are.
    fn damped_springs(&self, damped: &Field, test: impl Fn(SpringLaw) -> bool) -> Option<String> {
        let laws = &self.network.springs.laws;
        let passing = Some(laws.find(test)).filter(|springs| !springs.is_empty())?;
        let found = passing.without(&damped.find(|flag| flag == 0.0));
        let found = found.without(&laws.stiffness().find(|k| k == 0.0));
        let first = self.spring_name(found.iter().next()?);
        Some(if found.len() == 1 { first } else { format!("{first} (and {} more)", found.len() - 1) })
    }

    /// With a negative `hardening` the line after yielding goes on falling, through zero.
    pub(crate) fn note_softening(&mut self) {
        let laws = &self.network.springs.laws;
        let softening = laws.find(|law| hardening(law) < 0.0);
        let each = softening.ranges().flat_map(|springs| springs.clone().zip(laws.within(springs)));
        let zeros = each.map(|(spring, law)| (spring, law.corner() * (1.0 - hardening(law).recip())));
        let Some((spring, stretch)) = zeros.min_by(|a, b| a.1.total_cmp(&b.1)) else { return };
        let cause = format!(
            "spring {} has a hardening below 0, so its force passes zero at a stretch of {} either way, \
             and pushes outward beyond that",
            self.spring_name(spring),
            number(rounded(stretch, 6))
        );
        self.note(cause, "take a run that goes so far as a collapse, and trust nothing after it");
    }
}
