//! Whether a run is the one that made a checkpoint.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use bs_diagnostic::{Diagnostic, Result, number_text};
use bs_formats::checkpoint::{Header, Settings, Spacing};
use bs_model::{Overrides, Part, Schedule, Source};
use bs_physics::Clock;
use ring::digest::{SHA256, digest};

use crate::model::method_named;

const SAME_RUN: &str =
    "only --stop and the workers may differ from the run that made the checkpoint; repeat its --set options";

pub(super) fn hashes(parts: &BTreeMap<String, Part>) -> BTreeMap<String, String> {
    let hash = |part: &Part| hex::encode(digest(&SHA256, part.text.as_bytes()));
    parts.iter().map(|(key, part)| (key.clone(), hash(part))).collect()
}

pub(super) fn check_model(saved: &Header, source: &Source, path: &Path) -> Result<()> {
    let parts = if saved.files_by_name { source.fingerprint_by_file_name() } else { source.fingerprint() };
    let (then, now) = (&saved.fingerprint, hashes(&parts));
    let name = |key: &String| match parts.get(key).and_then(|part| part.file.as_ref()) {
        Some(file) => format!("{key} ({})", file.escape_debug()),
        None => key.clone(),
    };
    let changed: BTreeSet<_> =
        then.keys().chain(now.keys()).filter(|&key| then.get(key) != now.get(key)).collect();
    if changed.is_empty() {
        return Ok(());
    }
    let changed = Vec::from_iter(changed.into_iter().map(name)).join(", ");
    Err(Diagnostic::new(format!("cannot resume {}: these have changed: {changed}", path.display()), SAME_RUN))
}

/// The options that were left out are those of the checkpoint.
pub(super) fn fill_in(
    Header { stop, patterns, settings, frames, .. }: &Header,
    overrides: &mut Overrides,
) -> Result<()> {
    overrides.method.get_or_insert(method_named(&settings.method)?);
    overrides.seed.get_or_insert(settings.seed);
    overrides.step.take_if(|step| step == "auto");
    overrides.step.get_or_insert(number_text(settings.step));
    overrides.every = overrides.every.take().or(interval(settings.every, settings.step));
    let between_frames = frames.as_ref().and_then(|frames| interval(frames.every, settings.step));
    overrides.frames_every = overrides.frames_every.take().or(between_frames);
    overrides.stop = overrides.stop.take().or(stop.clone());
    overrides.columns = overrides.columns.take().or(patterns.clone());
    Ok(())
}

pub(super) fn check_settings(then: &Settings, now: &Settings) -> Result<()> {
    let change =
        |what, show: fn(&Settings) -> String| format!("{what} was {}, and is now {}", show(then), show(now));
    let difference = if then.method != now.method {
        change("the method", |settings| settings.method.clone())
    } else if then.step != now.step {
        change("the step", |settings| number_text(settings.step))
    } else if then.every != now.every {
        change("--every", |settings| spacing_text(settings.every, settings.step))
    } else if then.seed != now.seed {
        change("the seed", |settings| settings.seed.to_string())
    } else if then.start != now.start {
        "the start of the output has changed".into()
    } else if then.columns != now.columns {
        "the columns have changed".into()
    } else {
        return Ok(());
    };
    Err(Diagnostic::new(format!("cannot resume: {difference}"), SAME_RUN))
}

pub(super) fn check_frames(then: Spacing, now: &Schedule) -> Result<()> {
    if then == now.frames_every.into() {
        return Ok(());
    }
    let [then, now] = [then, now.frames_every.into()].map(|spacing| spacing_text(spacing, now.step));
    Err(Diagnostic::new(format!("cannot resume: --frames-every was {then}, and is now {now}"), SAME_RUN))
}

/// The time between rows or frames. Only the model can space them by decade.
fn interval(spacing: Spacing, step: f64) -> Option<String> {
    let Spacing::Steps(steps) = spacing else { return None };
    Some(number_text(Clock::new(step).time(steps)))
}

fn spacing_text(spacing: Spacing, step: f64) -> String {
    interval(spacing, step).unwrap_or("by decade".into())
}
