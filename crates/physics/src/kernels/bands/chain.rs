//! One loop for all the work of a chunk that is a chain, with or without an on-site spring on each body.
//!
//! Where springs cost as little as their trip through memory, this is about twice as fast as a loop for each band.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::bodies::{Bodies, BodyRow, FULL, Mover, SUBSTEPS, WHOLE_STEPS};
use super::cells::{Unit, WIDTH, vectors};
use super::spring_row::{History, Kept, SpringRow};
use super::table::{Cursor, Rows};
use crate::lanes::Lanes;
use crate::law::Law;
use crate::laws::linear::Linear;
use crate::laws::{Form, with_law};
use crate::real::Plain;

pub(super) struct Chain<'a> {
    pub(super) rows: Rows<'a>,
    pub(super) history: Kept<'a>,
    /// The rows and the history start one unit before the bodies, with a wall's.
    pub(super) has_wall: bool,
    /// The tensions of the unit before the bodies, and afterwards those of their last.
    pub(super) carried: Unit,
    /// The displacements of the unit after the bodies.
    pub(super) beyond: &'a [f64],
    /// Springs from the ground.
    pub(super) on_site: Rows<'a>,
    pub(super) repeats: Repeats<'a>,
}

/// There are several steps only if the chunk is the whole network, and nothing but the log needs it between them.
pub(super) struct Repeats<'a> {
    pub(super) steps: u64,
    /// The units whose displacements go to `log` at each step.
    pub(super) noted: &'a [usize],
    pub(super) log: &'a mut [Unit],
}

impl Repeats<'_> {
    #[inline(always)]
    pub(super) fn once() -> Self {
        Repeats { steps: 1, noted: &[], log: &mut [] }
    }
}

/// Returns whether a spring may be too stiff.
pub(super) type Loop = fn(Level, &mut Chain, &mut Bodies) -> bool;

/// The loop for these laws, if there is one. It `has_cases` if each lane has its own.
pub(super) fn choose(
    level: Level,
    chain: Form,
    on_site: Option<Form>,
    effort: u8,
    has_cases: bool,
) -> Option<Loop> {
    fn of<L: Law, Site: Law, const HAS_SITE: bool>(effort: u8, has_cases: bool) -> Option<Loop> {
        Some(match (effort, has_cases) {
            (WHOLE_STEPS, false) => run::<L, Site, HAS_SITE, WHOLE_STEPS, false>,
            (WHOLE_STEPS, true) => run::<L, Site, HAS_SITE, WHOLE_STEPS, true>,
            (SUBSTEPS, false) => run::<L, Site, HAS_SITE, SUBSTEPS, false>,
            (FULL, false) => run::<L, Site, HAS_SITE, FULL, false>,
            (FULL, true) => run::<L, Site, HAS_SITE, FULL, true>,
            _ => return None,
        })
    }
    if !dispatch!(level, simd => is_wide(simd)) {
        return None;
    }
    with_law!(chain, L => match on_site {
        None => if const { L::VECTORISES && !L::RELAXES } { of::<L, Linear, false>(effort, has_cases) } else { None },
        Some(on_site) => with_law!(on_site, Site => {
            if const { L::IS_CHEAP && Site::IS_CHEAP } { of::<L, Site, true>(effort, has_cases) } else { None }
        }),
    })
}

/// Narrow vectors would gain little, and take long to compile.
const FEWEST_LANES: usize = 4;

#[inline(always)]
fn is_wide<S: Simd>(_: S) -> bool {
    Lanes::<S>::COUNT >= FEWEST_LANES
}

fn run<L: Law, Site: Law, const HAS_SITE: bool, const EFFORT: u8, const CASES: bool>(
    level: Level,
    chain: &mut Chain,
    bodies: &mut Bodies,
) -> bool {
    dispatch!(level, simd => if_wide::<_, L, Site, HAS_SITE, EFFORT, CASES>(simd, chain, bodies))
}

#[inline(always)]
fn if_wide<S: Simd, L: Law, Site: Law, const HAS_SITE: bool, const EFFORT: u8, const CASES: bool>(
    simd: S,
    chain: &mut Chain,
    bodies: &mut Bodies,
) -> bool {
    if const { Lanes::<S>::COUNT >= FEWEST_LANES } {
        along::<S, L, Site, HAS_SITE, EFFORT, CASES>(simd, chain, bodies)
    } else {
        unreachable!("no loop is chosen for narrow vectors")
    }
}

