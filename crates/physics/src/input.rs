//! Signals that the client sets between steps.

use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use crate::loads::Interval;
use crate::state::Axes;
use crate::{Clock, Network, Scheme, Signal};

/// An input from the time at which it was last set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Setting {
    pub value: f64,
    pub since: f64,
    /// A displacement cannot jump. It goes to its value at this `rate`, and arrives a step later.
    pub rate: f64,
    pub arrival: f64,
    /// Its first and second integrals up to `since`, for a body whose acceleration it is.
    pub velocity: f64,
    pub displacement: f64,
}

impl Setting {
    /// What follows this one, if `value` is set after `count` steps.
    pub fn then(&self, value: f64, clock: &Clock, count: u64) -> Setting {
        let (since, arrival) = (clock.time(count), clock.time(count + 1));
        let [displacement, velocity] = self.integrals(since);
        Setting { value, since, rate: (value - self.value) / clock.step(), arrival, velocity, displacement }
    }

    fn integrals(&self, t: f64) -> [f64; 2] {
        let gain = self.value * (t - self.since);
        [self.displacement + (self.velocity + 0.5 * gain) * (t - self.since), self.velocity + gain]
    }
}

/// Kernels keep copies of a block's signals. They share this, so that a new value needs no new kernel.
type SharedSetting = Arc<Mutex<Setting>>;

/// One use of an input.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Input {
    /// Its place among the network's.
    index: usize,
    scale: f64,
    #[serde(skip)]
    setting: SharedSetting,
}

impl PartialEq for Input {
    fn eq(&self, other: &Input) -> bool {
        (self.index, self.scale) == (other.index, other.scale)
    }
}

impl Input {
    fn setting(&self) -> Setting {
        *self.setting.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn value(&self) -> f64 {
        self.scale * self.setting().value
    }

    /// `[u, v]` of a body whose displacement it is.
    pub(crate) fn as_displacement(&self, t: f64) -> [f64; 2] {
        let Setting { value, rate, arrival, .. } = self.setting();
        let motion = if t <= arrival { [value - rate * (arrival - t), rate] } else { [value, 0.0] };
        motion.map(|part| self.scale * part)
    }

    /// `[u, v]` of a body whose acceleration it is.
    pub(crate) fn as_acceleration(&self, t: f64) -> [f64; 2] {
        self.setting().integrals(t).map(|part| self.scale * part)
    }
}

impl Signal {
    /// `scale` times the network's input of that `index`.
    pub fn input(index: usize, scale: f64) -> Signal {
        Signal::Input(Input { index, scale, setting: SharedSetting::default() })
    }

    fn input_mut(&mut self) -> Option<&mut Input> {
        match self {
            Signal::Input(input) => Some(input),
            Signal::Integrated(integral) => integral.acceleration.input_mut(),
            _ => None,
        }
    }
}

/// The inputs of one block.
#[derive(Default)]
pub(crate) struct Controls {
    settings: Vec<SharedSetting>,
    /// The places of the forces whose value is an input.
    forces: Vec<usize>,
}

/// What the inputs come to at one step: each of `Controls::forces`, and the ground's acceleration.
pub(crate) struct InputLoads(Vec<f64>, [f64; 3]);

impl Controls {
    /// From now on, the signals of `network` and their copies follow these controls alone.
    pub(crate) fn connect(network: &mut Network) -> Controls {
        if network.inputs.is_empty() {
            return Controls::default();
        }
        let settings = Vec::from_iter(network.inputs.iter().map(|&setting| Arc::new(Mutex::new(setting))));
        let signals = (network.held.iter_mut().map(|held| &mut held.displacement))
            .chain(network.ground.iter_mut().map(|ground| &mut ground.acceleration))
            .chain(network.forces.iter_mut().map(|force| &mut force.value));
        for input in signals.filter_map(Signal::input_mut) {
            input.setting = settings.get(input.index).cloned().unwrap_or_default();
        }
        let is_input = |&force: &usize| matches!(network.forces[force].value, Signal::Input(_));
        Controls { settings, forces: (0..network.forces.len()).filter(is_input).collect() }
    }

    pub(crate) fn set(&self, changes: &[(usize, Setting)]) {
        for (shared, setting) in
            changes.iter().filter_map(|(index, it)| Some((self.settings.get(*index)?, it)))
        {
            *shared.lock().unwrap_or_else(PoisonError::into_inner) = *setting;
        }
    }

    /// As the step after step `count` opens with them.
    pub(crate) fn loads(&self, network: &Network, scheme: &Scheme, count: u64) -> InputLoads {
        let (t, ahead) = (scheme.clock.time(count), Interval::opening(scheme, count));
        let forces = self.forces.iter().map(|&force| network.forces[force].at(t, ahead));
        InputLoads(forces.collect(), network.ground_vector(t))
    }

    /// A step opens with the forces `f` that closed the one before, so they must take the jump.
    pub(crate) fn add_jump(&self, network: &Network, [old, new]: [InputLoads; 2], f: &mut Axes) {
        for ((&force, old), new) in self.forces.iter().zip(old.0).zip(new.0) {
            if new != old {
                network.forces[force].add_to(f, new - old);
            }
        }
        network.add_weights(f, [0, 1, 2].map(|axis| old.1[axis] - new.1[axis]));
    }
}
