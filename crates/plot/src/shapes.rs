//! Still pictures of a model: as it was understood, as it settles, and in its modes.

use std::f64::consts::TAU;
use std::path::Path;

use bs_analysis::NormalMode;
use bs_diagnostic::Result;
use bs_model::Model;
use bs_physics::{Field, Network};

use crate::canvas::colour::FAINT;
use crate::figure::numbers::{round_step, rounded};
use crate::figure::{Axis, Extent, Figure, Panel, Ticks};
use crate::structure::{Diagram, Mesh, Place, Profile, View, upright, weighted_sums};
use crate::style::Style;

const MOST_MODES: usize = 12;
/// The share of a mesh's size by which a mode, or a displacement too small to see, is drawn.
const VISIBLE: f64 = 0.1;

pub fn model(path: &Path, model: &Model, title: &str, style: &Style) -> Result<()> {
    let network = &model.network;
    // Floors on bearings are often given no places, and would be drawn as one dot.
    let has_places = model.at.iter().any(|places| places.common(0..places.len()).is_none());
    if network.dimensions > 1 && (has_places || network.springs.shapes.is_empty()) {
        let mesh = Mesh::new(model);
        let view = View::new(upright(network), mesh.rest.iter().copied());
        let figure = mesh_figure(&mesh, &view, 0.08, mesh.support_key().chain(loads(network)));
        return figure.save_with(path, title, style, &|canvas, frames| {
            view.draw_box(canvas, &frames[0], true);
            mesh.draw_as_understood(canvas, model, &view, &frames[0]);
        });
    }
    let diagram = Diagram::new(model, true);
    let mut figure = Figure::grid(vec![Panel::bare()], 1);
    let [width, height] = diagram.size();
    figure.least_page = [(width + 24.0).max(480.0), height + 110.0];
    figure.page = [figure.least_page[0].max(800.0), figure.least_page[1]];
    figure.notes.extend(diagram.note(network).into_iter().chain(weighted_sums(model)).chain(loads(network)));
    figure.save_with(path, title, style, &|canvas, frames| diagram.draw(canvas, frames[0].area, &[]))
}

/// What acts on a model, in words.
fn loads(network: &Network) -> impl Iterator<Item = String> {
    let gravity: Vec<_> =
        network.gravity[..network.dimensions].iter().map(|&part| rounded(part, 4)).collect();
    let sentences = [
        (!network.forces.is_empty()).then(|| "Arrows are forces.".into()),
        (network.gravity != [0.0; 3]).then(|| format!("Gravity: {}.", gravity.join(", "))),
        (!network.ground.is_empty()).then(|| "The ground shakes.".into()),
    ];
    sentences.into_iter().flatten()
}

/// One panel, on a page that suits the mesh's proportions.
pub(crate) fn mesh_figure(
    mesh: &Mesh,
    view: &View,
    margin: f64,
    notes: impl IntoIterator<Item = String>,
) -> Figure {
    let mut figure = Figure::grid(vec![view.panel(view.margin().max(margin))], 1);
    figure.page[1] = (150.0 + 680.0 * view.tallness()).clamp(380.0, 680.0);
    figure.notes.extend(mesh.note.clone().into_iter().chain(notes));
    figure
}

/// A round factor that makes displacements up to `largest` visible, and a note if it is not 1.
pub(crate) fn magnification(mesh: &Mesh, largest: f64) -> (f64, Option<String>) {
    let factor = round_step(0.5 * VISIBLE * mesh.size() / largest);
    if !(5.0..1e12).contains(&factor) {
        return (1.0, None);
    }
    (factor, Some(format!("Displacements are drawn {} times their size.", rounded(factor, 1))))
}

