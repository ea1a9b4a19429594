//! From a source to bodies, springs and loads: chains, grids, lattices, tables, then single entries.

mod among;
mod angles;
mod bending;
mod blueprint;
mod cells;
mod census;
mod chain;
mod draft;
mod entries;
mod finish;
mod grid;
mod inputs;
mod lattice;
mod laws;
mod limits;
mod loads;
mod mesh;
mod need;
mod obstacles;
mod on_site;
mod periodic;
mod points;
mod potentials;
mod reader;
mod record_scale;
mod remarks;
mod shapes;
mod slots;
mod table;
mod tensions;
mod tethers;

use std::sync::Arc;

use bs_diagnostic::Result;
use bs_physics::{Field, Network, Setting, Spans};
pub use inputs::find_input;
pub use need::{Need, memory_needed, memory_to_list_columns, need_of_run};

use self::draft::Draft;
pub(crate) use self::draft::Purpose;
pub(crate) use self::periodic::note_on_tie;
use self::reader::Reader;
use self::slots::RAYLEIGH;
use crate::model::{Model, Overrides, Setup};
use crate::scope::Scope;
use crate::source::Source;

/// Nonzero for the bodies and the springs that take part in Rayleigh damping.
pub(crate) struct Damped {
    pub(crate) bodies: Field,
    pub(crate) springs: Field,
}

/// The model before its set-up solves, and without Rayleigh's terms.
pub(crate) fn expand(source: &Source, scope: Arc<Scope>, purpose: Purpose) -> Result<(Model, Damped)> {
    let bodies = census::Census::take(source, &scope)?.bodies;
    if purpose == Purpose::Cell && bodies > limits::MOST_BODIES_OF_CELL {
        return Err(limits::too_large_a_cell(bodies));
    }
    let root = source.root();
    let dimensions = census::dimensions(&root, &scope)?;
    let model_box = cells::read_box(&root, &scope, dimensions)?;
    let mut draft = Draft::new(Reader::new(source, &scope, dimensions), model_box, purpose);
    draft.gather()?;

    let (initial, held, wholly_held) = draft.finish_motion()?;
    let at = draft.take_places();
    draft.join_nearest_images(&at)?;
    draft.add_angles(&root, &at)?;
    let contacts = draft.add_obstacles(&root, &at, &initial)?;
    let damped =
        Damped { bodies: draft.bodies.take(RAYLEIGH, 1.0), springs: draft.springs.take(RAYLEIGH, 1.0) };
    let mut forces = Vec::new();
    root.entries("force").try_for_each(|entry| draft.add_forces(&entry, &wholly_held, &mut forces))?;
    let mut network = Network {
        dimensions,
        bodies: draft.finish_bodies(&wholly_held)?,
        springs: draft.finish_springs(&at, &initial)?,
        held,
        gravity: root.get("gravity").map_or(Ok([0.0; 3]), |gravity| draft.reader.vector(&gravity))?,
        ground: draft.reader.ground()?,
        forces,
        seed: scope.seed,
        ..Network::default()
    };
    contacts.iter().for_each(|contacts| obstacles::place_contacts(&mut network.springs, &at, contacts));
    draft.check_tethers(&network, &initial)?;
    let title = root.get("title").map(|title| title.text().map(String::from)).transpose()?;
    let Draft { names, images, lattices, meshes, periods, laid_out, mut notes, reader, .. } = draft;
    notes.extend(reader.frozen_noise.into_inner());
    let inputs = reader.inputs.into_inner().into_names();
    network.inputs = vec![Setting::default(); inputs.len()];
    Ok((
        Model {
            title,
            network,
            initial,
            at,
            images,
            obstacles: contacts.into_iter().map(|(obstacle, ..)| obstacle).collect(),
            names,
            inputs,
            lattices,
            meshes,
            periods,
            laid_out: laid_out.into_iter().collect(),
            setup: Setup::default(),
            notes,
            dragged: Spans::default(),
            damped_yielding: Spans::default(),
            source: source.clone(),
            scope,
        },
        damped,
    ))
}

impl Model {
    /// What `build` would make of `source`, which is like this model's own: see `Source::likeness_in_structure`.
    pub fn with_ground_of(&self, source: &Source, overrides: &Overrides) -> Result<Model> {
        let scope = source.scope(overrides.seed)?;
        let reader = Reader::new(source, &scope, self.network.dimensions);
        let ground = reader.ground()?;
        let mut model = self.clone();
        model.network.ground = ground;
        model.source = source.clone();
        model.scope = scope;
        Ok(model)
    }
}

impl Draft<'_> {
    fn gather(&mut self) -> Result<()> {
        let source = self.reader.source;
        let root = source.root();
        root.entries("chain").try_for_each(|chain| self.add_chain(&chain))?;
        root.entries("grid").try_for_each(|grid| self.add_grid(&grid))?;
        root.entries("lattice").try_for_each(|lattice| self.add_lattice(&lattice))?;
        root.entries("mesh").try_for_each(|mesh| self.add_mesh(&mesh))?;
        source.table("body_table")?.map_or(Ok(()), |sheet| self.add_body_table(sheet))?;
        let singles = self.add_bodies(&root)?;
        if self.names.body_count() == 0 {
            return Err(root.error(
                "the model has no bodies",
                "add a [[chain]], a [[grid]], a [[lattice]], a [[body]] or a body_table",
            ));
        }
        source.table("spring_table")?.map_or(Ok(()), |sheet| self.add_spring_table(sheet))?;
        self.add_springs(&root)?;
        self.note_lone_body(&singles);
        Ok(())
    }
}
