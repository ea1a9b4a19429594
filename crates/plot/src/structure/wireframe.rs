//! A small net as lines, dots and names.

use bs_model::Model;

use super::net::Net;
use super::pose::Pose;
use super::support::Support;
use super::symbols;
use super::view::{Place, View};
use crate::canvas::colour::{BLUE, FAINT, INK, RED, WHITE};
use crate::canvas::font::{self, SMALL};
use crate::canvas::{Area, Canvas, HPos, Point, distance};
use crate::figure::evenly;

/// So few bodies are drawn as dots.
const MOST_DOTS: usize = 300;
/// So few bodies and springs are drawn with names and coils.
pub(super) const MOST_IN_DETAIL: usize = 30;
const SHORTEST_COIL: f64 = 50.0;

impl Net {
    fn line_width(&self) -> f64 {
        if self.bodies.len() <= MOST_DOTS && self.links.len() <= MOST_DOTS { 1.5 } else { 0.8 }
    }

    /// `ghost` has other places, at which the springs are drawn in grey.
    pub(super) fn draw(
        &self,
        canvas: &dyn Canvas,
        pose: &Pose,
        ghost: Option<&[Place]>,
        on_page: &dyn Fn(Place) -> Point,
    ) {
        let width = self.line_width();
        if let Some(places) = ghost {
            self.links
                .iter()
                .for_each(|link| canvas.line(&link.map(|end| on_page(places[end as usize])), FAINT, width));
        }
        let points = Vec::from_iter(pose.places.iter().map(|&place| on_page(place)));
        pose.whole_links(self)
            .for_each(|link| canvas.line(&link.map(|end| points[end as usize]), BLUE, width));
        self.draw_bodies(canvas, &points);
        pose.stubs(self).for_each(|stub| canvas.line(&stub.map(on_page), RED, width + 1.0));
    }

    fn draw_bodies(&self, canvas: &dyn Canvas, points: &[Point]) {
        let radius =
            (14.0 / (points.len() as f64).sqrt()).clamp(1.8, 5.0) * (canvas.area().width() / 800.0).min(1.0);
        let mut linked = vec![false; points.len()];
        self.links.as_flattened().iter().for_each(|&end| linked[end as usize] = true);
        for point in self.grounded().filter(|_| points.len() <= MOST_DOTS).map(|body| points[body]) {
            canvas.dot(point, INK, radius + 3.6);
            canvas.dot(point, WHITE, radius + 2.2);
        }
        for ((&point, support), linked) in points.iter().zip(&self.supports).zip(linked) {
            let square = Area::around(point, 2.0 * radius + 2.0, 2.0 * radius + 2.0);
            match support {
                Support::Free if points.len() > MOST_DOTS && linked => {}
                Support::Free => canvas.dot(point, BLUE, radius),
                Support::Fixed => canvas.block(square, INK),
                Support::Moved => canvas.block(square, RED),
                Support::Roller => {
                    canvas.block(square, WHITE);
                    canvas.outline(square, INK, 1.2);
                }
            }
        }
        for &image in &points[self.bodies.len()..] {
            canvas.dot(image, BLUE, radius);
            canvas.dot(image, WHITE, 0.6 * radius);
        }
    }

    fn grounded(&self) -> impl Iterator<Item = usize> + '_ {
        self.links.iter().filter(|[from, to]| from == to).map(|&[body, _]| body as usize)
    }

    /// What the squares and hollow dots mean, for those that there are.
    pub(super) fn support_key(&self, has_dots: bool) -> impl Iterator<Item = String> {
        let meanings = [
            (Support::Fixed, "Black squares are fixed."),
            (Support::Roller, "Hollow squares are rollers."),
            (Support::Moved, "Orange squares are moved."),
        ];
        let present = meanings.into_iter().filter(|(support, _)| self.supports.contains(support));
        let images = (has_dots && !self.images.is_empty()).then_some("Hollow dots are periodic images.");
        let has_rings = has_dots && self.rest.len() <= MOST_DOTS && self.grounded().next().is_some();
        let rings = has_rings.then_some("Ringed bodies have springs to the ground.");
        present.map(|(_, words)| words).chain(rings).chain(images).map(String::from)
    }

    /// At rest, and with names, coils and dashpots if there is room.
    pub(super) fn draw_as_understood(&self, canvas: &dyn Canvas, model: &Model, points: &[Point]) {
        let ends = self.links.iter().map(|link| link.map(|end| points[end as usize]));
        let roomy = ends.clone().all(|[from, to]| from == to || distance(from, to) >= SHORTEST_COIL);
        if roomy && self.notes.is_empty() && self.bodies.len().max(self.links.len()) <= MOST_IN_DETAIL {
            for (spring, ends) in ends.enumerate().filter(|(_, [from, to])| from != to) {
                symbols::connector(canvas, ends, symbols::Parts::of(&model.network, spring), 0.7);
            }
            for (point, &body) in self.bodies.iter().chain(&self.images).enumerate() {
                self.draw_name(canvas, &model.names.body(body), point, points);
            }
        } else {
            ends.for_each(|ends| canvas.line(&ends, BLUE, self.line_width()));
        }
        self.draw_bodies(canvas, points);
    }

    /// On the side of the body that is furthest from its springs.
    fn draw_name(&self, canvas: &dyn Canvas, name: &str, body: usize, points: &[Point]) {
        const SIDES: [Point; 6] =
            [[0.0, -15.0], [-10.0, -12.0], [10.0, -12.0], [-10.0, 12.0], [10.0, 12.0], [0.0, 17.0]];
        let (here, name) = (points[body], font::fit(name, SMALL, 80.0));
        let links = self.links.iter().filter(|link| link.contains(&(body as u32)));
        let others = links.flatten().filter(|&&end| end as usize != body);
        let stubs: Vec<Point> =
            others.map(|&end| symbols::along(here, points[end as usize])(15.0, 0.0)).collect();
        let clearance = |side: &Point| {
            let spot = [here[0] + side[0], here[1] + side[1]];
            stubs.iter().map(|&stub| distance(stub, spot)).fold(13.0, f64::min)
        };
        let [dx, dy] =
            SIDES.into_iter().rev().max_by(|a, b| clearance(a).total_cmp(&clearance(b))).unwrap_or(SIDES[0]);
        let x = here[0] + dx * (0.7 + font::width(&name, SMALL) / 20.0);
        canvas.text(&name, [x, here[1] + dy], HPos::Center, SMALL, INK);
    }

    pub(super) fn draw_forces(&self, canvas: &dyn Canvas, model: &Model, view: &View, points: &[Point]) {
        for force in model.network.forces.iter().take(MOST_DOTS) {
            let mut pushed = Vec::from_iter(force.bodies.iter().filter_map(|body| self.knot_of.get(body)));
            pushed.dedup();
            let length = symbols::sense(force) * if pushed.len() > MOST_IN_DETAIL { 14.0 } else { 34.0 };
            let [across, up] = view.project(force.direction).map(|part| length * part);
            for rank in evenly(pushed.len(), MOST_DOTS) {
                let [x, y] = points[*pushed[rank] as usize];
                symbols::arrow(canvas, [x, y], [x + across, y - up]);
            }
        }
    }
}
