//! The shapes of a model's lowest modes.

use std::f64::consts::TAU;
use std::path::Path;

use bs_analysis::NormalMode;
use bs_diagnostic::Result;
use bs_model::Model;
use bs_physics::norm;

use crate::figure::numbers::rounded;
use crate::figure::{Axis, Extent, Figure, Layers, Panel};
use crate::shapes::{VISIBLE, gather};
use crate::structure::{Net, Pose, Profile, Scene};
use crate::style::Style;

const MOST_MODES: usize = 12;
/// A panel has no more pixels than this many bodies.
const MOST_BODIES: usize = 150_000;

/// With its number in the table.
type Numbered<'a> = (usize, &'a NormalMode);

pub fn modes(path: &Path, model: &Model, modes: &[NormalMode], title: &str, style: &Style) -> Result<()> {
    let (shown, mut notes) = chosen(modes);
    let Some(net) = Net::new(model, MOST_BODIES) else {
        let profile = Profile::new(model);
        let y = Axis { least: Extent::of([-1.0, 1.0]), ..Axis::new("shape") };
        let panel = |&(_, mode): &Numbered| {
            Panel::new(profile.axis.clone(), y.clone(), profile.series(&unit_shape(mode, &profile.bodies)))
        };
        notes.push("Each shape is scaled to a largest value of 1.".into());
        return figure(shown.iter().map(panel).collect(), &shown, notes, false).save(path, title, style);
    };
    let about = net.displaced(&net.rest, &gather(&model.equilibrium(), &net.bodies), 1.0);
    // Springs of no length let every body rest in one place.
    let swing = if net.size() > 0.0 { VISIBLE * net.size() } else { 1.0 };
    let pose = |&(_, mode): &Numbered| {
        let shape = unit_shape(mode, &net.bodies);
        let size = |u: &[f64]| if net.is_membrane { u[0] } else { norm(u) };
        let values = shape.chunks(model.network.dimensions).map(size).collect();
        Pose { places: net.displaced(&about, &shape, swing), values, broken: Vec::new() }
    };
    let poses = Vec::from_iter(shown.iter().map(pose));
    let (lowest, meaning) = match net.is_membrane {
        true => (-1.0, "Red and blue move in opposite directions, and white stays still."),
        false => (0.0, "Yellow moves most."),
    };
    let bar = net.needs_colours().then(|| Axis { least: Extent::of([lowest, 1.0]), ..Axis::default() });
    notes.extend(bar.is_some().then(|| meaning.into()));
    let places = poses.iter().flat_map(|pose| &pose.places).chain(&about).copied();
    let scene = Scene::new(&net, places, bar).with_ghost(&about).without_scales();
    let grey = if model.setup.settled.is_some() { "Grey: equilibrium." } else { "Grey: zero displacement." };
    notes.extend(scene.has_ghost().then(|| grey.into()).into_iter().chain(net.notes.clone()));
    let layers = Layers {
        under: &|panel, frame, zoom| scene.backdrop(&poses[panel], frame, zoom),
        over: &|canvas, frames| {
            poses.iter().zip(frames).for_each(|(pose, frame)| scene.draw(canvas, pose, frame))
        },
    };
    let panels = shown.iter().map(|_| scene.panel(0.0)).collect();
    figure(panels, &shown, notes, scene.tallness() > 0.6).save_layers(path, title, style, layers)
}

/// The lowest that are not rigid, unless all are; and notes on the others.
fn chosen(modes: &[NormalMode]) -> (Vec<Numbered<'_>>, Vec<String>) {
    let all_are_rigid = modes.iter().all(|mode| mode.omega == 0.0);
    let mut shown = Vec::from_iter((1..).zip(modes).filter(|(_, mode)| all_are_rigid || mode.omega != 0.0));
    let notes = [
        match modes.len() - shown.len() {
            0 => None,
            1 => Some("One rigid mode is left out.".into()),
            rigid => Some(format!("{rigid} rigid or floppy modes are left out.")),
        },
        (shown.len() > MOST_MODES).then(|| format!("The lowest {MOST_MODES} of {} modes.", shown.len())),
    ];
    shown.truncate(MOST_MODES);
    (shown, notes.into_iter().flatten().collect())
}

fn unit_shape(mode: &NormalMode, bodies: &[usize]) -> Vec<f64> {
    let largest =
        mode.shape.iter().map(|field| Extent::of(field.iter()).magnitude()).fold(f64::MIN_POSITIVE, f64::max);
    gather(&mode.shape, bodies).into_iter().map(|value| value / largest).collect()
}

fn figure(mut panels: Vec<Panel>, modes: &[Numbered], notes: Vec<String>, are_square: bool) -> Figure {
    for (panel, (number, mode)) in panels.iter_mut().zip(modes) {
        let motion = match mode.omega {
            0.0 => "rigid".into(),
            ..0.0 => "unstable".into(),
            omega => format!("{} Hz", rounded(omega / TAU, 4)),
        };
        panel.heading = format!("mode {number}: {motion}");
    }
    let columns = match panels.len() {
        0..=3 => 1,
        4 | 8 | 10 => 2,
        _ => 3,
    };
    let mut figure = if are_square { Figure::side_by_side(panels) } else { Figure::grid(panels, columns) };
    figure.notes = notes;
    figure
}
