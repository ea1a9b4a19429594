//! The most that a model may hold.

use bs_diagnostic::Diagnostic;

use crate::document::Node;
use crate::words::number;

pub(super) const MOST_BODIES: u64 = 100_000_000;
pub(super) const MOST_SPRINGS: u64 = 1_000_000_000;
pub(super) const MOST_FORCES: u64 = 10_000_000;

pub(super) fn too_far(entry: &Node, within: f64) -> Diagnostic {
    let cause = format!(
        "within = {} would make too many springs: the limits are {MOST_SPRINGS} springs, and a million periodic images",
        number(within)
    );
    Diagnostic::new(
        cause,
        "make within a little more than the distance between neighbours, in the units of the places",
    )
    .at(entry.place_of("within"))
}
