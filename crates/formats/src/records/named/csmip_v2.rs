//! CSMIP V2: for each channel a header, then its acceleration, velocity and displacement.

use bs_diagnostic::Result;

use super::fields::Opening;
use super::lines;
use crate::records::channel::Channel;
use crate::records::file::RecordFile;
use crate::records::unit::Quantity;

pub(super) const NAME: &str = "CSMIP V2";

/// A series opens with `3000 points of accel data equally spaced at .020 sec, in cm/sec2. (8f10.6)`.
const OPENING: Opening = Opening(
    |words| matches!(words, ["points", "of", held, "data", "equally", ..] if Quantity::named(held).is_some()),
);

pub(super) fn read(file: &RecordFile, text: &str) -> Option<Result<Vec<Channel>>> {
    OPENING.read(file, text, |channel, header, _| {
        channel.name = lines::find(header, "Chan ").and_then(|line| lines::direction(line.0));
    })
}
