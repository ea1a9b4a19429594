//! What a column of the output measures.

use serde::{Deserialize, Serialize};

use crate::Field;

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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Quantity {
    Displacement,
    Velocity,
    Acceleration,
    AbsoluteAcceleration,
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
