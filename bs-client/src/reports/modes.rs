//! A model's natural frequencies and mode shapes.

use std::f64::consts::TAU;

use bs_analysis::{MOST_DAMPED_UNKNOWNS, NormalMode, Pole};
use bs_diagnostic::{Diagnostic, Result};
use bs_formats::output::{Cell, Report};
use bs_physics::{Field, Network};

use super::analysis::Analysis;
use super::direction::{along_axis, first_shaken_axis, unit_vector};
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
    /// Whether to list the true poles.
    pub damped: bool,
}

impl ModesOptions {
    /// For an `option` that needs the shapes of the modes.
    pub fn refuse_if_damped(&self, option: &str) -> Result<()> {
        if !self.damped {
            return Ok(());
        }
        Err(Diagnostic::new(
            format!(
                "{option} does not go with --damped: a damped mode has no one shape, as its bodies move out of phase"
            ),
            "leave out --damped for the undamped shapes, or use `response` for amplitudes and phases",
        ))
    }
}

impl Analysis {
    /// The table, and the modes themselves for `shape_table` and for pictures. Damped modes have only the table.
    pub fn modes(
        &mut self,
        options: &ModesOptions,
        sink: &mut dyn Sink,
    ) -> Result<(Report, Vec<NormalMode>)> {
        if options.direction.is_some() {
            options.refuse_if_damped("--direction")?;
        }
        let direction = match options.direction {
            Some(direction) => unit_vector(direction, self.model.network.dimensions)?,
            None => usual_direction(&self.model.network),
        };
        if let Some(axis) = first_shaken_axis(&self.model.network.ground)
            && self.model.network.ground.len() > 1
            && options.direction.is_none()
            && !options.damped
        {
            let cause = format!("mass_fraction is for shaking along {}", ["x", "y", "z"][axis]);
            sink.note(Diagnostic::note(cause, "--direction changes that"));
        }
        self.note_linearisation(sink);
        let report = match options.damped {
            true => self.damped_modes(options.count, sink).map(|table| (table, Vec::new())),
            false => self.normal_modes(options.count, sink).map(|modes| (table(&modes, direction), modes)),
        };
        report.map_err(|problem| self.explain(problem))
    }

    fn normal_modes(&self, count: Option<usize>, sink: &mut dyn Sink) -> Result<Vec<NormalMode>> {
        let (network, about) = (&self.model.network, self.model.equilibrium());
        let (name, total) = (|body| self.model.names.body(body), bs_analysis::mode_count(network));
        let modes = bs_analysis::modes(network, &about, Some(choose_count(count, total, sink)?), &name)?;
        self.note_springs_left_out(sink);
        note_unstable(
            modes.iter().filter(|mode| mode.omega < 0.0).count(),
            "their omega is minus their rate of growth",
            sink,
        );
        note_rigid(
            network,
            &about,
            modes.iter().filter(|mode| mode.omega == 0.0).map(|mode| mode.is_uncertain),
            sink,
        );
        if let Some(mode) = bs_analysis::misleading_ratio(network, &about, &modes, &name)? {
            let cure = match bs_analysis::damped_unknowns(network) {
                ..=MOST_DAMPED_UNKNOWNS => "--damped gives the true poles",
                _ => "this model is too large for --damped, but the damping in `response` is exact",
            };
            let cause = format!(
                "the damping is strong and not proportional, so the ratio of mode {} misleads, as may others",
                mode + 1
            );
            sink.note(Diagnostic::note(cause, cure));
        }
        Ok(modes)
    }

