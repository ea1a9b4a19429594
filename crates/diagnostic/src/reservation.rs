//! Lets a solve ask for memory before it takes it, since a failed allocation ends the whole process.

use std::any::Any;
use std::sync::OnceLock;

use crate::diagnostic::Result;

/// Grants so many bytes for a purpose, for as long as its result lives, or words the refusal.
pub type Allowance = fn(u64, &str) -> Result<Box<dyn Any + Send + Sync>>;

static ALLOWANCE: OnceLock<Allowance> = OnceLock::new();

/// The memory is promised until this is dropped.
#[must_use]
pub struct Reservation {
    _grant: Option<Box<dyn Any + Send + Sync>>,
}

/// For the whole process. Until it is called, every reservation is granted.
pub fn limit_reservations(allowance: Allowance) {
    ALLOWANCE.get_or_init(|| allowance);
}

/// `purpose` follows "for" in a refusal.
pub fn reserve(bytes: usize, purpose: &str) -> Result<Reservation> {
    Ok(Reservation { _grant: ALLOWANCE.get().map(|grant| grant(bytes as u64, purpose)).transpose()? })
}
