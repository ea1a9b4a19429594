//! From a source to bodies, springs and loads: chains, grids, tables, then single entries.

mod census;
mod chain;
mod entries;
mod finish;
mod grid;
mod laws;
mod loads;
mod reader;
mod slots;
mod table;

use bs_physics::{Ends, Field, GROUND, Network};
pub use census::memory_needed;
use reader::Reader;
pub(crate) use slots::combine;
use slots::{Origin, Origins, RAYLEIGH, SPRING_SLOTS, Values, body_slots};

use crate::names::Names;
use crate::scope::Scope;
use crate::source::Source;
use crate::words::quoted;
use crate::{Model, Setup};
use bs_diagnostic::{Diagnostic, Result};

/// Nonzero for the bodies and the springs that take part in Rayleigh damping.
pub(crate) struct Damped {
    pub(crate) bodies: Field,
    pub(crate) springs: Field,
}

struct Draft<'a> {
    reader: Reader<'a>,
    names: Names,
    bodies: Values,
    springs: Values,
    ends: Ends,
    body_origins: Origins<'a>,
    spring_origins: Origins<'a>,
    notes: Vec<String>,
}

/// The model before its set-up solves, and without Rayleigh's terms.
pub(crate) fn expand(source: &Source, scope: Scope) -> Result<(Model, Damped)> {
    census::Census::take(source, &scope)?;
    let root = source.root();
    let dimensions = census::dimensions(&root, &scope)?;
    let mut draft =
        Draft::new(Reader { source, scope: &scope, dimensions, signals: Vec::new(), programs: Vec::new() });
    draft.gather()?;

    let damped =
        Damped { bodies: draft.bodies.take(RAYLEIGH, 1.0), springs: draft.springs.take(RAYLEIGH, 1.0) };
    let (initial, held, wholly_held) = draft.finish_motion()?;
    let at = draft.take_places();
    let mut forces = Vec::new();
    root.entries("force").try_for_each(|entry| draft.add_forces(&entry, &wholly_held, &mut forces))?;
    let network = Network {
        dimensions,
        bodies: draft.finish_bodies(&wholly_held)?,
        springs: draft.finish_springs(&at, &initial)?,
        held,
        gravity: root.get("gravity").map_or(Ok([0.0; 3]), |gravity| draft.reader.vector(&gravity))?,
        ground: root.get("ground").map(|ground| draft.ground(&ground)).transpose()?,
        forces,
        programs: draft.reader.programs,
        seed: scope.seed,
    };
    let title = root.get("title").map(|title| title.text().map(String::from)).transpose()?;
    let (names, notes, setup) =
        (draft.names, draft.notes.iter().map(|note| Diagnostic::note(note, "")).collect(), Setup::default());
    Ok((Model { title, network, initial, at, names, setup, notes, source: source.clone(), scope }, damped))
}

impl<'a> Draft<'a> {
    fn new(reader: Reader<'a>) -> Self {
        Draft {
            names: Names::default(),
            bodies: Values::empty(&body_slots(reader.dimensions)),
            springs: Values::empty(&SPRING_SLOTS),
            ends: Ends::default(),
            body_origins: Origins::default(),
            spring_origins: Origins::default(),
            notes: Vec::new(),
            reader,
        }
    }

    fn gather(&mut self) -> Result<()> {
        let source = self.reader.source;
        let root = source.root();
        root.entries("chain").try_for_each(|chain| self.add_chain(&chain))?;
        root.entries("grid").try_for_each(|grid| self.add_grid(&grid))?;
        source.table("body_table")?.map_or(Ok(()), |sheet| self.add_body_table(sheet))?;
        let singles = self.add_bodies(&root)?;
        if self.names.body_count() == 0 {
            return Err(root.error(
                "the model has no bodies",
                "add a [[chain]], a [[grid]], a [[body]] or a body_table",
            ));
        }
        source.table("spring_table")?.map_or(Ok(()), |sheet| self.add_spring_table(sheet))?;
        self.add_springs(&root)?;
        self.note_lone_body(&singles);
        Ok(())
    }

    fn append_bodies(&mut self, values: Values, origin: Origin<'a>) {
        self.body_origins.0.push(((self.bodies.len()..self.bodies.len() + values.len()).into(), origin));
        self.bodies.append(values);
    }

    fn append_springs(&mut self, values: Values, origin: Origin<'a>) {
        self.spring_origins.0.push(((self.springs.len()..self.springs.len() + values.len()).into(), origin));
        self.springs.append(values);
    }

    /// Adds the ends and the name of one spring. Its values are appended with those of its entry.
    fn join(&mut self, from: &str, to: &str, name: Option<&str>) -> Result<()> {
        let ends = [self.names.find_end(from)?, self.names.find_end(to)?];
        if ends[0] == ends[1] {
            return Err(Diagnostic::new(
                format!("a spring cannot join {} to itself", quoted(from)),
                "change from or to",
            ));
        }
        if ends.contains(&GROUND) && self.reader.dimensions > 1 {
            let cure = "add a body with fixed = true and a place, and join the spring to that";
            return Err(Diagnostic::new("a spring can reach \"ground\" only in one dimension", cure));
        }
        name.map_or(Ok(()), |name| self.names.add_spring(name, self.ends.len()))?;
        self.ends.push(ends[0], ends[1], 1);
        Ok(())
    }
}
