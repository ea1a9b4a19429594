//! Why a run cannot go on.

use serde::{Deserialize, Serialize};

use crate::state::are_finite;
use crate::{Selection, Spans, State};

/// The least of several is the one to report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Fault {
    pub step: u64,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Cause {
    NotFinite {
        body: usize,
    },
    Spring {
        flaw: Flaw,
        spring: usize,
    },
    /// An implicit step has found no balance of forces, least of all on this body.
    Unbalanced {
        body: usize,
    },
    /// For the factors of an implicit step's matrix.
    NoMemory,
}

/// In the order in which a step looks for them, so that every split reports the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Flaw {
    ReachedMaxLength,
    TooStiff,
    PassedPole,
    Chatters,
    InsideOut,
    GainsEnergy,
}

impl Fault {
    /// The same fault, numbered as in the network from which `part` was selected.
    pub fn outside(self, part: &Selection) -> Fault {
        let cause = match self.cause {
            Cause::NotFinite { body } => Cause::NotFinite { body: part.bodies.nth(body) },
            Cause::Spring { flaw, spring } => Cause::Spring { flaw, spring: part.springs.nth(spring) },
            Cause::Unbalanced { body } => Cause::Unbalanced { body: part.bodies.nth(body) },
            Cause::NoMemory => Cause::NoMemory,
        };
        Fault { cause, ..self }
    }

    pub(crate) fn not_finite(state: &State, bodies: &Spans, step: u64) -> Option<Fault> {
        let arrays = state.u.iter().chain(&state.v).chain(&state.f).filter(|array| !are_finite(array));
        let firsts = arrays.filter_map(|array| bodies.iter().find(|&body| !array[body].is_finite()));
        firsts.min().map(|body| Fault { step, cause: Cause::NotFinite { body } })
    }
}
