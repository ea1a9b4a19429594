//! Still pictures of a model: as it was understood, and as it settles.

use std::path::Path;

use bs_diagnostic::Result;
use bs_model::{Model, Obstacle};
use bs_physics::{Field, Gauge};

use crate::figure::numbers::{round_step, rounded};
use crate::figure::{Axis, Extent, Figure, Layers, Panel};
use crate::quantity::{Quantity, sizes};
use crate::structure::{Diagram, Net, Pose, Profile, Scene, suits_a_net, weighted_sums};
use crate::style::Style;

/// The share of a net's size by which a mode, or a displacement too small to see, is drawn.
pub(crate) const VISIBLE: f64 = 0.1;
/// A picture has no more pixels than this many bodies.
pub(crate) const MOST_IN_A_STILL: usize = 1_500_000;

pub fn model(path: &Path, model: &Model, title: &str, style: &Style) -> Result<()> {
    let net = Net::new(model, MOST_IN_A_STILL).filter(|net| net.is_membrane || suits_a_net(model));
    if let Some(net) = net {
        let (scene, pose) = (Scene::new(&net, net.rest.iter().copied(), None), Pose::at(net.rest.clone()));
        let layers = Layers {
            under: &|_, frame, zoom| scene.backdrop(&pose, frame, zoom),
            over: &|canvas, frames| scene.draw_as_understood(canvas, model, &frames[0]),
        };
        return scene.figure(0.08, scene.key().chain(loads(model))).save_layers(path, title, style, layers);
    }
    let diagram = Diagram::new(model, true);
    let mut figure = Figure::grid(vec![Panel::bare()], 1);
    let [width, height] = diagram.size();
    figure.least_page = [(width + 24.0).max(480.0), height + 110.0];
    figure.page = [figure.least_page[0].max(800.0), figure.least_page[1]];
    figure.notes.extend(
        diagram.note(model).into_iter().chain(weighted_sums(model)).chain(loads(model)).chain(stops(model)),
    );
    figure.save_with(path, title, style, &|canvas, frames| diagram.draw(canvas, frames[0].area, &[]))
}

/// The obstacles of a model in one dimension, in words.
fn stops(model: &Model) -> impl Iterator<Item = String> {
    model.obstacles.iter().filter(|_| model.network.dimensions == 1).filter_map(|obstacle| {
        let Obstacle::Plane { point, normal } = obstacle else { return None };
        Some(format!(
            "An obstacle lies {} u = {}.",
            if normal[0] > 0.0 { "below" } else { "above" },
            rounded(point[0], 4)
        ))
    })
}

/// What acts on a model, in words.
fn loads(model: &Model) -> impl Iterator<Item = String> {
    let network = &model.network;
    let angles = network.springs.shapes.find(|shape| matches!(shape.gauge, Gauge::Angle(_))).len();
    let gravity: Vec<_> =
        network.gravity[..network.dimensions].iter().map(|&part| rounded(part, 4)).collect();
    let sentences = [
        (!network.forces.is_empty()).then(|| "Arrows are forces.".into()),
        (network.gravity != [0.0; 3]).then(|| format!("Gravity: {}.", gravity.join(", "))),
        (!network.ground.is_empty()).then(|| "The ground shakes.".into()),
        (angles > 0).then(|| format!("Angles, not drawn: {angles}.")),
    ];
    sentences.into_iter().flatten()
}

/// A round factor that makes displacements up to `largest` visible, and a note if it is not 1.
/// Bodies must not seem to pass through an obstacle.
pub(crate) fn magnification(net: &Net, largest: f64) -> (f64, Option<String>) {
    let factor = round_step(0.5 * VISIBLE * net.size() / largest);
    if !(5.0..1e12).contains(&factor) || net.has_obstacles() || net.is_membrane {
        return (1.0, None);
    }
    (factor, Some(format!("Displacements are drawn {} times their size.", rounded(factor, 1))))
}

/// `u` is the displacement, one field an axis.
pub fn shape(path: &Path, model: &Model, u: &[Field], title: &str, style: &Style) -> Result<()> {
    let Some(net) = Net::new(model, MOST_IN_A_STILL) else {
        let profile = Profile::new(model);
        let y = Axis { least: Extent::of([0.0]), ..Axis::new("displacement") };
        let panel = Panel::new(profile.axis.clone(), y, profile.series(&gather(u, &profile.bodies)));
        return Figure::grid(vec![panel], 1).with_log_axes(style).save(path, title, style);
    };
    let (shifts, sizes) = (gather(u, &net.bodies), sizes(u));
    let (factor, note) = magnification(&net, Extent::of(shifts.iter().copied()).magnitude());
    let values = Vec::from_iter(net.bodies.iter().map(|&body| sizes[body]));
    let bar = Quantity::Displacement.bar(u.len(), Extent::of(values.iter().copied()), style.log_y);
    let pose = Pose { places: net.displaced(&net.rest, &shifts, factor), values, broken: Vec::new() };
    let places = net.rest.iter().chain(&pose.places).copied();
    let scene = Scene::new(&net, places, net.needs_colours().then_some(bar)).with_ghost(&net.rest);
    let grey = scene.has_ghost().then(|| "Grey: before loading.".to_owned());
    let layers = Layers {
        under: &|_, frame, zoom| scene.backdrop(&pose, frame, zoom),
        over: &|canvas, frames| scene.draw(canvas, &pose, &frames[0]),
    };
    scene.figure(0.0, grey.into_iter().chain(note)).save_layers(path, title, style, layers)
}

/// The values of some bodies: each body's in turn, one for each axis.
pub(crate) fn gather(fields: &[Field], bodies: &[usize]) -> Vec<f64> {
    bodies.iter().flat_map(|&body| fields.iter().map(move |field| field.get(body))).collect()
}
