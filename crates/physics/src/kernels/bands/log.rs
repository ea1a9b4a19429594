//! Reads the columns inside a sweep: the cells behind them are noted at each step, and worked out once it has ended.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::cells::{Layout, WIDTH};
use super::chain::Repeats;
use super::derived::{Derived, Entries};
use super::lattice::Lattice;
use super::motion::Motion;
use crate::observe::Observer;
use crate::state::HEAT;
use crate::{Block, Column, Network, Quantity, State, Statistics, Watch};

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
    /// The place of each column in an entry, if all are taps or `derived`.
    direct: Option<Vec<usize>>,
    /// Their places follow those of the taps.
    derived: Vec<Derived>,
    /// Where each lane has its own case, the body of each tap that is a displacement.
    units: Vec<usize>,
    steps: Vec<u64>,
    /// Step after step, each place in every lane.
    values: Vec<f64>,
}

impl Log {
    /// It is empty unless the `blocks` are read often.
    pub(super) fn new(blocks: &[&Block], lattice: &Lattice) -> Log {
        let block = blocks[0];
        let columns = if block.is_read_often() { &block.columns[..] } else { &[] };
        let pieces = lattice.pieces_with_history();
        let of_columns = Vec::from_iter(columns.iter().map(|&column| taps(column, block, lattice, &pieces)));
        let mut taps = of_columns.concat();
        taps.sort_unstable();
        taps.dedup();
        let place = |array, index| {
            taps.binary_search(&Tap { cell: lattice.layout.cell(index, 0), array, index }).ok()
        };
        let (direct, derived) = direct_places(blocks, columns, taps.len(), place).unzip();
        let first_in = |chunk: usize| taps.partition_point(|tap| tap.cell < chunk * lattice.layout.chunk);
        let chunks = (0..lattice.layout.chunks())
            .map(|chunk| first_in(chunk)..first_in(chunk + 1))
            .map(|own| (own.clone(), taps[own].iter().any(|tap| !matches!(tap.array, Array::U(_)))));
        let is_unit = |tap: &&Tap| lattice.layout.lanes == WIDTH && tap.array == Array::U(0);
        let units = taps.iter().filter(is_unit).map(|tap| tap.index).collect();
        Log {
            units,
            lanes: lattice.layout.lanes,
            chunks: chunks.collect(),
            taps,
            direct,
            derived: derived.unwrap_or_default(),
            ..Log::default()
        }
    }

    /// How many an entry has.
    #[inline(always)]
    fn places(&self) -> usize {
        self.taps.len() + self.derived.len()
    }

    pub(super) fn most_steps(&self) -> u64 {
        (CAPACITY / (self.places() * self.lanes).max(1)).max(8) as u64
    }

    /// Makes room for `steps`.
    pub(super) fn open(&mut self, steps: impl Iterator<Item = u64>) {
        self.steps.clear();
        self.steps.extend(steps);
        self.values.resize(self.values.len().max(self.steps.len() * self.places() * self.lanes), 0.0);
    }

    /// What a loop that takes the first `steps` of a sweep in one go must note, unless that is more than it can.
    pub(super) fn for_repeats(&mut self, steps: u64) -> Option<Repeats<'_>> {
        if self.steps.is_empty() || self.taps.is_empty() {
            return Some(Repeats { steps, ..Repeats::once() });
        }
        let is_simple = self.steps.len() as u64 == steps && self.units.len() == self.places();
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
        let first = entry * self.places();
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
            let noted = &mut self.values[(first + n) * self.lanes..];
            match self.lanes {
                1 => noted[0] = cells[0],
                _ => noted[..WIDTH].copy_from_slice(&cells[..WIDTH]),
            }
        }
    }

    /// Once the sweep has ended, fills the places of the derived columns. `networks` are those of the cases.
    pub(super) fn derive<'a>(&mut self, networks: impl Iterator<Item = &'a Network>) {
        if self.derived.is_empty() {
            return;
        }
        let (networks, places, lanes) = (Vec::from_iter(networks), self.places(), self.lanes);
        let mut entries =
            Entries { values: &mut self.values[..self.steps.len() * places * lanes], places, lanes };
        for (place, column) in (self.taps.len()..).zip(&self.derived) {
            column.work_out(&networks, place, &mut entries);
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
                .map(|entry| (self.steps[entry], &values[entry * self.places() + tap]));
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
        let stride = self.places() * self.lanes;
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

/// The place of each column in an entry, and the columns that are derived, unless one needs `Probes`.
/// `tap` finds the place of a body's array, among the first `taps`.
fn direct_places(
    blocks: &[&Block],
    columns: &[Column],
    taps: usize,
    tap: impl Fn(Array, usize) -> Option<usize>,
) -> Option<(Vec<usize>, Vec<Derived>)> {
    let (networks, mut derived) = (Vec::from_iter(blocks.iter().map(|block| &block.network)), Vec::new());
    let (u, v) = (|body, axis| tap(Array::U(axis), body), |body, axis| tap(Array::V(axis), body));
    let place = |&column: &Column| match column {
        Column::Body { body, axis, quantity: Quantity::Displacement } => u(body, axis),
        Column::Body { body, axis, quantity: Quantity::Velocity } => v(body, axis),
        Column::Heat { body } => tap(Array::Heat, body),
        _ => {
            derived.push(Derived::new(column, &networks, [&u, &v])?);
            Some(taps + derived.len() - 1)
        }
    };
    Some((columns.iter().map(place).collect::<Option<_>>()?, derived))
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
        Column::Kinetic { .. } => (all(Array::V).collect(), None),
        Column::Stored { spring } => (all(Array::U).collect(), Some(spring)),
        Column::Force { spring } | Column::ForceAlong { spring, .. } | Column::Flux { spring } => {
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
