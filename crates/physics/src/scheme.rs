//! How a run steps.

use serde::{Deserialize, Serialize};

use crate::{Clock, Method, Tallies};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scheme {
    pub method: Method,
    pub clock: Clock,
    pub tallies: Tallies,
}
