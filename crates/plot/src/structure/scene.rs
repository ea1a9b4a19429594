//! A net in its panel. A small one is drawn with lines; surfaces, colours and crowds are painted as an image.

use bs_model::{Model, Obstacle};
use tiny_skia::Pixmap;

use super::camera::Camera;
use super::net::Net;
use super::obstacles;
use super::painting::{self, Painting};
use super::pose::Pose;
use super::view::{Place, View};
use super::wireframe::MOST_IN_DETAIL;
use crate::canvas::Canvas;
use crate::canvas::colour::{FAINT, RGBColor};
use crate::figure::{Axis, Colours, Figure, Frame, Map, Panel, Ticks};

/// The most that are drawn with lines.
const MOST_BODIES: usize = 2500;
const MOST_LINKS: usize = 12_000;

pub(crate) struct Scene<'a> {
    net: &'a Net,
    view: View,
    obstacles: Vec<Obstacle>,
    /// Its `least` holds the values that the poses have.
    bar: Option<Axis>,
    /// Places at which the springs are also drawn in grey.
    ghost: Option<&'a [Place]>,
    /// Whether the panel has scales.
    is_labelled: bool,
}

pub(super) fn has_places(model: &Model) -> bool {
    model.at.iter().any(|places| places.common(0..places.len()).is_none())
}

/// Floors on bearings are often given no places, and would be drawn as one dot.
pub(crate) fn suits_a_net(model: &Model) -> bool {
    let first_with_shape = model.network.springs.shapes.springs().iter().next();
    has_places(model) || first_with_shape.is_none_or(|first| first >= model.stated_springs())
}

impl Net {
    pub(crate) fn is_crowded(&self) -> bool {
        self.bodies.len() > MOST_BODIES || self.links.len() > MOST_LINKS || !self.is_whole()
    }

    /// Whether it is drawn in a plane, and too finely for its motion to show without colours.
    pub(crate) fn needs_colours(&self) -> bool {
        let is_strand = self.links.len() <= self.rest.len();
        self.is_membrane || self.upright.is_none() && self.is_crowded() && !is_strand
    }
}

