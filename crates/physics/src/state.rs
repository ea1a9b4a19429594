//! Everything that changes during a run, as named arrays. Halos, snapshots and checkpoints carry whichever are there.

use serde::{Deserialize, Serialize, Serializer};

use crate::arrays::{Array, Arrays, Per};
use crate::real::Real;
use crate::{Method, Network, Selection, Spans, Vectors, bulk};

/// One array an axis. Those past the network's dimensions are empty.
pub type Axes = [Vec<f64>; 3];

#[inline(always)]
pub(crate) fn vectors(axes: &Axes) -> impl Vectors {
    |body, axis| axes[axis][body]
}

/// Checkpoints store these names, so they are final. Those of a law's history are in its file.
const MOTION: [&str; 9] = ["u.x", "u.y", "u.z", "v.x", "v.y", "v.z", "f.x", "f.y", "f.z"];
/// An implicit method keeps the acceleration, and the mixture of recent ones by which it steps.
pub(crate) const ACCELERATION: [&str; 3] = ["a.x", "a.y", "a.z"];
pub(crate) const MIXED_ACCELERATION: [&str; 3] = ["mixed_a.x", "mixed_a.y", "mixed_a.z"];
/// One for a spring that has broken, and zero for any other.
pub(crate) const BROKEN: &str = "broken";
pub(crate) const HEAT: &str = "heat";
pub(crate) const INPUT: &str = "input";
pub(crate) const FRICTION_LOSS: &str = "friction_loss";
pub(crate) const SPRING_LOSS: &str = "spring_loss";
const SUMS: [&str; 4] = [HEAT, INPUT, FRICTION_LOSS, SPRING_LOSS];

/// After each step divisible by this, values below `NEGLIGIBLE` become zero. Otherwise subnormal
/// numbers, which are slow on many processors, would fill the chain ahead of a wave.
pub(crate) const FLUSH_INTERVAL: u64 = 256;
const NEGLIGIBLE: f64 = 1e-150;

#[inline(always)]
pub(crate) fn flushed<V: Real>(value: V) -> V {
    // A subtraction, because a choice would compile to a masked store, which is slow.
    let small = value.like(-NEGLIGIBLE).if_below(value, value, value.like(0.0));
    value - value.if_below(value.like(NEGLIGIBLE), small, value.like(0.0))
}

/// Without an early exit, so that it vectorises.
#[inline(always)]
pub(crate) fn are_finite(values: &[f64]) -> bool {
    let mut all = true;
    for value in values {
        all &= value.abs() < f64::INFINITY;
    }
    all
}

/// The running sums that a run keeps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tallies {
    pub heat: bool,
    pub input: bool,
    pub dissipated: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "Vec<Array>")]
pub struct State {
    pub u: Axes,
    pub v: Axes,
    /// The last force, without friction.
    pub(crate) f: Axes,
    pub(crate) sums: Arrays,
    pub(crate) history: Arrays,
}

impl Serialize for State {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let arrays = self.named().map(|(name, per, values)| (name, per, bulk::Borrowed(values)));
        Vec::from_iter(arrays).serialize(serializer)
    }
}

impl From<Vec<Array>> for State {
    fn from(mut arrays: Vec<Array>) -> State {
        let mut state = State::default();
        arrays.sort_by(|a, b| a.name.cmp(&b.name));
        arrays.dedup_by(|a, b| a.name == b.name);
        for array in arrays.into_iter().filter(|array| !array.values.is_empty()) {
            match MOTION.iter().position(|&name| name == array.name) {
                Some(place) => {
                    [&mut state.u, &mut state.v, &mut state.f][place / 3][place % 3] = array.values
                }
                None if SUMS.contains(&array.name.as_str()) => state.sums.0.push(array),
                None => state.history.0.push(array),
            }
        }
        state
    }
}

impl FromIterator<Array> for State {
    fn from_iter<I: IntoIterator<Item = Array>>(arrays: I) -> State {
        Vec::from_iter(arrays).into()
    }
}

impl Per {
    fn of(self, chosen: &Selection) -> &Spans {
        match self {
            Per::Body => &chosen.bodies,
            Per::Spring => &chosen.springs,
        }
    }
}

