//! Which time steps a network can take, and how fast it can move.

mod bends;
mod criterion;
mod cusp;
mod expected;
mod lanczos;
mod most_energy;
mod spring_limits;
mod steepest;
mod supports;
mod tangents;
mod tethers;

pub use criterion::{Limit, Stability};
pub use cusp::{has_cusp, lacks_slope};
pub use expected::expected;
pub use spring_limits::stiffest;
pub use steepest::{FastestRates, fastest_rates};
pub use tangents::Tangents;
