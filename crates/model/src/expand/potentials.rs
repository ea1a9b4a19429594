//! The key `potential`, whose slope in `d` takes the place of a `tension`.

use bs_diagnostic::{Diagnostic, Result};
use bs_physics::{Field, Program};

use super::reader::{Reader, programs};
use super::slots::{POTENTIAL, TENSION, UNSET, Values, or};
use super::tensions::expression_text;
use crate::document::Node;
use crate::expression::{RandomStream, Space};
use crate::scope::IN_TENSION;

/// Several times what the longest tension can have.
const MOST_OPS: usize = 20_000;

const USE_A_TENSION: &str = "write the force as a tension, whose work then counts as dissipated";

impl Reader<'_> {
    pub(super) fn read_potential(&mut self, node: &Node, space: &Space) -> Result<Field> {
        let (text, random) = (expression_text(node)?, self.scope.random_stream(node));
        self.keep_potential(&text, space, random).map_err(|error| error.at(node.place()))
    }

    /// The value that stands for its slope in each row, as it would for a tension.
    pub(super) fn keep_potential(
        &mut self,
        text: &str,
        space: &Space,
        random: RandomStream,
    ) -> Result<Field> {
        let not_in_d = |what: &str| {
            Diagnostic::new(format!("a potential depends on d alone, and cannot use {what}"), USE_A_TENSION)
        };
        if text.contains('[') {
            return Err(not_in_d("square brackets"));
        }
        let expression = self.scope.compile(POTENTIAL.key, text, space, IN_TENSION)?;
        let keep = |potential: Program| {
            let is_foreign =
                |&&(_, variable): &&(&str, u8)| variable != Program::STRETCH && potential.uses(variable);
            if let Some((name, _)) = IN_TENSION.iter().find(is_foreign) {
                return Err(not_in_d(name));
            }
            let tension = potential.derivative(Program::STRETCH, MOST_OPS).ok_or_else(|| {
                Diagnostic::new(
                    format!("the slope of this potential is past the limit of {MOST_OPS} operations"),
                    "write repeated factors as powers, or share its terms out among springs in parallel",
                )
            })?;
            Ok(self.keep_program(tension, Some(potential)))
        };
        Ok(match programs(&expression, space, random).map(keep).collect::<Result<_>>()? {
            Field::Same { value, .. } => Field::same(value, space.len()),
            each => each,
        })
    }
}

impl Values {
    /// Makes each potential its row's tension, so that a later entry may replace either by the other.
    /// Fails with the first row that has both.
    pub(super) fn adopt_potentials(&mut self) -> Result<(), (usize, Diagnostic)> {
        if !self.0.iter().any(|(slot, _)| *slot == POTENTIAL) || self.first_given(POTENTIAL).is_none() {
            return Ok(());
        }
        let [tensions, potentials] =
            [TENSION, POTENTIAL].map(|slot| self.get(slot).find(|value| value != UNSET));
        if let Some(row) = tensions.intersection(&potentials).iter().next() {
            let cure =
                "keep one: the tension is the slope of the potential. For both forces, use two springs";
            return Err((row, Diagnostic::new("a spring cannot have both tension and potential", cure)));
        }
        let none = Field::same(UNSET, self.len());
        let potentials = std::mem::replace(self.get_mut(POTENTIAL), none);
        *self.get_mut(TENSION) = potentials.combine(self.get(TENSION), or);
        Ok(())
    }
}
