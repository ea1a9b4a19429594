//! Newton's method, kept going downhill in the manner of Levenberg and Marquardt.
//!
//! Each step is solved with a brace added to every spring: a stiffness that is the same in all
//! directions, like that of a tension. It carries slack and straight structures, whose own
//! stiffness is singular, and fades as the steps prove good.

use bs_diagnostic::Result;
use bs_linalg::{Solver, Symmetric};
use bs_physics::dot;

use super::structure::{Pose, Structure};
use crate::numbers::largest;

pub(super) struct Descent<'a> {
    pub(super) structure: &'a Structure<'a>,
    pub(super) pose: Pose<'a>,
    pub(super) solver: Solver,
    pub(super) anchors: Vec<usize>,
    /// The matrix of braces of unit stiffness.
    pub(super) braces: Symmetric,
    pub(super) brace: f64,
    /// The force that each spring is likely to carry once it is taut. A slack spring is given the stiffness
    /// at which that force just takes up its slack; otherwise each step would stop at the first to tighten.
    expected: Vec<f64>,
    /// The stiffness of the softest spring.
    pub(super) softest: f64,
    /// A force too small to matter.
    pub(super) negligible: f64,
}

/// Without a load, forces can fall towards zero for ever, so those of the first `guess` set the scale.
fn negligible_force(structure: &Structure, guess: &Pose) -> f64 {
    let load = largest(&structure.load);
    if load > 0.0 {
        return f64::EPSILON * load;
    }
    // An exponential law can give a poor guess forces beside which the true ones would seem negligible.
    let linearised =
        guess.springs.iter().map(|spring| (spring.law.stiffness() * spring.strain.stretch).abs());
    let plausible =
        linearised.filter(|&force| force > 0.0).reduce(f64::max).map_or(f64::INFINITY, |force| 1e6 * force);
    (f64::EPSILON * f64::EPSILON * largest(&guess.gross_force).min(plausible)).max(1e-150)
}

impl<'a> Descent<'a> {
    pub(super) fn new(structure: &'a Structure, pose: Pose<'a>, anchors: Vec<usize>) -> Result<Self> {
        let braces = structure.freedoms.braces();
        let slopes = pose.springs.iter().map(|spring| spring.stiffness.along);
        let stiffnesses = pose
            .springs
            .iter()
            .filter(|spring| spring.law.program().is_none())
            .map(|spring| spring.law.stiffness())
            .chain(slopes)
            .map(f64::abs);
        let softest = stiffnesses.filter(|&k| k > 0.0).reduce(f64::min).unwrap_or(1.0);
        let negligible = negligible_force(structure, &pose);
        let solver = Solver::new(&braces)?;
        let expected = vec![0.0; pose.springs.len()];
        Ok(Descent {
            structure,
            expected,
            pose,
            solver,
            anchors,
            braces,
            brace: 1e-6 * softest,
            softest,
            negligible,
        })
    }

    pub(super) fn stiffness(&self) -> Symmetric {
        let mut matrix = self.braces.clone();
        matrix.scale(0.0);
        self.pose
            .springs
            .iter()
            .for_each(|spring| self.structure.freedoms.assemble(&spring.stiffness, &mut matrix));
        matrix
    }

    pub(super) fn factor(&mut self, stiffness: &Symmetric, brace: f64) -> bool {
        let mut matrix = stiffness.clone();
        matrix.add_scaled(brace, &self.braces);
        for &anchor in &self.anchors {
            matrix.add(anchor, anchor, matrix.diagonal(anchor).abs() + self.softest);
        }
        self.solver.factor_definite(&matrix)
    }

    pub(super) fn factor_with_enough_brace(&mut self, stiffness: &Symmetric, growth: f64) -> bool {
        while !self.factor(stiffness, self.brace) {
            self.brace *= growth;
            if !self.brace.is_finite() {
                return false;
            }
        }
        true
    }

    /// Takes as much of Newton's step as keeps its promise, and sets the next brace by how much that was.
    pub(super) fn step(&mut self, stiffness: &Symmetric, newton: &[f64]) -> bool {
        let (slope, curvature) = (dot(&self.pose.force, newton), dot(newton, &stiffness.times(newton)));
        if slope == 0.0 {
            return false;
        }
        let firmness = slope / dot(newton, &self.braces.times(newton));
        let mut share = 1.0;
        for _ in 0..30 {
            let promise = share * (slope - 0.5 * share * curvature);
            let (step, gain) = self.bend(newton.iter().map(|x| share * x).collect(), promise);
            if gain > 0.1 * promise {
                if share < 1.0 {
                    self.brace += firmness.min(self.brace * 1e3) * (1.0 / share - 1.0) * 0.5;
                } else if gain > 0.5 * promise {
                    self.brace *= if gain > 0.9 * promise { 0.1 } else { 0.4 };
                }
                self.brace = self.brace.max(1e-40 * self.softest);
                self.advance(&step);
                return true;
            }
            share *= 0.4;
        }
        self.brace *= 1e6;
        false
    }

    /// A straight step stretches the springs that it turns. This bends it so that they keep their planned
    /// lengths, which lets a stiff rope swing in few steps. Returns the step and its gain.
    pub(super) fn bend(&self, plan: Vec<f64>, promise: f64) -> (Vec<f64>, f64) {
        let (mut step, mut gain) = (plan.clone(), self.structure.gain(&self.pose, &plan));
        let mut improvement = promise - gain;
        for _ in 0..12 {
            if self.structure.freedoms.network.dimensions == 1 || improvement < 0.01 * promise {
                break;
            }
            let mut bent = self.structure.second_order_forces(&self.pose, &plan, &step);
            self.solver.solve(&mut bent);
            bent.iter_mut().zip(&step).for_each(|(correction, x)| *correction += x);
            let better = self.structure.gain(&self.pose, &bent);
            if better <= gain {
                break;
            }
            let hopeless = better < 0.0 && better < 0.5 * gain;
            improvement = if hopeless { 0.0 } else { (better - gain).min(promise - better) };
            step = bent;
            gain = better;
        }
        (step, gain)
    }

    pub(super) fn advance(&mut self, step: &[f64]) {
        // The springs take most of the memory, so the old ones go before the new ones come.
        self.pose.springs = Vec::new();
        self.pose = self.structure.pose(self.pose.u.iter().zip(step).map(|(u, more)| u + more).collect());
        for (spring, &force) in self.pose.springs.iter_mut().zip(&self.expected) {
            if let Some(stiffness) = spring.closing_stiffness(force) {
                spring.stiffness.along = stiffness;
            }
        }
    }

    /// Notes what each spring carries, or would carry if Newton's step took up its slack.
    pub(super) fn expect(&mut self, newton: &[f64]) {
        for (spring, expected) in self.pose.springs.iter().zip(&mut self.expected) {
            let movement = self.structure.freedoms.vectors(newton);
            let planned = (spring.stiffness.along + self.brace) * spring.stiffness.stretch(movement).abs();
            *expected = match (spring.slack(0.0), spring.slack(spring.strain.lengthening(movement))) {
                (None, _) => spring.tension.abs(),
                (_, None) => planned.max(0.5 * *expected),
                _ => 0.5 * *expected,
            };
        }
    }
}
