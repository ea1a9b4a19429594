//! Windows 10 and later.

pub(crate) mod files;
pub(crate) mod limits;
pub(crate) mod process;
pub(crate) mod signals;
pub(crate) mod socket;
