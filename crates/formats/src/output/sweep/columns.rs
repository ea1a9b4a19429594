//! The columns of a sweep, which grow whenever a case has one that no earlier case had.

use std::collections::HashMap;
use std::sync::Arc;

use crate::output::report::{Cell, Report};

const FIGURES: [&str; 3] = ["peak", "rms", "last"];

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
    /// The peak, rms and last value of each.
    pub figures: Vec<[f64; 3]>,
}

pub struct SweepColumns {
    pub(super) inputs: Vec<String>,
    /// The model's columns, in the order in which the cases had them.
    pub(super) results: Vec<String>,
    places: HashMap<String, usize>,
    /// The names that the last row had, and the place of each.
    latest: (Arc<[String]>, Vec<usize>),
}

impl SweepColumns {
    pub fn new(inputs: Vec<String>) -> SweepColumns {
        SweepColumns { inputs, results: Vec::new(), places: HashMap::new(), latest: Default::default() }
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
        if let Ok(CaseFigures { names, figures }) = outcome {
            if !Arc::ptr_eq(&names, &self.latest.0) {
                let places = names.iter().map(|name| self.place(name.clone())).collect();
                self.latest = (names, places);
            }
            cells.reserve(FIGURES.len() * figures.len() + 1);
            for (&place, figures) in self.latest.1.iter().zip(figures) {
                cells.resize(cells.len().max(place + figures.len()), Cell::Empty);
                cells[place..][..figures.len()].clone_from_slice(&figures.map(Cell::Number));
            }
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
