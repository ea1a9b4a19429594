//! The loops of a batch whose springs can break. They stand before and after its tensions, whatever its laws.

use super::members::Members;
use crate::reference::Trial;
use crate::state::BROKEN;

/// Breaks the springs whose stretch has passed their limit, if the `trial` commits, and makes the stretch of every
/// broken one zero. It leaves their flags in `broken`.
#[inline(always)]
pub(super) fn release(
    members: &Members,
    limits: &[f64],
    trial: &mut Trial,
    stretches: &mut [f64],
    broken: &mut [f64],
) {
    let kept = trial.history.get_mut(BROKEN);
    match members {
        Members::Straight { first, .. } => broken.copy_from_slice(&kept[*first..][..broken.len()]),
        Members::Scattered { springs, .. } => {
            broken.iter_mut().zip(springs).for_each(|(flag, &spring)| *flag = kept[spring])
        }
    }
    let mut does_any_break = false;
    for ((stretch, limit), flag) in stretches.iter().zip(limits).zip(&*broken) {
        does_any_break |= (stretch > limit) & (*flag == 0.0);
    }
    if does_any_break && trial.commits {
        for (n, spring) in members.springs().enumerate().filter(|&(n, _)| stretches[n] > limits[n]) {
            kept[spring] = 1.0;
            broken[n] = 1.0;
        }
    }
    clear(stretches, broken);
}

/// Makes the value of every broken spring zero.
#[inline(always)]
pub(super) fn clear(values: &mut [f64], broken: &[f64]) {
    for (value, &flag) in values.iter_mut().zip(broken) {
        *value = if flag == 0.0 { *value } else { 0.0 };
    }
}
