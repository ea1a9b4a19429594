//! The balance of forces under a load of unknown factor, while one unknown, the control, is moved.
//!
//! With `c` for the control and `f` for the other unknowns, each of Newton's corrections solves
//!
//! ```text
//! K_ff du_f + K_fc du_c = net_f + dfactor P_f        K_cf du_f + K_cc du_c = net_c + dfactor P_c
//! ```
//!
//! `K_ff` stays regular through a peak or a plateau of the load, where the whole matrix does not.

use bs_diagnostic::Result;
use bs_linalg::{NullSpace, Solver, Symmetric};
use bs_physics::{State, dot};

use crate::freedoms::Freedoms;
use crate::numbers::{extremes, largest};

/// An unknown is in balance when what is left is this share of the forces on it, or within their rounding.
const TOLERANCE: f64 = 1e-11;
/// Every spring gets this share of the softest stiffness in the matrix, so that slack and yielded ones leave it regular.
const TRACE: f64 = 1e-9;

/// Values of all unknowns and of the factor, or a change in them.
#[derive(Clone, Default)]
pub(super) struct Point {
    pub(super) u: Vec<f64>,
    pub(super) factor: f64,
}

impl Point {
    pub(super) fn add(&mut self, share: f64, change: &Point) {
        self.u.iter_mut().zip(&change.u).for_each(|(u, more)| *u += share * more);
        self.factor += share * change.factor;
    }
}

pub(super) struct Equations<'a> {
    pub(super) freedoms: Freedoms<'a>,
    pub(super) control: usize,
    /// The forces that the factor scales.
    pub(super) pattern: Vec<f64>,
    /// The largest so far, in size. It sets the scale of forces where the load passes through zero.
    pub(super) peak_factor: f64,
    /// Each spring's stiffness at rest, with which it also unloads.
    elastic: Vec<f64>,
    softest: f64,
    /// They keep still the parts that nothing holds.
    anchors: Vec<usize>,
    /// `K_ff`, with a row of the unit matrix for the control, and the control's whole column.
    matrix: Symmetric,
    coupling: Vec<f64>,
    solver: Solver,
    /// What is out of balance, and how much may be.
    net: Vec<f64>,
    allowed: Vec<f64>,
    /// Whether a spring's slope is negative.
    pub(super) softens: bool,
    /// How many eigenvalues of `K_ff` are.
    negative: usize,
}

impl<'a> Equations<'a> {
    pub(super) fn new(freedoms: Freedoms<'a>, control: usize, pattern: Vec<f64>) -> Result<Self> {
        let mut matrix = freedoms.braces();
        matrix.add(control, control, matrix.diagonal(control) + 1.0);
        let anchors = NullSpace::new(&matrix)?.anchors;
        let elastic = Vec::from_iter(freedoms.network.springs.laws.all().map(|law| law.stiffness().abs()));
        let [softest, _] = extremes(elastic.iter().copied().filter(|&k| k > 0.0));
        let [coupling, net, allowed] = [(); 3].map(|()| vec![0.0; freedoms.count()]);
        Ok(Equations {
            solver: Solver::new(&matrix)?,
            softest: if softest.is_finite() { softest } else { 1.0 },
            freedoms,
            control,
            pattern,
            peak_factor: 0.0,
            elastic,
            anchors,
            matrix,
            coupling,
            net,
            allowed,
            softens: false,
            negative: 0,
        })
    }