impl<'a> Scene<'a> {
    /// Wide enough for all of `places`, and for the obstacles near them.
    pub(crate) fn new(
        net: &'a Net,
        places: impl Iterator<Item = Place> + Clone,
        bar: Option<Axis>,
    ) -> Scene<'a> {
        let own = View::new(net.upright, places.clone());
        let mut obstacles = net.obstacles.clone();
        if net.upright.is_some() {
            let spacing = net.spacing();
            obstacles
                .iter_mut()
                .for_each(|it| *it = obstacles::sunken(it, places.clone(), spacing, own.size()));
        }
        let view = own.widened(obstacles.iter().flat_map(|obstacle| obstacles::landmarks(obstacle, &own)));
        Scene { net, view, obstacles, bar, ghost: None, is_labelled: true }
    }

    /// Only where the grey would not be lost in a surface, in colours or in a crowd.
    pub(crate) fn with_ghost(self, places: &'a [Place]) -> Scene<'a> {
        let has_surface = self.is_painted() && !self.net.faces.is_empty();
        let has_room = !(has_surface || self.bar.is_some() || self.net.is_crowded());
        Scene { ghost: has_room.then_some(places), ..self }
    }

    pub(crate) fn has_ghost(&self) -> bool {
        self.ghost.is_some()
    }

    pub(crate) fn without_scales(self) -> Scene<'a> {
        Scene { is_labelled: false, ..self }
    }

    fn is_painted(&self) -> bool {
        let needs_depth = self.net.bodies.len() > MOST_IN_DETAIL || self.net.has_obstacles();
        self.bar.is_some() || self.net.is_crowded() || self.net.upright.is_some() && needs_depth
    }

    pub(crate) fn panel(&self, margin: f64) -> Panel {
        let mut panel = self.view.panel(margin);
        if self.is_labelled {
            panel.map = self.bar.clone().map(Map::key_only);
        } else {
            (panel.x.ticks, panel.y.ticks) = (Ticks::Hidden, Ticks::Hidden);
        }
        panel
    }

    /// Height over width, on paper.
    pub(crate) fn tallness(&self) -> f64 {
        self.view.tallness()
    }

    /// One panel, on a page that suits the net's proportions.
    pub(crate) fn figure(&self, margin: f64, notes: impl IntoIterator<Item = String>) -> Figure {
        let mut figure = Figure::grid(vec![self.panel(self.view.margin().max(margin))], 1);
        let width = if self.bar.is_some() { 590.0 } else { 680.0 };
        figure.page[1] = (150.0 + width * self.view.tallness()).clamp(380.0, 680.0);
        figure.notes.extend(self.net.notes.iter().cloned().chain(notes));
        figure
    }

    /// What goes under the panel's lines and text. `zoom` is the pixels in a page unit.
    pub(crate) fn backdrop(&self, pose: &Pose, frame: &Frame, zoom: f64) -> Option<Pixmap> {
        if !self.is_painted() && self.obstacles.is_empty() {
            return None;
        }
        let (camera, mut image) = Camera::new(&self.view, frame, zoom);
        for edge in self.view.far_edges() {
            let ends = edge.map(|end| camera.spot(end)).map(|[x, y, _]| [x, y, f64::from(f32::MIN)]);
            image.line(ends, 0.8 * camera.per_page_unit, |_| FAINT);
        }
        let paint = if self.net.upright.is_some() { obstacles::paint_solid } else { obstacles::paint_flat };
        self.obstacles.iter().for_each(|obstacle| paint(obstacle, &camera, &mut image));
        if self.is_painted() {
            Painting::new(self.net, pose, &camera, self.colours().as_ref()).paint(&mut image, self.ghost);
        }
        image.finish()
    }

    fn colours(&self) -> Option<Colours> {
        self.bar.clone().map(|bar| Map::key_only(bar).colours())
    }

    /// The colours that a film needs beyond those of lines and text.
    pub(crate) fn inks(&self) -> Vec<RGBColor> {
        let mut inks = if self.net.has_obstacles() { obstacles::inks() } else { Vec::new() };
        if self.is_painted() {
            inks.extend(painting::inks(self.colours().as_ref(), self.net.upright.is_some()));
        }
        inks
    }

    /// What goes over the backdrop.
    pub(crate) fn draw(&self, canvas: &dyn Canvas, pose: &Pose, frame: &Frame) {
        self.draw_box(canvas, frame);
        if !self.is_painted() {
            self.net.draw(canvas, pose, self.ghost, &|place| frame.place(self.view.project(place)));
        }
    }

    /// The same at rest, with the forces, and with names, coils and dashpots if there is room.
    pub(crate) fn draw_as_understood(&self, canvas: &dyn Canvas, model: &Model, frame: &Frame) {
        self.draw_box(canvas, frame);
        let points = self.view.on_page(&self.net.rest, frame);
        if !self.is_painted() || self.net.bodies.len() <= MOST_IN_DETAIL {
            self.net.draw_as_understood(canvas, model, &points);
        }
        self.net.draw_forces(canvas, model, &self.view, &points);
    }

    /// What the marks of `draw_as_understood` mean.
    pub(crate) fn key(&self) -> impl Iterator<Item = String> {
        let obstacles = self.net.has_obstacles().then(|| "Obstacles are beige.".to_owned());
        self.net.support_key(!self.is_painted()).chain(obstacles)
    }

    fn draw_box(&self, canvas: &dyn Canvas, frame: &Frame) {
        for edge in self.view.far_edges().into_iter().filter(|_| !self.is_painted()) {
            canvas.line(&self.view.on_page(&edge, frame), FAINT, 0.8);
        }
        if self.is_labelled {
            self.view.draw_scales(canvas, frame);
        }
    }
}
