//! `--summary`

use std::path::Path;

use bs_diagnostic::Result;
use bs_formats::output::{Cell, write_atomically};
use serde_json::{Value, json};

use crate::run::Run;

pub(super) fn write(path: &Path, run: &Run) -> Result<()> {
    let summary = of(run)?;
    write_atomically(path, |out| writeln!(out, "{summary:#}"))
}

pub(super) fn of(run: &Run) -> Result<Value> {
    let statistics = run.summary()?;
    let figures = |row: &Vec<Cell>| {
        Value::from_iter(statistics.header.iter().zip(row.iter().map(Cell::number)).skip(1))
    };
    let ready = &run.ready;
    Ok(json!({
        "bodies": ready.bodies,
        "springs": ready.springs,
        "steps": ready.schedule.steps,
        "step": ready.schedule.step,
        "stopped_at": run.stopped_at(),
        "workers": ready.workers,
        "recoveries": run.recoveries(),
        "columns": Value::from_iter(ready.columns.iter().zip(statistics.rows.iter().map(figures))),
    }))
}
