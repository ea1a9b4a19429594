//! The bodies and springs that the entries so far have made.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::Range;

use bs_diagnostic::{Diagnostic, Result};
use bs_physics::{Angles, Ends, Gauge};

use super::reader::Reader;
use super::slots::{Origin, Origins, Values, body_slots, spring_slots};
use crate::geometry::{Bundle, Lattice, Periods, PlacedMesh};
use crate::names::{Names, Search};
use crate::words::quoted;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// To run the model, or to solve it.
    Whole,
    /// The same, once a server has expanded it, and so has shown that it fits in memory.
    Again,
    /// To take it as one cell of an endless lattice. A spring may then join a body to its own image.
    Cell,
}

pub(super) struct Draft<'a> {
    pub(super) purpose: Purpose,
    pub(super) reader: Reader<'a>,
    pub(super) names: Names,
    pub(super) search: Search,
    pub(super) bodies: Values,
    pub(super) springs: Values,
    pub(super) ends: Ends,
    /// See `Model::images`.
    pub(super) images: BTreeMap<usize, [f64; 3]>,
    pub(super) lattices: Vec<Lattice>,
    pub(super) meshes: Vec<PlacedMesh>,
    pub(super) model_box: Periods,
    /// See `Model::periods`.
    pub(super) periods: Result<Periods>,
    /// Whether a spring that is given by its ends joins the nearest images.
    pub(super) joins_images: bool,
    /// See `Model::laid_out`.
    pub(super) laid_out: Vec<Range<usize>>,
    /// The springs that are meant to have equal spans.
    pub(super) bundles: Vec<Bundle>,
    /// The terms of each spring that has `across`.
    pub(super) sums: BTreeMap<usize, Vec<(u32, f64)>>,
    pub(super) angles: Angles,
    /// Those of the angles, and of the contacts with obstacles.
    pub(super) gauges: Vec<(Range<usize>, Gauge)>,
    pub(super) body_origins: Origins<'a>,
    pub(super) spring_origins: Origins<'a>,
    pub(super) notes: Vec<Diagnostic>,
}

impl<'a> Draft<'a> {
    pub(super) fn new(reader: Reader<'a>, model_box: Periods, purpose: Purpose) -> Self {
        Draft {
            purpose,
            names: Names::default(),
            search: Search::default(),
            bodies: Values::empty(&body_slots(reader.dimensions)),
            springs: Values::empty(spring_slots(reader.dimensions)),
            ends: Ends::default(),
            images: BTreeMap::new(),
            lattices: Vec::new(),
            meshes: Vec::new(),
            periods: Ok(model_box.clone()),
            joins_images: !model_box.is_empty(),
            model_box,
            laid_out: Vec::new(),
            bundles: Vec::new(),
            sums: BTreeMap::new(),
            angles: Angles::default(),
            gauges: Vec::new(),
            body_origins: Origins::default(),
            spring_origins: Origins::default(),
            notes: Vec::new(),
            reader,
        }
    }

    pub(super) fn note(&mut self, cause: impl Display, cure: impl Display) {
        self.notes.push(Diagnostic::note(cause, cure));
    }

    pub(super) fn append_bodies(&mut self, values: Values, origin: Origin<'a>) {
        self.body_origins.0.push(((self.bodies.len()..self.bodies.len() + values.len()).into(), origin));
        self.bodies.append(values);
    }

    pub(super) fn append_springs(&mut self, values: Values, origin: Origin<'a>) {
        self.spring_origins.0.push(((self.springs.len()..self.springs.len() + values.len()).into(), origin));
        self.springs.append(values);
    }

    /// Adds the ends and the name of one spring. Its values are appended with those of its entry.
    pub(super) fn join(&mut self, from: &str, to: &str, name: Option<&str>) -> Result<()> {
        let ends = [self.names.find_end(from)?, self.names.find_end(to)?];
        if ends[0] == ends[1] {
            return Err(Diagnostic::new(
                format!("a spring cannot join {} to itself", quoted(from)),
                "change from or to",
            ));
        }
        name.map_or(Ok(()), |name| self.names.add_spring(name, self.ends.len()))?;
        self.ends.push(ends[0], ends[1], 1);
        Ok(())
    }
}
