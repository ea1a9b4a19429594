//! A tension of the user's own that has states, or reads the motion of bodies: a law with memory, or a controller.
//!
//! Over a time h, each state z with the rate of change r takes the implicit step
//!
//! ```text
//! z' = z + h ((1 - share) r + share r')     share = 1/(1 - exp(-x)) - 1/x     x = -h dr/dz
//! ```
//!
//! That is the trapezoidal rule for a slow state, and exact for one that only decays, so no state limits the step.

use serde::{Deserialize, Serialize};

use crate::Program;
use crate::arrays::Arrays;

const STATES: usize = 8;
const SENSORS: usize = 32;
const MOST_ITERATIONS: usize = 12;
/// Of `h dr/dz`. A state such as tan t has passed this by the last step that has a solution.
const FAST_GROWTH: f64 = 0.8;

/// Checkpoints store these names, so they are final.
const TIME: &str = "expression.time";
macro_rules! array_names {
    ($($number:literal)*) => {
        [$([
            concat!("expression.state", $number),
            concat!("expression.rate", $number),
            concat!("expression.decay", $number),
        ]),*]
    };
}
const ARRAYS: [[&str; 3]; STATES] = array_names!(1 2 3 4 5 6 7 8);

/// Its programs' variables are `[t, d, rate]`, then the states, and then the sensors.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct System {
    pub tension: Program,
    /// Each one's name, and its rate of change.
    pub states: Vec<(String, Program)>,
    pub sensors: Vec<Sensor>,
}

/// What a pair of square brackets reads. Its body is in the spring's `Shape`, since blocks number bodies anew.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sensor {
    pub axis: usize,
    pub reads_velocity: bool,
}

pub(crate) type Variables = [f64; System::FIRST_SENSOR as usize + SENSORS];

/// A system of one spring, at the end of a step that it has yet to commit.
pub(crate) struct Advanced<'a> {
    system: &'a System,
    variables: Variables,
    /// For each state, `h share`.
    reach: [f64; STATES],
}

fn state_variable(state: usize) -> u8 {
    System::FIRST_STATE + state as u8
}

impl System {
    pub const MOST_STATES: usize = STATES;
    pub const MOST_SENSORS: usize = SENSORS;
    pub const FIRST_STATE: u8 = 3;
    pub const FIRST_SENSOR: u8 = System::FIRST_STATE + STATES as u8;

    /// The state arrays that `systems` keep.
    pub(crate) fn history(systems: &[System]) -> impl Iterator<Item = &'static str> + use<> {
        let most = systems.iter().map(|system| system.states.len()).max().unwrap_or(0);
        ARRAYS[..most].as_flattened().iter().copied().chain((most > 0).then_some(TIME))
    }

    /// The array that holds a state's value.
    pub(crate) fn array_of(state: usize) -> &'static str {
        ARRAYS[state][0]
    }

    /// The variables, with every state and sensor at zero.
    pub(crate) fn at(point: [f64; 3]) -> Variables {
        std::array::from_fn(|variable| point.get(variable).copied().unwrap_or(0.0))
    }

    pub fn programs(&self) -> impl Iterator<Item = &Program> {
        [&self.tension].into_iter().chain(self.states.iter().map(|(_, rate)| rate))
    }

    /// The slope against a sudden stretch, which also moves each state that integrates `rate`.
    pub(crate) fn sudden_slope(&self, variables: &Variables) -> f64 {
        let through = |(state, (_, rate)): (usize, &(_, Program))| {
            self.tension.slope_in(variables, state_variable(state)) * rate.slope_in(variables, Program::RATE)
        };
        self.tension.slope_in(variables, Program::STRETCH)
            + self.states.iter().enumerate().map(through).sum::<f64>()
    }

    /// At `[t, d, rate]`, the tension's slope in `rate`.
    pub fn damping(&self, point: [f64; 3]) -> f64 {
        self.tension.slope_in(&System::at(point), Program::RATE)
    }

    /// At `[t, d, rate]`, the tension's slope in what each sensor reads.
    pub fn gains(&self, point: [f64; 3]) -> impl Iterator<Item = (Sensor, f64)> + '_ {
        let numbered = self.sensors.iter().zip(System::FIRST_SENSOR..);
        numbered.map(move |(&sensor, variable)| (sensor, self.tension.slope_in(&System::at(point), variable)))
    }

    /// Fills in the states of `variables`, by Newton's iteration from those that `spring` last committed.
    pub(crate) fn advance(&self, variables: Variables, history: &Arrays, spring: usize) -> Advanced<'_> {
        let (count, mut next) =
            (self.states.len(), Advanced { system: self, variables, reach: [0.0; STATES] });
        let elapsed = history.get(TIME).get(spring).map_or(0.0, |&then| variables[0] - then);
        let mut known = [0.0; STATES];
        for (state, names) in ARRAYS[..count].iter().enumerate() {
            let [value, rate, decay] = names.map(|name| history.get(name)[spring]);
            next.variables[usize::from(state_variable(state))] = value;
            next.reach[state] = elapsed * implicit_share(elapsed * decay);
            known[state] = value + (elapsed - next.reach[state]) * rate;
        }
        // A rate that jumps, as sign(z) does, may leave no solution. The last trial is then within a step's change of it.
        for _ in (0..MOST_ITERATIONS).take_while(|_| elapsed != 0.0 && count > 0) {
            let (mut misses, mut are_small) = ([0.0; STATES], true);
            for (state, (_, rate)) in self.states.iter().enumerate() {
                let (value, change) = (next.state(state), next.reach[state] * rate.evaluate(&next.variables));
                misses[state] = known[state] + change - value;
                are_small &= misses[state].abs() <= 1e-13 * (value.abs() + change.abs());
            }
            if are_small {
                break;
            }
            let corrections = next.solve(misses);
            let states = &mut next.variables[usize::from(System::FIRST_STATE)..][..count];
            states.iter_mut().zip(corrections).for_each(|(value, correction)| *value += correction);
        }
        // A state that outgrows the step would pass through infinity and come back with the wrong sign.
        for (state, names) in ARRAYS[..count].iter().enumerate() {
            let [value, rate, decay] = names.map(|name| history.get(name)[spring]);
            if -elapsed * decay > FAST_GROWTH && (next.state(state) - value) * rate * elapsed < 0.0 {
                next.variables[usize::from(state_variable(state))] = f64::NAN;
            }
        }
        next
    }
}

