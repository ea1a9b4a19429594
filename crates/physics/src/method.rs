//! The integration methods, and what the rest of the program must know of each. `integrators/` has their steps.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Method {
    #[default]
    Verlet,
    Yoshida4,
    Rk4,
    Euler,
    Newmark,
}

/// How far the news of one body travels in a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reach {
    /// One ring of neighbours for each evaluation of the forces. So many rings of a halo go stale in each step.
    Rings(usize),
    /// As in a method that solves for all bodies together. The model is then one block.
    WholeModel,
}

/// The edge of a method's region of stability.
#[derive(Clone, Copy, Debug)]
pub struct StableRegion {
    /// The largest `omega*step` at which an undamped oscillation does not grow.
    pub oscillation: f64,
    /// None where friction sets no limit, and dashpots narrow the range of `omega*step` as they do under `verlet`.
    pub damped: Option<DampedRegion>,
}

#[derive(Clone, Copy, Debug)]
pub struct DampedRegion {
    /// `oscillation`, for damping ratios past a quarter.
    pub oscillation: f64,
    /// The largest rate of decay times the step.
    pub decay: f64,
}

pub struct Properties {
    pub name: &'static str,
    pub reach: Reach,
    /// Whether it solves for the end of each step. No step is then unstable, and a body needs no mass.
    pub is_implicit: bool,
    /// None for an implicit method, and for one under which every undamped oscillation grows.
    pub stable: Option<StableRegion>,
    pub takes_baths: bool,
    pub takes_damping: bool,
    pub(crate) order: u8,
    /// Whether a stored force acts for half a step on each side of its time, or else for the step that follows.
    pub(crate) centres_loads: bool,
    /// The share of a step for which a held body's first velocity counts, so that a dashpot gets a jump's impulse.
    pub(crate) opening_share: f64,
    /// Whether tiny values are set to zero now and then. See `state::FLUSH_INTERVAL`.
    pub(crate) flushes: bool,
}

const VERLET: Properties = Properties {
    name: "verlet",
    reach: Reach::Rings(1),
    is_implicit: false,
    stable: Some(StableRegion { oscillation: 2.0, damped: None }),
    takes_baths: true,
    takes_damping: true,
    order: 2,
    centres_loads: true,
    opening_share: 0.5,
    flushes: true,
};

const YOSHIDA4: Properties = Properties {
    name: "yoshida4",
    reach: Reach::Rings(3),
    is_implicit: false,
    stable: Some(StableRegion { oscillation: 1.5734, damped: None }),
    takes_baths: false,
    takes_damping: false,
    order: 4,
    centres_loads: false,
    opening_share: 0.5,
    flushes: true,
};

const RK4: Properties = Properties {
    name: "rk4",
    reach: Reach::Rings(4),
    is_implicit: false,
    stable: Some(StableRegion {
        oscillation: 2.0 * std::f64::consts::SQRT_2,
        damped: Some(DampedRegion { oscillation: 2.615, decay: 2.785 }),
    }),
    takes_baths: false,
    takes_damping: true,
    order: 4,
    centres_loads: false,
    // A sixth, raised to make up for what `Signal::fine_slope` takes back a step later.
    opening_share: 3.0 / 19.0,
    flushes: true,
};

const EULER: Properties = Properties {
    name: "euler",
    reach: Reach::Rings(1),
    is_implicit: false,
    stable: None,
    takes_baths: false,
    takes_damping: true,
    order: 1,
    centres_loads: false,
    opening_share: 1.0,
    // The original program does not, and its clients rely on its numbers to the last bit.
    flushes: false,
};

const NEWMARK: Properties = Properties {
    name: "newmark",
    reach: Reach::WholeModel,
    is_implicit: true,
    stable: None,
    takes_baths: false,
    ..VERLET
};

impl Method {
    pub const ALL: [Method; 5] =
        [Method::Verlet, Method::Yoshida4, Method::Rk4, Method::Euler, Method::Newmark];
    /// In the order of `ALL`.
    pub const NAMES: &[&str] = &[VERLET.name, YOSHIDA4.name, RK4.name, EULER.name, NEWMARK.name];

    #[inline]
    pub fn properties(self) -> &'static Properties {
        match self {
            Method::Verlet => &VERLET,
            Method::Yoshida4 => &YOSHIDA4,
            Method::Rk4 => &RK4,
            Method::Euler => &EULER,
            Method::Newmark => &NEWMARK,
        }
    }

    pub fn name(self) -> &'static str {
        self.properties().name
    }
}

impl Reach {
    /// The rings of a halo that go stale in each step. A block that is the whole model has no halo.
    pub fn rings(self) -> usize {
        match self {
            Reach::Rings(rings) => rings,
            Reach::WholeModel => 0,
        }
    }
}
