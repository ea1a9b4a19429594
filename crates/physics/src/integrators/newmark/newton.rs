//! Newton's iteration for the movement at which all forces balance, inertia included.

use super::matrix::Matrix;
use crate::arrays::Arrays;
use crate::loads::Interval;
use crate::state::{Axes, BROKEN, flushed, vectors};
use crate::{Cause, Network, Scheme, State, dot};

/// A body is in balance when what is left is this share of the forces on it, or `FLOOR` of the largest on any body.
const TOLERANCE: f64 = 1e-10;
const FLOOR: f64 = 1e-14;
/// Where rounding allows no further movement, this share of the largest force is enough, beside the rounding of forces.
const AT_ROUNDING: f64 = 1e-4;

/// Whole corrections are tried first. If they do not settle, it starts again and searches along each.
const PLAIN_ITERATIONS: usize = 8;
const SEARCHING_ITERATIONS: usize = 40;
const MOST_TRIALS: usize = 30;

/// What is solved for.
#[derive(Clone, Copy)]
pub(super) struct Stage {
    pub(super) t: f64,
    pub(super) loads: Interval,
    /// What a movement from the guess adds to the velocity and to the acceleration, for each unit of it.
    pub(super) velocity: f64,
    pub(super) acceleration: f64,
}

pub(crate) struct Newton {
    /// The displacements, velocities and accelerations with no movement. The caller fills them in.
    pub(super) guess: [Axes; 3],
    /// The last trial. Its forces leave out friction and the bodies' own inertia.
    pub(super) trial: State,
    pub(super) a: Axes,
    loads: Axes,
    matrix: Matrix,
    /// For each unknown: its movement, the next correction, its net force, and the sum of the sizes of its forces.
    movement: Vec<f64>,
    correction: Vec<f64>,
    net: Vec<f64>,
    gross: Vec<f64>,
    /// Rounding in a stretch is in proportion to this, too.
    longest_spring: f64,
    /// The steepest slope of any spring at the last trial, and the largest dashpot.
    stiffest: f64,
    thickest: f64,
}

impl Newton {
    /// None for want of memory.
    pub(super) fn new(network: &Network, scheme: &Scheme) -> Option<Newton> {
        let (axes, count) = (network.dimensions, network.body_count());
        let zeros = || [0, 1, 2].map(|axis| vec![0.0; if axis < axes { count } else { 0 }]);
        let [movement, correction, net, gross] = [(); 4].map(|_| vec![0.0; axes * count]);
        Some(Newton {
            matrix: Matrix::new(network, scheme.clock.step())?,
            guess: [(); 3].map(|_| zeros()),
            trial: State { u: zeros(), v: zeros(), f: zeros(), ..State::default() },
            a: zeros(),
            loads: zeros(),
            movement,
            correction,
            net,
            gross,
            longest_spring: network
                .springs
                .length
                .largest()
                .max(network.springs.shapes.angles.scale.largest())
                .max(0.0),
            stiffest: 0.0,
            thickest: network.springs.dashpot.largest().max(0.0),
        })
    }

    pub(super) fn movement(&self, body: usize, axis: usize) -> f64 {
        self.movement[body * self.matrix.unknowns.axes + axis]
    }

    /// Leaves the balance in `trial` and `a`. It only reads the `history`.
    pub(super) fn solve(
        &mut self,
        network: &Network,
        history: &mut Arrays,
        stage: Stage,
    ) -> Result<(), Cause> {
        self.with_stage(network, history, stage, |this| {
            this.iterate(network, stage, PLAIN_ITERATIONS, false)
                || this.iterate(network, stage, SEARCHING_ITERATIONS, true)
        })
        .then_some(())
        .ok_or_else(|| Cause::Unbalanced { body: self.least_balanced() / network.dimensions })
    }

