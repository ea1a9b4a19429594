//! The integration methods, by name.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Method {
    #[default]
    Verlet,
    Yoshida4,
    Rk4,
    Euler,
}

impl Method {
    pub const ALL: [Method; 4] = [Method::Verlet, Method::Yoshida4, Method::Rk4, Method::Euler];

    pub fn name(self) -> &'static str {
        match self {
            Method::Verlet => "verlet",
            Method::Yoshida4 => "yoshida4",
            Method::Rk4 => "rk4",
            Method::Euler => "euler",
        }
    }

    /// Force evaluations in a step. Each makes one more ring of a halo stale.
    pub fn evaluations(self) -> usize {
        match self {
            Method::Verlet | Method::Euler => 1,
            Method::Yoshida4 => 3,
            Method::Rk4 => 4,
        }
    }
}
