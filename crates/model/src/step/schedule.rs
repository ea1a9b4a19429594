//! A run's steps and rows, from the times that the model and the options give.

use bs_diagnostic::{Diagnostic, Place, Result};
use bs_physics::{Every, Method, RowSteps, Rule};
use serde::{Deserialize, Serialize};

use super::round;
use crate::model::{Model, Overrides};
use crate::scope::check;
use crate::words::{number, rounded};

const MOST_STEPS: f64 = (1u64 << 53) as f64;

/// With an automatic step and no `every`, the run is cut into this many intervals.
const DEFAULT_INTERVALS: f64 = 1000.0;

const MOST_PER_DECADE: u64 = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Schedule {
    pub method: Method,
    pub step: f64,
    pub automatic: bool,
    pub steps: u64,
    /// Rows fall on these steps from `start` on, and on the last step.
    pub every: Every,
    /// The steps of the frames, for a run that writes any.
    pub frames_every: Every,
    pub start: u64,
}

impl Schedule {
    pub fn rows(&self) -> RowSteps {
        let from_zero = RowSteps { first: 0, every: self.every, last: self.steps };
        RowSteps { first: from_zero.next_on_interval(self.start), ..from_zero }
    }

    /// The first step at or after `time`.
    pub fn step_at(&self, time: f64) -> u64 {
        steps_to_reach(time, self.step) as u64
    }

    /// The steps that make up a `duration`, which must be a whole number of them.
    pub fn steps_in(&self, duration: f64) -> Result<u64> {
        match check(Rule::NotNegative, "the time to advance by", duration)? {
            0.0 => Ok(0),
            _ if round::divides(self.step, duration) => Ok((duration / self.step).round() as u64),
            _ => Err(Diagnostic::new(
                format!("{} is not a whole number of steps of {}", number(duration), number(self.step)),
                "advance by a multiple of the step, or choose a step that divides that time",
            )),
        }
    }
}

/// A time, and the key that gave it unless an option did.
struct Time {
    value: f64,
    place: Option<Place>,
}

impl Model {
    /// Picks or checks the step, and sets the slopes that stiffening springs must not pass.
    pub fn schedule(&mut self, overrides: &Overrides) -> Result<Schedule> {
        let method = self.method(overrides)?;
        let tail = self.tail()?;
        let stop = self.time("time", "stop", overrides.stop.as_deref(), Rule::Positive)?;
        let follows_records = stop.is_none();
        let given = self.given_step(overrides)?;
        let stop = match stop {
            Some(stop) => stop,
            None if overrides.is_open_ended && self.records().is_empty() => nominal_stop(given.as_ref())?,
            None => self.end_of_records(tail)?,
        };
        let (mut every, per_decade) = self.spacing(overrides)?;
        let automatic = given.is_none();
        let step = match given {
            Some(step) => step,
            None => {
                let is_default = every.is_none();
                // Rows on the samples give records of any length one step, and so let a sweep's cases share lanes.
                let samples = if follows_records { self.record_intervals() } else { Vec::new() };
                let value = samples.into_iter().fold(rounded(stop.value / DEFAULT_INTERVALS, 15), f64::min);
                // A step that divides a power of ten puts a row on each later one.
                let value = per_decade.map_or(value, |_| round::power_of_ten_below(value));
                let every = every.get_or_insert(Time { value, place: None });
                let (step, omega) = self.automatic_step(method, stop.value, every.value)?;
                if is_default && per_decade.is_none() {
                    self.note_sparse_rows(every.value, omega, !overrides.without_rows);
                }
                Time { value: step, place: stop.place.clone() }
            }
        };
        let end = (!overrides.is_open_ended).then_some(stop.value);
        let steps = if end.is_some() { total_steps(&stop, step.value)? } else { MOST_STEPS as u64 };
        let every = match (per_decade, every) {
            (Some(count), _) => Every::PerDecade { count, step: step.value },
            (None, Some(every)) => steps_between("every =", &every, step.value)?,
            (None, None) => Every::Steps(1),
        };
        let frames =
            self.time("output", "frames-every", overrides.frames_every.as_deref(), Rule::Positive)?;
        let schedule = Schedule {
            method,
            step: step.value,
            automatic,
            steps,
            every,
            frames_every: frames
                .map_or(Ok(every), |frames| steps_between("--frames-every", &frames, step.value))?,
            start: match overrides.rows_from_zero {
                true => 0,
                false => self.first_row(end.unwrap_or(f64::INFINITY), step.value)?,
            },
        };
        self.use_step_until(method, step.value, end).map_err(|error| error.at(step.place))?;
        if automatic {
            self.note(format!("the automatic step is {}", number(step.value)), "");
        } else {
            self.note_coarseness(step.value, stop.value);
            self.note_given_step(method, step.value);
        }
        self.note_pitfalls(method, step.value);
        self.note_drag(stop.value);
        self.note_viscous_sliding(stop.value);
        self.note_missed_peak(stop.value);
        if overrides.without_rows && !self.inputs.is_empty() {
            self.note("nothing sets an input in a sweep, so each stays 0", "vary a parameter in its place");
        }
        Ok(schedule)
    }

