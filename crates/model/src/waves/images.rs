//! Which image of each of its bodies a spring joins. A run needs that only where it measures a distance.

use bs_analysis::Crystal;
use bs_diagnostic::{Diagnostic, Result};
use bs_physics::{Element, Gauge, Network, Program, Vector};

use crate::expand::note_on_tie;
use crate::geometry::{Periods, minus, place_of, plus};
use crate::model::Model;

struct Images<'a> {
    model: &'a Model,
    periods: &'a Periods,
    /// None for a body whose image does not matter.
    places: Vec<Option<Vector>>,
    /// The first spring that has two nearest images, and the first that passes over its nearest.
    tied: Option<usize>,
    overlong: Option<usize>,
}

impl Model {
    /// Refuses a model that does not repeat.
    pub fn cell(&self) -> Result<&Periods> {
        let periods = self.periods.as_ref().map_err(Clone::clone)?;
        if periods.is_empty() {
            let cure = match self.network.dimensions {
                1 => "set periodic = true on its chain, grid or lattice",
                _ => {
                    "give it a box, or set periodic = true on its grid, its lattice, or a chain that has a spacing"
                }
            };
            return Err(Diagnostic::new("the model is not periodic, so it has no bands", cure));
        }
        Ok(periods)
    }

    /// Linearised about its equilibrium, and with notes on any images that may not be the ones meant.
    pub fn crystal(&self) -> Result<(Crystal<'_>, Vec<Diagnostic>)> {
        let periods = self.cell()?;
        let mut images = Images { model: self, periods, places: self.places(), tied: None, overlong: None };
        let name = |body| self.names.body(body);
        let crystal = Crystal::new(&self.network, &self.equilibrium(), &name, &mut |it| images.cells(it))?;
        let tied =
            images.tied.map(|spring| note_on_tie(&self.names.spring(spring, &self.network.springs.ends)));
        let overlong = images.overlong.map(|spring| {
            Diagnostic::note(
                format!("spring {} spans over half a period, and joins no image", self.spring_name(spring)),
                "with a box, every spring joins the nearest images",
            )
        });
        Ok((crystal, tied.into_iter().chain(overlong).collect()))
    }

    /// Whether it has friction, dashpots or `[damping]`, which its bands leave out.
    pub fn has_dampers(&self) -> bool {
        let Network { bodies, springs, .. } = &self.network;
        !(bodies.friction.is_zero() && springs.dashpot.is_zero())
            || self.source.root().get("damping").is_some()
            || self.spring_whose_program(|tension| tension.uses(Program::RATE)).is_some()
    }

    /// In one dimension, a body outside any chain, grid or lattice lies with the first one that it hangs from.
    fn places(&self) -> Vec<Option<Vector>> {
        let network = &self.network;
        if network.dimensions > 1 {
            return (0..network.body_count()).map(|body| Some(place_of(&self.at, body))).collect();
        }
        let is_free = |body: &usize| network.held_at(*body, 0).is_none();
        let mut places = vec![None; network.body_count()];
        for lattice in &self.lattices {
            lattice.bodies().filter(is_free).for_each(|body| places[body] = Some(lattice.site(body)));
        }
        loop {
            let known = places.clone();
            for element in network.elements() {
                let place = element.bodies().find_map(|body| known[body]);
                element.bodies().filter(is_free).for_each(|body| places[body] = places[body].or(place));
            }
            if places == known {
                return places;
            }
        }
    }
}

impl Images<'_> {
    /// For each of its bodies, how many of each period the image lies away.
    fn cells(&mut self, element: &Element) -> Result<Vec<Vector>> {
        let places = Vec::from_iter(element.bodies().map(|body| self.places[body]));
        let images = match (element.arms_at_rest(), element.gauge(), &places[..]) {
            (Some([first, third]), _, &[Some(corner), Some(a), Some(b)]) => {
                vec![[0.0; 3], minus(plus(corner, first), a), minus(plus(corner, third), b)]
            }
            (_, Gauge::Sum(_), _) => self.of_sum(element, &places)?,
            (_, _, &[Some(from), Some(to)]) => vec![[0.0; 3], self.of_far_end(element, minus(to, from))],
            _ => vec![[0.0; 3]; places.len()],
        };
        Ok(images.into_iter().map(|image| self.periods.fractions(image).map(f64::round)).collect())
    }

    /// `way` leads from one of its bodies to the other.
    fn of_far_end(&mut self, element: &Element, way: Vector) -> Vector {
        let (model, spring) = (self.model, element.spring);
        let known = model.images.get(&spring).copied();
        if known.is_some() || model.laid_out.contains(spring) {
            return known.unwrap_or_default();
        }
        let nearest = self.periods.nearest(way);
        if element.strain(|_, _| 0.0).distance.is_some() && !element.is_bearing() {
            self.overlong =
                self.overlong.or((nearest.image != [0.0; 3] && !nearest.is_tied).then_some(spring));
            return [0.0; 3];
        }
        self.tied = self.tied.or(nearest.is_tied.then_some(spring));
        nearest.image
    }

    /// The images that are all nearest to each other.
    fn of_sum(&self, element: &Element, places: &[Option<Vector>]) -> Result<Vec<Vector>> {
        let first = places.iter().flatten().next().copied().unwrap_or_default();
        let ways = Vec::from_iter(places.iter().map(|place| minus(place.unwrap_or(first), first)));
        let images = Vec::from_iter(ways.iter().map(|&way| self.periods.nearest(way).image));
        let moved = Vec::from_iter(ways.iter().zip(&images).map(|(&way, &image)| plus(way, image)));
        let are_nearest = |&a: &Vector, &b: &Vector| {
            let nearest = self.periods.nearest(minus(b, a));
            nearest.image == [0.0; 3] && !nearest.is_tied
        };
        if moved.iter().all(|a| moved.iter().all(|b| are_nearest(a, b))) {
            return Ok(images);
        }
        Err(Diagnostic::new(
            format!(
                "spring {} reaches across half a period or more, so `bands` cannot tell which images it joins",
                self.model.spring_name(element.spring)
            ),
            "raise count, until the cell is over twice as long as that spring",
        ))
    }
}
