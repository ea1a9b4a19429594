//! The columns of a sweep, which grow whenever a case has one that no earlier case had.

use std::collections::HashMap;

use crate::output::report::{Cell, Report};

const FIGURES: [&str; 3] = ["peak", "rms", "last"];

pub struct CaseRow {
    pub case: usize,
    /// The varied values.
    pub inputs: Vec<Cell>,
    /// The peak, rms and last value of each of the model's columns, or the error in one line.
    pub outcome: Result<Vec<(String, [f64; 3])>, String>,
}

pub struct SweepColumns {
    pub(super) inputs: Vec<String>,
    /// The model's columns, in the order in which the cases had them.
    pub(super) results: Vec<String>,
    places: HashMap<String, usize>,
}

impl SweepColumns {
    pub fn new(inputs: Vec<String>) -> SweepColumns {
        SweepColumns { inputs, results: Vec::new(), places: HashMap::new() }
    }

    /// How many cells come before `error`.
    pub(super) fn width(&self) -> usize {
        self.inputs.len() + FIGURES.len() * self.results.len()
    }

    pub(super) fn header(&self) -> Vec<String> {
        let figures = self.results.iter().flat_map(|name| FIGURES.map(|figure| format!("{name}.{figure}")));
        self.inputs.iter().cloned().chain(figures).chain(["error".to_owned()]).collect()
    }

    /// Where the figures of a column start. A new one is added.
    pub(super) fn place(&mut self, name: String) -> usize {
        let next = self.width();
        *self.places.entry(name).or_insert_with_key(|name| {
            self.results.push(name.clone());
            next
        })
    }

    /// The row's cells up to its last figure, and then its error.
    pub fn cells(&mut self, CaseRow { inputs: mut cells, outcome, .. }: CaseRow) -> Vec<Cell> {
        let error = outcome.as_ref().err().cloned().map_or(Cell::Empty, Cell::Text);
        for (name, figures) in outcome.unwrap_or_default() {
            let place = self.place(name);
            cells.resize(cells.len().max(place + figures.len()), Cell::Empty);
            cells[place..][..figures.len()].clone_from_slice(&figures.map(Cell::Number));
        }
        cells.push(error);
        cells
    }

    /// `rows` came from `cells`.
    pub fn report(&self, mut rows: Vec<Vec<Cell>>) -> Report {
        for row in &mut rows {
            let error = row.pop();
            row.resize(self.width(), Cell::Empty);
            row.extend(error);
        }
        Report { header: self.header(), rows }
    }
}
