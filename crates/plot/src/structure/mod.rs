//! Ways to draw a model's bodies and springs. Each takes only as many bodies as it can show.

mod diagram;
mod layout;
mod mesh;
mod profile;
mod support;
mod symbols;
mod view;

pub(crate) use diagram::{Diagram, weighted_sums};
pub(crate) use mesh::Mesh;
pub(crate) use profile::Profile;
pub(crate) use view::{Place, View, upright};
