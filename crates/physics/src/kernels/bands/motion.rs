//! The state of the bodies in cells, and its way in from a `State` and back.

use super::cells::Layout;
use crate::State;
use crate::aligned::Aligned;
use crate::state::{HEAT, are_finite};

pub(super) struct Motion {
    pub(super) u: [Aligned; 3],
    pub(super) v: [Aligned; 3],
    /// Up to date only in a chunk whose step is closed.
    pub(super) f: [Aligned; 3],
    /// These two are empty where nothing needs them.
    pub(super) predicted: [Aligned; 3],
    pub(super) heat: Aligned,
    /// Under a stencil, the array that takes turns with `u[0]`.
    pub(super) other_u: Aligned,
}

impl Motion {
    pub(super) fn new(axes: usize, cells: usize, predicts: bool, sums_heat: bool) -> Motion {
        let [u, v, f, predicted] =
            [axes, axes, axes, axes * usize::from(predicts)].map(|axes| Aligned::for_axes(axes, cells));
        let heat = Aligned::zeros(cells * usize::from(sums_heat));
        Motion { u, v, f, predicted, heat, other_u: Aligned::default() }
    }

    /// Gives it the two arrays of displacements that a stencil needs.
    pub(super) fn double(&mut self, margin: usize) {
        let cells = self.v[0].len();
        [self.u[0], self.other_u] = [(); 2].map(|_| Aligned::with_margins(cells, margin));
    }

    #[inline(always)]
    pub(super) fn swap_u(&mut self) {
        std::mem::swap(&mut self.u[0], &mut self.other_u);
    }

    /// Gives `visit` each number of one case, as `state` has it and as its cell has it.
    #[inline]
    pub(super) fn pair(
        &mut self,
        layout: Layout,
        case: usize,
        state: &mut State,
        visit: impl Fn(&mut f64, &mut f64),
    ) {
        let ours = self.u.iter_mut().chain(&mut self.v).chain(&mut self.f).chain([&mut self.heat]);
        let theirs = state.u.iter_mut().chain(&mut state.v).chain(&mut state.f).map(Vec::as_mut_slice);
        for (theirs, ours) in
            theirs.chain([state.sums.get_mut(HEAT)]).zip(ours).filter(|(_, ours)| !ours.is_empty())
        {
            layout.pair(theirs, &mut ours[layout.cell(0, case)..], &visit);
        }
    }

    pub(super) fn clear(&mut self) {
        let arrays = self.u.iter_mut().chain(&mut self.v).chain(&mut self.f).chain(&mut self.predicted);
        arrays.chain([&mut self.other_u]).for_each(|values| values.fill(0.0));
    }

    /// A value that is not finite stays that way, so this tells of the whole sweep.
    #[inline(always)]
    pub(super) fn is_finite(&self) -> bool {
        let mut all = true;
        for values in self.u.iter().chain(&self.v) {
            all &= are_finite(values);
        }
        all
    }
}
