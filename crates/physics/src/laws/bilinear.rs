//! Yielding with kinematic hardening: a linear spring in parallel with an elastic, perfectly plastic one.
//!
//! ```text
//! tension = hardening k d + (1 - hardening) clamp(k (d - plastic), -yield, yield)
//! ```

use crate::key::Key;
use crate::law::{Deformation, Law, Numbers, Sheared, size_and_direction};
use crate::real::Real;

pub(crate) struct Bilinear;

impl Law for Bilinear {
    const NAME: &str = "bilinear";
    const KEYS: &[Key] = &[Key::K_NOT_NEGATIVE, Key::YIELD, Key::HARDENING];
    /// The part of the stretch that has yielded.
    const HISTORY: &[&str] = &["bilinear.plastic"];
    const SHEAR_HISTORY: Option<&[&str]> = Some(&["bilinear.plastic.y"]);
    const KNOWS_ITS_LOSS: bool = true;
    const STIFFENS: bool = false;
    const COEFFICIENTS: usize = 4;

    /// The fourth is the stretch at which it yields.
    #[inline(always)]
    fn coefficients<V: Real>([k, strength, hardening, ..]: Numbers<V>) -> Numbers<V> {
        [k, strength, hardening, strength / k, k.like(0.0)]
    }

    #[inline(always)]
    fn tension<V: Real>([k, strength, hardening, ..]: Numbers<V>, at: Deformation<V>) -> V {
        let (d, [plastic, ..]) = (at.stretch, at.history);
        let elastic = k * (d - plastic);
        let limited = strength.if_below(elastic, strength, elastic.if_below(-strength, -strength, elastic));
        hardening * k * d + (k.like(1.0) - hardening) * limited
    }

    #[inline(always)]
    fn energy<V: Real>([k, _, hardening, ..]: Numbers<V>, at: Deformation<V>) -> V {
        let (d, [plastic, ..]) = (at.stretch, at.history);
        k * 0.5 * (hardening * d * d + (k.like(1.0) - hardening) * ((d - plastic) * (d - plastic)))
    }

    #[inline(always)]
    fn next_history<V: Real>([k, strength, _, limit, ..]: Numbers<V>, at: Deformation<V>) -> Numbers<V> {
        let (d, mut history @ [plastic, ..]) = (at.stretch, at.history);
        let elastic = k * (d - plastic);
        history[0] = strength.if_below(elastic, d - limit, elastic.if_below(-strength, d + limit, plastic));
        history
    }

    fn hysteretic_loss(
        [_, strength, hardening, ..]: Numbers<f64>,
        [before, ..]: Numbers<f64>,
        [after, ..]: Numbers<f64>,
    ) -> f64 {
        (1.0 - hardening) * strength * (after - before).abs()
    }

    /// The elastic force returns along its radius to the yield circle.
    fn sheared(
        [k, strength, hardening, ..]: Numbers<f64>,
        d: [f64; 2],
        mut plastic: Numbers<f64>,
    ) -> Sheared {
        let (trial, direction) = size_and_direction([0, 1].map(|axis| k * (d[axis] - plastic[axis])));
        let (mut along, mut across, limited) = (k, k, trial.min(strength));
        if trial > strength {
            (0..2).for_each(|axis| plastic[axis] = d[axis] - direction[axis] * (strength / k));
            along = hardening * k;
            across = along + (1.0 - hardening) * k * (strength / trial);
        }
        Sheared {
            force: [0, 1].map(|axis| hardening * k * d[axis] + (1.0 - hardening) * limited * direction[axis]),
            energy: 0.5
                * (hardening * k * (d[0] * d[0] + d[1] * d[1]) + (1.0 - hardening) * limited * (limited / k)),
            history: plastic,
            direction,
            along,
            across,
        }
    }

    #[inline(always)]
    fn as_linear([k, strength, hardening, ..]: Numbers<f64>) -> Option<f64> {
        (k == 0.0 || strength == 0.0 || hardening == 1.0).then_some(hardening * k)
    }

    fn corner([k, strength, ..]: Numbers<f64>) -> f64 {
        strength / k
    }
}
