//! One expanded model as the page knows it: its drawing, its parameters and its columns.

use std::sync::OnceLock;

use axum::body::Bytes;
use bs_diagnostic::Result;
use bs_model::{Model, Names, Overrides};
use bs_physics::Field;
use bs_plot::Sketch;
use serde::Serialize;

use super::packet::Packet;
use super::parameters::Parameter;
use crate::model::ModelFile;

const MOST_SUGGESTED: usize = 200;

/// `assets/types.d.ts` describes the fields that are sent.
#[derive(Serialize)]
pub(super) struct Scene {
    pub(super) id: u64,
    pub(super) opening: u64,
    pub(super) title: String,
    pub(super) summary: String,
    bodies: usize,
    springs: usize,
    pub(super) stop: Option<f64>,
    pub(super) parameters: Vec<Parameter>,
    inputs: Vec<String>,
    columns: Vec<String>,
    pub(super) sketch: Sketch,
    /// Frames from all through the run, one after another.
    #[serde(skip)]
    pub(super) preview: Vec<f32>,
    #[serde(skip)]
    pub(super) names: Names,
    /// What it was built from.
    #[serde(skip)]
    pub(super) origin: (ModelFile, Overrides),
    #[serde(skip)]
    pub(super) modes: OnceLock<Result<Bytes>>,
}

impl Scene {
    pub(super) fn new(file: &ModelFile, overrides: &Overrides, model: &Model, columns: &[String]) -> Scene {
        Scene {
            id: 0,
            opening: 0,
            title: file.title(),
            summary: String::new(),
            bodies: model.network.body_count(),
            springs: model.stated_springs(),
            stop: None,
            parameters: Vec::new(),
            inputs: model.inputs.clone(),
            columns: columns.iter().take(MOST_SUGGESTED).cloned().collect(),
            sketch: Sketch::new(model),
            preview: Vec::new(),
            names: model.names.clone(),
            origin: (file.clone(), overrides.clone()),
            modes: OnceLock::new(),
        }
    }

    pub(super) fn packet(&self) -> Bytes {
        Packet::new(self).singles(self.preview.iter().copied()).finish()
    }
}

/// The comment that opens a model's text, if one does.
pub(super) fn summary_of(text: &str) -> String {
    let comment = text.lines().next().and_then(|line| line.strip_prefix("# "));
    comment.unwrap_or_default().trim().replace('`', "")
}

/// As a frame has them: each of these `bodies` in turn, with a number for each axis.
pub(super) fn interleaved(axes: &[Field], bodies: impl Iterator<Item = usize>) -> impl Iterator<Item = f32> {
    bodies.flat_map(move |body| axes.iter().map(move |axis| axis.get(body) as f32))
}
