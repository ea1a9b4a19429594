//! Sorts a network's springs into bands, and finds one order of the bands in which every body meets its springs.
//!
//! A band is a diagonal of the stiffness matrix: springs of one law whose ends are equally far apart, at most one for
//! each place. A chain is one band, on-site springs another, and a grid has one for each direction.

use std::ops::Range;

use super::cells::{LONG_CHUNK, Layout, SHORT_CHUNK};
use crate::law::Law;
use crate::laws::{Form, with_law};
use crate::{GROUND, Network, Run};

/// Each has two ends, and a set of ends is a `u128`.
const MOST_BANDS: usize = 64;
/// While there are no more bands than this, a spring that lies far from the others of its kind starts another.
const FEW_BANDS: usize = 12;
const NEAR: usize = 256;

/// What the springs of a band share.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Kind {
    pub(super) form: Form,
    /// Of an expression. See `program::shapes`.
    shape: Option<usize>,
    /// How far `from` and `to` lie past the spring's place. None is the ground, and one of the two is zero.
    pub(super) shifts: [Option<usize>; 2],
}

/// Consecutive springs at consecutive places.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub(super) spring: usize,
    pub(super) place: usize,
    pub(super) len: usize,
    /// They lead to the ground, and stand in a band of springs from it. See `Law::mirrored`.
    pub(super) is_mirrored: bool,
}

pub(super) struct BandPlan {
    pub(super) kind: Kind,
    pub(super) places: Range<usize>,
    /// In the order of their places.
    pub(super) pieces: Vec<Piece>,
}

/// A band, and 0 for its `from` or 1 for its `to`.
pub(super) type BandEnd = (usize, usize);

pub(in crate::kernels) struct Plan {
    pub(super) bands: Vec<BandPlan>,
    /// In the order in which a body adds them up.
    pub(super) terms: Vec<BandEnd>,
}

impl Kind {
    /// From a spring's lower end to its upper one.
    pub(super) fn reach(&self) -> usize {
        self.shifts.into_iter().flatten().sum()
    }

    /// Each end that is a body, with its shift. The upper comes first, as a body meets it in an earlier spring.
    fn ends(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let (shifts, upper) = (self.shifts, usize::from(self.shifts[1] > self.shifts[0]));
        [upper, 1 - upper].into_iter().filter_map(move |end| Some((end, shifts[end]?)))
    }
}

impl BandPlan {
    /// Its pieces, cut to `places`.
    pub(super) fn within(&self, places: Range<usize>) -> impl Iterator<Item = Piece> + Clone {
        let pieces =
            &self.pieces[self.pieces.partition_point(|piece| piece.place + piece.len <= places.start)..];
        pieces.iter().take_while(move |piece| piece.place < places.end).map(move |piece| {
            let (place, end) = (piece.place.max(places.start), places.end.min(piece.place + piece.len));
            Piece { spring: piece.spring + place - piece.place, place, len: end - place, ..*piece }
        })
    }
}

impl Plan {
    pub(super) fn layout(&self, network: &Network, cases: usize) -> Layout {
        let has_formula = self.bands.iter().any(|band| band.kind.form == Form::Expression);
        Layout::new(network.body_count(), cases, if has_formula { SHORT_CHUNK } else { LONG_CHUNK })
    }

    /// None if the springs need too many bands.
    pub(super) fn new(network: &Network) -> Option<Plan> {
        let (laws, shapes) =
            (&network.springs.laws, crate::program::shapes(&network.springs.laws.tables.programs));
        let mut order = Order { last: vec![0; network.body_count() + 2], earlier: [0; 2 * MOST_BANDS] };
        let mut bands = Vec::new();
        for run in network.springs.ends.runs() {
            let (first_place, shifts) = position(run, network);
            for (springs, form, shape) in laws.runs_of_one_formula(run.springs(), &shapes) {
                let place = first_place + springs.start - run.springs().start;
                // A spring breaks on one side only.
                let is_mirrored = shifts[1].is_none()
                    && with_law!(form, L => L::IS_CHEAP)
                    && !network.springs.keep_breaks();
                let shifts = if is_mirrored { [None, Some(0)] } else { shifts };
                let piece = Piece { spring: springs.start, place, len: springs.len(), is_mirrored };
                add(&mut bands, &mut order, Kind { form, shape, shifts }, piece)?;
            }
        }
        bands.iter_mut().for_each(|band| band.pieces.sort_by_key(|piece| piece.place));
        let ends =
            bands.iter().enumerate().flat_map(|(n, band)| band.kind.ends().map(move |(end, _)| (n, end)));
        let mut terms = Vec::from_iter(ends);
        terms.sort_by_key(|&(band, end)| order.earlier[2 * band + end].count_ones());
        Some(Plan { bands, terms })
    }
}

