//! The tensions of a batch. Its springs are sorted by law when it is made, so each loop runs one law.

use fearless_simd::Level;

use crate::law::{Deformation, Law, MOST_NUMBERS, Numbers, numbers, with_dashpot};
use crate::laws::{Form, with_law};
use crate::pool::{CHUNK, Pool, Row, Slot};
use crate::program::{Formula, Registers};
use crate::reference::Trial;
use crate::{SpringLaw, Springs, Tables};

/// One number for each spring.
pub(super) struct Columns {
    pub(super) stretch: Row,
    pub(super) rate: Row,
    pub(super) tension: Row,
    history: Numbers<Row>,
}

impl Columns {
    pub(super) const ZERO: Columns = Columns {
        stretch: [0.0; CHUNK],
        rate: [0.0; CHUNK],
        tension: [0.0; CHUNK],
        history: [[0.0; CHUNK]; MOST_NUMBERS],
    };
}

/// The springs of a batch that share a form of law.
pub(super) struct LawPart {
    pub(super) form: Form,
    len: usize,
    /// Their places in the batch, unless they are all of it.
    places: Vec<u16>,
    /// Their numbers in the network, if they keep a history.
    springs: Vec<u32>,
    coefficients: Numbers<Slot>,
    dashpots: Option<Slot>,
    /// The `Law::steepness` below which none of them is too stiff.
    pub(super) safe_steepness: f64,
    /// Of an expression, with the constants that differ between its springs.
    formula: Option<(Formula, Vec<Slot>)>,
}

impl LawPart {
    /// The parts of the batch that holds `members`. See `program::shapes` for `shapes`.
    pub(super) fn all(
        springs: &Springs,
        members: &[usize],
        shapes: &[usize],
        pool: &mut Pool,
    ) -> Vec<LawPart> {
        let laws =
            members.iter().enumerate().map(|(place, &spring)| (place, spring, springs.laws.get(spring)));
        let mut laws = Vec::from_iter(laws);
        let kind = |(.., law): &(_, _, SpringLaw)| {
            (law.form as u8, law.program_number().map(|number| shapes[number]))
        };
        laws.sort_by_key(kind);
        let parts = laws.chunk_by(|a, b| kind(a) == kind(b));
        parts
            .map(|part| with_law!(part[0].2.form, L => LawPart::new::<L>(springs, part, members.len(), pool)))
            .collect()
    }

    /// `part` has the place in the batch, the number in the network and the law of each spring.
    fn new<L: Law>(
        springs: &Springs,
        part: &[(usize, usize, SpringLaw)],
        batch_len: usize,
        pool: &mut Pool,
    ) -> LawPart {
        let coefficients = part.iter().map(|(.., law)| L::coefficients(law.values));
        let members = part.iter().map(|&(_, spring, _)| spring);
        let dashpots = members.clone().map(|spring| springs.dashpot.get(spring));
        let safe = coefficients.clone().zip(members.clone());
        let safe =
            safe.map(|(coefficients, spring)| L::steepness_at(coefficients, springs.stiffest.get(spring)));
        let programs = part.iter().filter_map(|(.., law)| law.program());
        let formula = part[0].2.program().map(|_| {
            let formula = Formula::new(programs.clone());
            let constant =
                |n| pool.add(programs.clone().filter_map(|program| formula.constants(program).nth(n)));
            let constants = (0..formula.constant_count()).map(constant).collect();
            (formula, constants)
        });
        LawPart {
            formula,
            form: part[0].2.form,
            len: part.len(),
            places: part.iter().filter(|_| part.len() < batch_len).map(|&(place, ..)| place as u16).collect(),
            springs: members.filter(|_| !L::HISTORY.is_empty()).map(|spring| spring as u32).collect(),
            coefficients: numbers!(L::COEFFICIENTS, Slot::default(), |n| pool
                .add(coefficients.clone().map(|all| all[n]))),
            dashpots: dashpots.clone().any(|dashpot| dashpot != 0.0).then(|| pool.add(dashpots)),
            safe_steepness: safe.fold(f64::INFINITY, f64::min),
        }
    }

    pub(super) fn needs_rate(&self) -> bool {
        self.dashpots.is_some() || self.formula.as_ref().is_some_and(|(formula, _)| formula.reads_rate)
    }

    pub(super) fn vectorises(&self) -> bool {
        self.formula.is_some() || with_law!(self.form, L => L::VECTORISES)
    }

