//! The columns of a sweep, which grow whenever a case has one that no earlier case had.

use std::collections::HashMap;
use std::sync::Arc;

use bs_diagnostic::Diagnostic;

use super::average::{Averager, SweepLayout};
use crate::output::report::{Cell, Report};
use crate::output::statistic::Statistic;

pub struct CaseRow {
    pub case: usize,
    /// The varied values.
    pub inputs: Vec<Cell>,
    /// The error is in one line.
    pub outcome: Result<CaseFigures, String>,
}

pub struct CaseFigures {
    /// Of the model's columns. Rows that share the list are placed faster.
    pub names: Arc<[String]>,
    /// Those that are kept, for each column in turn.
    pub figures: Vec<f64>,
    pub stopped_at: Option<f64>,
}

/// A whole sweep.
pub struct SweepReports {
    /// A row for each case.
    pub cases: Report,
    /// With `--average`, a row for each group whose cases are all there.
    pub averaged: Option<Report>,
}

pub struct SweepColumns {
    pub(super) layout: SweepLayout,
    /// The model's columns, in the order in which the cases had them.
    pub(super) results: Vec<String>,
    places: HashMap<String, usize>,
    /// The names that the last row had, and the place of each.
    latest: (Arc<[String]>, Vec<usize>),
}

impl SweepColumns {
    pub fn new(layout: SweepLayout) -> SweepColumns {
        SweepColumns { layout, results: Vec::new(), places: HashMap::new(), latest: Default::default() }
    }

    /// How many cells come before `error` in the table that is written.
    pub(super) fn width(&self) -> usize {
        let figures = self.layout.kept.len() * self.results.len();
        match &self.layout.average {
            Some(average) => {
                self.layout.averaged_headings(average).len() + figures * average.statistics.len()
            }
            None => self.layout.first_figure() + figures,
        }
    }

    /// Of the table that is written.
    pub(super) fn header(&self) -> Vec<String> {
        let Some(average) = &self.layout.average else { return self.header_of_cases() };
        let statistics = self.figures().flat_map(|figure| Statistic::headings(&average.statistics, &figure));
        self.layout.averaged_headings(average).into_iter().chain(statistics).chain(["error".into()]).collect()
    }

    fn header_of_cases(&self) -> Vec<String> {
        let inputs =
            self.layout.inputs.iter().cloned().chain(self.layout.may_stop.then(|| "stopped_at".into()));
        inputs.chain(self.figures()).chain(["error".into()]).collect()
    }

    fn figures(&self) -> impl Iterator<Item = String> {
        let kept = &self.layout.kept;
        self.results
            .iter()
            .flat_map(move |name| kept.iter().map(move |figure| format!("{name}.{}", figure.name())))
    }

    /// Where the figures of a column start in a case's row. A new one is added.
    pub(super) fn place(&mut self, name: String) -> usize {
        let next = self.layout.first_figure() + self.layout.kept.len() * self.results.len();
        *self.places.entry(name).or_insert_with_key(|name| {
            self.results.push(name.clone());
            next
        })
    }

    /// The case's cells up to its last figure, and then its error.
    pub fn cells(&mut self, CaseRow { inputs: mut cells, outcome, .. }: CaseRow) -> Vec<Cell> {
        let error = outcome.as_ref().err().cloned().map_or(Cell::Empty, Cell::Text);
        if let Ok(CaseFigures { names, figures, stopped_at }) = outcome {
            if !Arc::ptr_eq(&names, &self.latest.0) {
                let places = names.iter().map(|name| self.place(name.clone())).collect();
                self.latest = (names, places);
            }
            cells.reserve(figures.len() + 2);
            cells.extend(stopped_at.filter(|_| self.layout.may_stop).map(Cell::Number));
            for (&place, figures) in self.latest.1.iter().zip(figures.chunks(self.layout.kept.len())) {
                cells.resize(cells.len().max(place + figures.len()), Cell::Empty);
                cells[place..]
                    .iter_mut()
                    .zip(figures)
                    .for_each(|(cell, &figure)| *cell = Cell::Number(figure));
            }
        }
        cells.push(error);
        cells
    }

    /// `rows` has the number of each case, with its `cells`.
    pub fn reports(&self, rows: Vec<(usize, Vec<Cell>)>, notes: &mut Vec<Diagnostic>) -> SweepReports {
        let mut averager = Averager::default();
        let averaged = self.layout.average.as_ref().map(|_| {
            padded(
                self.header(),
                rows.iter().filter_map(|(case, cells)| averager.add(&self.layout, *case, cells)),
            )
        });
        notes.extend(averager.note());
        SweepReports { cases: padded(self.header_of_cases(), rows.into_iter().map(|row| row.1)), averaged }
    }
}

fn padded(header: Vec<String>, rows: impl Iterator<Item = Vec<Cell>>) -> Report {
    let pad = |mut row: Vec<Cell>| {
        let error = row.pop();
        row.resize(header.len() - 1, Cell::Empty);
        row.extend(error);
        row
    };
    Report { rows: rows.map(pad).collect(), header }
}
