//! One band: its coefficients, its history, and its pulls on the bodies, a chunk at a time.
//!
//! A pull is stored at the spring's place, and is needed again when the step reaches the spring's upper end. So the
//! pulls go round a ring of slots, one for each chunk in between. A slot starts with a copy of the last few pulls of
//! the chunk before, which makes all that a chunk of bodies reads contiguous.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::bodies::Bodies;
use super::breaks;
use super::cells::{Layout, WIDTH};
use super::chain::{self, Chain, Repeats};
use super::expressions::{ANYWHERE, Expressions};
use super::geometry::{self, Measures};
use super::plan::{BandPlan, Piece};
use super::spring_row::{self, Kept};
use super::table::{Rows, Section, Table};
use super::tensions::{self, Ends, Springs};
use crate::aligned::Aligned;
use crate::law::{Law, may_cross};
use crate::laws::{Form, with_law};
use crate::program::Registers;
use crate::state::BROKEN;
use crate::{Curve, Network, Program, Spans, Tables};

/// The network of one case. Only its `owned` springs can be in doubt.
pub(super) struct Member<'a> {
    pub(super) network: &'a Network,
    pub(super) owned: &'a Spans,
    pub(super) clear_of_poles: Vec<[f64; 2]>,
}

impl Member<'_> {
    /// What `Expressions::new` needs to know of `springs`.
    fn expressions(&self, springs: Range<usize>) -> impl Iterator<Item = (&Program, f64, [f64; 2])> {
        let all = &self.network.springs;
        springs.clone().zip(all.laws.within(springs)).filter_map(|(spring, law)| {
            Some((law.program()?, all.stiffest.get(spring), self.clear_of_poles[law.program_number()?]))
        })
    }
}

/// One evaluation of the forces.
pub(super) struct Evaluation<'a> {
    pub(super) level: Level,
    pub(super) u: &'a [Aligned; 3],
    /// The velocities that dashpots see.
    pub(super) v: &'a [Aligned; 3],
    pub(super) t: f64,
    pub(super) commits: bool,
    /// Which of the evaluations that are under way together it is. Each has its own ring.
    pub(super) ring: usize,
}

/// The same for `run_chain`, whose bodies bring their own displacements.
pub(super) struct ChainEvaluation<'a> {
    pub(super) level: Level,
    /// The displacements past the chunk's.
    pub(super) beyond: &'a [f64],
    pub(super) commits: bool,
    pub(super) ring: usize,
    pub(super) repeats: Repeats<'a>,
}

/// What a band does in one chunk.
pub(super) struct Pass {
    /// The units that have springs.
    pub(super) cells: Range<usize>,
    /// Where the chunk's pulls lie in a ring, and those of `cells`.
    pub(super) slot: Range<usize>,
    first_pull: usize,
    /// The end of the pulls that any body reads.
    end_of_use: usize,
    /// Where the pulls of the chunk before end, if any of them reach into this one.
    carried: Option<usize>,
    laws: Section,
    geometry: Section,
    limits: Section,
}

pub(super) struct Band {
    pub(super) plan: BandPlan,
    axes: usize,
    /// In cells.
    pub(super) shifts: [Option<usize>; 2],
    pub(super) reads_rate: bool,
    formula: Option<Expressions>,
    laws: Table,
    geometry: Table,
    /// The stretches past which its springs break, if any can.
    limits: Option<Table>,
    /// The curves of all the members, after one for the cells that have no spring.
    tables: Tables,
    /// The law's arrays and then any `BROKEN`, each from the cell `first_cell` on.
    pub(super) history: Vec<Aligned>,
    pub(super) history_names: Vec<&'static str>,
    pub(super) first_cell: usize,
    /// The cells that a slot carries over, the slots in a ring, and whether a step goes round it more than once.
    pub(super) carry: usize,
    slots: usize,
    reuses_slots: bool,
    pub(super) ring_len: usize,
    pub(super) pulls: [Aligned; 3],
}

