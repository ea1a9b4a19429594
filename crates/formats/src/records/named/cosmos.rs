//! COSMOS V2: for each series a header, then its samples. The interval in the header is not read.

use super::fields;
use crate::records::channel::Channel;
use crate::records::file::RecordFile;
use crate::records::unit::Quantity;

/// A series opens with `12000 acceleration pts, approx 60 secs, units=cm/sec2(04),Format=(8F10.5)`.
pub(super) fn read(file: &RecordFile, text: &str) -> Option<Vec<Channel>> {
    fields::series(
        file,
        text,
        "End-of-data",
        |words| matches!(words, [quantity, "pts,", ..] if Quantity::named(quantity).is_some()),
    )
}
