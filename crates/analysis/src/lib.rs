//! Assembly and solves on a network: modes, equilibrium, response and stability. No I/O.
//!
//! Internal to bodyspring: these items may change in any release.
#![doc(hidden)]

mod ductility;
mod freedoms;
mod loaded;
mod modes;
mod numbers;
mod oscillator;
mod poles;
mod record_memo;
mod response;
mod settle;
mod spectrum;
pub mod stability;
#[cfg(test)]
mod tests;
mod vibration;

pub use ductility::{WEAKEST_SHARE, yield_strength};
pub use freedoms::Name;
pub use loaded::{slack_springs, stretches_and_tensions};
pub use modes::{NormalMode, mode_count, modes, rayleigh};
pub use numbers::extremes;
pub use poles::{MOST_DAMPED_UNKNOWNS, Pole, misleading_ratio, poles};
pub use record_memo::once_for_record;
pub use response::{Drive, Response};
pub use settle::settle;
pub use spectrum::{peak_displacement, peak_velocity_and_acceleration};