impl State {
    /// Zeros for the `chosen` part of `network`.
    pub fn zeros(network: &Network, method: Method, tallies: Tallies, chosen: &Selection) -> State {
        let motion =
            MOTION.chunks(3).flat_map(|axes| &axes[..network.dimensions]).map(|&name| (name, Per::Body));
        let sums = [
            tallies.heat.then_some((HEAT, Per::Body)),
            tallies.input.then_some((INPUT, Per::Body)),
            tallies.dissipated.then_some((FRICTION_LOSS, Per::Body)),
            tallies.dissipated.then_some((SPRING_LOSS, Per::Spring)),
        ];
        let solved = if method.properties().is_implicit { network.dimensions } else { 0 };
        let accelerations = ACCELERATION[..solved].iter().chain(&MIXED_ACCELERATION[..solved]);
        let history = network.springs.laws.history(network.springs.shapes.has_bearings);
        let history = history.chain(network.springs.keep_breaks().then_some(BROKEN));
        let history =
            history.map(|name| (name, Per::Spring)).chain(accelerations.map(|&name| (name, Per::Body)));
        let zeros = |(name, per): (&str, Per)| Array {
            name: name.into(),
            per,
            values: vec![0.0; per.of(chosen).len()],
        };
        motion.chain(sums.into_iter().flatten()).chain(history).map(zeros).collect()
    }

    /// The arrays that are there, always in the same order.
    pub fn named(&self) -> impl Iterator<Item = (&str, Per, &[f64])> {
        let motion = MOTION.into_iter().zip(self.u.iter().chain(&self.v).chain(&self.f));
        let others = self.sums.0.iter().chain(&self.history.0);
        (motion.map(|(name, values)| (name, Per::Body, &values[..])))
            .chain(others.map(|array| (&array.name[..], array.per, &array.values[..])))
            .filter(|(.., values)| !values.is_empty())
    }

    /// In the order of `named`.
    fn arrays_mut(&mut self) -> impl Iterator<Item = (Per, &mut Vec<f64>)> {
        let motion =
            self.u.iter_mut().chain(&mut self.v).chain(&mut self.f).map(|values| (Per::Body, values));
        let others =
            self.sums.0.iter_mut().chain(&mut self.history.0).map(|array| (array.per, &mut array.values));
        motion.chain(others).filter(|(_, values)| !values.is_empty())
    }

    pub fn has_layout_of(&self, other: &State) -> bool {
        let layout = |(name, per, values): (_, _, &[f64])| (name, per, values.len());
        self.named().map(layout).eq(other.named().map(layout))
    }

    pub fn select(&self, chosen: &Selection) -> State {
        let select = |(name, per, values): (&str, Per, _)| Array {
            name: name.into(),
            per,
            values: per.of(chosen).gather(values),
        };
        self.named().map(select).collect()
    }

    /// How many numbers `pack` gives.
    pub fn packed_len(&self, chosen: &Selection) -> usize {
        self.named().map(|(_, per, _)| per.of(chosen).len()).sum()
    }

    pub fn pack(&self, chosen: &Selection) -> Vec<f64> {
        let mut packed = Vec::with_capacity(self.packed_len(chosen));
        self.named().for_each(|(_, per, values)| {
            per.of(chosen).ranges().for_each(|range| packed.extend_from_slice(&values[range]));
        });
        packed
    }

    /// The inverse of `pack`. `packed` must hold `packed_len` numbers.
    pub fn unpack(&mut self, chosen: &Selection, mut packed: &[f64]) {
        self.arrays_mut().for_each(|(per, values)| {
            for range in per.of(chosen).ranges() {
                let (these, rest) = packed.split_at(range.len());
                values[range].copy_from_slice(these);
                packed = rest;
            }
        });
    }

    #[inline(always)]
    pub(crate) fn is_finite(&self) -> bool {
        let mut all = true;
        for values in self.u.iter().chain(&self.v).chain(&self.f) {
            all &= are_finite(values);
        }
        all
    }

    #[inline(always)]
    pub(crate) fn flush(&mut self) {
        for array in self.u.iter_mut().chain(&mut self.v).chain(&mut self.f) {
            array.iter_mut().for_each(|value| *value = flushed(*value));
        }
    }
}
