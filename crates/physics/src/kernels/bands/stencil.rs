//! One loop for a scalar lattice of linear springs, in which each body reads its neighbours.
//!
//! Each tension is then found twice, which costs less than its trip through the cache. The neighbours must keep their
//! old displacements meanwhile, so the new ones go to a second array.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::bodies::{Bodies, BodyRow, FULL, Mover, SUBSTEPS, Term};
use super::cells::{Layout, Unit, WIDTH, units, units_mut, vectors};
use super::plan::{BandEnd, BandPlan, Plan};
use super::table::{Rows, Section, Table};
use crate::Network;
use crate::aligned::Aligned;
use crate::lanes::Lanes;
use crate::laws::Form;
use crate::real::Plain;

/// A chain has a faster loop, and the loops here are unrolled for up to four.
const BANDS: std::ops::RangeInclusive<usize> = 2..=4;

pub(super) struct Stencil {
    /// From a body to each neighbour, in the order in which it adds up their springs.
    offsets: Vec<isize>,
    /// A row has the stiffness towards each.
    table: Table,
    sections: Vec<Section>,
}

/// Where the forces go.
pub(super) enum Use<'a, 'b> {
    Store(&'a mut [f64]),
    /// Its `u` is the second array.
    Move(&'a mut Bodies<'b>),
}

fn is_between(band: &BandPlan) -> bool {
    band.kind.reach() > 0
}

/// As many terms as the bands between bodies have, and the rest.
fn split_terms(plan: &Plan) -> (&[BandEnd], &[BandEnd]) {
    plan.terms.split_at(2 * plan.bands.iter().filter(|band| is_between(band)).count())
}

impl Stencil {
    /// Whether the bands between bodies are such a lattice. One band of on-site springs may come after them.
    pub(super) fn suits(plan: &Plan, network: &Network) -> bool {
        let (own, rest) = split_terms(plan);
        let suits = |band: &BandPlan| {
            is_between(band)
                && band.kind.form == Form::Linear
                && 2 * band.places.len() > network.body_count() + 1
        };
        BANDS.contains(&(own.len() / 2))
            && rest.len() <= 1
            && own.iter().all(|&(band, _)| suits(&plan.bands[band]))
            && network.dimensions == 1
            && network.springs.dashpot.is_zero()
            && !network.springs.keep_breaks()
    }

    /// Takes those bands out of `plan`.
    pub(super) fn take(plan: &mut Plan, layout: Layout, network: &Network) -> Stencil {
        let (own, rest) = split_terms(plan);
        let terms = Vec::from_iter(own.iter().map(|&(band, end)| {
            let shifts = plan.bands[band].kind.shifts.map(Option::unwrap_or_default);
            (&plan.bands[band], shifts[end], shifts[1 - end] as isize - shifts[end] as isize)
        }));
        let mut table = Table::new(vec![0.0; terms.len()]);
        let sections = (0..layout.chunks()).map(|chunk| {
            let (cells, bodies) = (layout.cells_of(chunk), layout.bodies_of(chunk));
            table.open(cells.len());
            for (column, &(band, shift, _)) in terms.iter().enumerate() {
                for piece in band
                    .within((bodies.start + 1).saturating_sub(shift)..(bodies.end + 1).saturating_sub(shift))
                {
                    let (values, rows) =
                        network.springs.laws.values_of(piece.spring..piece.spring + piece.len);
                    table.set_column(
                        layout.start_of(piece.place + shift) - cells.start,
                        column,
                        &values[0],
                        rows,
                    );
                }
            }
            table.close()
        });
        let (sections, offsets) = (sections.collect(), terms.iter().map(|&(.., offset)| offset).collect());
        plan.terms = rest.iter().map(|&(_, end)| (0, end)).collect();
        plan.bands.retain(|band| !is_between(band));
        Stencil { offsets, table, sections }
    }

    /// The ghosts that the displacements need on each side.
    pub(super) fn margin(&self) -> usize {
        self.offsets.iter().map(|offset| offset.unsigned_abs()).max().unwrap_or(0).next_multiple_of(WIDTH)
    }

