//! A run as a GIF, with a clock and with axes that hold the whole motion; or one frame of it, as a still picture.

use std::path::Path;

use bs_diagnostic::{Diagnostic, Result};
use bs_formats::output::write_atomically;
use bs_model::Model;
use tiny_skia::Pixmap;

use crate::canvas::colour::{INK, RGBColor};
use crate::canvas::font::{self, NORMAL};
use crate::canvas::{Canvas, HPos, gif};
use crate::figure::numbers::{rounded, to_resolution};
use crate::figure::{Axis, Extent, Figure, Frame, Layers, Panel};
use crate::quantity::{Quantity, Sight};
use crate::shapes::{MOST_IN_A_STILL, gather, magnification};
use crate::structure::{Diagram, Net, Pose, Profile, Scene};
use crate::style::Style;

/// How many numbers a frame of a film may keep.
const FRAME_NUMBERS: usize = 160_000;
/// A look at more bodies than this costs less as a look at all, if they are a good share of them.
const MOST_LOOKED_AT: usize = 4000;

enum Subject {
    /// A small model has a diagram above its profile.
    Chain(Box<Profile>, Option<Box<Diagram>>),
    Net(Box<Net>),
}

impl Subject {
    fn bodies(&self) -> &[usize] {
        match self {
            Subject::Chain(profile, _) => &profile.bodies,
            Subject::Net(net) => &net.bodies,
        }
    }
}

struct Target<'a> {
    path: &'a Path,
    title: &'a str,
    style: &'a Style,
}

/// What a frame keeps of a sight.
struct Still {
    t: f64,
    /// Each body's displacement in turn, unless only its value is drawn.
    u: Vec<f64>,
    values: Vec<f64>,
    broken_links: Vec<u32>,
    broken_springs: usize,
}

pub struct Animation {
    subject: Subject,
    quantity: Option<Quantity>,
    dimensions: usize,
    is_film: bool,
    sees_all: bool,
    frames: Vec<Still>,
}

impl Animation {
    /// How many evenly spaced frames a film has.
    pub const FRAMES: usize = 120;

    pub fn film(model: &Model, quantity: Option<Quantity>) -> Result<Animation> {
        let numbers = if model.network.dimensions == 1 { 1 } else { model.network.dimensions + 1 };
        Animation::new(model, quantity, FRAME_NUMBERS / numbers, true)
    }

    /// It is given one frame.
    pub fn still(model: &Model, quantity: Option<Quantity>) -> Result<Animation> {
        Animation::new(model, quantity, MOST_IN_A_STILL, false)
    }

    fn new(
        model: &Model,
        quantity: Option<Quantity>,
        most_bodies: usize,
        is_film: bool,
    ) -> Result<Animation> {
        quantity.map_or(Ok(()), |quantity| quantity.check(model))?;
        let network = &model.network;
        let (subject, is_coloured) = match Net::new(model, most_bodies) {
            Some(net) => {
                let is_coloured = net.needs_colours();
                (Subject::Net(Box::new(net)), is_coloured)
            }
            None => {
                let diagram = Diagram::shows_all_of(network).then(|| Diagram::new(model, false));
                (Subject::Chain(Box::new(Profile::new(model)), diagram.map(Box::new)), true)
            }
        };
        let quantity = quantity.or(is_coloured.then_some(Quantity::Displacement));
        let drawn = subject.bodies().len();
        let sees_all =
            quantity == Some(Quantity::Energy) || drawn > MOST_LOOKED_AT.max(network.body_count() / 10);
        Ok(Animation {
            subject,
            quantity,
            dimensions: network.dimensions,
            is_film,
            sees_all,
            frames: Vec::new(),
        })
    }

    /// The bodies that a sight must have, unless it is all of them.
    pub fn bodies(&self) -> Option<&[usize]> {
        (!self.sees_all).then(|| self.subject.bodies())
    }

    pub fn is_empty(&self) -> bool {
        self.frames.is_empty()
    }

    pub fn push(&mut self, model: &Model, sight: &Sight) {
        let drawn = self.subject.bodies();
        let seen = if self.sees_all { drawn.to_vec() } else { (0..drawn.len()).collect() };
        let all = self.quantity.map(|quantity| quantity.of(model, sight));
        let values = all.map_or_else(Vec::new, |all| match &self.subject {
            Subject::Net(net) if self.quantity == Some(Quantity::Energy) => net.largest(&all),
            _ => seen.iter().map(|&body| all[body]).collect(),
        });
        let (moves, broken_links) = match &self.subject {
            Subject::Chain(_, diagram) => (diagram.is_some(), Vec::new()),
            Subject::Net(net) => (!net.is_membrane, net.links_of(&sight.broken)),
        };
        let u = if moves { gather(&sight.motion.u, &seen) } else { Vec::new() };
        self.frames.push(Still { t: sight.t, u, values, broken_links, broken_springs: sight.broken.len() });
    }

