//! NEXT and NEWSTATE: one round between the server and a worker that holds a block.

use bs_physics::{Clock, ExactSum, Fault, Field, RowSteps, Statistics};
use serde::{Deserialize, Serialize};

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
    pub wants_statistics: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct NewState {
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
