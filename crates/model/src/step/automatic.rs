//! The step that is chosen when a model gives none.

use std::sync::Arc;

use bs_analysis::stability::fastest_rates;
use bs_diagnostic::{Diagnostic, Place, Result};
use bs_physics::{Method, Program, Record, Sides, Signal, SpringLaw, System};

use super::{probe, record, round};
use crate::model::Model;
use crate::words::number;

/// The most that one step may take of a radian of oscillation, and of the decay times of friction and of dashpots.
const OSCILLATION_SHARE: f64 = 0.1;
const FRICTION_SHARE: f64 = 0.1;
const DASHPOT_SHARE: f64 = 0.2;

/// Under an implicit method, modes count as rigid from the first that is this many times as fast as the one before.
const RIGID_GAP: f64 = 30.0;
/// A model with more unknowns is not solved for that.
const MOST_SOLVED: usize = 300;

/// The fewest steps within a force's window.
const WINDOW_STEPS: f64 = 4.0;

/// Past this many expressions in time, an even sample of them is probed.
const MOST_PROBED: usize = 256;

/// A given step is remarked on when it is this many times the one that would resolve an expression or a pulse.
const COARSE: f64 = 20.0;
const COARSE_FOR_A_PULSE: f64 = 8.0;

impl Model {
    /// The step, and a bound on the model's angular frequencies.
    pub(super) fn automatic_step(&self, method: Method, stop: f64, every: f64) -> Result<(f64, f64)> {
        let (mechanical, omega) = self.mechanical_step(method, stop)?;
        let mut intervals = self.record_intervals();
        let windows =
            self.network.forces.iter().filter(|force| force.start < stop && force.end > force.start.max(0.0));
        let windows = windows.map(|force| (force.end - force.start.max(0.0)) / WINDOW_STEPS);
        let limits = [stop, mechanical, self.expression_step(stop), self.pulse_step(stop)];
        let limit = limits.into_iter().chain(windows).chain(intervals.iter().copied()).fold(every, f64::min);
        if !limit.is_normal() || !(every / limit).is_finite() {
            return Err(ask_for_a_step("the model's time scales are too far apart".into()));
        }
        intervals.truncate(4);
        intervals.push(stop);
        Ok((round::choose(limit, every, &intervals), omega))
    }

    fn mechanical_step(&self, method: Method, stop: f64) -> Result<(f64, f64)> {
        let rates = fastest_rates(self.tangents()?, stop).map_err(|spring| {
            ask_for_a_step(format!(
                "there is no telling how stiff spring {} will become",
                self.spring_name(spring)
            ))
        })?;
        let of_damping = (DASHPOT_SHARE / rates.dashpots).min(FRICTION_SHARE / rates.friction);
        if !method.properties().is_implicit {
            return Ok(((OSCILLATION_SHARE / rates.omega).min(of_damping), rates.omega));
        }
        let omega = self.highest_frequency_to_follow(rates.omega);
        let of_springs = OSCILLATION_SHARE / omega;
        if of_springs.is_infinite() {
            return Ok((of_damping.min(FRICTION_SHARE / rates.creep), omega));
        }
        // Damping that is far faster than any oscillation only locks bodies together.
        Ok((of_springs.min(of_damping.max(of_springs / 10.0)), omega))
    }

    /// An implicit method need not follow the modes of nearly rigid links, which lie past a wide gap in frequency.
    /// `bound` allows for springs that stiffen or engage, but not for inerters.
    fn highest_frequency_to_follow(&self, bound: f64) -> f64 {
        let count =
            Some(self.network.body_count() * self.network.dimensions).filter(|&count| count <= MOST_SOLVED);
        let Some(Ok(modes)) = count.map(|_| self.all_modes()) else { return bound };
        let omegas = Vec::from_iter(modes.iter().map(|mode| mode.omega.abs()).filter(|&omega| omega > 0.0));
        let may_stiffen = |law: SpringLaw| {
            law.stiffens()
                || law.sides() != Sides::Both
                || law.slack(0.0).is_some()
                || (!law.relaxes() && law.sudden_slope(0.0) > law.stiffness())
        };
        let below_gap = omegas.windows(2).find(|pair| pair[1] > RIGID_GAP * pair[0]).map(|pair| pair[0]);
        match below_gap.or(omegas.last().copied()) {
            Some(omega) if self.network.springs.laws.first(may_stiffen).is_none() => omega,
            highest => highest.unwrap_or(0.0).max(bound),
        }
    }

