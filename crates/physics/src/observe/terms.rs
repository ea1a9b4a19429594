//! Exact sums over many bodies or springs, a row of terms at a time.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};

use crate::law::{Deformation, Law, MOST_NUMBERS};
use crate::laws::with_law;
use crate::pool::CHUNK;
use crate::spring_rows::{FEWEST_IN_A_ROW, RowOf, SpringRows, deformed, in_rows};
use crate::{ExactSum, Field, Network, Run, Spans, State};

/// Without a vector level, it is the scalar reference.
pub(super) struct Terms {
    level: Option<Level>,
    pub(super) sum: ExactSum,
}

impl Terms {
    pub(super) fn new(level: Option<Level>) -> Terms {
        Terms { level, sum: ExactSum::default() }
    }

    /// Adds `term` of the factor and the value of each of `members`.
    pub(super) fn add(
        &mut self,
        members: &Spans,
        factors: &Field,
        values: &[f64],
        term: impl Fn(f64, f64) -> f64,
    ) {
        for range in members.ranges() {
            match self.level.filter(|_| range.len() >= FEWEST_IN_A_ROW) {
                Some(level) => dispatch!(level, simd => self.add_rows(simd, range, factors, values, &term)),
                None => range.for_each(|n| self.sum.add(term(factors.get(n), values[n]))),
            }
        }
    }

    #[inline(always)]
    fn add_rows<S: Simd>(
        &mut self,
        simd: S,
        members: Range<usize>,
        factors: &Field,
        values: &[f64],
        term: impl Fn(f64, f64) -> f64,
    ) {
        let [mut terms, mut spare] = [[0.0; CHUNK]; 2];
        for row in in_rows(members) {
            let (factors, terms) = (factors.slice(row.clone(), &mut spare), &mut terms[..row.len()]);
            for ((slot, &factor), &value) in terms.iter_mut().zip(factors).zip(&values[row]) {
                *slot = term(factor, value);
            }
            self.sum.add_all(simd, terms);
        }
    }

    /// Adds what `springs` store.
    pub(super) fn add_stored(&mut self, network: &Network, springs: &Spans, state: &State) {
        let whole = springs.without(&state.broken_springs());
        let SpringRows { rows, rest } = SpringRows::new(network, &whole, self.level.is_some());
        for ((form, run), level) in rows.into_iter().zip(self.level.into_iter().cycle()) {
            with_law!(form, L => dispatch!(level, simd => self.add_stored_row::<_, L>(simd, network, run, state)));
        }
        network.stored_energies(rest.ranges(), state, |_, energy| self.sum.add(energy));
    }

    #[inline(always)]
    fn add_stored_row<S: Simd, L: Law>(&mut self, simd: S, network: &Network, run: Run, state: &State) {
        let (mut terms, mut spares) = ([0.0; CHUNK], [[0.0; CHUNK]; MOST_NUMBERS]);
        let row = RowOf::new::<L>(network, run, &mut spares);
        let (stretch, history) = (row.differences(&state.u[0]), row.history::<L>(&state.history));
        for (n, term) in terms[..row.len].iter_mut().enumerate() {
            let at = Deformation { tables: &network.springs.laws.tables, ..deformed(stretch(n), history(n)) };
            *term = L::energy(row.values::<L>(n), at);
        }
        self.sum.add_all(simd, &mut terms[..row.len]);
    }
}
