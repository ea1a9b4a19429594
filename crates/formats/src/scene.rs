//! What a viewer is told of a model, beside its motion.

use bs_model::{Lattice, Model, Names};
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

/// Side by side along x, one unit apart: the chains, grids, lattices and meshes, and then each other body.
fn lay_out(model: &Model) -> Vec<Field> {
    let mut places = Vec::from_iter(model.sites().into_iter().map(Field::into_vec));
    let meshes = model.meshes.iter().map(|it| it.first..it.first + it.mesh.vertices.len());
    let others = (places[0].len()..model.network.body_count()).map(|body| body..body + 1);
    places.iter_mut().for_each(|axis| axis.resize(model.network.body_count(), 0.0));
    let mut free = None;
    for bodies in model.lattices.iter().map(Lattice::bodies).chain(meshes).chain(others) {
        let x = &mut places[0][bodies];
        let shift = free.map_or(0.0, |free: f64| free - x.iter().copied().fold(f64::MAX, f64::min));
        x.iter_mut().for_each(|x| *x += shift);
        free = x.iter().map(|x| x + 1.0).reduce(f64::max).or(free);
    }
    places.into_iter().map(Field::from).collect()
}

/// One body's, with zero on the axes that the model lacks.
pub(crate) fn vector(fields: &[Field], body: usize) -> Vector {
    std::array::from_fn(|axis| fields.get(axis).map_or(0.0, |field| field.get(body)))
}
