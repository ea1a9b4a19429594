//! Springs that break: from the first step whose stretch exceeds their limit, that step included, they carry nothing.
//!
//! Only the evaluation that ends a step can break one. Every kernel then gives its law a stretch of zero, so that it
//! is never too stiff, and takes zero for its tension.

use crate::arrays::Arrays;
use crate::state::{Axes, BROKEN, vectors};
use crate::{Element, Network, Spans, Springs, State, Vectors};

impl Springs {
    /// Whether a run keeps the array `BROKEN`.
    #[inline(always)]
    pub(crate) fn keep_breaks(&self) -> bool {
        !self.breaks_at.is_empty()
    }

    /// The stretch past which it breaks. It is infinite for one that never does.
    #[inline(always)]
    pub fn break_of(&self, spring: usize) -> f64 {
        if self.keep_breaks() { self.breaks_at.get(spring) } else { f64::INFINITY }
    }

    #[inline(always)]
    pub fn can_break(&self, spring: usize) -> bool {
        self.break_of(spring).is_finite()
    }

    pub fn breakable(&self) -> Spans {
        self.breaks_at.find(f64::is_finite)
    }
}

impl State {
    pub fn broken_springs(&self) -> Spans {
        let flags = self.history.get(BROKEN);
        (0..flags.len()).filter(|&spring| flags[spring] != 0.0).collect()
    }
}

impl Network {
    #[inline(always)]
    pub(crate) fn is_broken(&self, spring: usize, history: &Arrays) -> bool {
        self.springs.can_break(spring) && history.get(BROKEN)[spring] != 0.0
    }

    /// `is_broken`, in an evaluation at `u`. One that `commits` first breaks the spring if it is overstretched.
    #[inline(always)]
    pub(crate) fn has_broken(
        &self,
        element: &Element,
        u: &Axes,
        history: &mut Arrays,
        commits: bool,
    ) -> bool {
        if commits && self.is_overstretched(element, vectors(u)) {
            history.get_mut(BROKEN)[element.spring] = 1.0;
        }
        self.is_broken(element.spring, history)
    }

    #[inline(always)]
    fn is_overstretched(&self, element: &Element, u: impl Vectors) -> bool {
        let limit = self.springs.break_of(element.spring);
        limit.is_finite() && element.strain(u).stretch > limit
    }

    /// The springs that the displacements `u` would break.
    pub fn overstretched(&self, u: impl Vectors) -> Vec<usize> {
        let breakable = self.springs.breakable();
        let elements = breakable.ranges().flat_map(|springs| self.elements_within(springs));
        elements.filter(|element| self.is_overstretched(element, u)).map(|element| element.spring).collect()
    }

    /// For an implicit method, which finds its forces afterwards. Returns the springs that were whole until now.
    pub(crate) fn break_overstretched(&self, u: &Axes, history: &mut Arrays) -> Vec<usize> {
        let (mut springs, flags) = (self.overstretched(vectors(u)), history.get_mut(BROKEN));
        springs.retain(|&spring| std::mem::replace(&mut flags[spring], 1.0) == 0.0);
        springs
    }
}
