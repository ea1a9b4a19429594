//! Reading columns off a state.

mod observer;
mod probes;
mod statistics;
mod terms;
mod totals;

pub(crate) use observer::Observer;
pub use observer::Readings;
pub(crate) use probes::{Probes, flux, kinetic_energy};
pub use statistics::{Statistics, Watch};
pub use totals::Totals;
