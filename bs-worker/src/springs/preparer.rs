//! Prepares one case after another, within the memory that it is granted. Each takes over what it can from the last.

use bs_diagnostic::{Diagnostic, Place, Result, limit_reservations};
use bs_model::{Likeness, Model, Source, memory_needed, memory_to_list_columns};
use bs_protocol::{BATCH_BYTES, Grant, SMALL_CASE_BYTES, SweepModel, Variant, Want};

use super::label::LastLabel;
use super::prepared::{Footprint, Prepared};

const SOLVE_TOO_LARGE: &str = "this solve is too large for a worker";

pub(super) struct Preparer {
    model: SweepModel,
    /// That of the latest case.
    source: Source,
    has_solves: bool,
    /// The last digits of a solve depend on the processor, so only the server's machine may make one.
    may_solve: bool,
    /// Known from the first case on.
    likeness: Option<Likeness>,
    /// The latest case's key under that.
    structure: Option<Vec<String>>,
    /// A small model of that structure, before its columns and schedule.
    built: Option<(Model, Footprint)>,
    /// In their columns, with the latest case's key under that.
    columns: (Likeness, Option<Vec<String>>),
    last_label: LastLabel,
}

/// Why a case is not prepared.
pub(super) enum Stop {
    Failed(Diagnostic),
    Wants(Want),
}

impl From<Diagnostic> for Stop {
    fn from(error: Diagnostic) -> Stop {
        if error.cause.contains(SOLVE_TOO_LARGE) {
            Stop::Wants(Want::Solves)
        } else {
            Stop::Failed(in_model(error))
        }
    }
}

/// An error with no place of its own lies in the model as a whole.
pub fn in_model(error: Diagnostic) -> Diagnostic {
    error.at(Place::of(&[]))
}

impl Preparer {
    pub(super) fn new(model: SweepModel, may_solve: bool) -> Preparer {
        // Large solves are left to the server, which keeps account of their memory.
        limit_reservations(|bytes, _| match bytes {
            ..=BATCH_BYTES => Ok(Box::new(())),
            _ => Err(Diagnostic::failure(SOLVE_TOO_LARGE, "")),
        });
        // A setting may make one parameter depend on another. One that is at fault fails every case.
        let mut set = model.source.clone();
        set.set(&model.settings).ok();
        Preparer {
            source: model.source.clone(),
            has_solves: model.source.may_need_solves(model.overrides.columns.as_deref()),
            columns: (set.likeness_in_columns(&model.varied, model.overrides.columns.as_deref()), None),
            model,
            may_solve,
            likeness: None,
            structure: None,
            built: None,
            last_label: LastLabel::default(),
        }
    }

    pub(super) fn prepare(&mut self, case: Variant, grant: Grant) -> Result<Prepared, Stop> {
        self.model.apply(&case, &mut self.source)?;
        let likeness =
            self.likeness.get_or_insert_with(|| self.source.likeness_in_structure(&self.model.varied));
        let structure = likeness.key(&case.values);
        let repeats = structure.is_some() && structure == self.structure;
        self.structure = structure;
        let columns = self.columns.0.key(&case.values);
        if columns.is_none() || columns != self.columns.1 {
            self.last_label = LastLabel::default();
        }
        self.columns.1 = columns;
        // A case whose solves come with it must have those of its columns too.
        self.built.take_if(|(built, _)| {
            !repeats || case.solved.as_ref().is_some_and(|solved| solved.0 != built.setup)
        });
        let (model, footprint) = match &self.built {
            Some((built, footprint)) => {
                (built.with_ground_of(&self.source, &self.model.overrides)?, *footprint)
            }
            None => self.build(case, grant)?,
        };
        // Where no two cases are alike, a copy would be wasted.
        if repeats && self.built.is_none() && footprint.to_prepare <= SMALL_CASE_BYTES {
            self.built = Some((model.clone(), footprint));
        }
        Ok(Prepared::new(model, footprint, &self.model.overrides, &mut self.last_label)?)
    }

    fn build(&self, case: Variant, grant: Grant) -> Result<(Model, Footprint), Stop> {
        let (source, overrides) = (&self.source, &self.model.overrides);
        let need = memory_needed(source)?;
        let to_prepare = need.server + memory_to_list_columns(source, overrides.columns.as_deref())?;
        let is_small = to_prepare <= SMALL_CASE_BYTES;
        if self.has_solves && case.solved.is_none() && !(self.may_solve && is_small) {
            return Err(Stop::Wants(Want::Solves));
        } else if grant == Grant::Batch && !is_small {
            return Err(Stop::Wants(Want::Grant(Grant::Prepare { bytes: to_prepare })));
        }
        let (known, notes) = case.solved.map(|solved| *solved).unzip();
        let mut model = Model::build(source, overrides, known)?;
        model.notes.splice(..0, notes.into_iter().flatten());
        Ok((model, Footprint { to_prepare, to_run: need.workers }))
    }
}
