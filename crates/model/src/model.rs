//! A model that is ready to run or to analyse.

use bs_physics::{Field, Method, Motion, Network};
use serde::{Deserialize, Serialize};

use crate::document::Node;
use crate::expand::expand;
use crate::names::Names;
use crate::scope::Scope;
use crate::setup::Setup;
use crate::source::Source;
use bs_diagnostic::{Diagnostic, Result};

/// What the command line says in place of the model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Overrides {
    /// A number, an expression or "auto".
    pub step: Option<String>,
    pub stop: Option<f64>,
    pub method: Option<Method>,
    pub every: Option<f64>,
    pub columns: Option<Vec<String>>,
    pub seed: Option<u64>,
}

#[derive(Clone, Debug)]
pub struct Model {
    pub title: Option<String>,
    pub network: Network,
    pub initial: Motion,
    /// The rest places: one field an axis, and none in one dimension.
    pub at: Vec<Field>,
    pub names: Names,
    pub setup: Setup,
    /// What the user should be told.
    pub notes: Vec<Diagnostic>,
    pub(crate) source: Source,
    pub(crate) scope: Scope,
}

impl Model {
    /// `known` comes from a checkpoint, and takes the place of the set-up solves.
    pub fn build(source: &Source, overrides: &Overrides, known: Option<Setup>) -> Result<Model> {
        let (mut model, damped) = expand(source, Scope::new(&source.root(), overrides.seed)?)?;
        model.set_up(known.unwrap_or_default(), damped)?;
        Ok(model)
    }

    /// Where to linearise: the settled state, or else zero.
    pub fn equilibrium(&self) -> Vec<Field> {
        let zero = || vec![Field::same(0.0, self.network.body_count()); self.network.dimensions];
        self.setup.settled.clone().unwrap_or_else(zero)
    }

    pub(crate) fn setting(&self, section: &str, key: &str) -> Option<Node<'_>> {
        self.source.root().get(section)?.get(key)
    }

    pub(crate) fn note(&mut self, note: String) {
        let note = Diagnostic::note(note, "");
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}