    /// `solve`, and again whenever the balance breaks springs. They stay whole if it fails.
    pub(super) fn solve_and_break(
        &mut self,
        network: &Network,
        history: &mut Arrays,
        stage: Stage,
    ) -> Result<(), Cause> {
        let mut broken = Vec::new();
        loop {
            if let Err(cause) = self.solve(network, history, stage) {
                broken.into_iter().for_each(|spring: usize| history.get_mut(BROKEN)[spring] = 0.0);
                return Err(cause);
            }
            let more = network.break_overstretched(&self.trial.u, history);
            if more.is_empty() {
                return Ok(());
            }
            broken.extend(more);
        }
    }

    /// Leaves the guess itself in `trial` and `a`, with its forces.
    pub(super) fn take_guess(&mut self, network: &Network, history: &mut Arrays, stage: Stage) {
        self.movement.fill(0.0);
        self.with_stage(network, history, stage, |this| this.evaluate(network, stage));
    }

    pub(super) fn swap_result(&mut self, state: &mut State, a: &mut Axes) {
        std::mem::swap(&mut self.trial.u, &mut state.u);
        std::mem::swap(&mut self.trial.v, &mut state.v);
        std::mem::swap(&mut self.trial.f, &mut state.f);
        for (theirs, ours) in a.iter_mut().zip(&self.a) {
            theirs.iter_mut().zip(ours).for_each(|(theirs, &ours)| *theirs = flushed(ours));
        }
    }

    fn with_stage<T>(
        &mut self,
        network: &Network,
        history: &mut Arrays,
        stage: Stage,
        work: impl FnOnce(&mut Newton) -> T,
    ) -> T {
        self.loads.iter_mut().for_each(|loads| loads.fill(0.0));
        network.add_loads(&mut self.loads, stage.t, stage.loads);
        self.matrix.set_scales([stage.velocity, stage.acceleration]);
        std::mem::swap(history, &mut self.trial.history);
        let outcome = work(self);
        std::mem::swap(history, &mut self.trial.history);
        outcome
    }

    fn iterate(&mut self, network: &Network, stage: Stage, iterations: usize, searches: bool) -> bool {
        self.movement.fill(0.0);
        self.evaluate(network, stage);
        for iteration in 0..iterations {
            // Even a guess within the tolerance is corrected once, or a light body's small load could go unheeded.
            if (iteration > 0 && self.is_balanced()) || self.is_within(0.0, 0.0) {
                return true;
            }
            self.correction.copy_from_slice(&self.net);
            if !self.matrix.solve(network, &mut self.correction) {
                return false;
            }
            let downhill = dot(&self.correction, &self.net);
            if !downhill.is_finite() {
                return false;
            }
            self.move_on(network, stage, 1.0);
            if self.is_balanced() || self.is_lost_in_rounding() {
                return true;
            }
            if searches {
                self.search(network, stage, downhill);
            }
        }
        false
    }

    /// Goes back along the correction if it has overshot: until the net force along it is at most half of the first.
    fn search(&mut self, network: &Network, stage: Stage, first: f64) {
        let (mut short, mut far, mut share) = ([0.0, first], [1.0, 0.0], 1.0);
        for _ in 0..MOST_TRIALS {
            let force = dot(&self.correction, &self.net);
            if force.abs() <= 0.5 * first || (force > 0.0 && share == 1.0) {
                return;
            }
            *(if force > 0.0 { &mut short } else { &mut far }) = [share, force];
            let crossing = Some(short[1] / (short[1] - far[1])).filter(|part| part.is_finite());
            let next = short[0] + (far[0] - short[0]) * crossing.unwrap_or(0.0).clamp(0.1, 0.9);
            self.move_on(network, stage, next - share);
            share = next;
        }
    }

    fn move_on(&mut self, network: &Network, stage: Stage, share: f64) {
        self.movement
            .iter_mut()
            .zip(&self.correction)
            .for_each(|(moved, correction)| *moved += share * correction);
        self.evaluate(network, stage);
    }

