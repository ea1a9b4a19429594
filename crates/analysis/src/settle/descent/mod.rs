//! Newton's method, kept going downhill in the manner of Levenberg and Marquardt.
//!
//! Each step is solved with a brace added to every spring: a stiffness that is the same in all
//! directions, like that of a tension. It carries slack and straight structures, whose own
//! stiffness is singular, and fades as the steps prove good.

mod saddle;

use bs_linalg::{Solver, Symmetric};

use super::structure::{Pose, Structure};
use crate::link::Coupling;
use crate::{Diagnostic, dot, largest};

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

pub(super) struct Descent<'a> {
    structure: &'a Structure<'a>,
    pub(super) pose: Pose,
    solver: Solver,
    anchors: Vec<usize>,
    /// The matrix of braces of unit stiffness.
    braces: Symmetric,
    brace: f64,
    /// The force that each spring is likely to carry once it is taut. A slack spring is given the stiffness
    /// at which that force just takes up its slack; otherwise each step would stop at the first to tighten.
    expected: Vec<f64>,
    /// The stiffness of the softest spring.
    softest: f64,
    /// A force too small to matter.
    negligible: f64,
}

impl<'a> Descent<'a> {
    pub(super) fn new(structure: &'a Structure, pose: Pose, anchors: Vec<usize>) -> Result<Self, Diagnostic> {
        let freedoms = &structure.freedoms;
        let mut braces = freedoms.empty_matrix();
        pose.links.iter().for_each(|link| freedoms.stamp(link.ends, Coupling::even(1.0), &mut braces));
        let slopes = pose.links.iter().map(|link| link.stiffness.along);
        let stiffnesses = freedoms.network.springs.laws.k().iter().chain(slopes).map(f64::abs);
        let softest = stiffnesses.filter(|&k| k > 0.0).reduce(f64::min).unwrap_or(1.0);
        let load = largest(&structure.load);
        let negligible = f64::EPSILON * if load > 0.0 { load } else { f64::EPSILON * largest(&pose.traffic) };
        let solver = Solver::new(&braces)?;
        let expected = vec![0.0; pose.links.len()];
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

    pub(super) fn run(&mut self) -> Stop {
        let horizon = 1e15 * self.length_scale();
        let mut count = Counts::default();
        for _ in 0..2000 + 10 * self.pose.u.len().min(2000) {
            // A body that has gone far enough hides its load in the rounding of its springs' forces.
            if largest(&self.pose.u) > horizon || count.balanced > 50 {
                return Stop::RanAway;
            }
            let (stiffness, wished) = (self.stiffness(), self.brace);
            if count.failed > 5 || !self.factor_with_enough_brace(&stiffness, 4.0) {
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
        let sizes = self.pose.links.iter().map(|link| link.distance.unwrap_or(0.0) + link.stretch.abs());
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
        let Pose { u, force, traffic, rounding, noise, .. } = &self.pose;
        let energy = (traffic.iter().sum::<f64>() + rounding.iter().sum::<f64>()) * largest(u);
        dot(force, newton) <= 1e-14 * energy || largest(force) <= self.negligible + 4.0 * noise
    }

    fn stiffness(&self) -> Symmetric {
        let mut matrix = self.braces.clone();
        matrix.scale(0.0);
        self.pose
            .links
            .iter()
            .for_each(|link| self.structure.freedoms.stamp(link.ends, link.stiffness, &mut matrix));
        matrix
    }

    fn factor(&mut self, stiffness: &Symmetric, brace: f64) -> bool {
        let mut matrix = stiffness.clone();
        matrix.add_scaled(brace, &self.braces);
        for &anchor in &self.anchors {
            matrix.add(anchor, anchor, matrix.diagonal(anchor).abs() + self.softest);
        }
        self.solver.factor_definite(&matrix)
    }

    fn factor_with_enough_brace(&mut self, stiffness: &Symmetric, growth: f64) -> bool {
        while !self.factor(stiffness, self.brace) {
            self.brace *= growth;
            if !self.brace.is_finite() {
                return false;
            }
        }
        true
    }

    /// Takes as much of Newton's step as keeps its promise, and sets the next brace by how much that was.
    fn step(&mut self, stiffness: &Symmetric, newton: &[f64]) -> bool {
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
    fn bend(&self, plan: Vec<f64>, promise: f64) -> (Vec<f64>, f64) {
        let (mut step, mut gain) = (plan.clone(), self.structure.gain(&self.pose, &plan));
        let mut improvement = promise - gain;
        for _ in 0..12 {
            if self.structure.freedoms.network.dimensions == 1 || improvement < 0.01 * promise {
                break;
            }
            let mut bent = self.structure.surprise(&self.pose, &plan, &step);
            self.solver.solve(&mut bent);
            bent.iter_mut().zip(&step).for_each(|(correction, x)| *correction += x);
            let better = self.structure.gain(&self.pose, &bent);
            if better <= gain {
                break;
            }
            let hopeless = better < 0.0 && better < 0.5 * gain;
            improvement = if hopeless { 0.0 } else { (better - gain).min(promise - better) };
            (step, gain) = (bent, better);
        }
        (step, gain)
    }

    fn advance(&mut self, step: &[f64]) {
        self.pose = self.structure.pose(self.pose.u.iter().zip(step).map(|(u, more)| u + more).collect());
        for (link, &force) in self.pose.links.iter_mut().zip(&self.expected) {
            if let Some(stiffness) = link.closing_stiffness(force) {
                link.stiffness.along = stiffness;
            }
        }
    }

    /// Notes what each spring carries, or would carry if Newton's step took up its slack.
    fn expect(&mut self, newton: &[f64]) {
        for (link, expected) in self.pose.links.iter().zip(&mut self.expected) {
            let movement = self.structure.freedoms.across(link.ends, newton);
            let planned = (link.stiffness.along + self.brace) * dot(&link.stiffness.axis, &movement).abs();
            *expected = match (link.slack(0.0), link.slack(link.lengthening(movement))) {
                (None, _) => link.tension.abs(),
                (_, None) => planned.max(0.5 * *expected),
                _ => 0.5 * *expected,
            };
        }
    }
}
