//! A model with all that is asked of one run of it, and the blocks that workers load.

use bs_diagnostic::{Diagnostic, Result, number_text};
use bs_model::{
    Columns, Model, Overrides, RowLayout, Schedule, Setup, Source, memory_needed, memory_to_list_columns,
    need_of_run,
};
use bs_physics::{
    Block, Column, Field, Method, Motion, RowSteps, Scheme, Selection, Spans, Start, State, Totals, Watch,
};
use bs_protocol::Snapshot;
use bs_worker::springs::in_model;

use super::footprint::{Footprint, limit_solves};
use super::split::Piece;

/// The bytes that a worker needs beside its block or its cases.
pub(super) const PROCESS: u64 = 1 << 20;

pub(super) struct Job {
    pub(super) model: Model,
    pub(super) scheme: Scheme,
    /// Those that are measured, as are their names.
    pub(super) columns: Vec<Column>,
    pub(super) column_names: Vec<String>,
    pub(super) layout: RowLayout,
    pub(super) totals: Totals,
    pub(super) rows: RowSteps,
    /// The first step of the statistics, if they are kept.
    pub(super) watch_from: Option<u64>,
    /// Whether each TIME moves the last of its `rows` on.
    pub(super) is_open_ended: bool,
    footprint: Footprint,
}

/// Expands a model and its columns, if there is memory for them.
pub(super) fn build(
    source: &Source,
    overrides: &Overrides,
    known: Option<Setup>,
) -> Result<(Model, Columns, Footprint)> {
    limit_solves();
    let footprint = Footprint::default().and(memory_needed(source).map_err(in_model)?)?;
    let mut model = Model::build(source, overrides, known).map_err(in_model)?;
    let listing = memory_to_list_columns(source, overrides.columns.as_deref()).map_err(in_model)?;
    let _listing = footprint.briefly(listing)?;
    let columns = model.columns(overrides).map_err(in_model)?;
    Ok((model, columns, footprint))
}

impl Job {
    /// With no steps to take yet.
    pub(super) fn new(
        model: Model,
        footprint: Footprint,
        method: Method,
        step: f64,
        columns: Columns,
    ) -> Result<Job> {
        let Columns { names, columns, modes, layout } = columns;
        let scheme = model.scheme(method, step, &columns).map_err(in_model)?;
        Ok(Job {
            footprint: footprint.and(need_of_run(&model.network, &scheme, &layout, modes.len()))?,
            scheme,
            model,
            totals: Totals::for_columns(&columns, modes),
            columns,
            column_names: names,
            layout,
            rows: RowSteps::evenly(0, 1, 0),
            watch_from: None,
            is_open_ended: false,
        })
    }

    /// To the model's own stop.
    pub(super) fn scheduled(
        source: &Source,
        overrides: &Overrides,
        known: Option<Setup>,
        watch: bool,
    ) -> Result<(Job, Schedule)> {
        let (mut model, columns, footprint) = build(source, overrides, known)?;
        let schedule = model.schedule(overrides).map_err(in_model)?;
        model.note_sums(&columns);
        if watch {
            model.note_uneven_means(&columns, schedule.every);
        }
        overrides.held_body.map_or(Ok(()), |body| model.hold(body))?;
        let Schedule { method, step, start, .. } = schedule;
        let job = Job::new(model, footprint, method, step, columns)?;
        let (rows, is_open_ended) = (schedule.rows(), overrides.is_open_ended);
        Ok((Job { rows, watch_from: watch.then_some(start), is_open_ended, ..job }, schedule))
    }

    pub(super) fn check_resumes_from(&self, snapshot: &Snapshot) -> Result<()> {
        if snapshot.step > self.rows.last {
            let t = number_text(self.scheme.clock.time(snapshot.step));
            let cause = format!("the checkpoint is at t = {t}, which is past the stop");
            return Err(Diagnostic::new(cause, "give a later one with --stop"));
        }
        if snapshot.inputs.len() != self.model.inputs.len() {
            return Err(Diagnostic::new("cannot resume: the inputs have changed", "start the run afresh"));
        }
        let has_same_columns = snapshot.statistics.len() == self.layout.width();
        if !has_same_columns || !snapshot.state.has_layout_of(&self.zero_state()) {
            let cure = "leave out --columns, to keep those of the checkpoint";
            return Err(Diagnostic::new("cannot resume: the columns have changed", cure));
        }
        Ok(())
    }

    pub(super) fn zero_state(&self) -> State {
        State::zeros(
            &self.model.network,
            self.scheme.method,
            self.scheme.tallies,
            &Selection::whole(&self.model.network),
        )
    }

    /// What the worker of `piece` needs, with its halo.
    pub(super) fn worker_bytes(&self, piece: &Piece) -> u64 {
        let share = piece.whole.bodies.len() as f64 / self.model.network.body_count() as f64;
        PROCESS + (share * self.footprint.need.workers as f64) as u64
    }

    /// The places in the header of the columns that the block of `piece` watches, which are its first.
    pub(super) fn watched_by(&self, piece: &Piece) -> impl Iterator<Item = usize> {
        piece.columns.iter().map_while(|&column| self.layout.places().get(column).copied())
    }

    /// As of `snapshot`, or else of the start.
    pub(super) fn block(&self, piece: &Piece, snapshot: Option<&Snapshot>) -> Block {
        let whole = &piece.whole;
        let select = |axes: &[Field]| axes.iter().map(|field| field.select(&whole.bodies)).collect();
        let Motion { u, v } = &self.model.initial;
        let start = match snapshot {
            Some(saved) => Start::Resumed { step: saved.step, state: Box::new(saved.state.select(whole)) },
            None => Start::Fresh(Motion { u: select(u), v: select(v) }),
        };
        let saved = |place: usize| snapshot.map(|saved| saved.statistics[place]).unwrap_or_default();
        let watch =
            |first_step| Watch { first_step, statistics: self.watched_by(piece).map(saved).collect() };
        let mut network = self.model.network.select(whole);
        snapshot.into_iter().for_each(|saved| network.inputs.clone_from(&saved.inputs));
        Block {
            network,
            ids: whole.bodies.clone(),
            owned: whole.combine(Spans::ranks_of, &piece.owned),
            border: whole.combine(Spans::ranks_of, &piece.border),
            scheme: self.scheme,
            start,
            columns: piece.columns.iter().filter_map(|&place| self.columns[place].inside(whole)).collect(),
            watch: self.watch_from.map(watch).filter(|watch| !watch.statistics.is_empty()),
            totals: self.totals.select(&whole.bodies),
            usual_interval: self.rows.every.usual(self.rows.last),
        }
    }
}