impl Band {
    pub(super) fn new(plan: BandPlan, layout: Layout, members: &[Member], rings: usize) -> Band {
        let springs = || plan.pieces.iter().map(|piece| piece.spring..piece.spring + piece.len);
        let formula = (plan.kind.form == Form::Expression).then(|| {
            Expressions::new(
                members.iter().flat_map(|member| springs().flat_map(|springs| member.expressions(springs))),
            )
        });
        let has_dashpots = |member: &Member| {
            springs().any(|springs| member.network.springs.dashpot.common(springs) != Some(0.0))
        };
        let reads_rate =
            members.iter().any(has_dashpots) || formula.as_ref().is_some_and(Expressions::reads_rate);
        let blank = match &formula {
            Some(formula) => formula.row(None, f64::INFINITY, ANYWHERE, 0.0).collect(),
            None => with_law!(plan.kind.form, L => {
                let limit = L::STIFFENS.then_some(f64::INFINITY);
                let zeros = std::iter::repeat_n(0.0, L::COEFFICIENTS);
                zeros.chain(limit).chain(reads_rate.then_some(0.0)).collect()
            }),
        };
        let (network, reach) = (members[0].network, plan.kind.reach() * layout.lanes);
        let first_cell = layout.start_of(plan.places.start) / WIDTH * WIDTH;
        let end = layout.start_of(plan.places.end).next_multiple_of(WIDTH) + WIDTH;
        let (carry, chunks) = (
            reach % layout.chunk,
            (end + reach % layout.chunk).min(layout.end()).div_ceil(layout.chunk) - first_cell / layout.chunk,
        );
        let slots = chunks.min(reach / layout.chunk + 1);
        let ring_len = slots * (carry.next_multiple_of(WIDTH) + layout.chunk);
        let curves = members.iter().filter(|_| plan.kind.form.has_curve());
        let curves = curves.flat_map(|member| member.network.springs.laws.tables.curves.iter().cloned());
        let curves = plan.kind.form.has_curve().then(Curve::zero).into_iter().chain(curves).collect();
        let can_break = network.springs.keep_breaks()
            && springs().flatten().any(|spring| network.springs.can_break(spring));
        let history_names =
            Vec::from_iter(plan.kind.form.history().iter().copied().chain(can_break.then_some(BROKEN)));
        Band {
            axes: network.dimensions,
            shifts: plan.kind.shifts.map(|shift| Some(shift? * layout.lanes)),
            reads_rate,
            formula,
            laws: Table::new(blank),
            geometry: Table::new(geometry::row(&network.springs, None, true).collect()),
            tables: Tables { curves, ..Tables::default() },
            limits: can_break.then(|| Table::new(vec![f64::INFINITY])),
            history: history_names.iter().map(|_| Aligned::zeros(end - first_cell)).collect(),
            history_names,
            first_cell,
            carry,
            slots,
            reuses_slots: chunks > slots,
            ring_len,
            pulls: Aligned::for_axes(network.dimensions, rings * ring_len),
            plan,
        }
    }

    pub(super) fn can_break(&self) -> bool {
        self.limits.is_some()
    }

    /// None if it has nothing to do there. `before` is the pass of the chunk before.
    pub(super) fn prepare(
        &mut self,
        chunk: usize,
        before: Option<&Pass>,
        layout: Layout,
        members: &[Member],
    ) -> Option<Pass> {
        let pieces = Vec::from_iter(self.plan.within(layout.places_of(chunk)));
        let reaches =
            |before: &&Pass| before.cells.end + self.carry > chunk * layout.chunk && !before.cells.is_empty();
        let carried = before.filter(reaches).map(|before| before.slot.end);
        let cells = match (pieces.first(), pieces.last()) {
            (Some(first), Some(last)) => {
                layout.start_of(first.place) / WIDTH * WIDTH
                    ..layout.start_of(last.place + last.len).next_multiple_of(WIDTH)
            }
            _ => carried.map(|_| chunk * layout.chunk..chunk * layout.chunk)?,
        };
        // The loop of a chain needs a row for its free end too.
        let lacks_last_unit = self.plan.kind.reach() == 1
            && !cells.is_empty()
            && cells.end + WIDTH == layout.cells_of(chunk).end;
        let cells = cells.start..cells.end + if lacks_last_unit { WIDTH } else { 0 };
        self.laws.open(cells.len());
        self.geometry.open(if self.axes > 1 { cells.len() } else { 0 });
        self.limits.iter_mut().for_each(|limits| limits.open(cells.len()));
        let mut first_curve = 1;
        for (case, member) in members.iter().enumerate() {
            for piece in &pieces {
                let cells = (layout.start_of(piece.place) + case - cells.start..).step_by(layout.lanes);
                with_law!(self.plan.kind.form, L => self.fill::<L>(piece, cells, member, first_curve));
            }
            first_curve += member.network.springs.laws.tables.curves.len();
        }
        let slot_end =
            ((chunk - self.first_cell / layout.chunk) % self.slots + 1) * (self.ring_len / self.slots);
        Some(Pass {
            slot: slot_end - layout.chunk..slot_end,
            first_pull: slot_end - layout.chunk + cells.start - chunk * layout.chunk,
            end_of_use: slot_end - ((chunk + 1) * layout.chunk - layout.cells_of(chunk).end),
            cells,
            carried,
            laws: self.laws.close(),
            geometry: self.geometry.close(),
            limits: self.limits.as_mut().map(Table::close).unwrap_or_default(),
        })
    }