    fn note_springs_left_out(&self, sink: &mut dyn Sink) {
        self.note_springs(
            |law| law.relaxes(),
            "is a maxwell damper, which carries nothing at rest, so these modes have neither its stiffness nor its damping",
            "with exponent 1, --damped and `response` have both",
            sink,
        );
        self.note_springs(
            |law| law.system().is_some_and(|system| !system.states.is_empty()),
            "has states, so it counts with its slope against a sudden stretch, and the damping ratios leave the states out",
            "`run` follows them",
            sink,
        );
        self.note_springs(
            |law| law.system().is_some_and(|system| !system.sensors.is_empty()),
            "reads a velocity in square brackets, which the damping ratios leave out",
            "`run` includes it",
            sink,
        );
    }

    fn damped_modes(&self, count: Option<usize>, sink: &mut dyn Sink) -> Result<Report> {
        let (network, about) = (&self.model.network, self.model.equilibrium());
        let mut poles = bs_analysis::poles(network, &about, &|body| self.model.names.body(body))?;
        poles.truncate(choose_count(count, poles.len(), sink)?);
        let grows = |pole: &&Pole| pole.damping_ratio.is_some_and(|ratio| ratio < 0.0);
        note_unstable(poles.iter().filter(grows).count(), "their damping_ratio is negative", sink);
        note_rigid(
            network,
            &about,
            poles.iter().filter(|pole| pole.omega == 0.0).map(|pole| pole.is_uncertain),
            sink,
        );
        let values = |pole: &Pole| {
            (pole.omega, pole.damped_omega > 0.0, [pole.damping_ratio, Some(pole.damped_omega)])
        };
        Ok(numbered(poles.iter().map(values), "damped_omega"))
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
            "no body is free to move and has mass, so there are no modes",
            "take `fixed` or `motion` off a body, or give a joint a mass",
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
    network.ground.first().map_or_else(first_open, |ground| ground.direction)
}

/// `sign` says how the table shows those modes.
fn note_unstable(count: usize, sign: &str, sink: &mut dyn Sink) {
    if count > 0 {
        sink.note(Diagnostic::warning(
            format!("the model is unstable here, in {count} of these modes; {sign}"),
            "`settle = true` looks for a stable place, and takes the modes there",
        ));
    }
}

/// `uncertain` has an entry for each rigid mode.
fn note_rigid(
    network: &Network,
    about: &[Field],
    uncertain: impl Iterator<Item = bool>,
    sink: &mut dyn Sink,
) {
    let Some(is_uncertain) = uncertain.reduce(|a, b| a || b) else { return };
    if is_uncertain {
        sink.note(Diagnostic::warning(
            "a mode with omega 0 may not be rigid: the stiffest springs that it moves hide the softest in their rounding",
            "keep a rigid link within 1e20 times the stiffness of the softest spring",
        ));
    }
    let has_weight = network.dimensions > 1 && network.gravity != [0.0; 3] && !network.held.is_empty();
    if has_weight && about.iter().all(Field::is_zero) {
        let cure = "gravity stiffens a rope or a pendulum only with `settle = true`";
        sink.note(Diagnostic::note("some modes have no stiffness", cure));
    }
}

fn table(modes: &[NormalMode], direction: [f64; 3]) -> Report {
    let values = |mode: &NormalMode| {
        (mode.omega, mode.omega > 0.0, [mode.damping_ratio, Some(mode.mass_fraction(direction))])
    };
    numbered(modes.iter().map(values), "mass_fraction")
}

/// Each mode is its omega, whether it oscillates, and its damping ratio with its value in the `last` column.
fn numbered(modes: impl Iterator<Item = (f64, bool, [Option<f64>; 2])>, last: &str) -> Report {
    let mut rows = Vec::new();
    for (omega, oscillates, [ratio, value]) in modes {
        let (number, period) = ((rows.len() + 1) as f64, oscillates.then(|| TAU / omega));
        let values = [Some(number), Some(omega), Some(omega / TAU), period, ratio, value];
        rows.push(values.map(|value| value.map_or(Cell::Empty, Cell::Number)).into());
    }
    let header = ["mode", "omega", "frequency", "period", "damping_ratio", last];
    Report { header: header.map(String::from).into(), rows }
}
