//! Where a model comes to rest under its loads at t = 0.

use bs_diagnostic::Result;
use bs_formats::output::{Cell, Report};
use bs_physics::{Field, Motion};

use super::analysis::Analysis;
use crate::sink::Sink;

impl Analysis {
    /// `state_table` and `spring_table` make the tables of it.
    pub fn settle(&mut self, sink: &mut dyn Sink) -> Result<Motion> {
        self.pass_on_notes(sink);
        let model = &self.model;
        let u = match &model.setup.settled {
            Some(u) => u.clone(),
            None => bs_analysis::settle(&model.network, &model.initial.u, &|body| model.names.body(body))
                .map_err(|problem| self.explain(problem))?,
        };
        self.note_springs(
            |law| law.system().is_some_and(|system| !system.states.is_empty()),
            "has states, which are taken to be 0, as at the start of a run",
            "`run` follows them",
            sink,
        );
        Ok(Motion { v: vec![Field::same(0.0, model.network.body_count()); u.len()], u })
    }

    /// Each spring's stretch and tension.
    pub fn spring_table(&self, Motion { u, .. }: &Motion) -> Report {
        let names = self.model.names.all_springs(&self.model.network.springs.ends);
        let values = bs_analysis::stretches_and_tensions(&self.model.network, u);
        let row = |(name, [stretch, force]): (_, [f64; 2])| {
            vec![Cell::Text(name), Cell::Number(stretch), Cell::Number(force)]
        };
        Report {
            header: ["spring", "stretch", "force"].map(String::from).into(),
            rows: names.into_iter().zip(values).map(row).collect(),
        }
    }
}