    fn fill<L: Law>(
        &mut self,
        piece: &Piece,
        cells: impl Iterator<Item = usize>,
        member: &Member,
        first_curve: usize,
    ) {
        let (all, springs) = (&member.network.springs, piece.spring..piece.spring + piece.len);
        let owns_all = member.owned.within(springs.clone()).next() == Some(springs.clone());
        for ((spring, law), cell) in springs.clone().zip(all.laws.within(springs)).zip(cells) {
            let is_owned = owns_all || member.owned.contains(spring);
            let stiffest =
                if is_owned && L::stiffens(law.values) { all.stiffest.get(spring) } else { f64::INFINITY };
            let dashpot = all.dashpot.get(spring);
            match (&self.formula, law.program_number()) {
                (Some(formula), Some(number)) => {
                    let clear = if is_owned { member.clear_of_poles[number] } else { ANYWHERE };
                    self.laws.set(cell, formula.row(law.program(), stiffest, clear, dashpot));
                }
                _ => {
                    let mut values = if piece.is_mirrored { L::mirrored(law.values) } else { law.values };
                    if L::HAS_CURVE {
                        values[0] += first_curve as f64;
                    }
                    self.laws.set(cell, spring_row::row::<L>(values, stiffest, dashpot));
                }
            }
            if let Some(limits) = &mut self.limits {
                limits.set(cell, [all.break_of(spring)]);
            }
            if self.axes > 1 {
                self.geometry.set(cell, geometry::row(all, Some(spring), !is_owned || may_cross::<L>()));
            }
        }
    }