/// A unit's forces are found one turn before it moves, so that nothing waits for them.
#[inline(always)]
fn along<S: Simd, L: Law, Site: Law, const HAS_SITE: bool, const EFFORT: u8, const CASES: bool>(
    simd: S,
    chain: &mut Chain,
    bodies: &mut Bodies,
) -> bool {
    let (zero, count, wall) = (Lanes::splat(simd, 0.0), bodies.u.len() / WIDTH, usize::from(chain.has_wall));
    let (shares, body_rows, kept) = (bodies.shares, bodies.rows, &mut chain.history);
    let mut history = History::new::<L>(Kept { arrays: kept.arrays, ..*kept }, wall + count);
    let beyond: &Unit = chain.beyond.first_chunk().expect("ghosts follow the last body");
    let (mut mover, mut before, mut too_stiff) = (Mover::new(bodies), chain.carried, false);
    let mut log = chain.repeats.log.iter_mut();
    for _ in 0..chain.repeats.steps {
        for (&unit, entry) in chain.repeats.noted.iter().zip(&mut log) {
            *entry = mover.u[unit];
        }
        let mut springs = Following::<L>::new(chain.rows);
        let mut sites = Following::<Site>::new(if HAS_SITE { chain.on_site } else { Rows::BLANK });
        let mut masses = body_rows.cursor(BodyRow::columns(EFFORT == FULL));
        let (mut body, mut forces) = (BodyRow::new::<S, EFFORT>(zero, masses.row, shares), [0.0; WIDTH]);
        before = chain.carried;
        for lane in vectors::<S>().filter(|_| chain.has_wall) {
            let stretch = following::<S, CASES>(zero, &[0.0; WIDTH], &mover.u[0], lane);
            springs.row.tension(stretch, &mut history, 0, lane).store(&mut before, lane);
        }
        for n in 0..count + 1 {
            let found = forces;
            if n < count {
                too_stiff |= springs.reach(zero, wall + n) | (HAS_SITE && sites.reach(zero, n));
                let (here, next) = (&mover.u[n], if n + 1 < count { &mover.u[n + 1] } else { beyond });
                let mut tensions = [0.0; WIDTH];
                for lane in vectors::<S>() {
                    let stretch = following::<S, CASES>(zero, here, next, lane) - zero.load(here, lane);
                    springs.row.tension(stretch, &mut history, wall + n, lane).store(&mut tensions, lane);
                }
                for lane in vectors::<S>() {
                    let mut f =
                        zero.load(&tensions, lane) - preceding::<S, CASES>(zero, &before, &tensions, lane);
                    if HAS_SITE {
                        f = f - sites.row.tension(zero.load(here, lane), &mut History::none(), n, lane);
                    }
                    f.store(&mut forces, lane);
                }
                before = tensions;
            }
            if n > 0 {
                if masses.reach(n - 1) {
                    body = BodyRow::new::<S, EFFORT>(zero, masses.row, shares);
                }
                for lane in vectors::<S>() {
                    mover.leap::<S, EFFORT>(&body, zero.load(&found, lane), n - 1, lane);
                }
            }
        }
        too_stiff |= springs.was_too_stiff(zero) | (HAS_SITE && sites.was_too_stiff(zero));
    }
    chain.carried = before;
    too_stiff
}

/// The row of the springs at hand.
struct Following<'a, L> {
    cursor: Cursor<'a>,
    row: SpringRow<L>,
}

impl<'a, L: Law> Following<'a, L> {
    #[inline(always)]
    fn new(rows: Rows<'a>) -> Self {
        let cursor = rows.cursor(SpringRow::<L>::COLUMNS);
        Following { row: SpringRow::new(cursor.row), cursor }
    }

    /// Goes on to the next `unit`. Returns whether it has left a row that was too stiff.
    #[inline(always)]
    fn reach<S: Simd>(&mut self, shape: Lanes<S>, unit: usize) -> bool {
        let left = self.cursor.row;
        self.cursor.reach(unit)
            && std::mem::replace(&mut self.row, SpringRow::new(self.cursor.row)).was_too_stiff(shape, left)
    }

    #[inline(always)]
    fn was_too_stiff<S: Simd>(&self, shape: Lanes<S>) -> bool {
        self.row.was_too_stiff(shape, self.cursor.row)
    }
}

/// For the vector at `lane` of `unit`, the values at the next places.
#[inline(always)]
fn following<S: Simd, const CASES: bool>(shape: Lanes<S>, unit: &Unit, next: &Unit, lane: usize) -> Lanes<S> {
    if CASES {
        return shape.load(next, lane);
    }
    let later = lane + Lanes::<S>::COUNT;
    Lanes(
        shape
            .load(unit, lane)
            .0
            .slide::<1>(shape.load(if later < WIDTH { unit } else { next }, later % WIDTH).0),
    )
}

/// And those at the places before.
#[inline(always)]
fn preceding<S: Simd, const CASES: bool>(
    shape: Lanes<S>,
    before: &Unit,
    unit: &Unit,
    lane: usize,
) -> Lanes<S> {
    if CASES {
        return shape.load(before, lane);
    }
    let earlier =
        shape.load(if lane > 0 { unit } else { before }, (lane + WIDTH - Lanes::<S>::COUNT) % WIDTH).0;
    let own = shape.load(unit, lane).0;
    Lanes(if Lanes::<S>::COUNT == 4 { earlier.slide::<3>(own) } else { earlier.slide::<7>(own) })
}
