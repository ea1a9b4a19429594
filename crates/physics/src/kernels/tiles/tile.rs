//! A cache-sized piece of a chain: into vector lanes, many steps on, and back.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::layout::Strand;
use super::rows::{GROUP, Rows};
use super::wavefront::{BRAKE, DAMPED, DASHPOT, KEEP, KICK, LOADED, MASS, PLAIN, Wavefront, width};
use crate::integrators::verlet;
use crate::lanes::Lanes;
use crate::law::{Law, is_plain, numbers};
use crate::laws::{Form, with_law};
use crate::real::Real;
use crate::state::FLUSH_INTERVAL;
use crate::{Field, Network, State};

/// `with_law`, for the laws that tiles take. The others cost no code.
macro_rules! with_plain_law {
    ($form:expr, $law:ident => $body:expr) => {
        with_law!($form, $law => if const { is_plain::<$law>() } { $body } else { unreachable!("a strand's law is plain") })
    };
}

pub(super) struct Tile {
    form: Form,
    /// The bodies that it is responsible for.
    pub(super) core: Range<usize>,
    /// The core, with the bodies around it that go stale during a sweep.
    pub(super) window: Range<usize>,
    /// The springs between the bodies of the window, and those from its two ends to the ground.
    inner: Range<usize>,
    walls: [Option<usize>; 2],
    terms: u8,
    uniform: bool,
    /// The `Law::steepness` below which none of its springs is too stiff.
    safe_steepness: f64,
}

impl Tile {
    pub(super) fn new(network: &Network, strand: &Strand, core: Range<usize>, depth: usize) -> Tile {
        let window = core.start.saturating_sub(depth).max(strand.bodies.start)
            ..(core.end + depth).min(strand.bodies.end);
        let (bodies, springs) = (&network.bodies, &network.springs);
        let inner = strand.springs_within(&window);
        let walls = [0, 1].map(|side| strand.walls[side].filter(|_| strand.ends_at(side, &window)));
        let undamped = bodies.friction.common(window.clone()) == Some(0.0)
            && springs.dashpot.common(inner.clone()) == Some(0.0)
            && walls.into_iter().flatten().all(|wall| springs.dashpot.get(wall) == 0.0);
        let terms = match (network.gravity[0] != 0.0 || !network.ground.is_empty(), undamped) {
            (true, _) => LOADED,
            (false, false) => DAMPED,
            (false, true) => PLAIN,
        };
        let (values, rows) = springs.laws.values_of(inner.clone());
        let same_laws = values.iter().all(|field| field.common(rows.clone()).is_some());
        let same_bodies =
            [&bodies.mass, &bodies.friction].iter().all(|field| field.common(window.clone()).is_some());
        let uniform = same_laws && same_bodies && springs.dashpot.common(inner.clone()).is_some();
        let safe_steepness = with_law!(strand.form, L => {
            let one_serves = !L::STIFFENS || (same_laws && springs.stiffest.common(inner.clone()).is_some());
            let watched = inner.clone().take(if one_serves { 1 } else { usize::MAX }).chain(walls.into_iter().flatten());
            let coefficients = |spring| L::coefficients(springs.laws.get(spring).values);
            let safe = watched.map(|spring| L::steepness_at(coefficients(spring), springs.stiffest.get(spring)));
            safe.fold(f64::INFINITY, f64::min)
        });
        Tile { form: strand.form, core, window, inner, walls, terms, uniform, safe_steepness }
    }

    #[inline(always)]
    pub(super) fn load<S: Simd>(&self, rows: &mut Rows<S>, state: &State) {
        rows.load([&state.u[0], &state.v[0], &state.f[0]].map(|values| &values[self.window.clone()]));
    }

    #[inline(always)]
    pub(super) fn load_coefficients<S: Simd>(&self, rows: &mut Rows<S>, network: &Network, h: f64) {
        with_plain_law!(self.form, L => self.fill::<S, L>(rows, network, Lanes::splat(rows.simd, h)));
    }

