//! One pass over all the tiles of a block.

use std::any::Any;
use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};

use super::layout::Strand;
use super::rows::Rows;
use super::tile::Tile;
use crate::kernels::stepper::Stepper;
use crate::{Block, Fault, Network, Selection, Spans, State};

/// Bodies in a tile: with its coefficients, it fits one core's share of the last cache.
pub(super) const TILE: usize = 64_000;

pub(super) struct Tiles {
    level: Level,
    tiles: Vec<Tile>,
    /// The most steps in one sweep.
    pub(super) depth: usize,
    /// The `Rows` of the last tile, kept for their memory and their coefficients.
    rows: Option<Box<dyn Any + Send>>,
}

impl Tiles {
    /// They cover the strands, but for the `untiled` bodies.
    pub(super) fn new(
        network: &Network,
        strands: &[Strand],
        untiled: &Spans,
        depth: usize,
        level: Level,
    ) -> Tiles {
        let (plain, mut tiles) = (Spans::all(network.body_count()).without(untiled), Vec::new());
        for strand in strands {
            for bodies in plain.within(strand.bodies.clone()) {
                let pieces = bodies.len().div_ceil(TILE);
                let edge = |piece: usize| bodies.start + bodies.len() * piece / pieces;
                tiles.extend(
                    (0..pieces).map(|piece| Tile::new(network, strand, edge(piece)..edge(piece + 1), depth)),
                );
            }
        }
        Tiles { level, tiles, depth, rows: None }
    }

    /// Takes every tile through `steps`, and returns the first fault in what the block owns.
    pub(super) fn sweep(&mut self, block: &Block, state: &mut State, steps: Range<u64>) -> Option<Fault> {
        let mut rows = self.rows.take();
        let fault = dispatch!(self.level, simd => self.sweep_inline(Rows::kept_in(&mut rows, simd), block, state, steps));
        self.rows = rows;
        fault
    }

    #[inline(always)]
    fn sweep_inline<S: Simd>(
        &self,
        rows: &mut Rows<S>,
        block: &Block,
        state: &mut State,
        steps: Range<u64>,
    ) -> Option<Fault> {
        let (network, clock) = (&block.network, &block.scheme.clock);
        let fields = Vec::from_iter(steps.clone().map(|count| network.field(clock.time(count + 1))[0]));
        let mut faults = Vec::new();
        // A tile's tail keeps its old state until the next tile has read it.
        let (mut tail, mut new_tail) = (Selection::default(), Vec::new());
        for tile in &self.tiles {
            tile.load(rows, state);
            if self.tiles.len() > 1 || rows.coefficients.is_empty() {
                tile.load_coefficients(rows, network, clock.step());
            }
            if !tile.advance(rows, clock.step(), steps.start, &fields) {
                faults.extend(self.replay(block, tile, state, steps.clone()));
            }
            state.unpack(&tail, &new_tail);
            tail.bodies =
                (tile.core.end.saturating_sub(self.depth).max(tile.core.start)..tile.core.end).into();
            let old_tail = state.pack(&tail);
            tile.store(rows, state);
            new_tail = state.pack(&tail);
            state.unpack(&tail, &old_tail);
        }
        state.unpack(&tail, &new_tail);
        faults.into_iter().min()
    }

    /// Takes a doubtful tile through the same steps one at a time, to learn whether and where it fails.
    #[inline(never)]
    fn replay(
        &self,
        Block { network, scheme, owned, .. }: &Block,
        tile: &Tile,
        state: &State,
        mut steps: Range<u64>,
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
