//! A periodic model's frequencies along a path of wavevectors: its dispersion relation.

use std::array::from_fn;

use bs_diagnostic::{Diagnostic, Result, number_text};
use bs_formats::output::{Cell, Report};
use bs_model::{Corner, Model, Periods, rounded};
use bs_physics::{Vector, norm};

use super::analysis::{Analysis, check_table_size};
use crate::model::ModelFile;
use crate::sink::Sink;

#[derive(Clone, Debug)]
pub struct BandsOptions {
    /// The corners, as `--path` spells them.
    pub path: Option<String>,
    /// The intervals between each two corners.
    pub points: usize,
    /// How many of the lowest bands to list.
    pub count: Option<usize>,
}

impl BandsOptions {
    pub const DEFAULT_POINTS: usize = 50;
}

impl Analysis {
    /// For `bands`, which takes the model as one cell of an endless lattice.
    pub fn of_cell(mut file: ModelFile, sink: &mut dyn Sink) -> Result<Analysis> {
        Ok(Analysis { model: file.build_with(Model::build_cell, sink)?, file })
    }

    /// The table, and the corners of its path.
    pub fn bands(&mut self, options: &BandsOptions, sink: &mut dyn Sink) -> Result<(Report, Vec<Corner>)> {
        for (option, value) in [("--points", Some(options.points)), ("--count", options.count)] {
            if value == Some(0) {
                return Err(Diagnostic::new(format!("{option} is 0"), "give a whole number, 1 or more"));
            }
        }
        let periods = self.model.cell().map_err(|error| self.explain(error))?.clone();
        let corners = self.model.corners(options.path.as_deref())?;
        let told = self.model.notes.clone();
        self.note_linearisation(sink);
        let (crystal, mut notes) = self.model.crystal().map_err(|error| self.explain(error))?;
        notes.retain(|note| !told.contains(note));
        sink.notes(notes);
        self.note_losses(sink);

        let (count, axes) = (options.count.unwrap_or(usize::MAX), periods.vectors().len());
        let rows = options.points.saturating_mul(corners.len() - 1).saturating_add(1);
        check_table_size(rows, 1 + axes + count.min(crystal.unknowns()), "--points")?;
        let (mut rows, mut bands, mut least) = (Vec::with_capacity(rows), 0, (0.0, [0.0; 3]));
        for (distance, q) in samples(&corners, options.points, &periods) {
            let omegas = crystal.omegas(q, count).map_err(|error| self.explain(error))?;
            bands = bands.max(omegas.len());
            least = omegas.first().filter(|&&omega| omega < least.0).map_or(least, |&omega| (omega, q));
            rows.push(Vec::from_iter(
                [distance].iter().chain(&q[..axes]).chain(&omegas).copied().map(Cell::Number),
            ));
        }
        if bands == 0 {
            let cause = "no body is free to move and has mass, so there are no bands";
            return Err(self.explain(Diagnostic::new(cause, "give a joint a mass")));
        }
        if let Some(count) = options.count.filter(|&count| count > bands) {
            sink.note(Diagnostic::note(format!("--count is {count}, but the model has only {bands}"), ""));
        }
        if least.0 < 0.0 {
            let q = Vec::from_iter(least.1[..axes].iter().map(|&part| number_text(rounded(part, 4))));
            sink.note(Diagnostic::warning(
                format!("the lattice is unstable, most of all at q = {}; a negative omega is minus a rate of growth", q.join(",")),
                "springs that are compressed, or have a negative slope, do that",
            ));
        }
        rows.iter_mut().for_each(|row| row.resize_with(1 + axes + bands, || Cell::Empty));
        let numbered =
            |stem: &'static str, count: usize| (1..=count).map(move |number| format!("{stem}{number}"));
        let header =
            ["distance".into()].into_iter().chain(numbered("q", axes)).chain(numbered("omega", bands));
        Ok((Report { header: header.collect(), rows }, corners))
    }

    fn note_losses(&self, sink: &mut dyn Sink) {
        if self.model.has_dampers() {
            sink.note(Diagnostic::note("these bands leave out the model's damping", ""));
        }
        self.note_springs(
            |law| law.relaxes(),
            "is a maxwell damper, which carries nothing at rest, so these bands do not have its stiffness",
            "a linear spring in its place gives the bands of fast waves",
            sink,
        );
        self.note_springs(
            |law| law.system().is_some(),
            "has states or square brackets, so it counts only with its slope against a sudden stretch",
            "`run` includes them",
            sink,
        );
    }
}

/// Each wavevector, after the length of the path so far.
fn samples(corners: &[Corner], points: usize, periods: &Periods) -> Vec<(f64, Vector)> {
    let mut samples = vec![(0.0, corners[0].q)];
    for to in corners[1..].iter().map(|corner| corner.q) {
        let (start, from) = samples[samples.len() - 1];
        let length = norm(&periods.wavevector(from_fn(|axis| to[axis] - from[axis])));
        for point in 1..points {
            let share = point as f64 / points as f64;
            samples
                .push((start + share * length, from_fn(|axis| from[axis] + share * (to[axis] - from[axis]))));
        }
        samples.push((start + length, to));
    }
    samples
}
