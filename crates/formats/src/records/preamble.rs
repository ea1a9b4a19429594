//! What the text above a record's samples says of their interval, count and unit.

use super::tokens::{Tokens, decimal};
use super::unit::{Quantity, Unit};

/// A longer line is data, or prose that states nothing.
pub(super) const LONGEST_LINE: usize = 1000;

/// A fact, and the line that states it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Stated<T> {
    pub(super) value: T,
    pub(super) line: usize,
}

/// A header may repeat itself, and not always agree.
#[derive(Clone, Default)]
pub(super) struct Preamble {
    pub(super) intervals: Vec<Stated<f64>>,
    pub(super) count: Option<Stated<usize>>,
    pub(super) units: Vec<Stated<Unit>>,
    pub(super) quantities: Vec<Stated<Quantity>>,
    /// For a time column whose own name gives no unit.
    pub(super) ticks_per_second: Option<f64>,
}

impl Preamble {
    pub(super) fn of_unit(unit: Stated<Unit>) -> Preamble {
        Preamble { units: vec![unit], ..Preamble::default() }
    }

    /// What the samples are, as the header says in words, and then by their unit.
    pub(super) fn claims(&self) -> impl Iterator<Item = Stated<Quantity>> {
        let by_unit = self.units.first().map(|unit| Stated { value: unit.value.quantity, line: unit.line });
        self.quantities.last().copied().into_iter().chain(by_unit)
    }

    /// A duration that may be rounded to seconds. It counts as a second interval if it contradicts the first.
    pub(super) fn add_rough_duration(&mut self, Stated { value: seconds, line }: Stated<f64>) {
        let (Some(count), Some(dt)) = (self.count, self.intervals.first()) else { return };
        let count = count.value as f64;
        if seconds > 0.0 && (count * dt.value - seconds).abs() > 1.0 + 0.1 * seconds {
            self.intervals.push(Stated { value: bs_model::rounded(seconds / count, 3), line });
        }
    }

    /// Each line comes with its number.
    pub(super) fn of_lines<'a>(lines: impl Iterator<Item = (&'a str, usize)>) -> Preamble {
        const MOST_LINES: usize = 10_000;
        let lines = lines.filter(|(text, _)| (1..=LONGEST_LINE).contains(&text.len())).take(MOST_LINES);
        let lower_case =
            Vec::from_iter(lines.map(|(text, line)| (text.to_lowercase().replace('\u{a0}', " "), line)));
        let lines = Vec::from_iter(lower_case.iter().map(|(text, line)| (Tokens::of(text), *line)));
        let intervals = stated(&lines, Tokens::interval);
        let count =
            stated(&lines, Tokens::keyed_count).pop().or_else(|| stated(&lines, Tokens::leading_count).pop());
        let ticks_per_second = stated(&lines, Tokens::ticks_per_second).pop().map(|stated| stated.value);

        // Peaks are often quoted in another unit than the samples have.
        let lines: Vec<_> = lines.into_iter().filter(|(tokens, _)| !tokens.is_about_a_peak()).collect();
        let keyed_units = stated(&lines, |tokens| keyed_unit(tokens.line));
        let units = if keyed_units.is_empty() { stated(&lines, loose_unit) } else { keyed_units };
        Preamble { intervals, count, units, quantities: stated(&lines, Tokens::quantity), ticks_per_second }
    }
}

fn stated<'a, T>(lines: &[(Tokens<'a>, usize)], find: impl Fn(&Tokens<'a>) -> Option<T>) -> Vec<Stated<T>> {
    lines.iter().filter_map(|(tokens, line)| Some(Stated { value: find(tokens)?, line: *line })).collect()
}

/// `IN UNITS OF G`, `UNITS: cm/s^2`, `The units are (g)`
fn keyed_unit(line: &str) -> Option<Unit> {
    line.match_indices("unit").find_map(|(at, _)| {
        let rest = line[at + 4..].strip_prefix('s').unwrap_or(&line[at + 4..]);
        let words = unit_words(rest.strip_prefix(|letter: char| !letter.is_alphabetic())?);
        let is_filler = |word: &&&str| ["of", "are", "is"].contains(word) || Quantity::named(word).is_some();
        let words = &words[words.iter().take_while(is_filler).count()..];
        words.strip_prefix(&["in"]).and_then(leading_unit).or_else(|| leading_unit(words))
    })
}

/// `series in m/s/s`, `Accel[g]`. A length needs its quantity named, or a station's height would count.
fn loose_unit(tokens: &Tokens) -> Option<Unit> {
    let line = tokens.line;
    let after_in =
        line.match_indices(" in ").filter_map(|(at, _)| leading_unit(&unit_words(&line[at + 4..])));
    let bracketed =
        line.split(['(', '[']).skip(1).filter_map(|rest| Unit::parse(rest.split_once([')', ']'])?.0));
    let is_named = |unit: &Unit| tokens.names(unit.quantity);
    // `Shear velocity (m/s): 300` gives the unit of its own number.
    let last_word = line.trim_end_matches([' ', ',', ';']).rsplit([' ', ':', '=', ',', ';', '\t']).next();
    let ends_with_number = last_word.and_then(decimal).is_some();
    after_in
        .chain(bracketed.filter(|_| !ends_with_number))
        .find(|unit| unit.quantity == Quantity::Acceleration || is_named(unit))
}

fn unit_words(text: &str) -> Vec<&str> {
    let words = text.split(|letter: char| letter.is_whitespace() || ":=,;\"()[]".contains(letter));
    words.filter(|word| !word.is_empty()).collect()
}

/// The longest unit that the words start with, unless a factor follows it.
fn leading_unit(words: &[&str]) -> Option<Unit> {
    let (length, unit) = (1..=words.len().min(5))
        .rev()
        .find_map(|length| Some((length, Unit::parse(&words[..length].concat())?)))?;
    let is_factor = |word: &&str| {
        ["x", "times"].contains(word)
            || ["*", "×", "/", "x1", "10"].iter().any(|start| word.starts_with(start))
    };
    words.get(length).is_none_or(|word| !is_factor(word)).then_some(unit)
}
