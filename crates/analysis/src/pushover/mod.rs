//! Static loading under displacement control: the model's forces are scaled so that one body moves as it is told.

mod equations;
mod path;

use bs_diagnostic::{Diagnostic, Result};
use bs_physics::{Column, Energy, Field, Method, Mode, Network, Quantity, Selection, State, Tallies, dot};

use self::equations::Equations;
use self::path::Path;
pub use self::path::Standstill;
use crate::freedoms::{Freedoms, Name};
use crate::numbers::{largest, place_of_largest};
use crate::settle::{first_forces, settle};
use crate::unsuited::{refuse_position_feedback, refuse_states};

pub struct Pushover<'a> {
    path: Path<'a>,
    /// The forces that are scaled, by body and axis.
    forces: Vec<[f64; 3]>,
    first_potential: f64,
}

impl<'a> Pushover<'a> {
    /// At rest under gravity, which is sought from `guess`. Without an `axis`, `body` is moved along the one on which
    /// the forces are largest.
    pub fn new(
        network: &'a Network,
        guess: &[Field],
        body: usize,
        axis: Option<usize>,
        name: Name,
    ) -> Result<Self> {
        refuse_states(network, "`pushover`", name)?;
        refuse_position_feedback(network, "`pushover`", name)?;
        let mut state = State::zeros(network, Method::Verlet, Tallies::default(), &Selection::whole(network));
        let weighed = Network { forces: Vec::new(), ground: Vec::new(), ..network.clone() };
        let settled = settle(&weighed, guess, name)
            .map_err(|error| error.detail("this is under gravity alone, before the forces act"))?;
        state.u.iter_mut().zip(settled).for_each(|(u, field)| *u = field.into_vec());

        let (freedoms, mut forces) = (Freedoms::new(network)?, vec![[0.0; 3]; network.body_count()]);
        first_forces(network, |body, axis, force| forces[body][axis] += force);
        let pattern = Vec::from_iter(freedoms.owners.iter().map(|&(body, axis)| forces[body][axis]));
        if !largest(&pattern).is_normal() {
            return Err(Diagnostic::new(
                "no force acts on a free body at t = 0, so there is nothing to scale",
                format!(
                    "give the pattern of the load, as in force = [{{ on = \"{}\", value = 1 }}]",
                    name(body)
                ),
            ));
        }
        let axis = axis.unwrap_or_else(|| usual_axis(&freedoms, &pattern, body));
        let control = freedoms.unknown(body, axis).ok_or_else(|| {
            let along = if network.dimensions == 1 { "" } else { [" along x", " along y", " along z"][axis] };
            Diagnostic::new(
                format!("body \"{}\" is fixed or moved{along}, so the forces cannot push it", name(body)),
                "give --control a body that is free, such as the roof",
            )
        })?;
        let unmoved = Diagnostic::new(
            format!("the model's forces do not move {}", freedoms.describe(control, name)),
            "control a body that they do move, or choose another --axis",
        );
        let path = Path::new(Equations::new(freedoms, control, pattern)?, state).ok_or(unmoved)?;
        let mut pushover = Pushover { path, forces, first_potential: 0.0 };
        pushover.first_potential = pushover.potential();
        Ok(pushover)
    }

    /// That of the controlled body.
    pub fn displacement(&self) -> f64 {
        self.path.position()
    }

    pub fn factor(&self) -> f64 {
        self.path.point.factor + 0.0
    }

    /// The displacement from which the path that it has followed is not the one that a structure would take.
    pub fn unstable_from(&self) -> Option<f64> {
        self.path.unstable_from
    }

    /// Moves the body to `target`, or as near as it can. Corners are found to a thousandth of `step`.
    pub fn push_to(&mut self, target: f64, step: f64) -> Result<(), Standstill> {
        self.path.go_to(target, step)
    }

    /// `modes` are those of the columns of modal energy.
    pub fn measure(&self, columns: &[Column], modes: &[Mode]) -> Vec<f64> {
        let (network, state) = (self.network(), &self.path.state);
        let (mut carried, mut pulls) = (Vec::new(), vec![[0.0; 3]; network.body_count()]);
        network.resistances(state, 0.0, |spring| {
            spring.pull(|body, axis, force| pulls[body][axis] += force);
            carried.push((spring.tension(), spring.force));
        });
        let value = |column: &Column| match *column {
            Column::Body { body, axis, quantity: Quantity::Displacement } => state.u[axis][body],
            Column::Body { body, axis, quantity: Quantity::Reaction } => {
                let weight = network.bodies.mass.get(body) * network.gravity[axis];
                -(pulls[body][axis] + weight + self.factor() * self.forces[body][axis])
            }
            Column::Stretch { spring } => {
                network.element(spring).strain(|body, axis: usize| state.u[axis][body]).stretch
            }
            Column::Stored { spring } => network.stored_energy(spring..spring + 1, state),
            Column::Force { spring } => carried[spring].0,
            Column::ForceAlong { spring, axis } => carried[spring].1[axis],
            Column::Energy(Energy::Potential | Energy::Total) => self.potential(),
            Column::Energy(Energy::Input) => self.path.work,
            Column::Energy(Energy::Dissipated) => self.path.work - (self.potential() - self.first_potential),
            Column::ModeEnergy { mode } => {
                let Mode { omega_squared, weights, centre } = &modes[mode];
                let amplitude = self.weighted_displacement(weights.iter()).iter().sum::<f64>() - centre;
                0.5 * omega_squared * amplitude * amplitude
            }
            // Nothing has any speed or is broken, and a model with states is refused.
            Column::Body { .. }
            | Column::Energy(Energy::Kinetic)
            | Column::Broken { .. }
            | Column::BrokenCount
            | Column::Kinetic { .. }
            | Column::Flux { .. }
            | Column::Heat { .. }
            | Column::SpringState { .. }
            | Column::GroundAcceleration
            | Column::GroundAlong { .. } => 0.0,
        };
        columns.iter().map(|column| value(column) + 0.0).collect()
    }

    fn network(&self) -> &'a Network {
        self.path.equations.freedoms.network
    }

    fn potential(&self) -> f64 {
        let network = self.network();
        let moments = self.weighted_displacement(std::iter::repeat(&network.bodies.mass));
        network.stored_energy(0..network.spring_count(), &self.path.state) - dot(&moments, &network.gravity)
    }

    /// On each axis, the sum of each body's displacement times its weight.
    fn weighted_displacement<'w>(&self, weights: impl Iterator<Item = &'w Field>) -> Vec<f64> {
        let sum = |(u, weights): (&Vec<f64>, &Field)| {
            u.iter().zip(weights.iter()).map(|(u, weight)| u * weight).sum()
        };
        self.path.state.u.iter().zip(weights).map(sum).collect()
    }
}

/// Of those on which `body` is free, the one with the largest sum of the sizes of the forces.
fn usual_axis(freedoms: &Freedoms, pattern: &[f64], body: usize) -> usize {
    let mut sums = [0.0; 3];
    freedoms.owners.iter().zip(pattern).for_each(|(&(_, axis), force)| sums[axis] += force.abs());
    let free = Vec::from_iter(freedoms.of(body).map(|(axis, _)| axis));
    free.get(place_of_largest(&Vec::from_iter(free.iter().map(|&axis| sums[axis])))).copied().unwrap_or(0)
}
