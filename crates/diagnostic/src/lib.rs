//! Errors and notes as values, and the one spelling of numbers that messages, tables and protocols share.
//!
//! Internal to bodyspring: these items may change in any release.
#![doc(hidden)]

mod cancellation;
mod diagnostic;
mod number;
mod place;
mod reservation;

pub use cancellation::{cancellable, check_cancelled, is_cancelled};
pub use diagnostic::{Diagnostic, Kind, Result};
pub use number::{number_text, push_number};
pub use place::{Place, Segment};
pub use reservation::{Reservation, limit_reservations, reserve};
