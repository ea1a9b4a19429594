//! A run as a GIF, with a clock and with axes that hold the whole motion.

use std::path::Path;

use bs_model::Model;

use super::Style;
use super::canvas::colour::INK;
use super::canvas::{Align, Canvas, font, write_gif};
use super::figure::numbers::steadily;
use super::figure::{Axis, Extent, Figure, Frame, NORMAL, Panel};
use super::shapes::{magnification, mesh_figure};
use super::structure::{Diagram, Mesh, Place, Profile, Upright, View};
use bs_diagnostic::{Diagnostic, Result};

enum Subject {
    /// A small model has a diagram above its profile.
    Chain(Profile, Option<Diagram>),
    Mesh(Mesh, Upright),
}

pub struct Animation {
    subject: Subject,
    times: Vec<f64>,
    frames: Vec<Vec<f64>>,
}

impl Animation {
    /// How many evenly spaced frames to push.
    pub const FRAMES: usize = 120;

    pub fn new(model: &Model) -> Animation {
        let subject = match model.network.dimensions {
            1 => Subject::Chain(
                Profile::new(model),
                Diagram::shows_all_of(&model.network).then(|| Diagram::new(model, false)),
            ),
            _ => Subject::Mesh(Mesh::new(model), Upright::of(&model.network)),
        };
        Animation { subject, times: Vec::new(), frames: Vec::new() }
    }

    /// The bodies whose displacement a frame needs: a few thousand at most.
    pub fn bodies(&self) -> &[usize] {
        match &self.subject {
            Subject::Chain(profile, _) => &profile.bodies,
            Subject::Mesh(mesh, _) => &mesh.bodies,
        }
    }

    /// `displacements` holds those of each of `bodies` in turn, one for each axis.
    pub fn push_frame(&mut self, t: f64, displacements: &[f64]) {
        self.times.push(t);
        self.frames.push(displacements.to_vec());
    }

    pub fn write(&self, path: &Path, title: &str, style: &Style) -> Result<()> {
        if self.frames.is_empty() {
            return Err(Diagnostic::failure(
                format!("no step was taken, so {} would have no frames", path.display()),
                "",
            ));
        }
        match &self.subject {
            Subject::Chain(profile, diagram) => {
                self.write_chain(path, profile, diagram.as_ref(), title, style)
            }
            Subject::Mesh(mesh, upright) => self.write_mesh(path, mesh, *upright, title, style),
        }
    }

    fn displacements(&self) -> Extent {
        Extent::of(self.frames.iter().flatten().copied())
    }

    fn write_chain(
        &self,
        path: &Path,
        profile: &Profile,
        diagram: Option<&Diagram>,
        title: &str,
        style: &Style,
    ) -> Result<()> {
        let y = Axis { least: self.displacements(), ..Axis::new("displacement") };
        let legend = profile.series(&vec![f64::NAN; profile.bodies.len()]);
        let graph = Panel::new(profile.axis.clone(), y, legend);
        let mut figure = Figure::stack(diagram.map(|_| Panel::bare()).into_iter().chain([graph]).collect());
        figure.page[1] = diagram.map_or(450.0, |diagram| 120.0 + 2.0 * diagram.size()[1].clamp(150.0, 300.0));
        let (stage, frames) = set_stage(figure, title, style);
        let (top, graph) = (frames[0], frames[frames.len() - 1]);
        let travel =
            diagram.map_or(0.0, |diagram| diagram.travel(top.area, self.frames.iter().map(Vec::as_slice)));
        self.film(path, &stage, &top, |canvas, u| {
            graph.draw(canvas, &profile.series(u));
            if let Some(diagram) = diagram {
                diagram.draw(canvas, top.area, &u.iter().map(|u| u * travel).collect::<Vec<_>>());
            }
        })
    }

    fn write_mesh(
        &self,
        path: &Path,
        mesh: &Mesh,
        upright: Upright,
        title: &str,
        style: &Style,
    ) -> Result<()> {
        let (factor, note) = magnification(mesh, self.displacements().magnitude());
        let places = |u: &[f64]| -> Vec<Place> { Mesh::displaced(&mesh.rest, u, factor) };
        let view = View::new(upright, self.frames.iter().flat_map(|u| places(u)));
        let mut figure = mesh_figure(mesh, &view, 0.0);
        figure.notes.extend(note);
        let (mut stage, frames) = set_stage(figure, title, style);
        view.draw_box(&mut stage, &frames[0], true);
        self.film(path, &stage, &frames[0], |canvas, u| {
            mesh.draw(canvas, &Mesh::on_page(&places(u), &view, &frames[0]))
        })
    }

    /// Draws each frame on a copy of `stage`, with the clock over the right of `top`.
    fn film(
        &self,
        path: &Path,
        stage: &Canvas,
        top: &Frame,
        draw: impl Fn(&mut Canvas, &[f64]),
    ) -> Result<()> {
        let gap = Extent::of(self.times.iter().copied()).length() / self.times.len() as f64;
        let clocks: Vec<String> = self.times.iter().map(|&t| format!("t = {}", steadily(t, gap))).collect();
        let corner = [top.area.right - font::widest(&clocks, NORMAL), top.area.top - 11.0];
        let frames = self.frames.iter().zip(&clocks).map(|(u, clock)| {
            let mut canvas = stage.clone();
            canvas.text(clock, corner, Align::Start, NORMAL, INK);
            draw(&mut canvas, u);
            canvas
        });
        write_gif(path, frames)
    }
}

/// What all frames share. It has fewer pixels than a still picture, to keep the file small.
fn set_stage(figure: Figure, title: &str, style: &Style) -> (Canvas, Vec<Frame>) {
    Figure { zoom: 1.0, ..figure }.draw(title, style)
}
