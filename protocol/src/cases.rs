//! What is said of a sweep's cases, from the client through the server to a worker, and back.

use bs_diagnostic::{Diagnostic, Result};
use bs_model::{Attachments, Overrides, Setup, Source};
use bs_physics::Statistics;
use serde::{Deserialize, Serialize};

/// So many alike cases are stepped at once, so a batch is best a multiple of it.
pub const CASES_IN_STEP: usize = bs_physics::Ensemble::MOST_CASES;
pub const MOST_IN_A_BATCH: usize = 16 * CASES_IN_STEP;
/// The most memory of a case that shares a batch, and of all that share one.
pub const SMALL_CASE_BYTES: u64 = 512 << 10;
pub const BATCH_BYTES: u64 = CASES_IN_STEP as u64 * SMALL_CASE_BYTES;

/// What all cases have in common.
#[derive(Clone, Serialize, Deserialize)]
pub struct SweepModel {
    /// As it is written, without its files.
    pub source: Source,
    /// Parameters with the values that they have in every case.
    pub settings: Vec<(String, String)>,
    /// The parameters that each case gives a value.
    pub varied: Vec<String>,
    pub overrides: Overrides,
}

/// What one case has of its own.
#[derive(Clone, Serialize, Deserialize)]
pub struct Variant {
    pub number: usize,
    /// One for each varied parameter.
    pub values: Vec<String>,
    /// A `Parcel` carries these apart.
    #[serde(skip)]
    pub files: Attachments,
    /// Where the server has made the set-up solves: their results, and the notes that came with them.
    pub solved: Option<Box<(Setup, Vec<Diagnostic>)>>,
}

impl SweepModel {
    /// `source` is a copy of the model's, and may have served an earlier case.
    pub fn apply(&self, case: &Variant, source: &mut Source) -> Result<()> {
        let own = self.varied.iter().cloned().zip(case.values.iter().cloned());
        source.unset(&self.source);
        source.attach(&case.files);
        source.set(&Vec::from_iter(self.settings.iter().cloned().chain(own)))
    }
}

/// What a worker may do with the cases that it is sent. The server has claimed the memory for that.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
pub enum Grant {
    /// Run them from the first on, as far as they are small and short.
    Batch,
    /// Expand and check the one case.
    Prepare { bytes: u64 },
    /// Run the one case, however long it takes.
    Run { bytes: u64 },
}

/// What a case lacks to go further.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Want {
    Grant(Grant),
    /// The results of its set-up solves.
    Solves,
}

/// A worker's answer to a batch.
#[derive(Serialize, Deserialize)]
pub struct BatchDone {
    /// With outcomes for the first cases of the batch, in order. The server sends the others again.
    pub results: Results,
    /// Of the first case without an outcome.
    pub want: Option<Want>,
    /// How many such cases would make a good batch.
    pub next_size: usize,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Results {
    /// By case. Those of a long case come before it runs, and none come after its outcome.
    pub notes: Vec<(usize, Vec<Diagnostic>)>,
    /// Lists of the names of columns, which cases share.
    pub headers: Vec<Vec<String>>,
    /// By case.
    pub outcomes: Vec<(usize, Result<Figures>)>,
}

#[derive(Serialize, Deserialize)]
pub struct Figures {
    /// Which of the `headers` names the columns.
    pub header: usize,
    pub columns: Vec<Statistics>,
    /// The timestep, which turns their counts of steps into times.
    pub step: f64,
    /// The time at which `stop_when` held.
    pub stopped_at: Option<f64>,
}
