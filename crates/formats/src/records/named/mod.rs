//! The record formats that have a name. Each is told by its signature and read by its own rules.
//!
//! To add one, write a file with a `NAME` and a `read` like the others', and name it in `register!`.

mod fields;
mod lines;
#[cfg(test)]
mod tests;

use bs_diagnostic::Result;
pub(super) use smc::blank_nul_in_titles;

use super::channel::Channel;
use super::file::RecordFile;

macro_rules! register {
    ($($format:ident),*) => {
        $(mod $format;)*

        pub(super) const NAMES: &[&str] = &[$($format::NAME),*];

        /// Every channel, in the file's order. `None` unless the text has a format's signature.
        pub(super) fn read(file: &RecordFile, text: &str) -> Option<Result<Vec<Channel>>> {
            None$(.or_else(|| $format::read(file, text)))*
        }
    };
}

// The first whose signature fits reads the file, so the weakest signature comes last.
register!(peer, smc, geonet, csmip_v2, csmip_v1, cosmos, unam, afad, knet, deepsoil);
