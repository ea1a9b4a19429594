//! A block of a run, as a part.

use bs_physics::{Block, Readings, Simulation};
use bs_protocol::{NewState, Next, Saved};

use crate::work::Part;

pub struct SpringBlock(Simulation);

impl Part for SpringBlock {
    const NAME: &str = "block";
    type Block = Block;
    type Next = Next;
    type Reply = NewState;
    type Saved = Saved;

    fn load(block: Block) -> Self {
        SpringBlock(Simulation::new(block))
    }

    fn advance(&mut self, next: Next) -> NewState {
        if !next.halo.is_empty() {
            self.0.set_halo(&next.halo);
        }
        if let Some(retime) = next.retime {
            self.0.retime(retime.0, retime.1);
        }
        let Readings { values, shares, fault } = self.0.advance(next.steps, next.rows);
        let statistics = if next.wants_statistics { self.0.statistics() } else { Vec::new() };
        NewState { border: self.0.border(), values, shares, statistics, fault }
    }

    fn save(&self) -> Saved {
        Saved { owned: self.0.owned(), statistics: self.0.statistics() }
    }
}
