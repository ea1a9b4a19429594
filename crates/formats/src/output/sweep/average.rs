//! `--average`: one row for each group of cases, made as soon as its last case comes.

use std::collections::HashMap;

use bs_diagnostic::Diagnostic;

use super::figure::SummaryFigure;
use crate::output::report::Cell;
use crate::output::statistic::Statistic;

#[derive(Clone)]
pub struct Average {
    /// The places of the averaged values among a case's inputs. There is at least one.
    pub inputs: Vec<usize>,
    pub statistics: Vec<Statistic>,
    /// For each row of the table of cases, or for the one row that stands in for none: its group among those rows.
    pub table_groups: Vec<Group>,
    /// For each `--vary`, its length and whether it is averaged.
    pub lists: Vec<(usize, bool)>,
}

#[derive(Clone, Copy)]
pub struct Group {
    pub first: usize,
    pub size: usize,
}

impl Average {
    fn group_of(&self, case: usize) -> Group {
        let (mut group, mut stride) = (Group { first: 0, size: 1 }, 1);
        for &(length, is_averaged) in self.lists.iter().rev() {
            if is_averaged {
                group.size *= length;
            } else {
                group.first += case / stride % length * stride;
            }
            stride *= length;
        }
        let rows = self.table_groups[case / stride];
        Group { first: group.first + rows.first * stride, size: group.size * rows.size }
    }
}

/// What a sweep's rows hold, apart from the names of the model's columns.
#[derive(Clone)]
pub struct SweepLayout {
    /// The names of the varied values.
    pub inputs: Vec<String>,
    pub kept: Vec<SummaryFigure>,
    /// Whether the model has `stop_when`.
    pub may_stop: bool,
    pub average: Option<Average>,
}

impl SweepLayout {
    /// Where the figures start in a case's row.
    pub(super) fn first_figure(&self) -> usize {
        self.inputs.len() + usize::from(self.may_stop)
    }

    /// The headings before the statistics.
    pub(super) fn averaged_headings(&self, average: &Average) -> Vec<String> {
        let name = &self.inputs[average.inputs[0]];
        let counts =
            [format!("{name}.count")].into_iter().chain(self.may_stop.then(|| format!("{name}.stopped")));
        others(&self.inputs, average).cloned().chain(counts).collect()
    }
}

/// The inputs that are not averaged.
fn others<'a, T>(inputs: &'a [T], average: &Average) -> impl Iterator<Item = &'a T> {
    inputs.iter().enumerate().filter(|(place, _)| !average.inputs.contains(place)).map(|(_, input)| input)
}

#[derive(Default)]
pub(super) struct Averager {
    /// By the first case of each.
    open: HashMap<usize, OpenGroup>,
    has_negative_peak: bool,
}

#[derive(Default)]
struct OpenGroup {
    /// The figures of each case that has not failed, with NaN for a column that it lacks.
    figures: Vec<Vec<f64>>,
    stopped: usize,
    failed: usize,
    first_error: Option<String>,
}

impl Averager {
    /// Takes a case's cells, which end with its error. Gives its group's in the same form, if it is the last.
    pub(super) fn add(&mut self, layout: &SweepLayout, case: usize, cells: &[Cell]) -> Option<Vec<Cell>> {
        let (average, (error, cells)) = (layout.average.as_ref()?, cells.split_last()?);
        let Group { first, size } = average.group_of(case);
        let group = self.open.entry(first).or_default();
        if let Cell::Text(error) = error {
            let value = |&place: &usize| format!("{}={}", layout.inputs[place], cells[place].text());
            group.failed += 1;
            group.first_error.get_or_insert_with(|| {
                format!("{}: {error}", Vec::from_iter(average.inputs.iter().map(value)).join(", "))
            });
        } else {
            let stopped_at = cells.get(layout.inputs.len()).filter(|_| layout.may_stop);
            group.stopped += usize::from(stopped_at.and_then(Cell::number).is_some());
            let figures = cells.iter().skip(layout.first_figure()).zip(layout.kept.iter().cycle());
            group.figures.push(Vec::from_iter(figures.map(|(cell, &figure)| {
                let value = cell.number().unwrap_or(f64::NAN);
                // Peaks to either side would cancel.
                self.has_negative_peak |= figure == SummaryFigure::Peak && value < 0.0;
                if figure == SummaryFigure::Peak { value.abs() } else { value }
            })));
        }
        if group.figures.len() + group.failed < size {
            return None;
        }
        let group = self.open.remove(&first)?;
        let mut row = Vec::from_iter(others(&cells[..layout.inputs.len()], average).cloned());
        let counts = [size].into_iter().chain(layout.may_stop.then_some(group.stopped));
        row.extend(counts.map(|count| Cell::Number(count as f64)));
        row.extend(group.statistics_and_error(&average.statistics));
        Some(row)
    }

    pub(super) fn note(&self) -> Option<Diagnostic> {
        let cause = "some peaks are negative, and --average takes the size of each";
        self.has_negative_peak
            .then(|| Diagnostic::note(cause, "for extremes with their signs, use --keep min,max"))
    }
}

impl OpenGroup {
    fn statistics_and_error(self, statistics: &[Statistic]) -> Vec<Cell> {
        // The cases that fail are often the worst, so the others alone would mislead.
        if let Some(error) = self.first_error {
            let (failed, size) = (self.failed, self.failed + self.figures.len());
            return vec![Cell::Text(format!("{failed} of {size} cases failed; the first has {error}"))];
        }
        let width = self.figures.iter().map(Vec::len).min().unwrap_or(0);
        let sample = |place: usize| self.figures.iter().map(|figures| figures[place]).collect();
        (0..width)
            .flat_map(|place| Statistic::cells(statistics, sample(place)))
            .chain([Cell::Empty])
            .collect()
    }
}
