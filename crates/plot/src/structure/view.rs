//! The panel in which places in two or three dimensions are seen.

use bs_physics::Network;

use crate::canvas::colour::{GREY, INK};
use crate::canvas::font::{self, NORMAL, SMALL};
use crate::canvas::{Canvas, HPos, Point, between, distance};
use crate::figure::{Axis, Extent, Frame, Panel, Ruler, Scale, Ticks};

pub(crate) type Place = [f64; 3];

pub(super) fn step(from: Place, direction: Place, length: f64) -> Place {
    [0, 1, 2].map(|axis| from[axis] + length * direction[axis])
}

pub(super) fn cross(a: Place, b: Place) -> Place {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

const AXES: [&str; 3] = ["x", "y", "z"];
/// Where the three axes point on paper, seen from 35° round and 25° up: across, away and up.
const DIRECTIONS: [Point; 3] = [[0.819, -0.242], [0.574, 0.346], [0.0, 0.906]];
/// How far each of them points towards the viewer.
const TOWARDS: [f64; 3] = [0.520, -0.742, 0.423];

/// In three dimensions, the axes that point across, away and up. Up is along gravity, or else z.
pub(crate) fn upright(network: &Network) -> Option<[usize; 3]> {
    let pull = |axis: &usize| network.gravity[*axis].abs();
    let up = (0..3).max_by(|a, b| pull(a).total_cmp(&pull(b))).filter(|_| network.dimensions == 3)?;
    Some([(up + 1) % 3, (up + 2) % 3, up])
}

pub(crate) struct View {
    extents: [Extent; 3],
    /// From [`upright`].
    solid: Option<[usize; 3]>,
}

impl View {
    /// Wide enough for all of `places`.
    pub(crate) fn new(solid: Option<[usize; 3]>, places: impl Iterator<Item = Place>) -> View {
        let mut extents = View { extents: Default::default(), solid }.widened(places).extents;
        let longest = extents.iter().map(|extent| extent.length()).fold(0.0, f64::max);
        let least_half = if longest > 0.0 { longest / 20.0 } else { 1.0 };
        for extent in &mut extents {
            let middle = extent.low.midpoint(extent.high);
            *extent = extent.union(Extent::of([middle - least_half, middle + least_half]));
        }
        View { extents, solid }
    }

    pub(super) fn widened(&self, places: impl Iterator<Item = Place>) -> View {
        let widen = |extents: [Extent; 3], place: Place| {
            [0, 1, 2].map(|axis| extents[axis].union(Extent::of([place[axis]])))
        };
        View { extents: places.fold(self.extents, widen), solid: self.solid }
    }

    pub(super) fn centre(&self) -> Place {
        self.extents.map(|extent| extent.low.midpoint(extent.high))
    }

    /// The longest side.
    pub(super) fn size(&self) -> f64 {
        self.extents.iter().map(|extent| extent.length()).fold(0.0, f64::max)
    }

    pub(super) fn nearness(&self, place: Place) -> f64 {
        self.solid.map_or(0.0, |[across, away, up]| {
            TOWARDS[0] * place[across] + TOWARDS[1] * place[away] + TOWARDS[2] * place[up]
        })
    }

    pub(super) fn project(&self, place: Place) -> Point {
        let Some(axes) = self.solid else { return [place[0], place[1]] };
        [0, 1].map(|part| (0..3).map(|role| DIRECTIONS[role][part] * place[axes[role]]).sum())
    }

    pub(crate) fn on_page(&self, places: &[Place], frame: &Frame) -> Vec<Point> {
        places.iter().map(|&place| frame.place(self.project(place))).collect()
    }

    /// Height over width, on paper.
    pub(crate) fn tallness(&self) -> f64 {
        let [across, up] = self.on_paper();
        Some(up.length() / across.length()).filter(|ratio| ratio.is_finite()).unwrap_or(1.0)
    }

    fn on_paper(&self) -> [Extent; 2] {
        let corners =
            (0..8).map(|bits: usize| self.project(self.corner([0, 1, 2].map(|role| bits >> role & 1))));
        [0, 1].map(|part| Extent::of(corners.clone().map(|corner| corner[part])))
    }

    /// Of the enclosing box: 0 is the low end of an axis and 1 the high end.
    pub(super) fn corner(&self, ends: [usize; 3]) -> Place {
        let mut place = [0.0; 3];
        for (axis, end) in self.solid.unwrap_or([0, 1, 2]).into_iter().zip(ends) {
            place[axis] = [self.extents[axis].low, self.extents[axis].high][end];
        }
        place
    }

    /// `margin` is a share of the longer side, kept free for labels and arrows.
    pub(crate) fn panel(&self, margin: f64) -> Panel {
        let extents = self.on_paper();
        let margin = margin * extents[0].length().max(extents[1].length());
        let axis = |part: usize| Axis {
            least: Extent::of([extents[part].low - margin, extents[part].high + margin]),
            ..if self.solid.is_some() { Axis::hidden() } else { Axis::new(AXES[part]) }
        };
        Panel { true_shape: true, ..Panel::new(axis(0), axis(1), Vec::new()) }
    }

    /// The margin that `draw_scales` needs for its labels.
    pub(crate) fn margin(&self) -> f64 {
        if self.solid.is_some() { 0.08 } else { 0.0 }
    }

    /// Those of the floor and the back walls of a three-dimensional view.
    pub(super) fn far_edges(&self) -> Vec<[Place; 2]> {
        let rim = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [1, 1, 1], [0, 1, 1], [0, 0, 1]];
        let around = (0..6).map(|corner| [rim[corner], rim[(corner + 1) % 6]]);
        let edges = around.chain([0, 2, 4].map(|corner| [[0, 1, 0], rim[corner]]));
        edges.filter(|_| self.solid.is_some()).map(|ends| ends.map(|end| self.corner(end))).collect()
    }

    /// Along three edges of a three-dimensional view.
    pub(super) fn draw_scales(&self, canvas: &dyn Canvas, frame: &Frame) {
        let Some(axes) = self.solid else { return };
        let at = |ends: [usize; 3]| frame.place(self.project(self.corner(ends)));
        let edges = [
            ([0, 0, 0], [1, 0, 0], [-0.45, 0.9]),
            ([1, 0, 0], [1, 1, 0], [0.7, 0.7]),
            ([0, 0, 0], [0, 0, 1], [-1.0, 0.0]),
        ];
        for (axis, (from, to, outwards)) in axes.into_iter().zip(edges) {
            self.draw_scale(canvas, axis, [at(from), at(to)], outwards);
        }
    }

    fn draw_scale(&self, canvas: &dyn Canvas, axis: usize, [from, to]: [Point; 2], outwards: Point) {
        let scale = Scale::new(&Axis { tight: true, ..Axis::default() }, self.extents[axis]);
        let ruler = Ruler::new(scale, &Ticks::Numbers, 0.8 * distance(from, to), outwards[1] != 0.0);
        let beside = |share: f64, gap: f64, text: &str| {
            let [x, y] = between(from, to, share);
            [x + outwards[0] * (gap + font::width(text, SMALL) / 2.0), y + outwards[1] * (gap + 4.0)]
        };
        canvas.line(&[from, to], GREY, 0.8);
        for (value, label) in &ruler.labels {
            let share = scale.share(*value);
            canvas.line(&[between(from, to, share), beside(share, 3.0, "")], GREY, 0.8);
            // The first edge has the labels at both of its corners.
            if share > 0.04 || axis == self.solid.map_or(0, |axes| axes[0]) {
                canvas.text(label, beside(share, 11.0, label), HPos::Center, SMALL, INK);
            }
        }
        let name = format!("{} {}", AXES[axis], ruler.note);
        let gap = 26.0 + ruler.label_width() * outwards[0].abs();
        canvas.text(name.trim(), beside(0.5, gap, &name), HPos::Center, NORMAL, INK);
    }
}
