//! `--summary`

use std::path::Path;

use bs_physics::Clock;
use bs_protocol::{Reached, Ready};
use serde_json::{Map, Value, json};

use bs_diagnostic::Result;
use bs_formats::output::write_atomically;

pub(super) fn write(path: &Path, ready: &Ready, reached: &Reached) -> Result<()> {
    let clock = Clock::new(ready.schedule.step);
    let columns = ready.columns.iter().zip(&reached.statistics).map(|(name, column)| {
        (name.clone(), json!({ "peak": column.peak, "peak_t": clock.time(column.peak_step), "rms": column.rms(), "last": column.last }))
    });
    let summary = json!({
        "bodies": ready.bodies,
        "springs": ready.springs,
        "steps": ready.schedule.steps,
        "step": ready.schedule.step,
        "workers": ready.workers,
        "recoveries": reached.recoveries,
        "columns": Value::Object(Map::from_iter(columns)),
    });
    write_atomically(path, |out| writeln!(out, "{summary:#}"))
}
