//! Force laws, elements, integrators and kernels. No I/O and no async.
//!
//! Internal to bodyspring: these items may change in any release.
#![doc(hidden)]

mod aligned;
mod arrays;
mod block;
mod break_losses;
mod breaking;
pub mod bulk;
mod clock;
mod column;
mod curve;
mod dual;
mod elementary;
mod elements;
mod ends;
mod ensemble;
mod exact_sum;
mod fault;
mod field;
mod forces;
mod guard;
mod input;
mod integral;
mod integrators;
mod intricate;
mod kernels;
mod key;
mod lanes;
mod law;
mod law_groups;
mod laws;
mod loads;
mod method;
mod modal_damping;
mod network;
mod noise;
mod observe;
mod parallel;
mod pool;
mod program;
mod real;
mod reference;
mod resistance;
mod row_steps;
mod scheme;
mod select;
pub mod shared_records;
mod signal;
mod simulation;
mod spans;
mod spring_law;
mod spring_rows;
mod state;
mod system;
mod tables;
#[cfg(test)]
mod tests;
mod tether;
mod timetable;
mod work;

pub use arrays::{Array, Per};
pub use block::{Block, Start};
pub use clock::Clock;
pub use column::{Column, Energy, Mode, Quantity};
pub use curve::Curve;
pub use elements::{
    AngleLaw, Angles, Element, Gauge, Shape, Shapes, Strain, Tangent, Vector, Vectors, dot, norm,
};
pub use ends::{Ends, GROUND, Run};
pub use ensemble::Ensemble;
pub use exact_sum::ExactSum;
pub use fault::{Cause, Fault, Flaw};
pub use field::Field;
pub use input::{Input, Setting};
pub use integrators::{euler_body, loose_joint};
pub use kernels::{Choice, extra_kernel_bytes, step_cost};
pub use key::{Key, Rule};
pub use law::{Numbers, Sides};
pub use law_groups::{Laws, Stated};
pub use laws::{LAW_KEYS, LAW_NAMES};
pub use method::{Method, Reach, StableRegion};
pub use modal_damping::ModalDamping;
pub use network::{Bodies, Expected, Force, Ground, Held, Motion, Network, Springs};
pub use noise::{normal, uniform};
pub use observe::{Readings, Statistics, Totals, Watch};
pub use parallel::fill_in_parallel;
pub use program::{Binary, Op, Program, Unary};
pub use resistance::Resistance;
pub use row_steps::{Every, RowSteps};
pub use scheme::Scheme;
pub use select::Selection;
pub use signal::{Integral, Record, Signal};
pub use simulation::{Bookmark, Simulation};
pub use spans::Spans;
pub use spring_law::SpringLaw;
pub use state::{State, Tallies};
pub use system::{Sensor, System};
pub use tables::Tables;
pub use tether::Tether;

/// Raised whenever any result changes by a bit. Greetings and checkpoints carry it.
pub const NUMERICS_VERSION: u32 = 2;
