//! Ways to draw a model's bodies and springs. Each takes only as many bodies as it can show.

mod camera;
mod diagram;
mod faces;
mod knots;
mod layout;
mod membrane;
mod net;
mod obstacles;
mod painting;
mod pose;
mod profile;
mod scene;
mod sketch;
mod storeys;
mod support;
mod symbols;
mod view;
mod wireframe;

pub(crate) use diagram::{Diagram, weighted_sums};
pub(crate) use net::Net;
pub(crate) use pose::Pose;
pub(crate) use profile::Profile;
pub(crate) use scene::{Scene, suits_a_net};
pub use sketch::{Sketch, spring_name};