    /// Each signal, and the times between which it acts.
    pub(crate) fn signals(&self) -> impl Iterator<Item = (&Signal, [f64; 2])> {
        let network = &self.network;
        let always = network
            .held
            .iter()
            .map(|held| held.displacement.as_given())
            .chain(network.ground.iter().map(|ground| &ground.acceleration));
        let forces = network.forces.iter().map(|force| (&force.value, [force.start.max(0.0), force.end]));
        always.map(|signal| (signal, [0.0, f64::INFINITY])).chain(forces)
    }

    /// The scale of largest size with which the model uses `record`.
    pub fn scale_of(&self, record: &Record) -> Option<f64> {
        let scales = self.signals().filter_map(|(signal, _)| match signal {
            Signal::Record { record: used, scale } if std::ptr::eq(record, &**used) => Some(*scale),
            _ => None,
        });
        scales.max_by(|a, b| a.abs().total_cmp(&b.abs()))
    }

    pub(super) fn records(&self) -> Vec<&Arc<Record>> {
        let records = self.signals().filter_map(|(signal, _)| match signal {
            Signal::Record { record, .. } => Some(record),
            _ => None,
        });
        let mut records = Vec::from_iter(records);
        records.sort_unstable_by_key(|record| Arc::as_ptr(record));
        records.dedup_by(|a, b| Arc::ptr_eq(a, b));
        records
    }

    /// The longest step that gets every record's impulse right.
    fn pulse_step(&self, stop: f64) -> f64 {
        self.records()
            .into_iter()
            .map(|record| record::pulse_step(record, stop))
            .fold(f64::INFINITY, f64::min)
    }

    /// The times between the samples of the model's records, shortest first.
    pub(super) fn record_intervals(&self) -> Vec<f64> {
        let mut intervals: Vec<f64> = self.records().into_iter().filter_map(record::interval).collect();
        intervals.sort_by(f64::total_cmp);
        intervals.dedup();
        intervals
    }

    /// The longest step that resolves every expression in `t`.
    fn expression_step(&self, stop: f64) -> f64 {
        let signals = self.signals().filter_map(|(signal, window)| match signal {
            Signal::Expression(program) => Some((program, window)),
            _ => None,
        });
        let tables = &self.network.springs.laws.tables;
        let of_systems = Vec::from_iter(
            tables.systems.iter().flat_map(System::programs).map(Program::with_three_variables),
        );
        let tensions =
            tables.programs.iter().chain(&of_systems).filter(|program| program.uses(Program::TIME));
        let mut programs = Vec::from_iter(signals.chain(tensions.map(|program| (program, [0.0, stop]))));
        programs.dedup();
        let sample = programs.iter().step_by(programs.len().div_ceil(MOST_PROBED).max(1));
        sample
            .map(|(program, [start, end])| probe::resolving_step(program, *start, end.min(stop)))
            .fold(f64::INFINITY, f64::min)
    }

    pub(super) fn note_coarseness(&mut self, step: f64, stop: f64) {
        if let Some(&interval) =
            self.record_intervals().first().filter(|&&interval| step > interval * (1.0 + 1e-6))
        {
            let (step, interval) = (number(step), number(interval));
            self.note(
                format!(
                    "the step {step} is longer than a record's interval of {interval}, so samples are skipped"
                ),
                "",
            );
        } else if step > COARSE_FOR_A_PULSE * self.pulse_step(stop) {
            let (step, resolving) = (number(step), number(round::below(self.pulse_step(stop))));
            self.note(
                format!("the step {step} may miss or add some of the impulse of a short or sudden record"),
                format!("{resolving} would follow it"),
            );
        }
        let resolving = self.expression_step(stop);
        if step > COARSE * resolving {
            let (step, resolving) = (number(step), number(round::below(resolving)));
            self.note(
                format!("the step {step} is too long to follow an expression in t"),
                format!("{resolving} would follow it"),
            );
        }
    }
}

fn ask_for_a_step(reason: String) -> Diagnostic {
    let cure = "set step under [time], or pass --step; the run says so if that step proves too long";
    Diagnostic::new("no step can be chosen for this model", cure)
        .detail(reason)
        .at(Place::of(&["time", "step"]))
}
