//! The geometry of springs: which bodies each one joins, how it is strained, and the gradient of that strain.
//!
//! Forces, tangents, energies and the split know springs only through these types, and name no ends.
//! The vector kernels are the exception: they are the special case of two ends, and are tested against this.

mod angles;
mod bend;
mod element;
mod pair;
mod shape;
mod strain;
mod tangent;
mod vector;

pub use angles::Angles;
pub use bend::AngleLaw;
pub(crate) use bend::{Arms, Bend, change};
pub use element::Element;
pub use shape::{Gauge, Shape, Shapes};
pub use strain::Strain;
pub use tangent::Tangent;
pub(crate) use vector::inverse;
pub use vector::{Vector, Vectors, dot, norm};
