//! Generation 0: a random grid, or a pattern placed on one.

use std::path::PathBuf;

use bs_server::Error;

use crate::grid::{Edges, Grid, LONGEST_SIDE};
use crate::{files, rle};

/// A pattern grows by at most a cell a generation, so with this margin it stays clear of the edges
/// for as many generations.
const WIDEST_MARGIN: u64 = 1024;

#[derive(clap::Args)]
pub(crate) struct Start {
    /// An RLE file to start from [default: a random grid]
    pub(crate) pattern: Option<PathBuf>,
    /// The grid, as WIDTHxHEIGHT or one side [default: the file's grid, or room for its pattern to grow; else 64]
    #[arg(long, value_parser = size)]
    size: Option<(usize, usize)>,
    /// What lies beyond the grid [default: as the file says, else periodic]
    #[arg(long)]
    edges: Option<Edges>,
    /// The share of a random grid that is alive
    #[arg(long, default_value_t = 0.5, value_parser = density, conflicts_with = "pattern")]
    density: f64,
    /// Chooses the random grid
    #[arg(long, default_value_t = 0, conflicts_with = "pattern")]
    seed: u64,
}

pub(crate) struct World {
    pub(crate) grid: Grid,
    pub(crate) edges: Edges,
    /// Whether nobody chose the size, so that the grid only stands in for the open plane.
    pub(crate) is_open: bool,
}

fn size(text: &str) -> Result<(usize, usize), String> {
    rle::parse_size(&text.to_ascii_lowercase(), "x")
        .ok_or(format!("write 40x30 or 40, with sides from 1 to {LONGEST_SIDE}"))
}

fn density(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|density| (0.0..=1.0).contains(density)).ok_or("write a number from 0 to 1")
}

impl Start {
    pub(crate) fn world(&self, generations: u64) -> Result<World, Error> {
        let Some(path) = &self.pattern else {
            let (width, height) = self.size.unwrap_or((64, 64));
            return Ok(World {
                grid: Grid::random(width, height, self.density, self.seed),
                edges: self.edges.unwrap_or(Edges::Periodic),
                is_open: false,
            });
        };
        let rle::Pattern { cells, bounds, corner } = files::read(path, rle::parse)?;
        let (stated_size, stated_edges) = bounds.unzip();
        let roomy = |side: usize| (side + 2 * generations.clamp(1, WIDEST_MARGIN) as usize).min(LONGEST_SIDE);
        let size = self.size.or(stated_size).unwrap_or((roomy(cells.width()), roomy(cells.height())));
        let grid = place(&cells, size, corner.filter(|_| stated_size == Some(size))).ok_or_else(|| {
            Error::bad_input(format!(
                "{}: the {} x {} pattern does not fit on a grid of {} x {}\n  help: give a larger --size",
                path.display(),
                cells.width(),
                cells.height(),
                size.0,
                size.1
            ))
        })?;
        let edges = self.edges.or(stated_edges).unwrap_or(Edges::Periodic);
        Ok(World { grid, edges, is_open: self.size.or(stated_size).is_none() })
    }
}

/// Centres the pattern, unless its corner is given.
fn place(pattern: &Grid, (width, height): (usize, usize), corner: Option<(i32, i32)>) -> Option<Grid> {
    let offset = |room: usize, side: usize, from_middle: Option<i32>| {
        let from_middle = from_middle.map_or(-(side as isize / 2), |cells| cells as isize);
        (room / 2).checked_add_signed(from_middle).filter(|offset| offset + side <= room)
    };
    let left = offset(width, pattern.width(), corner.unzip().0)?;
    let top = offset(height, pattern.height(), corner.unzip().1)?;
    let mut grid = Grid::empty(width, height);
    for y in 0..pattern.height() {
        let live = pattern.row(y).enumerate().filter(|&(_, alive)| alive);
        live.for_each(|(x, _)| grid.revive(left + x, top + y));
    }
    Some(grid)
}