/// The place of a run's first spring, and its shifts. A wall at either end of all the bodies is a ghost's spring.
fn position(run: &Run, network: &Network) -> (usize, [Option<usize>; 2]) {
    let count = network.body_count();
    let may_be_wall = run.len == 1 && count > 1;
    let places = match run.nth(0) {
        [GROUND, 0] if may_be_wall => [Some(0), Some(1)],
        [last, GROUND] if may_be_wall && last as usize + 1 == count => [Some(count), Some(count + 1)],
        ends => ends.map(|end| (end != GROUND).then_some(end as usize + 1)),
    };
    let lowest = places.into_iter().flatten().min().unwrap_or(0);
    (lowest, places.map(|place| Some(place? - lowest)))
}

fn add(bands: &mut Vec<BandPlan>, order: &mut Order, kind: Kind, piece: Piece) -> Option<()> {
    let places = piece.place..piece.place + piece.len;
    let is_near = |band: &BandPlan| {
        let gap = places.start.max(band.places.start).saturating_sub(places.end.min(band.places.end));
        gap <= NEAR.max(4 * piece.len) || bands.len() >= FEW_BANDS
    };
    let known = (0..bands.len()).rev().filter(|&band| bands[band].kind == kind && is_near(&bands[band]));
    let chosen = known.chain(bands.len()..MOST_BANDS).find(|&band| order.admit(band, &kind, &places))?;
    if chosen == bands.len() {
        bands.push(BandPlan { kind, places: places.clone(), pieces: Vec::new() });
    }
    let band = &mut bands[chosen];
    band.places = band.places.start.min(places.start)..band.places.end.max(places.end);
    band.pieces.push(piece);
    Some(())
}

/// What the springs so far demand of the order of the terms. Term `2*band + end` is one end of a band.
struct Order {
    /// For each place, one more than the term of its latest spring.
    last: Vec<u8>,
    /// For each term, the set of those that must come before it.
    earlier: [u128; 2 * MOST_BANDS],
}

impl Order {
    /// Puts the next springs in `band`, unless no order would then suit every body.
    fn admit(&mut self, band: usize, kind: &Kind, places: &Range<usize>) -> bool {
        let (mut changed, mut upper) = (None, 0);
        for (end, shift) in kind.ends() {
            let (term, before) =
                (2 * band + end, self.latest_at(places.start + shift..places.end + shift) | upper);
            upper = u128::from(places.len() > shift) << term;
            if before & !changed.as_ref().unwrap_or(&self.earlier)[term] != 0
                && !put_before(changed.get_or_insert(self.earlier), before, term)
            {
                return false;
            }
        }
        changed.inspect(|changed| self.earlier = *changed);
        for (end, shift) in kind.ends() {
            self.last[places.start + shift..places.end + shift].fill((2 * band + end + 1) as u8);
        }
        true
    }

    fn latest_at(&self, places: Range<usize>) -> u128 {
        let add = |terms: u128, &last: &u8| terms | last.checked_sub(1).map_or(0, |term| 1 << term);
        let alike = |some: &[u8]| some.iter().fold(true, |all, &last| all & (last == some[0]));
        self.last[places]
            .chunks(256)
            .flat_map(|some| if alike(some) { &some[..1] } else { some })
            .fold(0, add)
    }
}

/// False if one of the set `before` is `term`, or must come after it.
fn put_before(earlier: &mut [u128; 2 * MOST_BANDS], before: u128, term: usize) -> bool {
    let members = (0..earlier.len()).filter(|member| before >> member & 1 == 1);
    let all = members.fold(before, |all, member| all | earlier[member]);
    for (other, set) in earlier.iter_mut().enumerate() {
        if other == term || *set >> term & 1 == 1 {
            *set |= all;
        }
    }
    all >> term & 1 == 0
}
