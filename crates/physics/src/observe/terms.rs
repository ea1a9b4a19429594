//! Exact sums over many bodies or springs, a row of terms at a time.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};

use crate::law::{Deformation, Law, MOST_NUMBERS, numbers};
use crate::laws::with_law;
use crate::pool::{CHUNK, Row};
use crate::{ExactSum, Field, GROUND, Network, Run, Spans, State};

/// Fewer terms are cheaper one by one.
const FEWEST: usize = 32;

/// Without a vector level, it is the scalar reference.
pub(super) struct Terms {
    level: Option<Level>,
    pub(super) sum: ExactSum,
}

fn in_rows(range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    range.clone().step_by(CHUNK).map(move |start| start..range.end.min(start + CHUNK))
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
            match self.level.filter(|_| range.len() >= FEWEST) {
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
        let (laws, level) = (&network.springs.laws, self.level.filter(|_| network.dimensions == 1));
        let mut rest = Vec::<Range<usize>>::new();
        for law_run in springs.ranges().flat_map(|range| laws.runs_within(range)) {
            for run in network.springs.ends.runs_within(law_run.springs()) {
                match (level.filter(|_| run.len as usize >= FEWEST), rest.last_mut()) {
                    (Some(level), _) => with_law!(laws.group(&law_run).form, L => {
                        dispatch!(level, simd => self.add_stored_rows::<_, L>(simd, network, run, state))
                    }),
                    (None, Some(last)) if last.end == run.springs().start => last.end = run.springs().end,
                    (None, _) => rest.push(run.springs()),
                }
            }
        }
        network.stored_energies(rest.into_iter(), state, |_, energy| self.sum.add(energy));
    }

    #[inline(always)]
    fn add_stored_rows<S: Simd, L: Law>(&mut self, simd: S, network: &Network, run: Run, state: &State) {
        static AT_GROUND: Row = [0.0; CHUNK];
        let (mut terms, mut spares) = ([0.0; CHUNK], [[0.0; CHUNK]; MOST_NUMBERS]);
        for springs in in_rows(run.springs()) {
            let (len, (fields, rows)) =
                (springs.len().min(CHUNK), network.springs.laws.values_of(springs.clone()));
            let end =
                |end: u32| if end == GROUND { &AT_GROUND[..len] } else { &state.u[0][end as usize..][..len] };
            let [from, to] = run.nth(springs.start - run.springs().start);
            let (from, to, mut keys) = (end(from), end(to), [&[][..]; MOST_NUMBERS]);
            for ((key, field), spare) in keys.iter_mut().zip(&fields[..L::KEYS.len()]).zip(&mut spares) {
                *key = &field.slice(rows.clone(), spare)[..len];
            }
            let history = numbers!(L::HISTORY.len(), &[][..], |n| &state.history.get(L::HISTORY[n])
                [springs.start..][..len]);
            for n in 0..len {
                let history = numbers!(L::HISTORY.len(), 0.0, |column| history[column][n]);
                let at = Deformation { history, ..Deformation::at_rest(to[n] - from[n]) };
                terms[n] = L::energy(numbers!(L::KEYS.len(), 0.0, |key| keys[key][n]), at);
            }
            self.sum.add_all(simd, &mut terms[..len]);
        }
    }
}
