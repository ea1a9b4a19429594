//! A model's parameters, with what their sliders need to know.

use bs_diagnostic::{Result, number_text};
use bs_model::{Source, memory_needed};
use serde::Serialize;

const MOST_SLIDERS: usize = 200;

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Parameter {
    pub(super) name: String,
    pub(super) value: Option<f64>,
    initial: Option<f64>,
    text: String,
    is_whole: bool,
}

/// `first` are the same parameters before any slider was moved, unless these are those.
pub(super) fn parameters(source: &Source, seed: Option<u64>, first: &[Parameter]) -> Result<Vec<Parameter>> {
    let describe = |(name, text, value): (String, String, Option<f64>)| {
        let value = value.filter(|value| value.is_finite());
        let (initial, is_whole) = match first.iter().find(|known| known.name == name) {
            Some(known) => (known.initial, known.is_whole),
            None => (
                value,
                value.is_some_and(|value| value.fract() == 0.0 && must_be_whole(source, &name, value)),
            ),
        };
        Parameter { name, value, initial, text, is_whole }
    };
    Ok(source.evaluated_parameters(seed)?.into_iter().take(MOST_SLIDERS).map(describe).collect())
}

/// Whether it counts bodies or picks a file, as shows when it is given a half more.
fn must_be_whole(source: &Source, name: &str, value: f64) -> bool {
    let files = |source: &Source| {
        let (tables, records) = source.wanted_files().ok()?;
        Some(Vec::from_iter(
            tables.into_iter().map(|it| it.file).chain(records.into_iter().map(|it| it.file)),
        ))
    };
    let mut trial = source.clone();
    trial.set(&[(name.to_owned(), number_text(value + 0.5))]).is_err()
        || memory_needed(&trial).is_err()
        || files(&trial) != files(source)
}
