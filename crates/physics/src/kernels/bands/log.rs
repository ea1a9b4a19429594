//! Reads the columns inside a sweep: the cells behind them are noted at each step, and worked out once it has ended.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::cells::{Layout, WIDTH};
use super::chain::Repeats;
use super::lattice::Lattice;
use super::motion::Motion;
use crate::observe::Observer;
use crate::state::HEAT;
use crate::{Block, Column, Quantity, State, Statistics, Watch};

/// The most numbers that a sweep notes.
const CAPACITY: usize = 1 << 18;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Array {
    U(usize),
    V(usize),
    F(usize),
    Heat,
    /// A band, and a place among its arrays.
    History(usize, usize),
}

/// One number of every case's state.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Tap {
    /// Of the first case.
    cell: usize,
    array: Array,
    /// The body or the spring.
    index: usize,
}

#[derive(Default)]
pub(super) struct Log {
    lanes: usize,
    /// In the order of their cells.
    taps: Vec<Tap>,
    /// For each chunk its taps, and whether any of them needs its step to be closed.
    chunks: Vec<(Range<usize>, bool)>,
    /// The tap of each column, if all are plain displacements and velocities.
    direct: Option<Vec<usize>>,
    /// Where each lane has its own case, the body of each tap that is a displacement.
    units: Vec<usize>,
    steps: Vec<u64>,
    /// Step after step, each tap in every lane.
    values: Vec<f64>,
}

impl Log {
    /// It is empty unless `block` is read often.
    pub(super) fn new(block: &Block, lattice: &Lattice) -> Log {
        let columns = if block.is_read_often() { &block.columns[..] } else { &[] };
        let pieces = lattice.pieces_with_history();
        let of_columns = Vec::from_iter(columns.iter().map(|&column| taps(column, block, lattice, &pieces)));
        let mut taps = of_columns.concat();
        taps.sort_unstable();
        taps.dedup();
        let is_direct = |column: &Column| {
            matches!(column, Column::Body { quantity: Quantity::Displacement | Quantity::Velocity, .. })
        };
        let place = |own: &Vec<Tap>| taps.partition_point(|tap| *tap < own[0]);
        let direct = columns.iter().all(is_direct).then(|| of_columns.iter().map(place).collect());
        let first_in = |chunk: usize| taps.partition_point(|tap| tap.cell < chunk * lattice.layout.chunk);
        let chunks = (0..lattice.layout.chunks())
            .map(|chunk| first_in(chunk)..first_in(chunk + 1))
            .map(|own| (own.clone(), taps[own].iter().any(|tap| !matches!(tap.array, Array::U(_)))));
        let is_unit = |tap: &&Tap| lattice.layout.lanes == WIDTH && tap.array == Array::U(0);
        let units = taps.iter().filter(is_unit).map(|tap| tap.index).collect();
        Log { units, lanes: lattice.layout.lanes, chunks: chunks.collect(), taps, direct, ..Log::default() }
    }

    pub(super) fn most_steps(&self) -> u64 {
        (CAPACITY / (self.taps.len() * self.lanes).max(1)).max(8) as u64
    }

    /// Makes room for `steps`.
    pub(super) fn open(&mut self, steps: impl Iterator<Item = u64>) {
        self.steps.clear();
        self.steps.extend(steps);
        self.values.resize(self.values.len().max(self.steps.len() * self.taps.len() * self.lanes), 0.0);
    }