    #[inline]
    pub(super) fn rows(&self, pass: &Pass) -> Rows<'_> {
        self.laws.rows(&pass.laws)
    }

    /// `run`, for a band that is a chain, in one loop with its `bodies` and any on-site springs.
    #[inline]
    pub(super) fn run_chain(
        &mut self,
        pass: &Pass,
        run: chain::Loop,
        on_site: Rows,
        at: ChainEvaluation,
        bodies: &mut Bodies,
    ) -> bool {
        let (ring, has_wall) = (&mut self.pulls[0][at.ring * self.ring_len..], pass.cells.start == 0);
        let carried = pass.carried.and_then(|end| ring[..end].last_chunk().copied()).unwrap_or([0.0; WIDTH]);
        let history = Kept {
            arrays: &mut self.history,
            first: pass.cells.start - self.first_cell,
            commits: at.commits,
            t: 0.0,
            tables: &self.tables,
        };
        let mut chain = Chain {
            rows: self.laws.rows(&pass.laws),
            history,
            has_wall,
            carried,
            beyond: at.beyond,
            on_site,
            repeats: at.repeats,
        };
        let too_stiff = run(at.level, &mut chain, bodies);
        ring[pass.slot.end - WIDTH..pass.slot.end].copy_from_slice(&chain.carried);
        too_stiff
    }

    /// Finds the pulls of one chunk, and returns whether a spring is in doubt.
    #[inline]
    pub(super) fn run(
        &mut self,
        pass: &Pass,
        at: &Evaluation,
        measures: &mut Measures,
        registers: &mut Registers,
    ) -> bool {
        let (ring, len) = (at.ring * self.ring_len, pass.cells.len());
        if self.reuses_slots || pass.carried.is_some() {
            self.pulls[..self.axes]
                .iter_mut()
                .for_each(|pulls| open_slot(&mut pulls[ring..], pass, self.carry));
        }
        let Band {
            plan,
            axes,
            shifts,
            reads_rate,
            formula,
            laws,
            geometry,
            limits,
            history,
            first_cell,
            pulls,
            tables,
            ..
        } = self;
        if len == 0 {
            return false;
        }
        let (ends, first) = (|values| ends(values, *shifts, &pass.cells), pass.cells.start - *first_cell);
        let (history, breaking) = match (limits, &mut history[..]) {
            (Some(limits), [history @ .., broken]) => {
                (history, Some((limits.rows(&pass.limits), &mut broken[first..first + len])))
            }
            (_, history) => (history, None),
        };
        let mut find_tensions = |u, v: Option<Ends>, tensions: &mut [f64]| {
            let springs = Springs { rows: laws.rows(&pass.laws), u, v, tensions };
            let history = Kept { arrays: history, first, commits: at.commits, t: at.t, tables };
            match formula {
                Some(formula) => formula.run(at.level, springs, registers, at.t),
                None => with_law!(plan.kind.form, L => if const { L::USES_RATE } {
                    unreachable!("only an expression reads the rate")
                } else {
                    tensions::by_law::<L>(at.level, springs, history)
                }),
            }
        };
        let own = ring + pass.first_pull..ring + pass.first_pull + len;
        if *axes == 1 {
            let (u, v, tensions) = (ends(&at.u[0]), reads_rate.then(|| ends(&at.v[0])), &mut pulls[0][own]);
            let Some((limits, broken)) = breaking else { return find_tensions(u, v, tensions) };
            breaks::measure_line(at.level, u, &mut measures.stretches[..len]);
            breaks::release(at.level, limits, &mut measures.stretches[..len], broken, at.commits);
            let in_doubt = find_tensions([&[], &measures.stretches], v, tensions);
            breaks::clear(at.level, tensions, broken);
            return in_doubt;
        }
        macro_rules! in_space {
            ($function:ident $(::<$law:ty>)? ($($before:expr,)*; $measures:expr)) => {{
                let spans = pulls.each_mut().map(|pulls| pulls.get_mut(own.clone()).unwrap_or_default());
                match axes {
                    2 => dispatch!(at.level, simd => {
                        geometry::$function::<_, 2 $(, $law)?>(simd, $($before,)* spans, $measures)
                    }),
                    _ => dispatch!(at.level, simd => {
                        geometry::$function::<_, 3 $(, $law)?>(simd, $($before,)* spans, $measures)
                    }),
                }
            }};
        }
        let at_rest = geometry.rows(&pass.geometry);
        let mut squeezed = in_space!(measure(at_rest, at.u.each_ref().map(ends),; measures));
        let broken = breaking.map(|(limits, broken)| {
            breaks::release(at.level, limits, &mut measures.stretches[..len], broken, at.commits);
            let (lengths, broken) = (&measures.lengths[..len], &*broken);
            squeezed = squeezed
                && dispatch!(at.level, simd => geometry::is_any_whole_squeezed(simd, at_rest, lengths, broken));
            broken
        });
        if *reads_rate {
            in_space!(measure_rates(at.v.each_ref().map(ends),; measures));
        } else {
            // These laws have no tension without a stretch, which serves for a broken spring.
            with_law!(plan.kind.form, L => if const { L::IS_CHEAP } {
                return squeezed | in_space!(pull_by_law::<L>(laws.rows(&pass.laws),; measures));
            });
        }
        let rates = reads_rate.then(|| [&[][..], &measures.rates[..]]);
        let in_doubt = find_tensions([&[], &measures.stretches], rates, &mut measures.tensions[..len]);
        if let Some(broken) = broken {
            breaks::clear(at.level, &mut measures.tensions[..len], broken);
        }
        in_space!(pull(; measures));
        squeezed | in_doubt
    }
}

#[inline(always)]
fn ends<'a>(values: &'a Aligned, shifts: [Option<usize>; 2], cells: &Range<usize>) -> Ends<'a> {
    let from =
        |shift: Option<usize>| shift.and_then(|shift| values.get(cells.start + shift..)).unwrap_or_default();
    [from(shifts[0]), from(shifts[1])]
}

/// Carries over the last pulls of the chunk before, and clears what the pass will not overwrite.
#[inline]
fn open_slot(ring: &mut [f64], pass: &Pass, carry: usize) {
    let start = pass.slot.start;
    match pass.carried {
        Some(end_before) if carry == 1 => ring[start - 1] = ring[end_before - 1],
        Some(end_before) => ring.copy_within(end_before - carry..end_before, start - carry),
        None => clear(&mut ring[start - carry..start]),
    }
    clear(&mut ring[start..pass.first_pull]);
    clear(&mut ring[pass.first_pull + pass.cells.len()..pass.end_of_use]);
}

#[inline(always)]
fn clear(cells: &mut [f64]) {
    if !cells.is_empty() {
        cells.fill(0.0);
    }
}
