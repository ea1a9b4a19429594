//! The fast path for chains: cache-sized tiles, each advanced many steps before the next is touched.
//!
//! Walls and unequal masses or springs stay in the tiles. Anything else (a force, a bath, an odd
//! spring) is left, with the bodies near it, to a patch that the general stepper advances.

mod kernel;
mod layout;
mod rows;
mod tile;

use std::any::Any;

use fearless_simd::{Level, Simd, dispatch};

use self::rows::Rows;
use self::tile::Tile;
use crate::stepper::Stepper;
use crate::{Fault, Method, Network, Scheme, Selection, Spans, State};

/// Bodies in a tile: with its coefficients, it fits one core's share of the last cache.
const TILE: usize = 64_000;
/// The steps in a sweep are chosen from these.
const DEPTHS: [usize; 7] = [16, 32, 64, 128, 256, 512, 1024];

/// Rough costs in nanoseconds: of a body's step in a tile and outside, of its trip in and out of a
/// tile, and of a general step however small. They choose among paths that give the same bits.
const TILED_STEP: f64 = 0.12;
const GENERAL_STEP: f64 = 1.0;
const TRIP: f64 = 5.0;
const GENERAL_OVERHEAD: f64 = 80.0;

pub(crate) struct Chains {
    level: Level,
    tiles: Vec<Tile>,
    /// The most steps in one sweep.
    pub(crate) depth: usize,
    /// The bodies that no tile advances.
    pub(crate) rest: Spans,
    /// The `Rows` of the last tile, kept for their memory and their coefficients.
    rows: Option<Box<dyn Any + Send>>,
}

pub(crate) fn widened(bodies: &Spans, by: usize, count: usize) -> Spans {
    bodies.ranges().map(|range| range.start.saturating_sub(by)..count.min(range.end + by)).collect()
}

impl Chains {
    /// None where tiles would not pay. `observed` bodies are kept out of them, and no sweep is longer than `longest`.
    pub(crate) fn find(
        network: &Network,
        scheme: &Scheme,
        observed: &Spans,
        longest: u64,
        level: Level,
    ) -> Option<Chains> {
        if network.dimensions != 1 || scheme.method != Method::Verlet {
            return None;
        }
        let (count, strands) = (network.body_count(), layout::strands(network));
        if strands.is_empty() {
            return None;
        }
        let odd = layout::odd_bodies(network, &strands, scheme.tallies).union(observed);
        let cost = |depth: usize| {
            let trips = TRIP / longest.min(depth as u64) as f64;
            let stale = if count > TILE { 2.0 * depth as f64 / TILE as f64 } else { 0.0 };
            let (tiled, patch) =
                (count - widened(&odd, depth, count).len(), widened(&odd, 2 * depth, count).len());
            let overhead = if patch > 0 { GENERAL_OVERHEAD } else { 0.0 };
            tiled as f64 * (1.0 + stale) * (TILED_STEP + trips)
                + patch as f64 * (GENERAL_STEP + trips)
                + overhead
        };
        let depth = DEPTHS.into_iter().min_by(|&a, &b| cost(a).total_cmp(&cost(b)))?;
        if cost(depth) >= count as f64 * GENERAL_STEP + GENERAL_OVERHEAD {
            return None;
        }
        let rest = widened(&odd, depth, count);
        let (plain, mut tiles) = (Spans::all(count).without(&rest), Vec::new());
        for strand in &strands {
            for stretch in plain.within(strand.bodies.clone()) {
                let pieces = stretch.len().div_ceil(TILE);
                let edge = |piece: usize| stretch.start + stretch.len() * piece / pieces;
                tiles.extend(
                    (0..pieces).map(|piece| Tile::new(network, strand, edge(piece)..edge(piece + 1), depth)),
                );
            }
        }
        Some(Chains { level, tiles, depth, rest, rows: None })
    }

    /// Advances every tile by `steps` from step `count`, and returns the first fault within `owned`.
    pub(crate) fn sweep(
        &mut self,
        network: &Network,
        scheme: &Scheme,
        owned: &Selection,
        state: &mut State,
        count: u64,
        steps: u64,
    ) -> Option<Fault> {
        let fields: Vec<f64> =
            (1..=steps).map(|step| network.field(scheme.clock.time(count + step))[0]).collect();
        let mut rows = self.rows.take();
        let find_fault = |tile: &Tile, state: &State| {
            self.replay(network, scheme, owned, tile, state, count..count + steps)
        };
        let h = scheme.clock.step();
        let fault = dispatch!(self.level, simd => {
            self.sweep_inline(Rows::kept_in(&mut rows, simd), network, h, state, count, &fields, &find_fault)
        });
        self.rows = rows;
        fault
    }

    #[inline(always)]
    #[expect(clippy::too_many_arguments, reason = "the body of `sweep`, for one vector level")]
    fn sweep_inline<S: Simd>(
        &self,
        rows: &mut Rows<S>,
        network: &Network,
        h: f64,
        state: &mut State,
        count: u64,
        fields: &[f64],
        find_fault: &dyn Fn(&Tile, &State) -> Option<Fault>,
    ) -> Option<Fault> {
        let mut faults = Vec::new();
        // A tile's tail keeps its old state until the next tile has read it.
        let mut held_back = (Selection::default(), Vec::new());
        for tile in &self.tiles {
            tile.load(rows, state);
            if self.tiles.len() > 1 || rows.coefficients.is_empty() {
                tile.load_coefficients(rows, network, h);
            }
            if !tile.advance(rows, h, count, fields) {
                faults.extend(find_fault(tile, state));
            }
            state.unpack(&held_back.0, &held_back.1);
            let tail = tile.core.end.saturating_sub(self.depth).max(tile.core.start)..tile.core.end;
            let tail = Selection { bodies: tail.into(), springs: Spans::default() };
            let old = state.pack(&tail);
            tile.store(rows, state);
            let new = state.pack(&tail);
            state.unpack(&tail, &old);
            held_back = (tail, new);
        }
        state.unpack(&held_back.0, &held_back.1);
        faults.into_iter().min()
    }

    /// Takes a suspect tile through the same steps one at a time, to learn whether and where it fails.
    fn replay(
        &self,
        network: &Network,
        scheme: &Scheme,
        owned: &Selection,
        tile: &Tile,
        state: &State,
        mut steps: std::ops::Range<u64>,
    ) -> Option<Fault> {
        let window = network.closed_selection(tile.window.clone().into());
        let core = network.owned_selection(tile.core.clone().into()).combine(Spans::intersection, owned);
        let judged = window.combine(Spans::ranks_of, &core);
        let mut stepper =
            Stepper::new(network.select(&window), &window.bodies, judged, *scheme, Some(self.level));
        let mut state = state.select(&window);
        steps.find_map(|count| stepper.step(&mut state, count).err()).map(|fault| fault.outside(&window))
    }
}