    /// Moves `state` to `point`, finds the forces and the matrix there, and tells whether the forces balance.
    /// If `others_unload`, each spring that can yield and does not soften has its elastic stiffness in the matrix.
    pub(super) fn evaluate(&mut self, state: &mut State, point: &Point, others_unload: bool) -> bool {
        let Equations { freedoms, control, matrix, coupling, net, allowed, .. } = self;
        let network = freedoms.network;
        for (unknown, &(body, axis)) in freedoms.owners.iter().enumerate() {
            state.u[axis][body] = point.u[unknown];
            let (weight, load) =
                (network.bodies.mass.get(body) * network.gravity[axis], point.factor * self.pattern[unknown]);
            net[unknown] = weight + load;
            allowed[unknown] = TOLERANCE * (weight.abs() + load.abs());
        }
        matrix.clear();
        coupling.fill(0.0);
        self.softens = false;
        let moved = |body: usize| state.u[..network.dimensions].iter().map(|u| u[body].abs()).sum::<f64>();
        network.resistances(state, 0.0, |spring| {
            let (number, mut stiffness) = (spring.element.spring, spring.stiffness);
            spring.pull(|body, axis, force| {
                freedoms.unknown(body, axis).into_iter().for_each(|unknown| net[unknown] += force);
            });
            // An upright slope, as at the tip of a blunt contact, says nothing about the next step.
            if !stiffness.along.is_finite() {
                stiffness.along = 0.0;
            }
            let bodies = spring.element.weighted_bodies().map(|(body, weight)| (body, weight.abs()));
            let reach = bodies.clone().map(|(body, weight)| weight * moved(body)).sum::<f64>()
                + spring.element.angle_scale().unwrap_or(network.springs.length.get(number));
            let steepest = stiffness.along.abs().max(self.elastic[number]) + stiffness.across.abs();
            let error = TOLERANCE * spring.tension().abs() + 4.0 * f64::EPSILON * steepest * reach;
            for (body, weight) in bodies {
                freedoms.of(body).for_each(|(_, unknown)| allowed[unknown] += weight * error);
            }
            self.softens |= stiffness.along < 0.0;
            if others_unload && stiffness.along >= 0.0 && network.springs.laws.get(number).has_history() {
                stiffness.along = self.elastic[number];
            }
            let trace = TRACE * self.softest;
            freedoms.entries(
                &stiffness.with(stiffness.along + trace, stiffness.across + trace),
                |row, column, entry| {
                    if column == *control {
                        coupling[row] += entry;
                    } else if row != *control {
                        matrix.add(row, column, entry);
                    }
                },
            );
        });
        let floor = 1e-4 * largest(allowed) + TOLERANCE * self.peak_factor * largest(&self.pattern);
        floor.is_finite() && net.iter().zip(allowed).all(|(net, allowed)| net.abs() <= *allowed + floor)
    }

    /// Newton's correction to the point that was evaluated last. The control stays where it is.
    pub(super) fn correction(&mut self) -> Option<Point> {
        self.factor()?;
        self.solve(self.net.clone())
    }

    /// How the point that was evaluated last changes for each unit that the control moves.
    pub(super) fn heading(&mut self) -> Option<Point> {
        self.factor()?;
        let mut heading = self.solve(self.coupling.iter().map(|entry| -entry).collect())?;
        heading.u[self.control] = 1.0;
        Some(heading)
    }

    /// Whether the point with this `heading` would be left on the slightest disturbance, both if the control were held
    /// and if the movement on which the load works were.
    pub(super) fn is_unstable(&self, heading: &Point) -> bool {
        let pivot_of_control = dot(&self.coupling, &self.given_way());
        let in_all = self.negative + usize::from(pivot_of_control < 0.0);
        self.negative > 0 && in_all > usize::from(heading.factor * dot(&self.pattern, &heading.u) < 0.0)
    }

    /// The movement that a unit movement of the control gives at a constant load.
    fn given_way(&self) -> Vec<f64> {
        let mut movement = self.held_response(self.coupling.iter().map(|entry| -entry).collect());
        movement[self.control] = 1.0;
        movement
    }

    fn factor(&mut self) -> Option<()> {
        for unknown in 0..self.net.len() {
            // Rounding can hide the trace beside a stiff spring.
            self.matrix.add(unknown, unknown, 2.0 * f64::EPSILON * self.matrix.diagonal(unknown).abs());
        }
        for &anchor in self.anchors.iter().chain([&self.control]) {
            self.matrix.add(anchor, anchor, self.matrix.diagonal(anchor).abs() + self.softest);
        }
        self.negative = self.solver.factor(&self.matrix)?;
        Some(())
    }

    /// The movement under `forces`, with the control held.
    fn held_response(&self, mut forces: Vec<f64>) -> Vec<f64> {
        forces[self.control] = 0.0;
        self.solver.solve(&mut forces);
        forces
    }

    /// The change that balances `forces`. There is none if the load does not reach the control.
    fn solve(&self, forces: Vec<f64>) -> Option<Point> {
        let on_control = |forces: Vec<f64>| {
            let (direct, movement) = (forces[self.control], self.held_response(forces));
            (direct - dot(&self.coupling, &movement), movement)
        };
        let ((left, u), (reaching, of_load)) = (on_control(forces), on_control(self.pattern.clone()));
        let mut change = Point { u, factor: 0.0 };
        change.add(-left / reaching, &Point { u: of_load, factor: 1.0 });
        let is_finite = change.factor.is_finite() && change.u.iter().all(|u| u.is_finite());
        (is_finite && reaching.abs() > 1e-13 * largest(&self.pattern)).then_some(change)
    }
}
