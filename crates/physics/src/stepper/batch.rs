//! Springs in batches, for vector loops that give the reference's bits on any network.

use fearless_simd::{Level, Simd, dispatch};

use super::fused::Geometry;
use super::locality::Renumbered;
use super::pool::{CHUNK, Pool, Slot};
use super::reach::Reach;
use super::rest::Rest;
use crate::formula::{Formula, Kind, formula_of, with_formula};
use crate::spring::{Trial, inverse};
use crate::{Network, Spans, Springs};

struct Batch {
    reach: Reach,
    /// None where the springs share no formula, and are taken one at a time.
    formula: Option<(Kind, [Slot; 3])>,
    safe_gauge: f64,
    dashpot: Option<Slot>,
    rest: Rest,
}

#[repr(align(64))]
struct Scratch {
    gathered: [[f64; CHUNK]; 3],
    rest: [[f64; CHUNK]; 4],
    span: [[f64; CHUNK]; 3],
    length: [f64; CHUNK],
    inverse_length: [f64; CHUNK],
    stretch: [f64; CHUNK],
    rate: [f64; CHUNK],
    tension: [f64; CHUNK],
}

pub(super) struct Batches {
    level: Level,
    batches: Vec<Batch>,
    pool: Pool,
    scratch: Box<Scratch>,
    renumbered: Option<Box<Renumbered>>,
}

impl Batches {
    pub(super) fn new(network: &Network, level: Level) -> Self {
        let mut pool = Pool::default();
        let (renumbered, reaches) = match Renumbered::new(network) {
            Some((renumbered, springs)) => (Some(Box::new(renumbered)), Reach::scattered(&springs)),
            None => (None, Reach::cut(network)),
        };
        let batches = reaches.into_iter().map(|reach| Batch::new(network, reach, &mut pool)).collect();
        let zeros = [0.0; CHUNK];
        let scratch = Scratch {
            gathered: [zeros; 3],
            rest: [zeros; 4],
            span: [zeros; 3],
            length: zeros,
            inverse_length: zeros,
            stretch: zeros,
            rate: zeros,
            tension: zeros,
        };
        Batches { level, batches, pool, scratch: Box::new(scratch), renumbered }
    }

    /// The springs whose stiffening `add_forces` does not notice.
    pub(super) fn ungauged(&self) -> Spans {
        self.batches
            .iter()
            .filter(|batch| batch.formula.is_none())
            .flat_map(|batch| batch.reach.springs())
            .collect()
    }

    /// Returns whether a spring may be too stiff.
    pub(super) fn add_forces(&mut self, network: &Network, trial: &mut Trial) -> bool {
        let Some(mut renumbered) = self.renumbered.take() else { return self.dispatch(network, trial) };
        let suspect = renumbered
            .around(trial, self.batches.iter().any(Batch::needs_rate), |trial| self.dispatch(network, trial));
        self.renumbered = Some(renumbered);
        suspect
    }

    fn dispatch(&mut self, network: &Network, trial: &mut Trial) -> bool {
        dispatch!(self.level, simd => self.add_forces_inline(simd, network, trial))
    }

    #[inline(always)]
    fn add_forces_inline<S: Simd>(&mut self, simd: S, network: &Network, trial: &mut Trial) -> bool {
        let (pool, scratch) = (&self.pool, &mut *self.scratch);
        let mut suspect = false;
        for batch in &self.batches {
            let len = batch.reach.len().min(CHUNK);
            let done = match network.dimensions {
                1 => {
                    batch.measure_line(trial, scratch, len);
                    None
                }
                2 => batch.measure_or_pull::<S, 2>(simd, trial, pool, scratch, len),
                _ => batch.measure_or_pull::<S, 3>(simd, trial, pool, scratch, len),
            };
            if let Some(is_suspect) = done {
                suspect |= is_suspect;
                continue;
            }
            suspect |= batch.tension(network, trial, pool, scratch, len);
            let tensions = &mut scratch.tension[..len];
            if network.dimensions == 1 {
                batch.reach.scatter(&mut trial.f[0], tensions.iter().copied());
                continue;
            }
            tensions
                .iter_mut()
                .zip(&scratch.inverse_length)
                .for_each(|(tension, inverse)| *tension *= inverse);
            match network.dimensions {
                2 => batch.reach.scatter_spans::<2>(trial.f, tensions, &scratch.span),
                _ => batch.reach.scatter_spans::<3>(trial.f, tensions, &scratch.span),
            }
        }
        suspect
    }
}

