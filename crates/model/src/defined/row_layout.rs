//! From the measured columns to the rows that are written, and the row at which a run stops.

use bs_diagnostic::{Diagnostic, number_text};
use bs_physics::{Column, Network};

use super::formula::{Formula, Operand, Rows};
use crate::words::quoted;

/// Rows are computed together, as many as keep their formulas' values in the cache.
const MOST_ROWS: usize = 256;
const MOST_VALUES: usize = 1 << 14;

/// The measured columns that are written come first among the measured. The rest are only read by formulas.
#[derive(Clone, Debug, Default)]
pub struct RowLayout {
    /// The columns after `t`.
    written: Vec<Operand>,
    /// Where each measured column that is written stands among those.
    places: Vec<usize>,
    /// The formula of `stop_when`.
    stop: Option<usize>,
    /// How many columns are measured.
    pub(super) measured: usize,
    pub(super) formulas: Vec<Formula>,
    /// The keys of the first formulas, which are the definitions and `stop_when`.
    pub(super) titles: Vec<String>,
    /// The formulas that are needed, each after those that it uses.
    pub(super) order: Vec<usize>,
    /// The springs whose stretch is taken from displacements, with their `plain_ends`.
    pub(super) differences: Vec<(usize, (Option<usize>, usize))>,
}

/// Why `RowLayout::write` has written no more rows.
pub enum Ending {
    /// It was given no more.
    Complete,
    /// `stop_when` holds at the last one.
    Stopped,
    /// This measured column is not finite in the next.
    Diverged(usize),
    /// A definition or `stop_when` is not finite in the next.
    Undefined(Diagnostic),
}

impl RowLayout {
    /// `defined` has the written definitions, each after how many of the `measured` columns it comes.
    pub(super) fn new(measured: usize, defined: &[(usize, usize)], stop: Option<usize>) -> RowLayout {
        let mut layout = RowLayout { measured, stop, ..RowLayout::default() };
        let mut defined = defined.iter().peekable();
        for column in 0..=measured {
            while let Some(&(_, number)) = defined.next_if(|(after, _)| *after == column) {
                layout.written.push(Operand::Formula(number));
            }
            if column < measured {
                layout.places.push(layout.written.len());
                layout.written.push(Operand::Measured(column));
            }
        }
        layout
    }

    /// How many columns are written after `t`.
    pub fn width(&self) -> usize {
        self.written.len()
    }

    /// Their names. `names` are those of the measured columns.
    pub fn header(&self, names: &[String]) -> Vec<String> {
        let name = |operand: &Operand| match *operand {
            Operand::Measured(column) => names[column].clone(),
            Operand::Formula(number) => self.titles[number].clone(),
            Operand::Time | Operand::Difference(..) => unreachable!("only read"),
        };
        self.written.iter().map(name).collect()
    }

    /// For each measured column that is written, its place in the header.
    pub fn places(&self) -> &[usize] {
        &self.places
    }

    /// The places in the header of the columns that no block watches, and whose statistics come from the rows.
    pub fn unwatched(&self, columns: &[Column]) -> Vec<usize> {
        let is_watched =
            |place: usize| matches!(self.written[place], Operand::Measured(it) if columns[it].is_local());
        (0..self.width()).filter(|&place| !is_watched(place)).collect()
    }

    pub fn has_stop(&self) -> bool {
        self.stop.is_some()
    }

    /// About its size in memory, in columns.
    pub(crate) fn size(&self) -> usize {
        let operands: usize = self.formulas.iter().map(|formula| formula.operands().count()).sum();
        self.measured + self.formulas.len() + operands / 8
    }

    /// Whether it also serves a network that differs from its own only in its numbers.
    pub fn fits(&self, network: &Network) -> bool {
        self.differences.iter().all(|&(spring, ends)| plain_ends(network, spring) == Some(ends))
    }

    /// Adds to `rows` one for each of `times`: the time, and then the columns of the header. `measured` holds row after
    /// row of all the measured columns.
    pub fn write(&self, times: &[f64], measured: &[f64], rows: &mut Vec<f64>) -> Ending {
        let (width, at_once) =
            (self.measured, (MOST_VALUES / self.formulas.len().max(1)).clamp(1, MOST_ROWS));
        let (mut computed, mut stack, mut results) = (Vec::new(), Vec::new(), Vec::new());
        rows.reserve(times.len() * (1 + self.width()));
        for (chunk, times) in times.chunks(at_once).enumerate() {
            let measured = &measured[chunk * at_once * width..][..times.len() * width];
            computed.resize(self.formulas.len() * times.len(), 0.0);
            for &number in &self.order {
                let known = Rows { times, measured, width, computed: &computed };
                self.formulas[number].evaluate(known, &mut stack, &mut results);
                computed[number * times.len()..][..times.len()].copy_from_slice(&results);
            }
            let known = Rows { times, measured, width, computed: &computed };
            let (count, ending) = self.ending(known);
            for (row, &time) in times[..count].iter().enumerate() {
                rows.push(time);
                rows.extend(self.written.iter().map(|&operand| known.get(operand, row)));
            }
            if !matches!(ending, Ending::Complete) {
                return ending;
            }
        }
        Ending::Complete
    }

    /// With the number of rows that count.
    fn ending(&self, rows: Rows) -> (usize, Ending) {
        let len = rows.times.len();
        let values = |number: usize| &rows.computed[number * len..][..len];
        let (mut count, mut ending) = (len, Ending::Complete);
        if let Some(place) = first_not_finite(rows.measured) {
            (count, ending) = (place / rows.width, Ending::Diverged(place % rows.width));
        }
        for &number in self.order.iter().filter(|&&number| number < self.titles.len()) {
            if let Some(row) = first_not_finite(&values(number)[..count]) {
                (count, ending) = (row, Ending::Undefined(undefined(&self.titles[number], rows.times[row])));
            }
        }
        match self.stop.and_then(|stop| values(stop)[..count].iter().position(|&value| value != 0.0)) {
            Some(row) => (row + 1, Ending::Stopped),
            None => (count, ending),
        }
    }
}

fn first_not_finite(values: &[f64]) -> Option<usize> {
    // A loop with no early exit vectorises.
    let are_finite = values.iter().fold(true, |all, value| all & value.is_finite());
    if are_finite { None } else { values.iter().position(|value| !value.is_finite()) }
}

fn undefined(title: &str, t: f64) -> Diagnostic {
    Diagnostic::failure(
        format!("the value of {} is not a finite number at t = {}", quoted(title), number_text(t)),
        "look for a division by zero, an overflow, or a root or logarithm of a negative number; \
         max(x, 1e-30) keeps a divisor from zero",
    )
}

/// `(from, to)`, if the spring's stretch is just the displacement of `to` less that of `from`, or of none.
pub(super) fn plain_ends(network: &Network, spring: usize) -> Option<(Option<usize>, usize)> {
    let mut bodies = (network.dimensions == 1).then(|| network.element(spring).weighted_bodies())?;
    match [bodies.next(), bodies.next(), bodies.next()] {
        [Some((to, 1.0)), None, None] => Some((None, to)),
        [Some((from, -1.0)), Some((to, 1.0)), None] | [Some((to, 1.0)), Some((from, -1.0)), None] => {
            Some((Some(from), to))
        }
        _ => None,
    }
}