    /// Whether it says when to stop, or has records that do.
    pub fn has_stop(&self) -> bool {
        self.setting("time", "stop").is_some() || !self.records().is_empty()
    }

    /// The schedule, if the model says when to stop. Otherwise whatever it does say of time is checked.
    pub fn check_time(&mut self) -> Result<Option<Schedule>> {
        let overrides = Overrides::default();
        if self.tail()?.is_some() || self.has_stop() {
            return self.schedule(&overrides).map(Some);
        }
        self.spacing(&overrides)?;
        self.time("output", "start", None, Rule::NotNegative)?;
        let method = self.method(&overrides)?;
        if let Some(step) = self.given_step(&overrides)? {
            self.use_step(method, step.value).map_err(|error| error.at(step.place))?;
            self.note_given_step(method, step.value);
            self.note_pitfalls(method, step.value);
        }
        self.note_drag(0.0);
        self.note_viscous_sliding(0.0);
        Ok(None)
    }

    /// The step that `[time]` gives or implies.
    pub fn stated_step(&mut self) -> Option<f64> {
        let overrides = Overrides::default();
        match self.given_step(&overrides).ok()? {
            Some(step) => Some(step.value),
            None => self.schedule(&overrides).ok().map(|schedule| schedule.step),
        }
    }

    fn time(&self, section: &str, key: &str, option: Option<&str>, rule: Rule) -> Result<Option<Time>> {
        Ok(match (option, self.setting(section, key)) {
            (Some(text), _) => {
                let option = format!("--{key}");
                // `inf` and `NaN` are not expressions, but the rule has the better refusal for them.
                let value = self.scope.evaluate(&option, text, &self.source.root());
                let value = value.or_else(|error| text.trim().parse().or(Err(error)))?;
                Some(Time { value: check(rule, &option, value)?, place: None })
            }
            (None, Some(node)) => {
                Some(Time { value: self.scope.checked(&node, rule)?, place: Some(node.place()) })
            }
            (None, None) => None,
        })
    }

    /// The time between rows, or else their number in a decade, if either is given.
    fn spacing(&self, overrides: &Overrides) -> Result<(Option<Time>, Option<u32>)> {
        match self
            .setting("output", "every")
            .filter(|node| node.value.is_object() && overrides.every.is_none())
        {
            Some(table) => {
                let count = self.scope.whole(&table.require("per_decade", "10")?, 1..=MOST_PER_DECADE)?;
                Ok((None, Some(count as u32)))
            }
            None => Ok((self.time("output", "every", overrides.every.as_deref(), Rule::Positive)?, None)),
        }
    }

