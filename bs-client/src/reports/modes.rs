//! A model's natural frequencies and mode shapes.

use std::f64::consts::TAU;

use bs_analysis::NormalMode;
use bs_diagnostic::{Diagnostic, Result};
use bs_formats::output::{Cell, Report};
use bs_physics::{Field, Network};

use super::analysis::Analysis;
use super::direction::{along_axis, unit_vector};
use crate::sink::Sink;

/// Without a count, a model that has more modes than this gets only the lowest few.
const MOST_BY_DEFAULT: usize = 3000;
const LOWEST_FEW: usize = 10;

#[derive(Clone, Debug, Default)]
pub struct ModesOptions {
    /// How many of the lowest modes to find.
    pub count: Option<usize>,
    /// That of `mass_fraction`.
    pub direction: Option<[f64; 3]>,
}

impl Analysis {
    /// The table, and the modes themselves for `shape_table` and for pictures.
    pub fn modes(
        &mut self,
        options: &ModesOptions,
        sink: &mut dyn Sink,
    ) -> Result<(Report, Vec<NormalMode>)> {
        let direction = match options.direction {
            Some(direction) => unit_vector(direction, self.model.network.dimensions)?,
            None => usual_direction(&self.model.network),
        };
        self.model.note_missing_slope();
        self.pass_on_notes(sink);
        let (model, about) = (&self.model, self.model.equilibrium());
        let modes = choose_count(options.count, bs_analysis::mode_count(&model.network), sink)
            .and_then(|count| {
                bs_analysis::modes(&model.network, &about, Some(count), &|body| model.names.body(body))
            })
            .map_err(|problem| self.explain(problem))?;
        note_oddities(&model.network, &about, &modes, sink);
        Ok((table(&modes, direction), modes))
    }

    /// One row a body.
    pub fn shape_table(&self, modes: &[NormalMode]) -> Report {
        let axes = match self.model.network.dimensions {
            1 => &[""][..],
            dimensions => &[".ux", ".uy", ".uz"][..dimensions],
        };
        let headings =
            (1..=modes.len()).flat_map(|mode| axes.iter().map(move |axis| format!("mode{mode}{axis}")));
        let row = |body| {
            let entries =
                modes.iter().flat_map(|mode| &mode.shape).map(|field| Cell::Number(field.get(body)));
            [Cell::Text(self.model.names.body(body))].into_iter().chain(entries).collect()
        };
        let header = ["body".to_owned()].into_iter().chain(headings).collect();
        Report { header, rows: (0..self.model.network.body_count()).map(row).collect() }
    }
}

fn choose_count(asked: Option<usize>, total: usize, sink: &mut dyn Sink) -> Result<usize> {
    match asked {
        _ if total == 0 => Err(Diagnostic::new(
            "no body is free to move, so there are no modes",
            "take `fixed` or `motion` off a body",
        )),
        Some(0) => Err(Diagnostic::new("--count is 0", "ask for one mode or more")),
        Some(count) if count > total => {
            sink.note(Diagnostic::note(format!("--count is {count}, but the model has only {total}"), ""));
            Ok(total)
        }
        None if total > MOST_BY_DEFAULT => {
            let cause = format!("these are the lowest {LOWEST_FEW} of {total} modes");
            sink.note(Diagnostic::note(cause, "--count asks for more"));
            Ok(LOWEST_FEW)
        }
        _ => Ok(asked.unwrap_or(total)),
    }
}

/// The ground's direction, or else the first axis along which something can move.
fn usual_direction(network: &Network) -> [f64; 3] {
    let is_open =
        |axis: &usize| network.held.iter().filter(|held| held.axis == *axis).count() < network.body_count();
    let first_open = || along_axis((0..network.dimensions).find(is_open).unwrap_or(0));
    network.ground.as_ref().map_or_else(first_open, |ground| ground.direction)
}

fn note_oddities(network: &Network, about: &[Field], modes: &[NormalMode], sink: &mut dyn Sink) {
    let unstable = modes.iter().filter(|mode| mode.omega < 0.0).count();
    if unstable > 0 {
        sink.note(Diagnostic::warning(
            format!("the model is unstable here, in {unstable} of these modes; their omega is minus their rate of growth"),
            "`settle = true` looks for a stable place, and takes the modes there",
        ));
    }
    let has_weight = network.dimensions > 1 && network.gravity != [0.0; 3] && !network.held.is_empty();
    if has_weight && about.iter().all(Field::is_zero) && modes.iter().any(|mode| mode.omega == 0.0) {
        let cure = "gravity stiffens a rope or a pendulum only with `settle = true`";
        sink.note(Diagnostic::note("some modes have no stiffness", cure));
    }
}

fn table(modes: &[NormalMode], direction: [f64; 3]) -> Report {
    let row = |(index, mode): (usize, &NormalMode)| {
        let values = [
            Some((index + 1) as f64),
            Some(mode.omega),
            Some(mode.omega / TAU),
            (mode.omega > 0.0).then(|| TAU / mode.omega),
            mode.damping_ratio,
            Some(mode.mass_fraction(direction)),
        ];
        values.map(|value| value.map_or(Cell::Empty, Cell::Number)).into()
    };
    let header = ["mode", "omega", "frequency", "period", "damping_ratio", "mass_fraction"];
    Report { header: header.map(String::from).into(), rows: modes.iter().enumerate().map(row).collect() }
}
