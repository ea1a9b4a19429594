//! The time step: chosen or checked, and counted out into a run's schedule.

mod automatic;
mod method;
mod pitfalls;
mod probe;
mod record;
mod round;
mod schedule;

pub use schedule::Schedule;
