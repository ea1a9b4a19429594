//! When the descent has found an equilibrium, and when it must give up.

use bs_diagnostic::is_cancelled;
use bs_physics::dot;

use super::descent::Descent;
use super::structure::Pose;
use crate::numbers::largest;

pub(super) enum Stop {
    Settled,
    RanAway,
    Stuck,
}

#[derive(Default)]
struct Counts {
    /// Steps in a row that began with forces as small as rounding allows.
    balanced: usize,
    /// Steps in a row that found no way down.
    failed: usize,
    /// Steps whose brace had to grow to outweigh a negative stiffness.
    hindered: usize,
}

impl Descent<'_> {
    pub(super) fn run(&mut self) -> Stop {
        let horizon = 1e15 * self.length_scale();
        let mut count = Counts::default();
        for _ in 0..2000 + 10 * self.pose.u.len().min(2000) {
            // A body that has gone far enough hides its load in the rounding of its springs' forces.
            if largest(&self.pose.u) > horizon || count.balanced > 50 {
                return Stop::RanAway;
            }
            let (stiffness, wished) = (self.stiffness(), self.brace);
            if count.failed > 5 || is_cancelled() || !self.factor_with_enough_brace(&stiffness, 4.0) {
                return Stop::Stuck;
            }
            count.hindered += usize::from(self.brace > wished);
            let mut newton = self.pose.force.clone();
            self.solver.solve(&mut newton);
            let balanced = self.is_balanced();
            let spent = balanced && self.promises_nothing(&newton);
            self.expect(&newton);
            let moved = self.step(&stiffness, &newton);
            count.balanced = if balanced { count.balanced + 1 } else { 0 };
            count.failed = if moved || balanced { 0 } else { count.failed + 1 };
            // Symmetry can lead onto a ridge and keep the steps there, where they are slow.
            if spent || count.hindered >= 20 {
                match self.leave_saddle() {
                    true => count = Counts::default(),
                    false if spent => return Stop::Settled,
                    false => count.hindered = 0,
                }
            }
        }
        Stop::Stuck
    }

    /// A length that no sensible displacement passes by many orders of magnitude.
    fn length_scale(&self) -> f64 {
        let sag = self.structure.load.iter().map(|load| load.abs()).sum::<f64>() / self.softest;
        let sizes = self
            .pose
            .springs
            .iter()
            .map(|spring| spring.strain.distance.unwrap_or(0.0) + spring.strain.stretch.abs());
        sizes.fold(sag.max(largest(&self.pose.u)).max(1.0), f64::max)
    }

    fn is_balanced(&self) -> bool {
        let mut force = self.pose.force.clone();
        // The rounding errors of a floating part gather at its anchor.
        self.anchors.iter().for_each(|&anchor| force[anchor] = 0.0);
        force
            .iter()
            .zip(&self.pose.rounding)
            .all(|(force, rounding)| force.abs() <= 4.0 * rounding + self.negligible)
    }

    /// Small forces are no proof of a balance, since many of them can add up along a soft movement.
    fn promises_nothing(&self, newton: &[f64]) -> bool {
        let Pose { u, force, gross_force, rounding, noise, .. } = &self.pose;
        let energy = (gross_force.iter().sum::<f64>() + rounding.iter().sum::<f64>()) * largest(u);
        dot(force, newton) <= 1e-14 * energy || largest(force) <= self.negligible + 4.0 * noise
    }
}