    fn tail(&self) -> Result<Option<Time>> {
        let Some(tail) = self.time("time", "tail", None, Rule::NotNegative)? else { return Ok(None) };
        let refusal = if self.setting("time", "stop").is_some() {
            Diagnostic::new(
                "time has both stop and tail",
                "remove stop to run to the end of the records, or remove tail",
            )
        } else if self.records().is_empty() {
            Diagnostic::new(
                "tail is the time after a record, and none acts on the model",
                "give stop in its place",
            )
        } else {
            return Ok(Some(tail));
        };
        Err(refusal.at(tail.place))
    }

    /// The stop of a model that gives none.
    fn end_of_records(&self, tail: Option<Time>) -> Result<Time> {
        let ends = self.records().into_iter().filter_map(|record| record.times.last().copied());
        let end = ends.reduce(f64::max).map(|end| end + tail.map_or(0.0, |tail| tail.value));
        let place = Some(Place::of(&["time"]));
        let cause = match end {
            Some(end) if end > 0.0 => return Ok(Time { value: rounded(end, 14), place }),
            Some(_) => "the model gives no time to stop, and its records end by t = 0",
            None => "the model gives no time to stop",
        };
        Err(Diagnostic::new(cause, "add stop = 10 under [time], or pass --stop 10").at(place))
    }

    /// None stands for "auto".
    fn given_step(&self, overrides: &Overrides) -> Result<Option<Time>> {
        let node = self.setting("time", "step");
        let text = overrides.step.as_deref().or(node.as_ref().and_then(|node| node.value.as_str()));
        if text.is_some_and(|text| text.trim().eq_ignore_ascii_case("auto")) {
            return Ok(None);
        }
        self.time("time", "step", overrides.step.as_deref(), Rule::Positive)
    }

    fn first_row(&self, stop: f64, step: f64) -> Result<u64> {
        let Some(start) = self.time("output", "start", None, Rule::NotNegative)? else { return Ok(0) };
        if start.value > stop {
            let cause = format!(
                "the rows would start at {}, after the stop at {}",
                number(start.value),
                number(stop)
            );
            return Err(Diagnostic::new(cause, "make start earlier, or stop later").at(start.place));
        }
        Ok(steps_to_reach(start.value, step) as u64)
    }
}

/// For the notes on a run that has no stop.
fn nominal_stop(step: Option<&Time>) -> Result<Time> {
    let step = step.ok_or_else(|| {
        let cure = "set step under [time], or a stop for which to choose one";
        Diagnostic::new("the model gives neither a step nor a time to stop", cure).at(Place::of(&["time"]))
    })?;
    Ok(Time { value: DEFAULT_INTERVALS * step.value, place: None })
}

/// The first step at or after `time`, where a rounding error does not count as falling short.
fn steps_to_reach(time: f64, step: f64) -> f64 {
    let steps = time / step;
    if (steps - steps.round()).abs() <= 1e-13 * steps { steps.round() } else { steps.ceil() }
}

fn total_steps(stop: &Time, step: f64) -> Result<u64> {
    let steps = steps_to_reach(stop.value, step).max(1.0);
    if steps > MOST_STEPS {
        let cause =
            format!("stop {} with step {} is past the limit of 2^53 steps", number(stop.value), number(step));
        return Err(Diagnostic::new(cause, "stop sooner, or take a longer step").at(stop.place.clone()));
    }
    Ok(steps as u64)
}

/// `setting` is how its user writes it, up to the number.
fn steps_between(setting: &str, every: &Time, step: f64) -> Result<Every> {
    let steps = every.value / step;
    if steps >= MOST_STEPS || round::divides(step, every.value) {
        return Ok(Every::Steps(steps.round().min(MOST_STEPS) as u64));
    }
    let cause =
        format!("{setting} {} is not a whole number of steps of {}", number(every.value), number(step));
    let cure = format!(
        "set {setting} {}, or choose a step that divides it",
        number(rounded(steps.ceil().max(1.0) * step, 12))
    );
    Err(Diagnostic::new(cause, cure).at(every.place.clone()))
}