fn implicit_share(x: f64) -> f64 {
    if x > 1e-3 { -1.0 / libm::expm1(-x) - 1.0 / x } else { 0.5 + x.max(0.0) / 12.0 }
}

impl Advanced<'_> {
    fn state(&self, state: usize) -> f64 {
        self.variables[usize::from(state_variable(state))]
    }

    pub(crate) fn tension(&self) -> f64 {
        self.system.tension.evaluate(&self.variables)
    }

    pub(crate) fn sudden_slope(&self) -> f64 {
        self.system.sudden_slope(&self.variables)
    }

    /// The tension's slope in `variable`, with the states following it through the step.
    pub(crate) fn slope_in(&self, variable: u8) -> f64 {
        let System { tension, states, .. } = self.system;
        let mut pushes = [0.0; STATES];
        for (state, (_, rate)) in states.iter().enumerate() {
            pushes[state] = self.reach[state] * rate.slope_in(&self.variables, variable);
        }
        let changes = self.solve(pushes).into_iter().take(states.len()).enumerate();
        let through =
            changes.map(|(state, change)| change * tension.slope_in(&self.variables, state_variable(state)));
        tension.slope_in(&self.variables, variable) + through.sum::<f64>()
    }

    pub(crate) fn commit(&self, history: &mut Arrays, spring: usize) {
        for (state, ((_, rate), names)) in self.system.states.iter().zip(ARRAYS).enumerate() {
            let decay = -rate.slope_in(&self.variables, state_variable(state));
            for (name, value) in
                names.into_iter().zip([self.state(state), rate.evaluate(&self.variables), decay])
            {
                history.get_mut(name)[spring] = value;
            }
        }
        history.get_mut(TIME).get_mut(spring).into_iter().for_each(|time| *time = self.variables[0]);
    }

    /// Solves `(1 - reach dr/dz) x = sides` by Gauss's elimination.
    fn solve(&self, sides: [f64; STATES]) -> [f64; STATES] {
        let count = self.system.states.len();
        let mut rows = [[0.0; STATES + 1]; STATES];
        for (n, (row, (_, rate))) in rows.iter_mut().zip(&self.system.states).enumerate() {
            for (column, entry) in row[..count].iter_mut().enumerate() {
                *entry = f64::from(n == column)
                    - self.reach[n] * rate.slope_in(&self.variables, state_variable(column));
            }
            row[count] = sides[n];
        }
        for column in 0..count {
            let largest =
                (column..count).max_by(|&a, &b| rows[a][column].abs().total_cmp(&rows[b][column].abs()));
            rows.swap(column, largest.unwrap_or(column));
            let pivot = rows[column];
            for (_, row) in rows[..count].iter_mut().enumerate().filter(|&(n, _)| n != column) {
                let factor = row[column] / pivot[column];
                row[..=count].iter_mut().zip(pivot).for_each(|(entry, above)| *entry -= factor * above);
            }
        }
        std::array::from_fn(|n| if n < count { rows[n][count] / rows[n][n] } else { 0.0 })
    }
}
