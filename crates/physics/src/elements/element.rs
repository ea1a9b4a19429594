//! One spring's bodies, and how it measures their displacements.

use std::ops::Range;

use super::strain::Strain;
use super::vector::{Pair, Vector, Vectors, norm};
use crate::{GROUND, Network, Run, Springs};

/// In one dimension the stretch is the displacement of `to` less that of `from`.
/// Otherwise it is the distance between them less the unstretched length.
#[derive(Clone, Copy)]
pub struct Element<'a> {
    /// Its number in the network.
    pub spring: usize,
    pair: Pair,
    springs: &'a Springs,
}

impl Network {
    /// Found by a binary search: prefer `elements` in a loop.
    pub fn element(&self, spring: usize) -> Element<'_> {
        self.joining(spring, self.springs.ends.get(spring))
    }

    pub fn elements(&self) -> impl Iterator<Item = Element<'_>> {
        self.elements_within(0..self.spring_count())
    }

    #[inline]
    pub fn elements_within(&self, springs: Range<usize>) -> impl Iterator<Item = Element<'_>> {
        self.springs.ends.runs_within(springs).flat_map(|run| self.elements_of(run))
    }

    #[inline(always)]
    pub fn elements_of(&self, run: Run) -> impl Iterator<Item = Element<'_>> {
        (0..run.len as usize).map(move |n| self.joining(run.first as usize + n, run.nth(n)))
    }

    #[inline(always)]
    fn joining(&self, spring: usize, ends: [u32; 2]) -> Element<'_> {
        Element { spring, pair: Pair { ends, axes: self.dimensions }, springs: &self.springs }
    }
}

impl Element<'_> {
    /// The first of them owns the spring: its block keeps the spring's state and sums.
    #[inline]
    pub fn bodies(&self) -> impl Iterator<Item = usize> + Clone + use<> {
        self.pair.signed_bodies().map(|(body, _)| body)
    }

    /// Whether it resists a movement of all its bodies together.
    pub fn is_grounded(&self) -> bool {
        self.pair.ends.contains(&GROUND)
    }

    /// For a message. `name` gives a body's name.
    pub fn describe(&self, name: impl Fn(usize) -> String) -> String {
        let [from, to] =
            self.pair.ends.map(|end| if end == GROUND { "ground".into() } else { name(end as usize) });
        format!("the spring from \"{from}\" to \"{to}\"")
    }

    /// With the bodies displaced by `u`.
    #[inline(always)]
    pub fn strain(&self, u: impl Vectors) -> Strain {
        let moved = self.pair.relative(u);
        if self.pair.axes == 1 {
            return Strain { pair: self.pair, stretch: moved[0], distance: None, span: [1.0, 0.0, 0.0] };
        }
        let mut span: Vector = [0.0; 3];
        for (axis, at_rest) in self.springs.span.iter().enumerate().take(3) {
            span[axis] = at_rest.get(self.spring) + moved[axis];
        }
        let distance = norm(&span);
        let stretch = distance - self.springs.length.get(self.spring);
        Strain { pair: self.pair, stretch, distance: Some(distance), span }
    }

    /// `strain`, with a stretch that keeps its digits however small it is beside the length. Solves need that.
    pub fn precise_strain(&self, u: impl Vectors) -> Strain {
        let (strain, at_rest) = (self.strain(u), self.strain(|_, _| 0.0));
        Strain { stretch: at_rest.stretch + at_rest.lengthening_along(at_rest.span, u), ..strain }
    }
}