    fn is_balanced(&self) -> bool {
        self.is_within(TOLERANCE, FLOOR * largest(&self.gross))
    }

    /// Whether each net force is at most a `share` of the forces on its body, and `more`.
    fn is_within(&self, share: f64, more: f64) -> bool {
        more.is_finite()
            && self.net.iter().zip(&self.gross).all(|(net, gross)| net.abs() <= share * gross + more)
    }

    /// Whether the last correction was in the last digits, as when a stiff link has moved far.
    fn is_lost_in_rounding(&self) -> bool {
        let rounding = |axes: &Axes, least: f64| {
            16.0 * f64::EPSILON * axes.iter().map(|it| largest(it)).fold(least, f64::max)
        };
        let of_places = rounding(&self.trial.u, largest(&self.movement).max(self.longest_spring));
        let of_forces = self.stiffest * of_places + self.thickest * rounding(&self.trial.v, 0.0);
        largest(&self.correction) <= of_places
            && self.is_within(0.0, AT_ROUNDING * largest(&self.gross) + of_forces)
    }

    fn least_balanced(&self) -> usize {
        (0..self.net.len())
            .rev()
            .max_by(|&a, &b| self.net[a].abs().total_cmp(&self.net[b].abs()))
            .unwrap_or(0)
    }

    /// Finds the motion, the forces and the matrix at the present movement.
    fn evaluate(&mut self, network: &Network, stage: Stage) {
        let Newton { guess: [guess_u, guess_v, guess_a], trial, a, matrix, gross, .. } = self;
        let (axes, bodies) = (network.dimensions, &network.bodies);
        let mut f = std::mem::take(&mut trial.f);
        for axis in 0..axes {
            for (body, &moved) in self.movement[axis..].iter().step_by(axes).enumerate() {
                trial.u[axis][body] = guess_u[axis][body] + moved;
                trial.v[axis][body] = guess_v[axis][body] + stage.velocity * moved;
                a[axis][body] = guess_a[axis][body] + stage.acceleration * moved;
                f[axis][body] = self.loads[axis][body];
                gross[body * axes + axis] = f[axis][body].abs();
            }
        }
        let mut add = |body: usize, axis: usize, force: f64| {
            f[axis][body] += force;
            gross[body * axes + axis] += force.abs();
        };
        self.stiffest = 0.0;
        network.resistances(trial, stage.t, |spring| {
            self.stiffest = self.stiffest.max(spring.stiffness.along.abs());
            spring.pull(&mut add);
            let (stiffness, damping) = (spring.stiffness, spring.damping);
            let mut along = stiffness.along + stage.velocity * damping.along;
            let inertance = network.springs.inertance_of(spring.element.spring);
            if inertance != 0.0 && !network.is_broken(spring.element.spring, &trial.history) {
                stiffness.gradient(-inertance * stiffness.stretch(vectors(a)), &mut add);
                along += stage.acceleration * inertance;
            }
            let whole = stiffness.with(along, stiffness.across + stage.velocity * damping.across);
            matrix.set_spring(spring.element.spring, whole);
        });
        if let Some(damping) = &network.modal_damping {
            damping.product(vectors(&trial.v), |body, axis, force| add(body, axis, -force));
        }
        for (axis, f) in f.iter().enumerate() {
            for (body, force) in f.iter().enumerate() {
                let (n, mass) = (body * axes + axis, bodies.mass.get(body));
                let (inertia, drag) = (mass * a[axis][body], bodies.friction.get(body) * trial.v[axis][body]);
                gross[n] += inertia.abs() + drag.abs() + (mass * guess_a[axis][body]).abs();
                self.net[n] = if matrix.unknowns.are_free[n] { force - drag - inertia } else { 0.0 };
            }
        }
        trial.f = f;
    }
}

fn largest(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |most, value| if value.abs() > most { value.abs() } else { most })
}
