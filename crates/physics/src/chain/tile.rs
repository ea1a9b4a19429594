//! A cache-sized piece of a chain: into vector lanes, many steps on, and back.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::kernel::{DAMPED, Kernel, LOADED, PLAIN, width};
use super::layout::Strand;
use super::rows::{GROUP, Rows};
use crate::formula::{Formula, with_formula};
use crate::real::{Lanes, Real};
use crate::state::FLUSH_INTERVAL;
use crate::{Field, Network, State, stepper};

pub(super) struct Tile {
    strand: Strand,
    /// The bodies that it is responsible for.
    pub(super) core: Range<usize>,
    /// The core, with the bodies around it that go stale during a sweep.
    pub(super) window: Range<usize>,
    terms: u8,
    uniform: bool,
    safe_gauge: f64,
}

impl Tile {
    pub(super) fn new(network: &Network, strand: &Strand, core: Range<usize>, depth: usize) -> Tile {
        let window = core.start.saturating_sub(depth).max(strand.bodies.start)
            ..(core.end + depth).min(strand.bodies.end);
        let (bodies, springs) = (&network.bodies, &network.springs);
        let inner = strand.spring_after(window.start)..strand.spring_after(window.end - 1);
        let walls: Vec<usize> = (0..2)
            .filter(|&side| strand.ends_at(side, &window))
            .filter_map(|side| strand.walls[side])
            .collect();
        let undamped = bodies.friction.common(window.clone()) == Some(0.0)
            && springs.dashpot.common(inner.clone()) == Some(0.0)
            && walls.iter().all(|&wall| springs.dashpot.get(wall) == 0.0);
        let terms = match (network.gravity[0] != 0.0 || network.ground.is_some(), undamped) {
            (true, _) => LOADED,
            (false, false) => DAMPED,
            (false, true) => PLAIN,
        };
        let same_springs = springs
            .laws
            .0
            .iter()
            .chain([&springs.dashpot])
            .all(|field| field.common(inner.clone()).is_some());
        let same_bodies =
            [&bodies.mass, &bodies.friction].iter().all(|field| field.common(window.clone()).is_some());
        let uniform = same_springs && same_bodies;
        let safe_gauge = with_formula!(strand.kind, F => {
            let alike = same_springs && springs.stiffest.common(inner.clone()).is_some();
            let gauged = inner.take(if alike || !F::STIFFENS { 1 } else { usize::MAX }).chain(walls);
            gauged.map(|spring| F::safe_gauge(F::coefficients([1, 2, 3].map(|n| springs.laws.0[n].get(spring))), springs.stiffest.get(spring))).fold(f64::INFINITY, f64::min)
        });
        Tile { strand: strand.clone(), core, window, terms, uniform, safe_gauge }
    }

    #[inline(always)]
    pub(super) fn load<S: Simd>(&self, rows: &mut Rows<S>, state: &State) {
        rows.load([&state.u[0], &state.v[0], &state.f[0]].map(|values| &values[self.window.clone()]));
    }

    #[inline(always)]
    pub(super) fn load_coefficients<S: Simd>(&self, rows: &mut Rows<S>, network: &Network, h: f64) {
        with_formula!(self.strand.kind, F => self.fill::<S, F>(rows, network, Lanes::splat(rows.simd, h)));
    }

