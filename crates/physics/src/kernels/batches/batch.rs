//! Up to `CHUNK` springs: their stretches from the bodies, and their forces back to the bodies.

use fearless_simd::Simd;

use super::breaks;
use super::fused::Geometry;
use super::members::Members;
use super::rest::Rest;
use super::tensions::{Columns, LawPart};
use crate::Network;
use crate::elements::inverse;
use crate::guard::is_squeezed;
use crate::law::{is_plain, may_cross};
use crate::laws::with_law;
use crate::pool::{CHUNK, Pool, Row, Slot};
use crate::program::Registers;
use crate::reference::Trial;

pub(super) struct Batch {
    members: Members,
    rest: Rest,
    parts: Vec<LawPart>,
    /// The stretches past which its springs break, if any can.
    limits: Option<Slot>,
    /// Whether it takes the two loops of `fused`.
    is_fused: bool,
    /// Slack cables and FENE bonds may be as short as they like.
    may_cross: bool,
    pub(super) needs_rate: bool,
}

/// In this order, each row starts a cache line.
#[repr(C, align(64))]
pub(super) struct Scratch {
    gathered: [Row; 3],
    rest: [Row; 4],
    span: [Row; 3],
    length: Row,
    inverse_length: Row,
    broken: Row,
    columns: Columns,
    /// The columns of one part, where a batch has several.
    part: Columns,
    pub(super) squeezed: Vec<usize>,
    registers: Registers,
}

impl Scratch {
    pub(super) const ZERO: Scratch = Scratch {
        gathered: [[0.0; CHUNK]; 3],
        rest: [[0.0; CHUNK]; 4],
        span: [[0.0; CHUNK]; 3],
        length: [0.0; CHUNK],
        inverse_length: [0.0; CHUNK],
        broken: [0.0; CHUNK],
        columns: Columns::ZERO,
        part: Columns::ZERO,
        squeezed: Vec::new(),
        registers: Registers::NONE,
    };
}

impl Batch {
    pub(super) fn new(network: &Network, members: Members, shapes: &[usize], pool: &mut Pool) -> Batch {
        let parts = LawPart::all(&network.springs, &Vec::from_iter(members.springs()), shapes, pool);
        let needs_rate = parts.iter().any(LawPart::needs_rate);
        let limits = || members.springs().map(|spring| network.springs.break_of(spring));
        let limits = limits().any(f64::is_finite).then(|| pool.add(limits()));
        let is_fused = network.dimensions > 1
            && limits.is_none()
            && members.has_separate_ends()
            && !needs_rate
            && matches!(&parts[..], [part] if part.form.is_plain());
        let may_cross = parts.iter().all(|part| with_law!(part.form, L => may_cross::<L>()));
        Batch {
            rest: Rest::new(&network.springs, &members, pool),
            members,
            parts,
            limits,
            is_fused,
            may_cross,
            needs_rate,
        }
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &'static str> {
        let path = match self.members {
            _ if self.is_fused => "fused rows",
            Members::Straight { .. } => "rows",
            Members::Scattered { .. } => "gathered",
        };
        let one_by_one = self.parts.iter().any(|part| !part.vectorises());
        [path].into_iter().chain(one_by_one.then_some("one by one"))
    }

