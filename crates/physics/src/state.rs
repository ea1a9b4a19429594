//! Everything that changes during a run.

use serde::{Deserialize, Serialize};

use crate::real::Real;
use crate::{Network, Spans};

/// One array an axis. Those past the network's dimensions are empty.
pub type Axes = [Vec<f64>; 3];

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

/// Some of a network's bodies and springs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Selection {
    pub bodies: Spans,
    pub springs: Spans,
}

impl Selection {
    pub fn whole(network: &Network) -> Self {
        Selection { bodies: Spans::all(network.body_count()), springs: Spans::all(network.spring_count()) }
    }

    /// Applies one operation on sets to the bodies, and to the springs.
    pub fn combine(&self, operation: impl Fn(&Spans, &Spans) -> Spans, other: &Selection) -> Selection {
        Selection {
            bodies: operation(&self.bodies, &other.bodies),
            springs: operation(&self.springs, &other.springs),
        }
    }
}

/// What a run keeps beside the motion: running sums, and the history of springs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tallies {
    pub heat: bool,
    pub input: bool,
    pub dissipated: bool,
    pub history: bool,
}

/// An array that the run does not need is empty. Checkpoints hold this, so its layout is final.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct State {
    pub u: Axes,
    pub v: Axes,
    /// The last force, without friction.
    pub(crate) f: Axes,
    pub(crate) heat: Vec<f64>,
    pub(crate) input: Vec<f64>,
    pub(crate) friction_loss: Vec<f64>,
    /// The stretch that each bilinear spring has yielded.
    pub(crate) plastic: Vec<f64>,
    pub(crate) spring_loss: Vec<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Per {
    Body,
    Spring,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Array {
    pub name: String,
    pub per: Per,
    pub values: Vec<f64>,
}

const NAMES: [&str; 14] = [
    "u.x",
    "u.y",
    "u.z",
    "v.x",
    "v.y",
    "v.z",
    "f.x",
    "f.y",
    "f.z",
    "heat",
    "input",
    "friction_loss",
    "bilinear.plastic",
    "spring_loss",
];

impl FromIterator<Array> for State {
    fn from_iter<I: IntoIterator<Item = Array>>(arrays: I) -> State {
        let mut state = State::default();
        for array in arrays {
            if let Some(place) = NAMES.iter().position(|&name| name == array.name) {
                *state.arrays_mut()[place] = array.values;
            }
        }
        state
    }
}

impl State {
    /// The arrays that are there, by the names that checkpoints keep.
    pub fn named(&self) -> impl Iterator<Item = (&str, Per, &[f64])> {
        let per = |place| if place < 12 { Per::Body } else { Per::Spring };
        let all = self.arrays().into_iter().enumerate();
        all.filter(|(_, values)| !values.is_empty())
            .map(move |(place, values)| (NAMES[place], per(place), &values[..]))
    }

    /// Zeros for the `chosen` part of `network`.
    pub fn zeros(network: &Network, tallies: Tallies, chosen: &Selection) -> State {
        let zeros = |needed: bool, members: &Spans| vec![0.0; if needed { members.len() } else { 0 }];
        let axes = || [0, 1, 2].map(|axis| zeros(axis < network.dimensions, &chosen.bodies));
        State {
            u: axes(),
            v: axes(),
            f: axes(),
            heat: zeros(tallies.heat, &chosen.bodies),
            input: zeros(tallies.input, &chosen.bodies),
            friction_loss: zeros(tallies.dissipated, &chosen.bodies),
            plastic: zeros(tallies.history, &chosen.springs),
            spring_loss: zeros(tallies.dissipated, &chosen.springs),
        }
    }

    pub fn has_layout_of(&self, other: &State) -> bool {
        let lengths = |state: &State| state.arrays().map(Vec::len);
        lengths(self) == lengths(other)
    }

    /// Those of the bodies come first.
    fn arrays(&self) -> [&Vec<f64>; 14] {
        let State {
            u: [ux, uy, uz],
            v: [vx, vy, vz],
            f: [fx, fy, fz],
            heat,
            input,
            friction_loss,
            plastic,
            spring_loss,
        } = self;
        [ux, uy, uz, vx, vy, vz, fx, fy, fz, heat, input, friction_loss, plastic, spring_loss]
    }

    fn arrays_mut(&mut self) -> [&mut Vec<f64>; 14] {
        let State {
            u: [ux, uy, uz],
            v: [vx, vy, vz],
            f: [fx, fy, fz],
            heat,
            input,
            friction_loss,
            plastic,
            spring_loss,
        } = self;
        [ux, uy, uz, vx, vy, vz, fx, fy, fz, heat, input, friction_loss, plastic, spring_loss]
    }

    fn members(chosen: &Selection) -> impl Iterator<Item = &Spans> {
        std::iter::repeat_n(&chosen.bodies, 12).chain([&chosen.springs; 2])
    }

    pub fn select(&self, chosen: &Selection) -> State {
        let mut part = State::default();
        for ((target, source), members) in
            part.arrays_mut().into_iter().zip(self.arrays()).zip(State::members(chosen))
        {
            if !source.is_empty() {
                *target = members.gather(source);
            }
        }
        part
    }

    /// How many numbers `pack` gives.
    pub fn packed_len(&self, chosen: &Selection) -> usize {
        let arrays = self.arrays().into_iter().zip(State::members(chosen));
        arrays.filter(|(array, _)| !array.is_empty()).map(|(_, members)| members.len()).sum()
    }

    pub fn pack(&self, chosen: &Selection) -> Vec<f64> {
        let mut packed = Vec::with_capacity(self.packed_len(chosen));
        for (array, members) in self.arrays().into_iter().zip(State::members(chosen)) {
            if !array.is_empty() {
                members.ranges().for_each(|range| packed.extend_from_slice(&array[range]));
            }
        }
        packed
    }

    /// The inverse of `pack`. `packed` must hold `packed_len` numbers.
    pub fn unpack(&mut self, chosen: &Selection, mut packed: &[f64]) {
        for (array, members) in self.arrays_mut().into_iter().zip(State::members(chosen)) {
            if !array.is_empty() {
                for range in members.ranges() {
                    let (these, rest) = packed.split_at(range.len());
                    array[range].copy_from_slice(these);
                    packed = rest;
                }
            }
        }
    }

    pub(crate) fn plastic_of(&self, spring: usize) -> f64 {
        self.plastic.get(spring).copied().unwrap_or(0.0)
    }

    pub(crate) fn flush(&mut self) {
        for array in self.u.iter_mut().chain(&mut self.v).chain(&mut self.f) {
            array.iter_mut().for_each(|value| *value = flushed(*value));
        }
    }
}
