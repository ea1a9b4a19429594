//! The steady amplitude and phase for a harmonic input of amplitude 1.

use bs_analysis::{Drive, Response};
use bs_diagnostic::{Diagnostic, Result, number_text};
use bs_formats::output::{Cell, Report};
use bs_model::{Columns, Overrides};
use bs_physics::{Column, Held, Network, Signal};

use super::analysis::{Analysis, check_table_size};
use super::direction::{along_axis, first_shaken_axis, unit_vector};
use crate::sink::Sink;

const HIGHEST_FREQUENCY: f64 = 1e30;

#[derive(Clone, Debug)]
pub enum Input {
    /// On the body of this name.
    Force(String),
    /// The displacement of the body of this name.
    Motion(String),
    /// The acceleration of the ground.
    Ground,
}

#[derive(Clone, Debug)]
pub struct ResponseOptions {
    pub input: Input,
    /// In hertz.
    pub frequencies: Vec<f64>,
    pub direction: Option<[f64; 3]>,
    pub columns: Option<Vec<String>>,
}

impl Analysis {
    pub fn response(&mut self, options: &ResponseOptions, sink: &mut dyn Sink) -> Result<Report> {
        let frequencies = &options.frequencies;
        if let Some(&bad) =
            frequencies.iter().find(|frequency| !(0.0..=HIGHEST_FREQUENCY).contains(frequency))
        {
            return Err(Diagnostic::new(
                format!("--frequencies holds {}", number_text(bad)),
                format!("give frequencies in hertz, from 0 to {HIGHEST_FREQUENCY:e}"),
            ));
        }
        let drive = options.input.drive(self)?;
        if let Drive::Motion(support) = drive {
            self.model.note_drag_behind(support);
        }
        let direction = match options.direction {
            Some(direction) => unit_vector(direction, self.model.network.dimensions)?,
            None => usual_direction(&self.model.network, drive, sink),
        };
        let columns = self.harmonic_columns(options.columns.clone(), sink)?;
        check_table_size(frequencies.len(), 2 * columns.names.len(), "--frequencies or --columns")?;
        self.note_linearisation(sink);
        let model = &self.model;
        let report = Response::new(&model.network, &model.equilibrium(), drive, direction, &|body| {
            model.names.body(body)
        })
        .and_then(|response| table(response, frequencies, &columns))
        .map_err(|problem| self.explain(problem))?;
        note_resonances(&report, sink);
        Ok(report)
    }

    /// The columns that were asked for, less those that have no amplitude and phase.
    fn harmonic_columns(&mut self, asked: Option<Vec<String>>, sink: &mut dyn Sink) -> Result<Columns> {
        let is_explicit = asked.is_some();
        let all = self
            .model
            .columns(&Overrides { columns: asked, ..Overrides::default() })
            .map_err(|error| self.explain(error))?;
        let mut columns = Vec::from_iter(all.header().into_iter().map(|name| (name, None)));
        for (&place, &column) in all.layout.places().iter().zip(&all.columns) {
            columns[place].1 = Response::covers(column).then_some(column);
        }
        let dropped = columns.iter().find(|(_, column)| column.is_none()).map(|(name, _)| name.clone());
        let kept: Vec<(String, Column)> =
            columns.into_iter().filter_map(|(name, column)| Some((name, column?))).collect();
        if let Some(name) = dropped {
            if kept.is_empty() && is_explicit {
                let cause = format!(
                    "{name} does not swing in proportion to the input, so it has no amplitude or phase"
                );
                return Err(Diagnostic::new(
                    cause,
                    "give --columns of bodies or springs, such as '*.u*' or '*.force'",
                ));
            }
            let cause = format!(
                "energy, heat and defined columns such as {name} have no amplitude or phase, and are left out"
            );
            sink.note(Diagnostic::note(cause, ""));
        }
        if kept.is_empty() && !is_explicit {
            let displacements = if self.model.network.dimensions == 1 { "*.u" } else { "*.u*" };
            return self.harmonic_columns(Some(vec![displacements.into()]), sink);
        }
        let (names, columns) = kept.into_iter().unzip();
        Ok(Columns { names, columns, ..Columns::default() })
    }
}

impl Input {
    fn drive(&self, analysis: &Analysis) -> Result<Drive> {
        let find = |option: &str, name: &str| {
            if name == "ground" {
                let cure =
                    "use --ground, whose input is its acceleration, or shake a fixed body with --motion";
                return Err(Diagnostic::new(format!("{option} needs a body, and the ground is none"), cure));
            }
            analysis.find_body(option, name)
        };
        match self {
            Input::Force(name) => find("--force", name).map(Drive::Force),
            Input::Motion(name) => find("--motion", name).map(Drive::Motion),
            Input::Ground => Ok(Drive::Ground),
        }
    }
}

/// The direction in which the model itself has this input, or else the first axis that it can act on.
fn usual_direction(network: &Network, drive: Drive, sink: &mut dyn Sink) -> [f64; 3] {
    if network.dimensions == 1 {
        return along_axis(0);
    }
    let mut axes = 0..network.dimensions;
    let (stated, axis) = match drive {
        Drive::Ground => match &network.ground[..] {
            [only] => (Some(only.direction), None),
            parts => (None, first_shaken_axis(parts)),
        },
        Drive::Force(body) => (
            network.forces.iter().find(|force| force.bodies.contains(body)).map(|force| force.direction),
            axes.find(|&axis| network.held_at(body, axis).is_none()),
        ),
        Drive::Motion(body) => {
            let moves = |held: &Held| !matches!(held.displacement, Signal::Constant(_));
            (None, axes.find(|&axis| network.held_at(body, axis).is_some_and(moves)))
        }
    };
    stated.unwrap_or_else(|| {
        let axis = axis.unwrap_or(0);
        let cause = format!("the input acts along {}", ["x", "y", "z"][axis]);
        sink.note(Diagnostic::note(cause, "--direction changes that"));
        along_axis(axis)
    })
}

fn table(mut response: Response, frequencies: &[f64], columns: &Columns) -> Result<Report> {
    let headings =
        columns.names.iter().flat_map(|name| [format!("{name}.amplitude"), format!("{name}.phase")]);
    let header: Vec<String> = std::iter::once("frequency".to_owned()).chain(headings).collect();
    let mut rows = Vec::with_capacity(frequencies.len());
    for &frequency in frequencies {
        let phasors = response.at(frequency, &columns.columns)?.unwrap_or_default();
        let mut row = vec![Cell::Number(frequency)];
        row.extend(phasors.iter().flat_map(|phasor| [phasor.amplitude, phasor.phase]).map(Cell::Number));
        row.resize(header.len(), Cell::Empty);
        rows.push(row);
    }
    Ok(Report { header, rows })
}

fn note_resonances(report: &Report, sink: &mut dyn Sink) {
    let mut unbounded =
        report.rows.iter().filter(|row| row.contains(&Cell::Empty)).filter_map(|row| row[0].number());
    let Some(first) = unbounded.next() else { return };
    let others = match unbounded.count() {
        0 => String::new(),
        more => format!(" (and {more} more)"),
    };
    let (cause, cure) = if first == 0.0 {
        ("nothing holds the model still", "start above 0, or fix a body")
    } else {
        ("that is a resonance without damping", "add damping, or move the frequency a little")
    };
    let first = number_text(first);
    let cause = format!("the response at {first} Hz{others} is unbounded, so its row is empty: {cause}");
    sink.note(Diagnostic::warning(cause, cure));
}
