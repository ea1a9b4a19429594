//! The running sums of work put in and of energy lost, by the trapezoidal rule.

use crate::loads::Interval;
use crate::{Held, Law, Network, Spans, State, Tallies};

/// The bodies and springs that have something to add to a running sum.
pub(crate) struct Work {
    pub(crate) driven: Spans,
    pub(crate) rubbing: Spans,
    pub(crate) lossy: Spans,
    plastic_before: Vec<f64>,
    /// The displacement of each held axis, and the force on it.
    held_before: Vec<[f64; 2]>,
}

impl Work {
    pub(crate) fn new(network: &Network, tallies: Tallies) -> Self {
        let mut work = Work {
            driven: Spans::default(),
            rubbing: Spans::default(),
            lossy: Spans::default(),
            plastic_before: Vec::new(),
            held_before: Vec::new(),
        };
        if tallies.input && network.ground.is_some() {
            work.driven = Spans::all(network.body_count());
        }
        if tallies.dissipated {
            // What a bath takes through its friction is part of its heat.
            work.rubbing = network.bodies.friction.find(|friction| friction != 0.0).without(&network.baths());
            let inelastic =
                network.springs.laws.find(|law| matches!(law, Law::Bilinear { .. } | Law::Expression { .. }));
            work.lossy = network.springs.dashpot.find(|dashpot| dashpot != 0.0).union(&inelastic);
        }
        work
    }

    /// Adds the power at one end of a step, for `duration`.
    pub(super) fn add_power(
        &self,
        network: &Network,
        state: &mut State,
        t: f64,
        interval: Interval,
        duration: f64,
    ) {
        let speed_along = |v: &[Vec<f64>; 3], body: usize, direction: [f64; 3]| -> f64 {
            (0..network.dimensions).map(|axis| direction[axis] * v[axis][body]).sum()
        };
        if !state.input.is_empty() {
            let ground = network.ground_vector(t);
            for body in self.driven.iter() {
                state.input[body] -=
                    duration * network.bodies.mass.get(body) * speed_along(&state.v, body, ground);
            }
            for force in &network.forces {
                let impulse = duration * force.at(t, interval);
                for body in force.bodies.iter() {
                    state.input[body] += impulse * speed_along(&state.v, body, force.direction);
                }
            }
            // A bath acts on free axes only, so its friction takes nothing from a moved one.
            for held in network.held.iter().filter(|held| network.bodies.temperature.get(held.body) == 0.0) {
                let v = state.v[held.axis][held.body];
                state.input[held.body] += duration * network.bodies.friction.get(held.body) * v * v;
            }
        }
        for body in self.rubbing.iter() {
            let speed_squared: f64 = state.v[..network.dimensions].iter().map(|v| v[body] * v[body]).sum();
            state.friction_loss[body] += duration * network.bodies.friction.get(body) * speed_squared;
        }
        for (spring, ends) in network.springs_in(&self.lossy) {
            let strain = network.strain(spring, ends, &state.u, &state.v);
            let drag =
                network.lossy_tension(spring, [t, strain.stretch, strain.rate], state.plastic_of(spring));
            state.spring_loss[spring] += duration * drag * strain.rate;
        }
    }

    pub(super) fn remember(&mut self, network: &Network, state: &State) {
        self.plastic_before.clone_from(&state.plastic);
        self.held_before.clear();
        if !state.input.is_empty() {
            let of = |held: &Held| [state.u[held.axis][held.body], state.f[held.axis][held.body]];
            self.held_before.extend(network.held.iter().map(of));
        }
    }

    /// Adds the work of prescribed motion since `remember`: force times distance, which holds across a jump too.
    pub(super) fn add_moving(&self, network: &Network, state: &mut State) {
        for (&Held { body, axis, .. }, [u, f]) in network.held.iter().zip(&self.held_before) {
            state.input[body] -= 0.5 * (f + state.f[axis][body]) * (state.u[axis][body] - u);
        }
    }

    /// Adds what yielding has cost since `remember`.
    pub(super) fn add_yielding(&self, network: &Network, state: &mut State) {
        for spring in self.lossy.iter().filter(|_| !self.plastic_before.is_empty()) {
            if let Law::Bilinear { strength, hardening, .. } = network.springs.laws.get(spring) {
                let slip = (state.plastic[spring] - self.plastic_before[spring]).abs();
                state.spring_loss[spring] += (1.0 - hardening) * strength * slip;
            }
        }
    }
}
