//! The names of a case's bodies, springs and columns, which word its result. Most cases have those of the last.

use std::rc::Rc;

use bs_diagnostic::{Diagnostic, Result};
use bs_model::{Columns, Model, Names, Overrides};
use bs_physics::{Ends, Fault, Gauge, Mode, Network, Scheme, Spans};

use super::faults::explain;

/// The label of a model with more bodies and springs is not worth its memory once its case has ended.
const MOST_KEPT: usize = 10_000;

pub(super) struct Label {
    /// Without the modes.
    pub(super) columns: Columns,
    pub(super) header: Vec<String>,
    /// See `RowLayout::unwatched`.
    pub(super) unwatched: Vec<usize>,
    /// Those that came with the columns.
    notes: Vec<Diagnostic>,
    names: Names,
    ends: Ends,
    traits: Traits,
}

/// What decides, beside names, which columns there are.
#[derive(PartialEq)]
struct Traits {
    dimensions: usize,
    held: Vec<(usize, usize)>,
    bearings: Spans,
    breakable: Spans,
    ground_parts: usize,
}

impl Traits {
    fn of(network: &Network) -> Traits {
        Traits {
            dimensions: network.dimensions,
            held: network.held.iter().map(|held| (held.body, held.axis)).collect(),
            bearings: network.springs.shapes.find(|shape| shape.gauge == Gauge::Shear),
            breakable: network.springs.breakable(),
            ground_parts: network.ground.len(),
        }
    }
}

#[derive(Default)]
pub(super) struct LastLabel(Option<Rc<Label>>);

/// A case's columns, before it has its label.
pub(super) enum Listing {
    Known(Rc<Label>),
    New(Box<Columns>, Vec<Diagnostic>),
}

impl Listing {
    pub(super) fn columns(&self) -> &Columns {
        match self {
            Listing::Known(label) => &label.columns,
            Listing::New(columns, _) => columns,
        }
    }
}

impl LastLabel {
    /// Does the work of `Model::columns`. The modes come apart.
    pub(super) fn columns_of(
        &self,
        model: &mut Model,
        overrides: &Overrides,
    ) -> Result<(Listing, Vec<Mode>)> {
        if let Some(last) = self.0.as_ref().filter(|last| last.fits(model)) {
            model.notes.extend_from_slice(&last.notes);
            return Ok((Listing::Known(last.clone()), Vec::new()));
        }
        let earlier_notes = model.notes.len();
        let mut columns = model.columns(overrides)?;
        let modes = std::mem::take(&mut columns.modes);
        Ok((Listing::New(Box::new(columns), model.notes[earlier_notes..].to_vec()), modes))
    }

    /// Columns with modes depend on more than names, and so are not `reusable`.
    pub(super) fn label(
        &mut self,
        listing: Listing,
        names: Names,
        network: &Network,
        reusable: bool,
    ) -> Rc<Label> {
        let (columns, notes) = match listing {
            Listing::Known(label) => return label,
            Listing::New(columns, notes) => (*columns, notes),
        };
        let ends = network.springs.ends.clone();
        let (header, unwatched) = (columns.header(), columns.layout.unwatched(&columns.columns));
        let label =
            Rc::new(Label { columns, header, unwatched, notes, names, ends, traits: Traits::of(network) });
        self.0 =
            (reusable && network.body_count() + network.spring_count() <= MOST_KEPT).then(|| label.clone());
        label
    }
}

impl Label {
    fn fits(&self, Model { network, names, .. }: &Model) -> bool {
        self.traits == Traits::of(network)
            && self.ends == network.springs.ends
            && self.names == *names
            && self.columns.layout.fits(network)
    }

    pub(super) fn explain(&self, fault: Fault, scheme: &Scheme) -> Diagnostic {
        explain(fault, &self.names, &self.ends, scheme)
    }
}
