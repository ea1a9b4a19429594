//! The kernel for chains: cache-sized tiles, each advanced many steps before the next is touched (time tiling).
//!
//! Walls and unequal masses or springs stay in the tiles. Anything else (a force, a bath, an odd
//! spring) is left, with the bodies near it, to a patch that takes one step at a time.

mod layout;
mod patch;
mod rows;
mod sweep;
mod tile;
mod wavefront;

use std::ops::Range;

use self::patch::Patch;
use self::sweep::Tiles;
use super::kernel::{Job, Kernel, Offer, Refusal, allows_many_steps};
use super::stepwise;
use crate::observe::Observer;
use crate::{Block, Fault, Method, Spans, State};

/// The steps in a sweep over the tiles are chosen from these.
const DEPTHS: [usize; 7] = [16, 32, 64, 128, 256, 512, 1024];

/// In nanoseconds: a body's step in a tile, and its copy into the tile and back.
const STEP: f64 = 0.12;
const COPY: f64 = 5.0;

struct Tiled {
    tiles: Tiles,
    patch: Patch,
}

pub(super) fn offer(job @ &Job { network, .. }: &Job) -> Result<Offer, Refusal> {
    let level = job.level.filter(|_| network.dimensions == 1).ok_or("it has more than one dimension")?;
    allows_many_steps(network)?;
    let strands = layout::strands(network)?;
    if job.method != Method::Verlet {
        return Err("its method is not verlet");
    }
    let (count, causes) = (network.body_count(), layout::odd_bodies(job, &strands));
    let odd: Spans = causes.iter().flat_map(|(bodies, _)| bodies.ranges()).collect();
    let widest = causes
        .iter()
        .filter(|(bodies, _)| !bodies.is_empty())
        .max_by_key(|(bodies, _)| bodies.widened(DEPTHS[0], count).len());
    let drawback = widest.map_or("its energies are read often", |&(_, cause)| cause);
    let cost = |depth: usize| {
        let copies = COPY / job.uninterrupted.min(depth as u64) as f64;
        let overlap = if count > sweep::TILE { 2.0 * depth as f64 / sweep::TILE as f64 } else { 0.0 };
        let tiled = (count - odd.widened(depth, count).len()) as f64 * (1.0 + overlap) * (STEP + copies);
        // Each body of a patch has about one spring.
        let patch = odd.widened(2 * depth, count).len() as f64 * (2.0 * stepwise::BODY + copies);
        tiled + patch + if odd.is_empty() { 0.0 } else { stepwise::OVERHEAD }
    };
    let (cost, depth) = DEPTHS
        .map(|depth| (cost(depth), depth))
        .into_iter()
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .expect("there are depths");
    let (untiled, reads_columns) = (odd.widened(depth, count), !job.observed.is_empty());
    let start = move |block: &Block| -> Box<dyn Kernel> {
        Box::new(Tiled {
            tiles: Tiles::new(&block.network, &strands, &untiled, depth, level),
            patch: Patch::new(block, &untiled, depth, reads_columns, level),
        })
    };
    Ok(Offer { name: "tiles", cost, extra_bytes: 0, drawback, start: Box::new(start) })
}

impl Kernel for Tiled {
    fn advance(
        &mut self,
        block: &Block,
        state: &mut State,
        mut steps: Range<u64>,
        observer: &mut Observer,
    ) -> Result<(), Fault> {
        let reads_columns = !self.patch.reads_columns() && !block.columns.is_empty();
        while !steps.is_empty() {
            let mut end = steps.end.min(steps.start + self.tiles.depth as u64);
            if reads_columns || !block.totals.is_empty() {
                end = end.min(observer.rows.from(steps.start + 1));
            }
            // Both start from the same state, so the patch's result is put back only after the sweep.
            let patched = self.patch.advance(&block.scheme, state, steps.start..end, observer);
            let in_tiles = self.tiles.sweep(block, state, steps.start..end);
            match (patched, in_tiles) {
                (Ok(patched), None) => self.patch.put_back(&patched, state),
                (Ok(_), Some(fault)) => return Err(fault),
                (Err(fault), other) => return Err(other.map_or(fault, |other| other.min(fault))),
            }
            if reads_columns {
                observer.observe(block, state, end);
            } else {
                observer.read_totals(block, state, end);
            }
            steps.start = end;
        }
        Ok(())
    }

    fn paths(&self) -> Vec<&'static str> {
        ["tiles"].into_iter().chain(self.patch.paths()).collect()
    }
}
