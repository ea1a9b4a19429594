//! A run as a GIF, with a clock and with axes that hold the whole motion.

use std::path::Path;

use bs_diagnostic::{Diagnostic, Result};
use bs_formats::output::write_atomically;
use bs_model::Model;

use crate::canvas::colour::INK;
use crate::canvas::font::{self, NORMAL};
use crate::canvas::{Canvas, HPos, gif};
use crate::figure::numbers::to_resolution;
use crate::figure::{Axis, Extent, Figure, Frame, Panel};
use crate::shapes::{magnification, mesh_figure};
use crate::structure::{Diagram, Mesh, Profile, View, upright};
use crate::style::Style;

enum Subject {
    /// A small model has a diagram above its profile.
    Chain(Profile, Option<Diagram>),
    Mesh(Mesh, Option<[usize; 3]>),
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
            _ => Subject::Mesh(Mesh::new(model), upright(&model.network)),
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
            let cause = format!("no step was taken, so {} would have no frames", path.display());
            return Err(Diagnostic::failure(cause, "run for at least one step, or leave out --animate"));
        }
        let displacements = Extent::of(self.frames.iter().flatten().copied());
        match &self.subject {
            Subject::Chain(profile, diagram) => {
                let y = Axis { least: displacements, ..Axis::new("displacement") };
                let height =
                    diagram.as_ref().map_or(450.0, |it| 120.0 + 2.0 * it.size()[1].clamp(150.0, 300.0));
                let figure = |u: &[f64]| {
                    let graph = Panel::new(profile.axis.clone(), y.clone(), profile.series(u));
                    let mut figure =
                        Figure::grid(diagram.iter().map(|_| Panel::bare()).chain([graph]).collect(), 1);
                    figure.page[1] = height;
                    figure
                };
                self.film(path, title, style, figure, |canvas, top, u| {
                    let Some(diagram) = diagram else { return };
                    let travel = diagram.travel(top.area, &self.frames);
                    diagram.draw(canvas, top.area, &Vec::from_iter(u.iter().map(|u| u * travel)));
                })
            }
            Subject::Mesh(mesh, upright) => {
                let (factor, note) = magnification(mesh, displacements.magnitude());
                let places = |u: &[f64]| mesh.displaced(&mesh.rest, u, factor);
                let view = View::new(*upright, self.frames.iter().flat_map(|u| places(u)));
                let figure = |_: &[f64]| mesh_figure(mesh, &view, 0.0, note.clone());
                self.film(path, title, style, figure, |canvas, frame, u| {
                    view.draw_box(canvas, frame, true);
                    mesh.draw(canvas, &view.on_page(&places(u), frame));
                })
            }
        }
    }

    /// Both closures are given a frame's displacements. `draw` adds to the first panel, as does the clock.
    fn film(
        &self,
        path: &Path,
        title: &str,
        style: &Style,
        figure: impl Fn(&[f64]) -> Figure,
        draw: impl Fn(&dyn Canvas, &Frame, &[f64]),
    ) -> Result<()> {
        let gap = Extent::of(self.times.iter().copied()).length() / self.times.len() as f64;
        let clocks = Vec::from_iter(self.times.iter().map(|&t| format!("t = {}", to_resolution(t, gap))));
        let clock_width = font::widest(&clocks, NORMAL);
        let frame = |number: usize| {
            figure(&self.frames[number]).film_frame(title, style, &|canvas, panels| {
                let corner = [panels[0].area.right - clock_width, panels[0].headline()];
                canvas.text(&clocks[number], corner, HPos::Left, NORMAL, INK);
                draw(canvas, &panels[0], &self.frames[number]);
            })
        };
        write_atomically(path, |out| gif::write(out, self.frames.len(), frame))
    }
}