impl Batch {
    fn new(network: &Network, reach: Reach, pool: &mut Pool) -> Batch {
        let Springs { laws, dashpot, stiffest, .. } = &network.springs;
        let formulas: Option<Vec<_>> =
            reach.springs().map(|spring| formula_of(laws.get(spring), dashpot.get(spring))).collect();
        let formulas = formulas.filter(|all| all.iter().all(|(kind, _)| *kind == all[0].0));
        let safe_gauges = formulas.iter().flatten().zip(reach.springs()).map(|(&(kind, coefficients), spring)| {
            with_formula!(kind, F => F::safe_gauge(coefficients, stiffest.get(spring)))
        });
        let safe_gauge = safe_gauges.fold(f64::INFINITY, f64::min);
        let formula = formulas
            .map(|all| (all[0].0, [0, 1, 2].map(|n| pool.add(all.iter().map(|(_, numbers)| numbers[n])))));
        let is_damped = reach.springs().any(|spring| dashpot.get(spring) != 0.0);
        let dashpot = is_damped.then(|| pool.add(reach.springs().map(|spring| dashpot.get(spring))));
        Batch { rest: Rest::new(&network.springs, &reach, pool), reach, formula, safe_gauge, dashpot }
    }

    /// A batch that suits the fused loop adds its forces at once, and returns whether a spring may be too stiff.
    /// Any other leaves its measures in `scratch`.
    #[inline(always)]
    fn measure_or_pull<S: Simd, const DIMENSIONS: usize>(
        &self,
        simd: S,
        trial: &mut Trial,
        pool: &Pool,
        scratch: &mut Scratch,
        len: usize,
    ) -> Option<bool> {
        let rest = self.rest.get(pool, &mut scratch.rest, len);
        let mut geometry = Geometry { spans: &mut scratch.span, lengths: &mut scratch.length };
        geometry.measure::<S, DIMENSIONS>(simd, rest, self.reach.sides(trial.u, &mut scratch.gathered));
        if let (Some((kind, slots)), None) = (self.formula, self.dashpot)
            && let Some(f) = self.reach.separate_ends::<DIMENSIONS>(trial.f)
        {
            let [a, b, c] = slots;
            let coefficients = [pool.get(a, len), pool.get(b, len), pool.get(c, len)];
            return Some(with_formula!(kind, F => {
                geometry.pull::<S, F, DIMENSIONS>(simd, rest[3], coefficients, f, self.safe_gauge)
            }));
        }
        for (n, rest_length) in (0..len).zip(rest[3]) {
            let length = scratch.length[n];
            (scratch.stretch[n], scratch.inverse_length[n]) = (length - rest_length, inverse(length));
        }
        if self.needs_rate() {
            self.measure_rates::<DIMENSIONS>(trial, scratch, len);
        }
        None
    }

    #[inline(always)]
    fn needs_rate(&self) -> bool {
        self.dashpot.is_some() || self.formula.is_none()
    }

    #[inline(always)]
    fn measure_line(&self, trial: &Trial, scratch: &mut Scratch, len: usize) {
        self.reach.differences(&trial.u[0], &mut scratch.stretch[..len]);
        if self.needs_rate() {
            self.reach.differences(&trial.v[0], &mut scratch.rate[..len]);
        }
    }

    #[inline(always)]
    fn measure_rates<const DIMENSIONS: usize>(&self, trial: &Trial, scratch: &mut Scratch, len: usize) {
        let rates = &mut scratch.rate[..len];
        rates.fill(0.0);
        for ([from, to], span) in
            self.reach.sides::<DIMENSIONS>(trial.v, &mut scratch.gathered).into_iter().zip(&scratch.span)
        {
            let apart = from.iter().zip(to).map(|(from, to)| to - from);
            rates.iter_mut().zip(span).zip(apart).for_each(|((rate, span), apart)| *rate += span * apart);
        }
        rates.iter_mut().zip(&scratch.inverse_length).for_each(|(rate, inverse)| *rate *= inverse);
    }

    #[inline(always)]
    fn tension(
        &self,
        network: &Network,
        trial: &mut Trial,
        pool: &Pool,
        scratch: &mut Scratch,
        len: usize,
    ) -> bool {
        let (tensions, stretches) = (&mut scratch.tension[..len], &scratch.stretch[..len]);
        let Some((kind, [a, b, c])) = self.formula else {
            self.tension_one_by_one(network, trial, scratch);
            return false;
        };
        let (a, b, c) = (pool.get(a, len), pool.get(b, len), pool.get(c, len));
        let mut suspect = false;
        with_formula!(kind, F => for n in 0..len {
            let (tension, gauge) = F::pull(stretches[n], [a[n], b[n], c[n]]);
            tensions[n] = tension;
            suspect |= F::STIFFENS && gauge > self.safe_gauge;
        });
        if let Some(dashpots) = self.dashpot {
            let drags = pool.get(dashpots, len).iter().zip(&scratch.rate);
            tensions.iter_mut().zip(drags).for_each(|(tension, (dashpot, rate))| *tension += dashpot * rate);
        }
        suspect
    }

    #[inline(never)]
    fn tension_one_by_one(&self, network: &Network, trial: &mut Trial, scratch: &mut Scratch) {
        for (n, spring) in self.reach.springs().enumerate() {
            scratch.tension[n] = trial.tension(network, spring, scratch.stretch[n], scratch.rate[n]);
        }
    }
}
