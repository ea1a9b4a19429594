//! Force laws, signals, integrators and kernels. No I/O and no async.
//!
//! Internal to bodyspring: these items may change in any release.
#![doc(hidden)]

mod block;
pub mod bulk;
mod chain;
mod clock;
mod column;
mod ends;
mod exact_sum;
mod field;
mod formula;
mod law;
mod loads;
mod method;
mod network;
mod noise;
mod observe;
mod program;
mod real;
mod select;
mod signal;
mod simulation;
mod slope;
mod spans;
mod spring;
mod state;
mod stepper;
#[cfg(test)]
mod testing;

pub use block::{Block, RowSteps, Start, Watch};
pub use clock::Clock;
pub use column::{Column, Energy, Mode, Quantity};
pub use ends::{Ends, GROUND, Run};
pub use exact_sum::ExactSum;
pub use field::Field;
pub use law::{Law, Laws};
pub use method::Method;
pub use network::{Bodies, Force, Ground, Held, Motion, Network, Springs};
pub use noise::{normal, uniform};
pub use observe::{Statistics, Total, Totals};
pub use program::{Binary, Op, Program, Unary};
pub use signal::{Record, Signal};
pub use simulation::{Readings, Simulation, step_cost};
pub use spans::Spans;
pub use state::{Array, Per, Selection, State, Tallies};
pub use stepper::{Cause, Fault, Scheme, euler_body};

/// Raised whenever any result changes by a bit. Greetings and checkpoints carry it.
pub const NUMERICS_VERSION: u32 = 1;
