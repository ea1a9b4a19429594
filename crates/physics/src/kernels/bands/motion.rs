//! The state of the bodies in cells, and its way in from a `State` and back.

use super::cells::Layout;
use crate::State;
use crate::aligned::Aligned;
use crate::state::HEAT;

pub(super) struct Motion {
    pub(super) u: [Aligned; 3],
    pub(super) v: [Aligned; 3],
    /// Up to date only in a chunk whose step is closed.
    pub(super) f: [Aligned; 3],
    /// These two are empty where nothing needs them.
    pub(super) predicted: [Aligned; 3],
    pub(super) heat: Aligned,
}

impl Motion {
    pub(super) fn new(axes: usize, cells: usize, predicts: bool, sums_heat: bool) -> Motion {
        let [u, v, f, predicted] =
            [axes, axes, axes, axes * usize::from(predicts)].map(|axes| Aligned::for_axes(axes, cells));
        Motion { u, v, f, predicted, heat: Aligned::zeros(cells * usize::from(sums_heat)) }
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
        arrays.for_each(|values| values.fill(0.0));
    }

    /// A value that is not finite never becomes so again, so this tells of the whole sweep.
    #[inline(always)]
    pub(super) fn is_finite(&self) -> bool {
        let mut all = true;
        for values in self.u.iter().chain(&self.v) {
            for value in values.iter() {
                all &= value.abs() < f64::INFINITY;
            }
        }
        all
    }
}
