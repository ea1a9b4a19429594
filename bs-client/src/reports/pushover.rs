//! The load that it takes to move one body, slowly, to each of some places in turn.

use bs_analysis::{Pushover, Standstill};
use bs_diagnostic::{Diagnostic, Result, number_text};
use bs_formats::output::{Cell, Report};
use bs_model::{Columns, Ending, Model, Overrides, rounded};
use bs_physics::{Force, Signal};

use super::analysis::{Analysis, check_table_size};
use crate::sink::Sink;

const OWN_COLUMNS: [&str; 2] = ["u", "factor"];
const FURTHEST: f64 = 1e100;
/// However many steps are asked for, the path is followed as finely as if they were between so many.
const STEPS_OF_PATH: [f64; 2] = [20.0, 1000.0];

#[derive(Clone, Debug)]
pub struct PushoverOptions {
    /// The name of the body that is moved.
    pub control: String,
    /// The displacements to which it goes, in turn.
    pub targets: Vec<f64>,
    /// To each target.
    pub steps: usize,
    pub axis: Option<usize>,
    pub columns: Option<Vec<String>>,
}

impl PushoverOptions {
    pub const DEFAULT_STEPS: usize = 100;

    fn check(&self, dimensions: usize) -> Result<()> {
        if self.targets.is_empty() || !self.targets.iter().all(|target| target.abs() <= FURTHEST) {
            let cause = format!("--to needs one displacement or more, none larger than {FURTHEST:e}");
            return Err(Diagnostic::new(cause, "write --to 0.2, or for cycles --to 0.1,-0.1,0.2"));
        }
        if self.steps == 0 {
            return Err(Diagnostic::new("--steps is 0", "ask for one step or more"));
        }
        if self.axis.is_some_and(|axis| axis >= dimensions) {
            return Err(Diagnostic::new(
                format!("--axis is one that the model lacks: its `dimensions` is {dimensions}"),
                if dimensions == 1 { "leave --axis out" } else { "give one of its axes, such as x" },
            ));
        }
        Ok(())
    }
}

impl Analysis {
    /// The table, and why it stops short if it does.
    pub fn pushover(
        &mut self,
        options: &PushoverOptions,
        sink: &mut dyn Sink,
    ) -> Result<(Report, Option<Diagnostic>)> {
        options.check(self.model.network.dimensions)?;
        let body = self.find_body("--control", &options.control)?;
        let overrides = Overrides { columns: options.columns.clone(), ..Overrides::default() };
        let columns = self.model.columns(&overrides).map_err(|error| self.explain(error))?;
        let header = header(&columns)?;
        check_table_size(
            options.steps.saturating_mul(options.targets.len()),
            header.len(),
            "--steps or --columns",
        )?;
        self.pass_on_notes(sink);
        let model = &self.model;
        let mut pushover = Pushover::new(&model.network, &model.initial.u, body, options.axis, &|body| {
            model.names.body(body)
        })
        .map_err(|problem| self.explain(problem))?;
        self.note_what_time_changes(sink);
        let mut rows = Vec::new();
        let failure = push(model, &mut pushover, options, &columns, &mut rows).err();
        if let Some(u) = pushover.unstable_from() {
            sink.note(Diagnostic::warning(
                format!(
                    "from u = {} this path is unstable: the structure would buckle, or soften in only one of several equal springs",
                    shown(u)
                ),
                "give it a small imperfection, such as one spring that is 1% weaker or one body out of line",
            ));
        }
        Ok((Report { header, rows }, failure))
    }

    fn note_what_time_changes(&self, sink: &mut dyn Sink) {
        let is_steady = |force: &Force| {
            matches!(force.value, Signal::Constant(_)) && force.start <= 0.0 && force.end == f64::INFINITY
        };
        if !self.model.network.forces.iter().all(is_steady) {
            sink.note(Diagnostic::note(
                "some forces change with time, and are taken as they are at t = 0",
                "",
            ));
        }
        self.note_springs(
            |law| law.relaxes(),
            "is a maxwell damper, which carries nothing in so slow a push",
            "",
            sink,
        );
    }
}

fn header(columns: &Columns) -> Result<Vec<String>> {
    let names = columns.header();
    if let Some(name) = names.iter().find(|name| OWN_COLUMNS.contains(&name.as_str())) {
        let cause = format!("the model defines a column {name:?}, and a pushover has one of its own");
        return Err(Diagnostic::new(
            cause,
            "rename it under [output.define], or leave it out with --columns",
        ));
    }
    Ok(OWN_COLUMNS.map(String::from).into_iter().chain(names).collect())
}

fn push(
    model: &Model,
    pushover: &mut Pushover,
    options: &PushoverOptions,
    columns: &Columns,
    rows: &mut Vec<Vec<Cell>>,
) -> Result<()> {
    rows.push(row(pushover, columns)?);
    let steps = options.steps as f64;
    for &to in &options.targets {
        let from = pushover.displacement();
        let step = (to - from).abs() / steps.clamp(STEPS_OF_PATH[0], STEPS_OF_PATH[1]);
        for done in 1..=options.steps {
            let target = if done == options.steps { to } else { between(from, to, done as f64 / steps) };
            if let Err(standstill) = pushover.push_to(target, step) {
                return Err(explain(standstill, model, pushover, &options.control));
            }
            rows.push(row(pushover, columns)?);
        }
    }
    Ok(())
}

/// Without the stray last digits of the arithmetic.
fn between(from: f64, to: f64, share: f64) -> f64 {
    let (place, size) = (from + share * (to - from), from.abs().max(to.abs()));
    let digits = 15.0 + libm::log10(place.abs() / size);
    if digits >= 1.0 { rounded(place, digits as _) } else { 0.0 }
}

fn row(pushover: &Pushover, columns: &Columns) -> Result<Vec<Cell>> {
    let (u, mut written) = (pushover.displacement(), Vec::new());
    let place = || format!("that is at u = {}", shown(u));
    match columns.layout.write(&[0.0], &pushover.measure(&columns.columns, &columns.modes), &mut written) {
        Ending::Complete | Ending::Stopped => {}
        Ending::Undefined(problem) => return Err(problem.detail(place())),
        Ending::Diverged(column) => {
            let cause = format!("the column {} is not a finite number", columns.names[column]);
            return Err(Diagnostic::failure(cause, "push less far").detail(place()));
        }
    }
    Ok([u, pushover.factor()].iter().chain(&written[1..]).copied().map(Cell::Number).collect())
}

fn explain(standstill: Standstill, model: &Model, pushover: &Pushover, control: &str) -> Diagnostic {
    let (cause, cure) = match standstill {
        Standstill::SnapBack => (
            format!("the structure snaps back there, so it stays in balance only if {control:?} moves back"),
            "control a body next to the spring that softens, or let that spring soften more gently",
        ),
        Standstill::Breaks(spring) => (
            format!("spring {:?} breaks there", model.names.spring(spring, &model.network.springs.ends)),
            "`run` the model with a slow motion on that body to go on, or let the spring soften, as a `curve` can",
        ),
        Standstill::NoBalance => (
            "the next step will not converge".to_owned(),
            "look for a mechanism that does not move this body, and control one that it does; or for a law with a jump",
        ),
    };
    let (u, factor) = (shown(pushover.displacement()), shown(pushover.factor()));
    Diagnostic::failure(format!("the pushover stops at u = {u}, with a factor of {factor}: {cause}"), cure)
}

fn shown(value: f64) -> String {
    number_text(rounded(value, 4))
}
