//! The figures that one line of a record's header may state.

use super::unit::{Quantity, per_second};
use crate::table::number;

// The phrases that come before each figure.
const INTERVALS: &str = "dt, δt, delta t, deltat, time increment, time step, timestep, time interval, \
    sampling interval, sample interval, sampling period, sample period, equal spacing, spaced at";
const RATES: &str =
    "sampling frequency, sampling freq, sampling rate, sample rate, samplerate, samples per second, fs";
const COUNTS: &str = "npts, ndata, number of data points, number of data, number of points, number of samples, number of values";

/// A line's runs of letters and its numbers, without the signs between them.
pub(super) struct Tokens<'a> {
    /// In lower case.
    pub(super) line: &'a str,
    pub(super) words: Vec<&'a str>,
}

impl<'a> Tokens<'a> {
    pub(super) fn of(line: &'a str) -> Tokens<'a> {
        let mut tokens = Vec::new();
        let mut rest = line;
        while let Some(first) = rest.chars().next() {
            let length = match first {
                _ if first.is_alphabetic() => rest.len() - rest.trim_start_matches(char::is_alphabetic).len(),
                // A comma separates, except in `DT= ,02`.
                ',' if !line[..line.len() - rest.len()].ends_with([' ', '=']) => 0,
                _ => number_length(rest),
            };
            tokens.extend((length > 0).then(|| &rest[..length]));
            rest = &rest[length.max(first.len_utf8())..];
        }
        Tokens { line, words: tokens }
    }

    /// The number that follows one of the phrases, and the words around it that may be its unit.
    fn after(&self, phrases: &str) -> Option<(&'a str, &[&'a str])> {
        let is_filler =
            |word: &&&str| ["of", "is", "in", "hz", "khz"].contains(word) || per_second(word).is_some();
        (0..self.words.len()).find_map(|start| {
            let starts_here = |phrase: &&str| {
                phrase.split(' ').enumerate().all(|(n, word)| self.words.get(start + n) == Some(&word))
            };
            let rest = &self.words[start + phrases.split(", ").find(starts_here)?.split(' ').count()..];
            let at = rest.iter().take_while(is_filler).count();
            let number = rest.get(at).filter(|number| decimal(number).is_some())?;
            Some((*number, &rest[..rest.len().min(at + 2)]))
        })
    }

    /// `4096 0.0100 NPTS, DT`
    fn old_peer_line(&self) -> Option<(usize, f64)> {
        let [count, dt, "npts", "dt", ..] = self.words[..] else { return None };
        whole(count).zip(decimal(dt))
    }

    pub(super) fn interval(&self) -> Option<f64> {
        let interval = self
            .after(INTERVALS)
            .and_then(|(number, words)| Some(decimal(number)? / ticks(words).unwrap_or(1.0)));
        let old_peer = self.old_peer_line().map(|(_, dt)| dt);
        old_peer.or(interval).or_else(|| self.interval_from_rate()).filter(|dt| dt.is_finite() && *dt > 0.0)
    }

    fn interval_from_rate(&self) -> Option<f64> {
        let Some((number, words)) = self.after(RATES) else {
            return (0..self.words.len()).find_map(|start| match self.words[start..] {
                [rate, "sps", ..]
                | [rate, "samples", "per", "second" | "sec", ..]
                | [rate, "samples", "s" | "sec", ..] => Some(1.0 / decimal(rate)?),
                _ => None,
            });
        };
        let rate = decimal(number)? * if words.contains(&"khz") { 1e3 } else { 1.0 };
        // Some call the interval a rate, as in "sampling rate: 0.01 s".
        Some(ticks(words).map(|ticks| rate / ticks).filter(|&dt| dt < 1.0).unwrap_or(1.0 / rate))
    }

    pub(super) fn keyed_count(&self) -> Option<usize> {
        match self.words[..] {
            ["samples" | "points", count] => whole(count),
            _ => self.old_peer_line().map(|(count, _)| count).or_else(|| whole(self.after(COUNTS)?.0)),
        }
    }

    /// `1559 points at equal spacing`, but not `8 points per line`.
    pub(super) fn leading_count(&self) -> Option<usize> {
        match self.words[..] {
            [count, "points" | "samples" | "values"]
            | [count, "points" | "samples" | "values", "at" | "of" | "equally", ..] => whole(count),
            [count, quantity, "pts" | "points", ..] => Quantity::named(quantity).and(whole(count)),
            _ => None,
        }
    }

    /// `time in ms`, `time unit: ms`, but not `time (ms): 20`.
    pub(super) fn ticks_per_second(&self) -> Option<f64> {
        let after_time = self.words.iter().skip_while(|word| **word != "time").skip(1);
        let mut rest = after_time.skip_while(|word| ["unit", "units", "is", "in"].contains(word));
        let ticks = ticks(&[rest.next()?])?;
        rest.next().is_none_or(|word| decimal(word).is_none()).then_some(ticks)
    }

    pub(super) fn names(&self, quantity: Quantity) -> bool {
        self.words.iter().any(|word| Quantity::named(word) == Some(quantity))
    }

    pub(super) fn is_about_a_peak(&self) -> bool {
        const WORDS: [&str; 9] =
            ["pga", "pgv", "pgd", "peak", "max", "maximum", "min", "sensitivity", "initial"];
        self.words.iter().take_while(|word| !word.starts_with("unit")).any(|word| WORDS.contains(word))
    }

    /// A quantity named as the subject of the file, and not in passing, as in "Air Force Base".
    pub(super) fn quantity(&self) -> Option<Quantity> {
        const SUBJECTS: [&str; 8] = ["time", "history", "series", "record", "data", "values", "pts", "in"];
        (0..self.words.len()).find_map(|at| {
            let is_subject = match self.words.get(at + 1) {
                Some(next) => SUBJECTS.contains(next),
                None => at == 0 || ["type", "quantity", "ground"].contains(&self.words[at - 1]),
            };
            Quantity::named(self.words[at]).filter(|_| is_subject)
        })
    }
}

/// How many of an interval's unit make a second. NS and H next to it would name a component.
fn ticks(words: &[&str]) -> Option<f64> {
    words.iter().filter_map(|word| per_second(word)).find(|ticks| (1.0..=1e6).contains(ticks))
}

/// The length of the longest number at the start of the text, which may be a fraction such as `1/200`.
fn number_length(text: &str) -> usize {
    let run =
        text.bytes().take(32).take_while(|byte| byte.is_ascii_digit() || b".,de+-".contains(byte)).count();
    let is_number =
        |&end: &usize| text.as_bytes()[end - 1].is_ascii_digit() && number::read(&text[..end]).is_some();
    let length = if text.starts_with(['+', '-']) { 0 } else { (1..=run).rev().find(is_number).unwrap_or(0) };
    match text.strip_prefix("1/").filter(|rest| rest.starts_with(|digit: char| digit.is_ascii_digit())) {
        Some(rest) => 2 + rest.find(|digit: char| !digit.is_ascii_digit()).unwrap_or(rest.len()),
        None => length,
    }
}

pub(super) fn decimal(number: &str) -> Option<f64> {
    if let Some(rate) = number.strip_prefix("1/") {
        return Some(1.0 / whole(rate)? as f64);
    }
    // `1.000` is one, as an interval; `1,000` is a thousand, as a rate.
    number::read(number).map(|reading| reading.values()[0])
}

fn whole(number: &str) -> Option<usize> {
    // In a count, any mark groups thousands.
    let [with_point, with_comma] = number::read(number)?.values();
    let value = with_point.max(with_comma);
    (value.fract() == 0.0).then_some(value as usize)
}
