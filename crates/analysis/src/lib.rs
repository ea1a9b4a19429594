//! Assembly and solves on a network: modes, bands, equilibrium, response, pushover and stability. No I/O.
//!
//! Internal to bodyspring: these items may change in any release.
#![doc(hidden)]

mod crystal;
mod ductility;
mod freedoms;
mod inertia;
mod loaded;
mod maxwell;
mod modal_damping;
mod modes;
mod numbers;
mod oscillator;
mod poles;
mod pushover;
mod record_memo;
mod relaxing;
mod response;
mod settle;
mod spectrum;
pub mod stability;
#[cfg(test)]
mod tests;
mod unsuited;
mod vibration;

pub use crystal::Crystal;
pub use ductility::{WEAKEST_SHARE, yield_strength};
pub use freedoms::Name;
pub use inertia::momenta;
pub use loaded::{slack_springs, stretches_and_tensions};
pub use modal_damping::{modal_damping, modally_damped};
pub use modes::{NormalMode, mode_count, modes, rayleigh};
pub use numbers::extremes;
pub use poles::{MOST_DAMPED_UNKNOWNS, Pole, damped_unknowns, misleading_ratio, poles};
pub use pushover::{Pushover, Standstill};
pub use record_memo::once_for_record;
pub use response::{Drive, Response};
pub use settle::settle;
pub use spectrum::{peak_displacement, peak_velocity_and_acceleration};