/// `u` is the displacement, one field an axis.
pub fn shape(path: &Path, model: &Model, u: &[Field], title: &str, style: &Style) -> Result<()> {
    if model.network.dimensions == 1 {
        let profile = Profile::new(model);
        let y = Axis { least: Extent::of([0.0]), ..Axis::new("displacement") };
        let panel = Panel::new(profile.axis.clone(), y, profile.series(&gather(u, &profile.bodies)));
        return Figure::grid(vec![panel], 1).with_log_axes(style).save(path, title, style);
    }
    let mesh = Mesh::new(model);
    let u = gather(u, &mesh.bodies);
    let (factor, note) = magnification(&mesh, Extent::of(u.iter().copied()).magnitude());
    let settled = mesh.displaced(&mesh.rest, &u, factor);
    let view = View::new(upright(&model.network), mesh.rest.iter().chain(&settled).copied());
    let figure = mesh_figure(&mesh, &view, 0.0, ["Grey: before loading.".to_owned()].into_iter().chain(note));
    figure.save_with(path, title, style, &|canvas, frames| {
        view.draw_box(canvas, &frames[0], true);
        mesh.draw_links(canvas, &view.on_page(&mesh.rest, &frames[0]), FAINT);
        mesh.draw(canvas, &view.on_page(&settled, &frames[0]));
    })
}

pub fn modes(path: &Path, model: &Model, modes: &[NormalMode], title: &str, style: &Style) -> Result<()> {
    let shown = &modes[..modes.len().min(MOST_MODES)];
    if model.network.dimensions == 1 {
        let profile = Profile::new(model);
        let y = Axis { least: Extent::of([-1.0, 1.0]), ..Axis::new("shape") };
        let panel = |mode| {
            Panel::new(profile.axis.clone(), y.clone(), profile.series(&unit_shape(mode, &profile.bodies)))
        };
        let mut figure = figure_of_modes(shown.iter().map(panel).collect(), modes);
        figure.notes.push("Each shape is scaled to a largest value of 1.".into());
        return figure.save(path, title, style);
    }
    let mesh = Mesh::new(model);
    let about = mesh.displaced(&mesh.rest, &gather(&model.equilibrium(), &mesh.bodies), 1.0);
    // Springs of no length let every body rest in one place.
    let swing = if mesh.size() > 0.0 { VISIBLE * mesh.size() } else { 1.0 };
    let swung = |mode| mesh.displaced(&about, &unit_shape(mode, &mesh.bodies), swing);
    let shapes: Vec<Vec<Place>> = shown.iter().map(swung).collect();
    let view = View::new(upright(&model.network), shapes.iter().flatten().chain(&about).copied());
    let bare = || {
        let mut panel = view.panel(0.0);
        (panel.x.ticks, panel.y.ticks) = (Ticks::Hidden, Ticks::Hidden);
        panel
    };
    let mut figure = figure_of_modes(shown.iter().map(|_| bare()).collect(), modes);
    let grey = if model.setup.settled.is_some() { "Grey: equilibrium." } else { "Grey: zero displacement." };
    figure.notes.extend([grey.to_owned()].into_iter().chain(mesh.note.clone()));
    figure.save_with(path, title, style, &|canvas, frames| {
        for (shape, frame) in shapes.iter().zip(frames) {
            view.draw_box(canvas, frame, false);
            mesh.draw_links(canvas, &view.on_page(&about, frame), FAINT);
            mesh.draw(canvas, &view.on_page(shape, frame));
        }
    })
}

/// The values of some bodies: each body's in turn, one for each axis.
fn gather(fields: &[Field], bodies: &[usize]) -> Vec<f64> {
    bodies.iter().flat_map(|&body| fields.iter().map(move |field| field.get(body))).collect()
}

fn unit_shape(mode: &NormalMode, bodies: &[usize]) -> Vec<f64> {
    let largest =
        mode.shape.iter().map(|field| Extent::of(field.iter()).magnitude()).fold(f64::MIN_POSITIVE, f64::max);
    gather(&mode.shape, bodies).into_iter().map(|value| value / largest).collect()
}

fn figure_of_modes(mut panels: Vec<Panel>, modes: &[NormalMode]) -> Figure {
    for (index, (panel, mode)) in panels.iter_mut().zip(modes).enumerate() {
        let motion = match mode.omega {
            0.0 => "rigid".into(),
            ..0.0 => "unstable".into(),
            omega => format!("{} Hz", rounded(omega / TAU, 4)),
        };
        panel.heading = format!("mode {}: {motion}", index + 1);
    }
    let columns = match panels.len() {
        0..=3 => 1,
        4 | 8 | 10 => 2,
        _ => 3,
    };
    let mut figure = Figure::grid(panels, columns);
    if modes.len() > MOST_MODES {
        figure.notes.push(format!("The lowest {MOST_MODES} of {} modes.", modes.len()));
    }
    figure
}
