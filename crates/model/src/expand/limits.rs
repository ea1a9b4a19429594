//! The most that a model may hold.

use bs_diagnostic::Diagnostic;

use crate::document::Node;
use crate::words::number;

pub(super) const MOST_BODIES: u64 = 100_000_000;
pub(super) const MOST_SPRINGS: u64 = 1_000_000_000;
pub(super) const MOST_FORCES: u64 = 10_000_000;
/// Of a model that `bands` takes as one cell, with those that are fixed.
pub(super) const MOST_BODIES_OF_CELL: u64 = 100_000;

pub(super) fn too_large_a_cell(bodies: u64) -> Diagnostic {
    Diagnostic::new(
        format!(
            "`bands` takes the whole model as one cell, and its {bodies} bodies pass the limit of {MOST_BODIES_OF_CELL}"
        ),
        "make it a single cell of the lattice, with a count of 1 along each period",
    )
}

pub(super) fn too_far(entry: &Node, within: f64) -> Diagnostic {
    let cause = format!(
        "within = {} would make too many springs: past {MOST_SPRINGS} in all, or to millions of periodic images",
        number(within)
    );
    Diagnostic::new(
        cause,
        "make within a little more than the distance between neighbours, in the units of the places",
    )
    .at(entry.place_of("within"))
}