    /// What a loop that takes the first `steps` of a sweep in one go must note, unless that is more than it can.
    pub(super) fn for_repeats(&mut self, steps: u64) -> Option<Repeats<'_>> {
        if self.steps.is_empty() || self.taps.is_empty() {
            return Some(Repeats { steps, ..Repeats::once() });
        }
        let is_simple = self.steps.len() as u64 == steps && self.units.len() == self.taps.len();
        is_simple.then(|| Repeats { steps, noted: &self.units, log: self.values.as_chunks_mut().0 })
    }

    /// Whether `step` is that of `entry`.
    #[inline]
    pub(super) fn has(&self, entry: usize, step: u64) -> bool {
        self.steps.get(entry) == Some(&step)
    }

    #[inline]
    pub(super) fn needs_closed_step(&self, chunk: usize) -> bool {
        self.chunks[chunk].1
    }

    #[inline(always)]
    pub(super) fn note(&mut self, entry: usize, chunk: usize, motion: &Motion, lattice: &Lattice) {
        for n in self.chunks[chunk].0.clone() {
            let Tap { cell, array, .. } = self.taps[n];
            let cells = match array {
                Array::U(axis) => &motion.u[axis][cell..],
                Array::V(axis) => &motion.v[axis][cell..],
                Array::F(axis) => &motion.f[axis][cell..],
                Array::Heat => &motion.heat[cell..],
                Array::History(band, n) => {
                    &lattice.bands[band].history[n][cell - lattice.bands[band].first_cell..]
                }
            };
            let noted = &mut self.values[(entry * self.taps.len() + n) * self.lanes..];
            match self.lanes {
                1 => noted[0] = cells[0],
                _ => noted[..WIDTH].copy_from_slice(&cells[..WIDTH]),
            }
        }
    }

    /// Adds the steps to the `watches` of all the cases, if the columns are direct. Otherwise `replay` does.
    pub(super) fn keep_statistics<'a>(&self, level: Level, watches: impl Iterator<Item = &'a mut Watch>) {
        let watches = &mut Vec::from_iter(watches);
        match self.lanes {
            1 => self.keep_in_lanes::<1>(watches),
            _ => dispatch!(level, _simd => self.keep_in_lanes::<WIDTH>(watches)),
        }
    }

    #[inline(always)]
    fn keep_in_lanes<const LANES: usize>(&self, watches: &mut [&mut Watch]) {
        let (Some(direct), Some(first)) = (&self.direct, watches.first()) else { return };
        let (unwatched, values) =
            (self.steps.partition_point(|&step| step < first.first_step), self.values.as_chunks::<LANES>().0);
        for (column, tap) in direct.iter().enumerate().take(first.statistics.len()) {
            let mut all = [Statistics::default(); LANES];
            all.iter_mut().zip(&*watches).for_each(|(copy, watch)| *copy = watch.statistics[column]);
            let rows = (unwatched..self.steps.len())
                .map(|entry| (self.steps[entry], &values[entry * self.taps.len() + tap]));
            Statistics::add_side_by_side(&mut all, rows);
            watches.iter_mut().zip(all).for_each(|(watch, copy)| watch.statistics[column] = copy);
        }
    }

    /// Shows `observer` the steps of one case. It writes in `state`, which must then be overwritten.
    pub(super) fn replay(
        &self,
        case: usize,
        block: &Block,
        state: &mut State,
        observer: &mut Observer,
        lattice: &Lattice,
    ) {
        let stride = self.taps.len() * self.lanes;
        if let Some(direct) = &self.direct {
            let value = |entry: usize, column: usize| {
                self.values[entry * stride + direct[column] * self.lanes + case]
            };
            return observer.take_rows(&self.steps, value);
        }
        for (entry, &step) in self.steps.iter().enumerate() {
            for (n, &Tap { array, index, .. }) in self.taps.iter().enumerate() {
                let values = match array {
                    Array::U(axis) => &mut state.u[axis],
                    Array::V(axis) => &mut state.v[axis],
                    Array::F(axis) => &mut state.f[axis],
                    Array::Heat => state.sums.get_mut(HEAT),
                    Array::History(band, n) => state.history.get_mut(lattice.bands[band].history_names[n]),
                };
                values[index] = self.values[entry * stride + n * self.lanes + case];
            }
            observer.read_columns(observer.probes, &block.network, &block.scheme, state, step);
        }
    }
}

/// What `Probes` reads for a column. See `Lattice::pieces_with_history` for `pieces`.
fn taps(column: Column, Block { network, .. }: &Block, lattice: &Lattice, pieces: &[[usize; 3]]) -> Vec<Tap> {
    let layout: Layout = lattice.layout;
    let all = |array: fn(usize) -> Array| (0..network.dimensions).map(array);
    let (arrays, spring) = match column {
        Column::Body { axis, quantity: Quantity::Displacement, .. } => (vec![Array::U(axis)], None),
        Column::Body { axis, quantity: Quantity::Velocity, .. } => (vec![Array::V(axis)], None),
        Column::Body { axis, .. } => (vec![Array::V(axis), Array::F(axis)], None),
        Column::Heat { .. } => (vec![Array::Heat], None),
        Column::Stretch { .. } => (all(Array::U).collect(), None),
        Column::Broken { spring } => (Vec::new(), Some(spring)),
        Column::Force { spring } | Column::ForceAlong { spring, .. } => {
            (all(Array::U).chain(all(Array::V)).collect(), Some(spring))
        }
        _ => (Vec::new(), None),
    };
    let of_body =
        |body| arrays.iter().map(move |&array| Tap { cell: layout.cell(body, 0), array, index: body });
    let mut taps = Vec::from_iter(column.bodies(network).into_iter().flat_map(of_body));
    let remembers =
        |&spring: &usize| network.springs.laws.get(spring).has_history() || network.springs.can_break(spring);
    if let Some(index) = spring.filter(remembers)
        && let Some(&[first, band, place]) =
            pieces[..pieces.partition_point(|piece| piece[0] <= index)].last()
    {
        let history = (0..lattice.bands[band].history.len()).map(|n| Array::History(band, n));
        taps.extend(history.map(|array| Tap { cell: layout.start_of(place + index - first), array, index }));
    }
    taps
}
