//! A network under its loads at t = 0: forces and changes of energy, as functions of the unknowns.

use bs_diagnostic::{Diagnostic, Result};
use bs_physics::{Field, Network, Signal, dot};

use crate::freedoms::{Freedoms, Name};
use crate::loaded::LoadedSpring;

pub(super) struct Structure<'a> {
    pub(super) freedoms: Freedoms<'a>,
    /// The displacements of whatever is held, one field an axis.
    supports: Vec<Field>,
    pub(super) load: Vec<f64>,
}

/// The structure in one place.
pub(super) struct Pose<'a> {
    pub(super) u: Vec<f64>,
    pub(super) springs: Vec<LoadedSpring<'a>>,
    /// What is out of balance.
    pub(super) force: Vec<f64>,
    /// The sum of the sizes of the forces that meet at each unknown.
    pub(super) gross_force: Vec<f64>,
    /// How far rounding can put each force out.
    pub(super) rounding: Vec<f64>,
    /// The largest rounding error within a tension of the user's own, which no balance can get below.
    pub(super) noise: f64,
}

impl<'a> Structure<'a> {
    pub(super) fn new(network: &'a Network, guess: &[Field], name: Name) -> Result<Self> {
        let not_finite = |what: &str, body: usize| {
            Diagnostic::new(
                format!("the {what} body \"{}\" is not finite at t = 0", name(body)),
                "correct its expression",
            )
        };
        let freedoms = Freedoms::new(network)?;
        let mut supports = guess.to_vec();
        for held in &network.held {
            let u = Some(held.displacement.at(0.0)).filter(|u| u.is_finite());
            supports[held.axis].set(held.body, u.ok_or_else(|| not_finite("motion of", held.body))?);
        }
        let load = load(&freedoms);
        match load.iter().position(|load| !load.is_finite()) {
            Some(unknown) => Err(not_finite("load on", freedoms.owners[unknown].0)),
            None => Ok(Structure { freedoms, supports, load }),
        }
    }

    pub(super) fn displacements(&self, u: &[f64]) -> Vec<Field> {
        self.freedoms.spread(u, &self.supports)
    }

    pub(super) fn pose(&self, u: Vec<f64>) -> Pose<'a> {
        let fields = self.displacements(&u);
        let moved = |body: usize| fields.iter().map(|field| field.get(body).abs()).sum::<f64>();
        let mut springs = LoadedSpring::all(self.freedoms.network, &fields);
        let mut force = self.load.clone();
        let mut gross_force: Vec<f64> = force.iter().map(|load| load.abs()).collect();
        let mut rounding: Vec<f64> = gross_force.iter().map(|size| f64::EPSILON * size).collect();
        let mut noise = 0.0f64;
        for spring in &mut springs {
            let stretch = spring.strain.stretch;
            let own_error =
                spring.law.program().map_or(0.0, |program| program.rounding_error([0.0, stretch, 0.0]));
            noise = noise.max(own_error);
            // An upright slope, as at the tip of a blunt contact, says nothing about the next step.
            if !spring.stiffness.along.is_finite() {
                spring.stiffness.along = 0.0;
            }
            self.freedoms.pull(&spring.stiffness, spring.tension, &mut force);
            let bodies = spring.element.weighted_bodies().map(|(body, weight)| (body, weight.abs()));
            let size = stretch.abs() + spring.element.angle_scale().unwrap_or(0.0);
            let reach = bodies.clone().fold(size, |reach, (body, weight)| reach + weight * moved(body));
            let stiffness = spring.stiffness.along.abs() + spring.stiffness.across.abs();
            let error = f64::EPSILON * (spring.tension.abs() + stiffness * reach) + own_error;
            for (body, weight) in bodies {
                for (_, unknown) in self.freedoms.of(body) {
                    gross_force[unknown] += weight * spring.tension.abs();
                    rounding[unknown] += weight * error;
                }
            }
        }
        Pose { u, springs, force, gross_force, rounding, noise }
    }

    /// How much potential energy a step releases. It is minus infinity for a step not to be taken.
    pub(super) fn gain(&self, pose: &Pose, step: &[f64]) -> f64 {
        let work = |spring: &LoadedSpring| {
            let more = spring.strain.lengthening(self.freedoms.vectors(step));
            if spring.leaps(more) || spring.tunnels(self.freedoms.vectors(step), more) {
                f64::INFINITY
            } else {
                spring.work(more)
            }
        };
        let gain = dot(&self.load, step) - pose.springs.iter().map(work).sum::<f64>();
        if gain.is_finite() { gain } else { f64::NEG_INFINITY }
    }

    /// The forces that arise when `step` stretches the springs by more than `plan` does to first order.
    pub(super) fn second_order_forces(&self, pose: &Pose, plan: &[f64], step: &[f64]) -> Vec<f64> {
        let mut force = vec![0.0; step.len()];
        // The stretch of a straight angle has a corner, so its first order says nothing.
        for spring in pose.springs.iter().filter(|spring| !spring.element.is_angle()) {
            let planned = spring.stiffness.stretch(self.freedoms.vectors(plan));
            let excess = spring.strain.lengthening(self.freedoms.vectors(step)) - planned;
            let tension = spring.stiffness.along.max(0.0) * excess;
            self.freedoms.pull(&spring.stiffness, tension, &mut force);
        }
        force
    }
}

fn load(freedoms: &Freedoms) -> Vec<f64> {
    let network = freedoms.network;
    let mut field = network.gravity;
    // A structure stands still before its earthquake, whatever the record's first sample.
    for ground in network.ground.iter().filter(|ground| !matches!(ground.acceleration, Signal::Record { .. }))
    {
        field =
            std::array::from_fn(|axis| field[axis] - ground.acceleration.at(0.0) * ground.direction[axis]);
    }
    let mut load: Vec<f64> =
        freedoms.owners.iter().map(|&(body, axis)| network.bodies.mass.get(body) * field[axis]).collect();
    first_forces(network, |body, axis, force| {
        freedoms.unknown(body, axis).into_iter().for_each(|unknown| load[unknown] += force);
    });
    load
}

/// Gives `add` each body and axis, with what each of the model's forces is there at t = 0.
pub(crate) fn first_forces(network: &Network, mut add: impl FnMut(usize, usize, f64)) {
    for force in network.forces.iter().filter(|force| force.start <= 0.0 && 0.0 < force.end) {
        let value = force.value.at(0.0);
        for body in force.bodies.iter() {
            (0..network.dimensions).for_each(|axis| add(body, axis, value * force.direction[axis]));
        }
    }
}
