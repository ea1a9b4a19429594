//! Leaving a balance that is not stable, such as that of a straight column past its buckling load.

use bs_linalg::Symmetric;
use bs_physics::dot;

use super::descent::Descent;
use crate::numbers::place_of_largest;

impl Descent<'_> {
    /// Takes a step along which the energy curves downward, if there is one.
    pub(super) fn leave_saddle(&mut self) -> bool {
        let stiffness = self.stiffness();
        let Some(direction) = self.falling_direction(&stiffness) else { return false };
        let curvature = dot(&direction, &stiffness.times(&direction));
        let shortest = self
            .pose
            .springs
            .iter()
            .filter(|spring| !spring.ends_coincide)
            .filter_map(|spring| spring.strain.distance)
            .filter(|&size| size > 0.0)
            .reduce(f64::min);
        let mut size = 0.1 * shortest.unwrap_or(1.0);
        for _ in 0..20 {
            let promise = -0.5 * curvature * size * size;
            for signed in [size, -size] {
                let (step, gain) = self.bend(direction.iter().map(|x| signed * x).collect(), promise);
                if gain > 0.5 * promise {
                    self.advance(&step);
                    return true;
                }
            }
            size *= 0.25;
        }
        false
    }

    /// A movement along which the energy curves downward, by inverse iteration. Its largest entry is one.
    fn falling_direction(&mut self, stiffness: &Symmetric) -> Option<Vec<f64>> {
        let rounding = 1e-14 * stiffness.norm().max(self.softest);
        if self.factor(stiffness, rounding) {
            return None;
        }
        // With under twice the brace that it needs, a falling direction at least doubles in each round.
        let (mut weak, mut strong) = (rounding, 1e16 * rounding);
        while strong > 1.5 * weak {
            let middle = weak * (strong / weak).sqrt();
            *(if self.factor(stiffness, middle) { &mut strong } else { &mut weak }) = middle;
        }
        self.brace = 1.2 * strong;
        self.factor_with_enough_brace(stiffness, 2.0).then_some(())?;
        let mut direction: Vec<f64> =
            (1..=self.pose.u.len()).map(|n| libm::sin((n as f64) * (n as f64))).collect();
        for _ in 0..40 {
            direction = self.braces.times(&direction);
            self.solver.solve(&mut direction);
            let size = direction[place_of_largest(&direction)];
            direction.iter_mut().for_each(|x| *x /= size);
        }
        (dot(&direction, &stiffness.times(&direction)) < 0.0).then_some(direction)
    }
}