    /// Outside the window all numbers are zero, which makes bodies stand still and springs slack.
    #[inline(always)]
    fn fill<S: Simd, F: Formula>(&self, rows: &mut Rows<S>, network: &Network, h: Lanes<S>) {
        let (len, margin, own, zero) = (rows.len, rows.margin, width(self.terms), h.like(0.0));
        let (bodies, [_, k, second, third], dashpot) =
            (&network.bodies, &network.springs.laws.0, &network.springs.dashpot);
        let inner =
            self.strand.spring_after(self.window.start)..self.strand.spring_after(self.window.end - 1);
        let of_bodies = [&bodies.mass, &bodies.friction].map(|field| (field, self.window.clone()));
        let of_springs = [dashpot, k, second, third].map(|field| (field, inner.clone()));
        let walls =
            [0, 1].map(|side| self.strand.walls[side].filter(|_| self.strand.ends_at(side, &self.window)));
        let wall_places = [usize::MAX, self.window.len() - 1];

        // Up to there, the last lane too has a body and an inner spring in each row.
        let full = (self.window.len() - 1).saturating_sub((Lanes::<S>::COUNT - 1) * len) / GROUP * GROUP;
        // A short tile is in the cache anyway, and gains more from being taken in one pass.
        rows.alike = if self.uniform && full >= 64 * GROUP { margin..margin + full } else { 0..0 };
        let kept = (0..rows.count()).filter(|&row| row <= margin || row >= rows.alike.end);
        rows.coefficients.resize((own + F::COEFFICIENTS) * rows.stored(rows.count()), zero);
        for (row, coefficients) in kept.zip(rows.coefficients.chunks_exact_mut(own + F::COEFFICIENTS)) {
            let place = row.wrapping_sub(margin);
            let mut numbers = [zero; 6];
            for (number, (field, range)) in numbers.iter_mut().zip(of_bodies.iter().chain(&of_springs)) {
                *number = field_across(field, range, place, len, zero);
            }
            for (wall, wall_place) in walls.into_iter().zip(wall_places) {
                let Some((wall, lane)) = wall
                    .zip((0..Lanes::<S>::COUNT).find(|lane| place.wrapping_add(lane * len) == wall_place))
                else {
                    continue;
                };
                numbers[2..]
                    .iter_mut()
                    .zip(&of_springs)
                    .for_each(|(number, (field, _))| *number.lane_mut(lane) = field.get(wall));
            }
            let [mass, friction, dashpot, law @ ..] = numbers;
            let [kick, brake, keep] = stepper::coefficients(mass, friction, h);
            let (of_body, of_law) = coefficients.split_at_mut(own);
            of_body
                .iter_mut()
                .zip([kick, brake, keep, dashpot, mass])
                .for_each(|(slot, value)| *slot = value);
            of_law.copy_from_slice(&F::coefficients(law)[..F::COEFFICIENTS]);
        }
    }

    /// Takes a step from step `count` on for each of `fields`. Returns whether all is surely well.
    #[inline(always)]
    pub(super) fn advance<S: Simd>(
        &self,
        rows: &mut Rows<S>,
        h: f64,
        mut count: u64,
        mut fields: &[f64],
    ) -> bool {
        let mut well = true;
        while !fields.is_empty() {
            let (these, rest) =
                fields.split_at(fields.len().min((FLUSH_INTERVAL - count % FLUSH_INTERVAL) as usize));
            let gauge = with_formula!(self.strand.kind, F => match self.terms {
                PLAIN => advance::<S, F, PLAIN>(rows, h, these),
                DAMPED => advance::<S, F, DAMPED>(rows, h, these),
                _ => advance::<S, F, LOADED>(rows, h, these),
            });
            well &= gauge <= self.safe_gauge;
            (count, fields) = (count + these.len() as u64, rest);
            if count.is_multiple_of(FLUSH_INTERVAL) {
                rows.flush();
            }
        }
        well && rows.is_finite()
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
fn advance<S: Simd, F: Formula, const TERMS: u8>(rows: &mut Rows<S>, h: f64, fields: &[f64]) -> f64 {
    rows.simd.vectorize(
        #[inline(always)]
        || Kernel::<F, TERMS>::advance(rows, h, fields),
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
            lanes
                .0
                .as_mut_slice()
                .iter_mut()
                .enumerate()
                .for_each(|(lane, slot)| *slot = (lane * spacing) as f64);
            let places = lanes + zero.like(place as isize as f64);
            places.if_below(
                zero,
                zero,
                places.if_below(zero.like(range.len() as f64), zero.like(*value), zero),
            )
        }
    }
}
