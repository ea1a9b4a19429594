//! Still pictures of a model: as it was understood, as it settles, and in its modes.

use std::f64::consts::TAU;
use std::path::Path;

use bs_analysis::NormalMode;
use bs_model::Model;
use bs_physics::{Field, Network};

use super::Style;
use super::canvas::colour::FAINT;
use super::figure::numbers::{round_step, rounded};
use super::figure::{Axis, Extent, Figure, Panel, Ticks};
use super::structure::{Diagram, Mesh, Place, Profile, Upright, View, gather};
use bs_diagnostic::Result;

const MOST_MODES: usize = 12;
/// The share of a mesh's size by which a mode, or a displacement too small to see, is drawn.
const VISIBLE: f64 = 0.1;

pub fn model(path: &Path, model: &Model, title: &str, style: &Style) -> Result<()> {
    let network = &model.network;
    if network.dimensions > 1 {
        let mesh = Mesh::new(model);
        let view = View::new(Upright::of(network), mesh.rest.iter().copied());
        let mut figure = mesh_figure(&mesh, &view, 0.08);
        figure.notes.extend(mesh.support_key().into_iter().chain(loads(network)));
        let (mut canvas, frames) = figure.draw(title, style);
        view.draw_box(&mut canvas, &frames[0], true);
        mesh.draw_as_understood(&mut canvas, model, &view, &frames[0]);
        return canvas.save(path);
    }
    let diagram = Diagram::new(model, true);
    let mut figure = Figure::stack(vec![Panel::bare()]);
    let [width, height] = diagram.size();
    figure.least_page = [(width + 24.0).max(480.0), height + 110.0];
    figure.page = [figure.least_page[0].max(800.0), figure.least_page[1]];
    figure.notes.extend(diagram.note(network).into_iter().chain(loads(network)));
    let (mut canvas, frames) = figure.draw(title, style);
    diagram.draw(&mut canvas, frames[0].area, &[]);
    canvas.save(path)
}

/// What acts on a model, in words.
fn loads(network: &Network) -> impl Iterator<Item = String> {
    let gravity: Vec<_> =
        network.gravity[..network.dimensions].iter().map(|&part| rounded(part, 4)).collect();
    let sentences = [
        (!network.forces.is_empty()).then(|| "Arrows are forces.".into()),
        (network.gravity != [0.0; 3]).then(|| format!("Gravity: {}.", gravity.join(", "))),
        network.ground.is_some().then(|| "The ground shakes.".into()),
    ];
    sentences.into_iter().flatten()
}

/// One panel, on a page that suits the mesh's proportions.
pub(super) fn mesh_figure(mesh: &Mesh, view: &View, margin: f64) -> Figure {
    let mut figure = Figure::stack(vec![view.panel(view.margin().max(margin))]);
    figure.page[1] = (150.0 + 680.0 * view.tallness()).clamp(380.0, 680.0);
    figure.notes.extend(mesh.note.clone());
    figure
}

/// A round factor that makes displacements up to `largest` visible, and a note if it is not 1.
pub(super) fn magnification(mesh: &Mesh, largest: f64) -> (f64, Option<String>) {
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
        return Figure::stack(vec![panel]).save(path, title, style);
    }
    let mesh = Mesh::new(model);
    let u = gather(u, &mesh.bodies);
    let (factor, note) = magnification(&mesh, Extent::of(u.iter().copied()).magnitude());
    let settled = Mesh::displaced(&mesh.rest, &u, factor);
    let view = View::new(Upright::of(&model.network), mesh.rest.iter().chain(&settled).copied());
    let mut figure = mesh_figure(&mesh, &view, 0.0);
    figure.notes.extend(["Grey: before loading.".to_owned()].into_iter().chain(note));
    let (mut canvas, frames) = figure.draw(title, style);
    view.draw_box(&mut canvas, &frames[0], true);
    mesh.draw_links(&mut canvas, &Mesh::on_page(&mesh.rest, &view, &frames[0]), FAINT);
    mesh.draw(&mut canvas, &Mesh::on_page(&settled, &view, &frames[0]));
    canvas.save(path)
}

pub fn modes(path: &Path, model: &Model, modes: &[NormalMode], title: &str, style: &Style) -> Result<()> {
    let shown = &modes[..modes.len().min(MOST_MODES)];
    let figure_of = |panels: Vec<Panel>| figure_of_modes(panels, modes);
    if model.network.dimensions == 1 {
        let profile = Profile::new(model);
        let y = Axis { least: Extent::of([-1.0, 1.0]), ..Axis::new("shape") };
        let panel = |mode| {
            Panel::new(profile.axis.clone(), y.clone(), profile.series(&unit_shape(mode, &profile.bodies)))
        };
        let mut figure = figure_of(shown.iter().map(panel).collect());
        figure.notes.push("Each shape is scaled to a largest value of 1.".into());
        return figure.draw(title, style).0.save(path);
    }
    let mesh = Mesh::new(model);
    let about = Mesh::displaced(&mesh.rest, &gather(&model.equilibrium(), &mesh.bodies), 1.0);
    let swung = |mode| Mesh::displaced(&about, &unit_shape(mode, &mesh.bodies), VISIBLE * mesh.size());
    let shapes: Vec<Vec<Place>> = shown.iter().map(swung).collect();
    let view = View::new(Upright::of(&model.network), shapes.iter().flatten().chain(&about).copied());
    let bare = || {
        let mut panel = view.panel(0.0);
        (panel.x.ticks, panel.y.ticks) = (Ticks::Hidden, Ticks::Hidden);
        panel
    };
    let mut figure = figure_of(shown.iter().map(|_| bare()).collect());
    let grey = if model.setup.settled.is_some() { "Grey: equilibrium." } else { "Grey: zero displacement." };
    figure.notes.extend([grey.to_owned()].into_iter().chain(mesh.note.clone()));
    let (mut canvas, frames) = figure.draw(title, style);
    for (shape, frame) in shapes.iter().zip(&frames) {
        view.draw_box(&mut canvas, frame, false);
        mesh.draw_links(&mut canvas, &Mesh::on_page(&about, &view, frame), FAINT);
        mesh.draw(&mut canvas, &Mesh::on_page(shape, &view, frame));
    }
    canvas.save(path)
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
