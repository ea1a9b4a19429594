//! Bodies, springs and loads, in numbers only. A block is a network too.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::shared_records::{self, UsesRecord};
use crate::{Ends, Field, Laws, Method, ModalDamping, Reach, Record, Setting, Shapes, Signal, Spans};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Network {
    pub dimensions: usize,
    pub bodies: Bodies,
    pub springs: Springs,
    /// Sorted by body, then axis.
    #[serde(with = "shared_records")]
    pub held: Vec<Held>,
    pub gravity: [f64; 3],
    /// The parts of its acceleration, which add up.
    pub ground: Vec<Ground>,
    pub modal_damping: Option<ModalDamping>,
    #[serde(with = "shared_records")]
    pub forces: Vec<Force>,
    /// As they are at its start.
    pub inputs: Vec<Setting>,
    pub seed: u64,
    pub expected: Expected,
}

/// What is known of a whole run before it starts. A zero turns off the test that needs it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Expected {
    /// The order of its speeds.
    pub speed: f64,
    /// More energy than it can ever hold.
    pub energy: f64,
    /// The steps between two looks at the energy: a multiple of 256, where every kernel stops anyway.
    pub energy_interval: u64,
}

/// A body that is held on every axis has zero mass, friction and temperature. Any other without mass is a joint.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bodies {
    pub mass: Field,
    /// Rayleigh's term included.
    pub friction: Field,
    pub temperature: Field,
}

/// No spring joins a body to itself. One that measures a distance in 2D or 3D does not reach the ground.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Springs {
    pub ends: Ends,
    pub shapes: Shapes,
    pub laws: Laws,
    /// Rayleigh's term included.
    pub dashpot: Field,
    /// It may be empty if no spring has one. Only a spring that cannot turn does.
    pub inertance: Field,
    /// The stretch past which it breaks, or infinity. It is empty if no spring of the whole model can break.
    pub breaks_at: Field,
    /// The rest place of `to` less that of `from`: one field an axis, and none in one dimension. Zero beside a `Gauge`.
    pub span: Vec<Field>,
    /// The unstretched length; zero in one dimension. The `norm` of the span gives no stretch at rest.
    pub length: Field,
    /// The steepest slope that the step can follow. A stiffening spring that passes it fails the run.
    pub stiffest: Field,
}

/// One axis of one body that the integrator does not move.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Held {
    pub body: usize,
    pub axis: usize,
    /// A fixed body has a constant one.
    pub displacement: Signal,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ground {
    pub acceleration: Signal,
    /// A unit vector.
    pub direction: [f64; 3],
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Force {
    /// Each gets the whole value. None of them is held on every axis.
    pub bodies: Spans,
    pub value: Signal,
    /// Infinite where the model gives none.
    pub start: f64,
    pub end: f64,
    /// A unit vector.
    pub direction: [f64; 3],
}

/// Every body's displacement and velocity, one field an axis.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Motion {
    pub u: Vec<Field>,
    pub v: Vec<Field>,
}

impl Springs {
    #[inline]
    pub fn inertance_of(&self, spring: usize) -> f64 {
        if self.inertance.is_empty() { 0.0 } else { self.inertance.get(spring) }
    }
}

impl UsesRecord for Held {
    fn record(&mut self) -> Option<&mut Arc<Record>> {
        self.displacement.record()
    }
}

impl UsesRecord for Force {
    fn record(&mut self) -> Option<&mut Arc<Record>> {
        self.value.record()
    }
}

impl Motion {
    /// The displacements, as elements read them.
    pub fn displacements(&self) -> impl Fn(usize, usize) -> f64 + Copy {
        |body, axis| self.u[axis].get(body)
    }

    pub fn velocities(&self) -> impl Fn(usize, usize) -> f64 + Copy {
        |body, axis| self.v[axis].get(body)
    }
}

impl Network {
    pub fn body_count(&self) -> usize {
        self.bodies.mass.len()
    }

    pub fn spring_count(&self) -> usize {
        self.springs.ends.len()
    }

    pub(crate) fn baths(&self) -> Spans {
        self.bodies.temperature.find(|temperature| temperature > 0.0)
    }

    /// The bodies that are free to move, and have no mass.
    pub fn joints(&self) -> Spans {
        let held = self.held.chunk_by(|a, b| a.body == b.body).filter(|axes| axes.len() == self.dimensions);
        self.bodies.mass.find(|mass| mass == 0.0).without(&held.map(|axes| axes[0].body).collect())
    }

    pub fn inerters(&self) -> Spans {
        self.springs.inertance.find(|inertance| inertance != 0.0)
    }

    /// The springs that no vector kernel takes: those with a `Shape` or a `System`.
    pub(crate) fn intricate_springs(&self) -> Spans {
        let Springs { shapes, laws, .. } = &self.springs;
        match laws.tables.systems.is_empty() {
            true => shapes.springs(),
            false => shapes.springs().union(&laws.find(|law| law.system().is_some())),
        }
    }

    /// Modal damping joins every body to every other.
    pub fn reach(&self, method: Method) -> Reach {
        if self.modal_damping.is_some() { Reach::WholeModel } else { method.properties().reach }
    }

    pub fn held_at(&self, body: usize, axis: usize) -> Option<&Held> {
        let place = self.held.binary_search_by_key(&(body, axis), |held| (held.body, held.axis)).ok()?;
        Some(&self.held[place])
    }
}
