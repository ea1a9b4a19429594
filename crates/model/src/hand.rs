//! A body that the user holds, in place of the forces on it.

use bs_diagnostic::{Diagnostic, Result};
use bs_physics::{Held, ModalDamping, Setting, Signal, Spans};

use crate::model::Model;
use crate::words::quoted;

/// The inputs that place a held body, one for each axis. No model can use these names.
pub const HAND: [&str; 3] = ["the hand's x", "the hand's y", "the hand's z"];

impl Model {
    pub fn check_can_hold(&self, body: usize) -> Result<()> {
        let network = &self.network;
        if body >= network.body_count() {
            return Err(Diagnostic::new(format!("there is no body number {body} to hold"), ""));
        }
        let reaches_it = |spring| network.element(spring).bodies().any(|other| other == body);
        let reason = if (0..network.dimensions).all(|axis| network.held_at(body, axis).is_some()) {
            "it is fixed or moved"
        } else if network.inerters().iter().any(reaches_it) {
            "an inerter reaches it, which would resist a sudden move without limit"
        } else {
            return Ok(());
        };
        let name = quoted(&self.names.body(body));
        Err(Diagnostic::new(format!("body {name} cannot be pulled: {reason}"), "pull another body"))
    }

    /// Its free axes follow the inputs `HAND`, which come after the model's own. Call it once the step is chosen,
    /// so that the step also suits the body when it is let go.
    pub fn hold(&mut self, body: usize) -> Result<()> {
        self.check_can_hold(body)?;
        let network = &mut self.network;
        for (axis, name) in HAND.into_iter().enumerate().take(network.dimensions) {
            let displacement = Signal::input(network.inputs.len(), 1.0);
            network.inputs.push(Setting::default());
            self.inputs.push(name.into());
            if let Err(place) =
                network.held.binary_search_by_key(&(body, axis), |held| (held.body, held.axis))
            {
                network.held.insert(place, Held { body, axis, displacement });
            }
        }
        // It keeps its mass, so that its weight still counts in the potential energy.
        let bodies = &mut network.bodies;
        for field in [&mut bodies.friction, &mut bodies.temperature] {
            field.set(body, 0.0);
        }
        let held = Spans::from(body..body + 1);
        network.forces.iter_mut().for_each(|force| force.bodies = force.bodies.without(&held));
        network.forces.retain(|force| !force.bodies.is_empty());
        network.modal_damping = network.modal_damping.take().map(|damping| without(&damping, body));
        Ok(())
    }
}

fn without(damping: &ModalDamping, body: usize) -> ModalDamping {
    let stays = |&(other, _): &(usize, usize)| other != body;
    let rows = damping.rows().filter(|(unknown, _)| stays(unknown));
    let entries = rows.flat_map(|(_, row)| damping.unknowns.iter().zip(row));
    ModalDamping {
        unknowns: damping.unknowns.iter().copied().filter(stays).collect(),
        entries: entries.filter(|(unknown, _)| stays(unknown)).map(|(_, &entry)| entry).collect(),
    }
}