    /// Outside the window all numbers are zero, which makes bodies stand still and springs slack.
    #[inline(always)]
    fn fill<S: Simd, L: Law>(&self, rows: &mut Rows<S>, network: &Network, h: Lanes<S>) {
        let (len, margin, own, zero) = (rows.len, rows.margin, width(self.terms), h.like(0.0));
        let (bodies, springs) = (&network.bodies, &network.springs);
        let (keys, key_rows) = springs.laws.values_of(self.inner.clone());
        // The wall on the left stands in for the spring after the place before the first.
        let wall_places = [usize::MAX, self.window.len() - 1];

        // Up to there, the last lane too has a body and an inner spring in each row.
        let full = (self.window.len() - 1).saturating_sub((Lanes::<S>::COUNT - 1) * len) / GROUP * GROUP;
        // A short tile is in the cache anyway, and gains more from being taken in one pass.
        rows.alike = if self.uniform && full >= 64 * GROUP { margin..margin + full } else { 0..0 };
        let kept = (0..rows.count()).filter(|&row| row <= margin || row >= rows.alike.end);
        rows.coefficients.resize((own + L::COEFFICIENTS) * rows.stored(rows.count()), zero);
        for (row, coefficients) in kept.zip(rows.coefficients.chunks_exact_mut(own + L::COEFFICIENTS)) {
            let place = row.wrapping_sub(margin);
            let mass = field_across(&bodies.mass, &self.window, place, len, zero);
            let friction = field_across(&bodies.friction, &self.window, place, len, zero);
            let mut dashpot = field_across(&springs.dashpot, &self.inner, place, len, zero);
            let mut values =
                numbers!(L::KEYS.len(), zero, |key| field_across(&keys[key], &key_rows, place, len, zero));
            for (wall, wall_place) in self.walls.into_iter().zip(wall_places) {
                let Some(wall) = wall else { continue };
                if let Some(lane) =
                    (0..Lanes::<S>::COUNT).find(|lane| place.wrapping_add(lane * len) == wall_place)
                {
                    *dashpot.lane_mut(lane) = springs.dashpot.get(wall);
                    let of_wall = values.iter_mut().zip(springs.laws.get(wall).values);
                    of_wall.for_each(|(lanes, value)| *lanes.lane_mut(lane) = value);
                }
            }
            let mut of_body = [zero; width(LOADED)];
            [of_body[KICK], of_body[BRAKE], of_body[KEEP]] = verlet::coefficients(mass, friction, h);
            of_body[DASHPOT] = dashpot;
            of_body[MASS] = mass;
            let all = of_body.into_iter().take(own).chain(L::coefficients(values));
            coefficients.iter_mut().zip(all).for_each(|(slot, value)| *slot = value);
        }
    }

    /// Takes a step from step `count` on for each of `fields`. Returns false if there may be a fault.
    #[inline(always)]
    pub(super) fn advance<S: Simd>(
        &self,
        rows: &mut Rows<S>,
        h: f64,
        mut count: u64,
        mut fields: &[f64],
    ) -> bool {
        let mut sound = true;
        while !fields.is_empty() {
            let (these, rest) =
                fields.split_at(fields.len().min((FLUSH_INTERVAL - count % FLUSH_INTERVAL) as usize));
            let steepness = with_plain_law!(self.form, L => match self.terms {
                PLAIN => advance::<S, L, PLAIN>(rows, h, these),
                DAMPED => advance::<S, L, DAMPED>(rows, h, these),
                _ => advance::<S, L, LOADED>(rows, h, these),
            });
            sound &= steepness <= self.safe_steepness;
            count += these.len() as u64;
            fields = rest;
            if count.is_multiple_of(FLUSH_INTERVAL) {
                rows.flush();
            }
        }
        sound && rows.is_finite()
    }

    #[inline(always)]
    pub(super) fn store<S: Simd>(&self, rows: &Rows<S>, state: &mut State) {
        let State { u, v, f, .. } = state;
        let core = [&mut u[0], &mut v[0], &mut f[0]].map(|values| &mut values[self.core.clone()]);
        rows.store(self.core.start - self.window.start, core);
    }
}

/// Gives each kernel a function of its own, and so all the registers.
#[inline(never)]
fn advance<S: Simd, L: Law, const TERMS: u8>(rows: &mut Rows<S>, h: f64, fields: &[f64]) -> f64 {
    rows.simd.vectorize(
        #[inline(always)]
        || Wavefront::<L, TERMS>::advance(rows, h, fields),
    )
}

/// The values at `place` and at every `spacing` after it. Past either end they are `beyond`.
#[inline(always)]
fn across<S: Simd>(values: &[f64], place: usize, spacing: usize, mut beyond: Lanes<S>) -> Lanes<S> {
    for (lane, slot) in beyond.0.as_mut_slice().iter_mut().enumerate() {
        *slot = values.get(place.wrapping_add(lane * spacing)).copied().unwrap_or(*slot);
    }
    beyond
}

#[inline(always)]
fn field_across<S: Simd>(
    field: &Field,
    range: &Range<usize>,
    place: usize,
    spacing: usize,
    zero: Lanes<S>,
) -> Lanes<S> {
    match field {
        Field::Each(values) => across(&values[range.clone()], place, spacing, zero),
        Field::Same { value, .. } => {
            let mut lanes = zero;
            for lane in 0..Lanes::<S>::COUNT {
                *lanes.lane_mut(lane) = (lane * spacing) as f64;
            }
            let places = lanes + zero.like(place as isize as f64);
            let before_end = places.if_below(zero.like(range.len() as f64), zero.like(*value), zero);
            places.if_below(zero, zero, before_end)
        }
    }
}