    /// For the chunk whose bodies start at `first_cell` of `u`.
    #[inline(never)]
    pub(super) fn run(
        &self,
        level: Level,
        [chunk, first_cell]: [usize; 2],
        u: &Aligned,
        on_site: Option<Term>,
        target: Use,
    ) {
        macro_rules! unrolled {
            ($($count:literal)*) => {
                match (self.offsets.len(), target) {
                    $(($count, target) => {
                        let neighbours = std::array::from_fn(|n| u.starting_at(first_cell as isize + self.offsets[n]));
                        let rows = self.table.rows(&self.sections[chunk]);
                        let around = Around::<$count> { rows, u: &u[first_cell..], neighbours, on_site };
                        match target {
                            Use::Store(f) => dispatch!(level, simd => around.store(simd, f)),
                            Use::Move(bodies) if bodies.effort == FULL => {
                                dispatch!(level, simd => around.leap::<_, FULL>(simd, bodies))
                            }
                            Use::Move(bodies) => dispatch!(level, simd => around.leap::<_, SUBSTEPS>(simd, bodies)),
                        }
                    })*
                    _ => unreachable!("two ends for each of BANDS"),
                }
            };
        }
        unrolled!(4 6 8);
    }
}

/// What the bodies of a chunk read.
struct Around<'a, const COUNT: usize> {
    rows: Rows<'a>,
    u: &'a [f64],
    neighbours: [&'a [f64]; COUNT],
    on_site: Option<Term<'a>>,
}

impl<const COUNT: usize> Around<'_, COUNT> {
    /// Gives `take` each unit's number and forces, one turn late, so that nothing waits for them.
    #[inline(always)]
    fn each_force<S: Simd>(&self, simd: S, count: usize, mut take: impl FnMut(usize, &Unit)) {
        let (zero, u, mut neighbours) = (Lanes::splat(simd, 0.0), units(self.u, count), [&[][..]; COUNT]);
        for (cut, whole) in neighbours.iter_mut().zip(self.neighbours) {
            *cut = units(whole, count);
        }
        let Term { values, sign } = self.on_site.unwrap_or_default();
        let (on_site, sign) = (values.as_chunks::<WIDTH>().0, Lanes::splat(simd, sign));
        let (mut stiffness, mut forces) = (self.rows.cursor(COUNT), [0.0; WIDTH]);
        for n in 0..count + 1 {
            let found = forces;
            if n < count {
                stiffness.reach(n);
                let row = &stiffness.row[..COUNT];
                for lane in vectors::<S>() {
                    let (own, mut f) = (zero.load(&u[n], lane), zero);
                    for term in 0..COUNT {
                        let pull =
                            zero.load(&row[term].0, lane) * (zero.load(&neighbours[term][n], lane) - own);
                        f = if term == 0 { pull } else { f + pull };
                    }
                    if n < on_site.len() {
                        f = zero.load(&on_site[n], lane).times_sign_plus(sign, f);
                    }
                    f.store(&mut forces, lane);
                }
            }
            if n > 0 {
                take(n - 1, &found);
            }
        }
    }

    #[inline(always)]
    fn store<S: Simd>(&self, simd: S, f: &mut [f64]) {
        let count = f.len() / WIDTH;
        let f = units_mut(f, count);
        self.each_force(
            simd,
            count,
            #[inline(always)]
            |n, forces| f[n] = *forces,
        );
    }

    #[inline(always)]
    fn leap<S: Simd, const EFFORT: u8>(&self, simd: S, bodies: &mut Bodies) {
        let (zero, count, shares) = (Lanes::splat(simd, 0.0), bodies.u.len() / WIDTH, bodies.shares);
        let (mut masses, u) = (bodies.rows.cursor(BodyRow::columns(EFFORT == FULL)), units(self.u, count));
        let (mut row, mut mover) = (BodyRow::new::<S, EFFORT>(zero, masses.row, shares), Mover::new(bodies));
        self.each_force(
            simd,
            count,
            #[inline(always)]
            |n, forces| {
                if masses.reach(n) {
                    row = BodyRow::new::<S, EFFORT>(zero, masses.row, shares);
                }
                for lane in vectors::<S>() {
                    mover.leap_from::<S, EFFORT>(
                        &row,
                        zero.load(&u[n], lane),
                        zero.load(forces, lane),
                        n,
                        lane,
                    );
                }
            },
        );
    }
}
