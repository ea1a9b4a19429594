//! CSMIP V2: for each channel a header, then its acceleration, velocity and displacement.

use super::fields;
use crate::records::channel::Channel;
use crate::records::file::RecordFile;
use crate::records::unit::Quantity;

/// A series opens with `3000 points of accel data equally spaced at .020 sec, in cm/sec2. (8f10.6)`.
pub(super) fn read(file: &RecordFile, text: &str) -> Option<Vec<Channel>> {
    fields::series(
        file,
        text,
        "/&",
        |words| matches!(words, ["points", "of", quantity, "data", "equally", ..] if Quantity::named(quantity).is_some()),
    )
}
