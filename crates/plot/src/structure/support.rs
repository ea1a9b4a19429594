//! How a body is held.

use bs_physics::{Network, Signal};
use serde::Serialize;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Support {
    Free,
    Roller,
    Fixed,
    Moved,
}

impl Support {
    pub(super) fn of(network: &Network, body: usize) -> Support {
        let held: Vec<_> = (0..network.dimensions).filter_map(|axis| network.held_at(body, axis)).collect();
        match held.len() {
            0 => Support::Free,
            _ if held.iter().any(|held| !matches!(held.displacement, Signal::Constant(_))) => Support::Moved,
            axes if axes < network.dimensions => Support::Roller,
            _ => Support::Fixed,
        }
    }
}
