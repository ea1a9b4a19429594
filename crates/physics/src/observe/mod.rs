//! Reading columns off a state.

mod probes;
mod totals;

use serde::{Deserialize, Serialize};

pub(crate) use self::probes::Probes;
pub use self::totals::{Total, Totals};
use crate::{Column, Energy, Law, Network, Selection, Tallies};

/// What `--summary` keeps of one column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Statistics {
    /// The first of the values that are largest in size, with its sign.
    pub peak: f64,
    pub peak_step: u64,
    pub last: f64,
    pub sum_of_squares: f64,
    pub count: u64,
}

impl Statistics {
    #[inline]
    pub fn add(&mut self, step: u64, value: f64) {
        if value.abs() > self.peak.abs() || self.count == 0 {
            (self.peak, self.peak_step) = (value + 0.0, step);
        }
        self.last = value + 0.0;
        self.sum_of_squares += value * value;
        self.count += 1;
    }

    pub fn rms(&self) -> f64 {
        (self.sum_of_squares / self.count.max(1) as f64).sqrt()
    }
}

impl Column {
    /// Whether one block can read it. The ground's falls to the block of the first body.
    pub fn is_local(&self) -> bool {
        matches!(
            self,
            Column::Body { .. }
                | Column::Heat { .. }
                | Column::Force { .. }
                | Column::Stretch { .. }
                | Column::GroundAcceleration
        )
    }

    /// The same column, numbered as in `part`, if it lies there.
    pub fn inside(self, part: &Selection) -> Option<Column> {
        match self {
            Column::Body { body, axis, quantity } => {
                Some(Column::Body { body: part.bodies.rank(body)?, axis, quantity })
            }
            Column::Heat { body } => Some(Column::Heat { body: part.bodies.rank(body)? }),
            Column::Force { spring } => Some(Column::Force { spring: part.springs.rank(spring)? }),
            Column::Stretch { spring } => Some(Column::Stretch { spring: part.springs.rank(spring)? }),
            Column::GroundAcceleration => part.bodies.contains(0).then_some(self),
            Column::ModeEnergy { .. } | Column::Energy(_) => None,
        }
    }

    /// The bodies that a local column reads; the ground may be among them.
    pub fn bodies(&self, network: &Network) -> Option<[u32; 2]> {
        match *self {
            Column::Body { body, .. } | Column::Heat { body } => Some([body as u32; 2]),
            Column::Force { spring } | Column::Stretch { spring } => Some(network.springs.ends.get(spring)),
            Column::GroundAcceleration => Some([0; 2]),
            Column::ModeEnergy { .. } | Column::Energy(_) => None,
        }
    }
}

impl Tallies {
    pub fn for_run(network: &Network, columns: &[Column]) -> Tallies {
        let input = columns.contains(&Column::Energy(Energy::Input));
        Tallies {
            heat: input || columns.iter().any(|column| matches!(column, Column::Heat { .. })),
            input,
            history: !network.springs.laws.find(|law| matches!(law, Law::Bilinear { .. })).is_empty(),
            dissipated: columns.contains(&Column::Energy(Energy::Dissipated)),
        }
    }
}
