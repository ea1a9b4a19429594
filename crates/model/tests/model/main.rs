//! Models from their text to their networks, columns and schedules.

mod arbitrary;
mod columns;
mod expansion;
mod kernels;
mod lattices;
mod notes;
mod refusals;
mod source;
mod steps;

use bs_diagnostic::Diagnostic;
use bs_model::{Model, Overrides, Schedule, Source};
use bs_physics::Field;

fn source(text: &str) -> Result<Source, Diagnostic> {
    Source::new(toml::from_str(text).unwrap())
}

fn try_build(text: &str) -> Result<Model, Diagnostic> {
    Model::build(&source(text)?, &Overrides::default(), None)
}

fn build(text: &str) -> Model {
    try_build(text).unwrap_or_else(|error| panic!("{error}"))
}

/// All that comes before a run.
fn prepare(source: &Source) -> Result<Schedule, Diagnostic> {
    let overrides = Overrides::default();
    let mut model = Model::build(source, &overrides, None)?;
    model.columns(&overrides)?;
    model.schedule(&overrides)
}

fn numbers(field: &Field) -> Vec<f64> {
    field.iter().collect()
}

fn oscillator(time: &str, body: &str, spring: &str, more: &str) -> String {
    format!(
        "time = {{ {time} }}\nbody = [{{ name = 'bob', {body} }}]\n\
         spring = [{{ from = 'ground', to = 'bob', {spring} }}]\n{more}"
    )
}
