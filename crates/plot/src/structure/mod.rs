//! Ways to draw a model's bodies and springs. Each takes only as many bodies as it can show.

mod diagram;
mod layout;
mod mesh;
mod profile;
mod symbols;
mod view;

use bs_physics::{Field, Network, Signal};

pub(super) use diagram::Diagram;
pub(super) use mesh::{Mesh, Place};
pub(super) use profile::Profile;
pub(super) use view::{Upright, View};

#[derive(Clone, Copy, PartialEq)]
enum Support {
    Free,
    Roller,
    Fixed,
    Moved,
}

impl Support {
    fn of(network: &Network, body: usize) -> Support {
        let held: Vec<_> = (0..network.dimensions).filter_map(|axis| network.held_at(body, axis)).collect();
        match held.len() {
            0 => Support::Free,
            _ if held.iter().any(|held| !matches!(held.displacement, Signal::Constant(_))) => Support::Moved,
            axes if axes < network.dimensions => Support::Roller,
            _ => Support::Fixed,
        }
    }
}

/// The values of some bodies: each body's in turn, one for each axis.
pub(super) fn gather(fields: &[Field], bodies: &[usize]) -> Vec<f64> {
    bodies.iter().flat_map(|&body| fields.iter().map(move |field| field.get(body))).collect()
}
