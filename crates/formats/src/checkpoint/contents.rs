//! What a checkpoint holds, in terms that outlive any struct of the simulator: a header and named arrays.
//!
//! Every name here is part of the format. A new field needs a default, since older files lack it.

use std::borrow::Cow;
use std::collections::BTreeMap;

use bs_physics::Every;
use serde::{Deserialize, Serialize};

use crate::output::{FramesMark, Mark};

pub(super) struct Contents<'a> {
    pub(super) header: Header,
    /// How many steps the run has taken.
    pub(super) steps: u64,
    pub(super) out: Option<Mark>,
    pub(super) arrays: Arrays<'a>,
}

/// By group and name. A large array is borrowed while it is written.
pub(super) type Arrays<'a> = BTreeMap<(Group, String), Cow<'a, [f64]>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Group {
    Body,
    Spring,
    Column,
    Setup,
    Plot,
    Input,
}

/// What makes a run the same run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Header {
    /// The SHA-256 of each part of the model, in hexadecimal.
    pub fingerprint: BTreeMap<String, String>,
    /// Whether the fingerprint is format 1's, which tells files by their names.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub files_by_name: bool,
    /// The option `--stop`, until the run has finished.
    pub stop: Option<String>,
    /// The option `--columns`.
    pub patterns: Option<Vec<String>>,
    pub settings: Settings,
    /// The step at which the rows of `--out` end, if the run has since been resumed without it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub out_ends_at: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub frames: Option<SavedFrames>,
}

/// How far `--frames` had got.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedFrames {
    pub every: Spacing,
    /// The step of the first frame that is not written.
    pub next: u64,
    #[serde(flatten)]
    pub written: FramesMark,
}

impl Header {
    /// A finished run, once resumed, goes on to the model's own stop.
    pub fn mark_finished(&mut self) {
        self.stop = None;
    }
}

/// What the server made of the model and the options.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub method: String,
    pub step: f64,
    pub every: Spacing,
    /// In steps.
    pub start: u64,
    pub seed: u64,
    pub columns: Vec<String>,
}

/// Of rows or frames.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Spacing {
    Steps(u64),
    ByDecade { per_decade: u32 },
}

impl Default for Spacing {
    fn default() -> Spacing {
        Spacing::Steps(1)
    }
}

impl From<Every> for Spacing {
    fn from(every: Every) -> Spacing {
        match every {
            Every::Steps(steps) => Spacing::Steps(steps),
            Every::PerDecade { count, .. } => Spacing::ByDecade { per_decade: count },
        }
    }
}

/// The name of one axis of a vector field, such as `settled.x`.
pub(super) fn axis_names(field: &str) -> [String; 3] {
    ["x", "y", "z"].map(|axis| format!("{field}.{axis}"))
}
