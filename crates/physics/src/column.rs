//! What a column of the output measures.

use serde::{Deserialize, Serialize};

use crate::{Field, Network, Selection, Tallies};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Column {
    Body {
        body: usize,
        axis: usize,
        quantity: Quantity,
    },
    Heat {
        body: usize,
    },
    Force {
        spring: usize,
    },
    Stretch {
        spring: usize,
    },
    GroundAcceleration,
    /// An index into the run's list of `Mode`s.
    ModeEnergy {
        mode: usize,
    },
    Energy(Energy),
    /// One axis of the force on the spring's `from`.
    ForceAlong {
        spring: usize,
        axis: usize,
    },
    /// A state of a `System`.
    SpringState {
        spring: usize,
        state: usize,
    },
    GroundAlong {
        axis: usize,
    },
    Broken {
        spring: usize,
    },
    /// How many springs are broken.
    BrokenCount,
    Kinetic {
        body: usize,
    },
    /// The energy that the spring stores.
    Stored {
        spring: usize,
    },
    /// The power that passes from the spring's `from` to its `to`.
    Flux {
        spring: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Quantity {
    Displacement,
    Velocity,
    Acceleration,
    AbsoluteAcceleration,
    /// The force that holds or moves the body on that axis.
    Reaction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Energy {
    Kinetic,
    Potential,
    Total,
    Input,
    Dissipated,
}

/// A mode's energy is `(p² + ω²q²)/2`, where `p = weights·v` and `q = weights·u - centre`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mode {
    pub omega_squared: f64,
    /// Mass times the shape that has unit modal mass, one field an axis.
    pub weights: Vec<Field>,
    pub centre: f64,
}

impl Column {
    /// Whether one block can read it. The ground's falls to the block of the first body.
    pub fn is_local(&self) -> bool {
        !matches!(self, Column::ModeEnergy { .. } | Column::Energy(_) | Column::BrokenCount)
    }

    /// Whether it reads the velocities of a spring's bodies.
    pub fn is_a_force(&self) -> bool {
        matches!(self, Column::Force { .. } | Column::ForceAlong { .. } | Column::Flux { .. })
    }

    /// The same column, numbered as in `part`, if it lies there.
    pub fn inside(self, part: &Selection) -> Option<Column> {
        match self {
            Column::Body { body, axis, quantity } => {
                Some(Column::Body { body: part.bodies.rank(body)?, axis, quantity })
            }
            Column::Heat { body } => Some(Column::Heat { body: part.bodies.rank(body)? }),
            Column::Kinetic { body } => Some(Column::Kinetic { body: part.bodies.rank(body)? }),
            Column::Stored { spring } => Some(Column::Stored { spring: part.springs.rank(spring)? }),
            Column::Flux { spring } => Some(Column::Flux { spring: part.springs.rank(spring)? }),
            Column::Force { spring } => Some(Column::Force { spring: part.springs.rank(spring)? }),
            Column::Stretch { spring } => Some(Column::Stretch { spring: part.springs.rank(spring)? }),
            Column::Broken { spring } => Some(Column::Broken { spring: part.springs.rank(spring)? }),
            Column::ForceAlong { spring, axis } => {
                Some(Column::ForceAlong { spring: part.springs.rank(spring)?, axis })
            }
            Column::SpringState { spring, state } => {
                Some(Column::SpringState { spring: part.springs.rank(spring)?, state })
            }
            Column::GroundAcceleration | Column::GroundAlong { .. } => {
                part.bodies.contains(0).then_some(self)
            }
            Column::ModeEnergy { .. } | Column::Energy(_) | Column::BrokenCount => None,
        }
    }

    /// The bodies that a local column reads.
    pub fn bodies(&self, network: &Network) -> Vec<usize> {
        match *self {
            Column::Body { body, .. } | Column::Heat { body } | Column::Kinetic { body } => vec![body],
            Column::Force { spring }
            | Column::Stored { spring }
            | Column::Flux { spring }
            | Column::Stretch { spring }
            | Column::Broken { spring }
            | Column::ForceAlong { spring, .. }
            | Column::SpringState { spring, .. } => network.element(spring).reached().collect(),
            Column::GroundAcceleration | Column::GroundAlong { .. } => vec![0],
            Column::ModeEnergy { .. } | Column::Energy(_) | Column::BrokenCount => Vec::new(),
        }
    }
}

impl Tallies {
    pub fn for_columns(columns: &[Column]) -> Tallies {
        let input = columns.contains(&Column::Energy(Energy::Input));
        Tallies {
            heat: input || columns.iter().any(|column| matches!(column, Column::Heat { .. })),
            input,
            dissipated: columns.contains(&Column::Energy(Energy::Dissipated)),
        }
    }
}
