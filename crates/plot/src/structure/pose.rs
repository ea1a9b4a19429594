//! A net at one moment: where it is, its colours, and what is left of it where springs have broken.

use std::collections::HashSet;

use super::faces::Face;
use super::net::Net;
use super::view::Place;

/// The share of a broken spring that is drawn at each of its ends.
const STUB: f64 = 0.3;

#[derive(Default)]
pub(crate) struct Pose {
    /// One for each of the net's `rest`.
    pub(crate) places: Vec<Place>,
    /// One for each of its `bodies`, if they are coloured.
    pub(crate) values: Vec<f64>,
    /// Its broken links, sorted.
    pub(crate) broken: Vec<u32>,
}

impl Pose {
    pub(crate) fn at(places: Vec<Place>) -> Pose {
        Pose { places, ..Pose::default() }
    }

    fn broken_ends(&self, net: &Net) -> impl Iterator<Item = [u32; 2]> {
        self.broken.iter().map(|&link| net.links[link as usize])
    }

    /// For each place, whether a crack runs through the cube that it stands for. What met there would span the gap.
    fn split_knots(&self, net: &Net) -> Vec<bool> {
        let mut is_split = vec![false; net.rest.len()];
        let inner = self.broken_ends(net).filter(|[from, to]| from == to && !net.is_whole());
        inner.for_each(|[knot, _]| is_split[knot as usize] = true);
        is_split
    }

    pub(super) fn whole_links(&self, net: &Net) -> impl Iterator<Item = [u32; 2]> {
        let is_split = self.split_knots(net);
        (0..).zip(net.links.iter().copied()).filter_map(move |(link, ends)| {
            let is_torn = ends.iter().any(|&end| is_split[net.original(end)]);
            (!is_torn && self.broken.binary_search(&link).is_err()).then_some(ends)
        })
    }

    /// Those with no broken side.
    pub(super) fn whole_faces(&self, net: &Net) -> Vec<Face> {
        let (is_split, mut is_end) = (self.split_knots(net), vec![false; net.rest.len()]);
        self.broken_ends(net).flatten().for_each(|end| is_end[end as usize] = true);
        let cuts: HashSet<_> =
            self.broken_ends(net).flat_map(|[from, to]| [[from, to], [to, from]]).collect();
        let is_cut =
            |side: [u32; 2]| is_end[side[0] as usize] && (is_split[side[0] as usize] || cuts.contains(&side));
        net.faces
            .iter()
            .copied()
            .filter(|&[a, b, c]| !(is_cut([a, b]) || is_cut([b, c]) || is_cut([c, a])))
            .collect()
    }

    /// What is drawn of the broken springs: a stub at each end, which points as the spring did at rest.
    pub(super) fn stubs(&self, net: &Net) -> impl Iterator<Item = [Place; 2]> {
        self.broken_ends(net).flat_map(|[from, to]| [[from, to], [to, from]]).map(|ends| {
            let (start, span) = (self.places[ends[0] as usize], net.span(ends));
            [start, [0, 1, 2].map(|axis| start[axis] + STUB * span[axis])]
        })
    }
}
