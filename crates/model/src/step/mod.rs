//! The time step: chosen or checked, and counted out into a run's schedule.

mod automatic;
mod corners;
mod method;
mod pitfalls;
mod probe;
mod record;
mod round;
mod schedule;
mod slowest;
mod switches;

pub use schedule::Schedule;