    /// Returns whether a spring may be too stiff.
    #[inline(always)]
    pub(super) fn add_forces<S: Simd>(
        &self,
        simd: S,
        network: &Network,
        trial: &mut Trial,
        pool: &Pool,
        scratch: &mut Scratch,
    ) -> bool {
        let len = self.members.len().min(CHUNK);
        let fused = match network.dimensions {
            1 => {
                self.measure_line(trial, &mut scratch.columns, len);
                None
            }
            2 => self.measure_or_pull::<S, 2>(simd, trial, pool, scratch, len),
            _ => self.measure_or_pull::<S, 3>(simd, trial, pool, scratch, len),
        };
        if let Some(may_be_too_stiff) = fused {
            return may_be_too_stiff;
        }
        if let Some(limits) = self.limits {
            let (stretches, broken) = (&mut scratch.columns.stretch[..len], &mut scratch.broken[..len]);
            breaks::release(&self.members, pool.get(limits, len), trial, stretches, broken);
        }
        let mut may_be_too_stiff = false;
        for part in &self.parts {
            let machine = (simd.level(), &mut scratch.registers);
            may_be_too_stiff |= part.find_tensions(
                machine,
                trial,
                (pool, &network.springs.laws.tables),
                &mut scratch.columns,
                &mut scratch.part,
            );
        }
        let tensions = &mut scratch.columns.tension[..len];
        if self.limits.is_some() {
            breaks::clear(tensions, &scratch.broken);
        }
        if network.dimensions == 1 {
            self.members.scatter(&mut trial.f[0], tensions.iter().copied());
            return may_be_too_stiff;
        }
        tensions.iter_mut().zip(&scratch.inverse_length).for_each(|(tension, inverse)| *tension *= inverse);
        match network.dimensions {
            2 => self.members.scatter_spans::<2>(trial.f, tensions, &scratch.span),
            _ => self.members.scatter_spans::<3>(trial.f, tensions, &scratch.span),
        }
        may_be_too_stiff
    }

    #[inline(always)]
    fn measure_line(&self, trial: &Trial, columns: &mut Columns, len: usize) {
        self.members.differences(&trial.u[0], &mut columns.stretch[..len]);
        if self.needs_rate {
            self.members.differences(&trial.v[0], &mut columns.rate[..len]);
        }
    }

    /// A fused batch adds its forces at once, and returns whether a spring may be too stiff.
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
        let rest @ [.., rest_lengths] = self.rest.get(pool, &mut scratch.rest, len);
        let mut geometry = Geometry { spans: &mut scratch.span, lengths: &mut scratch.length };
        if geometry.measure::<S, DIMENSIONS>(simd, rest, self.members.sides(trial.u, &mut scratch.gathered))
            && !self.may_cross
        {
            let measured = self.members.springs().zip(geometry.lengths.iter().zip(rest_lengths));
            let squeezed = measured.filter(|&(_, (&length, &at_rest))| is_squeezed(length, at_rest));
            scratch.squeezed.extend(squeezed.map(|(spring, _)| spring));
        }
        if self.is_fused
            && let Some(f) = self.members.separate_ends::<DIMENSIONS>(trial.f)
        {
            let part = &self.parts[0];
            return with_law!(part.form, L => if const { is_plain::<L>() } {
                let coefficients = part.coefficients::<L>(pool, len);
                Some(geometry.pull::<S, L, DIMENSIONS>(simd, rest_lengths, coefficients, f, part.safe_steepness))
            } else {
                unreachable!("only plain laws are fused")
            });
        }
        for (n, rest_length) in (0..len).zip(rest_lengths) {
            scratch.columns.stretch[n] = scratch.length[n] - rest_length;
            scratch.inverse_length[n] = inverse(scratch.length[n]);
        }
        if self.needs_rate {
            self.measure_rates::<DIMENSIONS>(trial, scratch, len);
        }
        None
    }

    #[inline(always)]
    fn measure_rates<const DIMENSIONS: usize>(&self, trial: &Trial, scratch: &mut Scratch, len: usize) {
        let rates = &mut scratch.columns.rate[..len];
        rates.fill(0.0);
        for ([from, to], span) in
            self.members.sides::<DIMENSIONS>(trial.v, &mut scratch.gathered).into_iter().zip(&scratch.span)
        {
            let apart = from.iter().zip(to).map(|(from, to)| to - from);
            rates.iter_mut().zip(span).zip(apart).for_each(|((rate, span), apart)| *rate += span * apart);
        }
        rates.iter_mut().zip(&scratch.inverse_length).for_each(|(rate, inverse)| *rate *= inverse);
    }
}
