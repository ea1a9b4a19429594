//! What a viewer is told of a model, beside its motion.

use bs_model::{Model, Names};
use bs_physics::{Ends, Field, GROUND, Spans, Vector};

pub struct Scene {
    pub(crate) title: Option<String>,
    pub(crate) names: Names,
    /// At rest, one field an axis.
    pub(crate) places: Vec<Field>,
    pub(crate) periods: Vec<Vector>,
    pub(crate) ends: Ends,
    /// The springs that are drawn. The ground and a body's periodic image are no points, so theirs are not.
    pub(crate) lines: Spans,
    pub(crate) can_break: bool,
}

impl Scene {
    /// In one dimension, each grid, lattice or mesh keeps its shape, so that a membrane is a sheet.
    pub fn of(model: &Model) -> Scene {
        Scene::new(model, lay_out)
    }

    /// In one dimension, the bodies stand in a row.
    pub(crate) fn in_a_row(model: &Model) -> Scene {
        Scene::new(model, |model| vec![(0..model.network.body_count()).map(|body| body as f64).collect()])
    }

    fn new(model: &Model, in_one_dimension: fn(&Model) -> Vec<Field>) -> Scene {
        let springs = &model.network.springs;
        let is_drawn = |(spring, ends): &(usize, [u32; 2])| {
            !ends.contains(&GROUND) && !model.images.contains_key(spring)
        };
        let stated = springs.ends.iter().take(model.stated_springs()).enumerate();
        Scene {
            title: model.title.clone(),
            names: model.names.clone(),
            places: if model.at.is_empty() { in_one_dimension(model) } else { model.at.clone() },
            periods: model.periods().to_vec(),
            ends: springs.ends.clone(),
            lines: stated.filter(is_drawn).map(|(spring, _)| spring).collect(),
            can_break: !springs.breakable().is_empty(),
        }
    }

    pub(crate) fn body_count(&self) -> usize {
        self.places[0].len()
    }
}

/// Bodies that have no site follow along x, one unit apart.
fn lay_out(model: &Model) -> Vec<Field> {
    let mut places = model.sites();
    let free = places[0].iter().fold(0.0, |free, x| f64::max(free, x + 1.0));
    for other in 0..model.network.body_count() - places[0].len() {
        places.iter_mut().zip([free + other as f64, 0.0, 0.0]).for_each(|(axis, value)| axis.push(value));
    }
    places
}
