//! Where panels go. Plotters does not measure labels or legends, so the room for them is found here.

use super::extent::Extent;
use super::frame::{Frame, X_LABELS, Y_LABEL};
use super::panel::Panel;
use super::ruler::overhangs;
use crate::canvas::{Area, Backend, Canvas, Region, fine};

/// Between a frame and its key.
const GAP: f64 = 12.0;

pub(super) struct Cell {
    pub(super) frame: Frame,
    /// The width left of the frame.
    pub(super) y_room: f64,
    /// For the legend or the colour bar.
    pub(super) key: Area,
    /// Of panels that share a horizontal axis, only the lowest labels it.
    pub(super) labels_x: bool,
}

/// One for each panel, row by row. The frames of a column line up.
pub(super) fn cells(
    room: &Region<impl Backend>,
    panels: &[Panel],
    columns: usize,
    may_share_x: bool,
) -> Vec<Cell> {
    let labels = Vec::from_iter(panels.iter().filter(|panel| !panel.is_bare()).map(|panel| &panel.x.label));
    let shares_x =
        may_share_x && panels.len().is_multiple_of(columns) && labels.iter().all(|label| *label == labels[0]);
    let under = if labels.is_empty() { 0 } else { fine(X_LABELS) };
    let (under_all, under_each) = if shares_x { (under, 0) } else { (0, under) };
    let above = fine(if panels.iter().all(|panel| panel.heading.is_empty()) { 22.0 } else { 34.0 });
    // A legend that serves a whole row takes its room from all of the row's panels.
    let shared_key = match &panels[..columns.min(panels.len())] {
        [others @ .., last]
            if !others.is_empty() && others.iter().all(|it| it.key_width(room.area()) == 0.0) =>
        {
            last.key_width(room.area())
        }
        _ => 0.0,
    };
    let regions = room
        .margin(0, under_all, 0, fine(shared_key))
        .split_evenly((panels.len().div_ceil(columns), columns));

    let mut extents = Vec::from_iter(panels.iter().map(Panel::extents));
    for index in (0..panels.len()).filter(|_| shares_x) {
        let column = extents.iter().skip(index % columns).step_by(columns);
        extents[index][0] = column.map(|[x, _]| *x).fold(Extent::default(), Extent::union);
    }
    let mut margins = vec![[0.0_f64; 2]; columns];
    let mut cell = |index: usize| {
        let (panel, [left, right]) = (&panels[index], &mut margins[index % columns]);
        let mut whole = regions[index].margin(above, under_each, 0, 0).area();
        whole.right += if index % columns == columns - 1 { shared_key } else { 0.0 };
        let [before, after] = overhangs(&panel.x.ticks);
        *left = left.max(before);
        *right = right.max(GAP + panel.key_width(whole) + 4.0).max(after);
        let left_room = if panel.is_bare() { 0.0 } else { *left };
        let inner = Area { left: whole.left + left_room, right: whole.right - *right, ..whole };
        let frame =
            panel.frame(if panel.is_bare() && panel.map.is_none() { whole } else { inner }, extents[index]);
        *left = left.max(Y_LABEL + frame.y.label_width());
        let (y_room, key) = (inner.left - whole.left, Area { left: inner.right + GAP, ..whole });
        Cell { frame, y_room, key, labels_x: !shares_x || index + columns >= panels.len() }
    };
    // Each pass widens the margins for the next: labels depend on a frame's size, which depends on them.
    (0..panels.len()).cycle().take(2 * panels.len()).for_each(|index| _ = cell(index));
    (0..panels.len()).map(cell).collect()
}
