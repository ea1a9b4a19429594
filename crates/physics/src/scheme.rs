//! How a run steps.

use serde::{Deserialize, Serialize};

use crate::{Clock, Method, Tallies};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scheme {
    pub method: Method,
    /// Of `newmark`: the share of a far too fast oscillation that is left after a step.
    pub spectral_radius: f64,
    pub clock: Clock,
    pub tallies: Tallies,
}
