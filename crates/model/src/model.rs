//! A model that is ready to run or to analyse.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::Arc;

use bs_diagnostic::{Diagnostic, Result};
use bs_physics::{Field, Method, ModalDamping, Mode, Motion, Network, Program, Spans, Vector, dot, norm};
use serde::{Deserialize, Serialize};

use crate::document::Node;
use crate::geometry::{Lattice, Periods, PlacedMesh, side_by_side, spelt};
use crate::names::Names;
use crate::scope::Scope;
use crate::source::Source;
use crate::words::quoted;

/// What the command line says in place of the model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Overrides {
    /// A number, an expression or "auto".
    pub step: Option<String>,
    /// A number or an expression, as are `every` and `frames_every`.
    pub stop: Option<String>,
    pub method: Option<Method>,
    pub every: Option<String>,
    pub frames_every: Option<String>,
    pub columns: Option<Vec<String>>,
    pub seed: Option<u64>,
    /// Whether only the statistics are kept, as in a sweep.
    pub without_rows: bool,
    /// Whether the client drives time past any stop. No guard then counts on a bound for the energy.
    pub is_open_ended: bool,
    /// Whether the rows begin at t = 0, whatever `output.start` says.
    pub rows_from_zero: bool,
    /// These follow the other columns.
    pub more_columns: Vec<String>,
    /// A body for `Model::hold`.
    pub held_body: Option<usize>,
}

/// Checkpoints hold this, since another processor's solves could differ in the last bits.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    /// The displacements of static equilibrium, one field an axis.
    pub settled: Option<Vec<Field>>,
    /// Rayleigh's `(alpha, beta)`.
    pub rayleigh: Option<(f64, f64)>,
    /// The modes whose energy is a column, by their number from 1.
    pub modes: BTreeMap<usize, Mode>,
    pub modal_damping: Option<ModalDamping>,
}

impl Setup {
    pub(crate) fn of_another_model() -> Diagnostic {
        Diagnostic::new("the checkpoint is of another model", "start the run afresh")
    }
}

/// In two dimensions a sphere is a disc, and in one a plane is a point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Obstacle {
    /// Its normal is a unit vector, to the side on which bodies are free.
    Plane {
        point: Vector,
        normal: Vector,
    },
    Sphere {
        centre: Vector,
        radius: f64,
    },
}

impl Obstacle {
    /// How far a place is above its surface.
    pub fn height(&self, place: Vector) -> f64 {
        let from = |origin: &Vector| [0, 1, 2].map(|axis| place[axis] - origin[axis]);
        match self {
            Obstacle::Plane { point, normal } => dot(normal, &from(point)),
            Obstacle::Sphere { centre, radius } => norm(&from(centre)) - radius,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Model {
    pub title: Option<String>,
    pub network: Network,
    pub initial: Motion,
    /// The rest places: one field an axis, and none in one dimension.
    pub at: Vec<Field>,
    /// The springs that close a period, each with the way from its `to` to the image of that body which it joins.
    pub images: BTreeMap<usize, [f64; 3]>,
    pub obstacles: Vec<Obstacle>,
    pub names: Names,
    /// The name of each of the network's inputs.
    pub inputs: Vec<String>,
    /// The chains, grids and lattices, whose bodies come first.
    pub lattices: Vec<Lattice>,
    /// Their bodies come next.
    pub meshes: Vec<PlacedMesh>,
    /// Its `box`, or else the periods of its chains, grids and lattices. Some of those may conflict, and still run.
    pub(crate) periods: Result<Periods>,
    /// The springs that chains, grids, lattices and `among` gave their images. The others were given by their ends.
    pub(crate) laid_out: Spans,
    pub setup: Setup,
    /// What the user should be told.
    pub notes: Vec<Diagnostic>,
    /// The bodies to whose friction Rayleigh's `alpha` adds.
    pub(crate) dragged: Spans,
    /// The springs that can yield, and to whose dashpot Rayleigh's `beta` adds.
    pub(crate) damped_yielding: Spans,
    pub(crate) source: Source,
    pub(crate) scope: Arc<Scope>,
}

impl Model {
    /// Where to linearise: the settled state, or else zero.
    pub fn equilibrium(&self) -> Vec<Field> {
        let zero = || vec![Field::same(0.0, self.network.body_count()); self.network.dimensions];
        self.setup.settled.clone().unwrap_or_else(zero)
    }

    /// Up to three vectors under which it repeats. In one dimension they are in the units of `Lattice::site`.
    pub fn periods(&self) -> &[[f64; 3]] {
        self.periods.as_ref().map_or(&[], Periods::vectors)
    }

    /// Where to draw the bodies of `lattices` and `meshes` in one dimension, on three axes.
    pub fn sites(&self) -> Vec<Field> {
        side_by_side(&self.lattices, &self.meshes)
    }

    /// Such as `[[4, 0], [2, 3.5]]`. None if it does not repeat.
    pub fn periods_in_words(&self) -> Option<String> {
        (!self.periods().is_empty()).then(|| spelt(self.periods(), self.network.dimensions))
    }

    /// How many springs its file states. The rest of the network's are angles, and then contacts with obstacles.
    pub fn stated_springs(&self) -> usize {
        self.names.stated_springs(&self.network.springs.ends)
    }

    pub(crate) fn setting(&self, section: &str, key: &str) -> Option<Node<'_>> {
        self.source.root().get(section)?.get(key)
    }

    /// In quotes, for a message.
    pub(crate) fn spring_name(&self, spring: usize) -> String {
        quoted(&self.names.spring(spring, &self.network.springs.ends))
    }

    /// The name of the first whose tension is a program that `passes`.
    pub(crate) fn spring_whose_program(&self, passes: impl Fn(&Program) -> bool) -> Option<String> {
        let first = self.network.springs.laws.find_by_program(passes).iter().next();
        first.map(|spring| self.spring_name(spring))
    }

    pub(crate) fn note(&mut self, cause: impl Display, cure: impl Display) {
        let note = Diagnostic::note(cause, cure);
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}