    pub fn write(&self, path: &Path, title: &str, style: &Style) -> Result<()> {
        if self.frames.is_empty() {
            let cause = format!("no step was taken, so {} would have no frames", path.display());
            return Err(Diagnostic::failure(cause, "run for at least one step, or leave out --animate"));
        }
        let values = Extent::of(self.frames.iter().flat_map(|frame| frame.values.iter().copied()));
        let log = style.log_y && matches!(self.subject, Subject::Net(_));
        let bar = self.quantity.map(|quantity| quantity.bar(self.dimensions, values, log));
        let target = Target { path, title, style };
        match &self.subject {
            Subject::Chain(profile, diagram) => self.write_chain(&target, profile, diagram.as_deref(), bar),
            Subject::Net(net) => self.write_net(&target, net, bar),
        }
    }

    fn write_chain(
        &self,
        target: &Target,
        profile: &Profile,
        diagram: Option<&Diagram>,
        bar: Option<Axis>,
    ) -> Result<()> {
        let y = bar.unwrap_or_default();
        let height = diagram.map_or(450.0, |it| 120.0 + 2.0 * it.size()[1].clamp(150.0, 300.0));
        let figure = |still: &Still| {
            let graph = Panel::new(profile.axis.clone(), y.clone(), profile.series(&still.values));
            let mut figure = Figure::grid(diagram.iter().map(|_| Panel::bare()).chain([graph]).collect(), 1);
            figure.page[1] = height;
            figure
        };
        let all = Vec::from_iter(self.frames.iter().map(|still| still.u.clone()));
        let draw = |canvas: &dyn Canvas, top: &Frame, still: &Still| {
            let Some(diagram) = diagram else { return };
            let travel = diagram.travel(top.area, &all);
            diagram.draw(canvas, top.area, &Vec::from_iter(still.u.iter().map(|u| u * travel)));
        };
        self.write_frames(target, &[], figure, |_, _, _| None, draw)
    }

    fn write_net(&self, target: &Target, net: &Net, bar: Option<Axis>) -> Result<()> {
        let largest = Extent::of(self.frames.iter().flat_map(|still| still.u.iter().copied())).magnitude();
        let has_breaks = self.frames.iter().any(|still| still.broken_springs > 0);
        // Magnified fragments would lie on each other.
        let (factor, note) = if has_breaks { (1.0, None) } else { magnification(net, largest) };
        let places = |still: &Still| net.displaced(&net.rest, &still.u, factor);
        let scene = Scene::new(net, self.frames.iter().flat_map(places), bar);
        let pose = |still: &Still| Pose {
            places: places(still),
            values: still.values.clone(),
            broken: still.broken_links.clone(),
        };
        let figure = |still: &Still| {
            let broken =
                has_breaks.then(|| format!("Broken springs, drawn as stubs: {}.", still.broken_springs));
            scene.figure(0.0, note.clone().into_iter().chain(broken))
        };
        self.write_frames(
            target,
            &scene.inks(),
            figure,
            |still, frame, zoom| scene.backdrop(&pose(still), frame, zoom),
            |canvas, frame, still| scene.draw(canvas, &pose(still), frame),
        )
    }

    /// `draw` adds to the first panel, as does the clock.
    fn write_frames(
        &self,
        &Target { path, title, style }: &Target,
        inks: &[RGBColor],
        figure: impl Fn(&Still) -> Figure,
        backdrop: impl Fn(&Still, &Frame, f64) -> Option<Pixmap>,
        draw: impl Fn(&dyn Canvas, &Frame, &Still),
    ) -> Result<()> {
        let gap = Extent::of(self.frames.iter().map(|still| still.t)).length() / self.frames.len() as f64;
        let time = |t| if self.is_film { to_resolution(t, gap) } else { rounded(t, 6) };
        let clocks = Vec::from_iter(self.frames.iter().map(|still| format!("t = {}", time(still.t))));
        let clock_width = font::widest(&clocks, NORMAL);
        let under = |number: usize, frame: &Frame, zoom| backdrop(&self.frames[number], frame, zoom);
        let over = |number: usize, canvas: &dyn Canvas, panels: &[Frame]| {
            let corner = [panels[0].area.right - clock_width, panels[0].headline()];
            canvas.text(&clocks[number], corner, HPos::Left, NORMAL, INK);
            draw(canvas, &panels[0], &self.frames[number]);
        };
        if !self.is_film {
            let layers = Layers {
                under: &|_, frame, zoom| under(0, frame, zoom),
                over: &|canvas, panels| over(0, canvas, panels),
            };
            return figure(&self.frames[0]).save_layers(path, title, style, layers);
        }
        let frame = |number: usize| {
            let layers = Layers {
                under: &|_, frame, zoom| under(number, frame, zoom),
                over: &|canvas, panels| over(number, canvas, panels),
            };
            figure(&self.frames[number]).film_frame(title, style, layers)
        };
        write_atomically(path, |out| gif::write(out, self.frames.len(), inks, frame))
    }
}
