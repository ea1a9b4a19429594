//! NEXT and NEWSTATE: what the server and a worker say in each round.

use bs_physics::{Clock, ExactSum, Fault, Field, RowSteps, Setting, Spans, Statistics};
use serde::{Deserialize, Serialize};

/// The header of a request to any program's worker. Its payload follows it.
#[derive(Debug, Serialize, Deserialize)]
pub enum ToWorker {
    /// With a block of the part that `kind` names.
    Load { kind: String },
    /// With what the round asks of the part.
    Next,
    /// With no payload.
    Save,
}

/// The header of an answer. There is one for each `ToWorker`, in order.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum FromWorker {
    Loaded,
    NewState,
    Saved,
}

/// What a round asks of a block of springs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Next {
    /// With none, the round gives the row of the present step, if that has one.
    pub steps: u64,
    pub rows: RowSteps,
    /// The packed state of all that the block does not own; empty in a round of no steps.
    #[serde(with = "bs_physics::bulk")]
    pub halo: Vec<f64>,
    /// A new step, with the springs' limits that go with it.
    pub retime: Option<Box<(Clock, Field)>>,
    /// The inputs that change as the round begins, by their index. A round of no steps has none.
    pub inputs: Vec<(usize, Setting)>,
    pub wants_statistics: bool,
    pub rewind: Rewind,
    /// Some of the owned bodies, by their rank. The round then changes nothing, and its only `values` are their
    /// displacements and then their velocities, axis by axis.
    pub look: Option<Spans>,
}

/// Only the server sees whole rows, so a round may pass the one at which `stop_when` holds. It is then taken again.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Rewind {
    Never,
    /// Keep the state from which this round starts.
    Later,
    /// Start from the state that the last round kept, halo included. No `Save` comes between the two.
    Now,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct NewState {
    /// The packed state of what the block owns and other blocks keep in their halos.
    #[serde(with = "bs_physics::bulk")]
    pub border: Vec<f64>,
    /// Row after row of the block's columns, and of its shares of the totals. After a fault, both stop short.
    #[serde(with = "bs_physics::bulk")]
    pub values: Vec<f64>,
    pub shares: Vec<ExactSum>,
    pub statistics: Vec<Statistics>,
    pub fault: Option<Fault>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Saved {
    /// The packed state of what the block owns.
    #[serde(with = "bs_physics::bulk")]
    pub owned: Vec<f64>,
    pub statistics: Vec<Statistics>,
}