    #[inline(always)]
    pub(super) fn coefficients<'a, L: Law>(&self, pool: &'a Pool, len: usize) -> Numbers<&'a [f64]> {
        numbers!(L::COEFFICIENTS, &[][..], |n| pool.get(self.coefficients[n], len))
    }

    /// Fills in its springs' tensions in `batch`. Returns whether a spring may be too stiff.
    #[inline(always)]
    pub(super) fn find_tensions(
        &self,
        (level, registers): (Level, &mut Registers),
        trial: &mut Trial,
        (pool, tables): (&Pool, &Tables),
        batch: &mut Columns,
        spare: &mut Columns,
    ) -> bool {
        for (n, &place) in (0..CHUNK).zip(&self.places) {
            spare.stretch[n] = batch.stretch[usize::from(place)];
            spare.rate[n] = batch.rate[usize::from(place)];
        }
        let own = if self.places.is_empty() { &mut *batch } else { &mut *spare };
        let may_be_too_stiff = match &self.formula {
            Some((formula, constants)) => {
                let len = self.len;
                registers.input(Formula::STRETCH)[..len].copy_from_slice(&own.stretch[..len]);
                registers.input(Formula::RATE)[..len].copy_from_slice(&own.rate[..len]);
                for (n, &constant) in constants.iter().enumerate() {
                    registers.input(Formula::CONSTANTS + n)[..len].copy_from_slice(pool.get(constant, len));
                }
                formula.with_slopes.run(level, registers, trial.t, len);
                self.take_results(formula.with_slopes.results(registers), pool, own)
            }
            None => with_law!(self.form, L => if const { L::USES_RATE } {
                unreachable!("only an expression reads the rate")
            } else {
                self.apply::<L>(trial, pool, tables, own)
            }),
        };
        for (&place, &tension) in self.places.iter().zip(&spare.tension) {
            batch.tension[usize::from(place)] = tension;
        }
        may_be_too_stiff
    }

    #[inline(always)]
    fn take_results(&self, [tensions, slopes]: [&[f64]; 2], pool: &Pool, columns: &mut Columns) -> bool {
        let (len, mut may_be_too_stiff) = (self.len.min(CHUNK), false);
        columns.tension[..len].copy_from_slice(&tensions[..len]);
        for (n, dashpot) in
            self.dashpots.map_or(&[][..], |dashpots| pool.get(dashpots, len)).iter().enumerate()
        {
            columns.tension[n] += dashpot * columns.rate[n];
        }
        for &slope in &slopes[..len] {
            may_be_too_stiff |= Formula::steepness(slope) > self.safe_steepness;
        }
        may_be_too_stiff
    }

    #[inline(always)]
    fn apply<L: Law>(&self, trial: &mut Trial, pool: &Pool, tables: &Tables, columns: &mut Columns) -> bool {
        let (len, Columns { stretch, rate, tension, history }) = (self.len.min(CHUNK), columns);
        for (name, copies) in L::HISTORY.iter().zip(&mut *history) {
            let kept = trial.history.get(name);
            copies.iter_mut().zip(&self.springs).for_each(|(copy, &spring)| *copy = kept[spring as usize]);
        }
        let (table, mut may_be_too_stiff) = (self.coefficients::<L>(pool, len), false);
        for n in 0..len {
            let coefficients = numbers!(L::COEFFICIENTS, 0.0, |column| table[column][n]);
            let before = numbers!(L::HISTORY.len(), 0.0, |column| history[column][n]);
            let at = Deformation { stretch: stretch[n], rate: rate[n], t: trial.t, history: before, tables };
            tension[n] = L::tension(coefficients, at);
            may_be_too_stiff |= L::STIFFENS && L::steepness(coefficients, at) > self.safe_steepness;
            for (column, next) in
                L::next_history(coefficients, at).into_iter().enumerate().take(L::HISTORY.len())
            {
                history[column][n] = next;
            }
        }
        if let Some(dashpots) = self.dashpots {
            let dashpots = pool.get(dashpots, len);
            for n in 0..len {
                let coefficients = numbers!(L::COEFFICIENTS, 0.0, |column| table[column][n]);
                tension[n] =
                    with_dashpot::<L, f64>(tension[n], dashpots[n], coefficients, stretch[n], rate[n]);
            }
        }
        for (name, next) in L::HISTORY.iter().zip(&*history).filter(|_| trial.commits) {
            let kept = trial.history.get_mut(name);
            next.iter().zip(&self.springs).for_each(|(&next, &spring)| kept[spring as usize] = next);
        }
        may_be_too_stiff
    }
}
